# Where the event log and the locks are:
#   embedded  in Sluice's one pod
#   bundled   in a NATS and a Redis that this chart runs
#   external  in your own NATS and Redis
shape: embedded
# By default 1 when embedded, else 2.
replicas: null

image:
  # `make image` builds it.
  name: sluice:dev
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The API groups that Sluice serves. It gets no CRD and no RBAC permission for a group that is left out.
apiGroups: [flink.k8s.io, flink.apache.org, flinkoperator.k8s.io]
crds:
  # Turn it off where `sluice install` or another release looks after them.
  install: true
  # Replaces the CRDs of another operator, which are otherwise refused. Their resources stay.
  takeOver: false

# The namespaces to operate in, which must exist. Empty means all, under a ClusterRole.
namespaces: []
# A label selector for the resources to operate.
selector: ""
# Where Sluice looks for the pods and Leases of other operators, and may list pods for that. Empty means all.
# With namespaces, it adopts nothing until this names the old operator's namespace, or one of its own if that is gone.
otherOperatorNamespaces: []
# Lets Sluice get the Secrets that a failing job's pods use, so that it can keep their values out of the status, Events and its log.
readSecrets: true
# Names the Lease, the streams and the keys in Redis. By default sluice for the release sluice
# in the namespace sluice, and otherwise made of both names.
instance: ""

# Default settings for all Flink resources, in the form of the configuration of Apache's operator. A change reaches a job at its next deploy.
# Give one of the two files, or the name of a ConfigMap that has one. Leave credentials in Secrets.
defaultConfiguration:
  flink-conf.yaml: ""
  config.yaml: ""
  existingConfigMap: ""

# The volume of the event log, for the shapes embedded and bundled. Without a claim it lasts as long as its pod.
persistence:
  enabled: false
  # In Gi, and at least 3: the streams reserve one, and an embedded NATS gives them at most half of the volume.
  size: 4Gi
  # Empty means the cluster's default.
  storageClass: ""
  existingClaim: ""

bundled:
  # A Secret with the keys nats-password, redis-password and, for each producer, producer-NAMESPACE.
  # Passwords are letters and digits. Empty has the chart generate one, which needs a live cluster to stay the same.
  existingSecret: ""
  # For each of these namespaces, NATS gets a user producer-NAMESPACE that can send requests for it alone.
  producers: []
  nats:
    image: nats:2.15
    resources:
      requests: {cpu: 20m, memory: 64Mi}
      limits: {memory: 512Mi}
  redis:
    image: redis:8
    resources:
      requests: {cpu: 10m, memory: 32Mi}
      limits: {memory: 128Mi}
  networkPolicy:
    # Admits Sluice's pods to both servers, and the producers' namespaces to NATS.
    enabled: true
    # More NetworkPolicy peers: producers reach NATS, and functions reach both.
    producers: []
    functions: []

# A caSecret has the key ca.crt. A certSecret has tls.crt and tls.key, and is Sluice's client certificate.
external:
  nats:
    # The Secret that holds the URL, with any password in it.
    urlSecret: {name: "", key: url}
    # A Secret whose key nats.creds is a credentials file.
    credsSecret: ""
    caSecret: ""
    certSecret: ""
    # The number of servers that hold each stream.
    replicas: 1
  redis:
    urlSecret: {name: "", key: url}
    caSecret: ""
    certSecret: ""

# For JobManagers that serve over TLS.
flink:
  caSecret: ""
  certSecret: ""

# The HTTP endpoint for requests, behind the Service NAME-events.
events:
  enabled: false
  # A Secret with tls.crt and tls.key. Without one, callers' tokens travel in the clear.
  tlsSecret: ""
  service:
    type: ClusterIP
    annotations: {}

# Where outcomes and phase changes are sent by HTTP.
sink:
  url: ""
  caSecret: ""
  # A Secret whose key token is sent as a bearer token.
  tokenSecret: ""

# Runs `sluice relay`, which has functions make the steps.
relay:
  enabled: false
  # Each is a URL, or PHASE,PHASE=URL.
  functions: []
  # The Secret that holds the key which the relay shares with the functions.
  keySecret: {name: "", key: relay-key}
  # For functions that serve over TLS.
  caSecret: ""

webhook:
  # Checks each manifest as it is applied. Writes go through unchecked while Sluice is down.
  enabled: true

# Runs `sluice prune --delete` as a CronJob, which deletes the checkpoints and HA data that nothing refers to.
prune:
  # A cron schedule, such as "0 3 * * *". Empty turns it off.
  schedule: ""
  olderThan: 168h

metrics:
  serviceMonitor:
    # Needs the Prometheus operator.
    enabled: false
    interval: 30s
    labels: {}

# More flags for Sluice, such as --poll-interval=30s, and more variables.
extraArgs: []
extraEnv: []

serviceAccount:
  annotations: {}
resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 1Gi}
podAnnotations: {}
podLabels: {}
affinity: {}

# These apply to the pods of NATS and Redis too.
nodeSelector: {}
tolerations: []
priorityClassName: ""
# Set it to null where the cluster assigns users, as OpenShift does.
runAsUser: 65532
