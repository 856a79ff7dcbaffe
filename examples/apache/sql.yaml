# A SQL job on the plain Flink image. Add a WHERE to the query, and apply the file again: the totals go on.
# Change SUM to MAX, and Sluice refuses the deploy while the old job keeps running.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: totals
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: totals
spec:
  image: flink:1.20
  flinkVersion: v1_20
  mode: standalone
  serviceAccount: default
  flinkConfiguration:
    sluice.sql: |
      CREATE TABLE orders (customer INT, amount INT) WITH (
        'connector' = 'datagen', 'rows-per-second' = '${RATE}',
        'fields.customer.min' = '1', 'fields.customer.max' = '5', 'fields.amount.min' = '1', 'fields.amount.max' = '100');

      -- The TaskManager's log has the results.
      CREATE TABLE totals (customer INT, total INT) WITH ('connector' = 'print');

      INSERT INTO totals SELECT customer, SUM(amount) FROM orders GROUP BY customer;
    execution.checkpointing:
      interval: 10 s
      dir: file:///state/checkpoints
      savepoint-dir: file:///state/savepoints
  jobManager:
    resource: {cpu: 0.25, memory: 1Gi}
  taskManager:
    resource: {cpu: 0.5, memory: 2Gi}
  podTemplate:
    spec:
      securityContext: {runAsUser: 9999, runAsGroup: 9999, fsGroup: 9999}
      containers:
        - name: flink-main-container
          env:
            - {name: RATE, value: "2"}
          volumeMounts:
            - {name: state, mountPath: /state}
      volumes:
        - name: state
          persistentVolumeClaim: {claimName: totals}
  job:
    parallelism: 1
    upgradeMode: savepoint
