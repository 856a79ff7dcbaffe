package apache

import (
	"encoding/json"
	"flag"
	"os"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/sluice-operator/sluice/internal/artifact"
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

var update = flag.Bool("update", false, "rewrite the golden files of children, settings and statuses")

var (
	options = dialects.Options{Timing: model.DefaultTiming(), Jars: artifact.DefaultPolicy()}
	all     = Dialects(options)
)

const smallestDeployment = `{image: "shop:1", flinkVersion: v1_20, serviceAccount: flink, jobManager: {resource: {memory: 1g}},
	taskManager: {resource: {memory: 2g}}, job: {jarURI: "local:///opt/shop.jar", parallelism: 2}}`

// smallest has the least that each kind needs to be valid.
var smallest = map[string]string{
	DeploymentKind: smallestDeployment,
	SessionJobKind: `{deploymentName: mall, job: {jarURI: "https://example.com/shop.jar", parallelism: 2}}`,
	SnapshotKind:   `{jobReference: {kind: FlinkDeployment, name: shop}, savepoint: {}}`,
	BlueGreenKind:  `{template: {spec: ` + smallestDeployment + `}}`,
}

// Fields that tests combine.
const (
	folders    = `flinkConfiguration: {state.checkpoints.dir: "s3://b/c", state.savepoints.dir: "s3://b/s"}`
	ha         = `flinkConfiguration: {high-availability: {type: kubernetes, storageDir: "s3://b/ha/"}}`
	adaptive   = `flinkConfiguration: {jobmanager.scheduler: Adaptive}`
	reactive   = `mode: standalone, flinkConfiguration: {scheduler-mode: REACTIVE}`
	session    = `job: null`
	standalone = `mode: standalone`
	vertex     = "0123456789abcdef0123456789abcdef"
	overridden = `flinkConfiguration: {pipeline.jobvertex-parallelism-overrides: "` + vertex + `:3"}`
)

func operator(keys string) string { return `flinkConfiguration: {kubernetes.operator: {` + keys + `}}` }

func flinkKeys(keys string) string { return `flinkConfiguration: {` + keys + `}` }

// manifest returns the smallest valid resource of a kind, with the fields of YAML mappings merged in. A null removes a field.
func manifest(t testing.TB, kind string, patches ...string) *kube.Resource {
	t.Helper()
	spec, err := yaml.YAMLToJSON([]byte(smallest[kind]))
	for _, fields := range patches {
		var patch []byte
		if err == nil {
			patch, err = yaml.YAMLToJSON([]byte("{" + fields + "}"))
		}
		if err == nil {
			spec, err = jsonpatch.MergePatch(spec, patch)
		}
	}
	if err != nil {
		t.Fatalf("%q: %v", patches, err)
	}
	return withSpec(kind, spec)
}

func withSpec(kind string, spec json.RawMessage) *kube.Resource {
	return &kube.Resource{
		TypeMeta:   metav1.TypeMeta{APIVersion: GroupVersion.String(), Kind: kind},
		ObjectMeta: metav1.ObjectMeta{Name: "shop", Namespace: "prod", UID: "uid-1", Generation: 3},
		Spec:       spec,
	}
}

func translate(r *kube.Resource) model.Spec { return all.For(r.Kind).Translate(r) }

func valid(t testing.TB, kind string, patches ...string) model.Spec {
	t.Helper()
	spec := translate(manifest(t, kind, patches...))
	if len(spec.Problems) > 0 {
		t.Fatalf("%q is refused: %v", patches, spec.Problems)
	}
	return spec
}

func layout(t testing.TB, patches ...string) model.Layout {
	t.Helper()
	return valid(t, DeploymentKind, patches...).Layout(model.Cluster{ID: "0123abcd", Incarnation: 1})
}

func fieldsOf(problems []model.Problem) []string {
	var fields []string
	for _, problem := range problems {
		fields = append(fields, problem.Field)
	}
	return fields
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// equalYAML compares a value by its JSON form.
func equalYAML[T any](t *testing.T, what, want string, got T) {
	t.Helper()
	wanted, err := yaml.YAMLToJSON([]byte(want))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, what, asYAML(t, json.RawMessage(wanted)), asYAML(t, got))
}

func asYAML[T any](t *testing.T, value T) string {
	t.Helper()
	text, err := yaml.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func golden(t *testing.T, file, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, file+", which -update rewrites", string(want), got)
}
