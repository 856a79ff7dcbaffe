// Package application has the phases of a resource that runs one job, on a cluster of its own or on a session cluster.
package application

import (
	"time"

	"github.com/sluice-operator/sluice/functions/internal/converge"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/internal/model"
)

// Machine serves each resource whose intent names [model.ApplicationMachine].
var Machine = engine.Machine{
	Phases: []engine.Phase{
		newPhase, updatingPhase, clusterStartingPhase, rescalingPhase, preflightPhase, savepointingPhase,
		cancellingPhase, recoveringPhase, submittingJobPhase, runningPhase, dualRunningPhase, rollingBackJobPhase,
		deployFailedPhase, suspendedPhase, finishedPhase, failedPhase, deletingPhase,
	},
	Intercept:  intercept,
	Converge:   converge.Clusters,
	RolloutDue: rollout.Due,
}

// intercept handles the two cases that can arise in any phase: the session cluster is draining, or an upgrade waits for upgradeMode to be set.
func intercept(c *engine.Context, handle engine.Handler) engine.Result {
	if c.State.Phase != model.Deleting {
		if pending := leaveSessionCluster(c); pending != nil {
			return *pending
		}
	}
	result := handle(c)
	idle := result.Next == "" && (c.State.Phase.Settled() || result.Stall != "" && !c.Spec().Deleting)
	if !idle || !rollout.Asked(c) {
		return result
	}
	stalled := rollout.AwaitUpgradeMode(c)
	if stalled == nil {
		return result
	}
	if c.State.Request.Pending() {
		c.RequeueWithin(time.Second) // A stalled resource is polled rarely, and a user waits for this savepoint.
	}
	if result.Reason != runsWell(c.State.Current) {
		stalled.Reason = result.Reason + "; " + stalled.Reason
	}
	return *stalled
}
