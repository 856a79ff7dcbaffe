package functions

import (
	"cmp"

	"github.com/sluice-operator/sluice/internal/model"
)

// snapshotNew records what is ordered. Later edits change only how often it is tried, and whether it is disposed of.
func snapshotNew(t *turn) verdict {
	order := t.spec.Order
	switch {
	case t.spec.Invalid != "":
		return t.stallOnInvalid()
	case t.seen.Held && !order.Exists:
		return *stall(model.StallUnknownHistory, "the resource has a finalizer, but Sluice has no record of its snapshot",
			"Remove the finalizer to have a new one taken; deleting the resource leaves the files alone")
	}
	t.nextAttempt()
	snap := model.Snapshot{Kind: order.Kind, Trigger: order.Trigger, Native: order.Native, DueAt: t.now}
	if order.Exists {
		snap.DoneAt, snap.Path = cmp.Or(order.TakenAt, t.now), order.Path
	}
	if t.state.Snapshots = []model.Snapshot{snap}; snap.Done() {
		return t.snapshotDone()
	}
	return move(model.Savepointing, reasonSavepointing, "taking a %s", snap.Kind)
}

func snapshotTaking(t *turn) verdict {
	if pending := t.take(&t.state.Snapshots[0], t.spec.Order, t.seen.Subject); pending != nil {
		return *pending
	}
	return t.snapshotDone()
}

func (t *turn) snapshotDone() verdict {
	if v := snapshotResting(t); t.state.Snapshots[0].Failure != "" {
		return move(model.Failed, reasonSavepointFailed, "%s", v.reason).asWarning()
	}
	return move(model.Finished, reasonSnapshotCompleted, "%s", snapshotResting(t).reason)
}

func snapshotResting(t *turn) verdict {
	switch snap := t.state.Snapshots[0]; {
	case snap.Failure != "":
		return stay("no %s was taken: %s", snap.Kind, snap.Failure)
	case snap.Path == "":
		return stay("the %s is complete", snap.Kind)
	default:
		return stay("the %s is at %s", snap.Kind, snap.Path)
	}
}

// snapshotDeleting disposes of the savepoint if that is ordered, and nothing may still restore from it.
func snapshotDeleting(t *turn) verdict {
	s := t.state
	if len(s.Snapshots) > 0 && t.spec.Order.Dispose && t.spec.Invalid == "" && s.Snapshots[0].Kind == model.FromSavepoint {
		snap := &s.Snapshots[0]
		if snap.InFlight() {
			if t.follow(snap, t.spec.Order, t.seen.Subject); snap.InFlight() {
				return *wait("waiting for the savepoint, to dispose of it")
			}
		}
		if snap.Path != "" {
			if pending := t.dispose(snap, t.seen.Subject); pending != nil {
				return *pending
			}
		}
		s.Snapshots[0].Expired, s.Snapshots[0].Path = false, ""
	}
	return t.farewell()
}

func (t *turn) keepHeld(model.Phase) {
	if t.state.Attempt > 0 && !t.seen.Held && !t.spec.Deleting {
		t.do(model.Effect{Action: model.Hold})
	}
}
