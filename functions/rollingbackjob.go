package functions

import "github.com/sluice-operator/sluice/internal/model"

// rollingBackJob fences the target and resumes the current version, from the
// newest state of either: the target may have committed output.
func rollingBackJob(t *turn) verdict {
	s := t.state
	if target := s.Target; target != nil {
		withdraw := t.settle
		if target.Fresh || t.keepsOld() {
			withdraw = t.fence
		}
		if pending := withdraw(target); pending != nil {
			return *pending
		}
		// It finished its work first, which leaves the old version nothing to resume.
		if target.Job.End == model.EndFinished && !t.keepsOld() {
			t.promote()
			return t.rest()
		}
		if newest := target.Job.Newest(); target.AllowUnclaimed && !target.Fresh && t.canGoBack() && !t.keepsOld() && newest.Path != target.Job.From.Path {
			t.warn(reasonStateDropped, "the rollback resumes from %s, which lacks any state that revision %s did not claim; %s still has it",
				newest, target.Revision, target.Job.From)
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
