package jobs

import (
	"fmt"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/snapshots"
	"github.com/sluice-operator/sluice/internal/model"
)

// CancelGrace is how long a job has to obey a cancellation before its pods are removed.
const CancelGrace = time.Minute

// Fence is done when the version's job cannot run, because it was seen to end or its pods are gone.
// Only the removal of the pods rules out a submission that is still in flight.
func Fence(c *engine.Context, v *model.Version) *engine.Result {
	job := v.Job
	if !job.Live() && !inspect.MayStillRun(v) {
		return nil
	}
	if job.Live() && inspect.Flink(c, v) != nil && !inspect.JobManagerReplaced(c, v) {
		job.NeverRan = !job.Ran
	}
	if v.Cluster.OnSessionCluster() {
		return fenceSessionJob(c, v)
	}
	if isStartingUnseen(c, v) {
		return engine.Wait("waiting for the JobManager of job %s to answer, since nothing else would tell whether the job has run", job.ID)
	}
	cancellable := job.Live() && job.Seen() && !inspect.Lost(c, v) && v.JobManager != model.Broken
	ignoredCancel := job.CancelRequested() && c.Elapsed(job.CancelledAt, CancelGrace)
	if cancellable && !ignoredCancel {
		cancel(c, v)
		return engine.Wait("cancelling job %s", job.ID)
	}
	clusters.Retire(c, v.Cluster)
	if pending := clusters.AwaitRemoval(c, v.Cluster); pending != nil {
		return pending
	}
	gate.NoteEnded(c, job, model.EndLost)
	return nil
}

// isStartingUnseen reports a job whose JobManager is still booting, and would leave no record of it.
// If its pods were removed now, the job could not be told from one that has finished, and its successor would stall.
func isStartingUnseen(c *engine.Context, v *model.Version) bool {
	job, cluster := v.Job, v.Cluster
	return cluster.Launch == model.LaunchAsApplication && !cluster.Archives && !cluster.HighAvailability && !cluster.Retired && !c.Spec().Deleting &&
		job.Live() && !job.Seen() && inspect.Flink(c, v) == nil && v.JobManager != model.Broken && !inspect.Lost(c, v) &&
		!c.Elapsed(job.LaunchedAt, c.Spec().Timing.Progress)
}

func cancel(c *engine.Context, v *model.Version) {
	v.Job.RequestCancel(c.Now)
	if inspect.Listed(c, v) != nil {
		c.Do(model.Effect{Action: model.Cancel, Cluster: v.Cluster, JobID: v.Job.ID})
	}
}

// FenceKeepingState fences the version's job in the way that leaves its successor the most state.
func FenceKeepingState(c *engine.Context, v *model.Version) *engine.Result {
	if stateDiesWithJob(c, v) && v.Job.Savepoint.Failures == 0 && !inspect.SavepointUnanswered(c, v) {
		return snapshots.Savepoint(c, v, true)
	}
	if v.Job.Live() && inspect.KeptByHA(v) {
		clusters.Retire(c, v.Cluster)
	}
	pending := Fence(c, v)
	if pending != nil && v.Cluster.Retired {
		gate.SearchDuringRemoval(c, v)
	}
	return pending
}

// stateDiesWithJob reports whether the job is running, and Flink would delete its checkpoint on cancellation.
func stateDiesWithJob(c *engine.Context, v *model.Version) bool {
	job := v.Job
	return inspect.Job(c, v) == inspect.Running && job.TasksRun() && job.Checkpointing.Interval > 0 &&
		(!job.Checkpointing.KeptOnCancel || job.Counters.Checkpoint.Exists() && !job.Retained())
}

// fenceSessionJob is [Fence] for a session job, whose cluster's pods cannot be removed.
func fenceSessionJob(c *engine.Context, v *model.Version) *engine.Result {
	job, timing := v.Job, c.Spec().Timing
	stillRuns := func(since time.Time, cause string) *engine.Result {
		if c.Elapsed(since, timing.Progress) {
			return engine.Stall(model.StallPodsRemain, cause, "Restart or delete session cluster "+v.Cluster.Session.Name)
		}
		return engine.Wait("%s", cause)
	}
	lost := inspect.Lost(c, v)
	if !lost {
		job.ForgottenAt = time.Time{}
	} else if job.ForgottenAt.IsZero() {
		job.ForgottenAt = c.Now
	}

	switch {
	case inspect.SessionCluster(c, v).Gone:
	case !job.Live() && v.Cluster.Retired:
	case !job.Live():
		if c.Elapsed(job.EndedAt, timing.Progress) {
			return engine.Stall(model.StallPodsRemain, fmt.Sprintf("a TaskManager that session cluster %s has lost may still have tasks of job %s", v.Cluster.Session.Name, job.ID),
				"Delete the pod of the TaskManager that Flink does not list")
		}
		return engine.Wait("waiting for a TaskManager that does not answer, and may still have tasks of job %s", job.ID)
	case lost && !v.Cluster.HighAvailability && inspect.JobManagerReplaced(c, v):
		return stillRuns(job.ForgottenAt, fmt.Sprintf("the tasks of job %s may outlive their JobManager until the session cluster is rebuilt", job.ID))
	case job.Seen() && !lost:
		cancel(c, v)
		return stillRuns(job.CancelledAt, fmt.Sprintf("job %s is cancelled, and has not ended yet", job.ID))
	case lost && !c.Elapsed(job.ForgottenAt, clusters.TaskTimeout):
		return engine.Wait("no JobManager knows of job %s; waiting for any remaining tasks to time out", job.ID)
	case !lost && job.Refusal == "" && (inspect.Flink(c, v) == nil || !c.Elapsed(job.LaunchedAt, timing.Progress)):
		return stillRuns(job.LaunchedAt, fmt.Sprintf("the submission of job %s may still arrive", job.ID))
	default:
		clusters.AbandonSubmission(c, v)
	}
	gate.NoteEnded(c, job, model.EndLost)
	return nil
}

// CancelIfRecoveredAfterStop cancels a stopped job that HA has started again.
// That happens if the leader dies before it has recorded the job's end.
func CancelIfRecoveredAfterStop(c *engine.Context) {
	old, before := c.State.Current, c.Before.Current
	if old == nil || before == nil || before.Job == nil || before.Job.End != model.EndStopped || !before.Job.HasFinalStatistics || !old.Cluster.HighAvailability {
		return
	}
	if listed := inspect.Flink(c, old).Job(before.Job.ID); listed != nil && !listed.Status.Terminal() {
		c.Do(model.Effect{Action: model.Cancel, Cluster: old.Cluster, JobID: listed.ID})
	}
}
