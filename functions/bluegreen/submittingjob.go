package bluegreen

import (
	"fmt"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/internal/model"
)

var submittingJobPhase = engine.Phase{
	Name:   model.SubmittingJob,
	Handle: submittingJob,
	Next:   []model.Phase{model.Running, model.DeployFailed, model.Updating},
}

// submittingJob waits for the new child, and then makes it the active child or aborts it.
func submittingJob(c *engine.Context) engine.Result {
	bg := &c.State.BlueGreen
	next, observed := bg.Next, inspect.Child(c, bg.Next)
	// The first child is kept whatever happens, because there is no other to fall back on and it may have state by now.
	first := bg.Active == nil && observed != nil && next.UID != ""

	var cause string
	switch {
	case c.Spec().Invalid == "" && (!inspect.AsksFor(c, next) || c.Spec().Suspend && bg.Active != nil):
		if first {
			switchChildren(c)
		}
		bg.Next = nil
		return rollout.Begin(c)
	case c.Before.Paused && bg.Active != nil && next.From != "" && !inspect.Rewinding(c) && (observed == nil || !observed.Ran):
		// The active child kept running during the pause, so the savepoint that the new child would start from is stale.
		bg.Next = nil
		return rollout.Begin(c)
	case bg.Active != nil && next.From == "" && c.Before.Policy.Restore.Mode == model.UpgradeStateless && c.Spec().Restore.Mode != model.UpgradeStateless:
		// The consent to an empty start was withdrawn while the active child still has the state.
		bg.Next = nil
		return rollout.Begin(c)
	case bg.Active == nil && !c.State.Ran && (observed == nil || observed.Job.ID == "") && restore.Choose(gate.Facts(c, restore.Deploy)).Next == restore.Stall:
		// The consent to give up an earlier resource's state was withdrawn before the first job has started.
		bg.Next = nil
		return rollout.Begin(c)
	case observed == nil && next.UID != "":
		cause = fmt.Sprintf("the %s child was deleted", next.Colour)
	case observed != nil && !observed.KeptSuspended && observed.Ready:
		if next.ReadyAt.IsZero() {
			next.ReadyAt = c.Now
		}
		if !first && !c.WaitOut(next.ReadyAt, c.Spec().BlueGreen.Overlap) {
			return *engine.Wait("the %s child is ready; both children run for %s", next.Colour, c.Spec().BlueGreen.Overlap)
		}
		switchChildren(c)
		return settle(c)
	case observed != nil && (observed.Phase == model.Failed || observed.Phase == model.DeployFailed):
		cause = observed.Reason
	case c.Elapsed(next.Since, c.Spec().BlueGreen.Grace):
		cause = fmt.Sprintf("the %s child was not ready within %s: %s", next.Colour, c.Spec().BlueGreen.Grace, progressOf(c, next))
	default:
		next.ReadyAt = time.Time{}
		return *engine.Wait("the %s child is starting: %s", next.Colour, progressOf(c, next))
	}

	if first {
		switchChildren(c)
		return settle(c)
	}
	bg.Aborted, bg.Next = next, nil
	return fail(c, next.Revision, cause)
}

// progressOf says how far a child has started, or that an earlier child of the same name is in its way.
func progressOf(c *engine.Context, child *model.Child) string {
	for _, observed := range c.Observed.Children {
		if observed.Colour == child.Colour && !observed.Is(child) {
			return "the previous child of that colour is still being deleted: " + inspect.ChildReason(&observed)
		}
	}
	return inspect.ChildReason(inspect.Child(c, child))
}
