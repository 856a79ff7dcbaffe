package flinkapplication

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

var update = flag.Bool("update", false, "rewrite the golden files of children and statuses")

const baseSpec = `{image: "shop:1", jarName: shop.jar, entryClass: shop.Main, parallelism: 2, flinkVersion: "1.20"}`

// manifest returns the smallest valid resource, with the given fields of a YAML mapping in place of its own.
func manifest(t testing.TB, fields string) *kube.Resource {
	t.Helper()
	spec := map[string]json.RawMessage{}
	for _, text := range []string{baseSpec, "{" + fields + "}"} {
		var more map[string]json.RawMessage
		if err := yaml.Unmarshal([]byte(text), &more); err != nil {
			t.Fatal(err)
		}
		maps.Copy(spec, more)
	}
	raw, err := json.Marshal(spec)
	if err != nil {
		t.Fatal(err)
	}
	return withSpec(raw)
}

func withSpec(raw []byte) *kube.Resource {
	return &kube.Resource{
		TypeMeta:   metav1.TypeMeta{APIVersion: "flink.k8s.io/v1beta1", Kind: "FlinkApplication"},
		ObjectMeta: metav1.ObjectMeta{Name: "shop", Namespace: "prod", UID: "uid-1"},
		Spec:       raw,
	}
}

func valid(t testing.TB, fields string) model.Spec {
	t.Helper()
	spec := Dialect{}.Translate(manifest(t, fields))
	if len(spec.Problems) > 0 {
		t.Fatalf("{%s} is refused: %v", fields, spec.Problems)
	}
	return spec
}

var firstCluster = model.Cluster{ID: "0123abcd", Revision: "0123abcd", Incarnation: 1}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func golden(t *testing.T, file string, got []byte) {
	t.Helper()
	if *update {
		if err := os.WriteFile(file, got, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, file+", which -update rewrites", string(want), string(got))
}
