package bluegreen

import (
	"fmt"
	"slices"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/internal/model"
)

var runningPhase = engine.Phase{
	Name:   model.Running,
	Handle: running,
	Next:   []model.Phase{model.Updating, model.Suspended, model.Finished, model.Failed},
}

var suspendedPhase = engine.Phase{
	Name:   model.Suspended,
	Handle: running,
	Next:   []model.Phase{model.Updating, model.Running},
}

var finishedPhase = engine.Phase{
	Name:   model.Finished,
	Handle: running,
	Next:   []model.Phase{model.Updating, model.Running},
}

var failedPhase = engine.Phase{
	Name:   model.Failed,
	Handle: running,
	Next:   []model.Phase{model.Updating, model.Running},
}

var deployFailedPhase = engine.Phase{
	Name:   model.DeployFailed,
	Handle: running,
	Next:   []model.Phase{model.Updating, model.Running},
}

// running mirrors the active child, and notices a new revision.
func running(c *engine.Context) engine.Result {
	s, active := c.State, c.State.BlueGreen.Active
	if rolloutDue(c) {
		return rollout.Begin(c)
	}
	rollout.ForgetFailure(c)
	if active == nil {
		return engine.Stay("%s", s.Declined.Cause)
	}

	observed, phase := inspect.Child(c, active), model.Running
	passRequestOn(c, active, observed)
	result := engine.Stay("the %s child is active: %s", active.Colour, inspect.ChildReason(observed))
	switch {
	case s.Declined != nil:
		phase, result.Reason = model.DeployFailed, s.Declined.Cause+"; "+result.Reason
	case observed == nil:
		result = stallOnMissingChild()
	case observed.Phase == "" || needsUpdate(c, active, observed):
		phase, result.Unsettled = s.Phase, true
		if phase == model.DeployFailed {
			phase = model.Running
		}
	case observed.Stall != "":
		result = *engine.Stall(observed.Stall, fmt.Sprintf("the %s child is stalled", active.Colour), "Its status says: "+observed.Reason)
	case observed.Phase == model.Suspended, observed.Phase == model.Finished, observed.Phase == model.Failed:
		phase = observed.Phase
	case observed.Phase == model.DeployFailed:
		phase = model.Failed
	default:
		result.Unsettled = !observed.Ready || len(c.Observed.Children) > 1
	}
	if i := slices.IndexFunc(c.Observed.Children, runsOnPaused); i >= 0 && result.Stall == "" {
		result.Reason += fmt.Sprintf("; the %s child is paused, so its job keeps running too", c.Observed.Children[i].Colour)
		if c.Elapsed(s.Since, c.Spec().Timing.Progress) {
			result = *engine.Stall(model.StallPodsRemain, result.Reason, "Run `sluice unpause` on the blue/green deployment")
		}
	}
	if phase == s.Phase {
		return result
	}
	// Every other phase is reached by way of Running.
	if s.Phase != model.Running {
		phase, result.Unsettled = model.Running, true
	}
	result.Next, result.Event, result.Warning = phase, engine.ReasonActiveChildChanged, phase == model.Failed
	return result
}

func stallOnMissingChild() engine.Result {
	return *engine.Stall(model.StallStateNotFound, "the child that had the job was deleted, and with it the record of its state",
		"Choose the state with `sluice restore`")
}
