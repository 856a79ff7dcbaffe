package model

import "time"

// WarmUpJob is the name of the job that a [Launcher] runs. It has no user code and no output.
const WarmUpJob = "sluice-warm-up"

// Launcher is a JobManager in application mode that was started while the old job still ran.
// It holds its job back until the [Start] effect names the state.
type Launcher struct {
	Process string `json:"process,omitempty"`
	// JobID is the id of the job, which Flink needs before main() runs.
	JobID string `json:"jobID,omitempty"`
	// BeforeMain holds back main() too, for a manifest whose preflight must not run it.
	BeforeMain bool      `json:"beforeMain,omitempty"`
	Since      time.Time `json:"since,omitzero"`
}
