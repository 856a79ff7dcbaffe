package inspect

import (
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
)

// Autoscaled returns what the next version is to have of the autoscaler. Sizes pass from one version to the next while it is on.
func Autoscaled(c *engine.Context) model.Autoscaled {
	s, policy := c.State, c.Spec().Autoscaler
	next := c.Spec().InheritedSizes.Autoscaled
	switch {
	case policy == nil && !c.Spec().SessionClusterMissing:
		return model.Autoscaled{}
	case s.Autoscaler.Wanted != nil:
		next = *s.Autoscaler.Wanted
	case s.Current != nil:
		next = s.Current.Autoscaled
	}
	if policy != nil && next.Memory.From != policy.MemoryTuning.Manifest {
		next.Memory = model.TunedMemory{}
	}
	return next
}

// SetAutoscaled gives a version the autoscaler's sizes, and the TaskManagers that those take.
func SetAutoscaled(c *engine.Context, v *model.Version) {
	old, policy := c.State.Current, c.Spec().Autoscaler
	if v.Autoscaled = Autoscaled(c); policy == nil || v.Autoscaled.Slots == 0 || v.TaskManagers == 0 || policy.TaskManagers.AddedBy != model.BySluice {
		return
	}
	// New code may have new vertices, which start at the manifest's size.
	if old == nil || v.TemplateHash != old.TemplateHash {
		v.Autoscaled.Slots = max(v.Autoscaled.Slots, v.TaskManagers*policy.TaskManagers.Slots)
	}
	v.TaskManagers = policy.TaskManagers.For(v.Autoscaled.Slots)
}

// Autoscaling reports whether the target carries out a step of the autoscaler.
func Autoscaling(c *engine.Context) bool { return c.State.Target != nil && c.State.Target.Autoscaling }

// AsksForCurrent reports whether the manifest asks for the current version to run.
func AsksForCurrent(c *engine.Context) bool {
	old, spec := c.State.Current, c.Spec()
	return old != nil && old.Revision == spec.Revision && old.Nonces == spec.Nonces && !spec.Suspend && Job(c, old) != Suspended
}
