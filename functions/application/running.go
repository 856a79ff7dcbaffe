package application

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/jobs"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/functions/internal/snapshots"
	"github.com/sluice-operator/sluice/internal/model"
)

var runningPhase = engine.Phase{
	Name:   model.Running,
	Handle: running,
	Next:   []model.Phase{model.Updating, model.Rescaling, model.Recovering, model.Finished, model.Failed, model.Suspended},
}

// running watches the job, and notices a new revision.
func running(c *engine.Context) engine.Result {
	if rollout.Due(c) {
		return rollout.Begin(c)
	}
	rollout.ForgetFailure(c)
	return watch(c)
}

// watch follows the current version's job, and moves to another phase if the job is lost, has ended or has to be replaced.
func watch(c *engine.Context) engine.Result {
	current := c.State.Current
	job := current.Job
	if c.Spec().Invalid == "" {
		c.State.UsedTearDown = c.Spec().TearDown
	}
	jobs.ForgetRelaunches(c, current)
	switch lifecycle := inspect.Job(c, current); {
	case inspect.StaysMissing(c, current):
		return rollout.StallOnMissingJobManager(c)
	case inspect.Lost(c, current):
		return engine.Move(model.Recovering, engine.ReasonRecovering, "recovering job %s, as %s", job.ID, inspect.WhyLost(c, current)).AsWarning()
	case lifecycle.Interrupted() && job.End == model.EndFailed:
		// Flink's cache holds back the cause for as long as the statistics, which the restart needs anyway.
		if pending := gate.AwaitFinalStatistics(c, current); pending != nil && job.Counters.Failures == 0 {
			return *pending
		}
		if undo := runAutoscaler(c); undo != nil {
			return *undo
		}
		return restartFailed(c)
	case lifecycle.Interrupted() && inspect.SessionCluster(c, current).Draining:
		return engine.Move(model.Recovering, engine.ReasonRecovering, "job %s was stopped, as session cluster %s is being replaced or deleted", job.ID, current.Cluster.Session.Name)
	case lifecycle.Interrupted():
		return engine.Move(model.Recovering, engine.ReasonRecovering, "job %s was stopped for a rollout that did not happen", job.ID).AsWarning()
	case inspect.LongUnhealthy(c, job) && inspect.OverriddenByRequest(c, current):
		return engine.Move(model.Recovering, engine.ReasonRecovering, "job %s is replaced by one from %s", job.ID, c.State.Restore)
	case jobs.MainFailed(c, current) != nil:
		return *jobs.MainFailed(c, current)
	case lifecycle == inspect.Finished:
		if pending := jobs.AwaitMainCheck(c, current); pending != nil {
			return *pending
		}
		return engine.Move(model.Finished, engine.ReasonJobFinished, "job %s has finished", job.ID)
	case lifecycle == inspect.Suspended:
		return engine.Move(model.Suspended, engine.ReasonSuspended, "%s", rollout.DescribeSuspension(c))
	case lifecycle.Ended():
		if pending := gate.AwaitFinalStatistics(c, current); pending != nil {
			return *pending
		}
		return engine.Move(model.Failed, engine.ReasonJobFailed, "%s", rollout.DescribeFailure(c)).AsWarning()
	}
	advanceRestartWindow(c, current)
	if cause := whyReplace(c, current); cause != "" {
		job.RequestCancel(c.Now)
		return engine.Move(model.Recovering, engine.ReasonJobUnhealthy, "job %s is replaced, as %s", job.ID, cause).AsWarning()
	}
	if pending := snapshots.TakeRequested(c, current); pending != nil {
		return *pending
	}
	if pending := clusters.KeepRequiredSize(c, current); pending != nil {
		return *pending
	}
	if step := runAutoscaler(c); step != nil {
		return *step
	}
	jobs.RequestCheckpoint(c, current)
	gate.TrySearch(c, current)
	return describe(c, current)
}

// describe says how a version's job is doing, and stalls if the job has been unhealthy for long.
func describe(c *engine.Context, v *model.Version) engine.Result {
	job, d, before := v.Job, inspect.Diagnose(c, v), c.Before.Health
	result := engine.Stay("%s", runsWell(v))
	longUnhealthy := d.Health == model.Unhealthy && before.Health == model.Unhealthy && c.Since(before.Since) > inspect.UnhealthyTimeout(c)
	switch {
	case job.End == model.EndFinished:
		result = engine.Stay("job %s of revision %s has finished", job.ID, v.Revision)
	case job.End != "":
		result = engine.Stay("job %s of revision %s has ended: %s", job.ID, v.Revision, inspect.FailureOf(job))
		result.Unsettled = true
	case longUnhealthy, inspect.LongUnhealthy(c, job) && !d.Works():
		result = *engine.Stall(stallFor(d), cmp.Or(d.Cause, inspect.WhyNotRunning(c, v)), rollout.WithWayBack(c, "Remove the cause, or deploy a corrected version"))
	case d.Health.Poor():
		result = engine.Stay("%s", d.Cause)
		if back := rollout.WithWayBack(c, ""); back != "" && (d.Health == model.Unhealthy || d.Reason == model.RestartLoop) {
			result.Reason = strings.TrimSuffix(result.Reason, ".") + ". " + back
		}
		result.Unsettled = inspect.Listed(c, v) == nil || !job.TasksRun()
	}
	if job.Live() && v.SearchTrial.Failures >= model.MaxTries {
		result.Reason += "; " + gate.DescribeFailedTrial(v)
	}
	if unmanaged := inspect.UnmanagedJobs(c, v); len(unmanaged) > 0 {
		result.Reason += fmt.Sprintf("; its cluster also runs %s, which Sluice did not start", strings.Join(unmanaged, ", "))
	}
	return result
}

// runsWell is the reason of a job about which there is nothing else to say. A message that opens with "The job is running" leaves it out.
func runsWell(v *model.Version) string {
	return fmt.Sprintf("job %s of revision %s is running", v.Job.ID, v.Revision)
}

func stallFor(d model.Diagnosis) model.Stall {
	if d.Reason == model.CheckpointsFailing || d.Reason == model.CheckpointOverdue {
		return model.StallCheckpointsFailing
	}
	return model.StallJobNotRunning
}

// advanceRestartWindow begins a new count of restarts when the window is over, or when a new JobManager counts from zero.
func advanceRestartWindow(c *engine.Context, v *model.Version) {
	listed, window, length := inspect.Listed(c, v), &v.Job.Window, c.Spec().Recovery.RestartWindow
	if length > 0 && listed != nil && listed.Restarts != nil && (c.Since(window.Since) > length || *listed.Restarts < window.Restarts) {
		*window = model.RestartWindow{Since: c.Now, Restarts: *listed.Restarts}
	}
}

// whyReplace says why the manifest's health check replaces a job that Flink still runs, or returns "".
// It spares a job whose checkpoint would be lost.
func whyReplace(c *engine.Context, v *model.Version) string {
	job, listed, policy := v.Job, inspect.Listed(c, v), c.Spec().Recovery
	if listed == nil || job.Counters.Checkpoint.Exists() && !job.Retained() && !inspect.KeptByHA(v) && !inspect.Stateless(c, v) {
		return ""
	}
	if policy.RestartWindow > 0 && listed.Restarts != nil && *listed.Restarts-job.Window.Restarts > policy.MaxRestarts {
		return fmt.Sprintf("it has restarted more than %d times within %s", policy.MaxRestarts, policy.RestartWindow)
	}
	limit := max(policy.CheckpointWindow, 2*job.Checkpointing.Interval)
	if policy.CheckpointWindow > 0 && job.Checkpointing.Interval > 0 && listed.Checkpoints != nil && c.Since(job.CheckpointedAt()) > limit {
		return fmt.Sprintf("it has completed no checkpoint for %s", limit)
	}
	return ""
}
