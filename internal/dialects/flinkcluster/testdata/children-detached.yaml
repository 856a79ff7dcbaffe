---
apiVersion: v1
data:
  flink-conf.yaml: |
    a.b: c # d
    blob.server.port: 6124
    cluster.registration.error-delay: 500
    env.java.default-opts.all: --add-exports=java.base/sun.net.util=ALL-UNNAMED --add-exports=java.rmi/sun.rmi.registry=ALL-UNNAMED --add-exports=java.security.jgss/sun.security.krb5=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.api=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.file=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.parser=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.tree=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.util=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.lang.reflect=ALL-UNNAMED --add-opens=java.base/java.net=ALL-UNNAMED --add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/java.text=ALL-UNNAMED --add-opens=java.base/java.time=ALL-UNNAMED --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.util.concurrent=ALL-UNNAMED --add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED --add-opens=java.base/java.util.concurrent.locks=ALL-UNNAMED --add-opens=java.base/sun.nio.ch=ALL-UNNAMED
    execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
    execution.checkpointing.savepoint-dir: s3://saved
    jobmanager.memory.process.size: 1639m
    jobmanager.rpc.address: shop-jobmanager
    jobmanager.rpc.port: 6123
    jobstore.expiration-time: 17280000
    kubernetes.cluster-id: shop
    kubernetes.namespace: prod
    parallelism.default: 2
    query.server.port: 6125
    rest.cache.checkpoint-statistics.timeout: 0ms
    rest.port: 8082
    slotmanager.requirement-check.delay: 5
    taskmanager.memory.process.size: 1639m
    taskmanager.numberOfTaskSlots: 1
    taskmanager.rpc.port: 6122
  log4j-cli.properties: |
    # To the console, which is the submitter's log.
    rootLogger.level = INFO
    rootLogger.appenderRef.console.ref = console

    appender.console.name = console
    appender.console.type = Console
    appender.console.layout.type = PatternLayout
    appender.console.layout.pattern = %d{DEFAULT} %-5level %logger - %msg%n
  log4j-console.properties: own
  logback-console.xml: |
    <!-- To the console, and to the file that Flink's web UI shows. -->
    <configuration>
      <property name="line" value="%date %-5level %logger - %msg%n"/>
      <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
        <encoder><pattern>${line}</pattern></encoder>
      </appender>
      <appender name="file" class="ch.qos.logback.core.rolling.RollingFileAppender">
        <file>${log.file}</file>
        <encoder><pattern>${line}</pattern></encoder>
        <rollingPolicy class="ch.qos.logback.core.rolling.FixedWindowRollingPolicy">
          <fileNamePattern>${log.file}.%i</fileNamePattern>
          <maxIndex>2</maxIndex>
        </rollingPolicy>
        <triggeringPolicy class="ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy">
          <maxFileSize>50MB</maxFileSize>
        </triggeringPolicy>
      </appender>
      <root level="INFO">
        <appender-ref ref="console"/>
        <appender-ref ref="file"/>
      </root>
    </configuration>
kind: ConfigMap
metadata:
  annotations:
    sluice/owner: FlinkCluster/shop
  labels:
    app: flink
    cluster: shop
    flinkoperator.k8s.io/revision-name: shop-7875c590
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: 7875c590
    sluice/incarnation: "1"
    sluice/role: config
    sluice/uid: uid-1
  name: shop-configmap
  namespace: prod
  ownerReferences:
  - apiVersion: flinkoperator.k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkCluster
    name: shop
    uid: uid-1
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  annotations:
    sluice/config-maps: "1"
    sluice/owner: FlinkCluster/shop
  labels:
    app: flink
    cluster: shop
    component: jobmanager
    flinkoperator.k8s.io/revision-name: shop-7875c590
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: 7875c590
    sluice/incarnation: "1"
    sluice/revision: 7875c590
    sluice/role: jobmanager
    sluice/uid: uid-1
    team: a
  name: shop-jobmanager
  namespace: prod
  ownerReferences:
  - apiVersion: flinkoperator.k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkCluster
    name: shop
    uid: uid-1
spec:
  podManagementPolicy: Parallel
  replicas: 1
  selector:
    matchLabels:
      app: flink
      cluster: shop
      component: jobmanager
      sluice/incarnation: "1"
      team: a
  serviceName: shop-jobmanager
  template:
    metadata:
      annotations:
        e: f
        scheduling.k8s.io/group-name: flink-shop
        sluice/container: jobmanager
        sluice/owner: FlinkCluster/shop
        sluice/rest-port: "8082"
      labels:
        app: flink
        cluster: shop
        component: jobmanager
        sluice/application: 78ef5ff8990fa1d7
        sluice/cluster: 7875c590
        sluice/incarnation: "1"
        sluice/role: jobmanager
        sluice/uid: uid-1
        team: a
    spec:
      containers:
      - args:
        - jobmanager
        - -D
        - 'a.b=c # d'
        env:
        - name: GOOGLE_APPLICATION_CREDENTIALS
          value: /gcp/key.json
        - name: HADOOP_CONF_DIR
          value: /etc/hadoop/conf
        - name: A
          value: b
        envFrom:
        - secretRef:
            name: env
        image: flink:1.20.0
        imagePullPolicy: IfNotPresent
        livenessProbe:
          failureThreshold: 5
          initialDelaySeconds: 5
          periodSeconds: 60
          tcpSocket:
            port: 6123
          timeoutSeconds: 10
        name: jobmanager
        ports:
        - containerPort: 6123
          name: rpc
        - containerPort: 6124
          name: blob
        - containerPort: 6125
          name: query
        - containerPort: 8082
          name: ui
        readinessProbe:
          failureThreshold: 60
          httpGet:
            port: ui
          initialDelaySeconds: 5
          periodSeconds: 5
          timeoutSeconds: 10
        resources:
          limits:
            cpu: "2"
            memory: 2Gi
          requests:
            cpu: 200m
            memory: 512Mi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /data
          name: data
        - mountPath: /opt/flink/conf
          name: flink-config-volume
        - mountPath: /etc/hadoop/conf
          name: hadoop-config-volume
          readOnly: true
        - mountPath: /gcp
          name: gcp-service-account-volume
          readOnly: true
      - image: side
        name: side
        resources: {}
      imagePullSecrets:
      - name: pull
      initContainers:
      - env:
        - name: GOOGLE_APPLICATION_CREDENTIALS
          value: /gcp/key.json
        - name: HADOOP_CONF_DIR
          value: /etc/hadoop/conf
        - name: A
          value: b
        image: init
        name: init
        resources: {}
        volumeMounts:
        - mountPath: /opt/flink/conf
          name: flink-config-volume
        - mountPath: /etc/hadoop/conf
          name: hadoop-config-volume
          readOnly: true
        - mountPath: /gcp
          name: gcp-service-account-volume
          readOnly: true
      schedulerName: volcano
      serviceAccountName: shop
      terminationGracePeriodSeconds: 60
      volumes:
      - configMap:
          name: shop-configmap
        name: flink-config-volume
      - configMap:
          name: hadoop
        name: hadoop-config-volume
      - name: gcp-service-account-volume
        secret:
          secretName: gcp
  updateStrategy: {}
  volumeClaimTemplates:
  - metadata:
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 1Gi
    status: {}
status:
  availableReplicas: 0
  replicas: 0
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    sluice/owner: FlinkCluster/shop
  labels:
    app: flink
    cluster: shop
    component: taskmanager
    flinkoperator.k8s.io/revision-name: shop-7875c590
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: 7875c590
    sluice/incarnation: "1"
    sluice/revision: 7875c590
    sluice/role: taskmanager
    sluice/uid: uid-1
  name: shop-taskmanager
  namespace: prod
  ownerReferences:
  - apiVersion: flinkoperator.k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkCluster
    name: shop
    uid: uid-1
spec:
  replicas: 2
  selector:
    matchLabels:
      app: flink
      cluster: shop
      component: taskmanager
      sluice/incarnation: "1"
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        scheduling.k8s.io/group-name: flink-shop
        sluice/container: taskmanager
        sluice/owner: FlinkCluster/shop
      labels:
        app: flink
        cluster: shop
        component: taskmanager
        sluice/application: 78ef5ff8990fa1d7
        sluice/cluster: 7875c590
        sluice/incarnation: "1"
        sluice/role: taskmanager
        sluice/uid: uid-1
    spec:
      affinity:
        podAntiAffinity: {}
      containers:
      - args:
        - taskmanager
        - -D
        - 'a.b=c # d'
        env:
        - name: GOOGLE_APPLICATION_CREDENTIALS
          value: /gcp/key.json
        - name: HADOOP_CONF_DIR
          value: /etc/hadoop/conf
        - name: A
          value: b
        envFrom:
        - secretRef:
            name: env
        image: flink:1.20.0
        imagePullPolicy: IfNotPresent
        livenessProbe:
          failureThreshold: 5
          initialDelaySeconds: 5
          periodSeconds: 60
          tcpSocket:
            port: 6122
          timeoutSeconds: 10
        name: taskmanager
        ports:
        - containerPort: 6121
          name: data
        - containerPort: 6122
          name: rpc
        - containerPort: 6125
          name: query
        - containerPort: 9249
          name: prom
          protocol: TCP
        readinessProbe:
          failureThreshold: 60
          initialDelaySeconds: 5
          periodSeconds: 5
          tcpSocket:
            port: 6122
          timeoutSeconds: 10
        resources:
          limits:
            cpu: "2"
            memory: 2Gi
          requests:
            cpu: 200m
            memory: 512Mi
        volumeMounts:
        - mountPath: /data
          name: data
        - mountPath: /opt/flink/conf
          name: flink-config-volume
        - mountPath: /etc/hadoop/conf
          name: hadoop-config-volume
          readOnly: true
        - mountPath: /gcp
          name: gcp-service-account-volume
          readOnly: true
      - image: side
        name: side
        resources:
          limits:
            cpu: "1"
      hostAliases:
      - hostnames:
        - db
        ip: 192.0.2.1
      imagePullSecrets:
      - name: pull
      nodeSelector:
        pool: a
      schedulerName: volcano
      securityContext:
        fsGroup: 9999
      serviceAccountName: shop
      terminationGracePeriodSeconds: 60
      tolerations:
      - key: spot
      volumes:
      - configMap:
          name: shop-configmap
        name: flink-config-volume
      - configMap:
          name: hadoop
        name: hadoop-config-volume
      - name: gcp-service-account-volume
        secret:
          secretName: gcp
      - ephemeral:
          volumeClaimTemplate:
            metadata: {}
            spec:
              accessModes:
              - ReadWriteOnce
              resources:
                requests:
                  storage: 1Gi
        name: data
status: {}
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    sluice/owner: FlinkCluster/shop
    sluice/try: first
  labels:
    app: flink
    cluster: shop
    flinkoperator.k8s.io/revision-name: shop-7875c590
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: 7875c590
    sluice/incarnation: "1"
    sluice/role: submitter
    sluice/uid: uid-1
  name: shop-job-submitter
  namespace: prod
  ownerReferences:
  - apiVersion: flinkoperator.k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkCluster
    name: shop
    uid: uid-1
spec:
  backoffLimit: 0
  suspend: true
  template:
    metadata:
      annotations:
        sluice/container: main
        sluice/owner: FlinkCluster/shop
        sluice/try: first
      labels:
        app: flink
        cluster: shop
        sluice/application: 78ef5ff8990fa1d7
        sluice/cluster: 7875c590
        sluice/incarnation: "1"
        sluice/role: submitter
        sluice/uid: uid-1
        team: b
    spec:
      containers:
      - args:
        - /opt/flink/bin/flink
        - run
        - --jobmanager
        - shop-jobmanager:8082
        - --class
        - shop.Main
        - --parallelism
        - "2"
        - --detached
        - -D
        - 'a.b=c # d'
        - -D
        - $internal.pipeline.job-id=00000000000000000000000000000000
        - --fromSavepoint
        - s3://a
        - --allowNonRestoredState
        - shop.jar
        - --a
        - b
        env:
        - name: FLINK_JM_ADDR
          value: shop-jobmanager:8082
        - name: GOOGLE_APPLICATION_CREDENTIALS
          value: /gcp/key.json
        - name: HADOOP_CONF_DIR
          value: /etc/hadoop/conf
        - name: A
          value: b
        envFrom:
        - secretRef:
            name: env
        image: flink:1.20.0
        imagePullPolicy: IfNotPresent
        name: main
        resources:
          limits:
            cpu: "2"
            memory: 2Gi
          requests:
            cpu: 200m
            memory: 512Mi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /jar
          name: jar
        - mountPath: /opt/flink/conf
          name: flink-config-volume
        - mountPath: /etc/hadoop/conf
          name: hadoop-config-volume
          readOnly: true
        - mountPath: /gcp
          name: gcp-service-account-volume
          readOnly: true
      imagePullSecrets:
      - name: pull
      initContainers:
      - env:
        - name: GOOGLE_APPLICATION_CREDENTIALS
          value: /gcp/key.json
        - name: HADOOP_CONF_DIR
          value: /etc/hadoop/conf
        - name: A
          value: b
        image: fetch
        name: fetch
        resources: {}
        volumeMounts:
        - mountPath: /jar
          name: jar
        - mountPath: /opt/flink/conf
          name: flink-config-volume
        - mountPath: /etc/hadoop/conf
          name: hadoop-config-volume
          readOnly: true
        - mountPath: /gcp
          name: gcp-service-account-volume
          readOnly: true
      restartPolicy: Never
      serviceAccountName: shop
      volumes:
      - emptyDir: {}
        name: jar
      - configMap:
          name: shop-configmap
        name: flink-config-volume
      - configMap:
          name: hadoop
        name: hadoop-config-volume
      - name: gcp-service-account-volume
        secret:
          secretName: gcp
status: {}
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    sluice/owner: FlinkCluster/shop
  labels:
    app: flink
    cluster: shop
    component: taskmanager
    flinkoperator.k8s.io/revision-name: shop-7875c590
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: 7875c590
    sluice/incarnation: "1"
    sluice/revision: 7875c590
    sluice/role: service
    sluice/uid: uid-1
  name: shop-taskmanager
  namespace: prod
  ownerReferences:
  - apiVersion: flinkoperator.k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkCluster
    name: shop
    uid: uid-1
spec:
  clusterIP: None
  ports:
  - name: data
    port: 6121
    targetPort: data
  - name: rpc
    port: 6122
    targetPort: rpc
  - name: query
    port: 6125
    targetPort: query
  publishNotReadyAddresses: true
  selector:
    app: flink
    cluster: shop
    component: taskmanager
    sluice/incarnation: "1"
status:
  loadBalancer: {}
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    c: d
    networking.gke.io/internal-load-balancer-allow-global-access: "true"
    networking.gke.io/load-balancer-type: Internal
    sluice/applied: '{"c":"d","networking.gke.io/internal-load-balancer-allow-global-access":"true","networking.gke.io/load-balancer-type":"Internal"}'
    sluice/owner: FlinkCluster/shop
    sluice/rest-port: "8082"
  labels:
    a: b
    app: flink
    cluster: shop
    component: jobmanager
    flinkoperator.k8s.io/revision-name: shop-7875c590
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: 7875c590
    sluice/incarnation: "1"
    sluice/role: route
    sluice/uid: uid-1
  name: shop-jobmanager
  namespace: prod
  ownerReferences:
  - apiVersion: flinkoperator.k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkCluster
    name: shop
    uid: uid-1
spec:
  ports:
  - name: rpc
    port: 6123
    targetPort: rpc
  - name: blob
    port: 6124
    targetPort: blob
  - name: query
    port: 6125
    targetPort: query
  - name: ui
    port: 8082
    targetPort: ui
  publishNotReadyAddresses: true
  selector:
    app: flink
    cluster: shop
    component: jobmanager
    sluice/incarnation: "1"
  type: LoadBalancer
status:
  loadBalancer: {}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    g: h
    sluice/applied: '{"name":"shop-jobmanager","labels":{"app":"flink","cluster":"shop","component":"jobmanager"},"annotations":{"g":"h"},"host":"shop.example.com","path":"/","prefix":true,"tls":[{"hosts":["shop.example.com"],"secretName":"tls"}],"service":"shop-jobmanager","port":8082}'
    sluice/owner: FlinkCluster/shop
  labels:
    app: flink
    cluster: shop
    component: jobmanager
    sluice/application: 78ef5ff8990fa1d7
    sluice/role: route
    sluice/uid: uid-1
  name: shop-jobmanager
  namespace: prod
  ownerReferences:
  - apiVersion: flinkoperator.k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkCluster
    name: shop
    uid: uid-1
spec:
  rules:
  - host: shop.example.com
    http:
      paths:
      - backend:
          service:
            name: shop-jobmanager
            port:
              number: 8082
        path: /
        pathType: Prefix
  tls:
  - hosts:
    - shop.example.com
    secretName: tls
status:
  loadBalancer: {}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  annotations:
    sluice/applied: 3cb1c2ab992b2f8e
    sluice/owner: FlinkCluster/shop
  labels:
    app: flink
    cluster: shop
    sluice/application: 78ef5ff8990fa1d7
    sluice/role: accessory
    sluice/uid: uid-1
  name: flink-shop
  namespace: prod
  ownerReferences:
  - apiVersion: flinkoperator.k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkCluster
    name: shop
    uid: uid-1
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: flink
      cluster: shop
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  annotations:
    sluice/applied: f9a2fe690668dec1
    sluice/owner: FlinkCluster/shop
  labels:
    app: flink
    cluster: shop
    sluice/application: 78ef5ff8990fa1d7
    sluice/role: accessory
    sluice/uid: uid-1
  name: flink-shop
  namespace: prod
  ownerReferences:
  - apiVersion: flinkoperator.k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkCluster
    name: shop
    uid: uid-1
spec:
  maxReplicas: 9
  scaleTargetRef:
    apiVersion: flinkoperator.k8s.io/v1beta1
    kind: FlinkCluster
    name: shop
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata:
  annotations:
    sluice/applied: bd13b162f292657f
    sluice/owner: FlinkCluster/shop
  labels:
    app: flink
    cluster: shop
    sluice/application: 78ef5ff8990fa1d7
    sluice/role: accessory
    sluice/uid: uid-1
  name: flink-shop
  namespace: prod
  ownerReferences:
  - apiVersion: flinkoperator.k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkCluster
    name: shop
    uid: uid-1
spec:
  minMember: 3
  minResources:
    cpu: 2600m
    memory: 1536Mi
  priorityClassName: high
  queue: q
