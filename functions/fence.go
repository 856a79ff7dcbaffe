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
	if !job.Live() && !mayStillRun(v) {
		return nil
	}
	if job.Live() && t.flink(v) != nil && !t.replaced(v) {
		job.NeverRan = !job.Ran
	}
	if v.Cluster.Borrowed() {
		return t.fenceGuest(v)
	}
	if job.Live() && job.Seen() && !t.lost(v) && v.JobManager != model.Broken && (job.CancelledAt.IsZero() || !t.elapsed(job.CancelledAt, cancelGrace)) {
		t.cancel(v)
		return wait("cancelling job %s", job.ID)
	}
	t.retire(v.Cluster)
	if pending := t.awaitRemoval(v.Cluster); pending != nil {
		return pending
	}
	t.end(job, model.EndLost)
	return nil
}

// mayStillRun reports a job that has ended by its record, but that a submission in flight or a TaskManager out of reach may run.
func mayStillRun(v *model.Version) bool { return mayHaveArrived(v) || v.Job.Orphans }

// trackOrphans notes whether the JobManager of an ended job speaks for all its TaskManagers. One that it has
// lost, and whose pod still runs, may be frozen with tasks in it.
func (t *turn) trackOrphans(v *model.Version) {
	job, flink := v.Job, t.flink(v)
	removedFirst := v.Cluster.Style.Embedded && (t.state.Target == nil || t.state.Target == v || t.state.Target.Rollout == model.Replace)
	if job.End == "" || removedFirst || flink == nil || flink.Responsive == nil || !job.Orphans && t.since(job.EndedAt) > t.spec.Timing.StatisticsLag {
		return
	}
	// On a session cluster, a TaskManager that is only starting must not hold up a job all of whose tasks have finished.
	affected := !v.Cluster.Borrowed() || job.Counters.Failures > 0 || job.Status == model.JobFailed || !job.CancelledAt.IsZero() || t.replaced(v)
	job.Orphans = affected && t.seen.Cluster(v.Cluster).TaskManagers.Running > *flink.Responsive
}

func (t *turn) cancel(v *model.Version) {
	if v.Job.CancelledAt.IsZero() {
		v.Job.CancelledAt = t.now
	}
	if t.listed(v) != nil {
		t.do(model.Effect{Action: model.Cancel, Cluster: v.Cluster, JobID: v.Job.ID})
	}
}

// settle fences the version's job in the way that leaves its successor the most state.
func (t *turn) settle(v *model.Version) *verdict {
	if t.stateDiesWithJob(v) && v.Job.Savepoint.Failures == 0 && !t.savepointUnanswered(v) {
		return t.savepoint(v, true)
	}
	if v.Job.Live() && keptByHA(v) {
		t.retire(v.Cluster)
	}
	return t.fence(v)
}

// stateDiesWithJob reports a job at work whose checkpoint Flink would delete on cancellation.
func (t *turn) stateDiesWithJob(v *model.Version) bool {
	job := v.Job
	return working(v) && !t.interrupted(v) && tasksRun(job) && job.Checkpointing.Interval > 0 &&
		(!job.Checkpointing.KeptOnCancel || job.Counters.Checkpoint.Exists() && !job.Retained())
}

// keptByHA reports a checkpoint that a cancellation would delete, but that outlives the removal of the cluster.
func keptByHA(v *model.Version) bool {
	return v.Cluster.HighAvailability && !v.Cluster.Borrowed() && v.Job.Counters.Checkpoint.Path != "" && !v.Job.Retained() && !v.Job.Checkpointing.InPod
}

// cancelRevenant cancels a job that HA has recovered after its stop, as it does if the leader dies before it has noted the end.
func (t *turn) cancelRevenant() {
	old, before := t.state.Current, t.before.Current
	if old == nil || before == nil || before.Job == nil || before.Job.End != model.EndStopped || !before.Job.Audited || !old.Cluster.HighAvailability {
		return
	}
	if seen := t.flink(old).Job(before.Job.ID); seen != nil && !seen.Status.Terminal() {
		t.do(model.Effect{Action: model.Cancel, Cluster: old.Cluster, JobID: seen.ID})
	}
}
