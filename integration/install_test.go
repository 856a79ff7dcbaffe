//go:build integration

package integration

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/apache"
	"github.com/sluice-operator/sluice/internal/dialects/flinkapplication"
	"github.com/sluice-operator/sluice/internal/dialects/flinkcluster"
)

// earlierCRD is another operator's, which checks nothing.
const earlierCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: flinkapplications.flink.k8s.io
  annotations: {api-approved.kubernetes.io: unapproved}
spec:
  group: flink.k8s.io
  names: {kind: FlinkApplication, plural: flinkapplications}
  scope: Namespaced
  versions:
    - {name: v1beta1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

// TestInstall has an API server of its own, since it removes the CRDs.
func TestInstall(t *testing.T) {
	t.Parallel()
	s, plane := &scene{T: t}, newControlPlane(t.TempDir())
	t.Cleanup(plane.Stop)
	s.must(plane.start(t.Context()))
	run := func(s *scene, input, program string, args ...string) string {
		s.Helper()
		output, err := plane.run(s.Context(), input, program, args...)
		s.must(err)
		return output
	}

	t.Run("run asks for it", func(t *testing.T) {
		s := &scene{T: t}
		output, err := plane.run(t.Context(), "", "sluice", "run", "--metrics-listen=")
		s.check("the refusal", errors.Join(differs(err != nil, true), lacks(output, "sluice install")))
	})

	t.Run("F31 each CRD fits a plain kubectl apply", func(t *testing.T) {
		s := &scene{T: t}
		applied := run(s, "", "kubectl", "apply", "--server-side=false", "-f", chart+"/definitions")
		for _, dialect := range append(apache.Dialects(dialects.Options{}), flinkapplication.Dialect{}, flinkcluster.Dialect{}) {
			s.check("kubectl", lacks(applied, dialect.Kind().Resource().GroupResource().String()+" created"))
		}
		s.check("sluice", lacks(run(s, "", "sluice", "install"), "is ready"))
		run(s, "", "kubectl", "delete", "-f", chart+"/definitions")
	})

	t.Run("of one API group", func(t *testing.T) {
		s := &scene{T: t}
		run(s, "", "sluice", "install", "--api-groups", "flinkoperator.k8s.io")
		s.check("the CRDs", differs(run(s, "", "kubectl", "get", "crds", "-o", "jsonpath={.items[*].spec.group}"), "flinkoperator.k8s.io"))
	})

	t.Run("S29 over another operator's CRD, and again", func(t *testing.T) {
		s := &scene{T: t}
		run(s, earlierCRD, "kubectl", "apply", "-f", "-")
		create := func(manifest []byte, flags ...string) error {
			_, err := plane.run(t.Context(), string(manifest), "kubectl", append([]string{"create", "--validate=false", "-f", "-"}, flags...)...)
			return err
		}
		s.eventually("the earlier CRD is served", func() error { return create(s.manifest("kept")) })

		generations := func() string {
			return run(s, "", "kubectl", "get", "crds", "-o", "jsonpath={range .items[*]}{.spec.group}:{.metadata.generation} {end}")
		}
		before := generations()
		_, err := plane.run(t.Context(), "", "sluice", "install")
		s.check("sluice asks", lacks(fmt.Sprint(err), "another operator has installed flinkapplications.flink.k8s.io: stop it and pass --take-over"))
		helm := []string{"install", "sluice", chart, "--take-ownership", "--set", "apiGroups={flink.k8s.io}"}
		_, err = plane.run(t.Context(), "", "helm", helm...)
		s.check("the chart asks", lacks(fmt.Sprint(err), "set crds.takeOver=true"))
		run(s, "", "helm", append(helm, "--dry-run=server", "--set", "crds.takeOver=true")...)
		s.check("nothing is installed meanwhile", differs(generations(), before))

		generation := func(flags ...string) string {
			run(s, "", "sluice", append([]string{"install"}, flags...)...)
			return run(s, "", "kubectl", "get", "crd", "flinkapplications.flink.k8s.io", "-o", "jsonpath={.metadata.generation}")
		}
		s.check("two installations make one change", differs([]string{generation("--take-over"), generation()}, []string{"2", "2"}))
		s.check("the resource", lacks(run(s, "", "kubectl", "get", "flinkapplications", "kept", "-o", "yaml"), "ledger.jar"))
		s.eventually("Sluice's schema is in force", func() error {
			return lacks(fmt.Sprint(create(s.manifest("bad", `{"spec": {"parallelism": 0}}`), "--dry-run=server")), "spec.parallelism")
		})
	})
}

// The examples of Lyft's operator are not part of this repository.
func TestLyftManifestsLoseNoField(t *testing.T) {
	files, _ := filepath.Glob("../../shared/manifests/lyft/*.yaml")
	if len(files) == 0 {
		t.Skip("there are no manifests of Lyft's beside the checkout")
	}
	s := newScene(t)
	for _, file := range files {
		text, err := os.ReadFile(file)
		s.must(err)
		manifest, err := yaml.YAMLToJSON(text)
		s.must(err)
		var sent unstructured.Unstructured
		s.must(json.Unmarshal(manifest, &sent))

		stored, err := s.submit(manifest)
		s.must(err)
		s.check(file, differs(stored.Object["spec"], sent.Object["spec"]))
		_, err = shared.run(t.Context(), "", "sluice", "validate", "-f", file)
		s.check(file, err)
	}
}

func TestValidateRefusesWhatTheSchemaDoes(t *testing.T) {
	s := newScene(t)
	bad := []struct{ field, spec string }{
		{"spec", `null`},
		{"spec.image", `{"image": null}`},
		{"spec.image", `{"image": ""}`},
		{"spec.parallelism", `{"parallelism": null}`},
		{"spec.parallelism", `{"parallelism": -1}`},
		{"spec.parallelism", `{"parallelism": "two"}`},
		{"spec.parallelism", `{"parallelism": 1.5}`},
		{"spec.flinkVersion", `{"flinkVersion": 1.2}`},
		{"spec.flinkConfig", `{"flinkConfig": "a: b"}`},
		{"spec.imagePullPolicy", `{"imagePullPolicy": "Sometimes"}`},
		{"spec.deploymentMode", `{"deploymentMode": "Canary"}`},
		{"spec.scaleMode", `{"scaleMode": "inplace"}`},
		{"spec.deleteMode", `{"deleteMode": "Never"}`},
		{"spec.uiPort", `{"uiPort": 65536}`},
		{"spec.rpcPort", `{"rpcPort": 0}`},
		{"spec.forceRollback", `{"forceRollback": "yes"}`},
		{"spec.maxCheckpointRestoreAgeSeconds", `{"maxCheckpointRestoreAgeSeconds": 0}`},
		{"spec.volumes[0]", `{"volumes": [{"emptyDir": {}}]}`},
		{"spec.jobManagerConfig.replicas", `{"jobManagerConfig": {"replicas": 0}}`},
		{"spec.jobManagerConfig.resources", `{"jobManagerConfig": {"resources": {"limits": {"memory": "plenty"}}}}`},
		{"spec.jobManagerConfig.envConfig.env[0]", `{"jobManagerConfig": {"envConfig": {"env": [{"value": "nameless"}]}}}`},
		{"spec.taskManagerConfig.taskSlots", `{"taskManagerConfig": {"taskSlots": 0}}`},
		{"spec.taskManagerConfig.systemMemoryFraction", `{"taskManagerConfig": {"systemMemoryFraction": 1.5}}`},
	}
	var documents []string
	for i, c := range bad {
		manifest := s.manifest(fmt.Sprintf("bad-%d", i), `{"spec": `+c.spec+`}`)
		documents = append(documents, string(manifest))
		_, err := s.submit(manifest)
		s.check("the API server on "+c.spec, errors.Join(differs(apierrors.IsInvalid(err), true), lacks(fmt.Sprint(err), c.field)))
	}

	output, err := shared.run(t.Context(), strings.Join(documents, "\n---\n"), "sluice", "validate", "-f", "-")
	s.check("validate fails", differs(err != nil, true))
	for i, c := range bad {
		s.check("validate on "+c.spec, lacks(output, fmt.Sprintf("bad-%d: %s", i, c.field)))
	}
}
