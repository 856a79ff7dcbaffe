package model

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Input is all that a phase function may know.
type Input struct {
	Spec     Intent   `json:"spec"`
	State    State    `json:"state"`
	Observed Observed `json:"observed"`
	// Now is taken before observing, so that every observation is at least this fresh.
	Now time.Time `json:"now"`
}

// Decision is a phase function's answer.
type Decision struct {
	// State is stored before any effect is performed.
	State   State    `json:"state"`
	Effects []Effect `json:"effects,omitempty"`
	Notices []Notice `json:"notices,omitempty"`
	// After is when to look again.
	After time.Duration `json:"after"`
}

// Notice is something that users should hear of, as a Kubernetes Event and in the log.
type Notice struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Warning bool   `json:"warning,omitempty"`
}

// Action is the kind of an effect.
type Action string

// The actions. Each can be repeated, and is harmless when it comes late.
const (
	// Hold adds the finalizer and stores the manifest's revision.
	Hold Action = "Hold"
	// Release removes the finalizer.
	Release Action = "Release"
	// Provision creates what a cluster lacks, and sizes it for Revision.
	Provision Action = "Provision"
	// Dismantle removes a cluster's workloads and, once their pods are gone, the rest.
	Dismantle Action = "Dismantle"
	// Route points the stable Service of the cluster's colour at it.
	Route Action = "Route"
	// Unroute removes the stable Service of the cluster's colour.
	Unroute Action = "Unroute"
	// Plan runs main() without starting a job.
	Plan Action = "Plan"
	// Submit starts a job.
	Submit Action = "Submit"
	// Cancel ends a job without a savepoint.
	Cancel Action = "Cancel"
	// TakeSavepoint takes a savepoint, and with Stop ends the job there.
	TakeSavepoint Action = "TakeSavepoint"
	// Search starts a pod that looks for a job's newest state.
	Search Action = "Search"
	// EndSearch removes that pod.
	EndSearch Action = "EndSearch"
)

// Effect is one thing to do to Kubernetes or Flink.
type Effect struct {
	Action  Action  `json:"action"`
	Cluster Cluster `json:"cluster,omitzero"`
	// Revision supplies the program, or is the one that the cluster is to serve.
	Revision     string `json:"revision,omitempty"`
	TaskManagers int32  `json:"taskManagers,omitempty"`
	JobID        string `json:"jobID,omitempty"`
	// ID is a savepoint's trigger id, or a search's id.
	ID   string `json:"id,omitempty"`
	Stop bool   `json:"stop,omitempty"`
	// Path is the state to restore, or a further folder to search.
	Path           string `json:"path,omitempty"`
	AllowUnclaimed bool   `json:"allowUnclaimed,omitempty"`
}

// Key is the same for every repetition of an effect, and differs between attempts.
func (e Effect) Key() string {
	parts := []string{string(e.Action), string(e.Cluster.Colour), strconv.Itoa(e.Cluster.Incarnation), e.JobID, e.ID}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == "0" }), "/")
}

// Outcome is how an effect went, for the next step to judge. Success is
// recorded only where it cannot be observed.
type Outcome struct {
	Key    string `json:"key"`
	Action Action `json:"action"`
	// Error is empty on success.
	Error string `json:"error,omitempty"`
	// Refused means that the effect certainly did not happen, and that repeating it will not help.
	Refused  bool      `json:"refused,omitempty"`
	Failures int       `json:"failures,omitempty"`
	At       time.Time `json:"at"`
}

// Outcome returns the recorded outcome of an effect.
func (s *State) Outcome(key string) (Outcome, bool) {
	for _, outcome := range s.Outcomes {
		if outcome.Key == key {
			return outcome, true
		}
	}
	return Outcome{}, false
}

// Record notes how an effect went, and reports whether that changed the state.
func (s *State) Record(outcome Outcome) bool {
	earlier, known := s.Outcome(outcome.Key)
	s.Outcomes = slices.DeleteFunc(slices.Clone(s.Outcomes), func(o Outcome) bool { return o.Key == outcome.Key })
	if outcome.Error != "" {
		outcome.Failures = earlier.Failures + 1
	} else if outcome.Action != Plan {
		if len(s.Outcomes) == 0 {
			s.Outcomes = nil
		}
		return known
	}
	s.Outcomes = append(s.Outcomes, outcome)
	return true
}
