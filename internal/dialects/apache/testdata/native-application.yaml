---
apiVersion: v1
data:
  flink-conf.yaml: |
    $internal.application.main: shop.Main
    $internal.application.program-args: --colour;'#fff'
    blob.server.port: 6124
    cluster.registration.error-delay: 500
    env.java.default-opts.all: --add-exports=java.base/sun.net.util=ALL-UNNAMED --add-exports=java.rmi/sun.rmi.registry=ALL-UNNAMED --add-exports=java.security.jgss/sun.security.krb5=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.api=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.file=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.parser=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.tree=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.util=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.lang.reflect=ALL-UNNAMED --add-opens=java.base/java.net=ALL-UNNAMED --add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/java.text=ALL-UNNAMED --add-opens=java.base/java.time=ALL-UNNAMED --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.util.concurrent=ALL-UNNAMED --add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED --add-opens=java.base/java.util.concurrent.locks=ALL-UNNAMED --add-opens=java.base/sun.nio.ch=ALL-UNNAMED
    execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
    execution.shutdown-on-application-finish: false
    execution.submit-failed-job-on-application-error: true
    execution.target: kubernetes-application
    internal.cluster.execution-mode: NORMAL
    jobmanager.execution.failover-strategy: region
    jobmanager.memory.process.size: 1024m
    jobmanager.rpc.address: shop.prod
    jobmanager.rpc.port: 6123
    jobstore.expiration-time: 17280000
    kubernetes.cluster-id: shop
    kubernetes.container.image.ref: shop:1
    kubernetes.decorator.hadoop-conf-mount.enabled: false
    kubernetes.decorator.kerberos-mount.enabled: false
    kubernetes.entry.path: /docker-entrypoint.sh
    kubernetes.flink.conf.dir: /opt/flink/conf
    kubernetes.internal.jobmanager.entrypoint.class: org.apache.flink.kubernetes.entrypoint.KubernetesApplicationClusterEntrypoint
    kubernetes.jobmanager.cpu.amount: 1
    kubernetes.jobmanager.cpu.limit-factor: 1
    kubernetes.jobmanager.memory.limit-factor: 1
    kubernetes.jobmanager.replicas: 1
    kubernetes.namespace: prod
    kubernetes.rest-service.exposed.type: ClusterIP
    kubernetes.service-account: flink
    kubernetes.taskmanager.cpu.amount: 1
    kubernetes.taskmanager.cpu.limit-factor: 1
    kubernetes.taskmanager.memory.limit-factor: 1
    parallelism.default: 2
    pipeline.jars: local:///opt/shop.jar
    pipeline.name: shop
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
    sluice/cluster: "04037e36"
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
       "sluice/cluster": "04037e36",
       "sluice/incarnation": "1",
       "sluice/role": "taskmanager",
       "sluice/uid": "uid-1",
       "team": "a"
      },
      "annotations": {
       "sluice/container": "flink-main-container",
       "sluice/owner": "FlinkDeployment/shop"
      }
     },
     "spec": {
      "volumes": [
       {
        "name": "v",
        "persistentVolumeClaim": {
         "claimName": "state"
        }
       }
      ],
      "initContainers": [
       {
        "name": "fetch",
        "image": "fetch:1",
        "resources": {}
       }
      ],
      "containers": [
       {
        "name": "flink-main-container",
        "image": "shop:1",
        "env": [
         {
          "name": "A",
          "value": "b"
         }
        ],
        "resources": {},
        "volumeMounts": [
         {
          "name": "v",
          "mountPath": "/v"
         }
        ],
        "imagePullPolicy": "IfNotPresent"
       },
       {
        "name": "proxy",
        "image": "proxy:1",
        "resources": {}
       }
      ],
      "serviceAccountName": "flink",
      "securityContext": {
       "fsGroup": 9999
      },
      "tolerations": [
       {
        "key": "spot"
       }
      ]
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
    sluice/cluster: "04037e36"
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
    sluice/cluster: "04037e36"
    sluice/incarnation: "1"
    sluice/revision: "04037e36"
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
        sluice/cluster: "04037e36"
        sluice/incarnation: "1"
        sluice/role: jobmanager
        sluice/uid: uid-1
        team: a
        type: flink-native-kubernetes
    spec:
      containers:
      - args:
        - /docker-entrypoint.sh
        - kubernetes-jobmanager.sh
        - kubernetes-application
        - -D
        - $internal.application.program-args=--colour;'#fff'
        command:
        - bash
        - -c
        - |
          # Arguments: how many words of the command come before the job's options, and the command.
          trap 'exit 143' TERM
          echo "Waiting for Sluice to give this JobManager a job."
          while true; do
            # The pod's own order is good for one start: a second would go back to the state that the first began from.
            if [ -s /sluice/orders/own ] && mkdir /sluice/used/own 2>/dev/null; then
              order=own && break
            elif [ -s /sluice/orders/standing ]; then
              order=standing && break
            fi
            sleep 0.1
          done
          mapfile -t options </sluice/orders/$order
          if [ -n "$SLUICE_LAUNCHER_CLASS" ]; then
            # Flink's scripts put this variable on the class path, and it has no other use on Kubernetes.
            export YARN_CONF_DIR=/sluice/used/classes${YARN_CONF_DIR:+:$YARN_CONF_DIR}
            mkdir -p /sluice/used/classes && printf %s "$SLUICE_LAUNCHER_CLASS" | base64 -d >/sluice/used/classes/SluiceLauncher.class
            unset SLUICE_LAUNCHER_CLASS
          fi
          before=$1
          shift
          exec "${@:1:before}" "${options[@]}" "${@:before+1}"
        - sluice-launch
        - "5"
        env:
        - name: A
          value: b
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
        - mountPath: /v
          name: v
        - mountPath: /opt/flink/conf
          name: flink-config-volume
        - mountPath: /opt/flink/pod-template
          name: pod-template-volume
        - mountPath: /sluice/orders
          name: sluice-orders
        - mountPath: /sluice/used
          name: sluice-used
      - image: proxy:1
        name: proxy
        resources: {}
      initContainers:
      - image: fetch:1
        name: fetch
        resources: {}
      securityContext:
        fsGroup: 9999
      serviceAccountName: flink
      tolerations:
      - key: spot
      volumes:
      - name: v
        persistentVolumeClaim:
          claimName: state
      - configMap:
          name: flink-config-shop
        name: flink-config-volume
      - configMap:
          name: pod-template-shop
        name: pod-template-volume
      - name: sluice-orders
        projected:
          sources:
          - downwardAPI:
              items:
              - fieldRef:
                  fieldPath: metadata.annotations['sluice/order']
                path: own
          - configMap:
              items:
              - key: sluice-standing-order
                path: standing
              name: flink-config-shop
              optional: true
      - emptyDir: {}
        name: sluice-used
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
    sluice/cluster: "04037e36"
    sluice/incarnation: "1"
    sluice/revision: "04037e36"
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
    sluice/cluster: "04037e36"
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
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    sluice/applied: '{"name":"shop","class":"nginx","host":"shop.example.com","path":"/prod","service":"shop-rest","port":8081}'
    sluice/owner: FlinkDeployment/shop
  labels:
    sluice/application: 38536934c4322470
    sluice/role: route
    sluice/uid: uid-1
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
  ingressClassName: nginx
  rules:
  - host: shop.example.com
    http:
      paths:
      - backend:
          service:
            name: shop-rest
            port:
              number: 8081
        path: /prod
        pathType: ImplementationSpecific
status:
  loadBalancer: {}
