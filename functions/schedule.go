package functions

import (
	"slices"
	"strconv"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// scheduledRetries is how often a scheduled snapshot is tried again, before the next one's turn.
const scheduledRetries = model.MaxTries - 1

// keepSnapshots takes an application's snapshots as they fall due, and lets old ones go.
func (t *turn) keepSnapshots(next model.Phase) {
	s, policy := t.state, t.spec.Snapshots
	if policy.Record == model.InResources {
		defer t.publishSnapshots()
	}
	if policy.Record == "" || s.Current == nil {
		return
	}
	self := Subject("the application", s, t.seen, policy)
	// A rollout has its own savepoint to take, and needs of the old ones that are not on record yet.
	self.AtWork = self.AtWork && next == "" && !t.interrupted(s.Current)
	if self.AtWork {
		t.schedule(model.FromSavepoint, &s.Savepoints)
		t.schedule(model.FromCheckpoint, &s.Checkpoints)
	}

	i := slices.IndexFunc(s.Snapshots, func(snap model.Snapshot) bool { return !snap.Done() })
	if policy.Record == model.InStatus && i >= 0 && t.take(&s.Snapshots[i], model.SnapshotOrder{Retries: scheduledRetries}, self) != nil {
		t.lookAgain(time.Second)
	}
	// A manifest that is refused may have been meant to keep more.
	if self.AtWork && t.spec.Invalid == "" {
		t.retain(self)
	}
}

// Subject describes an application for the purposes of a snapshot.
func Subject(name string, s *model.State, seen model.Observed, policy model.SnapshotPolicy) model.ObservedSubject {
	subject := model.ObservedSubject{Name: name, Exists: true, Policy: policy, Resting: s.Phase.Settled() || s.Machine != model.Application}
	for _, v := range s.Versions() {
		flink := seen.Cluster(v.Cluster).Flink
		if v.Job.Live() || subject.JobID == "" && flink != nil {
			subject.Cluster, subject.Answers = v.Cluster, flink != nil
		}
		if v.Job.Live() {
			listed := flink.Job(v.Job.ID)
			subject.JobID, subject.Resting = v.Job.ID, false
			subject.AtWork = s.Phase.Settled() && listed != nil && listed.Status == model.JobRunning && tasksRun(v.Job)
		}
	}
	return subject
}

// schedule adds a snapshot of one kind if it is due, and the last is not still under way.
func (t *turn) schedule(kind model.RestoreKind, done *model.Scheduled) {
	s, plan := t.state, t.spec.Snapshots.Of(kind)
	snap := model.Snapshot{Kind: kind, DueAt: t.now, Native: kind == model.FromSavepoint && t.spec.Snapshots.Native}
	next, _ := plan.Next(latest(done.Last, s.StartedAt)) // A schedule that has run out has no next time.
	switch {
	case slices.ContainsFunc(t.snapshots(), func(other model.Snapshot) bool {
		return other.Kind == kind && !other.Done() && (other.InFlight() || other.Trigger == model.Periodic || other.Nonce != "")
	}):
		t.lookAgain(time.Second)
		return
	case plan.Nonce != "" && plan.Nonce != done.Nonce:
		done.Nonce, snap.Nonce, snap.Trigger = plan.Nonce, plan.Nonce, model.Manual
	case !next.IsZero() && t.elapsed(next, 0):
		done.Last, snap.Trigger = t.now, model.Periodic
	default:
		return
	}
	s.Snapshots = append(s.Snapshots, snap)
}

// snapshots lists all of the application's, wherever they are recorded.
func (t *turn) snapshots() []model.Snapshot {
	all := slices.Clone(t.state.Snapshots)
	for _, seen := range t.seen.Snapshots {
		all = append(all, seen.Snapshot)
	}
	return all
}

// awaitSavepoints is done when a rollout would overtake no savepoint that is worth waiting for.
func (t *turn) awaitSavepoints() *verdict {
	if old := t.state.Current; t.spec.Snapshots.Overtake || !working(old) || t.interrupted(old) {
		return nil
	}
	for _, snap := range t.snapshots() {
		if snap.Kind == model.FromSavepoint && snap.InFlight() && !t.elapsed(snap.Request.At, slowSavepoint*t.spec.Timing.Progress) {
			return wait("waiting for a savepoint that is in progress")
		}
	}
	return nil
}

// noteSavepoint lists one that was taken for a rollout, a deletion or a request.
func (t *turn) noteSavepoint(job *model.Job, trigger model.Trigger) {
	if policy := t.spec.Snapshots; policy.Record != "" {
		t.state.Snapshots = append(t.state.Snapshots, model.Snapshot{
			Kind: model.FromSavepoint, Trigger: trigger, Native: policy.Native,
			DueAt: t.now, DoneAt: t.now, JobID: job.ID, Path: job.Savepoint.Taken.Path,
		})
	}
}

// publishSnapshots hands each snapshot over to a resource of its own, so that no path has two records.
func (t *turn) publishSnapshots() {
	t.state.Snapshots = prune(t.state.Snapshots, func(snap model.Snapshot) bool {
		if snap.Done() && (snap.Kind != model.FromSavepoint || snap.Path == "") {
			return true
		}
		publish := model.Effect{Action: model.Publish, ID: string(snap.Kind) + strconv.FormatInt(snap.DueAt.UnixMilli(), 10), Snapshot: snap}
		if succeeded(t.outcome(publish)) {
			return true
		}
		t.do(publish)
		return false
	})
}
