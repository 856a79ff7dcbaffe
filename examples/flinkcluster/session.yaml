# A session cluster. `kubectl scale fc/session --replicas 4` adds TaskManagers, and restarts nothing.
apiVersion: flinkoperator.k8s.io/v1beta1
kind: FlinkCluster
metadata:
  name: session
spec:
  flinkVersion: "1.20"
  image:
    name: flink:1.20
    pullPolicy: IfNotPresent
  taskManager:
    replicas: 2
  podDisruptionBudget:
    maxUnavailable: 1
