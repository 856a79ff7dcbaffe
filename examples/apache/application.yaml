# A stateful job in native mode. Edit args and apply again: the new version resumes from a savepoint,
# and if it does not run, the old one comes back.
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
  name: native
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: native
spec:
  image: flink:1.20
  flinkVersion: v1_20
  serviceAccount: flink
  flinkConfiguration:
    # For a far shorter gap in upgrades (docs/upgrades.md):
    # sluice.rollout: overlap
    taskmanager.numberOfTaskSlots: 2
    execution.checkpointing:
      dir: file:///state/checkpoints
      savepoint-dir: file:///state/savepoints
    kubernetes.operator:
      deployment.rollback.enabled: true
      periodic.savepoint.interval: 6 h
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
          persistentVolumeClaim: {claimName: native}
  job:
    jarURI: local:///opt/flink/examples/streaming/StateMachineExample.jar
    args: [--error-rate, "0.01"]
    parallelism: 2
    upgradeMode: savepoint
