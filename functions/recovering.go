package functions

import (
	"cmp"
	"fmt"
	"slices"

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

	old := s.Current
	if working(old) && !t.interrupted(old) {
		if interrupted := t.interruption(); interrupted != nil {
			return *interrupted
		}
		if objection := t.objectionToCancel(old); objection != "" {
			return t.withoutFallback(objection)
		}
		if t.keepsOld() {
			return t.handOver(old.Job.Newest())
		}
	}
	if pending := t.settle(old); pending != nil {
		// A cancellation that has a clean-up to follow it ends. The search goes on when the job is asked for again.
		if pending.stall == model.StallStateNotFound && s.Target.Suspend && t.spec.CleanUp.Cancelled != "" {
			return t.suspend(nil)
		}
		return *pending
	}
	return t.handOver(t.successorState(old))
}

// objectionToCancel says why a job at work must not be cancelled: it has no state to resume from.
func (t *turn) objectionToCancel(v *model.Version) string {
	job, policy := v.Job, t.spec.Restore
	checkpoint := job.Counters.Checkpoint
	switch {
	case t.state.Restore != nil, job.Mode == model.Batch, policy.Stateless:
		return ""
	case !checkpoint.Exists() && (t.failing(job) || !tasksRun(job)):
		// Each of its restarts already goes back to the state it was given.
		return ""
	case policy.SavepointOnly:
		return t.spec.Fields.SavepointOnly + " lets no checkpoint stand in for it"
	case policy.OlderSavepoint && t.hasRecentSavepoint(job):
		return ""
	case !checkpoint.Exists():
		return "it has no checkpoint"
	case !retained(job) && !keptByHA(v):
		return "its checkpoints are not retained on cancellation"
	case t.tooOld(checkpoint) && (!policy.PreferCheckpoint || policy.OlderSavepoint && job.Savepoint.Failures > 0):
		return fmt.Sprintf("its last checkpoint is older than %s (%s)", t.spec.Fields.MaxCheckpointAge, policy.MaxCheckpointAge)
	default:
		return ""
	}
}

func (t *turn) hasRecentSavepoint(job *model.Job) bool {
	return slices.ContainsFunc(t.state.Snapshots, func(snap model.Snapshot) bool {
		return snap.JobID == job.ID && snap.Path != "" && t.spec.Restore.MaxCheckpointAge > 0 && !t.tooOld(model.RestorePoint{At: snap.DoneAt})
	})
}

func (t *turn) tooOld(checkpoint model.RestorePoint) bool {
	limit := t.spec.Restore.MaxCheckpointAge
	return limit > 0 && t.since(checkpoint.At) > limit
}

func (t *turn) withoutFallback(objection string) verdict {
	job := t.state.Current.Job
	cause := fmt.Sprintf("job %s gives no savepoint (%s), and %s", job.ID, cmp.Or(job.Savepoint.Cause, t.trouble(t.state.Current)), objection)
	if !t.spec.Restore.AllowEmpty {
		t.warn(reasonRecoveryFailed, "%s", cause)
		return t.fail("%s", cause)
	}
	t.state.Target.Fresh = true
	t.warn(reasonStartingEmpty, "%s; going on without state, as the manifest allows", cause)
	if t.keepsOld() {
		return t.handOver(model.RestorePoint{})
	}
	return move(model.Cancelling, reasonCancellingJob, "cancelling job %s without a savepoint", job.ID)
}

// resumeCurrent is done when the current version has its job back. A new
// revision is heard unless the job is just about to run, with state that is still wanted: it may be the remedy.
func (t *turn) resumeCurrent() *verdict {
	current := t.state.Current
	starting := current != nil && current.Job.Live() && !t.interrupted(current) && t.before.Stall == "" && !t.rewinding()
	if t.wanted() && !starting {
		return new(t.update())
	}
	if current == nil || !t.canGoBack() {
		return nil
	}
	return t.bringUp(current)
}
