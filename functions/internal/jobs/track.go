package jobs

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/snapshots"
	"github.com/sluice-operator/sluice/internal/model"
)

// Track copies what was observed of a version into the state. It runs before every handler, so no handler can miss a fact.
func Track(c *engine.Context, v *model.Version) {
	trackCluster(c, v)
	job := v.Job
	if !job.Launched() {
		return
	}
	trackSubmitter(c, v)
	c.KeepOutcome(mainCall(v))
	if listed := inspect.Listed(c, v); listed != nil && !job.HasFinalStatistics {
		knownRestores := job.Counters.Restores
		trackStatus(c, job, listed)
		trackDowntime(c, v, listed)
		trackCheckpoints(c, job, listed)
		trackFailures(v, listed.Failures)
		trackOverrides(job)
		trackFullSize(v, listed.Sizes)
		if !inspect.LacksCheckpoint(c, job) {
			job.RequestedCheckpoint.Try = model.Try{}
		}
		snapshots.TrackSavepoint(c, job, listed.Savepoint)
		snapshots.AbandonHungStop(c, job, listed.Checkpoints)
		checkRestore(c, v, listed.Checkpoints, knownRestores)
		trackFinalStatistics(c, v, listed)
		gate.NoteFinalState(c, v, nil)
	}
	trackLingeringTasks(c, v)
	trackListing(c, v)
	for _, snap := range inspect.Snapshots(c) {
		if snap.JobID == job.ID && snap.Kind == model.FromSavepoint && snap.Path != "" && !snap.Expired {
			snapshots.NoteLastSavepoint(job, snap.Path, snap.DoneAt)
		}
	}
	job.Health = inspect.Diagnose(c, v).Health

	switch running := inspect.Listed(c, v) != nil && job.TasksRun() && !inspect.Failing(c, job); {
	case running, !job.Live(), !job.Ran && !c.State.Phase.Settled():
		job.UnhealthySince = time.Time{}
	case job.UnhealthySince.IsZero():
		job.UnhealthySince = c.Now
	}
}

func trackStatus(c *engine.Context, job *model.Job, listed *model.ObservedJob) {
	if job.Status.Terminal() {
		return
	}
	if !job.Seen() {
		c.Inform(engine.ReasonJobSubmitted, "job %s was submitted, from %s", job.ID, job.From)
		if job.RefusalIsFinal && job.Refusal != "" {
			// A submitter can fail after its submission has got through.
			job.Refusal, job.RefusalIsFinal, job.End, job.EndedAt, job.FinalState = "", false, "", time.Time{}, nil
		}
	}
	job.Status, job.Name, job.StartedAt, job.Counters.Tasks = listed.Status, listed.Name, listed.StartedAt, listed.Tasks
	job.Mode, job.Sinks = cmp.Or(listed.Mode, job.Mode), cmp.Or(listed.Sinks, job.Sinks)
	if job.Ran = job.Ran || job.TasksRun(); job.Ran || listed.Status == model.JobFinished {
		job.NeverRan = false
		gate.NoteRan(c, job)
	}

	switch {
	case !listed.Status.Terminal():
	case listed.Status == model.JobFinished:
		gate.NoteEnded(c, job, model.EndFinished)
	case job.CancelRequested(), job.Savepoint.Stop && job.Savepoint.ID != "":
		gate.NoteEnded(c, job, model.EndStopped)
	case listed.Status == model.JobFailed:
		gate.NoteEnded(c, job, model.EndFailed)
	default:
		gate.NoteEnded(c, job, model.EndCancelled)
	}
}

// trackDowntime records the time from the end of the old job's work until the tasks of the target's job ran.
func trackDowntime(c *engine.Context, v *model.Version, listed *model.ObservedJob) {
	old := c.State.Current
	if v != c.State.Target || v.Downtime != 0 || !v.Job.TasksRun() || old == nil || old.Job == nil || old.Job.End != model.EndStopped {
		return
	}
	stopped := cmp.Or(old.Job.CancelledAt, old.Job.Savepoint.At, old.Job.EndedAt)
	v.Downtime = max(listed.ChangedAt.Sub(stopped), 0)
}

// trackFullSize records how many tasks the job has when the adaptive scheduler has all the slots that it wants.
// In reactive mode it wants any number, so no vertex counts for more than the manifest asks for.
func trackFullSize(v *model.Version, observed model.ObservedSizes) {
	job, overrides := v.Job, v.Overrides().Map()
	switch {
	case observed.Fixed:
		job.Sizing.Tasks = job.Counters.Tasks.Total
	case observed.Required != "":
		job.Sizing.Tasks = 0
		for id, parallelism := range observed.Required.Map() {
			job.Sizing.Tasks += min(parallelism, max(v.Parallelism, overrides[id], 1))
		}
	}
}

func trackCheckpoints(c *engine.Context, job *model.Job, listed *model.ObservedJob) {
	if listed.Checkpointing.Known {
		job.Checkpointing = listed.Checkpointing
	}
	stats, counters := listed.Checkpoints, &job.Counters
	if stats == nil || job.LacksExecutionGraph() {
		return
	}
	counters.CompletedCheckpoints, counters.FailedCheckpoints = stats.Completed, stats.Failed
	counters.StateBytes = cmp.Or(stats.StateBytes, counters.StateBytes)
	counters.Restores, counters.RestorePath, counters.RestoredAt = stats.Restores, stats.RestorePath, stats.RestoredAt
	// A JobManager that took over under HA starts its statistics afresh.
	if stats.Latest.Number > counters.Checkpoint.Number {
		counters.Checkpoint, counters.CheckpointDuration = stats.Latest, stats.Duration
	}
	if stats.Latest.Exists() {
		job.Checkpointing.InPod = stats.InPod
	}
	snapshots.NoteLastSavepoint(job, stats.SavepointPath, stats.SavepointAt)
	if folder, ok := strings.CutSuffix(counters.Checkpoint.Path, "/"+job.ID+"/"+path.Base(counters.Checkpoint.Path)); ok {
		c.State.CheckpointFolder = folder
	}
}

// trackListing records since when a JobManager with HA has answered without listing the job.
func trackListing(c *engine.Context, v *model.Version) {
	switch job := v.Job; {
	case inspect.Listed(c, v) != nil || !job.Live() || !job.Seen() || !v.Cluster.HighAvailability || inspect.Flink(c, v) == nil:
		job.UnlistedAt = time.Time{}
	case job.UnlistedAt.IsZero():
		job.UnlistedAt = c.Now
	}
}

// kindOf recognises what a TaskManager reports when it gets SIGTERM.
func kindOf(failure model.Failure) model.RestartKind {
	if strings.Contains(failure.Cause, model.TaskExecutorShutDown) {
		return model.Disruption
	}
	return model.Fault
}

func trackFailures(v *model.Version, newestFirst []model.Failure) {
	job := v.Job
	for _, failure := range slices.Backward(newestFirst) {
		if failure.At.After(job.Counters.LastFailure.At) {
			job.Counters.Failures++
			job.Counters.LastFailure = failure
			v.NoteRestart(failure, kindOf(failure))
		}
		if job.End == model.EndFailed && strings.Contains(failure.Cause, model.NoHADataFile) {
			job.End = model.EndLost
		}
	}
}

// trackFinalStatistics records the final checkpoint statistics of an ended job.
// It waits until Flink's cache has expired, because the checkpoint in a stale answer is already deleted.
func trackFinalStatistics(c *engine.Context, v *model.Version, listed *model.ObservedJob) {
	job := v.Job
	if job.End == "" || job.HasFinalStatistics || !listed.Status.Terminal() || listed.Checkpoints == nil || !job.Checkpointing.Known ||
		job.LacksExecutionGraph() || c.Since(job.EndedAt) < inspect.StatisticsLag(c, v) {
		return
	}
	job.HasFinalStatistics = true
	if final := listed.Checkpoints.Final; job.FinalState == nil && job.WrongRestore == "" && final.Exists() && final.Number >= job.Counters.Checkpoint.Number {
		gate.SetFinalState(job, final)
	}
}

// trackLingeringTasks records whether tasks of an ended job may still exist.
// A TaskManager whose pod runs, but which the JobManager has lost, may be frozen with tasks in it.
func trackLingeringTasks(c *engine.Context, v *model.Version) {
	job, flink := v.Job, inspect.Flink(c, v)
	if job.End == "" || isRemovedFirst(c, v) || flink == nil || flink.Responsive == nil || !job.TasksMayLinger && c.Since(job.EndedAt) > c.Spec().Timing.StatisticsLag {
		return
	}
	// On a session cluster, a TaskManager that is only starting must not hold up a job all of whose tasks have finished.
	affected := !v.Cluster.OnSessionCluster() || job.Counters.Failures > 0 || job.Status == model.JobFailed || job.CancelRequested() || inspect.JobManagerReplaced(c, v)
	job.TasksMayLinger = affected && c.Observed.Cluster(v.Cluster).TaskManagers.Running > *flink.Responsive
}

// isRemovedFirst reports whether the version's cluster will be gone before another job starts.
func isRemovedFirst(c *engine.Context, v *model.Version) bool {
	target := c.State.Target
	replaces := c.Spec().Rollout == model.Replace && (target == nil || target == v || target.Rollout == model.Replace)
	return replaces && v.Cluster.Launch == model.LaunchAsApplication && !v.Cluster.NamedByID
}
