# A session cluster in standalone mode, which needs no rights in Kubernetes, and one job on it.
# Put the address of your own jar in jarURI.
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: shared
spec:
  image: flink:2.1
  flinkVersion: v2_1
  mode: standalone
  serviceAccount: default
  flinkConfiguration:
    taskmanager.numberOfTaskSlots: 4
  jobManager:
    resource: {cpu: 0.25, memory: 1Gi}
  taskManager:
    replicas: 1
    resource: {cpu: 0.5, memory: 2Gi}
---
apiVersion: flink.apache.org/v1beta1
kind: FlinkSessionJob
metadata:
  name: orders
spec:
  deploymentName: shared
  job:
    jarURI: https://example.com/jobs/orders-1.0.jar
    parallelism: 2
