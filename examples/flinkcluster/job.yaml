# A stateful job. Edit args and apply again: the new version resumes from a savepoint.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: overlapping
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: flinkoperator.k8s.io/v1beta1
kind: FlinkCluster
metadata:
  name: overlapping
spec:
  flinkVersion: "1.20"
  image:
    name: flink:1.20
    pullPolicy: IfNotPresent
  flinkProperties:
    # The new cluster is ready, and has restored the state, before the old job stops.
    sluice.rollout: overlap
    sluice.preflight: restore
    execution.checkpointing.dir: file:///state/checkpoints
  jobManager:
    securityContext: {runAsUser: 9999, runAsGroup: 9999, fsGroup: 9999}
    volumes:
      - name: state
        persistentVolumeClaim: {claimName: overlapping}
    volumeMounts:
      - {name: state, mountPath: /state}
  taskManager:
    replicas: 2
    securityContext: {runAsUser: 9999, runAsGroup: 9999, fsGroup: 9999}
    volumes:
      - name: state
        persistentVolumeClaim: {claimName: overlapping}
    volumeMounts:
      - {name: state, mountPath: /state}
  job:
    jarFile: /opt/flink/examples/streaming/StateMachineExample.jar
    args: [--error-rate, "0.01"]
    savepointsDir: file:///state/savepoints
    restartPolicy: FromSavepointOnFailure
    maxStateAgeToRestoreSeconds: 300
