package rollout

import (
	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/jobs"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/functions/internal/snapshots"
	"github.com/sluice-operator/sluice/internal/model"
)

// Interruption returns the transition that ends the rollout early, if the manifest has superseded or aborted it.
// Otherwise it returns nil, and a target whose job is not launched yet follows the manifest's present policy.
func Interruption(c *engine.Context) *engine.Result {
	target := c.State.Target
	switch {
	case inspect.Superseded(c) && target.Job.Launched():
		return new(engine.Move(model.RollingBackJob, engine.ReasonRollingBack, "revision %s is no longer asked for", target.Revision))
	case inspect.Superseded(c):
		DropTarget(c)
		return new(Begin(c))
	case c.Spec().Invalid == "" && !target.Job.Launched() && !target.Autoscaling:
		target.Key = c.Spec().Key()
	}
	if c.Spec().Abort && !target.Suspend {
		return new(Fail(c, "%s is set", c.Spec().Fields.Abort))
	}
	return nil
}

// StopOld moves to the phase that ends the old job in the way that the gate decides. If the job needs no ending, StopOld hands over at once.
func StopOld(c *engine.Context) engine.Result {
	s := c.State
	old, target := s.Current, s.Target
	if old != nil && !old.Job.Live() && inspect.MayStillRun(old) && !old.Cluster.Retired {
		return engine.Move(model.Recovering, engine.ReasonRecovering, "job %s has ended, but cluster %s may still run it", old.Job.ID, old.Cluster.ID)
	}
	d := restore.Choose(gate.RolloutFacts(c))
	// A cancel command is consent to stop without a savepoint, if the manifest names no folder for one.
	commanded := s.CommandSuspension != (model.CommandSuspension{}) && c.Spec().Restore.NoSavepoints && old != nil && old.Job.Live()
	switch {
	case d.Next == restore.Start, target.Suspend && old == nil:
		return HandOver(c, d)
	case d.Next == restore.Check, d.Stall == model.StallModeRequired, old == nil:
		// Updating handles these cases, so the manifest must have changed since.
		DropTarget(c)
		return Begin(c)
	case d.Next == restore.Cancel && d.Basis != model.Resumed, target.Suspend && commanded:
		return engine.Move(model.Cancelling, engine.ReasonCancellingJob, "cancelling job %s without a savepoint", old.Job.ID)
	case d.Next == restore.Cancel && inspect.Job(c, old) == inspect.Running && snapshots.WantsLastCheckpoint(c, old):
		return engine.Move(model.Savepointing, engine.ReasonSavepointing, "taking a last checkpoint of job %s", old.Job.ID)
	case d.Next == restore.Cancel && inspect.Job(c, old) == inspect.Running:
		return CancelOld(c)
	case d.Next == restore.Cancel, !old.Job.Live():
		return engine.Move(model.Recovering, engine.ReasonRecovering, "job %s cannot take a savepoint, as it is not a running streaming job", old.Job.ID)
	case inspect.KeepsOld(c):
		return engine.Move(model.Savepointing, engine.ReasonSavepointing, "taking a savepoint of job %s", old.Job.ID)
	default:
		return engine.Move(model.Savepointing, engine.ReasonCancellingJob, "stopping job %s with a savepoint", old.Job.ID)
	}
}

// CancelOld cancels the old job in this very step, since its successor repeats every record after its last checkpoint.
func CancelOld(c *engine.Context) engine.Result {
	old := c.State.Current
	old.Job.RequestCancel(c.Now)
	jobs.FenceKeepingState(c, old)
	return engine.Move(model.Recovering, engine.ReasonCancellingJob, "cancelling job %s, to resume from its last checkpoint", old.Job.ID)
}

// HandOver queues the target's job with the state that the gate has chosen, or completes a suspension.
func HandOver(c *engine.Context, d restore.Decision) engine.Result {
	old, target := c.State.Current, c.State.Target
	if target.Suspend {
		return Suspend(c)
	}
	gate.QueueJob(c, target, d)
	target.Since = c.Now
	if target.Rollout == model.Replace && !inspect.ShareCluster(c) {
		clusters.RetireUnlessShared(c, old)
		return StartCluster(c)
	}
	return Submit(c)
}

// Submit moves to SubmittingJob.
func Submit(c *engine.Context) engine.Result {
	target := c.State.Target
	oldStopped := c.State.Current != nil && c.State.Current.Job.FinalState != nil
	standsBy := target.Cluster.Launch != model.LaunchBySubmitter && !target.Cluster.OnSessionCluster() && !target.Cluster.Retired
	stillWanted := c.Spec().Invalid == "" && !inspect.Superseded(c) && !c.Spec().Abort
	// No job is processing records, so a cluster that is ready gets the new job in this very step.
	if oldStopped && standsBy && stillWanted && clusters.WhyNotReady(c, target) == "" {
		jobs.Launch(c, target)
	}
	return engine.Move(model.SubmittingJob, engine.ReasonSubmittingJob, "starting revision %s from %s", target.Revision, target.Job.From)
}

// StartCluster moves to ClusterStarting.
func StartCluster(c *engine.Context) engine.Result {
	target := c.State.Target
	if target.Cluster.OnSessionCluster() {
		return engine.Move(model.ClusterStarting, engine.ReasonCreatingCluster, "preparing revision %s on session cluster %s", target.Revision, target.Cluster.Session.Name)
	}
	return engine.Move(model.ClusterStarting, engine.ReasonCreatingCluster, "creating cluster %s for revision %s", target.Cluster.ID, target.Revision)
}
