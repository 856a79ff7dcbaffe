package functions

import (
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/triggers"
	"github.com/sluice-operator/sluice/internal/model"
)

// HasObserved reports whether a step has observed the manifest, including its annotations, which do not change the generation.
func HasObserved(spec model.Intent, state *model.State) bool {
	observed := func(asked, recorded string) bool { return asked == "" || asked == recorded || state.Invalid != "" }
	return state.Describes(spec) && observed(spec.Nonces.Token, state.Nonces.Token) &&
		(observed(spec.Nonces.RestoreRequest, state.Nonces.RestoreRequest) || state.Used.Has(model.FromAnnotation, spec.Nonces.RestoreRequest))
}

// HasBegun reports whether a step has observed the manifest and begun any rollout that it asks for.
// Until then, the state's conditions describe an earlier manifest.
func HasBegun(spec model.Intent, state model.State) bool {
	switch {
	case !HasObserved(spec, &state):
		return false
	case !state.Phase.Settled(), state.Phase == model.DualRunning:
		return true
	}
	c := withSpecObserved(spec, state)
	withdrawn := state.Phase == model.DeployFailed && state.Declined != nil && state.Declined.RestoreRequested && !inspect.Declined(c)
	return !withdrawn && !rolloutDue(c)
}

// GivenUp reports whether the deploy that a manifest asks for has failed, and will not be tried again unless the manifest changes.
func GivenUp(spec model.Intent, state model.State) bool {
	c := withSpecObserved(spec, state)
	return inspect.Declined(c) && state.Declined.Key != "" || state.Phase == model.Failed && state.Machine != model.SnapshotMachine && !rolloutDue(c)
}

func withSpecObserved(spec model.Intent, state model.State) *engine.Context {
	return triggers.ObserveSpec(engine.Begin(model.Input{Spec: spec, State: state, Now: state.UpdatedAt}))
}

func rolloutDue(c *engine.Context) bool {
	due := machines[c.State.Machine].RolloutDue
	return due != nil && due(c)
}
