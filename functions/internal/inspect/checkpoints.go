package inspect

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
)

// CheckpointLimit is the age at which a job's last checkpoint is overdue. It allows for a status whose counters are not the latest.
func CheckpointLimit(c *engine.Context, job *model.Job) time.Duration {
	timing, period := c.Spec().Timing, max(job.Checkpointing.Interval, job.Counters.CheckpointDuration+job.Checkpointing.MinPause)
	return 2*period + timing.Refresh + 2*timing.Poll
}

// LacksCheckpoint reports whether a job that takes checkpoints has none since its last restart, or one that is overdue.
func LacksCheckpoint(c *engine.Context, job *model.Job) bool {
	return job.TakesCheckpoints() && (!job.CheckpointedSinceRestart() || c.Elapsed(job.CheckpointedAt(), CheckpointLimit(c, job)))
}

// FailsOnCheckpoints reports whether Flink last restarted the job because a checkpoint had failed.
func FailsOnCheckpoints(job *model.Job) bool { return blamesCheckpoint(job.Counters.LastFailure.Cause) }

func blamesCheckpoint(cause string) bool {
	return strings.Contains(cause, model.CheckpointsFailed)
}

// explainFailure replaces Flink's exception for a failed checkpoint, which has no cause, with that of a checkpoint that Sluice asked for.
func explainFailure(job *model.Job, cause string) string {
	if requested := job.RequestedCheckpoint.Cause; requested != "" && blamesCheckpoint(cause) {
		return "its checkpoints fail: " + requested
	}
	return cause
}

func diagnoseCheckpoints(c *engine.Context, v *model.Version) model.Diagnosis {
	job := v.Job
	limit, failure := CheckpointLimit(c, job), job.RequestedCheckpoint.Cause
	switch {
	case !job.Checkpointing.Known:
		return model.Diagnosis{Health: model.Progressing}
	case !job.TakesCheckpoints() && job.Mode == model.Streaming && job.Sinks == model.CommittingSinks && SinksConflict(c, job.Sinks):
		return diagnosis(model.Degraded, model.CheckpointsDisabled, "it takes no checkpoints, without which an exactly-once sink commits nothing")
	case !LacksCheckpoint(c, job):
		return model.Diagnosis{}
	case failure != "":
		return diagnosis(model.Unhealthy, model.CheckpointsFailing, "its checkpoints fail: %s", failure)
	case c.Elapsed(job.CheckpointedAt(), limit+c.Spec().Timing.Progress):
		return overdue(model.Unhealthy, job)
	case c.Elapsed(job.CheckpointedAt(), limit):
		return overdue(model.Degraded, job)
	case !job.Counters.LastFailure.At.Before(job.CheckpointedAt()) && job.Counters.Failures > 0:
		return diagnosis(model.Degraded, model.CheckpointPending, "it has completed no checkpoint since it restarted after %s", job.Counters.LastFailure.Cause)
	default:
		return model.Diagnosis{Health: model.Progressing}
	}
}

func overdue(health model.Health, job *model.Job) model.Diagnosis {
	return diagnosis(health, model.CheckpointOverdue, "it has completed no checkpoint since %s, although its interval is %s",
		job.CheckpointedAt().UTC().Format(time.RFC3339), duration.HumanDuration(job.Checkpointing.Interval))
}
