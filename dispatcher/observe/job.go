package observe

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/model"
)

// taskDeployment is about the longest time that tasks take to start, unless they have much state to restore.
const taskDeployment = 2 * time.Second

// starting reports whether a job's tasks are just being deployed. Queries for details would slow the JobManager down at that moment.
func starting(job *model.Job, seen *model.ObservedJob, now time.Time) bool {
	return !job.Ran && seen.Status == model.JobRunning && seen.Tasks.Running == 0 && now.Sub(job.LaunchedAt).Abs() < taskDeployment
}

func (o *Observer) askAboutJob(ctx context.Context, client *flinkclient.Client, job *model.Job, seen *model.ObservedJob, now time.Time) {
	if job.Savepoint.ID != "" {
		savepoint, err := client.Savepoint(ctx, job.ID, o.State.TriggerID(job.Savepoint.Try))
		seen.Savepoint = SavepointOf(savepoint, err)
		// The job processes nothing during a stop, so the other queries are skipped unless the savepoint takes long.
		if err == nil && (savepoint.Path != "" || !savepoint.Done && now.Sub(job.Savepoint.At) < FlinkTimeout) {
			return
		}
	}

	// The records between this checkpoint and the cancellation are repeated, so no other query delays its result.
	if last := job.LastCheckpoint; last.ID != "" && !last.Done && !seen.Status.Terminal() {
		seen.LastCheckpoint = SavepointOf(client.CheckpointProgress(ctx, job.ID, last.ID))
		if now.Sub(last.At) < FlinkTimeout {
			return
		}
	}

	if job.Mode == "" {
		switch mode, _ := client.JobType(ctx, job.ID); mode {
		case flinkclient.Streaming:
			seen.Mode = model.Streaming
		case flinkclient.Batch:
			seen.Mode = model.Batch
		}
	}
	// The statistics of a job without tasks mean nothing until it is known whether it has vertices. See [model.Job.LacksExecutionGraph].
	ambiguous := false
	if job.Sinks == "" {
		vertices, err := client.Vertices(ctx, job.ID) // The next step asks again if this query fails.
		seen.Sinks, ambiguous = sinksOf(vertices), err != nil && seen.Tasks.Total == 0
	}
	if job.Checkpointing.Interval == 0 {
		if config, err := client.CheckpointConfig(ctx, job.ID); err == nil || errors.Is(err, flinkclient.ErrNoCheckpointing) {
			seen.Checkpointing = model.Checkpointing{
				Known: true, Interval: config.Interval, MinPause: config.MinPause, RocksDB: strings.Contains(config.StateBackend, "RocksDB"),
				KeptOnFailure: config.Externalized, KeptOnCancel: config.Externalized && !config.DeleteOnCancellation,
			}
		}
	}
	if id := job.RequestedCheckpoint.ID; id != "" {
		seen.RequestedCheckpoint = SavepointOf(client.CheckpointProgress(ctx, job.ID, id))
	}
	if stats, err := client.Checkpoints(ctx, job.ID); err == nil && !ambiguous || errors.Is(err, flinkclient.ErrNoCheckpointing) {
		seen.Checkpoints = checkpoints(stats, job.ID)
	}
	askAboutFailures(ctx, client, seen, job.Counters.LastFailure.At)
}

func askAboutFailures(ctx context.Context, client *flinkclient.Client, seen *model.ObservedJob, since time.Time) {
	failures, _ := client.Failures(ctx, seen.ID) // The next step counts the failures that are missed now.
	// Flink 2 leaves it out of the history if the adaptive scheduler could not create the execution graph.
	if seen.Status == model.JobFailed && seen.Tasks.Total == 0 && seen.ChangedAt.After(since) {
		if cause, _ := client.FailureCause(ctx, seen.ID); cause != "" && (len(failures) == 0 || failures[0].Cause != cause) {
			failures = slices.Insert(failures, 0, flinkclient.Failure{Time: seen.ChangedAt, Cause: cause})
		}
	}
	for _, failure := range failures {
		if failure.Time.After(since) {
			seen.Failures = append(seen.Failures, model.Failure{At: failure.Time, Cause: failure.Cause, InRestore: failure.InRestore})
		}
	}
}

func checkpoints(stats flinkclient.Checkpoints, jobID string) *model.ObservedCheckpoints {
	seen := &model.ObservedCheckpoints{Completed: stats.Completed, Failed: stats.Failed, Restores: stats.Restored}
	if c := stats.Latest; c != nil {
		seen.Latest = model.RestorePoint{Kind: model.FromCheckpoint, Path: c.Path, Number: c.ID, At: c.Time}
		seen.StateBytes, seen.Duration = c.Bytes, c.Duration
	}
	if c := stats.LatestSavepoint; c != nil && c.Stopping {
		seen.Final = model.RestorePoint{Kind: model.FromSavepoint, Path: c.Path, Number: c.ID, At: c.Time}
	}
	if c := stats.LatestSavepoint; c != nil {
		seen.SavepointPath, seen.SavepointAt = c.Path, c.Time
	}
	if restore := stats.LastRestore; restore != nil {
		seen.RestorePath, seen.RestoredAt = restore.Path, restore.Time
		// With HA, a new leader lists the checkpoint of its predecessor only as the one that it restored.
		if stats.Latest == nil && strings.Contains(restore.Path, "/"+jobID+"/chk-") {
			seen.Latest = model.RestorePoint{Kind: model.FromCheckpoint, Path: restore.Path, Number: restore.ID, At: restore.Time}
		}
	}
	return seen
}
