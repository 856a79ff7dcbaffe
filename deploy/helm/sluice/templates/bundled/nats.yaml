{{- if eq .Values.shape "bundled" -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "sluice.metadata" (list . "nats" "-nats") | nindent 2 }}
data:
  nats.conf: |
    {{- include "sluice.natsConfig" . | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "sluice.metadata" (list . "nats" "-nats") | nindent 2 }}
spec:
  selector:
    {{- include "sluice.selector" (list . "nats") | nindent 4 }}
  ports:
    - {name: nats, port: 4222}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "sluice.metadata" (list . "nats" "-nats") | nindent 2 }}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- include "sluice.selector" (list . "nats") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "sluice.selector" (list . "nats") | nindent 8 }}
      annotations:
        checksum/config: {{ include "sluice.natsConfig" . | sha256sum | quote }}
    spec:
      automountServiceAccountToken: false
      {{- include "sluice.pod" . | nindent 6 }}
      containers:
        - name: nats
          image: {{ quote .Values.bundled.nats.image }}
          {{- /* The official images keep the server at different paths, and each entrypoint takes these. */}}
          args: [--config, /etc/sluice/nats.conf]
          env:
            {{- /* The server parses a variable's value, and would take one that begins with digits for a number. */}}
            {{- range $index, $key := include "sluice.natsPasswords" . | splitList " " }}
            {{- include "sluice.secretVariable" (list (printf "PASSWORD_%d" $index) (include "sluice.credentials" $) $key) | nindent 12 }}
            - name: QUOTED_{{ $index }}
              value: '"$(PASSWORD_{{ $index }})"'
            {{- end }}
          ports:
            - {name: nats, containerPort: 4222}
            - {name: monitor, containerPort: 8222}
          readinessProbe:
            httpGet: {path: /healthz, port: monitor}
            periodSeconds: 3
            timeoutSeconds: 2
          # A stream that has met a full disk takes no more writes until the server is restarted.
          livenessProbe:
            httpGet: {path: /healthz, port: monitor}
            timeoutSeconds: 5
            failureThreshold: 12
          resources:
            {{- toYaml .Values.bundled.nats.resources | nindent 12 }}
          {{- include "sluice.container" . | nindent 10 }}
          volumeMounts:
            - {name: config, mountPath: /etc/sluice, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        - name: config
          configMap: {name: {{ include "sluice.name" . }}-nats}
        {{- include "sluice.dataVolume" . | nindent 8 }}
{{- end }}
