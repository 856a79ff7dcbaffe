---
apiVersion: v1
data:
  flink-conf.yaml: |
    blob.server.port: 6124
    cluster.registration.error-delay: 500
    execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
    execution.target: remote
    jobmanager.execution.failover-strategy: region
    jobmanager.memory.process.size: 1024m
    jobmanager.rpc.address: shop.prod
    jobmanager.rpc.port: 6123
    jobstore.expiration-time: 17280000
    kubernetes.cluster-id: shop
    kubernetes.container.image: shop:1
    kubernetes.entry.path: /docker-entrypoint.sh
    kubernetes.flink.conf.dir: /opt/flink/conf
    kubernetes.jobmanager.cpu: 1
    kubernetes.jobmanager.cpu.limit-factor: 1
    kubernetes.jobmanager.memory.limit-factor: 1
    kubernetes.jobmanager.replicas: 1
    kubernetes.namespace: prod
    kubernetes.rest-service.exposed.type: ClusterIP
    kubernetes.service-account: flink
    kubernetes.taskmanager.cpu: 1
    kubernetes.taskmanager.cpu.limit-factor: 1
    kubernetes.taskmanager.memory.limit-factor: 1
    parallelism.default: 1
    rest.bind-port: 8081
    rest.cache.checkpoint-statistics.timeout: 0ms
    rest.port: 8081
    slotmanager.requirement-check.delay: 5
    taskmanager.memory.process.size: 2048m
    taskmanager.numberOfTaskSlots: 1
    taskmanager.rpc.port: 6122
    web.cancel.enable: false
  log4j-console.properties: a
  logback-console.xml: b
kind: ConfigMap
metadata:
  annotations:
    sluice/owner: FlinkDeployment/shop
  labels:
    app: shop
    sluice/application: 38536934c4322470
    sluice/cluster: f9e1db7c
    sluice/incarnation: "1"
    sluice/role: config
    sluice/uid: uid-1
    type: flink-standalone-kubernetes
  name: flink-config-shop
  namespace: prod
  ownerReferences:
  - apiVersion: flink.apache.org/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkDeployment
    name: shop
    uid: uid-1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    flinkdeployment.flink.apache.org/generation: "3"
    sluice/config-maps: "1"
    sluice/owner: FlinkDeployment/shop
  labels:
    app: shop
    component: jobmanager
    sluice/application: 38536934c4322470
    sluice/cluster: f9e1db7c
    sluice/incarnation: "1"
    sluice/revision: f9e1db7c
    sluice/role: jobmanager
    sluice/uid: uid-1
    type: flink-standalone-kubernetes
  name: shop
  namespace: prod
  ownerReferences:
  - apiVersion: flink.apache.org/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkDeployment
    name: shop
    uid: uid-1
spec:
  replicas: 1
  selector:
    matchLabels:
      app: shop
      component: jobmanager
      sluice/incarnation: "1"
      type: flink-standalone-kubernetes
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        flinkdeployment.flink.apache.org/generation: "3"
        sluice/container: flink-main-container
        sluice/owner: FlinkDeployment/shop
        sluice/rest-port: "8081"
      labels:
        app: shop
        component: jobmanager
        sluice/application: 38536934c4322470
        sluice/cluster: f9e1db7c
        sluice/incarnation: "1"
        sluice/role: jobmanager
        sluice/uid: uid-1
        type: flink-standalone-kubernetes
    spec:
      containers:
      - args:
        - jobmanager
        command:
        - /docker-entrypoint.sh
        env:
        - name: _POD_IP_ADDRESS
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: shop:1
        imagePullPolicy: IfNotPresent
        name: flink-main-container
        ports:
        - containerPort: 8081
          name: rest
        - containerPort: 6123
          name: jobmanager-rpc
        - containerPort: 6124
          name: blobserver
        resources:
          limits:
            cpu: "1"
            memory: 1Gi
          requests:
            cpu: "1"
            memory: 1Gi
        startupProbe:
          failureThreshold: 2147483647
          httpGet:
            path: /config
            port: rest
          periodSeconds: 1
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /opt/flink/conf
          name: flink-config-volume
      serviceAccountName: flink
      volumes:
      - configMap:
          name: flink-config-shop
        name: flink-config-volume
status: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    sluice/owner: FlinkDeployment/shop
  labels:
    app: shop
    component: taskmanager
    sluice/application: 38536934c4322470
    sluice/cluster: f9e1db7c
    sluice/incarnation: "1"
    sluice/revision: f9e1db7c
    sluice/role: taskmanager
    sluice/uid: uid-1
    type: flink-standalone-kubernetes
  name: shop-taskmanager
  namespace: prod
  ownerReferences:
  - apiVersion: flink.apache.org/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkDeployment
    name: shop
    uid: uid-1
spec:
  replicas: 1
  selector:
    matchLabels:
      app: shop
      component: taskmanager
      sluice/incarnation: "1"
      type: flink-standalone-kubernetes
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        sluice/container: flink-main-container
        sluice/owner: FlinkDeployment/shop
      labels:
        app: shop
        component: taskmanager
        sluice/application: 38536934c4322470
        sluice/cluster: f9e1db7c
        sluice/incarnation: "1"
        sluice/role: taskmanager
        sluice/uid: uid-1
        type: flink-standalone-kubernetes
    spec:
      containers:
      - args:
        - taskmanager
        command:
        - /docker-entrypoint.sh
        image: shop:1
        imagePullPolicy: IfNotPresent
        name: flink-main-container
        ports:
        - containerPort: 6122
          name: taskmanager-rpc
        resources:
          limits:
            cpu: "1"
            memory: 2Gi
          requests:
            cpu: "1"
            memory: 2Gi
        volumeMounts:
        - mountPath: /opt/flink/conf
          name: flink-config-volume
      serviceAccountName: flink
      volumes:
      - configMap:
          name: flink-config-shop
        name: flink-config-volume
status: {}
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    sluice/owner: FlinkDeployment/shop
  labels:
    app: shop
    sluice/application: 38536934c4322470
    sluice/cluster: f9e1db7c
    sluice/incarnation: "1"
    sluice/revision: f9e1db7c
    sluice/role: service
    sluice/uid: uid-1
    type: flink-standalone-kubernetes
  name: shop
  namespace: prod
  ownerReferences:
  - apiVersion: flink.apache.org/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkDeployment
    name: shop
    uid: uid-1
spec:
  clusterIP: None
  ports:
  - name: jobmanager-rpc
    port: 6123
    targetPort: 6123
  - name: blobserver
    port: 6124
    targetPort: 6124
  publishNotReadyAddresses: true
  selector:
    app: shop
    component: jobmanager
    sluice/incarnation: "1"
    type: flink-standalone-kubernetes
status:
  loadBalancer: {}
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    sluice/owner: FlinkDeployment/shop
  labels:
    app: shop
    sluice/application: 38536934c4322470
    sluice/cluster: f9e1db7c
    sluice/incarnation: "1"
    sluice/role: route
    sluice/uid: uid-1
    type: flink-standalone-kubernetes
  name: shop-rest
  namespace: prod
  ownerReferences:
  - apiVersion: flink.apache.org/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkDeployment
    name: shop
    uid: uid-1
spec:
  ports:
  - name: rest
    port: 8081
    targetPort: 8081
  selector:
    app: shop
    component: jobmanager
    sluice/incarnation: "1"
    type: flink-standalone-kubernetes
  type: ClusterIP
status:
  loadBalancer: {}
