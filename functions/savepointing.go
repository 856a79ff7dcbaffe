package functions

import (
	"cmp"

	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// savepointing stops the old job with a savepoint; in a blue/green rollout it only takes one.
func savepointing(t *turn) verdict {
	old := t.state.Current
	job := old.Job
	switch {
	case job.Left != nil:
		return t.stopOld()
	case job.End == model.EndFinished && t.savepointInProgress(old):
		// Flink lists a stopped job as finished a moment before it reports the path.
		return *hurry("waiting for the savepoint of job %s", job.ID)
	case !job.Live() || t.lost(old):
		return move(model.Recovering, reasonRecovering, "job %s went down before its savepoint was confirmed", job.ID).asWarning()
	case !job.CancelledAt.IsZero():
		return move(model.Recovering, reasonRecovering, "job %s does not stop, so it is cancelled", job.ID).asWarning()
	}

	facts := t.rolloutFacts()
	d := restore.Choose(facts)
	// A request that is out may stop the job at any moment, so nothing else is heard until it is answered.
	if job.Savepoint.ID == "" || t.savepointUnanswered(old) {
		if interrupted := t.interruption(); interrupted != nil {
			return *interrupted
		}
		switch spent := facts.Live.NoSavepoint; {
		case d.Next == restore.Cancel && (spent != "" || d.Basis == model.Resumed):
			job.CancelledAt = t.now
			return move(model.Recovering, reasonRecovering, "job %s gives no savepoint: %s", job.ID, cmp.Or(spent, "none is needed")).asWarning()
		case d.Stall == model.StallSavepointFailed && !t.undecided(old) && (!t.spec.Restore.Patient || t.spec.Restore.NoSavepoints && t.state.Target.Suspend):
			t.warn(reasonRecoveryFailed, "%s", d.Cause)
			return t.fail("%s. %s. Unless the manifest changes, only `sluice retry` tries again", d.Cause, d.Remedy)
		case d.Next == restore.Start, d.Next == restore.Check, d.Stall == model.StallModeRequired:
			return t.stopOld()
		}
	}
	if pending := t.makeWay(old, d); pending != nil {
		return *pending
	}
	return t.stopOld()
}

// HandsOverAtOnce reports a job that is being stopped for a successor whose cluster is ready for a submission.
func HandsOverAtOnce(s *model.State) bool {
	if s.Phase != model.Savepointing || s.Current == nil || s.Target == nil {
		return false
	}
	c := s.Target.Cluster
	ready := s.Target.Rollout != model.Replace || c.Incarnation == s.Current.Cluster.Incarnation
	return s.Current.Job.Savepoint.Stop && ready && !c.Retired && !c.Borrowed() && c.Style == model.Style{}
}
