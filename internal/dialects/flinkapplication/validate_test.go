package flinkapplication

import (
	"strings"
	"testing"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/model"
)

var refusals = []struct{ fields, want string }{
	{`image: null`, "spec.image: is required"},
	{`image: a b`, "spec.image: is not the name of an image"},
	{`jarName: ""`, "spec.jarName: is required"},
	{`jarName: /opt/a.jar`, "spec.jarName: must be a file name"},
	{`entryClass: null`, "spec.entryClass: is required"},
	{`parallelism: 0`, "spec.parallelism: is required"},
	{`parallelism: -1`, "spec.parallelism: is -1, and must be at least 1"},
	{`parallelism: 32769`, "spec.parallelism: is 32769, and must be at most 32768"},
	{`parallelism: "2"`, "spec.parallelism: must be a whole number"},
	{`parallelism: 4294967296`, "spec.parallelism: must be a whole number"},
	{`flinkVersion: 1.20`, "spec.flinkVersion: must be a string: put the value in quotes"},
	{`savepointDisabled: "true"`, "spec.savepointDisabled: must be true or false"},
	{`maxCheckpointRestoreAgeSeconds: 0`, "spec.maxCheckpointRestoreAgeSeconds: is 0"},
	{`imagePullPolicy: always`, `spec.imagePullPolicy: is "always"`},
	{`deploymentMode: dual`, `spec.deploymentMode: is "dual"`},
	{`scaleMode: Up`, `spec.scaleMode: is "Up"`},
	{`deleteMode: Cancel`, `spec.deleteMode: is "Cancel"`},
	{`rpcPort: 0`, "spec.rpcPort: is 0"},
	{`uiPort: 65536`, "spec.uiPort: is 65536"},
	{`uiPort: 6123`, "spec.uiPort: is 6123, which spec.rpcPort already uses"},
	{`programArgs: '--name "a b'`, `spec.programArgs: argument 2 opens with "`},
	{`flinkConfig: {state: {backend: x}}`, "spec.flinkConfig.state: must be a string, a number or a boolean"},
	{`flinkConfig: {"a b": x}`, `spec.flinkConfig["a b"]: a key cannot`},
	{`flinkConfig: {a: "\0"}`, "spec.flinkConfig.a: cannot hold a NUL"},
	{`flinkConfig: {sluice.prefligth: none}`, `spec.flinkConfig["sluice.prefligth"]: is not a key of Sluice's`},
	{`flinkConfig: {sluice.rollout: overlap}, deploymentMode: BlueGreen`, `spec.flinkConfig["sluice.rollout"]: is overlap, which means Dual`},
	{`flinkConfig: {sluice.preflight: maybe}`, `spec.flinkConfig["sluice.preflight"]: is "maybe"`},
	{`flinkConfig: {sluice.suspend: 1}`, `spec.flinkConfig["sluice.suspend"]: is "1"`},
	{`volumes: {}`, "spec.volumes: must be a list"},
	{`volumes: [{name: a}, {name: a}]`, `spec.volumes[1].name: "a" is used twice`},
	{`volumes: [{name: a, emptyDir: {sizeLimit: "1e-999999999"}}]`, "spec.volumes[0].emptyDir.sizeLimit: is out of range"},
	{`volumeMounts: [{name: a, mountPath: /a}]`, "spec.volumeMounts[0].name: there is no volume"},
	{`jobManagerConfig: {replicas: 0}`, "spec.jobManagerConfig.replicas: is 0"},
	{`jobManagerConfig: {replicas: 2}`, "spec.jobManagerConfig.replicas: above 1 needs high-availability"},
	{`jobManagerConfig: {systemMemoryFraction: 1.5}`, "spec.jobManagerConfig.systemMemoryFraction: is 1.5"},
	{`jobManagerConfig: {envConfig: {env: [{name: A, value: 1}]}}`, "spec.jobManagerConfig.envConfig.env[0].value: must be a string"},
	{`jobManagerConfig: {envConfig: {env: [{name: A, value: a, valueFrom: {}}]}}`, "spec.jobManagerConfig.envConfig.env[0]: cannot have both"},
	{`jobManagerConfig: {resources: {requests: {memory: 2GB}}}`, "spec.jobManagerConfig.resources.requests.memory: quantities must"},
	{`jobManagerConfig: {resources: {requests: {cpu: 2}, limits: {cpu: 1}}}`, "spec.jobManagerConfig.resources.requests.cpu: is 2, above"},
	{`jobManagerConfig: {resources: {limits: {memory: -1Gi}}}`, "spec.jobManagerConfig.resources.limits.memory: cannot be negative"},
	{`jobManagerConfig: {resources: {requests: {a.b/c: "1e999999999"}, limits: {a.b/c: 1}}}`, `spec.jobManagerConfig.resources.requests["a.b/c"]: is out of range`},
	{`taskManagerConfig: {taskSlots: 0}`, "spec.taskManagerConfig.taskSlots: is 0"},
}

func only(t *testing.T, what string, got []model.Problem, want string) {
	t.Helper()
	if len(got) != 1 || !strings.HasPrefix(got[0].String(), want) {
		t.Errorf("%.100s: got %v, want only %q", what, got, want)
	}
}

func TestRefusalsNameTheField(t *testing.T) {
	for _, row := range refusals {
		only(t, row.fields, Dialect{}.Translate(manifest(t, row.fields)).Problems, row.want)
	}
	for raw, want := range map[string]string{"": "spec: is required", "[]": "spec: must be an object"} {
		only(t, raw, Dialect{}.Translate(withSpec([]byte(raw))).Problems, want)
	}
	large := "flinkConfig: {a: " + strings.Repeat("x", dialects.MaxSettingsBytes) + "}"
	only(t, large, Dialect{}.Translate(manifest(t, large)).Problems, "spec.flinkConfig: is larger than")
}

func TestNamesMustFitAService(t *testing.T) {
	for name, problems := range map[string]int{strings.Repeat("a", 54): 0, strings.Repeat("a", 55): 1, "a.b": 1, "1a": 1} {
		r := manifest(t, "")
		r.Name = name
		equal(t, "problems of "+name, problems, len(Dialect{}.Translate(r).Problems))
	}
}

func TestWarnings(t *testing.T) {
	warnings := func(fields string) []model.Problem {
		if !strings.Contains(fields, "taskManagerConfig") {
			fields += ", taskManagerConfig: {resources: {requests: {memory: 2Gi}}}"
		}
		return valid(t, fields).Warnings
	}
	for fields, want := range map[string]string{
		`paralelism: 1`:                                  "spec.paralelism: is not a known field",
		`jobManagerConfig: {replica: 1}`:                 "spec.jobManagerConfig.replica: is not a known field",
		`taskManagerConfig: {}`:                          "spec.taskManagerConfig.resources: is memory with which Flink does not start",
		`flinkVersion: ""`:                               "spec.flinkVersion: names no version",
		`scaleMode: InPlace, deploymentMode: BlueGreen`:  "spec.scaleMode: is ignored",
		`jobManagerConfig: {offHeapMemoryFraction: 0.1}`: "spec.jobManagerConfig.offHeapMemoryFraction: is ignored",
		`flinkConfig: {rest.port: 80}`:                   `spec.flinkConfig["rest.port"]: is ignored`,
		`flinkConfig: {high-availability: kubernetes, kubernetes.namespace: x}`: `spec.flinkConfig["kubernetes.namespace"]: is not the resource's`,
	} {
		only(t, fields, warnings(fields), want)
	}
	equal(t, "warnings for a commit id that looks like a number", nil, warnings(`restartNonce: "1e999999"`))
}

func TestAFloodOfProblemsIsCutShort(t *testing.T) {
	spec := Dialect{}.Translate(manifest(t, "volumes: ["+strings.Repeat("{},", 2000)+"]"))
	if len(spec.Problems) > 100 || !strings.HasSuffix(spec.Intent.Invalid, "and many more") {
		t.Errorf("got %d problems: %s", len(spec.Problems), spec.Intent.Invalid)
	}
}
