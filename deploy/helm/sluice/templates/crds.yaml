{{- /*
Helm never updates what is in a chart's folder crds, so these are templates. They are kept
when the release goes, because deleting a CRD deletes its resources, and so their jobs.
*/ -}}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" }}
{{- if .Values.crds.install }}
{{- range $group := .Values.apiGroups }}
{{- range $path, $_ := $.Files.Glob (printf "definitions/%s_*.yaml" $group) }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- with lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $crd.metadata.name }}
{{- $own := $.Values.crds.takeOver }}
{{- range .spec.versions }}
{{- $own = or $own (dig "schema" "openAPIV3Schema" "properties" "status" "properties" "sluice" false .) }}
{{- end }}
{{- if not $own }}
{{- fail (printf "another operator has installed %s: stop it and set crds.takeOver=true, or leave %s out of apiGroups" .metadata.name $group) }}
{{- end }}
{{- end }}
{{- $_ := set $crd.metadata "annotations" (merge dict $keep ($crd.metadata.annotations | default dict)) }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
{{- end }}
