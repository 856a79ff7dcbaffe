package flinkcluster

import (
	"encoding/json"
	"flag"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

var update = flag.Bool("update", false, "rewrite the golden files of children and statuses")

const baseSpec = `flinkVersion: "1.20", image: {name: "flink:1.20.0"}, job: {jarFile: shop.jar, savepointsDir: "s3://saved"}`

// These turn the base into another sort of manifest.
const (
	google      = `flinkVersion: null, taskManager: {replicas: 3}`
	session     = `job: null`
	application = `job: {mode: Application, jarFile: null, className: shop.Main}`
	withHA      = `flinkProperties: {high-availability.type: kubernetes, high-availability.storageDir: "s3://ha"}`
)

// manifest returns a small valid resource, with each patch, the fields of a YAML mapping, merged into its spec.
func manifest(t testing.TB, patches ...string) *kube.Resource {
	t.Helper()
	spec := map[string]any{}
	for _, text := range append([]string{baseSpec}, patches...) {
		var patch map[string]any
		if err := yaml.Unmarshal([]byte("{"+text+"}"), &patch); err != nil {
			t.Fatalf("{%s}: %v", text, err)
		}
		merge(spec, patch)
	}
	return withSpec(encode(t, spec))
}

func merge(tree, patch map[string]any) {
	for key, value := range patch {
		inner, isTree := tree[key].(map[string]any)
		switch more, isPatch := value.(map[string]any); {
		case value == nil:
			delete(tree, key)
		case isTree && isPatch:
			merge(inner, more)
		default:
			tree[key] = value
		}
	}
}

func withSpec(raw []byte) *kube.Resource {
	return &kube.Resource{
		TypeMeta:   metav1.TypeMeta{APIVersion: GroupVersion.String(), Kind: Kind},
		ObjectMeta: metav1.ObjectMeta{Name: "shop", Namespace: "prod", UID: "uid-1"},
		Spec:       raw,
	}
}

func valid(t testing.TB, patches ...string) model.Spec {
	t.Helper()
	spec := Dialect{}.Translate(manifest(t, patches...))
	if len(spec.Problems) > 0 {
		t.Fatalf("%q is refused: %v", patches, spec.Problems)
	}
	return spec
}

var firstCluster = model.Cluster{ID: "0123abcd", Revision: "0123abcd", Incarnation: 1}

func layoutOf(t testing.TB, patches ...string) model.Layout {
	t.Helper()
	return valid(t, patches...).Layout(firstCluster)
}

func encode[T any](t testing.TB, value T) json.RawMessage {
	t.Helper()
	raw, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return raw
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// golden compares the values, as YAML documents, with a file.
func golden[T any](t *testing.T, file string, values ...T) {
	t.Helper()
	var got []byte
	for _, value := range values {
		text, err := yaml.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		got = append(append(got, "---\n"...), text...)
	}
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
