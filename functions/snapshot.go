package functions

import (
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// An application that lists its snapshots in its status, and a snapshot's own resource, both use these two.

const (
	// firstRetry is the pause after a snapshot's first failure. It doubles, up to lastRetry.
	firstRetry, lastRetry = 10 * time.Second, time.Hour
	// subjectGrace is how much later than a snapshot its job may be applied.
	subjectGrace = 10 * time.Second
)

// take is done when the snapshot is: taken, failed more often than the order allows, or without a job.
func (t *turn) take(snap *model.Snapshot, order model.SnapshotOrder, of model.ObservedSubject) *verdict {
	if snap.InFlight() {
		t.follow(snap, order, of)
	}
	request := &snap.Request
	switch {
	case snap.Done():
		return nil
	case snap.InFlight():
	case order.Retries >= 0 && request.Failures > order.Retries:
		snap.DoneAt, snap.Failure = t.now, request.Cause
		return nil
	case !of.Exists && t.elapsed(snap.DueAt, subjectGrace):
		return t.abandon(snap, t.spec.Fields.Reference+": "+of.Name+" does not exist")
	case of.Exists && (of.Resting || !of.AtWork && t.elapsed(latest(snap.DueAt, request.At), t.spec.Timing.Progress)):
		return t.abandon(snap, of.Name+" has no running job")
	case !of.AtWork:
		return wait("waiting for %s to run", of.Name)
	case request.Failures > 0 && !t.elapsed(request.At, min(firstRetry<<min(request.Failures-1, 16), lastRetry)):
		return wait("the %s failed (%s); trying again", snap.Kind, request.Cause)
	default:
		t.begin(request)
		snap.JobID = of.JobID
		t.do(trigger(snap, order, of))
	}
	return wait("waiting for the %s of job %s", snap.Kind, snap.JobID)
}

// follow judges a request that is out.
func (t *turn) follow(snap *model.Snapshot, order model.SnapshotOrder, of model.ObservedSubject) {
	seen, effect, grace := t.seen.Snapshot, trigger(snap, order, of), of.Policy.Of(snap.Kind).Grace
	miss := func(cause string) {
		t.miss(&snap.Request, cause)
		t.warn(reasonSavepointFailed, "the %s of job %s failed: %s", snap.Kind, snap.JobID, cause)
	}
	switch outcome := t.outcome(effect); {
	case seen != nil && (seen.Path != "" || seen.Pathless):
		snap.DoneAt, snap.Path = t.now, seen.Path
		t.tell(reasonSavepointTaken, "job %s took %s %s", snap.JobID, snap.Kind, snap.Path)
	case seen != nil && seen.Failure != "":
		miss(seen.Failure)
	case seen != nil && !seen.Unknown:
	case of.JobID != snap.JobID:
		t.abandon(snap, "job "+snap.JobID+" has ended")
	case outcome.Refused:
		miss(outcome.Error)
	case seen == nil && t.elapsed(snap.Request.At, grace+slowSavepoint*t.spec.Timing.Progress):
		miss("its JobManager does not answer")
	case seen != nil && t.elapsed(snap.Request.At, grace):
		miss("Flink does not know of the request")
	case seen != nil:
		t.do(effect)
	}
}

func trigger(snap *model.Snapshot, order model.SnapshotOrder, of model.ObservedSubject) model.Effect {
	effect := model.Effect{Action: model.TakeCheckpoint, Cluster: of.Cluster, JobID: snap.JobID, ID: snap.Request.ID}
	if snap.Kind == model.FromCheckpoint {
		effect.Incremental = of.Policy.Incremental
	} else {
		effect.Action, effect.Path, effect.Native = model.TakeSavepoint, order.Path, snap.Native
	}
	return effect
}

func (t *turn) abandon(snap *model.Snapshot, cause string) *verdict {
	snap.DoneAt, snap.Failure, snap.Abandoned = t.now, cause, true
	return nil
}

// dispose is done when a savepoint's files are deleted, or have to stay.
func (t *turn) dispose(snap *model.Snapshot, of model.ObservedSubject) *verdict {
	if !snap.Expired {
		// Claims are looked up only for a snapshot that is recorded as expired.
		snap.Expired = true
		return hurry("looking whether anything may restore from %s", snap.Path)
	}
	effect := model.Effect{Action: model.Dispose, Cluster: of.Cluster, ID: model.Digest(8, snap.Path), Path: snap.Path}
	outcome := t.outcome(effect)
	switch claim := slices.IndexFunc(t.seen.Claims, func(c model.Claim) bool { return c.Covers(snap.Path) }); {
	case succeeded(outcome):
		t.tell(reasonSavepointDisposed, "savepoint %s is disposed of", snap.Path)
	case claim >= 0:
		t.warn(reasonSavepointKept, "savepoint %s is not disposed of, as %s may restore from it", snap.Path, t.seen.Claims[claim].By)
	case hopeless(outcome):
		t.warn(reasonSavepointKept, "savepoint %s cannot be disposed of: %s", snap.Path, outcome.Error)
	case of.Answers:
		t.do(effect)
		return wait("disposing of savepoint %s", snap.Path)
	case of.Exists && !of.Resting && !t.elapsed(t.state.Since, t.spec.Timing.Progress):
		return wait("waiting for %s, to dispose of savepoint %s", of.Name, snap.Path)
	default:
		t.warn(reasonSavepointKept, "savepoint %s is not disposed of, as that takes a JobManager of the job", snap.Path)
	}
	return nil
}
