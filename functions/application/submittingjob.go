package application

import (
	"strings"

	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/jobs"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/internal/model"
)

var submittingJobPhase = engine.Phase{
	Name:   model.SubmittingJob,
	Handle: submittingJob,
	Next:   []model.Phase{model.Running, model.DualRunning, model.RollingBackJob, model.DeployFailed, model.Failed, model.Updating},
}

// submittingJob launches the target's job, and waits until the new version has proved itself.
func submittingJob(c *engine.Context) engine.Result {
	target := c.State.Target
	job := target.Job
	mainFailed := jobs.MainFailed(c, target)
	if job.End == model.EndFinished && mainFailed == nil {
		return succeed(c)
	}
	// A running job completes its stability window before a new revision replaces it, so that it can hand over with a savepoint.
	// A job that runs beside the old job has no state that a restore request would have to keep.
	if c.Spec().Abort || !target.Started() || !job.TasksRun() || c.Before.Stall != "" || inspect.KeepsOld(c) && inspect.Rewinding(c) {
		if interrupted := rollout.Interruption(c); interrupted != nil {
			return *interrupted
		}
	}

	switch {
	case staleAfterPause(c):
		clusters.RetireUnlessShared(c, target)
		c.State.Target = nil
		return rollout.Begin(c)
	case mainFailed != nil:
		return rollout.FailIfStalled(c, mainFailed)
	case cannotReadNativeSavepoint(c):
		c.State.Current.UpgradeSavepoint = model.NativeUnreadable
		return rollout.Fail(c, "it cannot restore the native savepoint, so the old job is resumed to take a canonical one: %s", inspect.FailureOf(job))
	case crashedAtStart(c) && rollout.CanRollBack(c):
		return rollout.Fail(c, "it does not start: %s", job.Crash)
	case inspect.Refused(job) && job.Refusal != "":
		return rollout.FailJob(c, job)
	case job.End == model.EndFailed || job.End == model.EndCancelled:
		if pending := gate.AwaitFinalStatistics(c, target); pending != nil {
			return *pending
		}
		c.Warn(engine.ReasonJobSubmissionFailed, "job %s ended: %s", job.ID, inspect.FailureOf(job))
		return rollout.FailJob(c, job)
	}

	pending := jobs.Start(c, target)
	if pending == nil && target.Job.End != "" {
		return *engine.WaitBriefly("job %s has ended", target.Job.ID)
	}
	if pending == nil || pending.Stall == "" && target.Job.Counters.Incidents >= inspect.RestartLoop {
		pending = awaitProof(c, target)
	}
	if pending != nil {
		return rollout.FailIfStalled(c, pending)
	}
	return succeed(c)
}

// cannotReadNativeSavepoint is true if the job's code has chosen another state backend, for example. One failure may be the storage's.
func cannotReadNativeSavepoint(c *engine.Context) bool {
	old, target := c.State.Current, c.State.Target
	job := target.Job
	native := old != nil && (old.UpgradeSavepoint == model.NativeTaken || old.UpgradeSavepoint == model.NativeUnreadable)
	return native && job.Basis == model.Resumed && !target.HasRun() && inspect.CanGoBack(c) && !inspect.KeepsOld(c) &&
		job.Counters.LastFailure.InRestore && (job.Counters.Failures > 1 || job.End != "")
}

// crashedAtStart reports a JobManager that has ended by itself before the tasks ran. Another try would keep the job down for as long again.
func crashedAtStart(c *engine.Context) bool {
	target := c.State.Target
	observed := c.Observed.Cluster(target.Cluster)
	return target.Job.Crash != "" && observed.Crash != "" && !observed.Killed && !target.HasRun()
}

// succeed completes the deploy. In BlueGreen mode both versions keep running.
func succeed(c *engine.Context) engine.Result {
	s := c.State
	if pending := jobs.AwaitMainCheck(c, s.Target); pending != nil {
		return *pending
	}
	if inspect.KeepsOld(c) {
		s.Target.Relaunch, s.Target.Bake = model.Try{}, model.Bake{}
		result := engine.Move(model.DualRunning, engine.ReasonJobRunning, "revision %s runs beside revision %s", s.Target.Revision, s.Current.Revision)
		result.Unsettled = VersionToTearDown(c) != nil || inspect.Superseded(c)
		return result
	}
	rollout.Promote(c)
	return rollout.Settle(c)
}

// staleAfterPause reports whether a pause has kept a BlueGreen target from starting while the old job kept running.
// The state that the target would start from is then stale.
func staleAfterPause(c *engine.Context) bool {
	job := c.State.Target.Job
	if !c.Before.Paused || !inspect.KeepsOld(c) || job.Launched() || !job.From.Exists() {
		return false
	}
	old := c.State.Current.Job
	return job.From.Path == old.Savepoint.Taken.Path || job.From.Kind == model.FromCheckpoint && strings.Contains(job.From.Path, old.ID)
}
