package kube

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func TestSecretsOfAPod(t *testing.T) {
	var pod corev1.PodSpec
	err := yaml.UnmarshalStrict([]byte(`
imagePullSecrets: [{name: pull}]
initContainers: [{name: init, envFrom: [{configMapRef: {name: plain}}, {secretRef: {name: all}}]}]
containers: [{name: flink, env: [{name: A, value: a}, {name: B, valueFrom: {secretKeyRef: {name: one, key: b}}}]}]
volumes:
- {name: a, emptyDir: {}}
- {name: b, secret: {secretName: files}}
- {name: c, projected: {sources: [{configMap: {name: plain}}, {secret: {name: projected}}]}}
`), &pod)
	if got := SecretsOf(&pod); err != nil || !slices.Equal(got, []string{"all", "one", "files", "projected"}) {
		t.Errorf("got %q: %v", got, err)
	}
}
