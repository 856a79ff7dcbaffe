package gate

import (
	"slices"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// NoteRan records that a job has processed records. Its state is now the resource's state, and its restore request is fulfilled.
func NoteRan(c *engine.Context, job *model.Job) {
	s := c.State
	if s.Predecessor != nil && slices.Contains(s.Predecessor.Jobs, job) {
		return
	}
	s.Ran, s.Predecessor = true, nil
	// A job that was launched from the same path after the request fulfils it too.
	samePath := s.Restore != nil && s.Restore.Path != "" && job.From.Path == s.Restore.Path && job.LaunchedAt.After(s.Restore.At)
	if (job.Given(s.Restore) || samePath) && job.WrongRestore == "" {
		s.Restore = nil
	}
	// Until Flink reports what it has restored, the requested restore may still turn out not to have happened.
	unproven := job.Basis == model.Requested && job.From.Path != "" && job.Counters.Restores == 0 && !s.Phase.Settled()
	if s.Replaced != nil && s.Replaced.Job.Attempt < job.Attempt && job.WrongRestore == "" && !unproven {
		s.Replaced = nil
	}
}

// NoteReplaced remembers the job that a version is about to drop, because it may hold the newest state.
func NoteReplaced(c *engine.Context, v *model.Version) {
	s, job := c.State, v.Job
	if job.Basis != model.Resumed && job.AddedNothing() || s.Replaced != nil && s.Replaced.Job.Attempt > job.Attempt {
		return
	}
	s.Replaced = &model.Version{Revision: v.Revision, Cluster: v.Cluster, Job: job}
	s.Replaced.Cluster.Retired = true
}

// NoteEnded records why a job has ended, unless that is already known.
func NoteEnded(c *engine.Context, job *model.Job, why model.EndReason) {
	if job.End == "" {
		job.End, job.EndedAt = why, c.Now
	}
}

// SetFinalState records the newest state of an ended job.
func SetFinalState(job *model.Job, point model.RestorePoint) {
	job.FinalState = &point
	if job.End == model.EndFinished && job.StopAsked && point.Kind == model.FromSavepoint {
		job.End = model.EndStopped
	}
}

// NoteFinalState records the final state of the version's ended job, if it can be determined.
// Given a search that does not determine it, NoteFinalState returns the problem.
func NoteFinalState(c *engine.Context, v *model.Version, search *model.ObservedSearch) (problem string) {
	job := v.Job
	if job.End == "" || job.FinalState != nil {
		return ""
	}
	final, problem := restore.FinalState(job, restore.Evidence{HighAvailability: v.Cluster.HighAvailability, MayHaveArrived: inspect.MayHaveArrived(v), Search: search})
	if final == nil {
		return problem
	}
	SetFinalState(job, *final)
	currentStreamRan := job.Ran && job.Mode != model.Batch && v == c.State.Current
	foundNoCheckpoint := search != nil && final.Kind != model.FromCheckpoint && job.End != model.EndStopped
	switch {
	case final.Path != job.From.Path && !job.Ran:
		job.Ran = true
		NoteRan(c, job)
	case currentStreamRan && (foundNoCheckpoint || final.Path == job.From.Path):
		c.Warn(engine.ReasonNoCheckpoint, "job %s has left no checkpoint, so its newest state is %s", job.ID, final)
	}
	return ""
}

// statisticsGrace is how long a JobManager has to report an ended job's final checkpoint statistics, beyond the lag of its cache.
const statisticsGrace = 10 * time.Second

// AwaitFinalStatistics is done when the JobManager has reported the ended job's final checkpoint statistics, or is no longer expected to.
func AwaitFinalStatistics(c *engine.Context, v *model.Version) *engine.Result {
	job, lag := v.Job, inspect.StatisticsLag(c, v)
	if job.HasFinalStatistics || job.Status.Terminal() && job.LacksExecutionGraph() || inspect.UnknownToFlink(c, v) ||
		c.WaitOut(job.EndedAt, lag) && c.Elapsed(job.EndedAt, lag+statisticsGrace) {
		return nil
	}
	return engine.Wait("job %s has ended; waiting for its final checkpoint statistics", job.ID)
}
