package functions

import (
	"fmt"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/restore"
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
		Stop: sp.Stop, Drain: sp.Stop && t.spec.Deleting && t.spec.Drain, Native: t.spec.Snapshots.Native, ManifestFolder: sp.ManifestFolder,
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

// recentCheckpoint is the age up to which a job may go back to its last checkpoint for a stop that fails.
const recentCheckpoint = 5 * time.Minute

// stopWithSavepoint is done when the version's job has stopped with one. A stop that fails restarts the job from its last
// checkpoint, or ends it. So a job with no recent one, or whose last stop has failed, shows first that it can take a savepoint.
func (t *turn) stopWithSavepoint(v *model.Version) *verdict {
	job, sp := v.Job, v.Job.Savepoint
	if sp.Failures > 0 {
		t.holdSize(v) // After a rescale that was given up, it may be waiting for slots that will not come.
	}
	checkpointed := job.Counters.Checkpoint.Exists() && t.since(job.Counters.Checkpoint.At) < recentCheckpoint
	safe := t.stateless(v) || checkpointed && sp.Failures == 0
	if asked := sp.ID != "" || sp.Taken.Exists(); asked && !sp.Stop || !asked && !safe {
		if pending := t.savepoint(v, false); pending != nil {
			pending.urgent = false
			return pending
		}
	}
	return t.savepoint(v, true)
}

// makeWay takes the gate's step for a job that has to stop with its state. It keeps asking for a savepoint while the gate stalls.
func (t *turn) makeWay(v *model.Version, d restore.Decision) *verdict {
	if d.Next == restore.Checkpoint && (v.Job.Savepoint.ID == "" || t.savepointUnanswered(v)) {
		return t.takeFallback(v)
	}
	var pending *verdict
	if v == t.state.Current && t.state.Target != nil && t.keepsOld() {
		pending = t.savepoint(v, false)
	} else {
		pending = t.stopWithSavepoint(v)
	}
	if pending != nil && d.Next == restore.Stall && !t.undecided(v) {
		return stall(d.Stall, d.Cause, d.Remedy+"; Sluice keeps trying, and the job runs on")
	}
	return pending
}

// takeFallback asks for a checkpoint until the gate sees a new one. Flink takes one for each trigger id.
func (t *turn) takeFallback(v *model.Version) *verdict {
	job, fallback := v.Job, &v.Job.Fallback
	if fallback.ID == "" {
		t.begin(&fallback.Try)
		fallback.After = job.Counters.Checkpoint.Number
	}
	trigger := model.Effect{Action: model.TakeCheckpoint, Cluster: v.Cluster, JobID: job.ID, ID: fallback.ID, Incremental: true}
	if outcome := t.outcome(trigger); outcome.Refused {
		fallback.Cause = outcome.Error // A periodic one may still come.
	} else if t.listed(v) != nil {
		t.do(trigger)
	}
	return wait("job %s gives no savepoint; waiting for a new checkpoint in its place", job.ID)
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
		// One that only goes before a stop does not make up for the stops that have failed.
		failed := model.Try{Failures: sp.Failures, Cause: sp.Cause}
		sp.Try, sp.Taken = model.Try{}, model.RestorePoint{Kind: model.FromSavepoint, Path: seen.Path, At: t.now}
		if noteLastSavepoint(job, seen.Path, t.now); !sp.Stop {
			trigger := model.Manual
			if job.StopAsked && !t.state.Request.Pending() {
				sp.Try = failed
			}
			if !t.state.Request.Pending() {
				trigger = model.Upgrade
			}
			t.noteSavepoint(job, trigger)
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
	job.Savepoint.ManifestFolder = !job.Savepoint.ManifestFolder
	t.miss(&job.Savepoint.Try, cause)
	t.warn(reasonSavepointFailed, "the savepoint of job %s failed: %s", job.ID, cause)
}

// forgetSavepoint gives the next request a budget of its own. One that is still out stays on record.
func forgetSavepoint(v *model.Version) {
	if v == nil || !v.Job.Live() {
		return
	}
	v.Job.Fallback = model.Fallback{}
	if sp := &v.Job.Savepoint; sp.ID == "" {
		// The edit that follows a failure may well have corrected the folder.
		*sp = model.Savepoint{ManifestFolder: sp.Failures > 0 || sp.ManifestFolder && !sp.Taken.Exists()}
	} else {
		sp.Failures = 0
	}
}
