package autoscale

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sluice-operator/sluice/internal/model"
)

func (v *vertex) String() string { return fmt.Sprintf("vertex %.8s (%s)", v.ID, v.Name) }

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// explain puts the vertex's obstacle into words.
func (v *vertex) explain() string {
	switch v.obstacle {
	case model.HotKey:
		return fmt.Sprintf("%s has a hot key or a hot partition, which more subtasks cannot share", v)
	case model.Throttled:
		return fmt.Sprintf("%s is throttled: more subtasks have not made it faster, so it probably waits for a system outside Flink", v)
	case model.TooFewPartitions:
		return fmt.Sprintf("%s needs more subtasks than its source has partitions", v)
	case model.TooFewKeyGroups:
		return fmt.Sprintf("%s has reached its maximum parallelism of %d, which its state or its code fixes", v, v.most)
	case model.AtMaxParallelism:
		return fmt.Sprintf("%s has reached job.autoscaler.vertex.max-parallelism", v)
	case model.Unaligned:
		return fmt.Sprintf("%s has no larger size that spreads its partitions or key groups evenly", v)
	case model.Excluded:
		return fmt.Sprintf("%s is in job.autoscaler.vertex.exclude.ids", v)
	case model.JobFailedAtSize:
		return fmt.Sprintf("the job failed, or did not start, when %s was larger", v)
	case model.QuotaReached:
		return fmt.Sprintf("%s needs more TaskManagers than the quota or the nodes have room for", v)
	default:
		return fmt.Sprintf("%s needs more slots than the cluster has, and the number of TaskManagers is fixed", v)
	}
}

func (g graph) whyGrow() string {
	v := g.vertices[slices.IndexFunc(g.vertices, func(v *vertex) bool { return v.overloaded && v.size > v.Parallelism })]
	switch most := g.Policy.Utilization.Max; {
	case v.Utilization > most:
		return fmt.Sprintf("the demand on %s is %s of its capacity", v, percent(v.Utilization))
	case v.Soon > most:
		return fmt.Sprintf("the demand on %s is about to reach %s of its capacity, going by the last two days", v, percent(v.Soon))
	default:
		return fmt.Sprintf("%s would take too long to work off a lag of %.0f records", v, v.Lag)
	}
}

func (g graph) whyShrink() string {
	i := slices.IndexFunc(g.vertices, func(v *vertex) bool { return v.underloaded && v.size < v.Parallelism })
	if i < 0 {
		return "the cluster has TaskManagers that the job does not use"
	}
	return fmt.Sprintf("%s has used at most %s of its capacity for %s", g.vertices[i], percent(g.vertices[i].Peak), g.State.ScaleDownDelay(g.Policy))
}

// Report lists a step's changes in the form of Apache's ScalingReport, which users' tools parse.
func Report(step model.ScalingStep, load *model.Load) string {
	const most = 8
	var entries []string
	for _, change := range step.Changes[:min(len(step.Changes), most)] {
		var demand float64
		if i := slices.IndexFunc(load.Vertices, func(v model.VertexLoad) bool { return v.ID == change.ID }); i >= 0 {
			demand, change.Capacity = load.Vertices[i].Demand, load.Vertices[i].Capacity
		}
		entries = append(entries, fmt.Sprintf("{ Vertex ID %s | Parallelism %d -> %d | Processing capacity %.2f -> %.2f | Target data rate %.2f}",
			change.ID, change.From, change.To, change.Capacity, change.Capacity*float64(change.To)/float64(change.From), demand))
	}
	if rest := len(step.Changes) - most; rest > 0 {
		entries = append(entries, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(entries, " ")
}
