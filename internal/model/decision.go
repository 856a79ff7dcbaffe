package model

import "time"

// Input is everything that a phase function may know.
type Input struct {
	Spec     Intent   `json:"spec"`
	State    State    `json:"state"`
	Observed Observed `json:"observed"`
	// Now is taken before observing, so that every observation is at least this fresh.
	Now time.Time `json:"now"`
}

// Decision is the result of a phase function.
type Decision struct {
	// State is stored before any effect is performed.
	State   State    `json:"state"`
	Effects []Effect `json:"effects,omitempty"`
	Notices []Notice `json:"notices,omitempty"`
	// Advice is set if the autoscaler has looked at the job.
	Advice *Advice `json:"advice,omitempty"`
	// After is the delay until the next step.
	After time.Duration `json:"after"`
}

// Notice is a message for users. It becomes a Kubernetes Event and a line in the log.
type Notice struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Warning bool   `json:"warning,omitempty"`
}
