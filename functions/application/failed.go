package application

import (
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/internal/model"
)

var failedPhase = engine.Phase{
	Name:   model.Failed,
	Handle: failed,
	Next:   []model.Phase{model.Updating, model.Recovering, model.Running},
}

// failed reports the cause of the job's failure, until the manifest changes or asks for failed jobs to be restarted.
func failed(c *engine.Context) engine.Result {
	if rollout.Due(c) {
		return rollout.Begin(c)
	}
	if undo := runAutoscaler(c); undo != nil {
		return *undo
	}
	if inspect.Job(c, c.State.Current).Interrupted() {
		return restartFailed(c)
	}
	switch c.State.Current.Job.End {
	case "", model.EndFinished:
		// Flink has listed the job although its submitter failed.
		return rollout.Settle(c)
	case model.EndCancelled:
		cleanUp(c, c.Spec().CleanUp.Cancelled)
	default:
		cleanUp(c, c.Spec().CleanUp.Failed)
	}
	return engine.Stay("%s", rollout.DescribeFailure(c))
}

func restartFailed(c *engine.Context) engine.Result {
	job := c.State.Current.Job
	return engine.Move(model.Recovering, engine.ReasonJobFailed, "job %s has failed, and is run again: %s", job.ID, inspect.FailureOf(job)).AsWarning()
}
