//go:build integration

package integration

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/apache"
)

// The examples of Apache's operator are not part of this repository.
func TestS13ApacheManifestsLoseNoField(t *testing.T) {
	files, _ := filepath.Glob("../../shared/manifests/apache/*.yaml")
	users, _ := filepath.Glob("../../shared/manifests/users/*.yaml")
	files = append(files, users...)
	if len(files) == 0 {
		t.Skip("there are no manifests of Apache's beside the checkout")
	}
	s := newScene(t)
	served := map[string]schema.GroupVersionResource{}
	for _, dialect := range apache.Dialects(dialects.Options{}) {
		served[dialect.Kind().Kind] = dialect.Kind().Resource()
	}

	for _, file := range files {
		found := 0
		for _, sent := range s.documents(file) {
			if sent.GroupVersionKind().Group != apache.GroupVersion.Group {
				continue
			}
			found++
			sent.SetNamespace(s.namespace)
			// Many share a name, and a dry run returns what would be stored.
			stored, err := shared.dynamic.Resource(served[sent.GetKind()]).Namespace(s.namespace).Create(t.Context(), sent,
				metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict})
			if err == nil {
				err = differs(stored.Object["spec"], sent.Object["spec"])
			}
			s.check(filepath.Base(file)+": "+sent.GetName(), err)
		}
		s.check("the resources in "+file, below(found, 1))
	}
}

func TestS13StrictApplyRefusesAMisplacedField(t *testing.T) {
	s := newScene(t)
	const misplaced = `{"apiVersion": "flink.apache.org/v1beta1", "kind": "FlinkDeployment", "metadata": {"name": "a"}, "spec": {"upgradeMode": "savepoint"}}`
	_, err := shared.run(t.Context(), misplaced, "kubectl", "apply", "--namespace", s.namespace, "-f", "-")
	s.check("kubectl", lacks(fmt.Sprint(err), `unknown field "spec.upgradeMode"`))

	// Lyft's CRD takes any field in a spec, so there it is for the engine to refuse.
	s.start()
	a := s.create("ledger", `{"spec": {"savepointpath": "file:///savepoints/1"}}`)
	s.check("the engine", lacks(a.awaitEvent("InvalidSpec").Message, "write spec.savepointPath"))
	s.check("its jobs", differs(len(a.runs()), 0))
}

func (s *scene) documents(file string) (all []*unstructured.Unstructured) {
	s.Helper()
	text, err := os.ReadFile(file)
	s.must(err)
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text)); ; {
		var document *unstructured.Unstructured
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return all
		} else if s.must(err); document != nil {
			all = append(all, document)
		}
	}
}
