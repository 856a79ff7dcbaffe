package inspect

import (
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// NewVersion returns the version that the manifest asks for. It has no cluster yet.
func NewVersion(c *engine.Context) *model.Version {
	spec := c.Spec()
	v := &model.Version{
		Revision: spec.Revision, InPlaceHash: spec.InPlaceHash, TemplateHash: spec.TemplateHash, Key: spec.Key(), Rollout: spec.Rollout, Flink: spec.Flink, Nonces: spec.Nonces,
		Size: spec.Size, StateBackend: spec.StateBackend, Suspend: spec.Suspend,
		TearDown: spec.TearDown, Archives: spec.Archives, Since: c.Now, Cluster: model.Cluster{Retired: true},
		Autoscaling: c.State.Autoscaler.Stepping() && AsksForCurrent(c),
	}
	SetAutoscaled(c, v)
	return v
}

// Policy returns the manifest's restore policy, allowing for a checkpoint folder that main() has set.
func Policy(c *engine.Context) model.RestorePolicy {
	policy := c.Spec().Restore
	policy.NoStorage = policy.NoStorage && c.State.CheckpointFolder == ""
	// A job that works is not traded for an empty or an older one, only because the autoscaler wants another size.
	if Autoscaling(c) && c.State.Current.Job.Live() {
		policy.AllowEmpty, policy.OlderSavepoint, policy.RetrySavepoint = false, false, false
	}
	return policy
}

// Stateless reports whether the next deploy would not resume from the state of the version's job, even if it took a savepoint.
func Stateless(c *engine.Context, v *model.Version) bool {
	policy := Policy(c)
	return policy.Mode == model.UpgradeStateless || policy.Mode == model.UpgradeModeUnset && policy.NoStorage && !restore.HoldsState(policy, v.Job)
}

// DropsState reports whether the next job will not resume from the current job's state.
func DropsState(c *engine.Context) bool {
	return Rewinding(c) || c.Spec().Restore.Mode == model.UpgradeStateless
}

// BeingDeleted reports whether the resource is being deleted.
// A session cluster counts only once it is draining, since it serves its jobs until then.
func BeingDeleted(c *engine.Context) bool {
	return c.Spec().Deleting && (c.State.Machine != model.SessionMachine || c.State.Draining)
}

// FullyCleanedUp reports whether the clean-up policy has removed everything but the resource itself.
func FullyCleanedUp(c *engine.Context) bool {
	s := c.State
	return s.Target == nil && s.Current != nil && s.Current.CleanedUp == model.RemoveEverything
}
