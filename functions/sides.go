package functions

import (
	"slices"

	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// keepSides makes a pair's children and its Ingress match its state.
func (t *turn) keepSides(model.Phase) {
	s, pair := t.state, &t.state.Pair
	if s.Attempt == 0 || t.spec.Deleting {
		return
	}
	// Only the template that failed is sure to be one that the child can be suspended with.
	if t.spec.Invalid != "" && !t.parked(pair.Aborted) || !t.declined() {
		pair.Aborted = nil
	}
	if pair.Aborted != nil && t.child(pair.Aborted) != nil && !t.parked(pair.Aborted) {
		t.do(model.Effect{Action: model.Park, Side: *pair.Aborted})
	}

	serving := slices.DeleteFunc([]*model.Side{pair.Active, pair.Next}, func(side *model.Side) bool { return side == nil })
	for _, side := range serving {
		t.assign(side)
	}
	if len(serving) > 0 {
		t.mirror(serving[0])
		if !slices.Contains(t.seen.Routes, model.ObservedRoute{Colour: serving[0].Colour}) {
			t.do(model.Effect{Action: model.Lead, Side: *serving[0]})
		}
	}
	for _, seen := range t.seen.Sides {
		if !seen.Deleting && !slices.ContainsFunc(pair.Sides(), seen.Is) {
			t.do(model.Effect{Action: model.Dismiss, Side: model.Side{Colour: seen.Colour}})
		}
	}
}

// assign creates a child suspended, so that one that comes late runs no job, and then lets that very child run.
func (t *turn) assign(side *model.Side) {
	if t.spec.Invalid != "" || !t.asksFor(side) {
		return
	}
	// Until a job has run, the path for the first deploy can be corrected.
	if !t.state.Ran {
		if d := restore.Choose(t.facts(restore.Deploy)); d.Next == restore.Start {
			side.From = d.From.Path
		}
	}
	child := t.child(side)
	if child != nil {
		side.UID = child.UID
	}
	taken := slices.ContainsFunc(t.seen.Sides, func(other model.ObservedSide) bool { return other.Colour == side.Colour })
	if child != nil && t.owesTemplate(side, child) || side.UID == "" && !taken {
		t.do(model.Effect{Action: model.Assign, Side: *side})
	}
}

func (t *turn) owesTemplate(side *model.Side, child *model.ObservedSide) bool {
	return t.spec.Invalid == "" && t.asksFor(side) &&
		(child.Held || child.Template != t.spec.Pair.Template || side.Restart != "" && child.Restart != side.Restart)
}

func (t *turn) mirror(side *model.Side) {
	if child := t.child(side); child != nil {
		s := t.state
		if s.Pair.Job = child.Job; child.Ran {
			s.Ran, s.Predecessor = true, nil
		}
		if r := s.Restore; r != nil && child.Ran && (!r.Overrides() || side.Nonces.Redeploy == s.Nonces.Redeploy && side.Nonces.Choice == s.Nonces.Choice) {
			s.Restore = nil
		}
		side.Ran = side.Ran || child.Ready && child.Phase != model.Suspended && t.asksFor(side) && !t.owesTemplate(side, child)
	}
}

func (t *turn) parked(side *model.Side) bool {
	child := t.child(side)
	return child != nil && child.Held
}

// child returns the side's resource, or nil if that is not there or is going.
func (t *turn) child(side *model.Side) *model.ObservedSide {
	for i, seen := range t.seen.Sides {
		if side != nil && seen.Is(side) && !seen.Deleting {
			return &t.seen.Sides[i]
		}
	}
	return nil
}
