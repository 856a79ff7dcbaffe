// Package autoscale works out the parallelism that each vertex of a job should have, and judges the steps that were made.
//
// It does arithmetic on [Facts] and knows nothing of phases. Most of that arithmetic is in utilizations, where 1 is all that a vertex
// can do at its present size, and in factors, by which that size is multiplied.
package autoscale

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// Facts is all that the autoscaler may know.
type Facts struct {
	Policy *model.AutoscalerPolicy
	Load   *model.Load
	State  *model.Autoscaler
	// Running is what the current version has of the autoscaler, and TaskManagers is how many Sluice runs for it.
	Running      model.Autoscaled
	TaskManagers int32
	Now          time.Time
}

// Plan is an advice with the step that would follow it. The step has no kind if there is nothing to do.
type Plan struct {
	model.Advice
	Step model.ScalingStep
	// Wanted is what the job has after the step.
	Wanted model.Autoscaled
	// Cause names the first obstacle of a vertex that needs more capacity. Its words stay the same for as long as the obstacle does.
	Cause string
}

// Advise changes nothing.
func Advise(f Facts) Plan {
	if plan, due := undo(f); due {
		return plan
	}
	if plan, due := follow(f); due {
		return plan
	}
	if f.Load.Missing != "" {
		return Plan{Advice: model.Advice{Verdict: model.Measuring, Reason: f.Load.Missing}}
	}
	g := newGraph(f)
	g.size()
	switch kind := g.direction(); kind {
	case model.StepUp:
		return g.plan(kind, model.ScaleUp, g.whyGrow())
	case model.StepDown:
		return g.plan(kind, model.ScaleDown, g.whyShrink())
	default:
		return g.stay()
	}
}

// direction settles the sizes, and returns the kind of step that they make, if any.
func (g graph) direction() model.StepKind {
	grows := func(v *vertex) bool { return v.overloaded && v.size > v.Parallelism }
	if !g.mayShrink() {
		for _, v := range g.vertices {
			v.size = max(v.size, v.Parallelism)
		}
	}
	g.cutTo(g.slotLimit())
	if slices.ContainsFunc(g.vertices, grows) {
		g.fillTaskManagers()
		return model.StepUp
	}
	if g.fillTaskManagers(); g.mayShrink() && g.tooLarge() {
		return model.StepDown
	}
	return ""
}

// mayShrink waits for the check of the last step, which another step would end.
func (g graph) mayShrink() bool {
	return g.State.LastStep().Result != model.StepChecking && g.Load.Covered >= g.State.ScaleDownDelay(g.Policy) && !g.hasBacklog(g.Policy.BacklogThreshold)
}

// tooLarge reports whether the sizes are worth a restart. Unless the manifest says when to shrink, they have to free something.
func (g graph) tooLarge() bool {
	shrinks := slices.ContainsFunc(g.vertices, func(v *vertex) bool { return v.underloaded && v.size < v.Parallelism })
	pool, present := g.Policy.TaskManagers, g.slots(parallelismOf)
	switch needed := g.slots(sizeOf); {
	case pool.AddedBy == model.BySluice && g.TaskManagers > pool.For(max(present, needed)):
		return true
	case g.Policy.ScaleDownInterval != nil:
		return shrinks
	case pool.Shared:
		return shrinks && needed < present
	default:
		return shrinks && pool.AddedBy != model.ByNobody && pool.For(needed) < pool.For(present)
	}
}

func (g graph) plan(kind model.StepKind, verdict model.Verdict, reason string) Plan {
	plan := g.advice(verdict, reason)
	plan.Wanted = model.Autoscaled{Vertices: plan.Sizes, Slots: plan.Slots, Memory: g.Running.Memory}
	plan.Step = model.ScalingStep{At: g.Now, Kind: kind, FromSlots: g.slots(parallelismOf), ToSlots: plan.Slots, FromMemory: g.Running.Memory}
	for _, v := range g.vertices {
		if v.size != v.Parallelism {
			plan.Step.Changes = append(plan.Step.Changes, model.VertexChange{ID: v.ID, From: v.Parallelism, To: v.size, Capacity: v.Capacity})
		}
	}
	if g.Policy.MemoryTuning.Enabled && kind != model.StepFollow {
		plan.Wanted.Memory = g.tuneMemory()
	}
	return plan
}

// stay explains why the job keeps its size.
func (g graph) stay() Plan {
	for _, v := range g.vertices {
		v.size = v.Parallelism
	}
	plan, busiest, band := g.advice(model.Balanced, ""), g.bottleneck(), g.Policy.Utilization
	switch delay := g.State.ScaleDownDelay(g.Policy); {
	case plan.Cause != "":
		plan.Verdict, plan.Reason = model.Limited, plan.Cause
	case g.State.LastStep().Result == model.StepChecking:
		plan.Verdict, plan.Reason = model.Measuring, "it has yet to be seen what the last step has bought"
	case busiest.Utilization > band.Max:
		plan.Verdict, plan.Reason = model.Measuring, fmt.Sprintf("%s is at %s of its capacity, which may be noise", busiest, percent(busiest.Utilization))
	case g.hasBacklog(g.Policy.BacklogThreshold):
		plan.Reason = "the job has the capacity to work off its lag"
	case busiest.Utilization < band.Min && (g.Load.Covered < delay || busiest.Peak >= band.Min) && busiest.Parallelism > busiest.least:
		plan.Verdict = model.ScaleDownDelayed
		plan.Reason = fmt.Sprintf("%s is at %s of its capacity, and has not been below %s for %s", busiest, percent(busiest.Utilization), percent(band.Min), delay)
	case busiest.Utilization < band.Min:
		plan.Reason = fmt.Sprintf("%s is at %s of its capacity, but no smaller size would do and free a TaskManager", busiest, percent(busiest.Utilization))
	default:
		plan.Reason = fmt.Sprintf("%s is the busiest, at %s of its capacity", busiest, percent(busiest.Utilization))
	}
	return plan
}

func (g graph) advice(verdict model.Verdict, reason string) Plan {
	plan := Plan{Advice: model.Advice{Verdict: verdict, Reason: reason, Bottleneck: g.bottleneck().ID, Slots: g.slots(sizeOf)}}
	sizes := map[string]int32{}
	for _, v := range g.vertices {
		if sizes[v.ID] = v.size; !v.overloaded || v.size >= v.wanted || v.obstacle == "" {
			continue
		}
		if plan.Obstacles == nil {
			plan.Obstacles, plan.Cause = map[string]model.Obstacle{}, v.explain()
		}
		plan.Obstacles[v.ID] = v.obstacle
	}
	plan.Sizes = model.VerticesOf(sizes)
	return plan
}

func (g graph) bottleneck() *vertex {
	return slices.MaxFunc(g.vertices, func(a, b *vertex) int { return cmp.Compare(a.Utilization, b.Utilization) })
}
