package functions

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// track copies what was observed of a version into the state. It runs in every
// phase, so a fact is recorded no matter who was waiting for it.
func (t *turn) track(v *model.Version) {
	flink := t.flink(v)
	if flink != nil && flink.Capacity != nil {
		v.Counters = *flink.Capacity
	} else if flink == nil {
		v.Counters = model.ClusterCounters{}
	}
	v.Health = clusterHealth(v, flink)
	t.trackJobManager(v)

	job := v.Job
	if !job.Launched() {
		return
	}
	t.trackSubmitter(v)
	t.mainFailed(v)
	if seen := flink.Job(job.ID); seen != nil && !job.Audited {
		t.trackStatus(job, seen)
		t.trackCheckpoints(job, seen)
		trackFailures(job, seen.Failures)
		t.trackSavepoint(job, seen.Savepoint)
		t.abandonHungStop(job, seen.Checkpoints)
		t.checkRestore(v, seen.Checkpoints)
		t.audit(job, seen)
		t.noteLeft(v, nil)
	}
	t.trackOrphans(v)
	t.trackListing(v)
	for _, snap := range t.snapshots() {
		if snap.JobID == job.ID && snap.Kind == model.FromSavepoint && snap.Path != "" && !snap.Expired {
			noteLastSavepoint(job, snap.Path, snap.DoneAt)
		}
	}
	job.Health = t.jobHealth(v)

	switch atWork := t.listed(v) != nil && tasksRun(job) && !t.failing(job); {
	case atWork, !job.Live(), !job.Ran && !t.state.Phase.Settled():
		job.TroubledSince = time.Time{}
	case job.TroubledSince.IsZero():
		job.TroubledSince = t.now
	}
}

func (t *turn) trackStatus(job *model.Job, seen *model.ObservedJob) {
	if job.Status.Terminal() {
		return
	}
	if !job.Seen() {
		t.tell(reasonJobSubmitted, "job %s was submitted, from %s", job.ID, job.From)
		if job.Final && job.Refusal != "" {
			// A submitter can fail after its submission has got through.
			job.Refusal, job.Final, job.End, job.EndedAt, job.Left = "", false, "", time.Time{}, nil
		}
	}
	job.Status, job.Name, job.StartedAt, job.Counters.Tasks = seen.Status, seen.Name, seen.StartedAt, seen.Tasks
	if seen.Mode != "" {
		job.Mode = seen.Mode
	}
	if job.Ran = job.Ran || tasksRun(job); job.Ran || seen.Status == model.JobFinished {
		job.NeverRan = false
		t.noteRan(job)
	}

	switch {
	case !seen.Status.Terminal():
	case seen.Status == model.JobFinished:
		t.end(job, model.EndFinished)
	case !job.CancelledAt.IsZero(), job.Savepoint.Stop && job.Savepoint.ID != "":
		t.end(job, model.EndStopped)
	case seen.Status == model.JobFailed:
		t.end(job, model.EndFailed)
	default:
		t.end(job, model.EndCancelled)
	}
}

func (t *turn) end(job *model.Job, why model.EndReason) {
	if job.End == "" {
		job.End, job.EndedAt = why, t.now
	}
}

func (t *turn) trackCheckpoints(job *model.Job, seen *model.ObservedJob) {
	if seen.Checkpointing.Known {
		job.Checkpointing = seen.Checkpointing
	}
	stats, c := seen.Checkpoints, &job.Counters
	if stats == nil {
		return
	}
	c.CompletedCheckpoints, c.FailedCheckpoints, c.StateBytes = stats.Completed, stats.Failed, stats.StateBytes
	c.Restores, c.RestorePath, c.RestoredAt = stats.Restores, stats.RestorePath, stats.RestoredAt
	// A JobManager that took over under HA starts its statistics afresh.
	if stats.Latest.Number > c.Checkpoint.Number {
		c.Checkpoint = stats.Latest
	}
	if stats.Latest.Exists() {
		job.Checkpointing.InPod = stats.InPod
	}
	noteLastSavepoint(job, stats.SavepointPath, stats.SavepointAt)
	if folder, ok := strings.CutSuffix(c.Checkpoint.Path, "/"+job.ID+"/"+path.Base(c.Checkpoint.Path)); ok {
		t.state.CheckpointFolder = folder
	}
}

func noteLastSavepoint(job *model.Job, path string, at time.Time) {
	if path != "" && (path != job.LastSavepoint && !at.Before(job.LastSavepointAt) || job.LastSavepointAt.IsZero()) {
		job.LastSavepoint, job.LastSavepointAt = path, at
	}
}

// checkRestore compares what Flink says that a new job has restored with what it was given. Code can set a path of its own.
func (t *turn) checkRestore(v *model.Version, stats *model.ObservedCheckpoints) {
	job := v.Job
	starting := !t.state.Phase.Settled() && (v != t.state.Current || t.state.Target == nil) ||
		t.state.Phase == model.DualRunning && t.since(job.LaunchedAt) < t.spec.Timing.Progress
	if !starting || stats == nil || job.WrongRestore != "" || job.From.Path == "" || job.Mode != model.Streaming {
		return
	}
	if v.Cluster.Adopted && !job.LaunchedAt.After(v.Cluster.Since) {
		return // Another operator has launched it.
	}
	// Any later restore is Flink's own, from a checkpoint of the job. A new leader under HA counts afresh.
	first := !t.replaced(v) && (stats.Restores <= 1 && job.Counters.Failures == 0 || stats.Completed == 0)
	own := strings.Contains(stats.RestorePath, job.ID) || strings.Contains(stats.RestorePath, fmt.Sprintf("/savepoint-%.6s-", job.ID))
	switch {
	case first && stats.Restores == 0 && stats.Completed > 0:
		job.WrongRestore = "no state"
	case stats.RestorePath != "" && !own && (first || strings.Contains(stats.RestorePath, "/savepoint-")) && !samePlace(stats.RestorePath, job.From.Path):
		job.WrongRestore = stats.RestorePath
	}
	if job.WrongRestore != "" && job.Basis == model.Requested && t.state.Restore == nil {
		// It has not carried the request out after all.
		t.state.Restore = new(job.From)
	}
}

// samePlace goes by the last two elements, since one path has many spellings.
func samePlace(a, b string) bool {
	tail := func(p string) string {
		p = strings.TrimSuffix(path.Clean(p), "/_metadata")
		return path.Join(strings.Trim(path.Base(path.Dir(p)), ".:"), path.Base(p))
	}
	return strings.HasSuffix(tail(a), tail(b)) || strings.HasSuffix(tail(b), tail(a))
}

// newLeader is how long a JobManager that has taken over under HA may answer before it has recovered its jobs.
const newLeader = 30 * time.Second

func (t *turn) trackListing(v *model.Version) {
	switch job := v.Job; {
	case t.listed(v) != nil || !job.Live() || !job.Seen() || !v.Cluster.HighAvailability || t.flink(v) == nil:
		job.UnlistedAt = time.Time{}
	case job.UnlistedAt.IsZero():
		job.UnlistedAt = t.now
	}
}

func trackFailures(job *model.Job, newestFirst []model.Failure) {
	for _, failure := range slices.Backward(newestFirst) {
		if failure.At.After(job.Counters.LastFailure.At) {
			job.Counters.Failures++
			job.Counters.LastFailure = failure
		}
		if job.End == model.EndFailed && strings.Contains(failure.Cause, path.Base(model.NoHAData)) {
			job.End = model.EndLost
		}
	}
}

// audit takes the JobManager's final account of an ended job. Flink caches
// checkpoint statistics, and the checkpoint in a stale answer is already deleted.
func (t *turn) audit(job *model.Job, seen *model.ObservedJob) {
	if job.End == "" || job.Audited || !seen.Status.Terminal() || seen.Checkpoints == nil || !job.Checkpointing.Known ||
		t.since(job.EndedAt) < t.spec.Timing.StatisticsLag {
		return
	}
	job.Audited = true
	if final := seen.Checkpoints.Final; job.Left == nil && job.WrongRestore == "" && final.Exists() && final.Number >= job.Counters.Checkpoint.Number {
		t.leave(job, final)
	}
}

// leave records the newest state of an ended job.
func (t *turn) leave(job *model.Job, point model.RestorePoint) {
	job.Left = &point
	if job.End == model.EndFinished && job.StopAsked && point.Kind == model.FromSavepoint {
		job.End = model.EndStopped
	}
}

// flink returns the answer of the version's JobManager, or nil.
func (t *turn) flink(v *model.Version) *model.ObservedFlink {
	if v.Cluster.Retired {
		return nil
	}
	return t.seen.Cluster(v.Cluster).Flink
}

// listed returns the version's job as its JobManager lists it now, or nil.
func (t *turn) listed(v *model.Version) *model.ObservedJob {
	if !v.Job.Launched() {
		return nil
	}
	return t.flink(v).Job(v.Job.ID)
}

// lost reports that no JobManager knows of a job that may have run. Its tasks can
// outlive the JobManager, so it still has to be fenced. Silence is not loss.
func (t *turn) lost(v *model.Version) bool { return v.Job.Live() && t.forgotten(v) }

func (t *turn) forgotten(v *model.Version) bool {
	c, replaced := v.Cluster, t.replaced(v)
	recovers := c.HighAvailability && (!c.Style.Embedded || v.Job.Seen())
	unlisted := t.flink(v) != nil && t.listed(v) == nil && (v.Job.UnlistedAt.IsZero() || t.since(v.Job.UnlistedAt) >= newLeader)
	return c.Retired || t.dismembered(c) || t.host(v).Gone || replaced && !recovers || unlisted && (replaced || v.Job.Seen())
}

// tasksRun reports whether the job was at work when last seen.
func tasksRun(job *model.Job) bool {
	tasks := job.Counters.Tasks
	started := tasks.Running + tasks.Finished
	return job.Status == model.JobRunning && started > 0 && (started == tasks.Total || job.Mode == model.Batch)
}

// working reports whether the version has a job that got going and has not ended.
func working(v *model.Version) bool { return v != nil && v.Job.Live() && v.Job.Ran }
