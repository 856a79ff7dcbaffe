package functions

import (
	"strings"

	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// fresh lets a resource without state begin, unless it shows signs of a past:
// starting it afresh could then run its job twice, or without its state.
func fresh(t *turn) verdict {
	record := t.seen.LastState.Record
	switch {
	case t.seen.Heritage != nil && !t.chosen():
		v := t.adopt(t.seen.Heritage)
		if v.stall == model.StallNotAdopted && t.choiceHasLapsed() {
			v.reason += "; the state that was chosen while its workloads ran has lapsed"
		}
		return v
	case len(t.seen.Foreign) > 0:
		// Else the job would start as they go, before the user can name the state that they leave.
		t.forgetChoice()
		t.suspectPast()
		next := "then choose that state with `sluice restore`"
		if t.spec.Restore.OnRecreate == model.RecreateEmpty && !t.seen.Held {
			next = "the job then starts empty, unless sluice.on-recreate is removed first"
		}
		return *t.stallOnForeign("Stop the job with a savepoint, and delete any workloads; " + next)
	case t.chosen() && t.spec.Invalid == "":
		if t.seen.Heritage != nil || t.seen.Held {
			t.suspectPast()
		}
		// Nothing is on record of how the job ended, and its session cluster's pods stay.
		if h := t.seen.Heritage; h != nil && h.End == "" && t.spec.Host != "" && !t.elapsed(t.state.Restore.At, orphanGrace) {
			return *wait("waiting for any tasks of job %s to notice that it has ended", h.JobID)
		}
	case t.choiceHasLapsed():
		return *stall(model.StallUnknownHistory, "the annotation "+model.RestoreAnnotation+" has lapsed, since it was set before Sluice first saw the resource or while other workloads ran",
			"Choose its state again with `sluice restore`, or remove the annotation")
	case t.seen.Held && t.state.Machine == model.Session:
		return *stall(model.StallUnknownHistory, "the resource has a finalizer but no record of its cluster, as after a restore from backup",
			"Start it anew with `sluice restore --empty`, or remove the finalizer")
	case t.seen.Held:
		t.suspectPast()
	}
	if t.spec.Invalid != "" {
		return t.stallOnInvalid()
	}
	// The record may have been brought up to date since any signs were noted.
	if record != nil && !record.Stateless && !t.spec.Child {
		t.inherit(record)
	}
	if past := t.state.Predecessor; past != nil && t.seen.Held {
		past.Restored = true
	}
	// A stall goes on without a gap, in which an alert would clear.
	if d := restore.Choose(t.facts(restore.Deploy)); d.Stall == model.StallUnknownHistory && t.before.Stall == d.Stall && (d.Job == nil || d.Job.Left != nil) {
		return *stall(d.Stall, d.Cause, d.Remedy)
	}
	t.nextAttempt()
	return t.update()
}

func (t *turn) choiceHasLapsed() bool {
	return t.spec.Nonces.Choice != "" && t.spec.Nonces.Choice == t.state.Nonces.Choice && !t.chosen()
}

func (t *turn) stallOnForeign(wayOut string) *verdict {
	return stall(model.StallUnknownHistory, "Sluice has no record of starting "+strings.Join(t.seen.Foreign, ", "), wayOut)
}

func (t *turn) stallOnInvalid() verdict {
	return *stall(model.StallInvalidSpec, t.spec.Invalid, "Correct the spec")
}
