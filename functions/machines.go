package functions

import "github.com/sluice-operator/sluice/internal/model"

// machine is the functions that serve one sort of resource.
type machine struct {
	phases map[model.Phase]func(*turn) verdict
	// keepHouse makes the world match the state that the phase's function has decided on.
	keepHouse func(t *turn, next model.Phase)
}

var machines = map[model.Machine]machine{
	model.Application: {keepHouse: (*turn).keepHouse, phases: map[model.Phase]func(*turn) verdict{
		model.New:             fresh,
		model.Updating:        updating,
		model.ClusterStarting: clusterStarting,
		model.Rescaling:       rescaling,
		model.Preflight:       preflight,
		model.Savepointing:    savepointing,
		model.Cancelling:      cancelling,
		model.Recovering:      recovering,
		model.SubmittingJob:   submittingJob,
		model.Running:         running,
		model.DualRunning:     dualRunning,
		model.RollingBackJob:  rollingBackJob,
		model.DeployFailed:    deployFailed,
		model.Suspended:       suspended,
		model.Finished:        finished,
		model.Failed:          failed,
		model.Deleting:        deleting,
	}},
	model.Session: {keepHouse: (*turn).keepHouse, phases: map[model.Phase]func(*turn) verdict{
		model.New:             fresh,
		model.Updating:        sessionUpdating,
		model.Draining:        draining,
		model.ClusterStarting: sessionStarting,
		model.Recovering:      sessionRecovering,
		model.RollingBackJob:  sessionRecovering,
		model.Running:         sessionRunning,
		model.DeployFailed:    sessionRunning,
		model.Deleting:        sessionDeleting,
	}},
	model.Snapshotter: {keepHouse: (*turn).keepHeld, phases: map[model.Phase]func(*turn) verdict{
		model.New:          snapshotNew,
		model.Savepointing: snapshotTaking,
		model.Finished:     snapshotResting,
		model.Failed:       snapshotResting,
		model.Deleting:     snapshotDeleting,
	}},
	model.Switcher: {keepHouse: (*turn).keepSides, phases: map[model.Phase]func(*turn) verdict{
		model.New:           fresh,
		model.Updating:      pairUpdating,
		model.Savepointing:  pairSavepointing,
		model.SubmittingJob: pairSwitching,
		model.Running:       pairWatching,
		model.Suspended:     pairWatching,
		model.Finished:      pairWatching,
		model.Failed:        pairWatching,
		model.DeployFailed:  pairWatching,
		model.Deleting:      func(*turn) verdict { return stay("its children go with it") },
	}},
	model.Canary: {keepHouse: func(*turn, model.Phase) {}, phases: map[model.Phase]func(*turn) verdict{
		model.New:      func(*turn) verdict { return move(model.Running, reasonCanary, "Sluice is alive") },
		model.Running:  func(*turn) verdict { return stay("Sluice is alive") },
		model.Deleting: deleting,
	}},
}

// Handles reports whether there is a function for the state's phase.
func Handles(s *model.State) bool { return s.Phase == "" || machines[s.Machine].phases[s.Phase] != nil }
