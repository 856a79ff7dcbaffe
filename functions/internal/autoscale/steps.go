package autoscale

import (
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

const (
	// reversal is the time within which growth shows that a scale-down was premature.
	reversal = 30 * time.Minute
	// maxSteps and maxChanges keep the status small, whatever the manifest asks for.
	maxSteps, maxChanges = 20, 300
)

// Begin records a plan as the step that is under way.
func Begin(f Facts, plan Plan) {
	s, last := f.State, *f.State.LastStep()
	switch {
	case plan.Step.Kind == model.StepUp && last.Kind == model.StepDown && last.Result == model.StepDone && f.Now.Sub(last.At) < reversal:
		s.Reversals, s.ReversedAt = s.Reversals+1, f.Now
	case f.Now.Sub(s.ReversedAt) > 24*time.Hour:
		s.Reversals, s.ReversedAt = 0, time.Time{}
	}
	if last.Result == model.StepChecking {
		s.LastStep().Result = model.StepDone // Only a step that follows a vertex's new id gets here.
	}
	plan.Step.Result = model.StepRescaling
	s.Wanted, s.Steps, s.Count = &plan.Wanted, Recent(append(s.Steps, plan.Step), f.Policy, f.Now), s.Count+1
	noteNames(f, f.Running.Vertices.With(plan.Wanted.Vertices))
}

// Recent returns the steps that the policy keeps: the last, and those that are among the latest of one of their vertices.
func Recent(steps []model.ScalingStep, policy *model.AutoscalerPolicy, now time.Time) (kept []model.ScalingStep) {
	later, changes := map[string]int32{}, 0
	for _, step := range slices.Backward(steps) {
		needed := slices.ContainsFunc(step.Changes, func(c model.VertexChange) bool { return later[c.ID] < policy.HistoryCount })
		if len(kept) > 0 && (!needed || now.Sub(step.At) > policy.HistoryAge || len(kept) == maxSteps || changes+len(step.Changes) > maxChanges) {
			continue
		}
		for _, change := range step.Changes {
			later[change.ID]++
		}
		kept, changes = append(kept, step), changes+len(step.Changes)
	}
	slices.Reverse(kept)
	return kept
}

// Cut fits the step that is under way into fewer slots. It reports false if that leaves nothing of its growth.
func Cut(s *model.Autoscaler, slots int32) bool {
	step := s.LastStep()
	if slots <= step.FromSlots || slots >= step.ToSlots {
		return false
	}
	widest := slices.MaxFunc(step.Changes, func(a, b model.VertexChange) int { return int(a.To - b.To) }).To
	sizes := s.Wanted.Vertices.Map()
	for i, change := range step.Changes {
		step.Changes[i].To = min(change.To, max(change.From, widest-(step.ToSlots-slots)))
		sizes[change.ID] = step.Changes[i].To
	}
	step.ToSlots, s.Wanted.Slots, s.Wanted.Vertices = slots, slots, model.VerticesOf(sizes)
	return true
}
