package apache

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/render"
)

// checkFolder validates and renders the resources in a folder, and returns their warnings.
func checkFolder(t *testing.T, folder string) (warnings []string) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(folder, "*.yaml"))
	var resources []*kube.Resource
	hosts := map[string]*kube.Resource{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for document := range strings.SplitSeq(strings.ReplaceAll(string(text), "STREAMING_EXAMPLES_JAR_URL", "https://example.com/a.jar"), "\n---") {
			r := &kube.Resource{}
			if err := yaml.Unmarshal([]byte(document), r); err != nil {
				t.Fatalf("%s: %v", file, err)
			}
			if all.For(r.Kind) != nil {
				resources = append(resources, r)
			}
			if r.Kind == DeploymentKind {
				hosts[r.Name] = r
			}
		}
	}
	if len(resources) < max(len(files), 1) {
		t.Fatalf("%d resources in %v", len(resources), files)
	}

	for _, r := range resources {
		spec := translate(r)
		if r.Kind == SessionJobKind {
			spec = SessionJob{options}.TranslateOn(r, hosts[spec.Intent.SessionCluster])
		}
		if len(spec.Problems) > 0 {
			t.Errorf("%s: %v", r.Ref(), spec.Problems)
		} else if hasChildren := len(render.FirstDeploy(r, &spec)) > 0; hasChildren != (spec.Layout != nil || r.Kind == BlueGreenKind) {
			t.Errorf("%s has children: %t", r.Ref(), hasChildren)
		}
		warnings = append(warnings, fieldsOf(spec.Warnings)...)
	}
	return warnings
}

func TestExamples(t *testing.T) {
	equal(t, "warnings", nil, checkFolder(t, "../../../examples/apache"))
}

func TestApachesManifests(t *testing.T) {
	const folder = "../../../../shared/manifests/apache"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("Apache's manifests are not beside the repository")
	}
	for _, field := range checkFolder(t, folder) {
		// One of them keeps its checkpoints in its pods.
		if field != keyField("state.checkpoints.dir") {
			t.Errorf("%s is warned of", field)
		}
	}
}
