# A job that starts too large. Within a few minutes the autoscaler halves it, and leaves this manifest as it is.
# `sluice autoscale autoscaled` shows what it measures and decides.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: flink
---
# A native JobManager starts its own TaskManagers.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: flink
rules:
  - apiGroups: [""]
    resources: [pods, configmaps]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: flink
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: flink}
subjects:
  - {kind: ServiceAccount, name: flink}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: autoscaled
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: autoscaled
spec:
  image: flink:1.20
  flinkVersion: v1_20
  serviceAccount: flink
  flinkConfiguration:
    job.autoscaler.enabled: true
    # Only so that you need not wait for the default of five minutes.
    job.autoscaler.scale-down.interval: 30 s
    # With this scheduler, a rescale keeps the job and its JobManager.
    jobmanager.scheduler: adaptive
    taskmanager.numberOfTaskSlots: 2
    execution.checkpointing:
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
          volumeMounts:
            - {name: state, mountPath: /state}
      volumes:
        - name: state
          persistentVolumeClaim: {claimName: autoscaled}
  job:
    jarURI: local:///opt/flink/examples/streaming/StateMachineExample.jar
    args: [--error-rate, "0.01"]
    parallelism: 4
    upgradeMode: savepoint
