package rollout

import (
	"fmt"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/internal/model"
)

// StallIfLate turns a wait into a stall once the target has exceeded the policy's readiness timeout.
func StallIfLate(c *engine.Context, pending *engine.Result) *engine.Result {
	target, limit := c.State.Target, c.Spec().Timing.Ready
	since, starting := target.Since, inspect.TookOver(c, target) && !target.HasRun()
	// Kubernetes takes a moment to notice that the old pods have freed their quota.
	if blocker := c.Observed.Cluster(target.Cluster).Blocker; starting && (target.OverQuota || target.Autoscaling) && model.ExceedsQuota(blocker) && len(c.State.Retired) == 0 && c.Elapsed(since, time.Minute) {
		return engine.Stall(model.StallClusterNotReady, "it does not fit even without the old cluster: "+blocker, "")
	}
	if target.Cluster.OnSessionCluster() {
		// The wait for a session cluster does not count.
		if starting = starting && target.Job.Launched() && !inspect.Job(c, target).Interrupted(); starting {
			since = target.Job.LaunchedAt
		}
	}
	if pending.Stall != "" || limit == 0 || !starting {
		return pending
	}
	if limit += inspect.RestoreAllowance(c, target.Job); !c.Elapsed(since, limit) {
		return pending
	}
	return engine.Stall(model.StallJobNotRunning, fmt.Sprintf("it was not ready within %s: %s", limit, pending.Reason), "")
}

// FailIfStalled fails a stalled target if there is a version to go back to.
// Otherwise it returns the pending result, since waiting costs nothing.
func FailIfStalled(c *engine.Context, pending *engine.Result) engine.Result {
	// A restore request that outlasted a stall would rewind the job when nobody expects it.
	if pending.Stall != "" && inspect.RestoreRequested(c) && c.State.Current.Started() && !c.State.Target.Job.Launched() {
		return Fail(c, "%s", pending.Reason)
	}
	// A session job that waits for its jar blocks nothing, and the jar's URL may work again.
	if !CanRollBack(c) || c.Spec().NoRollback && c.State.Target.Cluster.OnSessionCluster() && !inspect.Autoscaling(c) {
		if pending.Stall != "" && pending.Stall != model.StallSessionClusterNotReady {
			pending.Remedy = WithWayBack(c, pending.Remedy)
		}
		return *pending
	}
	if pending = StallIfLate(c, pending); pending.Stall == "" || pending.Stall == model.StallSessionClusterNotReady {
		return *pending
	}
	if pending.Stall == model.StallClusterNotReady {
		c.Warn(engine.ReasonClusterCreationFailed, "%s", pending.Reason)
	}
	return Fail(c, "%s", pending.Reason)
}

// Fail gives up on the target, and rolls back if the old job has to be resumed or the target's job fenced.
func Fail(c *engine.Context, format string, args ...any) engine.Result {
	s := c.State
	cause := fmt.Sprintf(format, args...)
	if s.Target.Autoscaling {
		cause = GiveUpStep(c, cause)
	} else {
		cause = Decline(c, s.Target.Revision, s.Target.Key, cause)
	}
	if !s.Target.Job.Launched() {
		DropTarget(c)
		if !inspect.Job(c, s.Current).Interrupted() || s.Phase == model.Updating {
			return Settle(c)
		}
	}
	return engine.Move(model.RollingBackJob, engine.ReasonRollingBack, "%s", cause).AsWarning()
}

// FailJob handles a target whose job has failed.
// It rolls back if it can, and otherwise makes the target the current version and moves to Failed.
func FailJob(c *engine.Context, job *model.Job) engine.Result {
	if !irreversible(c) {
		return Fail(c, "%s", inspect.FailureOf(job))
	}
	if job.Live() && c.State.Target.Cluster.OnSessionCluster() {
		clusters.AbandonSubmission(c, c.State.Target)
	}
	gate.NoteEnded(c, job, model.EndFailed)
	job.RefusalIsFinal = true
	gate.NoteFinalState(c, c.State.Target, nil)
	Promote(c)
	return engine.Move(model.Failed, engine.ReasonJobFailed, "%s", DescribeFailure(c)).AsWarning()
}

// Decline records a failed deploy, so that it is not tried again, and returns the full message.
func Decline(c *engine.Context, revision, key, cause string) string {
	if target := c.State.Target; target != nil && target.PreflightPod.Unchecked != "" {
		cause += ". The preflight had not fully checked it: " + target.PreflightPod.Unchecked
	}
	if inspect.RestoreRequested(c) && c.State.Ran {
		cause += ". Choose other state, or withdraw the restore request by removing the annotation " + model.RestoreAnnotation
	}
	c.State.Declined = &model.Declined{Revision: revision, Key: key, RestoreRequested: inspect.RestoreRequested(c), Cause: "revision " + revision + " failed: " + cause, At: c.Now}
	if target := c.State.Target; target != nil && target.PreflightPod.Stage != "" {
		c.State.Declined.Preflight = target.PreflightPod.Kind
	}
	return c.State.Declined.Cause
}

// DropTarget forgets a target whose job cannot run. It remembers the job's state, which is the newest, unless the job ran beside the old job.
func DropTarget(c *engine.Context) {
	s := c.State
	if job := s.Target.Job; (!job.AddedNothing() || standsForEarlierTry(c, job)) && !inspect.KeepsOld(c) {
		if gate.NoteReplaced(c, s.Target); s.Current != nil && (s.Target.AllowUnclaimed || job.Basis == model.Dropped) {
			s.Current.Unclaimed = true
		}
	}
	if !inspect.WaitsForOld(c, s.Target) {
		clusters.RetireUnlessShared(c, s.Target)
	}
	s.UsedTearDown, s.Target = s.Target.TearDown, nil
}

// standsForEarlierTry reports whether the job was to resume from the state of an earlier job of the target.
// Its starting point is then the only record of that state.
func standsForEarlierTry(c *engine.Context, job *model.Job) bool {
	s := c.State
	if job == nil || job.Basis != model.Resumed {
		return false
	}
	if s.Current == nil {
		return s.Ran
	}
	return job.From.Path != "" && job.From.Path != s.Current.Job.Newest().Path
}

// DescribeFailure says why the current job has ended, and what a new revision would start from.
func DescribeFailure(c *engine.Context) string {
	job := c.State.Current.Job
	if inspect.RestoreRequested(c) && job.Given(c.State.Restore) {
		return fmt.Sprintf("job %s did not start from %s: %s. A corrected spec tries the same state, and `sluice restore` chooses other state", job.ID, job.From, inspect.FailureOf(job))
	}
	next := "resumes from its newest state"
	switch policy := c.Spec().Restore; {
	case inspect.Stateless(c, c.State.Current):
		next = "starts empty"
	case policy.Mode == model.UpgradeModeUnset:
		next = "needs " + c.Spec().Fields.UpgradeMode + " to say what becomes of its state"
	case !job.Ran && job.From.Path != "":
		next += ". If no version can start from " + job.From.String() + ", choose other state with `sluice restore`"
	}
	return fmt.Sprintf("job %s has ended: %s. %s", job.ID, inspect.FailureOf(job), WithWayBack(c, "A corrected spec "+next))
}

// CanRollBack reports whether giving up the target brings the current version back.
func CanRollBack(c *engine.Context) bool { return inspect.CanGoBack(c) && !irreversible(c) }

// irreversible reports whether the target has taken over from the old job and cannot be rolled back.
// One reason is a change of Flink version, since an older Flink may not read a newer one's checkpoints.
// A target that runs beside the old job has not taken over.
func irreversible(c *engine.Context) bool {
	old, target := c.State.Current, c.State.Target
	job := target.Job
	switch {
	case job == nil || inspect.KeepsOld(c):
		return false
	case job.Basis == model.Requested && job.From.Overrides():
		// A job that was stopped for a restore request resumes if the new job never runs, whatever the rollback policy.
		return job.Ran || !inspect.CanGoBack(c)
	case target.Autoscaling:
		return false
	case target.OverQuota && !target.HasRun():
		return false // The manifest has asked that the old job runs until the new cluster is ready.
	default:
		return c.Spec().NoRollback || job.Ran && old != nil && old.Flink != target.Flink
	}
}
