package functions

import (
	"maps"
	"slices"

	"github.com/sluice-operator/sluice/internal/model"
)

// chooseSizes is done when the target has a parallelism for each vertex, which the job can take without being stopped.
func (t *turn) chooseSizes(seen model.ObservedSizes) *verdict {
	old, target := t.state.Current, t.state.Target
	job, stateful := old.Job, !t.stateless(old)
	switch inMemory := job.Counters.Checkpoint.Exists() && job.Counters.Checkpoint.Path == ""; {
	case seen.Fixed, job.Mode == model.Batch:
		return t.upgradeInstead("it does not run under the adaptive scheduler")
	case seen.Required == "" || seen.Limits == "" || !job.Checkpointing.Known:
		return wait("asking for the vertices of job %s", job.ID)
	case !tasksRun(job):
		return t.upgradeInstead("%s", t.trouble(old))
	case stateful && job.Checkpointing.Interval == 0:
		return t.upgradeInstead("it takes no checkpoints")
	case stateful && target.TaskManagers != old.TaskManagers && (!job.Checkpointing.KeptOnFailure || inMemory):
		// Those that are added go again, if the rescale is given up.
		return t.upgradeInstead("removing a TaskManager could fail it, and its checkpoints would not outlive that")
	}
	if job.Sizing.Held == "" {
		job.Sizing.Held, job.Sizing.Following = seen.Required, following(old, seen.Required)
	}

	wanted, pending := t.sizesInCode()
	if pending != nil {
		return pending
	}
	overrides, limits := target.Vertices.Map(), seen.Limits.Map()
	for _, id := range slices.Sorted(maps.Keys(wanted)) {
		if override, set := overrides[id]; set {
			wanted[id] = override
		}
		// Flink checks a request against the limit that it worked out at the launch. That of the state can be lower.
		if limit := limits[id]; limit > 0 && wanted[id] > limit {
			return t.upgradeInstead("vertex %s is to have a parallelism of %d, and its maximum is %d", id, wanted[id], limit)
		}
		if c := old.Counters; target.TaskManagers > 0 && c.TaskManagers > 0 && wanted[id] > c.Slots/c.TaskManagers*target.TaskManagers {
			return t.upgradeInstead("vertex %s is to have a parallelism of %d, for which there would be too few slots", id, wanted[id])
		}
	}
	target.Resize.Wanted = model.VerticesOf(wanted)
	return nil
}

// following picks the vertices that have the job's parallelism. At 1 it picks none: so many are fixed at that.
func following(v *model.Version, launched model.Vertices) model.Vertices {
	vertices, overrides := launched.Map(), v.Vertices.Map()
	maps.DeleteFunc(vertices, func(id string, parallelism int32) bool {
		return v.Parallelism == 1 || parallelism != v.Parallelism || overrides[id] != 0
	})
	return model.VerticesOf(vertices)
}

// sizesInCode returns what main() makes of the target's parallelism, for the vertices that the job has.
func (t *turn) sizesInCode() (map[string]int32, *verdict) {
	old, target := t.state.Current, t.state.Target
	sizing, style := old.Job.Sizing, old.Cluster.Style
	sizes := sizing.Held.Map()
	switch {
	case old.Parallelism == target.Parallelism:
		return sizes, nil
	case !style.Embedded && !style.Submitter && (t.spec.Preflight != model.PreflightNone || old.Cluster.Borrowed()):
		return t.survey()
	case sizing.Following == "":
		return nil, t.upgradeInstead("nothing tells which of its vertices follow the parallelism, as it began at 1 or none has it")
	}
	for id := range sizing.Following.Map() {
		sizes[id] = target.Parallelism
	}
	return sizes, nil
}

func surveyOf(v *model.Version) model.Effect {
	return model.Effect{Action: model.Survey, Cluster: v.Cluster, Revision: v.Revision, ID: v.Revision}
}

func (t *turn) survey() (map[string]int32, *verdict) {
	old, target := t.state.Current, t.state.Target
	survey := surveyOf(target)
	switch outcome, held := t.outcome(survey), old.Job.Sizing.Held; {
	case hopeless(outcome):
		return nil, t.upgradeInstead("%s", outcome.Error)
	case !succeeded(outcome):
		t.do(survey)
		return nil, wait("running main() of revision %s without starting a job", target.Revision)
	case !outcome.Vertices.Covers(held) || !held.Covers(outcome.Vertices):
		return nil, t.upgradeInstead("at a parallelism of %d it has other vertices", target.Parallelism)
	default:
		return outcome.Vertices.Map(), nil
	}
}
