package snapshots

import (
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/internal/model"
)

// lastCheckpointWait is how long the last checkpoint may take beyond the duration of the one before.
// The job is cancelled all the same, since an upgrade from a checkpoint is often meant to cure back pressure.
const lastCheckpointWait = 30 * time.Second

// WantsLastCheckpoint reports whether the version's job should take a checkpoint before it is cancelled, so that its successor repeats few records.
func WantsLastCheckpoint(c *engine.Context, v *model.Version) bool {
	return !v.Job.LastCheckpoint.Done && CanTakeLastCheckpoint(v.Job) && inspect.Listed(c, v) != nil
}

// CanTakeLastCheckpoint reports whether the job takes checkpoints on request, and keeps them when it is cancelled.
func CanTakeLastCheckpoint(job *model.Job) bool {
	return job.TakesCheckpoints() && job.Retained() && job.TasksRun() && !job.RequestedCheckpoint.Unsupported
}

// TakeLastCheckpoint is done when that checkpoint has completed, or cannot be had.
func TakeLastCheckpoint(c *engine.Context, v *model.Version) *engine.Result {
	if !WantsLastCheckpoint(c, v) {
		return nil
	}
	job, last := v.Job, &v.Job.LastCheckpoint
	trigger := model.Effect{Action: model.TakeCheckpoint, Cluster: v.Cluster, JobID: job.ID, Incremental: true}
	if last.ID == "" {
		Trigger(c, &last.Try, trigger)
		return engine.WaitBriefly("waiting for a last checkpoint of job %s", job.ID)
	}
	progress := Poll(c, &last.Try, trigger, inspect.Listed(c, v).LastCheckpoint)
	if progress == model.SnapshotCompleted || progress == model.SnapshotFailed || c.Elapsed(last.At, job.Counters.CheckpointDuration+lastCheckpointWait) {
		*last = model.LastCheckpoint{Done: true}
		return nil
	}
	return engine.WaitBriefly("waiting for a last checkpoint of job %s", job.ID)
}
