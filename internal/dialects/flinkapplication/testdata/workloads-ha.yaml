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
    flink-app-hash: 2da6def9
    flink-deployment-type: jobmanager
    sluice/application: d091d015028e8a6a
    sluice/cluster: 2da6def9
    sluice/incarnation: "1"
    sluice/revision: 2da6def9
    sluice/role: jobmanager
    sluice/uid: uid-1
    team: a
  name: shop-2da6def9-jm
  namespace: prod
  ownerReferences:
  - apiVersion: flink.k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkApplication
    name: shop
    uid: uid-1
spec:
  replicas: 2
  selector:
    matchLabels:
      flink-app: shop
      flink-deployment-type: jobmanager
      pod-deployment-selector: 1940d1fe
      team: a
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        flink-app-hash: 2da6def9
        note: b
        sluice/container: flink-jobmanager
        sluice/owner: FlinkApplication/shop
        sluice/rest-port: "8081"
      labels:
        flink-app: shop
        flink-deployment-type: jobmanager
        pod-deployment-selector: 1940d1fe
        sluice/application: d091d015028e8a6a
        sluice/cluster: 2da6def9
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
            high-availability.cluster-id: shop-2da6def9-ab893942
            high-availability.type: kubernetes
            job-result-store.delete-on-commit: false
            jobmanager.memory.process.size: 2516582k
            jobmanager.rpc.address: $HOST_IP
            jobmanager.rpc.port: 6123
            jobmanager.web.port: 8081
            jobstore.expiration-time: 17280000
            kubernetes.cluster-id: shop-2da6def9
            kubernetes.namespace: prod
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
            high-availability.cluster-id: shop-2da6def9-ab893942
            high-availability.type: kubernetes
            job-result-store.delete-on-commit: false
            jobmanager.memory.process.size: 2516582k
            jobmanager.rpc.address: $HOST_IP
            jobmanager.rpc.port: 6123
            jobmanager.web.port: 8081
            jobstore.expiration-time: 17280000
            kubernetes.cluster-id: shop-2da6def9
            kubernetes.namespace: prod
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
        name: flink-jobmanager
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
      schedulerName: gang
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
    flink-app-hash: 2da6def9
    flink-deployment-type: taskmanager
    sluice/application: d091d015028e8a6a
    sluice/cluster: 2da6def9
    sluice/incarnation: "1"
    sluice/revision: 2da6def9
    sluice/role: taskmanager
    sluice/uid: uid-1
    team: a
  name: shop-2da6def9-tm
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
      pod-deployment-selector: e7b00f01
      team: a
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        flink-app-hash: 2da6def9
        note: b
        sluice/container: flink-taskmanager
        sluice/owner: FlinkApplication/shop
      labels:
        flink-app: shop
        flink-deployment-type: taskmanager
        pod-deployment-selector: e7b00f01
        sluice/application: d091d015028e8a6a
        sluice/cluster: 2da6def9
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
            high-availability.cluster-id: shop-2da6def9-ab893942
            high-availability.type: kubernetes
            job-result-store.delete-on-commit: false
            jobmanager.memory.process.size: 2516582k
            jobmanager.rpc.port: 6123
            jobmanager.web.port: 8081
            jobstore.expiration-time: 17280000
            kubernetes.cluster-id: shop-2da6def9
            kubernetes.namespace: prod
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
            high-availability.cluster-id: shop-2da6def9-ab893942
            high-availability.type: kubernetes
            job-result-store.delete-on-commit: false
            jobmanager.memory.process.size: 2516582k
            jobmanager.rpc.port: 6123
            jobmanager.web.port: 8081
            jobstore.expiration-time: 17280000
            kubernetes.cluster-id: shop-2da6def9
            kubernetes.namespace: prod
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
        name: flink-taskmanager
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
      schedulerName: gang
status: {}
