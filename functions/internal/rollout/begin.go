package rollout

import (
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// Due reports whether the manifest asks for a rollout that may begin.
func Due(c *engine.Context) bool { return Asked(c) && AwaitUpgradeMode(c) == nil }

// AwaitUpgradeMode is done unless an upgrade would drop state only because the upgrade mode is not set.
// Sluice keeps managing the current version meanwhile.
func AwaitUpgradeMode(c *engine.Context) *engine.Result {
	if c.Spec().Restore.Mode != model.UpgradeModeUnset || c.State.Current == nil || c.State.Target != nil {
		return nil
	}
	if scaling, _ := RescalesInPlace(c); scaling != "" {
		return nil
	}
	if d := restore.Choose(gate.RolloutFacts(c)); d.Stall == model.StallModeRequired {
		return engine.Stall(d.Stall, d.Cause, d.Remedy)
	}
	return nil
}

// Asked reports whether the manifest asks for a rollout.
func Asked(c *engine.Context) bool {
	s, spec := c.State, c.Spec()
	switch {
	case spec.Invalid != "", inspect.Declined(c):
		return false
	case s.Current == nil:
		return !spec.Suspend || s.Phase != model.Suspended
	}
	switch job := inspect.Job(c, s.Current); {
	case spec.Suspend:
		return job != inspect.Suspended && job != inspect.Finished
	case s.Current.Revision != spec.Revision && !onlyIdleTaskManagersChanged(c), s.Current.Nonces != spec.Nonces, job == inspect.Suspended, sizesChanged(c):
		return true
	default:
		// A failed job runs again if the manifest returns to its revision, makes or withdraws a restore request, or lets it skip state.
		mayRestoreNow := spec.Restore.AllowUnclaimed && !s.Current.AllowUnclaimed && !s.Current.Job.Ran && s.Current.Job.From.Exists()
		return (job == inspect.Failed || job == inspect.Cancelled) && (s.Declined != nil || mayRestoreNow || inspect.OverriddenByRequest(c, s.Current))
	}
}

// onlyIdleTaskManagersChanged reports whether the job has ended and only its number of TaskManagers has changed, as when an
// autoscaler removes idle ones. It is false if the change may help a failed job: by adding TaskManagers, or by retrying a
// rescale.
func onlyIdleTaskManagersChanged(c *engine.Context) bool {
	v, spec := c.State.Current, c.Spec()
	mayHelp := v.Job.End == model.EndFailed && (spec.TaskManagers >= v.TaskManagers || v.Job.Sizing.Refused == spec.Revision)
	over := inspect.Job(c, v).Ended() && !mayHelp
	return over && v.InPlaceHash == spec.InPlaceHash && v.TaskManagers != spec.TaskManagers && (spec.Scaling == model.ScaleReactively || spec.Scaling == model.ScaleSpares)
}

// Begin moves to Updating, where every rollout and every suspension starts.
func Begin(c *engine.Context) engine.Result {
	// Adding the finalizer now saves Updating a step.
	if c.Spec().Invalid == "" && !c.Spec().Deleting {
		c.Do(model.Effect{Action: model.AddFinalizer})
	}
	if c.Spec().Suspend {
		return engine.Move(model.Updating, engine.ReasonUpdating, "suspending")
	}
	return engine.Move(model.Updating, engine.ReasonUpdating, "deploying revision %s", c.Spec().Revision)
}

// AwaitFinalizerAndRevision is done when the resource has its finalizer, and its revision is stored.
func AwaitFinalizerAndRevision(c *engine.Context) *engine.Result {
	if c.Observed.HasFinalizer && c.Observed.RevisionStored {
		return nil
	}
	c.Do(model.Effect{Action: model.AddFinalizer})
	return engine.WaitBriefly("recording revision %s", c.Spec().Revision)
}

// RescalesInPlace reports whether the manifest's change can be made on the existing cluster. If scaling is set, the job keeps running too.
func RescalesInPlace(c *engine.Context) (scaling model.Scaling, inPlace bool) {
	old, spec := c.State.Current, c.Spec()
	if spec.Rollout == model.BlueGreen || inspect.Job(c, old) != inspect.Running || old.Nonces != spec.Nonces || !spec.Vertices.Covers(old.Vertices) {
		return "", false
	}
	if old.Cluster.Native != spec.Native {
		return "", false // The manifest does not say how many TaskManagers that cluster needs.
	}
	next := inspect.NewVersion(c)
	if next.Autoscaled.Memory != old.Autoscaled.Memory || next.Autoscaled.Vertices == "" && old.Autoscaled.Vertices != "" {
		return "", false
	}
	onlySizeDiffers := old.InPlaceHash == spec.InPlaceHash && old.Autoscaled == next.Autoscaled
	switch {
	case c.State.Restore != nil:
	case onlySizeDiffers && (spec.Scaling == model.ScaleReactively || spec.Scaling == model.ScaleSpares && next.TaskManagers >= old.TaskManagers):
		return spec.Scaling, true
	case spec.Adaptive && old.TemplateHash == spec.TemplateHash && old.Job.Sizing.Refused != next.SizeID():
		return model.ScaleAdaptively, true
	}
	return "", onlySizeDiffers && spec.RescaleInPlace && old.Cluster.Autoscaled.Vertices == old.Autoscaled.Vertices
}

// AwaitUpgradeSlot is done unless too many other resources are being upgraded.
// A job that is not running needs no slot, since the upgrade may repair it.
func AwaitUpgradeSlot(c *engine.Context, running bool) *engine.Result {
	if !c.Observed.Queued || !running || c.Spec().Suspend {
		return nil
	}
	waiting := engine.Wait("revision %s is waiting for an upgrade slot; the job keeps running", c.Spec().Revision)
	if c.Before.NeedsUpgradeSlot() {
		waiting.Poll = engine.PollRarely
	}
	return waiting
}

// UseUpRestart counts a restart request as fulfilled by the deploy of another revision, so that a return to the running
// revision restarts nothing.
func UseUpRestart(c *engine.Context, revision string, nonces *model.Nonces) {
	if revision != c.Spec().Revision && !c.Spec().OnlyDefaultsChange {
		nonces.Token = c.Spec().Nonces.Token
	}
}
