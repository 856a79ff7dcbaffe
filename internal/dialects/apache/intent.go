package apache

import (
	"cmp"
	"strconv"
	"time"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// intent returns what holds for a cluster and for a job alike. Its spec stands at root.
func (p *policy) intent(root string, timing model.Timing, settings flinkconf.Settings, restartNonce *int64) model.Intent {
	timing.StatisticsLag, timing.Ready = settings.StatisticsLag(timing.StatisticsLag), p.readiness
	if p.readinessIsExplicit {
		timing.Progress, timing.TasksStart = max(timing.Progress, p.readiness), max(timing.TasksStart, p.readiness)
	}
	return model.Intent{
		Nonces:    model.Nonces{Restart: nonce(restartNonce)},
		Preflight: model.PreflightNone,
		Policy:    model.Policy{OnDelete: model.DeleteWithCancel, NoRollback: !p.rollback, Recovery: model.RecoveryPolicy{LeaveMissing: !p.recoverJobManager}},
		Timing:    timing,
		Fields:    fields(root),
	}
}

func fields(root string) model.Fields {
	return model.Fields{
		RestoreFrom:        root + ".job.initialSavepointPath",
		AllowEmpty:         root + ".job.upgradeMode to stateless",
		MaxCheckpointAge:   operatorPrefix + maxCheckpointAgeKey,
		DeleteWithCancel:   operatorPrefix + savepointOnDeletionKey + " to false",
		Job:                root + ".job",
		Flink:              root + ".flinkVersion",
		Restart:            root + ".restartNonce",
		Redeploy:           root + ".job.savepointRedeployNonce",
		SavepointOnly:      operatorPrefix + fallbackKey,
		Fallback:           operatorPrefix + fallbackKey + " to true",
		UpgradeMode:        root + ".job.upgradeMode",
		AwaitSessionJobs:   operatorPrefix + blockOnSessionJobsKey,
		AwaitUnmanagedJobs: operatorPrefix + blockOnUnmanagedJobsKey,
	}
}

func nonce(value *int64) string {
	if value == nil {
		return ""
	}
	return strconv.FormatInt(*value, 10)
}

var upgradeModes = map[UpgradeMode]model.UpgradeMode{
	"": model.UpgradeModeUnset, Stateless: model.UpgradeStateless, Savepoint: model.UpgradeBySavepoint, LastState: model.UpgradeByLastState,
}

// addTo completes an intent with the job's part, given all the settings and the Flink that it runs with.
func (j *job) addTo(intent *model.Intent, p *policy, settings flinkconf.Settings, flink flinkconf.Version) {
	intent.Parallelism, intent.Vertices, intent.BakeTime = j.Parallelism, j.vertices, j.bakeTime
	intent.Suspend = intent.Suspend || j.State == Suspended
	intent.Nonces.Redeploy = nonce(j.SavepointRedeployNonce)
	intent.Restore = model.RestorePolicy{
		From:           j.InitialSavepointPath,
		FromNeedsNonce: true,
		RetrySavepoint: true,
		Mode:           upgradeModes[j.UpgradeMode],
		NoStorage:      !settings.NamesStorage(),
		OnRecreate:     j.recreate,
		AllowUnclaimed: *cmp.Or(j.AllowNonRestoredState, new(settings.Enabled(flinkconf.IgnoreUnclaimed.Key, flinkconf.IgnoreUnclaimed.OldKey))),
	}
	switch {
	case p.fallBack && p.fallBackIsExplicit:
		intent.Restore.Fallback = model.FallbackAlways
	case !p.fallBack && j.UpgradeMode == Savepoint:
		intent.Restore.Fallback = model.FallbackNever
	}
	if j.UpgradeMode == LastState {
		intent.Restore.MaxCheckpointAge = p.maxCheckpointAge
	}
	if intent.Drain = p.drain; p.savepointOnDeletion {
		intent.OnDelete = model.DeleteWithSavepoint
	}

	intent.Recovery.RestartFailed = p.restartFailed
	if p.healthCheck {
		intent.Recovery.MaxRestarts, intent.Recovery.RestartWindow = p.maxRestarts, p.restartWindow
	}
	if p.healthCheck && p.checkProgress {
		intent.Recovery.CheckpointWindow = cmp.Or(p.checkpointWindow, j.checkpointWindow(settings))
	}

	intent.Snapshots = p.snapshots()
	intent.Snapshots.Native = intent.Snapshots.Native || settings.NativeSavepointsOnly()
	intent.StateBackend, intent.Snapshots.NativeForUpgrades = settings.StateBackend(), !p.formatIsExplicit && dialects.MayUpgradeNatively(settings, flink)
	intent.Snapshots.Savepoints.Nonce, intent.Snapshots.Checkpoints.Nonce = nonce(j.SavepointTriggerNonce), nonce(j.CheckpointTriggerNonce)
	if flink.Before(flinkconf.Flink1_17) {
		intent.Snapshots.Checkpoints = model.Schedule{Grace: p.checkpoints.Grace}
	}
}

// checkpointWindow is long enough for Flink to fail the job by itself. It is zero if no setting says that there are checkpoints.
func (j *job) checkpointWindow(settings flinkconf.Settings) time.Duration {
	interval, _ := flinkconf.ParseDuration(cmp.Or(settings.First(dialects.IntervalKey), j.defaults("")[dialects.IntervalKey]))
	if interval == 0 {
		return 0
	}
	timeout, _ := flinkconf.ParseDuration(cmp.Or(settings.First("execution.checkpointing.timeout"), "10 min"))
	tolerable, _ := strconv.ParseUint(settings.First("execution.checkpointing.tolerable-failed-checkpoints"), 10, 31)
	round := max(interval, timeout)
	return round * min(time.Duration(tolerable)+2, flinkconf.MaxDuration/round)
}

func (p *policy) snapshots() model.SnapshotPolicy {
	snapshots := model.SnapshotPolicy{
		Record: model.InResources, Savepoints: p.savepoints, Checkpoints: p.checkpoints,
		Native: p.nativeFormat, Incremental: p.incremental, Overtake: p.ignorePendingSavepoint,
	}
	if !p.snapshotResources {
		snapshots.Record, snapshots.Dispose = model.InStatus, p.cleanUp
	}
	// A list in the status has to stay short, whatever becomes of the files.
	if p.cleanUp || !p.snapshotResources {
		snapshots.MaxCount, snapshots.MaxAge = int(max(p.maxCount, 1)), p.maxAge
	}
	return snapshots
}

func (p *policy) validate(c *config) {
	if p.healthCheck && !p.recoverJobManager {
		c.refuse(operatorPrefix+healthCheckKey, "needs %s", operatorPrefix+recoveryKey)
	}
}
