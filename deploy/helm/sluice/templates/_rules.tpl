{{/* All that Sluice may do in a namespace that it operates in. */}}
{{- define "sluice.rules" -}}
{{- /* A request may carry a whole manifest. An embedded NATS has no port for one to arrive by. */}}
{{- $requests := or .Values.events.enabled (eq .Values.shape "external") .Values.bundled.producers }}
{{- $verbs := printf "[get, list, watch, %spatch]" (ternary "" "create, " (empty $requests)) }}
{{- if has "flink.k8s.io" .Values.apiGroups }}
- apiGroups: [flink.k8s.io]
  resources: [flinkapplications]
  verbs: {{ $verbs }}
- apiGroups: [flink.k8s.io]
  resources: [flinkapplications/status, flinkapplications/finalizers]
  verbs: [update]
{{- end }}
{{- if has "flink.apache.org" .Values.apiGroups }}
- apiGroups: [flink.apache.org]
  resources: [flinksessionjobs, flinkbluegreendeployments]
  verbs: {{ $verbs }}
{{- /* A blue/green deployment creates resources of the first kind, and a job's snapshot schedule creates the second. */}}
- apiGroups: [flink.apache.org]
  resources: [flinkdeployments, flinkstatesnapshots]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [flink.apache.org]
  resources:
    - flinkdeployments/status
    - flinkdeployments/finalizers
    - flinksessionjobs/status
    - flinksessionjobs/finalizers
    - flinkstatesnapshots/status
    - flinkbluegreendeployments/status
    - flinkbluegreendeployments/finalizers
  verbs: [update]
{{- end }}
{{- if has "flinkoperator.k8s.io" .Values.apiGroups }}
- apiGroups: [flinkoperator.k8s.io]
  resources: [flinkclusters]
  verbs: {{ $verbs }}
- apiGroups: [flinkoperator.k8s.io]
  resources: [flinkclusters/status, flinkclusters/finalizers]
  verbs: [update]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [list, create, patch, delete]
- apiGroups: [autoscaling]
  resources: [horizontalpodautoscalers]
  verbs: [list, create, patch, delete]
- apiGroups: [scheduling.volcano.sh]
  resources: [podgroups]
  verbs: [list, create, patch, delete]
{{- end }}
- apiGroups: [apps]
  resources: [deployments, statefulsets]
  verbs: [list, watch, create, patch, delete]
- apiGroups: [apps]
  resources: [controllerrevisions]
  verbs: [get, list, create, delete]
- apiGroups: [batch]
  resources: [jobs]
  verbs: [list, watch, create, patch, delete]
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  verbs: [list, watch, create, patch, delete]
- apiGroups: [""]
  resources: [pods, services]
  verbs: [list, watch, create, patch, delete]
{{- /* The autoscaler cuts a step down to what a quota admits. */}}
- apiGroups: [""]
  resources: [resourcequotas]
  verbs: [list]
{{- /* A pod's log and its Events say why it does not run. */}}
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch, create, patch, delete]
{{- /* Sluice creates Secrets for the credentials of a manifest, and the garbage collector deletes them. */}}
- apiGroups: [""]
  resources: [secrets]
  verbs: [{{ if .Values.readSecrets }}get, {{ end }}create]
- apiGroups: [""]
  resources: [events]
  verbs: [list, create, patch]
{{- end }}

{{- define "sluice.leaseRules" }}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update]
{{- end }}

{{- define "sluice.webhookRules" }}
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations]
  resourceNames: [{{ include "sluice.uniqueName" . }}]
  verbs: [get, update]
{{- end }}

{{/* The events endpoint asks who a caller is, and what it may do. */}}
{{- define "sluice.reviewRules" }}
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
{{- end }}
