package deploy

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

func read(t *testing.T, file string) (crd apiextensionsv1.CustomResourceDefinition, asJSON []byte) {
	t.Helper()
	text, err := CRDs.ReadFile(file)
	if err == nil {
		asJSON, err = yaml.YAMLToJSON(text)
	}
	if err == nil {
		err = yaml.UnmarshalStrict(text, &crd)
	}
	if err != nil {
		t.Fatal(err)
	}
	return crd, asJSON
}

func TestF31CRDsFitAnAnnotationAndHoldNoDefault(t *testing.T) {
	files, err := fs.Glob(CRDs, "crds/*.yaml")
	if len(files) == 0 {
		t.Fatalf("no CRDs: %v", err)
	}
	for _, file := range files {
		_, asJSON := read(t, file)
		if len(asJSON) >= 262144 {
			t.Errorf("%s has %d bytes as JSON", file, len(asJSON))
		}
		if strings.Contains(string(asJSON), `"default":`) {
			t.Errorf("%s holds a default, which would be written into users' specs", file)
		}
	}
}

func TestFlinkApplicationKeepsLyftsIdentity(t *testing.T) {
	crd, _ := read(t, "crds/flink.k8s.io_flinkapplications.yaml")
	v, names := crd.Spec.Versions[0], crd.Spec.Names
	spec := v.Schema.OpenAPIV3Schema.Properties["spec"]
	got := []string{
		fmt.Sprintf("%s %s %s %s %s", crd.Name, crd.Spec.Scope, names.Singular, names.ShortNames, crd.Annotations["api-approved.kubernetes.io"]),
		fmt.Sprintf("%s served=%t stored=%t status=%t", v.Name, v.Served, v.Storage, v.Subresources.Status != nil),
		fmt.Sprintf("required=%s open=%t", spec.Required, *spec.XPreserveUnknownFields),
	}
	for _, column := range v.AdditionalPrinterColumns {
		got = append(got, fmt.Sprintf("%s: %s %s %d", column.Name, column.Type, column.JSONPath, column.Priority))
	}
	want := []string{
		"flinkapplications.flink.k8s.io Namespaced flinkapplication [flinkapp] unapproved",
		"v1beta1 served=true stored=true status=true",
		"required=[entryClass image jarName parallelism] open=true",
		"Phase: string .status.phase 0",
		"Cluster Health: string .status.clusterStatus.health 0",
		"Job Health: string .status.jobStatus.health 0",
		"Healthy TMs: string .status.clusterStatus.healthyTaskManagers 1",
		"Total TMs: string .status.clusterStatus.numberOfTaskManagers 1",
		"Job Restarts: integer .status.jobStatus.jobRestartCount 0",
		"Age: date .metadata.creationTimestamp 0",
		"Reason: string .status.reason 1",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
