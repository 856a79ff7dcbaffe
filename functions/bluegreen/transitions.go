package bluegreen

import (
	"cmp"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/internal/model"
)

// beginChild starts a child of the other colour from the state that the gate has chosen.
func beginChild(c *engine.Context, d restore.Decision) engine.Result {
	bg, colour := &c.State.BlueGreen, model.Blue
	if bg.Active != nil && bg.Active.Colour == model.Blue {
		colour = model.Green
	}
	bg.Next = &model.Child{Colour: colour, Attempt: c.NextAttempt(), Revision: c.Spec().Revision, TemplateHash: c.Spec().TemplateHash, Nonces: c.Spec().Nonces, From: d.From.Path, Since: c.Now}
	if active := inspect.Child(c, bg.Active); active != nil {
		bg.Next.Sizes = active.Sizes
	}
	bg.Aborted, bg.Token = nil, ""
	useUpRestart(c)
	gate.KeepForUndo(c, d.Keep)
	gate.WarnOfLoss(c, d.Loss, d.Basis, d.From)
	return engine.Move(model.SubmittingJob, engine.ReasonSubmittingJob, "starting revision %s as the %s child, from %s", c.Spec().Revision, colour, cmp.Or(d.From.Path, "empty state"))
}

// useUpRestart waits until the state names the next revision. Before that, the restart may be all that asks for it.
func useUpRestart(c *engine.Context) {
	if active := c.State.BlueGreen.Active; active != nil {
		rollout.UseUpRestart(c, active.Revision, &active.Nonces)
	}
}

// switchChildren makes the new child the active one. The switch is recorded before the old child is deleted, and cannot be undone.
func switchChildren(c *engine.Context) {
	s := c.State
	if old := s.BlueGreen.Active; old != nil {
		rollout.NotePrevious(c, deployOf(old), old.Ran, deployOf(s.BlueGreen.Next))
	}
	s.BlueGreen.Active, s.BlueGreen.Next = s.BlueGreen.Next, nil
}

// fail records a failed deploy, and moves to DeployFailed.
func fail(c *engine.Context, revision, cause string) engine.Result {
	useUpRestart(c)
	cause = rollout.Decline(c, revision, c.Spec().Key(), cause)
	if c.State.BlueGreen.Token = ""; inspect.RestoreRequested(c) && inspect.Child(c, c.State.BlueGreen.Active) != nil {
		c.State.Restore = nil
	}
	return engine.Move(model.DeployFailed, engine.ReasonDeployFailed, "%s", cause).AsWarning()
}

// settle ends a rollout by moving to a settled phase.
func settle(c *engine.Context) engine.Result {
	c.State.BlueGreen.Token = ""
	if c.State.BlueGreen.Active == nil || inspect.Declined(c) {
		return engine.Move(model.DeployFailed, engine.ReasonDeployFailed, "%s", c.State.Declined.Cause).AsWarning()
	}
	result := engine.Move(model.Running, engine.ReasonJobRunning, "the %s child is active", c.State.BlueGreen.Active.Colour)
	result.Unsettled = true
	return result
}
