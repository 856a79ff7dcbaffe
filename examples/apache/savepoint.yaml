# One savepoint of the job in application.yaml. `kubectl get flinksnp` shows its path.
# The tests validate this file, and do not run it.
apiVersion: flink.apache.org/v1beta1
kind: FlinkStateSnapshot
metadata:
  name: before-migration
spec:
  jobReference: {kind: FlinkDeployment, name: state-machine}
  savepoint:
    disposeOnDelete: false
  backoffLimit: 2
