---
apiVersion: v1
data:
  config.yaml: |
    blob.server.port: "6124"
    cluster.registration.error-delay: "500"
    env.java.default-opts.all: "--add-exports=java.base/sun.net.util=ALL-UNNAMED --add-exports=java.rmi/sun.rmi.registry=ALL-UNNAMED --add-exports=java.security.jgss/sun.security.krb5=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.api=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.file=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.parser=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.tree=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.util=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.lang.reflect=ALL-UNNAMED --add-opens=java.base/java.net=ALL-UNNAMED --add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/java.text=ALL-UNNAMED --add-opens=java.base/java.time=ALL-UNNAMED --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.util.concurrent=ALL-UNNAMED --add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED --add-opens=java.base/java.util.concurrent.locks=ALL-UNNAMED --add-opens=java.base/sun.nio.ch=ALL-UNNAMED"
    execution.checkpointing.externalized-checkpoint-retention: "RETAIN_ON_CANCELLATION"
    execution.checkpointing.savepoint-dir: "s3://saved"
    execution.shutdown-on-application-finish: "false"
    execution.submit-failed-job-on-application-error: "true"
    high-availability.cluster-id: "shop-ab893942"
    high-availability.jobmanager.port: "6123"
    high-availability.storageDir: "s3://ha"
    high-availability.type: "kubernetes"
    job-result-store.delete-on-commit: "false"
    jobmanager.archive.fs.dir: "s3://saved/completed-jobs"
    jobmanager.memory.process.size: "1639m"
    jobmanager.rpc.address: "shop-jobmanager"
    jobmanager.rpc.port: "6123"
    jobstore.expiration-time: "17280000"
    kubernetes.cluster-id: "shop"
    kubernetes.namespace: "prod"
    parallelism.default: "3"
    query.server.port: "6125"
    rest.cache.checkpoint-statistics.timeout: "0ms"
    rest.port: "8081"
    slotmanager.requirement-check.delay: "5"
    taskmanager.memory.process.size: "1639m"
    taskmanager.numberOfTaskSlots: "1"
    taskmanager.rpc.port: "6122"
  log4j-cli.properties: |
    # To the console, which is the submitter's log.
    rootLogger.level = INFO
    rootLogger.appenderRef.console.ref = console

    appender.console.name = console
    appender.console.type = Console
    appender.console.layout.type = PatternLayout
    appender.console.layout.pattern = %d{DEFAULT} %-5level %logger - %msg%n
  log4j-console.properties: |
    # To the console, and to the file that Flink's web UI shows.
    rootLogger.level = INFO
    rootLogger.appenderRef.console.ref = console
    rootLogger.appenderRef.file.ref = file

    appender.console.name = console
    appender.console.type = Console
    appender.console.layout.type = PatternLayout
    appender.console.layout.pattern = %d{DEFAULT} %-5level %logger - %msg%n

    appender.file.name = file
    appender.file.type = RollingFile
    appender.file.fileName = ${sys:log.file}
    appender.file.filePattern = ${sys:log.file}.%i
    appender.file.layout.type = PatternLayout
    appender.file.layout.pattern = %d{DEFAULT} %-5level %logger - %msg%n
    appender.file.policy.type = SizeBasedTriggeringPolicy
    appender.file.policy.size = 50MB
    appender.file.strategy.type = DefaultRolloverStrategy
    appender.file.strategy.max = 2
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
    flinkoperator.k8s.io/revision-name: shop-91d15ae3
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: 91d15ae3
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
    flinkoperator.k8s.io/revision-name: shop-91d15ae3
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: 91d15ae3
    sluice/incarnation: "1"
    sluice/revision: 91d15ae3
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
        sluice/cluster: 91d15ae3
        sluice/incarnation: "1"
        sluice/role: jobmanager
        sluice/uid: uid-1
    spec:
      containers:
      - args:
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
        - "6"
        - /opt/flink/bin/standalone-job.sh
        - start-foreground
        - --job-classname
        - shop.Main
        - -D
        - jobmanager.rpc.address=$(_POD_IP_ADDRESS)
        - --
        - --a
        - b
        env:
        - name: _POD_IP_ADDRESS
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: flink:1.20.0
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
            cpu: "2"
            memory: 2Gi
          requests:
            cpu: 200m
            memory: 512Mi
        startupProbe:
          failureThreshold: 2147483647
          periodSeconds: 1
          tcpSocket:
            port: 6123
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /opt/flink/conf
          name: flink-config-volume
        - mountPath: /sluice/orders
          name: sluice-orders
        - mountPath: /sluice/used
          name: sluice-used
      terminationGracePeriodSeconds: 60
      volumes:
      - configMap:
          name: shop-configmap
        name: flink-config-volume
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
              name: shop-configmap
              optional: true
      - emptyDir: {}
        name: sluice-used
  updateStrategy: {}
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
    flinkoperator.k8s.io/revision-name: shop-91d15ae3
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: 91d15ae3
    sluice/incarnation: "1"
    sluice/revision: 91d15ae3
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
        sluice/cluster: 91d15ae3
        sluice/incarnation: "1"
        sluice/role: taskmanager
        sluice/uid: uid-1
    spec:
      containers:
      - args:
        - taskmanager
        image: flink:1.20.0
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
        resources:
          limits:
            cpu: "2"
            memory: 2Gi
          requests:
            cpu: 200m
            memory: 512Mi
        volumeMounts:
        - mountPath: /opt/flink/conf
          name: flink-config-volume
      terminationGracePeriodSeconds: 60
      volumes:
      - configMap:
          name: shop-configmap
        name: flink-config-volume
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
    flinkoperator.k8s.io/revision-name: shop-91d15ae3
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: 91d15ae3
    sluice/incarnation: "1"
    sluice/revision: 91d15ae3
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
    flinkoperator.k8s.io/revision-name: shop-91d15ae3
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: 91d15ae3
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
