package application

import (
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/jobs"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/internal/model"
)

var recoveringPhase = engine.Phase{
	Name:   model.Recovering,
	Handle: recovering,
	Next:   []model.Phase{model.SubmittingJob, model.ClusterStarting, model.Suspended, model.Running, model.DeployFailed, model.Updating},
}

// recovering fences a job that is lost or cannot take a savepoint, and finds its newest state.
// The target starts from that state or, without a target, the current version resumes from it.
func recovering(c *engine.Context) engine.Result {
	s := c.State
	if s.Target == nil {
		if pending := resumeCurrent(c); pending != nil {
			return *pending
		}
		return rollout.Settle(c)
	}

	if inspect.Job(c, s.Current) == inspect.Running {
		// The job is running after all, so it has to be stopped with a savepoint.
		rollout.DropTarget(c)
		return rollout.Begin(c)
	}
	if pending := jobs.FenceKeepingState(c, s.Current); pending != nil {
		if !s.Current.Cluster.Retired {
			pending.Poll = engine.PollFast
		}
		return *pending
	}
	d, pending := gate.ChooseRollout(c)
	switch {
	case pending == nil:
		return rollout.HandOver(c, d)
	case pending.Stall == model.StallModeRequired, pending.Stall != "" && inspect.Superseded(c):
		rollout.DropTarget(c)
		return rollout.Begin(c)
	case pending.Stall == model.StallStateNotFound && s.Target.Suspend && c.Spec().CleanUp.AfterSuspension:
		// A suspension that is followed by a clean-up has to complete. The search continues when the job is resumed.
		return rollout.Suspend(c)
	default:
		return *pending
	}
}

// resumeCurrent is done when the current version has a job again.
// A new revision interrupts it, because the revision may be the remedy, unless the job is about to run from state that is still wanted.
func resumeCurrent(c *engine.Context) *engine.Result {
	current := c.State.Current
	starting := inspect.Job(c, current).Live() && c.Before.Stall == "" && !inspect.OverriddenByRequest(c, current)
	if rollout.Due(c) && !starting {
		return new(rollout.Begin(c))
	}
	if current == nil || !inspect.CanGoBack(c) {
		return nil
	}
	return jobs.Start(c, current)
}
