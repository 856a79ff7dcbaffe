package flinkapplication

import (
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

func TestIntent(t *testing.T) {
	type intent = model.Intent
	for fields, change := range map[string]func(*intent){
		`deploymentMode: Dual, scaleMode: NewCluster, deleteMode: Savepoint`: func(*intent) {},
		`flinkConfig: {high-availability: NONE}`:                             func(*intent) {},

		`flinkConfig: {state.backend.rocksdb.timer-service.factory: ROCKSDB}`: func(i *intent) { i.Snapshots.NativeForUpgrades = true },

		`parallelism: 16`:                                              func(i *intent) { i.Parallelism = 16 },
		`parallelism: 17`:                                              func(i *intent) { i.Parallelism, i.TaskManagers = 17, 2 },
		`taskManagerConfig: {taskSlots: 1}`:                            func(i *intent) { i.TaskManagers = 2 },
		`savepointInfo: {savepointLocation: /b}`:                       func(i *intent) { i.Restore.From = "/b" },
		`savepointPath: /a, savepointInfo: {savepointLocation: /b}`:    func(i *intent) { i.Restore.From = "/a" },
		`savepointDisabled: true`:                                      func(i *intent) { i.Restore.Mode = model.UpgradeStateless },
		`allowNonRestoredState: true`:                                  func(i *intent) { i.Restore.AllowUnclaimed = true },
		`fallbackWithoutState: true`:                                   func(i *intent) { i.Restore.AllowEmpty = true },
		`maxCheckpointRestoreAgeSeconds: 60`:                           func(i *intent) { i.Restore.MaxCheckpointAge, i.Restore.Fallback = time.Minute, model.FallbackAlways },
		`flinkConfig: {state.savepoints.dir: /s}`:                      func(i *intent) { i.Restore.NoStorage = false },
		`flinkConfig: {sluice.on-recreate: resume}`:                    func(i *intent) { i.Restore.OnRecreate = model.RecreateResume },
		`deploymentMode: Single`:                                       func(i *intent) { i.Rollout = model.Replace },
		`deploymentMode: BlueGreen`:                                    func(i *intent) { i.Rollout = model.BlueGreen },
		`flinkConfig: {sluice.rollout: replace}`:                       func(i *intent) { i.Rollout = model.Replace },
		`flinkConfig: {sluice.rollout: overlap}, deploymentMode: Dual`: func(*intent) {},
		`scaleMode: InPlace`:                                           func(i *intent) { i.RescaleInPlace = true },
		`deleteMode: ForceCancel`:                                      func(i *intent) { i.OnDelete = model.DeleteWithCancel },
		`deleteMode: None`:                                             func(i *intent) { i.OnDelete = model.DeleteAbruptly },
		`forceRollback: true`:                                          func(i *intent) { i.Abort = true },
		`tearDownVersionHash: abc`:                                     func(i *intent) { i.TearDown = "abc" },
		`flinkConfig: {sluice.preflight: none}`:                        func(i *intent) { i.Preflight, i.PreflightPod = model.PreflightNone, model.PreflightNone },
		`flinkConfig: {sluice.suspend: true}`:                          func(i *intent) { i.Suspend = true },
		`flinkConfig: {high-availability: zookeeper}`:                  func(i *intent) { i.HighAvailability = true },
		`flinkConfig: {high-availability.type: kubernetes}`:            func(i *intent) { i.HighAvailability = true },
		`flinkConfig: {web.refresh-interval: 10 s}`:                    func(i *intent) { i.Timing.StatisticsLag = 10 * time.Second },
	} {
		got := valid(t, fields).Intent
		want := intent{
			UID: "uid-1", Revision: got.Revision, InPlaceHash: got.InPlaceHash, TemplateHash: got.TemplateHash, Fields: got.Fields, Archives: true, Size: model.Size{Parallelism: 2, TaskManagers: 1},
			StateBackend: "default on Flink 1.20", Rollout: model.Overlap, Preflight: model.PreflightPlan, PreflightPod: model.PreflightPod, Policy: model.Policy{
				OnDelete: model.DeleteWithSavepoint,
				Restore:  model.RestorePolicy{MaxCheckpointAge: time.Hour, NoStorage: true},
			},
		}
		change(&want)
		equal(t, fields, want, got)
	}
}

func TestJ11ForStTakesNativeSavepoints(t *testing.T) {
	for setting, native := range map[string]bool{"state.backend.type: forst": true, "state.backend: forst": true, "state.backend.type: rocksdb": false} {
		equal(t, setting, native, valid(t, `flinkVersion: "2.0", flinkConfig: {`+setting+`}`).Intent.Snapshots.Native)
	}
}

func TestAnInvalidSpecKeepsItsPolicy(t *testing.T) {
	r := manifest(t, `parallelism: many, deleteMode: ForceCancel, forceRollback: true`)
	r.Generation, r.DeletionTimestamp = 4, &metav1.Time{}
	got := Dialect{}.Translate(r).Intent
	if !strings.HasPrefix(got.Invalid, "spec.parallelism: ") || got.OnDelete != model.DeleteWithCancel || !got.Abort || !got.Deleting || got.Generation != 4 {
		t.Errorf("got %+v", got)
	}
}

func TestSecretsAreFoundByName(t *testing.T) {
	spec := valid(t, `flinkConfig: {s3.secret-key: one1, s3.endpoint: open, sasl.jaas.config: 'M password="two2";'},
		programArgs: "--password three3 --api-key=four4 --topic open", taskManagerConfig: {envConfig: {env: [{name: TOKEN, value: five5}]}}`)
	equal(t, "secrets", []string{`M password="two2";`, "five5", "four4", "one1", "three3", "two2"}, slices.Sorted(slices.Values(spec.Secrets)))
}

func FuzzTranslate(f *testing.F) {
	for _, row := range pinned {
		f.Add([]byte(manifest(f, row.fields).Spec))
	}
	for _, row := range refusals {
		f.Add([]byte(manifest(f, row.fields).Spec))
	}
	for _, raw := range []string{"", "null", "[]", "1", "{", ` "1e999"`} {
		f.Add([]byte(raw))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		r := withSpec(raw)
		spec := Dialect{}.Translate(r)
		if (spec.Intent.Invalid == "") != (len(spec.Problems) == 0) {
			t.Fatalf("Invalid is %q, with the problems %v", spec.Intent.Invalid, spec.Problems)
		}
		if len(spec.Problems) == 0 && (len(render.FirstDeploy(r, &spec)) != 4 || spec.Intent.TaskManagers < 1) {
			t.Fatalf("no whole cluster for %s", raw)
		}
	})
}

func TestWhatTheAdaptiveSchedulerMayRescale(t *testing.T) {
	const adaptive = `flinkConfig: {jobmanager.scheduler: adaptive}, `
	for fields, want := range map[string]bool{
		adaptive + `flinkVersion: "1.18"`:                       true,
		adaptive + `flinkVersion: "1.17"`:                       false,
		adaptive + `flinkVersion: "2.1", scaleMode: InPlace`:    true,
		adaptive + `flinkVersion: "2.1", scaleMode: NewCluster`: false,
		`flinkVersion: "2.1"`:                                   false,
	} {
		before, after := valid(t, fields).Intent, valid(t, fields+`, parallelism: 40`).Intent
		if got := before.Adaptive && before.TemplateHash == after.TemplateHash; got != want {
			t.Errorf("{%s} has the outlines %q and %q", fields, before.TemplateHash, after.TemplateHash)
		}
	}
}
