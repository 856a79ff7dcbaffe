package functions

import (
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// cancelGrace is how long a job has to obey a cancellation before its pods are removed.
const cancelGrace = time.Minute

// fence is done when the version's job cannot run: it was seen to end, or its
// pods are gone. Only the second rules out a submission that is still in flight.
func (t *turn) fence(v *model.Version) *verdict {
	job := v.Job
	if !job.Live() {
		return nil
	}
	if job.Seen() && !t.lost(v) {
		if job.CancelledAt.IsZero() {
			job.CancelledAt = t.now
		}
		if !t.elapsed(job.CancelledAt, cancelGrace) {
			if t.listed(v) != nil {
				t.do(model.Effect{Action: model.Cancel, Cluster: v.Cluster, JobID: job.ID})
			}
			return wait("cancelling job %s", job.ID)
		}
	}
	t.retire(v.Cluster)
	if pending := t.awaitRemoval(v.Cluster); pending != nil {
		return pending
	}
	t.end(job, model.EndLost)
	return nil
}

// settle fences the version's job and finds the state that its successor starts from.
func (t *turn) settle(v *model.Version) *verdict {
	// Flink would delete the checkpoint on cancellation, but not when its pods go.
	if c := v.Job.Checkpointing; v.Job.Live() && c.KeptOnFailure && !c.KeptOnCancel {
		t.retire(v.Cluster)
	}
	if pending := t.fence(v); pending != nil {
		return pending
	}
	return t.findState(v)
}

// successorState is what follows a settled job.
func (t *turn) successorState(v *model.Version) model.RestorePoint {
	if t.state.Restore != nil {
		return *t.state.Restore
	}
	if v == nil {
		return model.RestorePoint{}
	}
	return v.Job.Newest()
}
