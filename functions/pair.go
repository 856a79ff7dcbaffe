package functions

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// pairUpdating chooses between starting the other side, and editing the active one where that has no job to keep running.
func pairUpdating(t *turn) verdict {
	s, active := t.state, t.state.Pair.Active
	switch {
	case t.spec.Invalid != "" && active == nil:
		return t.stallOnInvalid()
	case !t.pairWanted():
		return t.pairRest()
	case !t.seen.Recorded:
		t.do(model.Effect{Action: model.Hold})
		return *hurry("recording revision %s", t.spec.Revision)
	}
	if pending := t.awaitUnpaused(); pending != nil {
		return *pending
	}
	if pending := t.awaitWayBackOfSide(); pending != nil {
		return *pending
	}
	child, d := t.child(active), restore.Choose(t.pairFacts(restore.Live{}))
	if pending := t.awaitTurn(child != nil && serves(child) && d.Next != restore.Stall); pending != nil {
		return *pending
	}
	if s.Declined = nil; active != nil {
		t.spendToken(active.Revision, &active.Nonces)
	}

	// A suspension, and a side that has no job to keep running, are left to the child.
	// So is a request that it was given, as only it can tell whether a job has run from there.
	given := child != nil && active.From == d.From.Path && active.Nonces.Redeploy == t.spec.Nonces.Redeploy && active.Nonces.Choice == t.spec.Nonces.Choice
	rewinds := d.Basis == model.Requested && !t.spec.Suspend && !given
	switch {
	case child == nil && d.Next == restore.Start, rewinds && d.Next != restore.Savepoint:
		return t.beginSide(d)
	case child == nil:
		return *stall(d.Stall, d.Cause, d.Remedy)
	case child.Phase == "" && !t.elapsed(s.Since, recentFailure):
		return *wait("waiting for the status of the %s side", active.Colour)
	case t.spec.Suspend, child.Phase == model.Suspended, child.Phase != model.Running && child.Job.Status != model.JobRunning, child.Stall != "", child.Job.Mode == model.Batch && d.Basis == model.Resumed:
	case d.Next == restore.Stall:
		return *stall(d.Stall, d.Cause, d.Remedy)
	case d.Next == restore.Start:
		return t.beginSide(d)
	case serves(child):
		s.Pair.Token = t.newID()
		return move(model.Savepointing, reasonSavepointing, "taking a savepoint of the %s side", active.Colour)
	case !t.elapsed(s.Since, recentFailure):
		return *wait("waiting for the %s side to be able to take a savepoint", active.Colour)
	}
	if first, stale := t.firstStart(active); stale && first.Next != restore.Start {
		return *stall(first.Stall, first.Cause, first.Remedy)
	} else if stale {
		active.From = first.From.Path
	}
	// The child knows where its state is, also without a savepoint.
	t.notePrevious(active.Revision, active.Ran, t.spec.Revision)
	if active.Nonces.Token != t.spec.Nonces.Token {
		active.Restart = t.spec.Nonces.Token
	}
	active.Revision, active.Nonces, active.Ran = t.spec.Revision, t.spec.Nonces, active.Ran && active.Revision == t.spec.Revision
	return t.pairRest()
}

// pairFacts describe the active side's job as far as a pair can see it. Its checkpoints are the child's affair.
func (t *turn) pairFacts(live restore.Live) restore.Facts {
	f, active := t.facts(restore.Deploy), t.state.Pair.Active
	child := t.child(active)
	if child == nil {
		return f
	}
	job := &model.Job{ID: child.Job.ID, JobManager: model.UnknownJobManager, From: model.SavepointAt(active.From), Mode: child.Job.Mode, Ran: true}
	if request := child.Request; request.Token == t.state.Pair.Token {
		job.Savepoint.Taken = model.SavepointAt(request.Path)
	}
	if live.Beside = true; serves(child) {
		live.Condition = restore.Healthy
	}
	f.Jobs, f.Live, f.Policy.NoStorage = []*model.Job{job}, live, f.Policy.NoStorage && !child.HoldsState
	return f
}

// pairSavepointing has the active side take a savepoint, and run on.
func pairSavepointing(t *turn) verdict {
	pair := &t.state.Pair
	child, late := t.child(pair.Active), t.elapsed(t.state.Since, t.spec.Pair.Grace+slowSavepoint*t.spec.Timing.Progress)
	if !t.pairWanted() || t.spec.Suspend || child == nil || child.Phase != "" && !child.Phase.Settled() {
		return t.update()
	}
	var live restore.Live
	switch answered := child.Request.Token == pair.Token; {
	case answered && child.Request.Path != "" && late:
		// Sluice was away, and all that the side has done since would be done again.
		return t.update()
	case answered && child.Request.Path != "":
	case answered && child.Request.Failure != "":
		live.NoSavepoint = child.Request.Failure
	case child.Phase != "" && child.Job.Status.Terminal():
		return t.update()
	case late:
		live.NoSavepoint = reasonOf(child)
	default:
		if child.Token != pair.Token {
			t.do(model.Effect{Action: model.Ask, Side: *pair.Active, ID: pair.Token})
		}
		return *wait("waiting for the savepoint of the %s side", pair.Active.Colour)
	}

	facts := t.pairFacts(live)
	facts.Live.Condition = restore.Healthy // It was, and has answered.
	switch d := restore.Choose(facts); {
	case d.Next == restore.Start:
		return t.beginSide(d)
	case live.NoSavepoint != "":
		return t.pairFail(t.spec.Revision, fmt.Sprintf("the %s side gives no savepoint: %s", pair.Active.Colour, live.NoSavepoint))
	default:
		return t.update()
	}
}

func (t *turn) beginSide(d restore.Decision) verdict {
	pair, colour := &t.state.Pair, model.Blue
	if pair.Active != nil && pair.Active.Colour == model.Blue {
		colour = model.Green
	}
	pair.Next = &model.Side{Colour: colour, Attempt: t.nextAttempt(), Revision: t.spec.Revision, Nonces: t.spec.Nonces, From: d.From.Path, Since: t.now}
	pair.Aborted, pair.Token = nil, ""
	t.keep(d.Keep)
	t.warnOfLoss(d.Loss, d.Basis, d.From)
	return move(model.SubmittingJob, reasonSubmittingJob, "starting revision %s as the %s side, from %s", t.spec.Revision, colour, cmp.Or(d.From.Path, "empty state"))
}

// pairSwitching waits for the new side, and then makes it the active one or aborts it.
func pairSwitching(t *turn) verdict {
	pair := &t.state.Pair
	next, child := pair.Next, t.child(pair.Next)
	// The first side has no other to fall back on, and may have state by now: it is kept, whatever happens.
	first := pair.Active == nil && child != nil && next.UID != ""

	var cause string
	switch {
	case t.spec.Invalid == "" && (!t.asksFor(next) || t.spec.Suspend && pair.Active != nil):
		if first {
			t.switchSides()
		}
		pair.Next = nil
		return t.update()
	case t.before.Paused && pair.Active != nil && next.From != "" && !t.rewinding() && (child == nil || !child.Ran):
		// The active side has run on since the savepoint that this one would start from.
		pair.Next = nil
		return t.update()
	case pair.Active != nil && next.From == "" && t.before.Policy.Restore.Stateless && !t.spec.Restore.Stateless:
		// The consent to an empty start is taken back while the active side still has the state.
		pair.Next = nil
		return t.update()
	case child == nil && next.UID != "":
		cause = fmt.Sprintf("the %s side was deleted", next.Colour)
	case child != nil && !child.Held && child.Ready:
		if next.ReadyAt.IsZero() {
			next.ReadyAt = t.now
		}
		if !first && !t.elapsed(next.ReadyAt, t.spec.Pair.Overlap) {
			return *wait("the %s side is ready; both run for %s", next.Colour, t.spec.Pair.Overlap)
		}
		t.switchSides()
		return t.pairRest()
	case child != nil && (child.Phase == model.Failed || child.Phase == model.DeployFailed):
		cause = child.Reason
	case t.elapsed(next.Since, t.spec.Pair.Grace):
		cause = fmt.Sprintf("the %s side was not ready within %s: %s", next.Colour, t.spec.Pair.Grace, t.progressOf(next))
	default:
		next.ReadyAt = time.Time{}
		return *wait("the %s side is starting: %s", next.Colour, t.progressOf(next))
	}

	if first {
		t.switchSides()
		return t.pairRest()
	}
	pair.Aborted, pair.Next = next, nil
	return t.pairFail(next.Revision, cause)
}

// switchSides is recorded before the old side is deleted, so from here on there is no way but forward.
func (t *turn) switchSides() {
	s := t.state
	if old := s.Pair.Active; old != nil {
		t.notePrevious(old.Revision, old.Ran, s.Pair.Next.Revision)
	}
	s.Pair.Active, s.Pair.Next = s.Pair.Next, nil
}

func (t *turn) pairFail(revision, cause string) verdict {
	cause = t.decline(revision, t.spec.Key(), cause)
	if t.state.Pair.Token = ""; t.chosen() && t.child(t.state.Pair.Active) != nil {
		t.state.Restore = nil
	}
	return move(model.DeployFailed, reasonDeployFailed, "%s", cause).asWarning()
}

func (t *turn) pairRest() verdict {
	t.state.Pair.Token = ""
	if t.state.Pair.Active == nil || t.declined() {
		return move(model.DeployFailed, reasonDeployFailed, "%s", t.state.Declined.Cause).asWarning()
	}
	v := move(model.Running, reasonJobRunning, "the %s side is active", t.state.Pair.Active.Colour)
	v.unsettled = true
	return v
}

// pairWatching mirrors the active side, and notices a new revision.
func pairWatching(t *turn) verdict {
	s, active := t.state, t.state.Pair.Active
	if t.pairWanted() {
		return t.update()
	}
	if !t.declined() {
		s.Declined = nil
	}
	if active == nil {
		return stay("%s", s.Declined.Cause)
	}

	child, phase := t.child(active), model.Running
	t.passRequestOn(active, child)
	v := stay("the %s side is active: %s", active.Colour, reasonOf(child))
	switch {
	case s.Declined != nil:
		phase, v.reason = model.DeployFailed, s.Declined.Cause+"; "+v.reason
	case child == nil:
		v = t.stallOnMissingSide()
	case child.Phase == "" || t.owesTemplate(active, child):
		phase, v.unsettled = s.Phase, true
		if phase == model.DeployFailed {
			phase = model.Running
		}
	case child.Stall != "":
		v = *stall(child.Stall, fmt.Sprintf("the %s side is stalled", active.Colour), "Its status says: "+child.Reason)
	case child.Phase == model.Suspended, child.Phase == model.Finished, child.Phase == model.Failed:
		phase = child.Phase
	case child.Phase == model.DeployFailed:
		phase = model.Failed
	default:
		v.unsettled = !child.Ready || len(t.seen.Sides) > 1
	}
	if i := slices.IndexFunc(t.seen.Sides, outstays); i >= 0 && v.stall == "" {
		v.reason += fmt.Sprintf("; the %s side is paused, and so runs on beside it", t.seen.Sides[i].Colour)
		if t.elapsed(s.Since, t.spec.Timing.Progress) {
			v = *stall(model.StallPodsRemain, v.reason, "End that with `sluice unpause`")
		}
	}
	if phase == s.Phase {
		return v
	}
	// Every other phase is reached by way of Running.
	if s.Phase != model.Running {
		phase, v.unsettled = model.Running, true
	}
	v.next, v.event, v.warning = phase, reasonSideChanged, phase == model.Failed
	return v
}

func (t *turn) pairWanted() bool {
	active := t.state.Pair.Active
	if t.spec.Invalid != "" || t.declined() {
		return false
	}
	if active == nil || !t.asksFor(active) {
		return true
	}
	_, stale := t.firstStart(active)
	return stale || t.child(active) == nil && restore.Choose(t.pairFacts(restore.Live{})).Next == restore.Start
}

// firstStart decides anew where a pair begins whose job has never run. It is stale if the side was given a path that is no longer asked for.
func (t *turn) firstStart(side *model.Side) (_ restore.Decision, stale bool) {
	if t.state.Ran || t.child(side) == nil || side.From == "" {
		return restore.Decision{}, false
	}
	d := restore.Choose(t.facts(restore.Deploy))
	return d, d.From.Path != side.From
}

func (t *turn) asksFor(side *model.Side) bool {
	return side.Revision == t.spec.Revision && side.Nonces == t.spec.Nonces
}

func (t *turn) stallOnMissingSide() verdict {
	return *stall(model.StallStateNotFound, "the side that had the job was deleted, and with it the record of its state",
		"Choose the state with `sluice restore`")
}

// serves reports a child whose job is at work, even if a later edit of it has failed.
func serves(child *model.ObservedSide) bool {
	return child.Ready && child.Phase == model.Running || child.Phase == model.DeployFailed && child.Job.Status == model.JobRunning
}

// outstays reports a child that was told to go or to suspend, and is paused.
func outstays(child model.ObservedSide) bool {
	mayRun := child.Phase != model.Suspended && child.Job.ID != "" && !child.Job.Status.Terminal()
	return child.Paused && (child.Deleting || child.Held && mayRun)
}

// progressOf also names an earlier side that stands in the way, since the two share a name.
func (t *turn) progressOf(side *model.Side) string {
	for _, seen := range t.seen.Sides {
		if seen.Colour == side.Colour && !seen.Is(side) {
			return "the last one of that colour is still being deleted: " + reasonOf(&seen)
		}
	}
	return reasonOf(t.child(side))
}

func reasonOf(child *model.ObservedSide) string {
	if child == nil {
		return "its resource is not there"
	}
	return cmp.Or(child.Reason, "it has no status yet")
}
