# A Python job whose script is in a ConfigMap. An edit of the script is a deploy.
# Replace the image with one that has Flink 1.20, Python and the package apache-flink.
apiVersion: v1
kind: ConfigMap
metadata:
  name: words
data:
  words.py: |
    from pyflink.table import EnvironmentSettings, TableEnvironment
    from pyflink.table.udf import udf

    tables = TableEnvironment.create(EnvironmentSettings.in_streaming_mode())
    tables.create_temporary_function("shout", udf(lambda word: word.upper() + "!", result_type="STRING"))
    tables.execute_sql("CREATE TABLE words (word STRING) WITH ('connector' = 'datagen', 'rows-per-second' = '2', 'fields.word.length' = '5')")
    tables.execute_sql("CREATE TABLE shouts (word STRING) WITH ('connector' = 'print')")
    tables.execute_sql("INSERT INTO shouts SELECT shout(word) FROM words")
---
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: words
spec:
  image: pyflink:1.20.0
  flinkVersion: v1_20
  mode: standalone
  serviceAccount: default
  flinkConfiguration:
    sluice.python.config-map: words/words.py
  jobManager:
    resource: {cpu: 0.5, memory: 1500m}
  taskManager:
    resource: {cpu: 0.5, memory: 2Gi}
  job:
    parallelism: 1
    upgradeMode: stateless
