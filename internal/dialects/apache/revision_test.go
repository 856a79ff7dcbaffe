package apache

import (
	"fmt"
	"testing"

	"github.com/sluice-operator/sluice/internal/model"
)

const richPod = `podTemplate: {metadata: {labels: {team: a}}, spec: {
	securityContext: {fsGroup: 9999}, tolerations: [{key: spot}], initContainers: [{name: fetch, image: "fetch:1"}],
	containers: [{name: proxy, image: "proxy:1"}, {name: flink-main-container, env: [{name: A, value: b}], volumeMounts: [{name: v, mountPath: /v}]}],
	volumes: [{name: v, persistentVolumeClaim: {claimName: state}}]}}`

// A change to one of these would restart users' jobs when they upgrade Sluice.
var pinned = []struct {
	kind     string
	patches  []string
	revision string
}{
	{DeploymentKind, nil, "da4926ad"},
	{DeploymentKind, []string{session}, "36887178"},
	{DeploymentKind, []string{reactive, ha, `jobManager: {replicas: 2}, job: {entryClass: shop.Main, args: [a, b]}`}, "83210e36"},
	{DeploymentKind, []string{adaptive, overridden, richPod, `flinkVersion: v2_1, logConfiguration: {logback-console.xml: x}`}, "bdad9ade"},
	{DeploymentKind, []string{`jobManager: {resource: null}, taskManager: {resources: {requests: {cpu: 0.5}, limits: {memory: 3Gi, example.com/gpu: 1}}}`,
		flinkKeys(`jobmanager.memory.flink.size: 1g`)}, "46c38512"},
	{DeploymentKind, []string{overlap}, "484e7a91"},
	{DeploymentKind, []string{overlap, standalone}, "b9b9c541"},
	{SessionJobKind, []string{folders, overridden, `job: {args: [a]}`}, "82b560bb"},
	{BlueGreenKind, nil, "da4926ad"},
}

func TestF32RevisionsArePinned(t *testing.T) {
	for i, row := range pinned {
		equal(t, fmt.Sprintf("the revision of row %d", i), row.revision, valid(t, row.kind, row.patches...).Intent.Revision)
	}
}

func TestWhatIsNoNewRevision(t *testing.T) {
	base := valid(t, DeploymentKind, folders).Intent
	for _, fields := range []string{
		`restartNonce: 1, job: {savepointRedeployNonce: 1, savepointTriggerNonce: 1, checkpointTriggerNonce: 1, autoscalerResetNonce: 1}`,
		`job: {state: suspended, upgradeMode: last-state, initialSavepointPath: /s, allowNonRestoredState: true}`,
		`ingress: {template: shop.example.com}`,
		`unknown: 1`,
		operator(`job.restart.failed: true, periodic.savepoint.interval: 1h, pod-template.merge-arrays-by-name: true, job.autoscaler.enabled: true`),
		flinkKeys(`job.autoscaler.enabled: true, parallelism.default: 9, sluice.suspend: true, execution.savepoint.path: /s`),
		flinkKeys(`$internal.pipeline.job-id: abc, execution.target: local, rest.bind-address: localhost, taskmanager.memory.process.size: 9g`),

		// Defaults that are spelt out, and other ways to say the same.
		`mode: native, imagePullPolicy: IfNotPresent, logConfiguration: {}, jobManager: {replicas: 1, resource: {cpu: 1}}, job: {args: []}`,
		flinkKeys(`taskmanager.numberOfTaskSlots: 1, rest.port: 8081, pipeline.name: shop, web.cancel.enable: false, blob.server.port: 0`),
		flinkKeys(`state.checkpoints.dir: null, state: {checkpoints: {dir: "s3://b/c"}}`),
		`podTemplate: {apiVersion: v1, kind: Pod, metadata: {name: x}, spec: {affinity: {}, containers: [{name: flink-main-container}]}}`,
		`jobManager: {resource: {memory: 1024m}}, taskManager: {resources: {limits: {memory: 2Gi, cpu: 1000m}}}`,
		`jobManager: {resource: null}, image: null, ` + flinkKeys(`jobmanager.memory.process.size: 1 gb, kubernetes.container.image: "shop:1"`),
		`taskManager: {replicas: 2}, job: {parallelism: 7}`,
	} {
		got := valid(t, DeploymentKind, folders, fields).Intent
		equal(t, fields, [2]string{base.Revision, base.InPlaceHash}, [2]string{got.Revision, got.InPlaceHash})
	}

	r := manifest(t, DeploymentKind, folders)
	r.Labels, r.Annotations, r.Generation = map[string]string{"a": "b"}, map[string]string{"c": "d"}, 9
	equal(t, "with other metadata", base.Revision, translate(r).Intent.Revision)
}

func TestWhatIsANewRevision(t *testing.T) {
	seen := map[string]string{}
	for _, fields := range []string{
		``, session, standalone, ha, overridden, richPod,
		`image: "shop:2"`, `imagePullPolicy: Always`, `serviceAccount: other`, `flinkVersion: v2_0`,
		`logConfiguration: {log4j-console.properties: x}`, flinkKeys(`a: b`), flinkKeys(`taskmanager.numberOfTaskSlots: 2`),
		`jobManager: {resource: {cpu: 2}}`, `taskManager: {resource: {cpu: 2}}`, `taskManager: {resource: {memory: 3g}}`,
		`taskManager: {resource: {ephemeralStorage: 1Gi}}`, flinkKeys(`kubernetes.taskmanager.cpu.limit-factor: 2`),
		`taskManager: {replicas: 3}`, `taskManager: {podTemplate: {spec: {priorityClassName: high}}}`,
		`job: {jarURI: "local:///b.jar"}`, `job: {entryClass: B}`, `job: {args: [a b]}`, `job: {args: [a, b]}`, `job: {parallelism: 4}`,
		operator(`jm-deployment.startup.probe.enabled: false`),
	} {
		revision := valid(t, DeploymentKind, fields).Intent.Revision
		if other, taken := seen[revision]; taken {
			t.Errorf("{%s} and {%s} give one revision", fields, other)
		}
		seen[revision] = fields
	}
}

func TestScaling(t *testing.T) {
	const replicas, parallelism = `taskManager: {replicas: 5}`, `job: {parallelism: 5}`
	for _, row := range []struct {
		base      []string
		change    string
		sameShape bool
		scaling   model.Scaling
	}{
		{nil, parallelism, false, ""},
		{nil, overridden, false, ""},
		{[]string{standalone}, replicas, false, ""},
		{[]string{reactive}, replicas, true, model.ScaleReactively},
		{[]string{reactive}, parallelism, true, model.ScaleReactively},
		{[]string{reactive}, overridden, false, model.ScaleReactively},
		{[]string{standalone, session}, replicas, true, model.ScaleReactively},
		{[]string{adaptive}, overridden, true, ""},
		{[]string{adaptive}, flinkKeys(`pipeline.jobvertex-parallelism-overrides: {` + vertex + `: 3}`), true, ""},
		{[]string{adaptive}, parallelism, false, ""},
		{[]string{adaptive, `flinkVersion: v1_17`}, overridden, false, ""},
		{[]string{adaptive, standalone}, overridden, false, ""},
	} {
		what := fmt.Sprint(row.base, row.change)
		before, after := valid(t, DeploymentKind, row.base...).Intent, valid(t, DeploymentKind, append(row.base, row.change)...).Intent
		if before.Revision == after.Revision || (before.InPlaceHash == after.InPlaceHash) != row.sameShape || after.Scaling != row.scaling {
			t.Errorf("%s: from %s/%s to %s/%s, scaling %q", what, before.Revision, before.InPlaceHash, after.Revision, after.InPlaceHash, after.Scaling)
		}
		off := valid(t, DeploymentKind, append(row.base, operator(`job.upgrade.inplace-scaling.enabled: false`))...).Intent
		equal(t, what+", not in place", []string{before.Revision, before.InPlaceHash, ""}, []string{off.Revision, off.InPlaceHash, string(off.Scaling)})
	}
}

func TestWhatTheAdaptiveSchedulerMayRescale(t *testing.T) {
	const replicas, parallelism = `taskManager: {replicas: 5}`, `job: {parallelism: 5}`
	for _, row := range []struct {
		base   []string
		change string
		want   bool
	}{
		{[]string{adaptive}, parallelism, true},
		{[]string{adaptive}, overridden, true},
		{[]string{adaptive, standalone}, parallelism, true},
		{[]string{adaptive, standalone}, replicas, true},
		{[]string{adaptive}, `job: {parallelism: 5, args: [b]}`, false},
		{nil, parallelism, false},
		{[]string{adaptive, reactive}, parallelism, false},
		{[]string{adaptive, `flinkVersion: v1_17`}, parallelism, false},
		{[]string{adaptive, operator(`job.upgrade.inplace-scaling.enabled: false`)}, parallelism, false},
	} {
		before, after := valid(t, DeploymentKind, row.base...).Intent, valid(t, DeploymentKind, append(row.base, row.change)...).Intent
		equal(t, fmt.Sprint(row.base, row.change), row.want, before.Adaptive && before.TemplateHash == after.TemplateHash)
	}
}
