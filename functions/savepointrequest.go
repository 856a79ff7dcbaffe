package functions

import (
	"cmp"

	"github.com/sluice-operator/sluice/internal/model"
)

// honourRequest is done when the savepoint that a user asked for is taken, or has failed for good.
func (t *turn) honourRequest(v *model.Version) *verdict {
	request, job := &t.state.Request, v.Job
	if token := t.spec.SavepointToken; token != "" && token != request.Token {
		*request = model.SavepointRequest{Token: token}
		// One that went unanswered for an earlier request is asked for again, with all its time.
		if forgetSavepoint(v); job.Savepoint.ID != "" {
			job.Savepoint.At = t.now
		}
	}
	if !request.Pending() {
		return nil
	}
	if job.Live() && job.Savepoint.Stop {
		// A stop that a failed rollout left unanswered must not be sent again.
		job.Savepoint = model.Savepoint{}
	}

	switch {
	case !job.Live():
		request.Failure = "the job has ended"
	case t.savepointSpent(v):
		request.Failure = cmp.Or(job.Savepoint.Cause, "its JobManager does not answer")
	default:
		if pending := t.savepoint(v, false); pending != nil {
			// The job runs on meanwhile.
			pending.unsettled, pending.urgent = false, false
			return pending
		}
		request.Path = job.Savepoint.Taken.Path
		return nil
	}
	t.warn(reasonSavepointFailed, "no savepoint was taken for request %s: %s", request.Token, request.Failure)
	return nil
}

// passRequestOn has a pair's active side take the savepoint that a user asked the pair for.
func (t *turn) passRequestOn(side *model.Side, child *model.ObservedSide) {
	request := &t.state.Request
	if token := t.spec.SavepointToken; token != "" && token != request.Token {
		*request = model.SavepointRequest{Token: token}
	}
	switch {
	case !request.Pending() || child == nil:
	case child.Request.Token == request.Token:
		*request = child.Request
	case child.Token != request.Token:
		t.do(model.Effect{Action: model.Ask, Side: *side, ID: request.Token})
	}
}

// dropsState reports that the next job will not go on from the present one's state.
func (t *turn) dropsState() bool { return t.rewinding() || t.spec.Restore.Stateless }

// awaitWayBack lets a savepoint that was asked for go before a rollout that drops the state, unless it hangs.
func (t *turn) awaitWayBack(old *model.Version) *verdict {
	atWork := working(old) && !t.interrupted(old)
	if atWork && t.dropsState() && (t.chosen() || !t.spec.Snapshots.Overtake) {
		if pending := t.honourRequest(old); pending != nil && pending.stall == "" {
			return pending
		}
	}
	if atWork && t.dropsState() || old != nil && t.rewinding() {
		t.voidRequest()
	}
	return nil
}

// voidRequest fails one that is still open. A savepoint of the next job would pass for one of the state that is dropped.
func (t *turn) voidRequest() {
	request := &t.state.Request
	if token := cmp.Or(t.spec.SavepointToken, request.Token); token != request.Token || request.Pending() {
		*request = model.SavepointRequest{Token: token, Failure: "the job's state was given up before it could be taken"}
		t.warn(reasonSavepointFailed, "no savepoint was taken for request %s: %s", request.Token, request.Failure)
	}
}

// awaitWayBackOfSide does for a pair as [turn.awaitWayBack].
func (t *turn) awaitWayBackOfSide() *verdict {
	active := t.state.Pair.Active
	child := t.child(active)
	if child == nil || !t.dropsState() {
		return nil
	}
	if t.passRequestOn(active, child); t.state.Request.Pending() && child.Job.Status == model.JobRunning && child.Stall == "" {
		return wait("waiting for the savepoint that was asked of the %s side", active.Colour)
	}
	t.voidRequest()
	return nil
}
