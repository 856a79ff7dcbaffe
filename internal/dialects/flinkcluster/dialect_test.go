package flinkcluster

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

func TestIntent(t *testing.T) {
	for _, row := range []struct {
		base, patch string
		change      func(*model.Intent)
	}{
		{"", ``, func(*model.Intent) {}},
		{google, ``, func(i *model.Intent) {
			i.Parallelism, i.Restore.MaxCheckpointAge, i.Restore.Fallback = 1, 5*time.Minute, model.FallbackIfUnhealthy
		}},
		{google, `job: {maxStateAgeToRestoreSeconds: 300}`, func(i *model.Intent) {
			i.Parallelism = 1
			i.Restore = model.RestorePolicy{FromNeedsNonce: true, RetrySavepoint: true, Fallback: model.FallbackAlways, OlderSavepoint: true, MaxCheckpointAge: 5 * time.Minute}
		}},
		{application, ``, func(i *model.Intent) { i.Launch = model.LaunchAsApplication }},
		{"", `flinkProperties: {state.backend.rocksdb.timer-service.factory: ROCKSDB}`, func(i *model.Intent) { i.Snapshots.NativeForUpgrades = true }},
		{withHA, ``, func(i *model.Intent) { i.HighAvailability = true }},
		{"", `taskManager: {replicas: 2, resources: {limits: {cpu: 5500m, memory: 4Gi}}}`, func(i *model.Intent) { i.TaskManagers, i.Parallelism = 2, 6 }},
		{"", `job: {parallelism: 4}`, func(i *model.Intent) { i.Parallelism = 4 }},
		{"", `job: {fromSavepoint: a, allowNonRestoredState: true}`, func(i *model.Intent) {
			i.Restore.From, i.Nonces.Redeploy, i.Restore.AllowUnclaimed = "a", "a", true
		}},
		{"", `flinkProperties: {execution.savepoint.path: a}`, func(i *model.Intent) { i.Restore.From, i.Nonces.Redeploy = "a", "a" }},
		{"", `job: {takeSavepointOnUpgrade: false, maxStateAgeToRestoreSeconds: 0, restartPolicy: FromSavepointOnFailure}`, func(i *model.Intent) {
			i.Restore = model.RestorePolicy{FromNeedsNonce: true, RetrySavepoint: true, Mode: model.UpgradeByLastState, Fallback: model.FallbackAlways, OlderSavepoint: true, MaxCheckpointAge: 1}
			i.Recovery.RestartFailed = true
		}},
		{"", `job: {takeSavepointOnUpgrade: false, maxStateAgeToRestoreSeconds: 1, cancelRequested: true}`, func(i *model.Intent) {
			i.Suspend, i.Restore = true, model.RestorePolicy{FromNeedsNonce: true, RetrySavepoint: true, Fallback: model.FallbackAlways, OlderSavepoint: true, MaxCheckpointAge: time.Second}
		}},
		{"", `job: {savepointsDir: null}`, func(i *model.Intent) { i.Restore.NoSavepoints, i.Restore.NoStorage = true, true }},
		{"", `job: {savepointsDir: null}, flinkProperties: {execution.checkpointing.savepoint-dir: a}`, func(*model.Intent) {}},
		{"", `job: {autoSavepointSeconds: 60, savepointGeneration: 4, savepointFormatType: NATIVE}`, func(i *model.Intent) {
			i.Snapshots.Savepoints.Every, i.Snapshots.Savepoints.Nonce, i.Snapshots.Native = time.Minute, "4", true
		}},
		{"", `job: {cancelRequested: true, cleanupPolicy: {afterJobCancelled: DeleteTaskManager}}`, func(i *model.Intent) {
			i.Suspend, i.CleanUp.Cancelled = true, model.RemoveTaskManagers
		}},
		{"", `flinkProperties: {sluice.suspend: true, sluice.rollback: true, sluice.allow-empty: true}`, func(i *model.Intent) {
			i.Suspend, i.NoRollback, i.Restore.AllowEmpty = true, false, true
		}},
	} {
		got := valid(t, row.base, row.patch).Intent
		want := model.Intent{
			UID: "uid-1", Revision: got.Revision, InPlaceHash: got.InPlaceHash, TemplateHash: got.TemplateHash, Size: model.Size{Parallelism: 3, TaskManagers: 3}, Launch: model.LaunchBySubmitter,
			StateBackend: "default", Rollout: model.Replace, Preflight: model.PreflightNone, PreflightPod: model.PreflightPod, Policy: model.Policy{
				OnDelete:   model.DeleteWithCancel,
				NoRollback: true,
				Restore:    model.RestorePolicy{FromNeedsNonce: true, RetrySavepoint: true, Fallback: model.FallbackNever},
				CleanUp:    model.CleanUp{Finished: model.RemoveEverything, Failed: model.KeepCluster, Cancelled: model.RemoveEverything, AfterSuspension: true},
				Snapshots:  model.SnapshotPolicy{Record: model.InStatus, MaxCount: 3, Savepoints: model.Schedule{Grace: time.Minute}},
			}, Scaling: model.ScaleSpares,
			Flink: "1.20", Archives: true, Inventory: true, Fields: fields,
		}
		row.change(&want)
		equal(t, row.base+" "+row.patch, want, got)
	}
}

func TestASessionClusterAwaitsItsJobsUnlessToldNotTo(t *testing.T) {
	for patch, await := range map[string]bool{``: true, `flinkProperties: {sluice.await-jobs: false}`: false} {
		intent := valid(t, session, patch).Intent
		equal(t, "machine", model.SessionMachine, intent.Machine)
		equal(t, patch, model.SessionPolicy{AwaitUnmanagedJobs: await, DeleteRegardless: true}, intent.Session)
	}
}

func TestAJobThatAnotherOperatorRanIsMarked(t *testing.T) {
	for status, want := range map[string]bool{
		`{"state": "Creating"}`: false,
		`{"state": "Stopped", "components": {"job": {"state": "Succeeded"}}}`:                  true,
		`{"components": {"job": {"state": "Running"}}, "sluice": {"format": 1, "attempt": 1}}`: false,
	} {
		r := manifest(t)
		r.Status = []byte(status)
		equal(t, status, want, Dialect{}.Translate(r).Intent.NeedsAdoption)
	}
}

func TestControls(t *testing.T) {
	for _, row := range []struct {
		patch, word string
		command     model.Command
		refusal     string
	}{
		{"", "", "", ""},
		{"", "savepoint", model.SavepointCommand, ""},
		{`job: {savepointsDir: null}`, "job-cancel", model.CancelCommand, ""},
		{"", "stop", "stop", "must be savepoint or job-cancel"},
		{session, "job-cancel", "job-cancel", "session cluster"},
		{`job: {savepointsDir: null}`, "savepoint", "savepoint", "savepointsDir"},
	} {
		r := manifest(t, row.patch)
		r.Annotations = map[string]string{ControlAnnotation: row.word}
		intent := Dialect{}.Translate(r).Intent
		if got := intent.Request; got.Command != row.command || (got.Refusal == "") != (row.refusal == "") ||
			!strings.Contains(got.Refusal, row.refusal) || intent.Invalid != "" {
			t.Errorf("%q on {%s} gives %+v, and the spec is refused for %q", row.word, row.patch, got, intent.Invalid)
		}
	}
}

func TestSecrets(t *testing.T) {
	spec := valid(t, `flinkProperties: {s3.secret-key: first}, envVars: [{name: TOKEN, value: second}],
		job: {args: [--password, third], classPath: ["https://host/a.jar?sig=zeroth"], initContainers: [{name: a, image: a, env: [{name: API_KEY, value: fourth}]}]}`)
	equal(t, "secrets", []string{"first", "fourth", "second", "third", "zeroth"}, spec.Secrets)
}

// The examples of the two operators are not part of this repository.
func TestGooglesManifests(t *testing.T)  { checkFolder(t, "../../../../shared/manifests/google") }
func TestSpotifysManifests(t *testing.T) { checkFolder(t, "../../../../shared/manifests/spotify") }

func TestExamples(t *testing.T) { checkFolder(t, "../../../examples/flinkcluster") }

// checkFolder validates and renders the last document of each file.
func checkFolder(t *testing.T, folder string) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(folder, "*.yaml"))
	if len(files) == 0 {
		t.Skip("there are no manifests in " + folder)
	}
	for _, file := range files {
		var r kube.Resource
		text, err := os.ReadFile(file)
		if documents := strings.Split(string(text), "\n---\n"); err == nil {
			err = yaml.Unmarshal([]byte(documents[len(documents)-1]), &r)
		}
		if err != nil {
			t.Fatal(err)
		}
		spec := Dialect{}.Translate(&r)
		equal(t, file, nil, spec.Problems)
		equal(t, file, nil, spec.Warnings)
		if objects := render.FirstDeploy(&r, &spec); len(objects) < 5 {
			t.Errorf("%s has %d children", file, len(objects))
		}
	}
}

func FuzzTranslate(f *testing.F) {
	for _, row := range refused {
		f.Add([]byte(manifest(f, row.base, row.patch).Spec))
	}
	f.Add([]byte(manifest(f, everything).Spec))
	f.Add([]byte(manifest(f, everything, `taskManager: {replicas: 2147483647, resources: {limits: {cpu: 9e18, memory: 8Ei}}}`).Spec))
	for _, raw := range []string{``, `null`, `[]`, `{`, `{"job":{}}`, `{"job":null,"image":1}`} {
		f.Add([]byte(raw))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		r := withSpec(raw)
		spec := Dialect{}.Translate(r)
		equal(t, "the same manifest again", spec.Intent, Dialect{}.Translate(r).Intent)
		equal(t, "whether it is refused", len(spec.Problems) > 0, spec.Intent.Invalid != "")
		// The engine lays out a refused spec too, to keep what runs.
		render.FirstDeploy(r, &spec)
		if _, err := (Dialect{}).Project(r, model.Status{Sluice: running()}, nil); err != nil {
			t.Error(err)
		}
	})
}
