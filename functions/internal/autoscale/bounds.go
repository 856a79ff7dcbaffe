package autoscale

import (
	"math"

	"github.com/sluice-operator/sluice/internal/model"
)

const (
	// hotSkew is how much busier than the average a subtask has to be for a hot key to be assumed before any step has shown it.
	hotSkew = 2
	// worthwhile is the least factor of capacity for which a vertex with a hot key grows.
	worthwhile = 1.25
)

// bound sets the sizes between which a vertex may move.
func (g graph) bound(v *vertex) {
	v.least, v.most = min(g.Policy.MinParallelism, v.Parallelism), math.MaxInt32
	atMost := func(most int32, obstacle model.Obstacle) {
		if most = max(most, v.Parallelism); most < v.most {
			v.most, v.obstacle = most, obstacle
		}
	}
	if !g.movable(v) {
		v.least = v.Parallelism
		atMost(v.Parallelism, model.Excluded)
	}
	for _, limit := range g.State.Limits {
		if limit.ID != v.ID || !g.Now.Before(limit.Until) {
			continue
		}
		if v.least = max(v.least, min(limit.AtLeast, v.Parallelism)); limit.AtMost > 0 {
			atMost(limit.AtMost, limit.Why)
		}
	}
	if v.Partitions > 0 {
		atMost(v.Partitions, model.TooFewPartitions)
	}
	if most, hot := usefulSize(v.VertexLoad); hot && g.Policy.OnIneffective == model.UndoIneffective {
		atMost(most, model.HotKey)
	}
	atMost(v.MaxParallelism, model.TooFewKeyGroups)
	atMost(g.Policy.MaxParallelism, model.AtMaxParallelism)
	if g.State.LastStep().Result == model.StepChecking {
		// Another step would end the check, and the job is as slow as the vertex in doubt anyway.
		atMost(v.Parallelism, "")
	}
}

// keySkew returns the part of a vertex's skew that the uneven spread of its partitions or key groups does not explain.
func keySkew(v model.VertexLoad) float64 {
	switch shards := v.Shards(); {
	case shards > 0:
		return v.Skew * float64(shards) / float64(busiest(shards, v.Parallelism)*v.Parallelism)
	case len(v.Inputs) == 0:
		return v.Skew // The source does not tell how many splits it has.
	default:
		return 1
	}
}

// usefulSize returns the size beyond which a vertex with a hot key gains little. One subtask has that key, and its share of the rest.
func usefulSize(v model.VertexLoad) (size int32, hot bool) {
	skew := keySkew(v)
	if skew < hotSkew {
		return 0, false
	}
	key := min((skew-1)/float64(max(v.Parallelism-1, 1)), 1)
	share := func(size int32) float64 { return key + (1-key)/float64(size) }
	// At this size the vertex has four fifths of the capacity that any size could give it.
	if size = roundUp(4 * (1 - key) / key); share(v.Parallelism) < worthwhile*share(size) {
		size = v.Parallelism
	}
	return size, true
}

func changeOf(step *model.ScalingStep, id string) model.VertexChange {
	for _, change := range step.Changes {
		if change.ID == id {
			return change
		}
	}
	return model.VertexChange{}
}
