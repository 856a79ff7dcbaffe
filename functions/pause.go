package functions

import (
	"cmp"
	"strings"

	"github.com/sluice-operator/sluice/internal/model"
)

// pausing notes whether Sluice is to keep its hands off.
func (t *turn) pausing() bool {
	switch s := t.state; {
	case t.spec.Paused && !s.Paused:
		t.warn(reasonPaused, "Sluice only watches, until the annotation %s is removed", model.PauseAnnotation)
	case !t.spec.Paused && s.Paused:
		t.tell(reasonUnpaused, "Sluice acts again")
		t.renewDeadlines()
	}
	t.state.Paused = t.spec.Paused
	return t.spec.Paused
}

// renewDeadlines keeps a pause from failing the rollout that it has held up.
func (t *turn) renewDeadlines() {
	s := t.state
	if s.Phase.Settled() {
		return
	}
	s.Since = t.now
	if target := s.Target; target != nil {
		if target.Since = t.now; target.Job.Launched() && !target.Job.Ran {
			// A search goes by the job's start, and would pass over what it has stored during the pause.
			target.Job.StartedAt, target.Job.LaunchedAt = cmp.Or(target.Job.StartedAt, target.Job.LaunchedAt), t.now
		}
		if s.Phase == model.Savepointing && t.keepsOld() {
			// The old job has run on since any savepoint that it took.
			forgetSavepoint(s.Current)
		}
	}
	if s.Pair.Next != nil {
		s.Pair.Next.Since = t.now
	}
	if s.Pair.Token != "" {
		// The active side has run on since any savepoint that answers the old token.
		s.Pair.Token = t.newID()
	}
}

// outrun reports a blue/green target that a pause has kept from starting, while the old job ran on past the state that it gave.
func (t *turn) outrun() bool {
	job := t.state.Target.Job
	if !t.before.Paused || !t.keepsOld() || job.Launched() || !job.From.Exists() {
		return false
	}
	old := t.state.Current.Job
	return job.From.Path == old.Savepoint.Taken.Path || job.From.Kind == model.FromCheckpoint && strings.Contains(job.From.Path, old.ID)
}

// standBy records what was seen.
func (t *turn) standBy() model.Decision {
	t.stamp()
	return model.Decision{State: *t.state, Notices: t.notices, After: t.spec.Timing.Poll}
}

// awaitUnpaused holds a pair back while its active side is paused, as that would run on beside its successor.
func (t *turn) awaitUnpaused() *verdict {
	active := t.state.Pair.Active
	switch child := t.child(active); {
	case child == nil || !child.Paused:
		return nil
	case !t.elapsed(t.state.Since, t.spec.Timing.Progress):
		return wait("waiting for the pause of the %s side to end", active.Colour)
	case t.chosen():
		t.lapseChoice("the " + string(active.Colour) + " side is paused")
		return new(t.pairRest())
	default:
		return stall(model.StallPodsRemain, "the "+string(active.Colour)+" side is paused, and cannot be replaced", "End that with `sluice unpause`")
	}
}
