package functions

import (
	"fmt"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

const (
	// recentFailure is how long a failure counts against a job's health.
	recentFailure = time.Minute
	// staleCheckpoint is the age at which a checkpoint does, unless the job takes them more rarely.
	staleCheckpoint = 10 * time.Minute
)

func clusterHealth(v *model.Version, flink *model.ObservedFlink) model.Health {
	switch {
	case flink == nil:
		return model.Unhealthy
	case v.Counters.HealthyTaskManagers < max(v.TaskManagers, v.Counters.TaskManagers):
		return model.Degraded
	default:
		return model.Healthy
	}
}

func (t *turn) jobHealth(v *model.Version) model.Health {
	job := v.Job
	interval := job.Checkpointing.Interval
	switch {
	case job.End == model.EndFinished, job.End == model.EndStopped, job.End == model.EndSuspended:
		return model.Healthy
	case job.End != "", t.lost(v), t.failing(job), job.Counters.Tasks.Waiting > 0 && job.Mode != model.Batch:
		return model.Unhealthy
	case t.listed(v) == nil, !tasksRun(job):
		return model.Degraded
	case interval > 0 && t.since(job.CheckpointedAt()) > max(staleCheckpoint, 2*interval):
		return model.Degraded
	default:
		return model.Healthy
	}
}

// troubled reports a job that has been down, or restarting again and again, for too long to pass by itself.
func (t *turn) troubled(job *model.Job) bool {
	return !job.TroubledSince.IsZero() && t.since(job.TroubledSince) > t.spec.Timing.Progress+recentFailure
}

func (t *turn) failing(job *model.Job) bool {
	return job.Status == model.JobFailing || job.Status == model.JobRestarting ||
		t.since(job.Counters.LastFailure.At) < recentFailure
}

// sickness says why the policy has a job replaced that Flink still runs, if it does.
func (t *turn) sickness(v *model.Version) string {
	job, seen, policy := v.Job, t.listed(v), t.spec.Recovery
	if seen == nil || job.Counters.Checkpoint.Exists() && !job.Retained() && !keptByHA(v) && !t.stateless(v) {
		return ""
	}
	if restarts, window := seen.Restarts, &job.Window; policy.RestartWindow > 0 && restarts != nil {
		over := t.since(window.Since) > policy.RestartWindow
		switch {
		case !over && *restarts-window.Restarts > policy.MaxRestarts:
			return fmt.Sprintf("it has restarted more than %d times within %s", policy.MaxRestarts, policy.RestartWindow)
		case over || *restarts < window.Restarts:
			*window = model.RestartWindow{Since: t.now, Restarts: *restarts}
		}
	}
	limit := max(policy.CheckpointWindow, 2*job.Checkpointing.Interval)
	if policy.CheckpointWindow > 0 && job.Checkpointing.Interval > 0 && seen.Checkpoints != nil && t.since(job.CheckpointedAt()) > limit {
		return fmt.Sprintf("it has completed no checkpoint for %s", limit)
	}
	return ""
}
