// Package session has the phases of a session cluster, which runs the jobs of other resources.
package session

import (
	"github.com/sluice-operator/sluice/functions/internal/converge"
	"github.com/sluice-operator/sluice/functions/internal/engine"
)

// Machine serves each resource whose intent names [model.SessionMachine].
var Machine = engine.Machine{
	Phases: []engine.Phase{
		newPhase, updatingPhase, preflightPhase, drainingPhase, clusterStartingPhase, runningPhase, recoveringPhase,
		rollingBackJobPhase, deployFailedPhase, deletingPhase,
	},
	Converge:   converge.Clusters,
	RolloutDue: rolloutDue,
}
