package flinkcluster

import (
	"slices"
	"strings"
	"testing"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

const (
	overlap = `flinkProperties: {sluice.rollout: overlap}`
	claims  = `flinkProperties: {execution.state-recovery.claim-mode: CLAIM}`
	fetched = `job: {jarFile: /jar/shop.jar, volumes: [{name: jar, emptyDir: {}}], volumeMounts: [{name: jar, mountPath: /jar}], initContainers: [{name: fetch, image: fetch}]}`
)

func TestOverlapIntent(t *testing.T) {
	for mode, launch := range map[string]model.LaunchMode{"": model.LaunchByREST, application: model.LaunchAsApplication} {
		plain := valid(t, mode).Intent
		i := valid(t, mode, overlap).Intent
		if i.Rollout != model.Overlap || i.Preflight != model.PreflightPlan || i.Launch != launch || i.Native || !i.NamedByID || i.Revision == plain.Revision {
			t.Errorf("got %+v", i)
		}
		equal(t, "replace is the default", plain, valid(t, mode, `flinkProperties: {sluice.rollout: replace}`).Intent)
	}
	spec := valid(t, overlap, `flinkProperties: {sluice.preflight: restore}, job: {className: shop.Main, args: [a], mode: Blocking, nodeSelector: {a: b}}`)
	equal(t, "the program", model.Program{Jar: dialects.LinkedJar, EntryClass: "shop.Main", Args: []string{"a"}, SavepointFolder: "s3://saved"}, spec.Program)
	equal(t, "the preflight", model.PreflightRestore, spec.Intent.Preflight)
	equal(t, "what has no effect", "job.nodeSelector job.mode", fieldsOf(spec.Warnings))
}

func TestOverlapKeepsAClusterIDOfTheUsers(t *testing.T) {
	spec, instance := valid(t, withHA, overlap, `flinkProperties: {kubernetes.cluster-id: own}`), model.Cluster{ID: "0123abcd", NamedByID: true}
	equal(t, "before the key, after it, and for Flink", []string{"own", "own-0123abcd", "own-0123abcd"},
		[]string{spec.HAIdentity(firstCluster), spec.HAIdentity(instance), spec.Layout(instance).TaskManagers.Pod.Settings[flinkconf.ClusterIDKey]})
}

func TestOverlapLinksTheJar(t *testing.T) {
	for _, row := range []struct{ base, patch, want, download string }{
		{"", ``, "shop.jar||", ""},
		{"", `job: {jarFile: "file:///a/b.jar", classPath: ["file:///c"]}`, "/a/b.jar||" + flinkconf.JoinList([]string{"file:///c"}), ""},
		{google, `job: {jarFile: "gs://a/b.jar"}`, "/opt/flink/job/b.jar||", "gs://a/b.jar"},
		{application, claims, "|/opt/flink/usrlib|", ""},
	} {
		flink := layoutOf(t, row.base, row.patch, overlap).JobManager.Pod.Template.Spec.Containers[0]
		equal(t, row.patch, row.want, strings.Join(flink.Args[5:], "|"))
		var download string
		for _, variable := range flink.Env {
			if variable.Name == "FLINK_JOB_JAR_URI" {
				download = variable.Value
			}
		}
		equal(t, row.patch, row.download, download)
	}
}

func TestWhatCannotOverlapIsToldWhy(t *testing.T) {
	for _, row := range []struct{ base, patch, field string }{
		{session, ``, `flinkProperties["sluice.rollout"]`},
		{"", `job: {pyFile: a.py}`, "job.pyFile"},
		{"", `flinkVersion: "1.17", job: {jarFile: null, pyModule: a}`, "job.pyModule"},
		{"", `job: {jarFile: /connector.jar, pyModule: a}`, ""},
		{"", `job: {jarFile: "gs://a/b.jar"}`, "job.jarFile"},
		{application, `flinkProperties: {scheduler-mode: reactive}`, ""},
		{"", `flinkProperties: {scheduler-mode: reactive}`, "flinkProperties.scheduler-mode"},
		{withHA, `flinkProperties: {kubernetes.cluster-id: ` + strings.Repeat("a", 55) + `}`, `flinkProperties["kubernetes.cluster-id"]`},
		{"", `batchSchedulerName: volcano`, "batchSchedulerName"},
		{"", `jobManager: {` + claim + `}`, "jobManager.volumeClaimTemplates"},
		{"", `taskManager: {` + claim + `}`, "taskManager.volumeClaimTemplates"},
		{"", `taskManager: {deploymentType: Deployment, ` + claim + `}`, ""},
		{"", `taskManager: {sidecars: [{name: a, image: a, ports: [{containerPort: 1, hostPort: 1}]}]}`, "taskManager.sidecars[0].ports[0].hostPort"},
		{fetched, `jobManager: {volumes: [{name: jar, hostPath: {path: /a}}]}`, "job.volumes[0]"},
		{fetched, `jobManager: {volumes: [{name: own, emptyDir: {}}], volumeMounts: [{name: own, mountPath: /jar/}]}`, "job.volumeMounts[0]"},
		{fetched, `jobManager: {sidecars: [{name: fetch, image: other}]}`, "job.initContainers[0]"},
		{fetched, `jobManager: {volumes: [{name: jar, emptyDir: {}}], initContainers: [{name: fetch, image: fetch}]}`, ""},
	} {
		equal(t, row.patch, row.field, fieldsOf(Dialect{}.Translate(manifest(t, row.base, row.patch, overlap)).Problems))
	}
}

func TestApplicationModeOverlapsWithTheLauncher(t *testing.T) {
	spec := valid(t, application, overlap, `job: {className: shop.Main}`)
	planned := spec.Layout(model.Cluster{ID: "0123abcd", NamedByID: true, Launch: spec.Intent.Launch})
	if !planned.Launcher || planned.EntryClass != "shop.Main" || slices.Contains(planned.JobManager.Pod.Template.Spec.Containers[0].Args, "shop.Main") {
		t.Errorf("the main class is not left to the launcher: %+v", planned.JobManager.Pod.Template.Spec.Containers[0].Args)
	}
	released := spec.Layout(model.Cluster{ID: "0123abcd", NamedByID: true, Launch: model.LaunchByREST})
	if released.Launcher || released.JobManager.Pod.Settings[flinkconf.UploadFolderKey] != dialects.UploadFolder {
		t.Error("a cluster that got its job over REST would be rebuilt in another mode")
	}
}

func TestNativeSavepointsWithHeapTimersAreWarnedOf(t *testing.T) {
	const heap = `flinkProperties: {state.backend.rocksdb.timer-service.factory: HEAP}`
	equal(t, "canonical", "", fieldsOf(valid(t, heap).Warnings))
	equal(t, "native", `flinkProperties["`+flinkconf.TimerServiceKey+`"]`, fieldsOf(valid(t, heap, `job: {savepointFormatType: NATIVE}`).Warnings))
}
