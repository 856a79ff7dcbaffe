# Two JobManagers, which elect their leader through ConfigMaps.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: resilient
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: resilient
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: resilient
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: resilient}
subjects:
  - {kind: ServiceAccount, name: resilient}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: resilient
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 1Gi}
---
# Flink runs a jar only from its upload folder, so the one that comes with the image is copied there.
apiVersion: batch/v1
kind: Job
metadata:
  name: resilient-jar
spec:
  template:
    spec:
      restartPolicy: OnFailure
      securityContext: {runAsUser: 9999, runAsGroup: 9999, fsGroup: 9999}
      containers:
        - name: copy
          image: flink:1.20
          command: [install, -D, -t, /state/flink-web-upload, /opt/flink/examples/streaming/StateMachineExample.jar]
          volumeMounts:
            - {name: state, mountPath: /state}
      volumes:
        - name: state
          persistentVolumeClaim: {claimName: resilient}
---
apiVersion: flink.k8s.io/v1beta1
kind: FlinkApplication
metadata:
  name: resilient
spec:
  image: flink:1.20
  flinkVersion: "1.20"
  jarName: StateMachineExample.jar
  entryClass: org.apache.flink.streaming.examples.statemachine.StateMachineExample
  programArgs: --error-rate 0.01
  parallelism: 2
  serviceAccountName: resilient
  # Deleting this file takes the account away at once, and a JobManager without it can give no final savepoint.
  deleteMode: None
  flinkConfig:
    sluice.preflight: restore
    web.upload.dir: /state
    state.checkpoints.dir: file:///state/checkpoints
    state.savepoints.dir: file:///state/savepoints
    high-availability.type: kubernetes
    high-availability.storageDir: file:///state/ha
  securityContext: {runAsUser: 9999, runAsGroup: 9999, fsGroup: 9999}
  volumes:
    - name: state
      persistentVolumeClaim: {claimName: resilient}
  volumeMounts:
    - {name: state, mountPath: /state}
  jobManagerConfig:
    replicas: 2
    resources:
      requests: {cpu: 250m, memory: 1280Mi}
  taskManagerConfig:
    taskSlots: 2
    resources:
      requests: {cpu: 250m, memory: 2Gi}
