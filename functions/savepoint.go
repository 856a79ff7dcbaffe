package functions

import (
	"fmt"

	"github.com/sluice-operator/sluice/internal/model"
)

// slowSavepoint is the multiple of the progress timeout after which a savepoint in progress is reported.
const slowSavepoint = 3

// savepoint is done when the version's job has taken one. It tries for ever;
// the caller decides when the failures in Job.Savepoint are enough.
func (t *turn) savepoint(v *model.Version, stop bool) *verdict {
	job, sp := v.Job, &v.Job.Savepoint
	if sp.Taken.Exists() && sp.Stop == stop {
		return nil
	}
	asking := sp.ID == ""
	if asking {
		if !t.due(sp.Try) {
			return wait("the savepoint of job %s failed (%s); trying again shortly", job.ID, sp.Cause)
		}
		t.begin(&sp.Try)
		sp.Stop, sp.Taken = stop, model.RestorePoint{}
		job.StopAsked = job.StopAsked || stop
	}

	trigger := model.Effect{
		Action: model.TakeSavepoint, Cluster: v.Cluster, JobID: job.ID, ID: sp.ID,
		Stop: sp.Stop, Drain: sp.Stop && t.spec.Deleting && t.spec.Drain, Native: t.spec.Snapshots.Native,
	}
	if v.Cluster.Borrowed() {
		trigger.Revision = v.Revision // It names the folder, in which a search would look too.
	}
	switch seen, outcome := t.listed(v), t.outcome(trigger); {
	case outcome.Refused:
		t.missSavepoint(job, outcome.Error)
	case seen != nil && (asking || seen.Savepoint != nil && seen.Savepoint.Unknown):
		t.do(trigger)
	case t.savepointInProgress(v) && t.elapsed(sp.At, slowSavepoint*t.spec.Timing.Progress):
		return stall(model.StallSavepointFailed, fmt.Sprintf("the savepoint of job %s is still in progress", job.ID),
			"Sluice waits for Flink's checkpoint timeout; cancelling the job in Flink ends the wait")
	}
	return hurry("waiting for the savepoint of job %s", job.ID)
}

// savepointSpent reports that the job has had its chances to take one.
func (t *turn) savepointSpent(v *model.Version) bool {
	return v.Job.Savepoint.Failures >= model.MaxTries || t.savepointUnanswered(v)
}

// savepointUnanswered reports that Flink has not even acknowledged the request for
// too long. One that is in progress is bounded by Flink's own checkpoint timeout.
func (t *turn) savepointUnanswered(v *model.Version) bool {
	sp := v.Job.Savepoint
	return sp.ID != "" && !t.savepointInProgress(v) && t.elapsed(latest(sp.At, t.state.Since), t.spec.Timing.Progress)
}

// abandonHungStop has a job fenced whose stop wrote its savepoint long ago. Flink waits without
// a limit for the tasks to finish then, and a sink that hangs in its commit never does.
func (t *turn) abandonHungStop(job *model.Job, stats *model.ObservedCheckpoints) {
	if !job.Live() || !job.StopAsked || !job.CancelledAt.IsZero() || stats == nil {
		return
	}
	// The trigger may be forgotten by now. A job that has restarted since, or checkpointed, does not hang.
	unmoved := stats.Final.Number > job.Counters.Checkpoint.Number && job.Counters.LastFailure.At.Before(stats.Final.At)
	if unmoved && t.elapsed(stats.Final.At, t.spec.Timing.Progress) {
		job.CancelledAt = t.now
		t.warn(reasonCancellingJob, "job %s has written %s, but its tasks do not finish", job.ID, stats.Final)
	}
}

func (t *turn) savepointInProgress(v *model.Version) bool {
	seen := t.listed(v)
	return seen != nil && seen.Savepoint != nil && *seen.Savepoint == model.ObservedSavepoint{}
}

func (t *turn) trackSavepoint(job *model.Job, seen *model.ObservedSavepoint) {
	sp := &job.Savepoint
	switch {
	case seen == nil || sp.ID == "":
	case seen.Path != "":
		sp.Try, sp.Taken = model.Try{}, model.RestorePoint{Kind: model.FromSavepoint, Path: seen.Path, At: t.now}
		if !sp.Stop {
			t.noteSavepoint(job, model.Manual)
			t.tell(reasonSavepointTaken, "job %s took %s", job.ID, sp.Taken)
			return
		}
		// Flink reports the path of a stop only once every task has finished.
		t.end(job, model.EndStopped)
		job.Status, job.Audited = model.JobFinished, true
		t.leave(job, sp.Taken)
		t.noteSavepoint(job, model.Upgrade)
		t.tell(reasonCanceledJob, "job %s stopped with %s", job.ID, sp.Taken)
	case seen.Failure != "" && job.End == "":
		t.missSavepoint(job, seen.Failure)
	}
}

func (t *turn) missSavepoint(job *model.Job, cause string) {
	t.miss(&job.Savepoint.Try, cause)
	t.warn(reasonSavepointFailed, "the savepoint of job %s failed: %s", job.ID, cause)
}

// forgetSavepoint gives the next request a budget of its own. One that is still out stays on record.
func forgetSavepoint(v *model.Version) {
	if v == nil || !v.Job.Live() {
		return
	}
	if sp := &v.Job.Savepoint; sp.ID == "" {
		*sp = model.Savepoint{}
	} else {
		sp.Failures = 0
	}
}
