---
apiVersion: v1
data:
  SLUICE_JAR_NAME: MDliODgwMWE2ZmQyZDE4MjgxZDllOTZhNzBlNzM0NmI=
immutable: true
kind: Secret
metadata:
  annotations:
    sluice/owner: FlinkCluster/shop
  labels:
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: dba479d9
    sluice/incarnation: "1"
    sluice/role: secret
    sluice/uid: uid-1
  name: shop-secret-5c285f7e
  namespace: prod
  ownerReferences:
  - apiVersion: flinkoperator.k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: FlinkCluster
    name: shop
    uid: uid-1
---
apiVersion: v1
data:
  flink-conf.yaml: |
    blob.server.port: 6124
    cluster.registration.error-delay: 500
    env.java.default-opts.all: --add-exports=java.base/sun.net.util=ALL-UNNAMED --add-exports=java.rmi/sun.rmi.registry=ALL-UNNAMED --add-exports=java.security.jgss/sun.security.krb5=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.api=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.file=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.parser=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.tree=ALL-UNNAMED --add-exports=jdk.compiler/com.sun.tools.javac.util=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.lang.reflect=ALL-UNNAMED --add-opens=java.base/java.net=ALL-UNNAMED --add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/java.text=ALL-UNNAMED --add-opens=java.base/java.time=ALL-UNNAMED --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.util.concurrent=ALL-UNNAMED --add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED --add-opens=java.base/java.util.concurrent.locks=ALL-UNNAMED --add-opens=java.base/sun.nio.ch=ALL-UNNAMED
    execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
    execution.checkpointing.savepoint-dir: s3://saved
    high-availability.cluster-id: shop-ab893942
    high-availability.jobmanager.port: 6123
    high-availability.storageDir: s3://ha
    high-availability.type: kubernetes
    job-result-store.delete-on-commit: false
    jobmanager.archive.fs.dir: s3://saved/completed-jobs
    jobmanager.memory.process.size: 1639m
    jobmanager.rpc.address: shop-dba479d9-jm
    jobmanager.rpc.port: 6123
    jobstore.expiration-time: 17280000
    kubernetes.cluster-id: shop-dba479d9
    kubernetes.namespace: prod
    parallelism.default: 3
    query.server.port: 6125
    rest.cache.checkpoint-statistics.timeout: 0ms
    rest.port: 8081
    slotmanager.requirement-check.delay: 5
    taskmanager.memory.process.size: 1639m
    taskmanager.numberOfTaskSlots: 1
    taskmanager.rpc.port: 6122
    web.upload.dir: /sluice/jars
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
    flinkoperator.k8s.io/revision-name: shop-dba479d9
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: dba479d9
    sluice/incarnation: "1"
    sluice/role: config
    sluice/uid: uid-1
  name: shop-dba479d9-configmap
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
    flinkoperator.k8s.io/revision-name: shop-dba479d9
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: dba479d9
    sluice/incarnation: "1"
    sluice/revision: dba479d9
    sluice/role: jobmanager
    sluice/uid: uid-1
  name: shop-dba479d9-jm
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
  serviceName: shop-dba479d9-jm
  template:
    metadata:
      annotations:
        sluice/container: jobmanager
        sluice/owner: FlinkCluster/shop
        sluice/rest-port: "8081"
        sluice/secret: shop-secret-5c285f7e
      labels:
        app: flink
        cluster: shop
        component: jobmanager
        sluice/application: 78ef5ff8990fa1d7
        sluice/cluster: dba479d9
        sluice/incarnation: "1"
        sluice/role: jobmanager
        sluice/uid: uid-1
    spec:
      containers:
      - args:
        - bash
        - -c
        - |
          # Arguments: the link to make, the jar, a folder of more jars, a class path, and Flink's options. The middle three may be empty.
          link=$1 jar=$2 library=$3 path=$4
          shift 4
          export FLINK_HOME=${FLINK_HOME:-/opt/flink}
          if [ -n "$SLUICE_DOWNLOAD_CLASS" ]; then
            # The jar is a URI. A container that restarts keeps the jar that it has.
            folder=${link%/*}/download
            [ -f "$folder/job.jar" ] || (
              rm -rf "$folder" && mkdir "$folder" && printf %s "$SLUICE_DOWNLOAD_CLASS" | base64 -d >"$folder/JarDownload.class" || exit
              _FLINK_HOME_DETERMINED=1 . "$FLINK_HOME/bin/config.sh" && jars=$$(constructFlinkClassPath) || exit
              set -f
              exec "$JAVA_RUN" $JVM_ARGS $FLINK_ENV_JAVA_OPTS $$(printf '%s\n' $FLINK_ENV_JAVA_OPTS_JM | grep ^-D) \
                -classpath "$jars:$INTERNAL_HADOOP_CLASSPATHS:$folder" JarDownload "$jar" "$folder" "$@"
            ) || exit
            jar=$folder/job.jar
          fi
          shopt -s globstar nullglob
          found=()
          [ -z "$library" ] || found=("$library"/**/*.jar)
          if [ -z "$jar" ] && [ ${#found[@]} = 1 ]; then
            jar=${found[0]}
          fi
          rm -f "$link"
          if [ -z "$jar" ]; then
            # An empty archive: the job's class is on the class path.
            { printf 'PK\5\6' && head -c 18 /dev/zero; } >"$link" || exit
          elif [ -f "$jar" ] && [ -r "$jar" ]; then
            ln -s "$$(realpath "$jar")" "$link" || exit
          else
            # In this form it reaches the status.
            echo "java.io.FileNotFoundException: the job's jar cannot be read at $jar" >&2
            exit 1
          fi
          for other in "${found[@]}"; do
            [ "$other" -ef "$link" ] || path+="${path:+;}file://$other"
          done
          [ -z "$path" ] || set -- "$@" -D "pipeline.classpaths=$path"
          exec "$FLINK_HOME/bin/jobmanager.sh" start-foreground "$@"
        - sluice-jobmanager
        - /sluice/offer/$(SLUICE_JAR_NAME).jar
        - /jar/shop.jar
        - ""
        - ""
        - -D
        - jobmanager.rpc.address=$(_POD_IP_ADDRESS)
        env:
        - name: _POD_IP_ADDRESS
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        - name: SLUICE_JAR_NAME
          valueFrom:
            secretKeyRef:
              key: SLUICE_JAR_NAME
              name: shop-secret-5c285f7e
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
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /opt/flink/conf
          name: flink-config-volume
        - mountPath: /jar
          name: jar
        - mountPath: /sluice/jars/flink-web-upload
          name: sluice-jars
          readOnly: true
        - mountPath: /sluice/offer
          name: sluice-jars
      initContainers:
      - image: fetch
        name: fetch
        resources: {}
        volumeMounts:
        - mountPath: /jar
          name: jar
        - mountPath: /opt/flink/conf
          name: flink-config-volume
      terminationGracePeriodSeconds: 60
      volumes:
      - configMap:
          name: shop-dba479d9-configmap
        name: flink-config-volume
      - emptyDir: {}
        name: jar
      - emptyDir: {}
        name: sluice-jars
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
    flinkoperator.k8s.io/revision-name: shop-dba479d9
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: dba479d9
    sluice/incarnation: "1"
    sluice/revision: dba479d9
    sluice/role: taskmanager
    sluice/uid: uid-1
  name: shop-dba479d9-tm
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
  serviceName: shop-dba479d9-tm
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
        sluice/cluster: dba479d9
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
          name: shop-dba479d9-configmap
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
    component: jobmanager
    flinkoperator.k8s.io/revision-name: shop-dba479d9
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: dba479d9
    sluice/incarnation: "1"
    sluice/revision: dba479d9
    sluice/role: service
    sluice/uid: uid-1
  name: shop-dba479d9-jm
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
    flinkoperator.k8s.io/revision-name: shop-dba479d9
    sluice/application: 78ef5ff8990fa1d7
    sluice/cluster: dba479d9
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
