package kube

import (
	"reflect"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

func TestSecretsOfAPod(t *testing.T) {
	var pod corev1.PodSpec
	err := yaml.UnmarshalStrict([]byte(`
imagePullSecrets: [{name: pull}]
initContainers: [{name: init, envFrom: [{configMapRef: {name: plain}}, {secretRef: {name: all, optional: true}}]}]
containers: [{name: flink, env: [{name: A, value: a}, {name: B, valueFrom: {secretKeyRef: {name: one, key: b}}}]}]
volumes:
- {name: a, emptyDir: {}}
- {name: b, secret: {secretName: files, items: [{key: c, path: c}]}}
- {name: c, projected: {sources: [{configMap: {name: plain}}, {secret: {name: projected}}]}}
`), &pod)
	want := []SecretUse{{Name: "all", Optional: true}, {Name: "one", Keys: []string{"b"}}, {Name: "files", Keys: []string{"c"}}, {Name: "projected"}}
	if got := SecretsOf(&pod, time.Time{}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v: %v", got, err)
	}
}

func TestWhetherAPodMayHaveAnOldValueOfASecret(t *testing.T) {
	before, start, after := metav1.Unix(10, 0), time.Unix(20, 0), metav1.Unix(30, 0)
	secret := func(created, written metav1.Time, fields string) *corev1.Secret {
		entry := metav1.ManagedFieldsEntry{Time: &written, FieldsV1: metav1.NewFieldsV1(fields)}
		return &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{CreationTimestamp: created, ManagedFields: []metav1.ManagedFieldsEntry{entry}}, Data: map[string][]byte{"PIN": nil},
		}
	}
	const data, labels = `{"f:data":{"f:PIN":{}}}`, `{"f:metadata":{"f:labels":{"f:team":{}}}}`
	for name, c := range map[string]struct {
		use    SecretUse
		secret *corev1.Secret
		want   bool
	}{
		"unchanged":                       {SecretUse{Since: start, Keys: []string{"PIN"}}, secret(before, before, data), false},
		"labelled":                        {SecretUse{Since: start}, secret(before, after, labels), false},
		"edited":                          {SecretUse{Since: start}, secret(before, after, data), true},
		"applied as text":                 {SecretUse{Since: start}, secret(before, after, `{"f:stringData":{"f:PIN":{}}}`), true},
		"created again":                   {SecretUse{Since: start}, secret(after, after, labels), true},
		"deleted":                         {SecretUse{Since: start}, nil, true},
		"without its key":                 {SecretUse{Since: start, Keys: []string{"USER"}}, secret(before, before, data), true},
		"optional, and without its key":   {SecretUse{Since: start, Keys: []string{"USER"}, Optional: true}, secret(before, before, data), false},
		"optional and absent":             {SecretUse{Since: start, Optional: true}, nil, false},
		"absent, so the pod cannot start": {SecretUse{}, nil, false},
	} {
		if got := c.use.Outdated(c.secret); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
