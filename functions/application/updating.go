package application

import (
	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/preflight"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/functions/internal/snapshots"
	"github.com/sluice-operator/sluice/functions/internal/triggers"
	"github.com/sluice-operator/sluice/internal/model"
)

var updatingPhase = engine.Phase{
	Name:   model.Updating,
	Handle: updating,
	Next: []model.Phase{
		model.Preflight, model.ClusterStarting, model.Rescaling, model.Savepointing, model.Cancelling,
		model.Recovering, model.Running, model.DeployFailed, model.Suspended,
	},
}

// updating records the revision and chooses how to roll it out.
func updating(c *engine.Context) engine.Result {
	s, spec := c.State, c.Spec()
	switch {
	case spec.Invalid != "" && s.Current == nil:
		return rollout.StallOnInvalidSpec(c)
	case !rollout.Due(c):
		return rollout.Settle(c)
	}
	if pending := rollout.AwaitFinalizerAndRevision(c); pending != nil {
		return *pending
	}
	// The old job is not stopped for a new job that could not be launched.
	if pending := gate.AwaitWritableLastState(c); pending != nil {
		return *pending
	}
	if pending := snapshots.AwaitInProgress(c); pending != nil {
		return *pending
	}

	old := s.Current
	if pending := snapshots.AwaitRequestedBeforeLoss(c, old); pending != nil {
		return *pending
	}
	if spec.Rollout == model.BlueGreen && !spec.Suspend && !spec.Abort && old != nil && old.Rollout == model.BlueGreen && old.Job.Live() && inspect.SinksConflict(c, old.Job.Sinks) {
		return rollout.StallOnCommittingSink(old.Job.ID)
	}
	// A stall releases the upgrade slot, so the steps that can stall come before the wait for a slot.
	scaling, inPlace := rollout.RescalesInPlace(c)
	if pending := rollout.AwaitUpgradeSlot(c, inspect.PresumedRunning(c, s.Current)); pending != nil && !inPlace {
		return *pending
	}
	snapshots.ForgetSavepoint(old)
	unreadable, pending := awaitStateToStartFrom(c)
	if pending != nil {
		return *pending
	}
	if unreadable != "" && asksOnlyForRestore(c) {
		triggers.DiscardRestoreRequest(c, unreadable)
		return rollout.Settle(c)
	}
	s.Declined, s.TornDown, s.Target = nil, "", inspect.NewVersion(c)
	switch {
	case unreadable != "":
		return rollout.Fail(c, "%s", unreadable)
	case spec.Suspend:
		return rollout.StopOld(c)
	case spec.Abort:
		return rollout.Fail(c, "%s is set", spec.Fields.Abort)
	case old != nil && (old.Rollout == model.BlueGreen) != (spec.Rollout == model.BlueGreen):
		return rollout.Fail(c, "%s cannot change to or from blue/green, as the Services would change their names", spec.Fields.Rollout)
	case inPlace:
		s.Target.Cluster, s.Target.RescaledFrom, s.Target.Scaling = old.Cluster, old.Revision, scaling
		return engine.Move(model.Rescaling, engine.ReasonRescaling, "changing %s on cluster %s", describeResize(old, s.Target), old.Cluster.ID)
	}

	if old != nil {
		rollout.UseUpRestart(c, old.Revision, &old.Nonces)
	}
	// Nobody has looked for tasks that outlive that job, since its cluster was going to be removed first.
	if old != nil && old.Cluster.Launch == model.LaunchAsApplication && !old.Cluster.NamedByID && !old.Cluster.Retired && !old.Job.Live() {
		s.Target.Rollout = model.Replace
	}
	s.Target.Cluster = clusters.New(c)
	if preflight.NeedsPod(c) {
		return preflight.Begin(c)
	}
	s.Target.Preflight.Pending = s.Target.Rollout != model.Replace && needsRestorePreflight(c)
	return proceed(c)
}

// proceed takes the first step of the rollout itself.
func proceed(c *engine.Context) engine.Result {
	if c.State.Target.Rollout == model.Replace {
		return rollout.StopOld(c)
	}
	return rollout.StartCluster(c)
}

// asksOnlyForRestore reports whether the manifest is what runs, apart from a request of `sluice restore`.
func asksOnlyForRestore(c *engine.Context) bool {
	old, asked := c.State.Current, c.Spec().Nonces
	asked.RestoreRequest = old.Nonces.RestoreRequest
	return inspect.RestoreRequested(c) && old.Revision == c.Spec().Revision && old.Nonces == asked
}

// awaitStateToStartFrom is done when a first deploy has state to start from, or when the state that a restore request names has been checked.
// It returns the problem if that state cannot be read.
func awaitStateToStartFrom(c *engine.Context) (problem string, pending *engine.Result) {
	switch {
	case c.Spec().Suspend:
	case c.State.Current == nil:
		_, pending = gate.ChooseRollout(c)
	case restore.Choose(gate.RolloutFacts(c)).Next == restore.Check:
		return gate.CheckRequest(c)
	}
	return "", pending
}
