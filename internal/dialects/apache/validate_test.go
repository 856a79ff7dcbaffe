package apache

import (
	"strings"
	"testing"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// keyField is the field of one of Flink's keys, and operatorField that of one of the operator's.
func keyField(key string) string      { return `spec.flinkConfiguration["` + key + `"]` }
func operatorField(key string) string { return keyField(operatorPrefix + key) }

func autoscaler(keys string) string {
	return flinkKeys(`job.autoscaler: {enabled: true, ` + keys + `}`)
}

func inTemplate(fields string) string { return `template: {spec: {` + fields + `}}` }

type finding struct{ fields, field string }

var refusals = map[string][]finding{
	DeploymentKind: {
		{`flinkVersion: null`, "spec.flinkVersion"},
		{`flinkVersion: v1_14`, "spec.flinkVersion"},
		{`flinkVersion: v1_21`, "spec.flinkVersion"},
		{`flinkVersion: "1.20"`, "spec.flinkVersion"},
		{`serviceAccount: null`, "spec.serviceAccount"},
		{`serviceAccount: Not One`, "spec.serviceAccount"},
		{`image: a b`, "spec.image"},
		{`imagePullPolicy: Often`, "spec.imagePullPolicy"},
		{`mode: yarn`, "spec.mode"},
		{`restartNonce: "1"`, "spec.restartNonce"},
		{`logConfiguration: {log4j.properties: x}`, `spec.logConfiguration["log4j.properties"]`},
		{`ingress: {className: a}`, "spec.ingress.template"},
		{`ingress: {template: "{{nam}}.example.com"}`, "spec.ingress.template"},
		{`ingress: {template: /a, labels: {a: b c}}`, "spec.ingress.labels"},

		{`jobManager: {resource: null}`, "spec.jobManager.resource.memory"},
		{`taskManager: {resources: {requests: {cpu: 1}}}`, "spec.taskManager.resource.memory"},
		{`taskManager: {resource: {memory: lots}}`, "spec.taskManager.resource.memory"},
		{`taskManager: {resource: {memory: "2048"}}`, "spec.taskManager.resource.memory"},
		{`taskManager: {resource: {memory: "1e999999999"}}`, "spec.taskManager.resource.memory"},
		{`taskManager: {resource: {cpu: -1}}`, "spec.taskManager.resource.cpu"},
		{`taskManager: {resource: {ephemeralStorage: 1gb}}`, "spec.taskManager.resource.ephemeralStorage"},
		{`jobManager: {resources: {requests: {memory: 2048m}, limits: {memory: 1Gi}}}`, "spec.jobManager.resources.requests.memory"},
		{`jobManager: {resources: {requests: {cpu: 2}, limits: {cpu: 1, memory: 1g}}}`, "spec.jobManager.resources.requests.cpu"},
		{`jobManager: {resources: {requests: {a: 2}, limits: {a: 1, memory: 1g}}}`, "spec.jobManager.resources.requests.a"},
		{flinkKeys(`taskmanager.memory.flink.size: 2g`), keyField("taskmanager.memory.flink.size")},
		{flinkKeys(`kubernetes.jobmanager.cpu.limit-factor: 0.5`), keyField("kubernetes.jobmanager.cpu.limit-factor")},
		{`jobManager: {replicas: 0}`, "spec.jobManager.replicas"},
		{`jobManager: {replicas: 2}`, "spec.jobManager.replicas"},
		{`taskManager: {replicas: 0}`, "spec.taskManager.replicas"},

		{`job: {parallelism: null}`, "spec.job.parallelism"},
		{`job: {parallelism: 32769}`, "spec.job.parallelism"},
		{`job: {parallelism: many}`, "spec.job.parallelism"},
		{`job: {state: paused}`, "spec.job.state"},
		{`job: {upgradeMode: newest}`, "spec.job.upgradeMode"},
		{`job: {upgradeMode: last-state}`, "spec.job.upgradeMode"},
		{`job: {upgradeMode: savepoint}, ` + flinkKeys(`state.checkpoints.dir: /c`), "spec.job.upgradeMode"},
		{`job: {savepointTriggerNonce: 1}`, "spec.job.savepointTriggerNonce"},
		{`job: {initialSavepointPath: "/a\n-D"}`, "spec.job.initialSavepointPath"},
		{`job: {entryClass: --help}`, "spec.job.entryClass"},
		{`job: {args: [a, "\0"]}`, "spec.job.args[1]"},
		{`job: {jarURI: "local:// /a"}`, "spec.job.jarURI"},
		{`job: {jarURI: "s3://b/a.jar"}, flinkVersion: v1_18`, "spec.job.jarURI"},

		{flinkKeys(`kubernetes.namespace: prod`), keyField("kubernetes.namespace")},
		{flinkKeys(`kubernetes.cluster-id: a`), keyField("kubernetes.cluster-id")},
		{flinkKeys(`high-availability.cluster-id: a`), keyField("high-availability.cluster-id")},
		{flinkKeys(`high-availability.type: kubernetes`), keyField("high-availability.storageDir")},
		{flinkKeys(`a.b: 1, a: {b: 2}`), keyField("a.b")},
		{flinkKeys(`a.b: [{c: d}]`), keyField("a.b")},
		{flinkKeys(`a b: 1`), keyField("a b")},
		{flinkKeys(`a: ` + strings.Repeat("x", dialects.MaxSettingsBytes)), "spec.flinkConfiguration"},
		{flinkKeys(`sluice.other: 1`), keyField("sluice.other")},
		{flinkKeys(`taskmanager.numberOfTaskSlots: 0`), keyField("taskmanager.numberOfTaskSlots")},
		{flinkKeys(`rest.bind-port: 8080-8090`), keyField("rest.bind-port")},
		{flinkKeys(`blob.server.port: 6123`), keyField("blob.server.port")},
		{flinkKeys(`kubernetes.rest-service.exposed.type: Open`), keyField("kubernetes.rest-service.exposed.type")},
		{flinkKeys(`kubernetes.hostnetwork.enabled: true`), keyField("kubernetes.hostnetwork.enabled")},
		{flinkKeys(`kubernetes.jobmanager.labels: a`), keyField("kubernetes.jobmanager.labels")},
		{flinkKeys(`kubernetes.env.secretKeyRef: "env:A"`), keyField("kubernetes.env.secretKeyRef")},
		{flinkKeys(`pipeline.jobvertex-parallelism-overrides: "abc:1"`), keyField("pipeline.jobvertex-parallelism-overrides")},

		{operator(`job.restart.failed: sure`), operatorField("job.restart.failed")},
		{operator(`savepoint.history.max.count: -1`), operatorField("savepoint.history.max.count")},
		{operator(`deployment.readiness.timeout: soon`), operatorField("deployment.readiness.timeout")},
		{operator(`savepoint.format.type: ZIP`), operatorField("savepoint.format.type")},
		{operator(`periodic.checkpoint.interval: "0 3 * * *"`), operatorField("periodic.checkpoint.interval")},
		{operator(`periodic.savepoint.interval: 1h`), operatorField("periodic.savepoint.interval")},
		{operator(`job.upgrade.last-state.max.allowed.checkpoint.age: 1h`), operatorField("job.upgrade.last-state.max.allowed.checkpoint.age")},
		{operator(`cluster.health-check.enabled: true, jm-deployment-recovery.enabled: false`), operatorField("cluster.health-check.enabled")},

		{autoscaler(`utilization.target: 1.1`), keyField("job.autoscaler.utilization.target")},
		{autoscaler(`utilization.min: 0.8`), keyField("job.autoscaler.utilization.min")},
		{autoscaler(`utilization: {target: 0.9, max: 0.8}`), keyField("job.autoscaler.utilization.max")},
		{autoscaler(`scale-up.max-factor: -1`), keyField("job.autoscaler.scale-up.max-factor")},
		{autoscaler(`metrics.window: 1s`), keyField("job.autoscaler.metrics.window")},
		{operator(`job.autoscaler: {enabled: true, memory.gc-pressure.threshold: 2}`), operatorField("job.autoscaler.memory.gc-pressure.threshold")},

		{`podTemplate: {spec: {containers: 1}}`, "spec.podTemplate.spec.containers"},
		{`podTemplate: {metadata: {labels: {a: b c}}}`, "spec.podTemplate.metadata.labels"},
		{`podTemplate: {spec: {containers: [{name: flink}]}}`, "spec.podTemplate.spec.containers[0].image"},
		{`podTemplate: {spec: {volumes: [{name: flink-config-volume}]}}`, "spec.podTemplate.spec.volumes[0].name"},
		{`taskManager: {podTemplate: {spec: {containers: [{name: flink-main-container, volumeMounts: [{name: a, mountPath: /a}]}]}}}`,
			"spec.taskManager.podTemplate.spec.containers[0].volumeMounts[0].name"},
		{`podTemplate: {spec: {volumes: [{name: a}], containers: [{name: flink-main-container, volumeMounts: [{name: a, mountPath: /opt/flink/conf/}]}]}}`,
			"spec.podTemplate.spec.containers[0].volumeMounts[0].mountPath"},
	},
	SessionJobKind: {
		{`deploymentName: null`, "spec.deploymentName"},
		{`job: null`, "spec.job"},
		{`job: {parallelism: 0}`, "spec.job.parallelism"},
		{`job: {jarURI: "http://example.com/a.jar"}`, "spec.job.jarURI"},
		{`job: {jarURI: "local:///a.jar"}`, "spec.job.jarURI"},
		{`job: {jarURI: "https://127.0.0.1/a.jar"}`, "spec.job.jarURI"},
		{operator(`user.artifacts.http.header: "a b:c"`), operatorField("user.artifacts.http.header")},
	},
	SnapshotKind: {
		{`savepoint: null`, "spec.savepoint"},
		{`checkpoint: {}`, "spec.checkpoint"},
		{`jobReference: null`, "spec.jobReference"},
		{`jobReference: {kind: Pod}`, "spec.jobReference.kind"},
		{`jobReference: {name: null}`, "spec.jobReference.name"},
		{`savepoint: {alreadyExists: true}`, "spec.savepoint.path"},
		{`savepoint: {formatType: ZIP}`, "spec.savepoint.formatType"},
		{`backoffLimit: -2`, "spec.backoffLimit"},
	},
	BlueGreenKind: {
		{`template: null`, "spec.template.spec"},
		{inTemplate(`job: null`), "spec.template.spec.job"},
		{inTemplate(`job: {upgradeMode: savepoint}`), "spec.template.spec.job.upgradeMode"},
		{inTemplate(`flinkVersion: 1`), "spec.template.spec.flinkVersion"},
		{`ingress: {template: "a b"}`, "spec.ingress.template"},
		{`configuration: {kubernetes.operator.bluegreen.abort.grace-period: long}`, `spec.configuration["kubernetes.operator.bluegreen.abort.grace-period"]`},
	},
}

func TestEachRefusalNamesItsField(t *testing.T) {
	for kind, rows := range refusals {
		for _, row := range rows {
			spec := translate(manifest(t, kind, row.fields))
			if len(spec.Problems) != 1 || !strings.HasPrefix(spec.Intent.Invalid, row.field+": ") {
				t.Errorf("%s {%.100s}: want one problem with %s, got %v", kind, row.fields, row.field, spec.Problems)
			}
		}
	}
}

func TestNames(t *testing.T) {
	for kind, longest := range map[string]int{DeploymentKind: 45, BlueGreenKind: 39} {
		for name, want := range map[string][]string{
			strings.Repeat("a", longest): nil, strings.Repeat("a", longest+1): {"metadata.name"}, "a.b": {"metadata.name"}, "1a": {"metadata.name"},
		} {
			r := manifest(t, kind)
			r.Name = name
			equal(t, kind+" "+name, want, fieldsOf(translate(r).Problems))
		}
	}
}

func TestEachWarningNamesItsField(t *testing.T) {
	for _, row := range []finding{
		{`imag: a`, "spec.imag"},
		{`podTemplate: {spec: {futureField: 1}}`, "spec.podTemplate.spec.futureField"},
		{`job: {jarURI: null}`, "spec.job.jarURI"},
		{`job: {checkpointTriggerNonce: 1}, flinkVersion: v1_16`, "spec.job.checkpointTriggerNonce"},
		{`job: null, ` + flinkKeys(`sluice.suspend: true`), keyField("sluice.suspend")},
		{autoscaler(`metrics.windw: 1 min`), keyField("job.autoscaler.metrics.windw")},
		{autoscaler(`metrics.custom-evaluators: mine`), keyField("job.autoscaler.metrics.custom-evaluators")},
		{autoscaler(``) + `, flinkVersion: v1_16`, keyField("job.autoscaler.enabled")},
		{operator(`reconcile.interval: 5s`), operatorField("reconcile.interval")},
		{flinkKeys(`$internal.pipeline.job-id: abc`), keyField("$internal.pipeline.job-id")},
		{flinkKeys(`parallelism.default: 9`), keyField("parallelism.default")},
		{flinkKeys(`taskmanager.host: a`), keyField("taskmanager.host")},
		{flinkKeys(`jobmanager.memory.process.size: 3g`), keyField("jobmanager.memory.process.size")},
	} {
		equal(t, row.fields, []string{row.field}, fieldsOf(valid(t, DeploymentKind, row.fields).Warnings))
	}
}

func TestLimitsThatSluiceDoesNotHave(t *testing.T) {
	for _, fields := range []string{
		operator(`deployment.rollback.enabled: true, cluster.health-check.enabled: true`),
		`flinkVersion: v2_1, ` + flinkKeys(`state.backend: rocksdb, state.backend.incremental: true`),
		flinkKeys(`job.autoscaler.utilization.target: 7`),
	} {
		equal(t, fields, nil, valid(t, DeploymentKind, fields).Warnings)
	}
}

func FuzzTranslate(f *testing.F) {
	for _, row := range pinned {
		f.Add([]byte(manifest(f, row.kind, row.patches...).Spec))
	}
	for kind, rows := range refusals {
		for _, row := range rows {
			if len(row.fields) < 1000 {
				f.Add([]byte(manifest(f, kind, row.fields).Spec))
			}
		}
	}
	for _, raw := range []string{"", "null", "[]", "1", "{", ` "1e999"`, `{"podTemplate":[],"job":[],"template":{"spec":null}}`} {
		f.Add([]byte(raw))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		for _, dialect := range all {
			r := withSpec(dialect.Kind().Kind, raw)
			spec := dialect.Translate(r)
			if (spec.Intent.Invalid == "") != (len(spec.Problems) == 0) {
				t.Fatalf("Invalid is %q, with the problems %v", spec.Intent.Invalid, spec.Problems)
			}
			if len(spec.Problems) > 0 {
				continue
			}
			if objects := render.FirstDeploy(r, &spec); r.Kind == DeploymentKind && len(objects) < 5 {
				t.Fatalf("no whole cluster for %s", raw)
			}
			if r.Kind == BlueGreenKind {
				equal(t, "the child's revision", spec.Intent.Revision, translate(render.BlueGreenChild(r, &spec, model.Child{Colour: model.Green}, true)).Intent.Revision)
			}
		}
		SessionJob{options}.TranslateOn(withSpec(SessionJobKind, raw), withSpec(DeploymentKind, raw))
	})
}
