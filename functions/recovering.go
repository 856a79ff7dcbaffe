package functions

import (
	"github.com/sluice-operator/sluice/internal/model"
)

// recovering fences a job that is lost or gives no savepoint, and finds its
// newest state: for the target if there is one, and otherwise to resume it.
func recovering(t *turn) verdict {
	s := t.state
	if s.Target == nil {
		if pending := t.resumeCurrent(); pending != nil {
			return *pending
		}
		return t.rest()
	}

	if working(s.Current) && !t.interrupted(s.Current) {
		// It has come to run after all, and so is owed a savepoint.
		t.dropTarget()
		return t.update()
	}
	if pending := t.settle(s.Current); pending != nil {
		return *pending
	}
	d, pending := t.choose(t.rolloutFacts)
	switch {
	case pending == nil:
		return t.handOver(d)
	case pending.stall == model.StallModeRequired, pending.stall != "" && t.superseded():
		t.dropTarget()
		return t.update()
	case pending.stall == model.StallStateNotFound && s.Target.Suspend && t.spec.CleanUp.Cancelled != "":
		// A cancellation that has a clean-up to follow it ends. The search goes on when the job is asked for again.
		return t.suspend()
	default:
		return *pending
	}
}

// resumeCurrent is done when the current version has its job back. A new
// revision is heard unless the job is just about to run, with state that is still wanted: it may be the remedy.
func (t *turn) resumeCurrent() *verdict {
	current := t.state.Current
	starting := current != nil && current.Job.Live() && !t.interrupted(current) && t.before.Stall == "" && !t.overruled(current)
	if t.wanted() && !starting {
		return new(t.update())
	}
	if current == nil || !t.canGoBack() {
		return nil
	}
	return t.bringUp(current)
}
