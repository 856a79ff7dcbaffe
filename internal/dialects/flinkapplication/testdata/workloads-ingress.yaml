---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    flink-job-properties: |-
      jarName: shop.jar
      parallelism: 2
      entryClass:shop.Main
      programArgs:"--a b"
    note: b
    restart-nonce: "1"
    sluice/owner: FlinkApplication/shop
  labels:
    flink-app: shop
    flink-app-hash: 3015b1dc
    flink-deployment-type: jobmanager
    sluice/application: d091d015028e8a6a
    sluice/cluster: 3015b1dc
    sluice/incarnation: "1"
    sluice/revision: 3015b1dc
    sluice/role: jobmanager
    sluice/uid: uid-1
    team: a
  name: shop-3015b1dc-jm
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
      pod-deployment-selector: 5c3e6c34
      team: a
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        flink-app-hash: 3015b1dc
        note: b
        sluice/container: jobmanager
        sluice/owner: FlinkApplication/shop
        sluice/rest-port: "8082"
      labels:
        flink-app: shop
        flink-deployment-type: jobmanager
        pod-deployment-selector: 5c3e6c34
        sluice/application: d091d015028e8a6a
        sluice/cluster: 3015b1dc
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
            env.java.opts.all: -Xa -Xb
            execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
            jobmanager.memory.process.size: 838860k
            jobmanager.rpc.address: shop-3015b1dc
            jobmanager.rpc.port: 6123
            jobmanager.web.port: 8082
            jobstore.expiration-time: 17280000
            metrics.internal.query-service.port: 50101
            query.server.port: 6124
            rest.cache.checkpoint-statistics.timeout: 0ms
            rest.port: 8082
            slotmanager.requirement-check.delay: 5
            taskmanager.memory.process.size: 838860k
            taskmanager.numberOfTaskSlots: 1
        - name: FLINK_PROPERTIES
          value: |
            blob.server.port: 6125
            cluster.registration.error-delay: 500
            env.java.opts.all: -Xa -Xb
            execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
            jobmanager.memory.process.size: 838860k
            jobmanager.rpc.address: shop-3015b1dc
            jobmanager.rpc.port: 6123
            jobmanager.web.port: 8082
            jobstore.expiration-time: 17280000
            metrics.internal.query-service.port: 50101
            query.server.port: 6124
            rest.cache.checkpoint-statistics.timeout: 0ms
            rest.port: 8082
            slotmanager.requirement-check.delay: 5
            taskmanager.memory.process.size: 838860k
            taskmanager.numberOfTaskSlots: 1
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
        - name: A
          value: b
        - name: FLINK_ENV_JAVA_OPTS
          value: -Xa -Xb
        image: shop:1
        imagePullPolicy: Always
        name: jobmanager
        ports:
        - containerPort: 6123
          name: rpc
        - containerPort: 6125
          name: blob
        - containerPort: 6124
          name: query
        - containerPort: 8082
          name: ui
        - containerPort: 50101
          name: metrics
        readinessProbe:
          failureThreshold: 5
          httpGet:
            path: /overview
            port: 8082
          periodSeconds: 2
          timeoutSeconds: 1
        resources:
          requests:
            memory: 1Gi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /v
          name: v
      imagePullSecrets:
      - name: pull
      nodeSelector:
        pool: a
      securityContext:
        fsGroup: 9999
      serviceAccountName: shop
      volumes:
      - emptyDir: {}
        name: v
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
      programArgs:"--a b"
    note: b
    restart-nonce: "1"
    sluice/owner: FlinkApplication/shop
  labels:
    flink-app: shop
    flink-app-hash: 3015b1dc
    flink-deployment-type: taskmanager
    sluice/application: d091d015028e8a6a
    sluice/cluster: 3015b1dc
    sluice/incarnation: "1"
    sluice/revision: 3015b1dc
    sluice/role: taskmanager
    sluice/uid: uid-1
    team: a
  name: shop-3015b1dc-tm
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
      flink-deployment-type: taskmanager
      pod-deployment-selector: 1020038a
      team: a
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        flink-app-hash: 3015b1dc
        note: b
        sluice/container: taskmanager
        sluice/owner: FlinkApplication/shop
      labels:
        flink-app: shop
        flink-deployment-type: taskmanager
        pod-deployment-selector: 1020038a
        sluice/application: d091d015028e8a6a
        sluice/cluster: 3015b1dc
        sluice/incarnation: "1"
        sluice/role: taskmanager
        sluice/uid: uid-1
        team: a
    spec:
      affinity:
        podAntiAffinity: {}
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
            env.java.opts.all: -Xa -Xb
            execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
            jobmanager.memory.process.size: 838860k
            jobmanager.rpc.address: shop-3015b1dc
            jobmanager.rpc.port: 6123
            jobmanager.web.port: 8082
            jobstore.expiration-time: 17280000
            metrics.internal.query-service.port: 50101
            query.server.port: 6124
            rest.cache.checkpoint-statistics.timeout: 0ms
            rest.port: 8082
            slotmanager.requirement-check.delay: 5
            taskmanager.host: $HOST_IP
            taskmanager.memory.process.size: 838860k
            taskmanager.numberOfTaskSlots: 1
        - name: FLINK_PROPERTIES
          value: |
            blob.server.port: 6125
            cluster.registration.error-delay: 500
            env.java.opts.all: -Xa -Xb
            execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
            jobmanager.memory.process.size: 838860k
            jobmanager.rpc.address: shop-3015b1dc
            jobmanager.rpc.port: 6123
            jobmanager.web.port: 8082
            jobstore.expiration-time: 17280000
            metrics.internal.query-service.port: 50101
            query.server.port: 6124
            rest.cache.checkpoint-statistics.timeout: 0ms
            rest.port: 8082
            slotmanager.requirement-check.delay: 5
            taskmanager.host: $HOST_IP
            taskmanager.memory.process.size: 838860k
            taskmanager.numberOfTaskSlots: 1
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
        - name: FLINK_ENV_JAVA_OPTS
          value: -Xa -Xb
        envFrom:
        - secretRef:
            name: s
        image: shop:1
        imagePullPolicy: Always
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
        volumeMounts:
        - mountPath: /v
          name: v
      imagePullSecrets:
      - name: pull
      securityContext:
        fsGroup: 9999
      serviceAccountName: shop
      tolerations:
      - key: spot
      volumes:
      - emptyDir: {}
        name: v
status: {}
