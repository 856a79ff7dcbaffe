---
apiVersion: v1
data:
  config.yaml: |
    blob.server.port: "6124"
    cluster.registration.error-delay: "500"
    env.java.default-opts.all: "--add-exports=java.base/sun.net.util=ALL-UNNAMED --add-exports=java.rmi/sun.rmi.registry=ALL-UNNAMED --add-exports=java.security.jgss/sun.security.krb5=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.api=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.file=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.parser=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.tree=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.util=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.lang.reflect=ALL-UNNAMED --add-opens=java.base/java.net=ALL-UNNAMED --add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/java.text=ALL-UNNAMED --add-opens=java.base/java.time=ALL-UNNAMED --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.util.concurrent=ALL-UNNAMED --add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED --add-opens=java.base/java.util.concurrent.locks=ALL-UNNAMED --add-opens=java.base/sun.nio.ch=ALL-UNNAMED"
    execution.checkpointing.externalized-checkpoint-retention: "RETAIN_ON_CANCELLATION"
    execution.target: "kubernetes-session"
    internal.cluster.execution-mode: "NORMAL"
    jobmanager.execution.failover-strategy: "region"
    jobmanager.memory.process.size: "1024m"
    jobmanager.rpc.address: shop.prod
    jobmanager.rpc.port: "6123"
    jobstore.expiration-time: "17280000"
    kubernetes.cluster-id: "shop"
    kubernetes.container.image.ref: "shop:1"
    kubernetes.decorator.hadoop-conf-mount.enabled: "false"
    kubernetes.decorator.kerberos-mount.enabled: "false"
    kubernetes.entry.path: "/docker-entrypoint.sh"
    kubernetes.flink.conf.dir: "/opt/flink/conf"
    kubernetes.internal.jobmanager.entrypoint.class: org.apache.flink.kubernetes.entrypoint.KubernetesSessionClusterEntrypoint
    kubernetes.jobmanager.cpu.amount: "1"
    kubernetes.jobmanager.cpu.limit-factor: "1"
    kubernetes.jobmanager.memory.limit-factor: "1"
    kubernetes.jobmanager.replicas: "1"
    kubernetes.namespace: "prod"
    kubernetes.rest-service.exposed.type: "ClusterIP"
    kubernetes.service-account: "flink"
    kubernetes.taskmanager.cpu.amount: "1"
    kubernetes.taskmanager.cpu.limit-factor: "1"
    kubernetes.taskmanager.memory.limit-factor: "1"
    parallelism.default: "1"
    rest.bind-port: "8081"
    rest.cache.checkpoint-statistics.timeout: "0ms"
    rest.port: "8081"
    slotmanager.requirement-check.delay: "5"
    taskmanager.memory.process.size: "2048m"
    taskmanager.numberOfTaskSlots: "1"
    taskmanager.rpc.port: "6122"
    web.cancel.enable: "false"
  log4j-console.properties: a
  logback-console.xml: b
kind: ConfigMap
metadata:
  annotations:
    sluice/owner: FlinkDeployment/shop
  labels:
    app: shop
    sluice/application: 38536934c4322470
    sluice/cluster: 6c1b2aff
    sluice/incarnation: "1"
    sluice/role: config
    sluice/uid: uid-1
    type: flink-native-kubernetes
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
apiVersion: v1
data:
  taskmanager-pod-template.yaml: |-
    {
     "kind": "Pod",
     "apiVersion": "v1",
     "metadata": {
      "labels": {
       "sluice/application": "38536934c4322470",
       "sluice/cluster": "6c1b2aff",
       "sluice/incarnation": "1",
       "sluice/role": "taskmanager",
       "sluice/uid": "uid-1"
      },
      "annotations": {
       "sluice/container": "flink-main-container",
       "sluice/owner": "FlinkDeployment/shop"
      }
     },
     "spec": {
      "containers": [
       {
        "name": "flink-main-container",
        "image": "shop:1",
        "resources": {},
        "imagePullPolicy": "IfNotPresent"
       }
      ],
      "serviceAccountName": "flink"
     },
     "status": {}
    }
kind: ConfigMap
metadata:
  annotations:
    sluice/owner: FlinkDeployment/shop
  labels:
    app: shop
    sluice/application: 38536934c4322470
    sluice/cluster: 6c1b2aff
    sluice/incarnation: "1"
    sluice/role: config
    sluice/uid: uid-1
    type: flink-native-kubernetes
  name: pod-template-shop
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
    sluice/config-maps: "2"
    sluice/owner: FlinkDeployment/shop
  labels:
    app: shop
    component: jobmanager
    sluice/application: 38536934c4322470
    sluice/cluster: 6c1b2aff
    sluice/incarnation: "1"
    sluice/revision: 6c1b2aff
    sluice/role: jobmanager
    sluice/uid: uid-1
    type: flink-native-kubernetes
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
      type: flink-native-kubernetes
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
        sluice/cluster: 6c1b2aff
        sluice/incarnation: "1"
        sluice/role: jobmanager
        sluice/uid: uid-1
        type: flink-native-kubernetes
    spec:
      containers:
      - args:
        - kubernetes-jobmanager.sh
        - kubernetes-session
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
        - mountPath: /opt/flink/pod-template
          name: pod-template-volume
      serviceAccountName: flink
      volumes:
      - configMap:
          name: flink-config-shop
        name: flink-config-volume
      - configMap:
          name: pod-template-shop
        name: pod-template-volume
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
    sluice/cluster: 6c1b2aff
    sluice/incarnation: "1"
    sluice/revision: 6c1b2aff
    sluice/role: service
    sluice/uid: uid-1
    type: flink-native-kubernetes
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
    type: flink-native-kubernetes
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
    sluice/cluster: 6c1b2aff
    sluice/incarnation: "1"
    sluice/role: route
    sluice/uid: uid-1
    type: flink-native-kubernetes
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
    type: flink-native-kubernetes
  type: ClusterIP
status:
  loadBalancer: {}
