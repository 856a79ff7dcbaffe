package functions

import "github.com/sluice-operator/sluice/internal/model"

// Hears reports whether a step has read the manifest. A request by an annotation does not move its generation.
func Hears(spec model.Intent, state *model.State) bool {
	heard := func(asked, seen string) bool { return asked == "" || asked == seen || state.Invalid != "" }
	return state.Generation == spec.Generation && heard(spec.Nonces.Token, state.Nonces.Token) &&
		(heard(spec.Nonces.Choice, state.Nonces.Choice) || state.Spent.Has(model.FromChoice, spec.Nonces.Choice))
}

// Heeds reports whether any rollout that the manifest asks for has begun too. Until then the state's conditions are those of an earlier one.
func Heeds(spec model.Intent, state model.State) bool {
	return Hears(spec, &state) && (!state.Phase.Settled() || state.Phase == model.DualRunning || !hearing(spec, state).rolloutDue())
}

// GivenUp reports whether what a manifest asks for has failed, and will not be tried again unless it changes.
func GivenUp(spec model.Intent, state model.State) bool {
	t := hearing(spec, state)
	return t.declined() && state.Declined.Key != "" || state.Phase == model.Failed && state.Machine != model.Snapshotter && !t.rolloutDue()
}

func hearing(spec model.Intent, state model.State) *turn {
	t := begin(model.Input{Spec: spec, State: state, Now: state.UpdatedAt})
	t.hear()
	return t
}

func (t *turn) rolloutDue() bool {
	switch active := t.state.Pair.Active; t.state.Machine {
	case model.Application:
		return t.wanted()
	case model.Session:
		return t.sessionWanted()
	case model.Switcher:
		return t.spec.Invalid == "" && !t.declined() && (active == nil || !t.asksFor(active))
	default:
		return false
	}
}

// notePrevious keeps the revision that a request for a rollback returns to: the last other one that ran.
func (t *turn) notePrevious(old string, ran bool, next string) {
	if s := t.state; ran && old != next {
		s.Previous = old
	} else if s.Previous == next {
		s.Previous = ""
	}
}

// spendToken lets the deploy of another revision use a request for a restart up, so that going back to the one that runs restarts nothing.
func (t *turn) spendToken(revision string, nonces *model.Nonces) {
	if revision != t.spec.Revision {
		nonces.Token = t.spec.Nonces.Token
	}
}
