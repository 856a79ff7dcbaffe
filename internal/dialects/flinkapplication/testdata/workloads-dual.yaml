---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    flink-job-properties: |-
      jarName: shop.jar
      parallelism: 2
      entryClass:shop.Main
      programArgs:""
    note: b
    sluice/owner: FlinkApplication/shop
  labels:
    flink-app: shop
    flink-app-hash: e359000d
    flink-deployment-type: jobmanager
    sluice/application: d091d015028e8a6a
    sluice/cluster: e359000d
    sluice/incarnation: "1"
    sluice/revision: e359000d
    sluice/role: jobmanager
    sluice/uid: uid-1
    team: a
  name: shop-e359000d-jm
  namespace: prod
  ownerReferences:
  - apiVersion: flink.k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkApplication
    name: shop
    uid: uid-1
spec:
  replicas: 1
  selector:
    matchLabels:
      flink-app: shop
      flink-deployment-type: jobmanager
      pod-deployment-selector: 8eb03055
      team: a
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        flink-app-hash: e359000d
        note: b
        sluice/container: jobmanager
        sluice/owner: FlinkApplication/shop
        sluice/rest-port: "8081"
      labels:
        flink-app: shop
        flink-deployment-type: jobmanager
        pod-deployment-selector: 8eb03055
        sluice/application: d091d015028e8a6a
        sluice/cluster: e359000d
        sluice/incarnation: "1"
        sluice/role: jobmanager
        sluice/uid: uid-1
        team: a
    spec:
      containers:
      - args:
        - jobmanager
        env:
        - name: AWS_METADATA_SERVICE_TIMEOUT
          value: "5"
        - name: AWS_METADATA_SERVICE_NUM_ATTEMPTS
          value: "20"
        - name: APP_NAME
          value: shop
        - name: OPERATOR_FLINK_CONFIG
          value: |
            blob.server.port: 6125
            cluster.registration.error-delay: 500
            execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
            jobmanager.memory.process.size: 2516582k
            jobmanager.rpc.address: shop-e359000d
            jobmanager.rpc.port: 6123
            jobmanager.web.port: 8081
            jobstore.expiration-time: 17280000
            metrics.internal.query-service.port: 50101
            query.server.port: 6124
            rest.cache.checkpoint-statistics.timeout: 0ms
            rest.port: 8081
            slotmanager.requirement-check.delay: 5
            taskmanager.memory.process.size: 838860k
            taskmanager.numberOfTaskSlots: 16
        - name: FLINK_PROPERTIES
          value: |
            blob.server.port: 6125
            cluster.registration.error-delay: 500
            execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
            jobmanager.memory.process.size: 2516582k
            jobmanager.rpc.address: shop-e359000d
            jobmanager.rpc.port: 6123
            jobmanager.web.port: 8081
            jobstore.expiration-time: 17280000
            metrics.internal.query-service.port: 50101
            query.server.port: 6124
            rest.cache.checkpoint-statistics.timeout: 0ms
            rest.port: 8081
            slotmanager.requirement-check.delay: 5
            taskmanager.memory.process.size: 838860k
            taskmanager.numberOfTaskSlots: 16
        - name: HOST_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: HOST_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        - name: FLINK_DEPLOYMENT_TYPE
          value: jobmanager
        image: shop:1
        imagePullPolicy: IfNotPresent
        name: jobmanager
        ports:
        - containerPort: 6123
          name: rpc
        - containerPort: 6125
          name: blob
        - containerPort: 6124
          name: query
        - containerPort: 8081
          name: ui
        - containerPort: 50101
          name: metrics
        readinessProbe:
          failureThreshold: 5
          httpGet:
            path: /overview
            port: 8081
          periodSeconds: 2
          timeoutSeconds: 1
        resources:
          limits:
            cpu: "4"
            memory: 3Gi
          requests:
            cpu: "4"
            memory: 3Gi
        terminationMessagePolicy: FallbackToLogsOnError
status: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    flink-job-properties: |-
      jarName: shop.jar
      parallelism: 2
      entryClass:shop.Main
      programArgs:""
    note: b
    sluice/owner: FlinkApplication/shop
  labels:
    flink-app: shop
    flink-app-hash: e359000d
    flink-deployment-type: taskmanager
    sluice/application: d091d015028e8a6a
    sluice/cluster: e359000d
    sluice/incarnation: "1"
    sluice/revision: e359000d
    sluice/role: taskmanager
    sluice/uid: uid-1
    team: a
  name: shop-e359000d-tm
  namespace: prod
  ownerReferences:
  - apiVersion: flink.k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkApplication
    name: shop
    uid: uid-1
spec:
  replicas: 1
  selector:
    matchLabels:
      flink-app: shop
      flink-deployment-type: taskmanager
      pod-deployment-selector: 614c6dcc
      team: a
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        flink-app-hash: e359000d
        note: b
        sluice/container: taskmanager
        sluice/owner: FlinkApplication/shop
      labels:
        flink-app: shop
        flink-deployment-type: taskmanager
        pod-deployment-selector: 614c6dcc
        sluice/application: d091d015028e8a6a
        sluice/cluster: e359000d
        sluice/incarnation: "1"
        sluice/role: taskmanager
        sluice/uid: uid-1
        team: a
    spec:
      containers:
      - args:
        - taskmanager
        env:
        - name: AWS_METADATA_SERVICE_TIMEOUT
          value: "5"
        - name: AWS_METADATA_SERVICE_NUM_ATTEMPTS
          value: "20"
        - name: APP_NAME
          value: shop
        - name: OPERATOR_FLINK_CONFIG
          value: |
            blob.server.port: 6125
            cluster.registration.error-delay: 500
            execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
            jobmanager.memory.process.size: 2516582k
            jobmanager.rpc.address: shop-e359000d
            jobmanager.rpc.port: 6123
            jobmanager.web.port: 8081
            jobstore.expiration-time: 17280000
            metrics.internal.query-service.port: 50101
            query.server.port: 6124
            rest.cache.checkpoint-statistics.timeout: 0ms
            rest.port: 8081
            slotmanager.requirement-check.delay: 5
            taskmanager.host: $HOST_IP
            taskmanager.memory.process.size: 838860k
            taskmanager.numberOfTaskSlots: 16
        - name: FLINK_PROPERTIES
          value: |
            blob.server.port: 6125
            cluster.registration.error-delay: 500
            execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
            jobmanager.memory.process.size: 2516582k
            jobmanager.rpc.address: shop-e359000d
            jobmanager.rpc.port: 6123
            jobmanager.web.port: 8081
            jobstore.expiration-time: 17280000
            metrics.internal.query-service.port: 50101
            query.server.port: 6124
            rest.cache.checkpoint-statistics.timeout: 0ms
            rest.port: 8081
            slotmanager.requirement-check.delay: 5
            taskmanager.host: $HOST_IP
            taskmanager.memory.process.size: 838860k
            taskmanager.numberOfTaskSlots: 16
        - name: HOST_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: HOST_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        - name: FLINK_DEPLOYMENT_TYPE
          value: taskmanager
        image: shop:1
        imagePullPolicy: IfNotPresent
        name: taskmanager
        ports:
        - containerPort: 6123
          name: rpc
        - containerPort: 6125
          name: blob
        - containerPort: 6124
          name: query
        - containerPort: 50101
          name: metrics
        resources:
          limits:
            cpu: "2"
            memory: 1Gi
          requests:
            cpu: "2"
            memory: 1Gi
status: {}
