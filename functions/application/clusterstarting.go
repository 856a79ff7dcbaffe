package application

import (
	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/internal/model"
)

var clusterStartingPhase = engine.Phase{
	Name:   model.ClusterStarting,
	Handle: clusterStarting,
	Next: []model.Phase{
		model.Preflight, model.Savepointing, model.Cancelling, model.Recovering,
		model.SubmittingJob, model.RollingBackJob, model.DeployFailed, model.Updating,
	},
}

// clusterStarting waits for a JobManager and enough slots, and names what blocks them.
func clusterStarting(c *engine.Context) engine.Result {
	s := c.State
	if interrupted := rollout.Interruption(c); interrupted != nil {
		return *interrupted
	}
	if pending := clusters.AwaitReady(c, s.Target); pending != nil {
		return rollout.FailIfStalled(c, pending)
	}
	wantsPreflight := runsMainOnJobManager(c) && !s.Target.Preflight.Answered()
	switch {
	case s.Target.Job != nil:
		return rollout.Submit(c)
	case s.Target.Preflight.Pending, wantsPreflight && inspect.CanGoBack(c) && s.Current.Job.Live():
		return engine.Move(model.Preflight, engine.ReasonPreflight, "running the preflight of revision %s while job %s keeps running", s.Target.Revision, s.Current.Job.ID)
	default:
		return rollout.StopOld(c)
	}
}
