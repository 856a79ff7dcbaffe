package functions

import (
	"fmt"

	"github.com/sluice-operator/sluice/internal/model"
)

// canGoBack reports whether giving up on the target leaves a job running.
func (t *turn) canGoBack() bool {
	old := t.state.Current
	return old != nil && (old.Job.Live() || t.interrupted(old))
}

// irreversible reports a target that has been handed the job, and keeps it however it fares.
// An older Flink is not expected to read the checkpoints of a newer one. One that runs beside the old job has been handed nothing.
func (t *turn) irreversible() bool {
	old, target := t.state.Current, t.state.Target
	job := target.Job
	switch {
	case job == nil || t.keepsOld():
		return false
	case job.Basis == model.Requested && job.From.Overrides():
		// A job that was stopped for a rewind returns if that never runs, whatever the policy on rollbacks.
		return job.Ran || !t.canGoBack()
	default:
		return t.spec.NoRollback || job.Ran && old != nil && old.Flink != target.Flink
	}
}

// orLate turns a wait into a stall once the target has had the time that the policy gives it.
func (t *turn) orLate(pending *verdict) *verdict {
	target, limit := t.state.Target, t.spec.Timing.Ready
	since, starting := target.Since, t.hasItsTurn(target) && !working(target)
	if target.Cluster.Borrowed() {
		// The wait for a session cluster does not count.
		if starting = starting && target.Job.Launched() && !t.interrupted(target); starting {
			since = target.Job.LaunchedAt
		}
	}
	if pending.stall != "" || limit == 0 || !starting || !t.elapsed(since, limit) {
		return pending
	}
	return stall(model.StallJobNotRunning, fmt.Sprintf("it was not ready within %s: %s", limit, pending.reason), "")
}

// orFail gives up on a stalled target if there is a version to go back to. With none, waiting costs nothing.
func (t *turn) orFail(pending *verdict) verdict {
	// A choice of state that waited out a stall would rewind the job at a time when nobody expects it.
	if pending.stall != "" && t.chosen() && working(t.state.Current) && !t.state.Target.Job.Launched() {
		return t.fail("%s", pending.reason)
	}
	// A guest that waits for its jar holds nothing up, and the URL may come back.
	if !t.canGoBack() || t.irreversible() || t.spec.NoRollback && t.state.Target.Cluster.Borrowed() {
		return *pending
	}
	if pending = t.orLate(pending); pending.stall == "" || pending.stall == model.StallHostNotReady {
		return *pending
	}
	if pending.stall == model.StallClusterNotReady {
		t.warn(reasonClusterCreationFailed, "%s", pending.reason)
	}
	return t.fail("%s", pending.reason)
}

// fail gives up on the target.
func (t *turn) fail(format string, args ...any) verdict {
	s := t.state
	cause := t.decline(s.Target.Revision, s.Target.Key, fmt.Sprintf(format, args...))
	if !s.Target.Job.Launched() {
		t.dropTarget()
		if !t.interrupted(s.Current) || s.Phase == model.Updating {
			return t.rest()
		}
	}
	return move(model.RollingBackJob, reasonRollingBack, "%s", cause).asWarning()
}

// failJob gives up on a target whose job has ended badly, or lets that be the end.
func (t *turn) failJob(job *model.Job) verdict {
	if !t.irreversible() {
		return t.fail("%s", failureOf(job))
	}
	if job.Live() && t.state.Target.Cluster.Borrowed() {
		t.forsake(t.state.Target)
	}
	t.end(job, model.EndFailed)
	job.Final = true
	t.noteLeft(t.state.Target, nil)
	t.promote()
	return move(model.Failed, reasonJobFailed, "%s", t.failure()).asWarning()
}

// decline keeps a deploy from being tried again, and returns the cause in full.
func (t *turn) decline(revision, key, cause string) string {
	if t.chosen() && t.state.Ran {
		cause += ". Choose other state, or take the choice back by removing the annotation " + model.RestoreAnnotation
	}
	t.state.Declined = &model.Declined{Revision: revision, Key: key, Chosen: t.chosen(), Cause: "revision " + revision + " failed: " + cause, At: t.now}
	return t.state.Declined.Cause
}

// dropTarget forgets a target whose job cannot run. What that job left is the
// newest state of all, unless it never shared the old job's.
func (t *turn) dropTarget() {
	s := t.state
	if job := s.Target.Job; (!job.AddedNothing() || t.standsForEarlierTry(job)) && !t.keepsOld() {
		if t.setAside(s.Target); s.Current != nil && (s.Target.AllowUnclaimed || job.Basis == model.Dropped) {
			s.Current.Unclaimed = true
		}
	}
	t.release(s.Target)
	s.SpentTearDown, s.Target = s.Target.TearDown, nil
}

// standsForEarlierTry reports a job of the target whose start is all that is on record of the target's job before it.
func (t *turn) standsForEarlierTry(job *model.Job) bool {
	s := t.state
	if job == nil || job.Basis != model.Resumed {
		return false
	}
	if s.Current == nil {
		return s.Ran
	}
	return job.From.Path != "" && job.From.Path != s.Current.Job.Newest().Path
}
