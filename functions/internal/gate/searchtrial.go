package gate

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/internal/model"
)

const (
	// A version's first trial comes between one and two times trialDelay after its job's launch. A failed trial is repeated after trialInterval.
	trialDelay    = 10 * time.Minute
	trialInterval = time.Hour
)

// TrySearch searches the storage for the checkpoint of a running job, once for each version.
// Otherwise a network policy or a quota that stops the search pod would show only when the job is lost.
func TrySearch(c *engine.Context, v *model.Version) {
	trial := &v.SearchTrial
	if trial.Passed || trial.ID == "" && !trialDue(c, v) {
		return
	}
	result, pending := runSearch(c, &trial.Try, "", searchOfRunningJob(c, v))
	found := slices.ContainsFunc(result.Found, func(point model.Stored) bool { return point.Kind == model.FromCheckpoint })
	switch {
	case pending != nil:
	case found:
		*trial, v.Timers = model.SearchTrial{Passed: true}, cmp.Or(result.Timers, v.Timers)
	default:
		// One failure says little, since Flink may have replaced the checkpoint during the search.
		if c.CountFailure(&trial.Try, cmp.Or(result.Problem, "the search pod sees no checkpoint")); trial.Failures == model.MaxTries {
			c.Warn(engine.ReasonSearchTrialFailed, "%s", DescribeFailedTrial(v))
		}
	}
}

func trialDue(c *engine.Context, v *model.Version) bool {
	trial, job := v.SearchTrial, v.Job
	// This spreads the pods of a fleet that was deployed or adopted at once.
	jitter := time.Duration(crc32.ChecksumIEEE([]byte(c.Spec().UID))) * time.Second % trialDelay
	return job.TasksRun() && job.Counters.Checkpoint.Path != "" && !job.Checkpointing.InPod && !inspect.Stateless(c, v) &&
		c.Since(engine.Latest(job.LaunchedAt, c.State.Since)) >= trialDelay+jitter &&
		(trial.Failures < model.MaxTries || c.Since(trial.At) >= trialInterval)
}

// DescribeFailedTrial says what a failed [TrySearch] means.
func DescribeFailedTrial(v *model.Version) string {
	return fmt.Sprintf("if the JobManager were lost, Sluice could not find the checkpoints of job %s: %s", v.Job.ID, v.SearchTrial.Cause)
}
