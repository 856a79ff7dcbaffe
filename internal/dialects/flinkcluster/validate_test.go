package flinkcluster

import (
	"strings"
	"testing"

	"github.com/sluice-operator/sluice/internal/model"
)

func fieldsOf(problems []model.Problem) string {
	var fields []string
	for _, problem := range problems {
		fields = append(fields, strings.TrimPrefix(problem.Field, "spec."))
	}
	return strings.Join(fields, " ")
}

var refused = []struct{ base, patch, field string }{
	{"", `flinkVersion: v1_20`, "flinkVersion"},
	{"", `flinkVersion: 1.2`, "flinkVersion"},
	{"", `image: null`, "image.name"},
	{"", `image: {name: "a b"}`, "image.name"},
	{"", `image: {pullPolicy: Often}`, "image.pullPolicy"},
	{"", `serviceAccountName: A`, "serviceAccountName"},
	{"", `envVars: [{value: a}]`, "envVars[0].name"},
	{"", `revisionHistoryLimit: -1`, "revisionHistoryLimit"},
	{"", `logConfig: {a/b: c}`, `logConfig["a/b"]`},
	{"", `hadoopConfig: {}`, "hadoopConfig.configMapName"},
	{"", `gcpConfig: {serviceAccount: {secretName: a, mountPath: /b}}`, "gcpConfig.serviceAccount.keyFile"},
	{"", `gcpConfig: {serviceAccount: {secretName: a, keyFile: k, mountPath: /b/k}}`, "gcpConfig.serviceAccount.mountPath"},
	{"", `batchSchedulerName: yunikorn`, "batchSchedulerName"},
	{"", `batchScheduler: {queue: a}`, "batchScheduler.name"},
	{"", `podDisruptionBudget: {minAvailable: 1, maxUnavailable: 1}`, "podDisruptionBudget"},
	{"", `podDisruptionBudget: {selector: {matchExpressions: [{key: a, operator: Is}]}}`, "podDisruptionBudget.selector"},

	{"", `flinkProperties: {taskmanager.numberOfTaskSlots: 0}`, `flinkProperties["taskmanager.numberOfTaskSlots"]`},
	{"", `flinkProperties: {sluice.rollback: always}`, `flinkProperties["sluice.rollback"]`},
	{"", `flinkProperties: {sluice.rolback: true}`, `flinkProperties["sluice.rolback"]`},
	{"", `flinkProperties: {high-availability: zookeeper}`, `flinkProperties["high-availability.storageDir"]`},
	{withHA, `flinkProperties: {kubernetes.cluster-id: a/b}`, `flinkProperties["kubernetes.cluster-id"]`},
	{withHA, `flinkProperties: {kubernetes.namespace: other}`, `flinkProperties["kubernetes.namespace"]`},

	{"", `jobManager: {replicas: 2}`, "jobManager.replicas"},
	{"", `jobManager: {accessScope: World}`, "jobManager.accessScope"},
	{"", `jobManager: {ServiceLabels: {a: "b c"}}`, "jobManager.ServiceLabels"},
	{"", `jobManager: {ingress: {hostFormat: "{{name}}.example.com"}}`, "jobManager.ingress.hostFormat"},
	{"", `jobManager: {ports: {ui: 0}}`, "jobManager.ports.ui"},
	{"", `jobManager: {ports: {ui: 6123}}`, "jobManager.ports.ui"},
	{google, `jobManager: {ports: {ui: 1024}}`, "jobManager.ports.ui"},
	{"", `jobManager: {extraPorts: [{name: ui, containerPort: 9}]}`, "jobManager.extraPorts[0].name"},
	{"", `taskManager: {extraPorts: [{containerPort: 6121}]}`, "taskManager.extraPorts[0].containerPort"},
	{"", `taskManager: {extraPorts: [{containerPort: 9, protocol: IP}]}`, "taskManager.extraPorts[0].protocol"},
	{"", `taskManager: {replicas: 0}`, "taskManager.replicas"},
	{google, `taskManager: null`, "taskManager.replicas"},
	{"", `taskManager: {deploymentType: DaemonSet}`, "taskManager.deploymentType"},
	{"", `taskManager: {horizontalPodAutoscaler: {}}`, "taskManager.horizontalPodAutoscaler.maxReplicas"},
	{"", `taskManager: {horizontalPodAutoscaler: {minReplicas: 3, maxReplicas: 2}}`, "taskManager.horizontalPodAutoscaler.minReplicas"},
	{"", `taskManager: {resources: {limits: {memory: 1Gi}}}`, "taskManager.resources"},
	{"", `taskManager: {memoryProcessRatio: 101}`, "taskManager.memoryProcessRatio"},
	{"", `taskManager: {memoryOffHeapRatio: 20}`, "taskManager.memoryOffHeapRatio"},
	{"", `taskManager: {memoryOffHeapMin: 1Gi}`, "taskManager.memoryOffHeapMin"},
	{`flinkVersion: "1.9"`, `taskManager: {memoryProcessRatio: 80}`, "taskManager.memoryProcessRatio"},
	{`flinkVersion: "1.9"`, `taskManager: {memoryOffHeapMin: 3Gi}`, "taskManager.memoryOffHeapMin"},
	{"", `taskManager: {podLabels: {"a b": c}}`, "taskManager.podLabels"},
	{"", `taskManager: {podAnnotations: {"a b": c}}`, "taskManager.podAnnotations"},
	{"", `taskManager: {volumeMounts: [{name: a, mountPath: /a}]}`, "taskManager.volumeMounts[0].name"},
	{"", `taskManager: {volumeClaimTemplates: [{}]}`, "taskManager.volumeClaimTemplates[0].metadata.name"},
	{"", `taskManager: {sidecars: [{name: taskmanager, image: a}]}`, "taskManager.sidecars[0].name"},
	{"", `taskManager: {sidecars: [{name: a, image: a, args: a}]}`, "taskManager.sidecars[0].args"},

	{"", `job: {mode: Attached}`, "job.mode"},
	{"", `job: {jarFile: null}`, "job.jarFile"},
	{"", `job: {jarFile: -h}`, "job.jarFile"},
	{"", `job: {pyFile: a.py, pyModule: a}`, "job.pyModule"},
	{"", `job: {className: "a b"}`, "job.className"},
	{"", `job: {classPath: [/a.jar]}`, "job.classPath[0]"},
	{"", `job: {args: [a, "\0"]}`, "job.args[1]"},
	{"", `job: {args: [1]}`, "job.args[0]"},
	{"", `job: {parallelism: 0}`, "job.parallelism"},
	{"", `job: {fromSavepoint: "a\nb"}`, "job.fromSavepoint"},
	{"", `job: {savepointFormatType: native}`, "job.savepointFormatType"},
	{"", `job: {restartPolicy: Always}`, "job.restartPolicy"},
	{"", `job: {restartPolicy: FromSavepointOnFailure}`, "job.maxStateAgeToRestoreSeconds"},
	{"", `job: {takeSavepointOnUpdate: false}`, "job.maxStateAgeToRestoreSeconds"},
	{"", `job: {maxStateAgeToRestoreSeconds: -1}`, "job.maxStateAgeToRestoreSeconds"},
	{"", `job: {cleanupPolicy: {afterJobFails: Delete}}`, "job.cleanupPolicy.afterJobFails"},
	{"", `job: {initContainers: [{name: a}]}`, "job.initContainers[0].image"},
	{"", `job: []`, "job"},
}

func TestEachRuleNamesItsField(t *testing.T) {
	for _, row := range refused {
		spec := Dialect{}.Translate(manifest(t, row.base, row.patch))
		equal(t, row.patch, row.field, fieldsOf(spec.Problems))
	}
	for _, name := range []string{"1shop", "a.b", strings.Repeat("a", 49)} {
		r := manifest(t)
		r.Name = name
		equal(t, name, "metadata.name", fieldsOf(Dialect{}.Translate(r).Problems))
	}
}

func TestAnInvalidSpecCostsNoState(t *testing.T) {
	keep := model.CleanUp{Finished: model.KeepCluster, Failed: model.KeepCluster, Cancelled: model.KeepCluster, AfterSuspension: true}
	for _, row := range refused {
		intent := Dialect{}.Translate(manifest(t, `flinkProperties: {sluice.allow-empty: true}`, row.base, row.patch)).Intent
		restore := intent.Restore
		if intent.Invalid == "" || intent.Machine != model.ApplicationMachine || intent.CleanUp != keep ||
			restore.Fallback != model.FallbackNever || restore.AllowEmpty || restore.NoSavepoints || restore.OlderSavepoint || restore.Mode == model.UpgradeByLastState {
			t.Errorf("{%s} gives %+v", row.patch, intent)
		}
	}
	intent := Dialect{}.Translate(manifest(t, session, `image: 1, flinkProperties: {sluice.await-jobs: false}`)).Intent
	equal(t, "a session cluster", true, intent.Machine == model.SessionMachine && intent.Session.AwaitUnmanagedJobs)
}

func TestWhatHasNoEffectIsWarnedOf(t *testing.T) {
	for _, row := range []struct{ base, patch, field string }{
		{"", ``, ""},
		{google, ``, ""},
		{application, `job: {resources: {requests: {cpu: 200m, memory: 512Mi}, limits: {cpu: 2, memory: 2Gi}}}`, ""},
		{google, `image: {name: "shop:7"}`, "flinkVersion"},
		{google, `jobManager: {memoryOffHeapRatio: 25, memoryOffHeapMin: 600M}`, "jobManager.memoryOffHeapRatio jobManager.memoryOffHeapMin"},
		{"", `jobManager: {replica: 1}`, "jobManager.replica"},
		{"", `recreateOnUpdate: false`, "recreateOnUpdate"},
		{"", `batchSchedulerName: volcano, batchScheduler: {name: volcano}`, "batchScheduler"},
		{"", `logConfig: {flink-conf.yaml: a}`, `logConfig["flink-conf.yaml"]`},
		{"", `jobManager: {ingress: {tlsSecretName: a}}`, "jobManager.ingress.tlsSecretName"},
		{"", `jobManager: {podLabels: {app: shop}}`, "jobManager.podLabels.app"},
		{"", `jobManager: {volumes: [{name: flink-config-volume}]}`, "jobManager.volumes"},
		{"", `taskManager: {horizontalPodAutoscaler: {maxReplicas: 2}}`, "taskManager.horizontalPodAutoscaler"},
		{"", `job: {noLoggingToStdout: true}`, "job.noLoggingToStdout"},
		{"", `job: {savepointsDir: null, autoSavepointSeconds: 9, savepointGeneration: 1}`, "job.autoSavepointSeconds job.savepointGeneration"},
		{application, `job: {jarFile: a, volumes: [{name: a}]}`, "job.jarFile job.volumes"},
		{"", `flinkProperties: {rest.port: 80}`, `flinkProperties["rest.port"]`},
		{"", `flinkProperties: {state.savepoints.dir: other}`, `flinkProperties["state.savepoints.dir"]`},
		{"", `flinkProperties: {taskmanager.memory.process.size: 3g}`, `flinkProperties["taskmanager.memory.process.size"]`},
		{"", `flinkProperties: {scheduler-mode: reactive}`, `flinkProperties.scheduler-mode`},
		{"", `flinkProperties: {sluice.await-jobs: false}`, `flinkProperties["sluice.await-jobs"]`},
		{session, `flinkProperties: {sluice.suspend: true}`, `flinkProperties["sluice.suspend"]`},
	} {
		equal(t, row.patch, row.field, fieldsOf(valid(t, row.base, row.patch).Warnings))
	}
}
