clusterInfo:
  ClusterHealthInfo: '{"numRestarts":1,"numRestartsEvaluationTimeStamp":0,"numCompletedCheckpoints":4,"numCompletedCheckpointsIncreasedTimeStamp":1767355200000,"healthResult":{"healthy":true}}'
  flink-revision: abc
  flink-version: 1.20.0
  state-size: "1000"
  total-cpu: "3"
  total-memory: "5368709120"
conditions:
- lastTransitionTime: "2026-01-02T12:00:00Z"
  message: the job is RUNNING
  observedGeneration: 3
  reason: Running
  status: "True"
  type: Running
error: '{"type":"InvalidSpec","message":"spec.a: <b>","additionalMetadata":{},"throwableList":[]}'
jobManagerDeploymentStatus: READY
jobStatus:
  checkpointInfo:
    lastCheckpoint:
      formatType: FULL
      timeStamp: 1767355200000
      triggerType: PERIODIC
  jobId: job
  jobName: shop
  savepointInfo:
    formatType: CANONICAL
    lastPeriodicSavepointTimestamp: 1767355200000
    lastSavepoint:
      formatType: NATIVE
      location: /last
      timeStamp: 1767355200000
      triggerNonce: 7
      triggerType: MANUAL
    savepointHistory:
    - formatType: CANONICAL
      location: /from
      timeStamp: 1767355200000
      triggerType: UPGRADE
    - formatType: NATIVE
      location: /last
      timeStamp: 1767355200000
      triggerNonce: 7
      triggerType: MANUAL
    triggerId: trigger
    triggerTimestamp: 1767355200000
    triggerType: PERIODIC
  startTime: "1767355200000"
  state: RUNNING
  updateTime: "1767355200000"
  upgradeSavepointPath: /from
lifecycleState: STABLE
observedGeneration: 3
reconciliationStatus:
  lastReconciledSpec: '{"spec":{"flinkVersion":"v1_20","image":"old","job":{"jarURI":"local:///opt/shop.jar","parallelism":2},"jobManager":{"resource":{"memory":"1g"}},"serviceAccount":"flink","taskManager":{"resource":{"memory":"2g"}},"flinkConfiguration":{"kubernetes.operator":{"cluster.health-check.enabled":true}}},"resource_metadata":{"apiVersion":"flink.apache.org/v1beta1","firstDeployment":false}}'
  lastStableSpec: '{"spec":{"flinkVersion":"v1_20","image":"old","job":{"jarURI":"local:///opt/shop.jar","parallelism":2},"jobManager":{"resource":{"memory":"1g"}},"serviceAccount":"flink","taskManager":{"resource":{"memory":"2g"}},"flinkConfiguration":{"kubernetes.operator":{"cluster.health-check.enabled":true}}},"resource_metadata":{"apiVersion":"flink.apache.org/v1beta1","firstDeployment":false}}'
  reconciliationTimestamp: 1767355200000
  state: DEPLOYED
taskManager:
  labelSelector: component=taskmanager,app=shop
  replicas: 2
