package application

import (
	"maps"
	"slices"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/internal/model"
)

// chooseSizes is done when the target has a parallelism for each vertex that the job can reach without being stopped.
func chooseSizes(c *engine.Context, observed model.ObservedSizes) *engine.Result {
	old, target := c.State.Current, c.State.Target
	job, stateful := old.Job, !inspect.Stateless(c, old)
	switch inMemory := job.Counters.Checkpoint.Exists() && job.Counters.Checkpoint.Path == ""; {
	case observed.Fixed, job.Mode == model.Batch:
		return upgradeInstead(c, "it does not run under the adaptive scheduler")
	case observed.Required == "" || observed.Limits == "" || !job.Checkpointing.Known:
		return engine.Wait("asking for the vertices of job %s", job.ID)
	case !job.TasksRun():
		return upgradeInstead(c, "%s", inspect.WhyNotRunning(c, old))
	case stateful && job.Checkpointing.Interval == 0:
		return upgradeInstead(c, "it takes no checkpoints")
	case stateful && target.TaskManagers != old.TaskManagers && (!job.Checkpointing.KeptOnFailure || inMemory):
		// This holds for growth too, because the added TaskManagers are removed if the rescale is given up.
		return upgradeInstead(c, "removing a TaskManager could fail it, and its checkpoints would not outlive that")
	}
	if job.Sizing.Required == "" {
		job.Sizing.Required, job.Sizing.Following = observed.Required, old.Following(observed.Required)
	}

	wanted, pending := sizesInCode(c)
	if pending != nil {
		return pending
	}
	overrides, limits := target.Overrides().Map(), observed.Limits.Map()
	for _, id := range slices.Sorted(maps.Keys(wanted)) {
		if override, set := overrides[id]; set {
			wanted[id] = override
		}
		// Flink checks a request against the maximum parallelism that it computed at launch. The maximum in the restored state can be lower.
		if limit := limits[id]; limit > 0 && wanted[id] > limit {
			return upgradeInstead(c, "vertex %s is to have a parallelism of %d, and its maximum is %d", id, wanted[id], limit)
		}
		if counters := old.Counters; target.TaskManagers > 0 && counters.TaskManagers > 0 && wanted[id] > counters.Slots/counters.TaskManagers*target.TaskManagers {
			return upgradeInstead(c, "vertex %s is to have a parallelism of %d, for which there would be too few slots", id, wanted[id])
		}
	}
	target.Resize.Wanted = model.VerticesOf(wanted)
	return nil
}

// sizesInCode returns the parallelism that main() would give each of the job's vertices at the target's parallelism.
func sizesInCode(c *engine.Context) (map[string]int32, *engine.Result) {
	old, target := c.State.Current, c.State.Target
	sizing := old.Job.Sizing
	sizes := sizing.Required.Map()
	switch {
	case old.Parallelism == target.Parallelism, target.Autoscaled.Vertices.Covers(sizing.Required):
		return sizes, nil
	case old.Cluster.Launch == model.LaunchByREST && (c.Spec().Preflight != model.PreflightNone || old.Cluster.OnSessionCluster()):
		return planVertices(c)
	case sizing.Following == "":
		return nil, upgradeInstead(c, "Sluice cannot tell which vertices to rescale, as the job started at a parallelism of 1 or no vertex has the job's parallelism")
	}
	for id := range sizing.Following.Map() {
		sizes[id] = target.Parallelism
	}
	return sizes, nil
}

func planVerticesEffect(v *model.Version) model.Effect {
	return model.Effect{Action: model.PlanVertices, Cluster: v.Cluster, Revision: v.Revision, ID: v.Revision}
}

func planVertices(c *engine.Context) (map[string]int32, *engine.Result) {
	old, target := c.State.Current, c.State.Target
	plan := planVerticesEffect(target)
	switch outcome, required := c.KeepOutcome(plan), old.Job.Sizing.Required; {
	case engine.FailedForGood(outcome):
		return nil, upgradeInstead(c, "%s", outcome.Error)
	case !engine.Succeeded(outcome):
		c.Do(plan)
		return nil, engine.Wait("running main() of revision %s without starting a job", target.Revision)
	case !outcome.Vertices.Covers(required) || !required.Covers(outcome.Vertices):
		return nil, upgradeInstead(c, "at a parallelism of %d it has other vertices", target.Parallelism)
	default:
		return outcome.Vertices.Map(), nil
	}
}
