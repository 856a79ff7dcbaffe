---
apiVersion: v1
data:
  flink-conf.yaml: |
    blob.server.port: 6124
    cluster.registration.error-delay: 500
    execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
    jobmanager.heap.size: 452m
    jobmanager.rpc.address: shop-jobmanager
    jobmanager.rpc.port: 6123
    jobstore.expiration-time: 17280000
    kubernetes.cluster-id: shop
    kubernetes.namespace: prod
    query.server.port: 6125
    rest.cache.checkpoint-statistics.timeout: 0ms
    rest.port: 8081
    slotmanager.requirement-check.delay: 5
    taskmanager.numberOfTaskSlots: 1
    taskmanager.rpc.port: 6122
  log4j-cli.properties: |
    # To the console, for a Flink that has Log4j 1.
    log4j.rootLogger=INFO, console
    log4j.appender.console=org.apache.log4j.ConsoleAppender
    log4j.appender.console.layout=org.apache.log4j.PatternLayout
    log4j.appender.console.layout.ConversionPattern=%d{ISO8601} %-5p %c - %m%n
  log4j-console.properties: |
    # To the console, for a Flink that has Log4j 1.
    log4j.rootLogger=INFO, console
    log4j.appender.console=org.apache.log4j.ConsoleAppender
    log4j.appender.console.layout=org.apache.log4j.PatternLayout
    log4j.appender.console.layout.ConversionPattern=%d{ISO8601} %-5p %c - %m%n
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
    flinkoperator.k8s.io/revision-name: shop-76f788b8
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: 76f788b8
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
    flinkoperator.k8s.io/revision-name: shop-76f788b8
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: 76f788b8
    sluice/incarnation: "1"
    sluice/revision: 76f788b8
    sluice/role: jobmanager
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
  podManagementPolicy: Parallel
  replicas: 1
  selector:
    matchLabels:
      app: flink
      cluster: shop
      component: jobmanager
      sluice/incarnation: "1"
  serviceName: shop-jobmanager
  template:
    metadata:
      annotations:
        sluice/container: jobmanager
        sluice/owner: FlinkCluster/shop
        sluice/rest-port: "8081"
      labels:
        app: flink
        cluster: shop
        component: jobmanager
        sluice/application: 78ef5ff8990fa1d7
        sluice/cluster: 76f788b8
        sluice/incarnation: "1"
        sluice/role: jobmanager
        sluice/uid: uid-1
    spec:
      containers:
      - args:
        - jobmanager
        env:
        - name: JOB_MANAGER_CPU_LIMIT
          valueFrom:
            resourceFieldRef:
              containerName: jobmanager
              divisor: 1m
              resource: limits.cpu
        - name: JOB_MANAGER_MEMORY_LIMIT
          valueFrom:
            resourceFieldRef:
              containerName: jobmanager
              divisor: 1Mi
              resource: limits.memory
        - name: HADOOP_CONF_DIR
          value: /etc/hadoop/conf
        image: flink:1.9.3
        imagePullPolicy: Always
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
        - containerPort: 8081
          name: ui
        readinessProbe:
          failureThreshold: 60
          initialDelaySeconds: 5
          periodSeconds: 5
          tcpSocket:
            port: 6123
          timeoutSeconds: 10
        resources:
          limits:
            memory: 1Gi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /data
          name: data
        - mountPath: /opt/flink/conf
          name: flink-config-volume
        - mountPath: /etc/hadoop/conf
          name: hadoop-config-volume
          readOnly: true
      initContainers:
      - image: init
        name: init
        resources: {}
        volumeMounts:
        - mountPath: /data
          name: data
      volumes:
      - configMap:
          name: shop-configmap
        name: flink-config-volume
      - configMap:
          name: hadoop
        name: hadoop-config-volume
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
kind: StatefulSet
metadata:
  annotations:
    sluice/owner: FlinkCluster/shop
  labels:
    app: flink
    cluster: shop
    component: taskmanager
    flinkoperator.k8s.io/revision-name: shop-76f788b8
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: 76f788b8
    sluice/incarnation: "1"
    sluice/revision: 76f788b8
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
  podManagementPolicy: Parallel
  replicas: 3
  selector:
    matchLabels:
      app: flink
      cluster: shop
      component: taskmanager
      sluice/incarnation: "1"
  serviceName: shop-taskmanager
  template:
    metadata:
      annotations:
        sluice/container: taskmanager
        sluice/owner: FlinkCluster/shop
      labels:
        app: flink
        cluster: shop
        component: taskmanager
        sluice/application: 78ef5ff8990fa1d7
        sluice/cluster: 76f788b8
        sluice/incarnation: "1"
        sluice/role: taskmanager
        sluice/uid: uid-1
    spec:
      containers:
      - args:
        - taskmanager
        env:
        - name: TASK_MANAGER_CPU_LIMIT
          valueFrom:
            resourceFieldRef:
              containerName: taskmanager
              divisor: 1m
              resource: limits.cpu
        - name: TASK_MANAGER_MEMORY_LIMIT
          valueFrom:
            resourceFieldRef:
              containerName: taskmanager
              divisor: 1Mi
              resource: limits.memory
        - name: HADOOP_CONF_DIR
          value: /etc/hadoop/conf
        image: flink:1.9.3
        imagePullPolicy: Always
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
        readinessProbe:
          failureThreshold: 60
          initialDelaySeconds: 5
          periodSeconds: 5
          tcpSocket:
            port: 6122
          timeoutSeconds: 10
        resources: {}
        volumeMounts:
        - mountPath: /opt/flink/conf
          name: flink-config-volume
        - mountPath: /etc/hadoop/conf
          name: hadoop-config-volume
          readOnly: true
      volumes:
      - configMap:
          name: shop-configmap
        name: flink-config-volume
      - configMap:
          name: hadoop
        name: hadoop-config-volume
  updateStrategy: {}
status:
  availableReplicas: 0
  replicas: 0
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
    flinkoperator.k8s.io/revision-name: shop-76f788b8
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: 76f788b8
    sluice/incarnation: "1"
    sluice/revision: 76f788b8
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
    sluice/owner: FlinkCluster/shop
  labels:
    app: flink
    cluster: shop
    component: jobmanager
    flinkoperator.k8s.io/revision-name: shop-76f788b8
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: 76f788b8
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
    port: 8081
    targetPort: ui
  publishNotReadyAddresses: true
  selector:
    app: flink
    cluster: shop
    component: jobmanager
    sluice/incarnation: "1"
  type: ClusterIP
status:
  loadBalancer: {}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    sluice/applied: '{"name":"shop-jobmanager","labels":{"app":"flink","cluster":"shop","component":"jobmanager"},"path":"/","prefix":true,"service":"shop-jobmanager","port":8081}'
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
  - http:
      paths:
      - backend:
          service:
            name: shop-jobmanager
            port:
              number: 8081
        path: /
        pathType: Prefix
status:
  loadBalancer: {}
