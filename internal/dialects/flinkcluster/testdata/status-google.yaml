---
components:
  configMap:
    name: shop-configmap
    state: Ready
  job:
    deployTime: "2026-01-01T00:01:00Z"
    failureReasons:
    - revision bbbb failed
    fromSavepoint: s3://a
    id: job-a
    lastSavepointTime: "2026-01-01T00:05:00Z"
    lastSavepointTriggerID: t
    lastSavepointTriggerTime: "2026-01-01T00:04:00Z"
    name: shop-job-submitter
    restartCount: 2
    savepointGeneration: 1
    savepointLocation: s3://b
    savepointTime: "2026-01-01T00:05:00Z"
    startTime: "2026-01-01T00:02:00Z"
    state: Running
    submitterExitCode: 0
    submitterName: shop-job-submitter
  jobManager:
    name: shop-jobmanager
    ready: 1/1
    readyReplicas: 1
    replicas: 1
    state: Ready
  jobManagerIngress:
    name: shop-jobmanager
    state: Ready
    urls:
    - http://[2001:db8::1]
  jobManagerService:
    loadBalancerIngress:
    - ip: 192.0.2.1
    - hostname: lb.example.com
    name: shop-jobmanager
    nodePort: 30001
    state: Ready
  jobManagerStatefulSet:
    name: shop-jobmanager
    state: Ready
  taskManager:
    name: shop-taskmanager
    ready: 3/3
    readyReplicas: 3
    replicas: 3
    selector: app=flink,cluster=shop,component=taskmanager
    state: Ready
  taskManagerStatefulSet:
    name: shop-taskmanager
    state: Ready
control:
  details:
    retries: "1"
  name: job-cancel
  state: Progressing
  updateTime: "2026-01-01T00:06:00Z"
currentRevision: shop-aaaa-1
lastUpdateTime: "2026-01-01T00:30:00Z"
nextRevision: shop-bbbb-2
revision:
  currentRevision: shop-aaaa-1
  nextRevision: shop-bbbb-2
savepoint:
  formatType: CANONICAL
  jobID: job-a
  requestTime: "2026-01-01T00:05:00Z"
  state: Succeeded
  triggerID: t
  triggerReason: user requested
  triggerTime: "2026-01-01T00:04:00Z"
state: Running
