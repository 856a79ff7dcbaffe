package snapshots

import (
	"fmt"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/internal/model"
)

// Savepoint is done when the version's job has taken a savepoint.
// It retries without limit, so the caller has to check the failures in Job.Savepoint.
func Savepoint(c *engine.Context, v *model.Version, stop bool) *engine.Result {
	job, sp := v.Job, &v.Job.Savepoint
	if sp.Taken.Exists() && sp.Stop == stop {
		return nil
	}
	asking := sp.ID == ""
	if asking {
		if !c.Due(sp.Try) {
			return engine.Wait("the savepoint of job %s failed (%s); trying again shortly", job.ID, sp.Cause)
		}
		sp.Stop, sp.Taken = stop, model.RestorePoint{}
		job.StopAsked = job.StopAsked || stop
		chooseFormat(c, v)
	}

	trigger := model.Effect{
		Action: model.TakeSavepoint, Cluster: v.Cluster, JobID: job.ID,
		Stop: sp.Stop, Drain: sp.Stop && c.Spec().Deleting && c.Spec().Drain, Native: sp.Native || c.Spec().Snapshots.Native, ManifestFolder: sp.ManifestFolder,
	}
	if v.Cluster.OnSessionCluster() {
		trigger.Revision = v.Revision // The revision names the savepoint folder, where a search would look too.
	}
	switch {
	case asking && inspect.Listed(c, v) == nil:
		c.BeginTry(&sp.Try) // The time within which the JobManager has to answer begins now.
	case asking:
		Trigger(c, &sp.Try, trigger)
	case Poll(c, &sp.Try, trigger, inspect.Savepoint(c, v)) == model.SnapshotFailed:
		noteFailure(c, job)
	case inspect.SavepointInProgress(c, v) && c.Elapsed(sp.At, inspect.SlowSavepoint(c)):
		return engine.Stall(model.StallSavepointFailed, fmt.Sprintf("the savepoint of job %s is still in progress", job.ID),
			"Sluice waits for Flink's checkpoint timeout; cancelling the job in Flink ends the wait")
	}
	return engine.WaitBriefly("waiting for the savepoint of job %s", job.ID)
}

// chooseFormat leaves a savepoint that a user has asked for as it is.
func chooseFormat(c *engine.Context, v *model.Version) {
	sp := &v.Job.Savepoint
	sp.Native = c.State.Phase == model.Savepointing && (sp.Stop || !c.State.Request.Pending()) && inspect.HandsOverNatively(c, v, c.State.Target)
	switch {
	case sp.Native:
		v.UpgradeSavepoint = model.NativeTaken
	case sp.Stop && v.UpgradeSavepoint == model.NativeTaken:
		v.UpgradeSavepoint = ""
	}
}

// TrackSavepoint records Flink's answer to the job's savepoint request. After a successful stop, it also records that the job has ended.
func TrackSavepoint(c *engine.Context, job *model.Job, observed *model.ObservedSavepoint) {
	sp := &job.Savepoint
	switch {
	case observed == nil || sp.ID == "":
	case observed.Path != "":
		// A savepoint that only precedes a stop does not reset the count of failed stops.
		failed := model.Try{Failures: sp.Failures, Cause: sp.Cause}
		sp.Try, sp.Taken = model.Try{}, model.RestorePoint{Kind: model.FromSavepoint, Path: observed.Path, At: c.Now}
		if NoteLastSavepoint(job, observed.Path, c.Now); !sp.Stop {
			trigger := model.Manual
			if job.StopAsked && !c.State.Request.Pending() {
				sp.Try = failed
			}
			if !c.State.Request.Pending() {
				trigger = model.Upgrade
			}
			listSavepoint(c, job, trigger)
			c.Inform(engine.ReasonSavepointTaken, "job %s took %s", job.ID, sp.Taken)
			return
		}
		// Flink reports the path of a stop only once every task has finished.
		gate.NoteEnded(c, job, model.EndStopped)
		job.Status, job.HasFinalStatistics = model.JobFinished, true
		gate.SetFinalState(job, sp.Taken)
		listSavepoint(c, job, model.Upgrade)
		c.Inform(engine.ReasonCanceledJob, "job %s stopped with %s", job.ID, sp.Taken)
	case observed.Failure != "" && job.End == "":
		c.CountFailure(&sp.Try, observed.Failure)
		noteFailure(c, job)
	}
}

// noteFailure reports a failed savepoint. The tries alternate between the job's own savepoint folder and the manifest's.
func noteFailure(c *engine.Context, job *model.Job) {
	job.Savepoint.ManifestFolder = !job.Savepoint.ManifestFolder
	c.Warn(engine.ReasonSavepointFailed, "the savepoint of job %s failed: %s", job.ID, job.Savepoint.Cause)
}

// ForgetSavepoint resets the job's savepoint failures, so that the next request gets all its tries. An unanswered request stays on record.
func ForgetSavepoint(v *model.Version) {
	if v == nil || !v.Job.Live() {
		return
	}
	v.Job.Fallback, v.Job.LastCheckpoint = model.Fallback{}, model.LastCheckpoint{}
	if sp := &v.Job.Savepoint; sp.ID == "" {
		// The edit that follows a failure may well have corrected the folder.
		*sp = model.Savepoint{ManifestFolder: sp.Failures > 0 || sp.ManifestFolder && !sp.Taken.Exists()}
	} else {
		sp.Failures = 0
	}
}

// NoteLastSavepoint records a savepoint as the job's last, unless a newer one is known.
func NoteLastSavepoint(job *model.Job, path string, at time.Time) {
	if path != "" && (path != job.LastSavepoint && !at.Before(job.LastSavepointAt) || job.LastSavepointAt.IsZero()) {
		job.LastSavepoint, job.LastSavepointAt = path, at
	}
}

// listSavepoint adds a savepoint that was taken for a rollout, a deletion or a request to the resource's snapshots.
func listSavepoint(c *engine.Context, job *model.Job, trigger model.Trigger) {
	if policy := c.Spec().Snapshots; policy.Record != "" {
		c.State.Snapshots = append(c.State.Snapshots, model.Snapshot{
			Kind: model.FromSavepoint, Trigger: trigger, Native: job.Savepoint.Native || policy.Native,
			DueAt: c.Now, DoneAt: c.Now, JobID: job.ID, Path: job.Savepoint.Taken.Path,
		})
	}
}
