// Package functions decides what happens next to a resource, with one pure function for each phase.
//
// [Decide] takes the manifest's intent, the stored state and what was observed, and returns the next state and the effects to perform.
// It does no I/O and reads no clock, so a decision can be replayed from its input.
//
// Each state machine is a package below this one, with one file for each phase. The machines share the packages in internal.
// From the lowest, these are engine, restore, autoscale, inspect, clusters, gate, snapshots, jobs, rollout, triggers, adopt, converge and health,
// and each imports only lower ones. Start reading at [engine.Result].
//
// The package is not a public API. It exports only what Sluice's other packages need.
package functions

import (
	"github.com/sluice-operator/sluice/functions/internal/adopt"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/health"
	"github.com/sluice-operator/sluice/functions/internal/jobs"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/functions/internal/triggers"
	"github.com/sluice-operator/sluice/internal/model"
)

// Decide makes at most one transition. It does not change its input.
func Decide(in model.Input) model.Decision {
	c := engine.Begin(in)
	for _, v := range c.State.Versions() {
		jobs.Track(c, v)
	}
	if triggers.ObservePause(c) {
		health.Record(c, engine.Result{Stall: c.State.Stall})
		return c.ConcludePaused()
	}
	c = triggers.ObserveSpec(c)

	machine := machines[c.State.Machine]
	var result engine.Result
	if c.Spec().Deleting && c.State.Phase != model.Deleting && !adopt.InProgress(c) {
		result = rollout.StartDeleting(c)
	} else {
		result = machine.Handle(c)
	}
	if result.Next != "" && !machine.Allows(c.State.Phase, result.Next) {
		// The transition goes ahead, because a mistake in a list of edges should not leave the resource stuck.
		c.Warn(engine.ReasonUnexpectedTransition, "the phase %s is not expected to lead to %s, which is a bug in Sluice", c.State.Phase, result.Next)
	}
	if machine.Converge != nil {
		machine.Converge(c, result.Next)
	}
	gate.RecordLastState(c)
	health.Record(c, result)
	return c.Conclude(result)
}
