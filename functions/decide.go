// Package functions holds one pure function for each phase of a resource.
//
// A function is given the manifest's intent, the stored state and what was
// observed, and answers with the next state and the effects to perform. It does
// no I/O and reads no clock, so any decision can be repeated from its input.
//
// The package is no offered API: what it exports is for Sluice's other packages.
package functions

import (
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// Decide makes at most one transition. It does not change its input.
func Decide(in model.Input) model.Decision {
	t := begin(in)
	for _, v := range t.state.Versions() {
		t.track(v)
	}
	if t.pausing() {
		return t.standBy()
	}
	t.hear()

	m := machines[t.state.Machine]
	v := t.judge(m)
	m.keepHouse(t, v.next)
	if record, owed := t.recordEffect(); owed {
		t.do(record)
	}
	return t.conclude(t.backOff(v))
}

// judge calls the phase's function, unless something comes before every phase.
func (t *turn) judge(m machine) verdict {
	if t.state.Phase != model.Deleting {
		if t.spec.Deleting && !t.adopting() {
			return startDeleting(t)
		}
		if pending := t.vacate(); pending != nil {
			return *pending
		}
	}
	v := m.phases[t.state.Phase](t)
	if t.state.Machine == model.Application && (t.state.Phase.Settled() || v.stall != "" && !t.spec.Deleting) && v.next == "" && t.asked() {
		if pending := t.awaitMode(); pending != nil {
			if pending.reason = v.reason + "; " + pending.reason; t.state.Request.Pending() {
				t.alarm = time.Second // A stall is looked at rarely, and a user waits for this savepoint.
			}
			return *pending
		}
	}
	return v
}

func (t *turn) conclude(v verdict) model.Decision {
	s := t.state
	if v.next != "" {
		s.Phase, s.Since = v.next, t.now
		t.notices = append(t.notices, model.Notice{Reason: v.event, Message: v.reason, Warning: v.warning})
	}
	s.Reason, s.Stall, s.Unsettled = v.reason, v.stall, v.unsettled
	if v.stall != "" {
		s.Reason += ". " + v.wayOut
		if v.stall != t.before.Stall && v.stall != model.StallInvalidSpec {
			t.warn(string(v.stall), "%s", s.Reason)
		}
	}

	t.stamp()
	return model.Decision{State: *s, Effects: t.effects, Notices: t.notices, After: t.pace(v)}
}

// stamp dates the state, or takes back a change that is not worth a write yet.
func (t *turn) stamp() {
	s, due := t.state, t.since(t.before.UpdatedAt) >= t.spec.Timing.Refresh
	if Progressed(&t.before, s) || due && !s.Equal(&t.before) {
		s.UpdatedAt = t.now
	} else {
		*s = t.before.Clone()
	}
}

// Progressed reports whether two states differ in more than counters.
func Progressed(before, after *model.State) bool {
	return !withoutCounters(after).Equal(withoutCounters(before))
}

// withoutCounters strips what is not worth a write of its own. That a job has
// a checkpoint at all is worth one: it rules out a start from older state.
func withoutCounters(s *model.State) *model.State {
	bare := s.Clone()
	bare.UpdatedAt = time.Time{}
	for _, v := range bare.Versions() {
		v.Counters = model.ClusterCounters{}
		if v.Job != nil {
			v.Job.Counters = model.JobCounters{Checkpoint: model.RestorePoint{Kind: v.Job.Counters.Checkpoint.Kind}}
		}
	}
	return &bare
}

// promptly is the shortest wait between two looks.
const promptly = 20 * time.Millisecond

// pace polls quickly after a change, and slower as the wait grows.
func (t *turn) pace(v verdict) time.Duration {
	quiet, slowest := t.since(t.state.UpdatedAt), t.spec.Timing.Poll
	var after time.Duration
	switch {
	case v.next != "":
		return 0
	case v.stall != "", v.woken:
		after = slowest
	case t.state.Phase.Settled() && !v.busy && len(t.effects) == 0:
		after = max(t.since(t.state.Since)/4, time.Second)
	case v.calm:
		after = time.Second
	case v.urgent:
		after = min(max(quiet/16, promptly), time.Second)
	default:
		after = min(max(quiet/16, 200*time.Millisecond), 2*time.Second)
	}
	if t.alarm > 0 {
		after = min(after, t.alarm)
	}
	return min(after, slowest)
}
