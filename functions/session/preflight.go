package session

import (
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/preflight"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/internal/model"
)

var preflightPhase = engine.Phase{
	Name:   model.Preflight,
	Handle: checkInPod,
	Next:   []model.Phase{model.Draining, model.ClusterStarting, model.Running, model.DeployFailed, model.Updating},
}

// checkInPod checks the new version before the cluster's jobs are asked to stop.
func checkInPod(c *engine.Context) engine.Result {
	target := c.State.Target
	if inspect.Superseded(c) {
		rollout.DropTarget(c)
		return rollout.Begin(c)
	}
	switch problem, pending := preflight.AwaitPod(c); {
	case pending != nil:
		return *pending
	case problem != "":
		rollout.Decline(c, target.Revision, target.Key, problem)
		rollout.DropTarget(c)
		return settle(c)
	default:
		return replace(c)
	}
}
