package autoscale

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

const (
	// A step that has brought clearGain of the capacity that was expected is judged at once.
	// Any other gets shortestCheck, and up to longestCheck while the capacity is still rising.
	clearGain                   = 0.5
	shortestCheck, longestCheck = 3 * time.Minute, 15 * time.Minute
	// firstLimit is how long a size that has done no good is avoided. The time doubles with each repeat, up to a day.
	firstLimit = time.Hour
	// changedCapacity is the difference in a vertex's capacity that lifts its limit.
	changedCapacity = 0.3
	// uneven is the skew at which a step that bought nothing is blamed on a hot key.
	uneven = 1.5
)

// Review judges the last step, and forgets the limits that no longer hold. It returns what it has found against the step, or "".
func Review(f Facts) string {
	if f.Load.Missing != "" {
		return ""
	}
	g := newGraph(f)
	g.forgetLimits()
	step := f.State.LastStep()
	if step.Result != model.StepChecking {
		return ""
	}
	undoes := f.Policy.OnIneffective == model.UndoIneffective
	var finding string
	doubtful := g.doubtful(step)
	if undoes && slices.ContainsFunc(doubtful, g.tooEarlyToJudge) {
		return ""
	}
	step.Result = model.StepDone
	for _, v := range doubtful {
		change := changeOf(step, v.ID)
		if gain(change, v.Capacity) >= f.Policy.EffectivenessThreshold {
			continue
		}
		if v.obstacle = model.Throttled; keySkew(v.VertexLoad) >= uneven {
			v.obstacle = model.HotKey
		}
		switch step.Result = model.StepIneffective; f.Policy.OnIneffective {
		case model.UndoIneffective:
			addLimit(f.State, model.ScalingLimit{ID: v.ID, AtMost: change.From, Why: v.obstacle, Capacity: change.Capacity}, f.Now, firstLimit)
		case model.BlockIneffective:
			addLimit(f.State, model.ScalingLimit{ID: v.ID, AtMost: change.To, Why: v.obstacle, Capacity: v.Capacity}, f.Now, f.Policy.HistoryAge)
		case model.ReportIneffective:
		}
		finding = fmt.Sprintf("growing from %d to %d subtasks has taken the capacity from %.0f to %.0f records a second: %s",
			change.From, change.To, change.Capacity, v.Capacity, v.explain())
	}
	return finding
}

// doubtful returns the vertices that have grown in the step without a clear gain.
func (g graph) doubtful(step *model.ScalingStep) []*vertex {
	pool, undoes := g.Policy.TaskManagers, g.Policy.OnIneffective == model.UndoIneffective
	// Subtasks that share a TaskManager share its processors, so only the next TaskManager shows whether growth helps.
	if undoes && !pool.Shared && pool.AddedBy != model.ByNobody && pool.For(step.FromSlots) == pool.For(step.ToSlots) && step.ToSlots > step.FromSlots {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(g.vertices), func(v *vertex) bool {
		change := changeOf(step, v.ID)
		grown := change.To > change.From && change.To == v.Parallelism && change.Capacity > 0 && v.Rate > 0
		return !grown || gain(change, v.Capacity) >= max(clearGain, g.Policy.EffectivenessThreshold) || undoes && v.Utilization <= g.Policy.Utilization.Max
	})
}

func (g graph) tooEarlyToJudge(v *vertex) bool {
	return g.Load.Covered < shortestCheck || v.Warming && g.Load.Covered < longestCheck
}

// gain returns the share that a vertex has got of the capacity that its new subtasks should have added.
func gain(change model.VertexChange, capacity float64) float64 {
	return (capacity/change.Capacity - 1) / (float64(change.To)/float64(change.From) - 1)
}

func (g graph) forgetLimits() {
	g.State.Limits = slices.DeleteFunc(g.State.Limits, func(limit model.ScalingLimit) bool {
		v := g.byID[limit.ID]
		if v == nil || g.Now.Sub(limit.Until) > 24*time.Hour {
			return true
		}
		return limit.Capacity > 0 && v.Parallelism == limit.AtMost && v.Rate > 0 && v.Margin < changedCapacity && math.Abs(v.Capacity/limit.Capacity-1) > changedCapacity
	})
	if len(g.State.Limits) == 0 {
		g.State.Limits = nil
	}
}

func addLimit(s *model.Autoscaler, limit model.ScalingLimit, now time.Time, first time.Duration) {
	if i := slices.IndexFunc(s.Limits, func(earlier model.ScalingLimit) bool { return earlier.ID == limit.ID }); i >= 0 {
		limit.Repeats = s.Limits[i].Repeats + 1
		s.Limits = slices.Delete(s.Limits, i, i+1)
	}
	limit.Until = now.Add(max(min(first<<min(limit.Repeats, 5), 24*time.Hour), first))
	s.Limits = append(s.Limits, limit)
}

// Blame records that the job fails since the last step, so that the step is undone and not made again soon.
func Blame(s *model.Autoscaler, now time.Time) {
	s.LastStep().Result = model.StepHarmful
	Avoid(s, now, firstLimit)
}

// Avoid keeps each vertex of the last step from moving in that direction again, for at least the given time.
func Avoid(s *model.Autoscaler, now time.Time, least time.Duration) {
	for _, change := range s.LastStep().Changes {
		limit := model.ScalingLimit{ID: change.ID, AtLeast: change.From, Why: model.JobFailedAtSize}
		if change.To > change.From {
			limit.AtLeast, limit.AtMost = 0, change.From
		}
		addLimit(s, limit, now, least)
	}
}

// undo plans the way back from a step that has done harm, or no good.
func undo(f Facts) (_ Plan, due bool) {
	last := f.State.LastStep()
	verdict, reason := model.ScaleDown, "the last step has bought nothing, and is undone"
	switch {
	case last.Result == model.StepHarmful:
		reason = "the job fails since the last step, which is undone"
	case last.Result != model.StepIneffective || f.Policy.OnIneffective != model.UndoIneffective:
		return Plan{}, false
	}
	if last.Kind == model.StepDown {
		verdict = model.ScaleUp
	}
	step, sizes := model.ScalingStep{At: f.Now, Kind: model.StepBack, FromSlots: last.ToSlots, ToSlots: last.FromSlots, FromMemory: f.Running.Memory}, f.Running.Vertices.Map()
	for _, change := range last.Changes {
		sizes[change.ID] = change.From
		step.Changes = append(step.Changes, model.VertexChange{ID: change.ID, From: change.To, To: change.From})
	}
	wanted := model.Autoscaled{Vertices: model.VerticesOf(sizes), Slots: last.FromSlots, Memory: last.FromMemory}
	return Plan{Advice: model.Advice{Verdict: verdict, Reason: reason, Sizes: wanted.Vertices, Slots: wanted.Slots}, Step: step, Wanted: wanted, Cause: whyIneffective(f)}, true
}

// whyIneffective names the cause while the step is undone, which back pressure can stretch to minutes.
func whyIneffective(f Facts) string {
	last := f.State.LastStep()
	if last.Result != model.StepIneffective {
		return ""
	}
	for _, limit := range f.State.Limits {
		i := slices.IndexFunc(f.Load.Vertices, func(v model.VertexLoad) bool { return v.ID == limit.ID })
		if i >= 0 && limit.AtMost > 0 && limit.AtMost == changeOf(last, limit.ID).From {
			return (&vertex{VertexLoad: f.Load.Vertices[i], obstacle: limit.Why}).explain()
		}
	}
	return ""
}
