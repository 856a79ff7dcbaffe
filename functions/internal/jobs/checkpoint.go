package jobs

import (
	"strings"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/snapshots"
	"github.com/sluice-operator/sluice/internal/model"
)

// Stable reports whether all tasks of the version's job have run for the stability window without a restart.
func Stable(c *engine.Context, v *model.Version) bool {
	job, listed := v.Job, inspect.Listed(c, v)
	switch {
	case listed == nil:
		return false
	case !job.TasksRun():
		job.StableSince = time.Time{}
		return false
	// Flink's time of the last status change reveals a restart between two steps.
	case job.StableSince.IsZero() || !listed.ChangedAt.Equal(job.ChangedAt):
		job.StableSince, job.ChangedAt = c.Now, listed.ChangedAt
	}
	return c.WaitOut(job.StableSince, c.Spec().Timing.Stability)
}

// RequestCheckpoint asks a job that lacks a recent checkpoint for one. The job is then known to be healthy without a wait for
// its interval. If the checkpoint fails, Flink tells the root cause, which it only logs for a periodic checkpoint.
func RequestCheckpoint(c *engine.Context, v *model.Version) {
	job, listed := v.Job, inspect.Listed(c, v)
	request := &job.RequestedCheckpoint
	if listed == nil || !job.Live() || request.Unsupported || !inspect.LacksCheckpoint(c, job) {
		return
	}
	trigger := model.Effect{Action: model.TakeCheckpoint, Cluster: v.Cluster, JobID: job.ID, ID: request.ID, Incremental: true}
	switch observed := listed.RequestedCheckpoint; {
	case request.ID == "":
		if readyForCheckpoint(c, v) {
			snapshots.Trigger(c, &request.Try, trigger)
		}
	case c.KeepOutcome(trigger).Refused:
		*request = model.RequestedCheckpoint{Unsupported: true}
	case observed != nil && strings.Contains(observed.Failure, model.CheckpointTooEarly):
		// The request has met a restart, and so says nothing of the job's checkpoints.
		request.Try = model.Try{Failures: request.Failures, Cause: request.Cause}
		c.RequeueWithin(time.Second)
	case snapshots.Poll(c, &request.Try, trigger, observed) == model.SnapshotCompleted:
		request.Try = model.Try{At: c.Now}
		c.RequeueWithin(time.Second)
	default:
		c.RequeueWithin(min(max(c.Since(request.At)/4, time.Second/2), c.Spec().Timing.Poll))
	}
}

func readyForCheckpoint(c *engine.Context, v *model.Version) bool {
	job, timing := v.Job, c.Spec().Timing
	// A checkpoint commits output, so a job that fails at once should have none. A job that fails on its checkpoints never becomes stable.
	if !Stable(c, v) && (!job.TasksRun() || !inspect.FailsOnCheckpoints(job)) {
		return false
	}
	switch try := job.RequestedCheckpoint.Try; {
	case try.Failures == 0:
		return c.WaitOut(try.At, 2*timing.StatisticsLag) // The last one may be missing from Flink's cached statistics.
	case v == c.State.Target && !v.Baking() && try.Failures < model.MaxTries:
		return c.Due(try)
	default:
		// By default a failed checkpoint restarts the job, so a job that is deployed is asked seldom.
		return c.WaitOut(try.At, max(c.RetryDelay(try.Failures), inspect.RecentFailure))
	}
}
