package functions

import (
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// cancelling stops the old job without a savepoint, for a target that does not go on from its state or starts no job.
func cancelling(t *turn) verdict {
	old := t.state.Current
	// Until the cancellation is on record, the manifest may take back the consent to it.
	revocable := old.Job.Live() && old.Job.CancelledAt.IsZero() && t.state.Halt == (model.Halt{})
	if revocable && restore.Choose(t.rolloutFacts()).Basis == model.Resumed {
		t.dropTarget()
		return t.update()
	}
	if pending := t.fence(old); pending != nil {
		pending.urgent = !old.Cluster.Retired
		return *pending
	}
	t.tell(reasonCanceledJob, "job %s is cancelled", old.Job.ID)
	if t.state.Target.Suspend {
		return t.suspend()
	}
	return t.stopOld()
}
