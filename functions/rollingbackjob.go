package functions

import (
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// rollingBackJob fences the target and resumes the current version, from the
// newest state of either: the target may have committed output.
func rollingBackJob(t *turn) verdict {
	s := t.state
	if target := s.Target; target != nil {
		withdraw := t.settle
		shares := target.Job != nil && target.Job.Basis != model.Dropped && !t.keepsOld()
		if !shares {
			withdraw = t.fence
		}
		if pending := withdraw(target); pending != nil {
			return *pending
		}
		// Its JobManager can tell only while its cluster is there. A stall is for the job that follows.
		if shares {
			if d, pending := t.choose(func() restore.Facts { return t.relaunchFacts(target) }); pending != nil && d.Next == restore.Search {
				return *pending
			}
		}
		// It finished its work first, which leaves the old version nothing to resume.
		if target.Job.End == model.EndFinished && !t.keepsOld() {
			t.promote()
			return t.rest()
		}
		t.dropTarget()
	}

	resumed := t.canGoBack()
	if pending := t.resumeCurrent(); pending != nil {
		if pending.stall != "" && t.before.Stall == "" {
			t.warn(reasonRollbackFailed, "%s", pending.reason)
		}
		return *pending
	}
	if s.Current == nil && !t.declined() {
		return t.update()
	}
	if resumed {
		t.tell(reasonRollbackSucceeded, "revision %s runs as job %s", s.Current.Revision, s.Current.Job.ID)
	}
	return t.rest()
}
