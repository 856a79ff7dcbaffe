package application

import (
	"strings"

	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/preflight"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/internal/model"
)

var preflightPhase = engine.Phase{
	Name:   model.Preflight,
	Handle: checkTarget,
	Next: []model.Phase{
		model.ClusterStarting, model.Savepointing, model.Cancelling, model.Recovering,
		model.SubmittingJob, model.RollingBackJob, model.Running, model.DeployFailed, model.Updating,
	},
}

// checkTarget checks the new version while the old job still runs.
// Unless a pod or a restore preflight does that, the new JobManager runs main() without starting a job, which catches a missing jar or class.
func checkTarget(c *engine.Context) engine.Result {
	target := c.State.Target
	if interrupted := rollout.Interruption(c); interrupted != nil {
		return *interrupted
	}
	if target.PreflightPod.Stage != "" {
		return checkInPod(c)
	}
	if target.Preflight.Pending {
		return restorePreflight(c, target)
	}

	plan := model.Effect{Action: model.Plan, Cluster: target.Cluster, Revision: target.Revision}
	outcome := c.KeepOutcome(plan)
	inconclusive := outcome.Refused && strings.Contains(outcome.Error, model.NoPlan)
	passed := engine.Succeeded(outcome) || inconclusive || !runsMainOnJobManager(c)
	if !passed && engine.FailedForGood(outcome) {
		return rollout.Fail(c, "%s", outcome.Error)
	}
	if pending := clusters.AwaitReady(c, target); pending != nil {
		return rollout.FailIfStalled(c, pending)
	}
	switch {
	case passed:
		if inconclusive {
			c.Warn(engine.ReasonPreflight, "main() of revision %s returned without a plan, as it does if it catches Throwable, so only its jar and its class are checked", target.Revision)
		}
		return rollout.StopOld(c)
	case c.Elapsed(c.State.Since, c.Spec().Timing.Progress):
		return rollout.Fail(c, "main() did not return within %s", c.Spec().Timing.Progress)
	}
	c.Do(plan)
	return *engine.Wait("running main() of revision %s without starting a job", target.Revision)
}

func checkInPod(c *engine.Context) engine.Result {
	switch problem, pending := preflight.AwaitPod(c); {
	case pending != nil:
		return *pending
	case problem != "":
		return rollout.Fail(c, "%s", problem)
	default:
		return proceed(c)
	}
}

// runsMainOnJobManager reports whether the manifest asks for a preflight that runs main(), and no pod has made it.
func runsMainOnJobManager(c *engine.Context) bool {
	kind := c.Spec().Preflight
	return (kind == model.PreflightPlan || kind == model.PreflightRestore) && c.State.Target.PreflightPod.Kind != kind && c.State.Target.Cluster.Launch != model.LaunchAsApplication
}
