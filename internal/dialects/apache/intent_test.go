package apache

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

func TestIntent(t *testing.T) {
	type intent = model.Intent
	const savepoint, lastState = `job: {upgradeMode: savepoint}, `, `job: {upgradeMode: last-state}, `
	const timers = `state.backend.rocksdb.timer-service.factory: ROCKSDB`
	const healthCheck = `kubernetes.operator.cluster.health-check.enabled: true, `
	checked := func(i *intent, window time.Duration) {
		i.Recovery = model.RecoveryPolicy{MaxRestarts: 64, RestartWindow: 2 * time.Minute, CheckpointWindow: window}
	}
	for fields, change := range map[string]func(*intent){
		operator(`job.upgrade.last-state.job-cancel.enabled: true, job.upgrade.last-state.max.allowed.checkpoint.age: 1h`): func(*intent) {},

		standalone: func(i *intent) { i.Native, i.TaskManagers = false, 2 },
		`mode: standalone, job: {parallelism: 5}, ` + flinkKeys(`taskmanager.numberOfTaskSlots: 2`): func(i *intent) {
			i.Native, i.Parallelism, i.TaskManagers = false, 5, 3
		},
		`taskManager: {replicas: 3}, ` + flinkKeys(`taskmanager.numberOfTaskSlots: 2`): func(i *intent) { i.Parallelism = 6 },
		ha:         func(i *intent) { i.HighAvailability = true },
		overridden: func(i *intent) { i.Vertices = vertex + ":3" },

		`job: {upgradeMode: stateless}`: func(i *intent) { i.Restore.Mode = model.UpgradeStateless },
		savepoint:                       func(i *intent) { i.Restore.Mode = model.UpgradeBySavepoint },
		savepoint + operator(`job.upgrade.last-state-fallback.enabled: true`):  func(i *intent) { i.Restore.Mode, i.Restore.Fallback = model.UpgradeBySavepoint, model.FallbackAlways },
		savepoint + operator(`job.upgrade.last-state-fallback.enabled: false`): func(i *intent) { i.Restore.Mode, i.Restore.Fallback = model.UpgradeBySavepoint, model.FallbackNever },
		lastState + operator(`job.upgrade.last-state.max.allowed.checkpoint.age: 2 d`): func(i *intent) {
			i.Restore.Mode, i.Restore.MaxCheckpointAge = model.UpgradeByLastState, 48*time.Hour
		},
		`job: {initialSavepointPath: /a}, ` + flinkKeys(`execution.savepoint.path: /b`): func(i *intent) { i.Restore.From = "/a" },
		flinkKeys(`execution.state-recovery.path: /b`):                                  func(i *intent) { i.Restore.From = "/b" },
		`job: {allowNonRestoredState: true}`:                                            func(i *intent) { i.Restore.AllowUnclaimed = true },
		flinkKeys(`execution.savepoint.ignore-unclaimed-state: true`):                   func(i *intent) { i.Restore.AllowUnclaimed = true },

		flinkKeys(timers): func(i *intent) { i.Snapshots.NativeForUpgrades = true },
		flinkKeys(timers + `, kubernetes.operator.savepoint.format.type: CANONICAL`):           func(i *intent) { i.Snapshots.NativeForUpgrades = false },
		flinkKeys(timers + `, execution.state-recovery.claim-mode: CLAIM`):                     func(i *intent) { i.Snapshots.NativeForUpgrades = false },
		flinkKeys(`state.backend: RocksDB, state.backend.rocksdb.timer-service.factory: HEAP`): func(i *intent) { i.StateBackend = "rocksdb with heap timers" },

		`job: {state: suspended}`:                            func(i *intent) { i.Suspend = true },
		flinkKeys(`sluice.suspend: true`):                    func(i *intent) { i.Suspend = true },
		`restartNonce: 0, job: {savepointRedeployNonce: -1}`: func(i *intent) { i.Nonces = model.Nonces{Restart: "0", Redeploy: "-1"} },

		operator(`deployment.rollback.enabled: true`): func(i *intent) { i.NoRollback = false },
		operator(`deployment.readiness.timeout: 30s`): func(i *intent) { i.Timing.Ready = 30 * time.Second },
		operator(`deployment.readiness.timeout: 4m`):  func(i *intent) { i.Timing.Ready = 4 * time.Minute },
		operator(`deployment.readiness.timeout: PT1H`): func(i *intent) {
			i.Timing.Ready, i.Timing.TasksStart, i.Timing.Progress = time.Hour, time.Hour, time.Hour
		},
		flinkKeys(`web.refresh-interval: 10 s`): func(i *intent) { i.Timing.StatisticsLag = 10 * time.Second },

		operator(`job.savepoint-on-deletion: true, job.drain-on-savepoint-deletion: "TRUE"`): func(i *intent) { i.OnDelete, i.Drain = model.DeleteWithSavepoint, true },
		operator(`jm-deployment.shutdown-ttl: 0`):                                            func(i *intent) { i.ShutdownTTL = time.Nanosecond },
		operator(`job.restart.failed: true, jm-deployment-recovery.enabled: false`):          func(i *intent) { i.Recovery.RestartFailed, i.Recovery.LeaveMissing = true, true },

		flinkKeys(healthCheck): func(i *intent) { checked(i, 0) },
		flinkKeys(healthCheck + `execution.checkpointing.interval: 1m`):                                                  func(i *intent) { checked(i, 20*time.Minute) },
		flinkKeys(healthCheck + `execution.checkpointing: {interval: 1m, timeout: 5s, tolerable-failed-checkpoints: 3}`): func(i *intent) { checked(i, 5*time.Minute) },
		flinkKeys(healthCheck + `kubernetes.operator.cluster.health-check.checkpoint-progress.window: 1h`):               func(i *intent) { checked(i, time.Hour) },

		`job: {savepointTriggerNonce: 1, checkpointTriggerNonce: 2}`: func(i *intent) { i.Snapshots.Savepoints.Nonce, i.Snapshots.Checkpoints.Nonce = "1", "2" },
		`flinkVersion: v1_16, job: {checkpointTriggerNonce: 2}`:      func(i *intent) { i.Flink = "v1_16" },
		operator(`periodic.savepoint.interval: "0 0 3 * * ?", periodic.checkpoint.interval: 6h`): func(i *intent) {
			i.Snapshots.Savepoints.Cron, i.Snapshots.Checkpoints.Every = "0 0 3 * * ?", 6*time.Hour
		},
		operator(`savepoint.format.type: native, checkpoint.type: INCREMENTAL, job.upgrade.ignore-pending-savepoint: true`): func(i *intent) {
			i.Snapshots.Native, i.Snapshots.Incremental, i.Snapshots.Overtake = true, true, true
		},
		operator(`savepoint.history.max: {count: 0, age: 7d}`):                         func(i *intent) { i.Snapshots.MaxCount, i.Snapshots.MaxAge = 1, 168*time.Hour },
		operator(`savepoint.cleanup.enabled: false`):                                   func(i *intent) { i.Snapshots.MaxCount, i.Snapshots.MaxAge = 0, 0 },
		operator(`snapshot.resource.enabled: false`):                                   func(i *intent) { i.Snapshots.Record, i.Snapshots.Dispose = model.InStatus, true },
		operator(`snapshot.resource.enabled: false, savepoint.cleanup.enabled: false`): func(i *intent) { i.Snapshots.Record = model.InStatus },

		`job: null, ` + operator(`session.deletion.block-on-unmanaged-jobs: false`): func(i *intent) {
			i.Machine, i.Launch, i.Parallelism, i.ShutdownTTL, i.Session.AwaitSessionJobs = model.SessionMachine, model.LaunchByREST, 0, 0, true
			i.Restore, i.Snapshots, i.StateBackend = model.RestorePolicy{}, model.SnapshotPolicy{}, ""
		},
	} {
		got := valid(t, DeploymentKind, folders, fields).Intent
		want := intent{
			UID: "uid-1", Generation: 3, Revision: got.Revision, InPlaceHash: got.InPlaceHash, TemplateHash: got.TemplateHash, Fields: got.Fields, Archives: true, Timing: model.DefaultTiming(),
			Size: model.Size{Parallelism: 2}, Flink: "v1_20", Launch: model.LaunchAsApplication, Native: true,
			StateBackend: "default", Rollout: model.Replace, Preflight: model.PreflightNone, PreflightPod: model.PreflightPod, Policy: model.Policy{
				OnDelete:    model.DeleteWithCancel,
				NoRollback:  true,
				ShutdownTTL: 24 * time.Hour,
				Restore:     model.RestorePolicy{FromNeedsNonce: true, RetrySavepoint: true, Mode: model.UpgradeModeUnset},
				Snapshots: model.SnapshotPolicy{
					Record: model.InResources, MaxCount: 10, MaxAge: 24 * time.Hour,
					Savepoints: model.Schedule{Grace: time.Minute}, Checkpoints: model.Schedule{Grace: time.Minute},
				},
			},
		}
		want.Timing.Ready = 5 * time.Minute
		change(&want)
		equal(t, fields, want, got)
	}
}

func TestAnInvalidSpecKeepsItsMachineAndItsState(t *testing.T) {
	for _, fields := range []string{`job: {parallelism: many, upgradeMode: savepoint}`, `job: {upgradeMode: 1}`, `job: {upgradeMode: newest}`, `job: 1`} {
		got := translate(manifest(t, DeploymentKind, operator(`job.savepoint-on-deletion: true, snapshot.resource.enabled: false`), fields)).Intent
		if got.Invalid == "" || got.Machine != model.ApplicationMachine || got.Restore.Mode == model.UpgradeStateless || got.OnDelete != model.DeleteWithSavepoint ||
			got.Snapshots.Dispose || got.Snapshots.MaxCount > 0 {
			t.Errorf("%s: got %+v", fields, got)
		}
	}
	equal(t, "without a job", model.SessionMachine, translate(manifest(t, DeploymentKind, session, `image: 1`)).Intent.Machine)
}

func TestCanary(t *testing.T) {
	for _, kind := range []string{DeploymentKind, SessionJobKind} {
		bare, whole := withSpec(kind, nil), manifest(t, kind)
		if translate(bare).Intent.Invalid == "" {
			t.Errorf("a %s without a spec is valid", kind)
		}
		for r, want := range map[*kube.Resource]model.Machine{bare: model.CanaryMachine, whole: model.ApplicationMachine} {
			r.Labels = map[string]string{canaryLabel: "true"}
			if got := translate(r); got.Intent.Machine != want || got.Intent.Invalid != "" || want == model.CanaryMachine && got.Layout != nil {
				t.Errorf("%s: want %q, got %+v", kind, want, got)
			}
		}
	}
}

func TestSecretsAreFoundByName(t *testing.T) {
	spec := valid(t, DeploymentKind, flinkKeys(`s3: {secret-key: one1, endpoint: open}`),
		`job: {jarURI: "https://example.com/a.jar?sig=two2", args: [--password, three3, --topic, open]}`,
		`taskManager: {podTemplate: {spec: {initContainers: [{name: a, image: a, env: [{name: TOKEN, value: four4}]}]}}}`)
	equal(t, "secrets", []string{"four4", "one1", "three3", "two2"}, spec.Secrets)
}

func TestTheDocsListEveryKey(t *testing.T) {
	page, err := os.ReadFile("../../../docs/flinkdeployment.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range append(new(policy).keys(), new(blueGreenPolicy).keys()...) {
		if row := "| `" + key.name + "` | " + key.fallback + " | " + key.meaning + " |\n"; !strings.Contains(string(page), row) {
			t.Errorf("missing: %s", row)
		}
	}
}
