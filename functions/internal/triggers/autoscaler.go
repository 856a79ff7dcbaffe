package triggers

import (
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/internal/model"
)

// observeAutoscaler follows the edits of a valid manifest that concern the autoscaler. It returns the spec with the scheduler that the job has.
func observeAutoscaler(c *engine.Context) model.Intent {
	s, spec := c.State, c.Spec()
	autoscaler, policy := &s.Autoscaler, spec.Autoscaler
	switch {
	case spec.SessionClusterMissing:
		return spec
	case policy == nil:
		*autoscaler = model.Autoscaler{}
		return spec
	case s.Current == nil:
		autoscaler.On, autoscaler.ResetNonce, autoscaler.Names = true, policy.ResetNonce, spec.InheritedSizes.Names
		return spec
	case !autoscaler.On:
		autoscaler.ResetNonce = policy.ResetNonce
	case model.IsNewNonce(policy.ResetNonce, autoscaler.ResetNonce):
		*autoscaler = model.Autoscaler{ResetNonce: policy.ResetNonce, Wanted: &model.Autoscaled{}}
	}
	if autoscaler.On = true; s.Target == nil {
		settleWanted(c)
	}
	if policy.Overrides == model.OverridesAddScheduler {
		spec.AdaptiveScheduler, spec.Adaptive = inspect.Autoscaled(c).Vertices != "", s.Current.Cluster.Autoscaled.Vertices != ""
	}
	return spec
}

// settleWanted drops sizes that the job has or cannot get, and gives an excluded vertex the size that the manifest names for it.
func settleWanted(c *engine.Context) {
	autoscaler, running := &c.State.Autoscaler, c.State.Current.Autoscaled
	switch why := rollout.WhyNoUpgrade(c); {
	case autoscaler.Stepping() && why != "":
		rollout.GiveUpStep(c, "it takes an upgrade, and "+why)
	case autoscaler.Stepping() && *autoscaler.Wanted == running && inspect.Job(c, c.State.Current).Live():
		rollout.GiveUpStep(c, "the job was started with these sizes, and Flink has not applied them")
	case autoscaler.Stepping() && *autoscaler.Wanted == running:
		autoscaler.LastStep().Result, autoscaler.Wanted = model.StepDone, nil
	case autoscaler.Wanted != nil && *autoscaler.Wanted == running:
		autoscaler.Wanted = nil
	}
	if autoscaler.Wanted != nil || len(c.Spec().Autoscaler.ExcludedVertices) == 0 {
		return
	}
	wanted, sizes, own := running, running.Vertices.Map(), c.Spec().Vertices.Map()
	for _, id := range c.Spec().Autoscaler.ExcludedVertices {
		if sizes[id] != 0 && own[id] != 0 {
			sizes[id], wanted.Slots = own[id], max(wanted.Slots, own[id])
		}
	}
	if wanted.Vertices = model.VerticesOf(sizes); wanted != running {
		autoscaler.Wanted = &wanted
	}
}
