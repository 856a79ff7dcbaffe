package deploy

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"sigs.k8s.io/yaml"
)

func read(t *testing.T, file string) (crd apiextensionsv1.CustomResourceDefinition, asJSON []byte) {
	t.Helper()
	text, err := crds.ReadFile(file)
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
	files, err := fs.Glob(crds, crdFolder+"*.yaml")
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
	crd, _ := read(t, crdFolder+"flink.k8s.io_flinkapplications.yaml")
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
		"required=[image parallelism] open=true",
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

func TestApachesKindsKeepTheirIdentity(t *testing.T) {
	const jobColumns = "Job Status: .status.jobStatus.state; Lifecycle State: .status.lifecycleState"
	for plural, want := range map[string][]string{
		"flinkdeployments": {"FlinkDeployment [flinkdep]", jobColumns,
			".spec.taskManager.replicas .status.taskManager.replicas .status.taskManager.labelSelector"},
		"flinksessionjobs": {"FlinkSessionJob [sessionjob]", jobColumns},
		"flinkstatesnapshots": {"FlinkStateSnapshot [flinksnp]",
			"Path: .status.path; Result Timestamp: .status.resultTimestamp; Snapshot State: .status.state"},
		"flinkbluegreendeployments": {"FlinkBlueGreenDeployment [flinkbgdep]", "Job Status: .status.jobStatus.state"},
	} {
		crd, _ := read(t, crdFolder+"flink.apache.org_"+plural+".yaml")
		v := crd.Spec.Versions[0]
		var columns []string
		for _, column := range v.AdditionalPrinterColumns {
			columns = append(columns, column.Name+": "+column.JSONPath)
		}
		got := []string{fmt.Sprint(crd.Spec.Names.Kind, " ", crd.Spec.Names.ShortNames), strings.Join(columns, "; ")}
		if scale := v.Subresources.Scale; scale != nil {
			got = append(got, scale.SpecReplicasPath+" "+scale.StatusReplicasPath+" "+*scale.LabelSelectorPath)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", plural, diff)
		}
		root := v.Schema.OpenAPIV3Schema
		if v.Name != "v1beta1" || v.Subresources.Status == nil || len(root.Required)+len(root.Properties["spec"].Required) > 0 {
			t.Errorf("%s is not v1beta1 with a status, or requires a field", plural)
		}
	}
}

func TestApachesManifestsLoseNoField(t *testing.T) {
	files, _ := filepath.Glob("../../shared/manifests/*/*.yaml")
	if len(files) == 0 {
		t.Skip("Apache's manifests are not beside the repository")
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for document := range strings.SplitSeq(string(text), "\n---") {
			var object map[string]any
			if err := yaml.Unmarshal([]byte(document), &object); err != nil {
				t.Fatal(err)
			}
			if object["apiVersion"] != "flink.apache.org/v1beta1" {
				continue
			}
			rules := structure(t, crdFolder+"flink.apache.org_"+strings.ToLower(fmt.Sprint(object["kind"]))+"s.yaml")
			if lost := pruning.PruneWithOptions(object, rules, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}); len(lost) > 0 {
				t.Errorf("%s loses %v", file, lost)
			}
		}
	}
}

// structure returns a CRD's schema as the API server prunes by it.
func structure(t *testing.T, file string) *schema.Structural {
	t.Helper()
	crd, _ := read(t, file)
	var internal apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(crd.Spec.Versions[0].Schema.OpenAPIV3Schema, &internal, nil); err != nil {
		t.Fatal(err)
	}
	structural, err := schema.NewStructural(&internal)
	if err == nil {
		err = schema.ValidateStructural(nil, structural).ToAggregate()
	}
	if err != nil {
		t.Fatal(err)
	}
	return structural
}

func TestS13ApachesKindsPruneWhatTheyDoNotKnow(t *testing.T) {
	for plural, c := range map[string]struct{ spec, lost string }{
		"flinkdeployments":          {`{upgradeMode: savepoint, flinkConfiguration: {any: key}}`, "[spec.upgradeMode]"},
		"flinksessionjobs":          {`{upgradeMode: savepoint, flinkConfiguration: {any: key}}`, "[spec.upgradeMode]"},
		"flinkstatesnapshots":       {`{disposeOnDelete: false}`, "[spec.disposeOnDelete]"},
		"flinkbluegreendeployments": {`{job: {}, template: {spec: {upgradeMode: savepoint}}}`, "[spec.job spec.template.spec.upgradeMode]"},
	} {
		var object map[string]any
		if err := yaml.Unmarshal([]byte("spec: "+c.spec), &object); err != nil {
			t.Fatal(err)
		}
		rules := structure(t, crdFolder+"flink.apache.org_"+plural+".yaml")
		if lost := pruning.PruneWithOptions(object, rules, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}); fmt.Sprint(lost) != c.lost {
			t.Errorf("%s lose %v, want %s", plural, lost, c.lost)
		}
	}
}
