package inspect

import (
	"slices"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
)

// Savepoint returns Flink's answer about the savepoint that the version's job was asked for, or nil.
func Savepoint(c *engine.Context, v *model.Version) *model.ObservedSavepoint {
	if listed := Listed(c, v); listed != nil {
		return listed.Savepoint
	}
	return nil
}

// SavepointInProgress reports whether Flink is taking the savepoint that the version's job was asked for.
func SavepointInProgress(c *engine.Context, v *model.Version) bool {
	return Savepoint(c, v).Progress() == model.SnapshotInProgress
}

// SlowSavepoint returns how long a savepoint may be in progress before Sluice reports it or stops waiting for it.
func SlowSavepoint(c *engine.Context) time.Duration { return 3 * c.Spec().Timing.Progress }

// SavepointTriesExhausted reports whether the job's savepoint has failed too often, or has gone unanswered.
func SavepointTriesExhausted(c *engine.Context, v *model.Version) bool {
	return v.Job.Savepoint.Failures >= model.MaxTries || SavepointUnanswered(c, v)
}

// SavepointUnanswered reports whether Flink has not acknowledged the savepoint request within the progress timeout.
// A savepoint in progress is limited by Flink's own checkpoint timeout instead.
func SavepointUnanswered(c *engine.Context, v *model.Version) bool {
	sp := v.Job.Savepoint
	return sp.ID != "" && !SavepointInProgress(c, v) && c.Elapsed(engine.Latest(sp.At, c.State.Since), c.Spec().Timing.Progress)
}

// Snapshots lists the resource's snapshots, both those in its status and those that have a resource of their own.
func Snapshots(c *engine.Context) []model.Snapshot {
	all := slices.Clone(c.State.Snapshots)
	for _, observed := range c.Observed.Snapshots {
		all = append(all, observed.Snapshot)
	}
	return all
}

// OtherBackend reports whether the manifests of two versions are known to differ in their state backend.
func OtherBackend(old, next *model.Version) bool {
	return old.StateBackend != "" && next.StateBackend != "" && old.StateBackend != next.StateBackend
}

// HandsOverNatively reports whether the version is to stop with a native savepoint, which RocksDB writes and reads several times faster.
func HandsOverNatively(c *engine.Context, v, next *model.Version) bool {
	return v.Timers == model.TimersInBackend && MayHandOverNatively(c, v, next)
}

// MayHandOverNatively is [HandsOverNatively] for a version whose timers may not be known yet.
func MayHandOverNatively(c *engine.Context, v, next *model.Version) bool {
	if v != c.State.Current || next == nil || next.Suspend || next.Rollout == model.BlueGreen || c.Spec().Deleting || DropsState(c) {
		return false
	}
	sameFormat := v.StateBackend != "" && v.StateBackend == next.StateBackend && v.Flink == next.Flink
	ruledOut := v.Job.Savepoint.Failures > 0 || v.UpgradeSavepoint == model.CanonicalOnly || v.Timers == model.TimersOnHeap
	return c.Spec().Snapshots.NativeForUpgrades && v.Job.Checkpointing.RocksDB && sameFormat && !ruledOut
}

// StatisticsLag returns how stale the checkpoint statistics of the version's ended job can be.
func StatisticsLag(c *engine.Context, v *model.Version) time.Duration {
	// The cause of a failure comes from another cache.
	if v.Build.UncachedStatistics && v.Job.End == model.EndStopped && v.Job.Status != model.JobFailed {
		return 0
	}
	return c.Spec().Timing.StatisticsLag
}
