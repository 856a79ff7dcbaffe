package functions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sluice-operator/sluice/internal/model"
)

func startDeleting(t *turn) verdict {
	for _, v := range t.state.Versions() {
		forgetSavepoint(v)
	}
	return move(model.Deleting, reasonDeleting, "the resource is being deleted")
}

// deleting ends the jobs as the policy says, removes the clusters with their HA data, and releases the resource.
func deleting(t *turn) verdict {
	s := t.state
	if s.Attempt == 0 && t.seen.Held && len(t.seen.Foreign) > 0 && t.spec.OnDelete == model.DeleteWithSavepoint {
		return *t.stallOnForeign("It cannot take their final savepoint. Delete them, or set " + t.spec.Fields.DeleteWithCancel)
	}

	if s.Attempt == 0 && t.seen.Held && len(t.seen.Foreign) > 0 && t.spec.Host != "" {
		return *t.stallOnForeign("It would run on without its resource. Cancel it in Flink, or remove the finalizer to leave it running")
	}

	var pending *verdict
	for _, v := range s.Versions() {
		if ending := t.endForGood(v); ending == nil {
			t.release(v)
		} else if pending == nil {
			pending = ending
		}
	}
	if _, owed := t.recordEffect(); owed && pending == nil {
		pending = hurry("recording the last state")
	}
	switch {
	case pending == nil:
		return t.farewell()
	case pending.stall == "" && t.elapsed(s.Since, t.spec.Timing.Progress):
		return *stall(model.StallActionFailed, fmt.Sprintf("the deletion has not ended within %s: %s", t.spec.Timing.Progress, pending.reason), t.remedyForDeletion())
	default:
		return *pending
	}
}

func (t *turn) remedyForDeletion() string {
	remedy := "Sluice keeps waiting; look in the JobManager's log for the cause"
	if t.spec.OnDelete == model.DeleteWithSavepoint {
		remedy += ", or set " + t.spec.Fields.DeleteWithCancel + " to delete without a savepoint"
	}
	return remedy
}

// farewell removes what is left, and releases the resource.
func (t *turn) farewell() verdict {
	s := t.state
	for _, v := range s.Versions() {
		t.retire(v.Cluster)
	}
	if len(s.Retired) > 0 {
		return *t.awaitRemoval(s.Retired[0])
	}

	// A namespace that is being deleted takes no resource, hence the limit.
	unlisted := func(snap model.Snapshot) bool { return snap.Path != "" && !t.elapsed(snap.DoneAt, recentFailure) }
	if t.spec.Snapshots.Record == model.InResources && slices.ContainsFunc(s.Snapshots, unlisted) {
		return *hurry("making the resource of the final savepoint")
	}

	farewell := wait("deleted%s", lastWords(s))
	if farewell.reason != t.before.Reason {
		t.tell(reasonDeleted, "%s", farewell.reason)
	}
	if t.seen.Held {
		t.do(model.Effect{Action: model.Release})
	}
	return *farewell
}

// endForGood is done when nothing more is owed to the version's job.
func (t *turn) endForGood(v *model.Version) *verdict {
	job := v.Job
	// When the namespace is deleted, the pods go whatever is owed to them.
	jobManager := t.seen.Cluster(v.Cluster).JobManager
	going := !jobManager.Exists || jobManager.Terminating
	if host := t.host(v); v.Cluster.Borrowed() && v.Cluster.HighAvailability && !host.Deleting {
		going = host.Gone // Otherwise it is restored, and recovers the job.
	}
	if v.Cluster.Borrowed() && job.Launched() && job.Orphans && !going {
		// Nothing would keep a successor from running beside those tasks.
		return t.fence(v)
	}
	if job.Launched() && job.End != "" && job.Left == nil && !going && t.lastState() != nil {
		// The record is to name the very checkpoint that the job has left.
		return t.awaitAudit(v)
	}
	if !job.Live() || t.lost(v) || going || t.spec.OnDelete == model.DeleteAbruptly {
		return nil
	}
	spent := t.savepointSpent(v)
	owed := t.spec.OnDelete == model.DeleteWithSavepoint && job.Ran && job.Mode != model.Batch && job.CancelledAt.IsZero()
	if !owed || spent && (t.stateless(v) || t.spec.Dismissed) {
		return t.fence(v)
	}

	pending := t.stopWithSavepoint(v)
	if pending == nil || !spent {
		return pending
	}
	cause := job.Savepoint.Cause
	if cause == "" {
		cause = t.trouble(v)
	}
	return stall(model.StallSavepointFailed, fmt.Sprintf("job %s gives no final savepoint: %s", job.ID, cause),
		fmt.Sprintf("Remove the cause, or set %s to delete without one; retained checkpoints stay", t.spec.Fields.DeleteWithCancel))
}

// lastWords names the state that outlives the resource.
func lastWords(s *model.State) string {
	var words strings.Builder
	for _, v := range s.Versions() {
		if v.Job != nil && !v.Job.FinishedStream() {
			fmt.Fprintf(&words, "; the last known state of revision %s is %s", v.Revision, v.Job.Newest())
		}
	}
	return words.String()
}
