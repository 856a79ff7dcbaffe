package model

import (
	"reflect"
	"slices"
	"time"
)

// StateFormat is the version of the JSON form of [State].
const StateFormat = 1

// State is all that Sluice remembers of an application. It is stored in the
// resource, under status.sluice.
type State struct {
	Format int   `json:"format"`
	Phase  Phase `json:"phase"`
	// Since is when the phase was entered.
	Since time.Time `json:"since,omitzero"`
	// Reason says what is happening, in words that stay the same while it does.
	Reason string `json:"reason,omitempty"`
	// Stall is set while no safe step exists; Reason then gives the cause and the way out.
	Stall Stall `json:"stall,omitempty"`
	// Unsettled is set while a settled phase has work under way, or its job is not running.
	Unsettled bool `json:"unsettled,omitempty"`
	// Invalid says why the spec of Generation is refused.
	Invalid    string    `json:"invalid,omitempty"`
	Generation int64     `json:"generation,omitempty"`
	StartedAt  time.Time `json:"startedAt,omitzero"`
	UpdatedAt  time.Time `json:"updatedAt,omitzero"`

	// Attempt only rises. Job ids, trigger ids and cluster incarnations derive from it.
	Attempt int `json:"attempt,omitempty"`

	// Current is the last version whose deploy succeeded, and Target the one being rolled out.
	Current *Version `json:"current,omitempty"`
	Target  *Version `json:"target,omitempty"`
	// Retired holds the clusters that are being removed.
	Retired []Cluster `json:"retired,omitempty"`
	// Declined is the last deploy that failed or was torn down.
	Declined *Declined `json:"declined,omitempty"`
	// TornDown is the side of a blue/green pair that was last told to go.
	TornDown string `json:"tornDown,omitempty"`

	// Restore, when set, is what the next job starts from instead of what Current left.
	Restore *RestorePoint `json:"restore,omitempty"`
	// RestoreFrom is the last value seen of [RestorePolicy.From]: each is used at most once.
	RestoreFrom string `json:"restoreFrom,omitempty"`
	// CheckpointFolder is where jobs were last seen to write, which main() may have chosen.
	CheckpointFolder string `json:"checkpointFolder,omitempty"`

	// Request is the last savepoint that a user asked for.
	Request SavepointRequest `json:"savepointRequest,omitzero"`

	// Outcomes are the answers to effects that are still wanted.
	Outcomes []Outcome `json:"outcomes,omitempty"`
}

// SavepointAnnotation asks for a savepoint, on a resource of any kind.
const SavepointAnnotation = "sluice/savepoint"

// SavepointRequest is pending until it has a Path or a Failure.
type SavepointRequest struct {
	Token   string `json:"token"`
	Path    string `json:"path,omitempty"`
	Failure string `json:"failure,omitempty"`
}

// Stall names the kind of obstacle that an application cannot pass by itself.
type Stall string

// The obstacles. They appear as the reason of the Stalled condition.
const (
	StallInvalidSpec     Stall = "InvalidSpec"
	StallUnknownHistory  Stall = "UnknownHistory"
	StallClusterNotReady Stall = "ClusterNotReady"
	StallUnknownJob      Stall = "UnknownJob"
	StallJobNotRunning   Stall = "JobNotRunning"
	StallStateNotFound   Stall = "StateNotFound"
	StallPodsRemain      Stall = "PodsRemain"
	StallSavepointFailed Stall = "SavepointFailed"
	StallActionFailed    Stall = "ActionFailed"
)

// Declined keeps a deploy from being tried again and again.
type Declined struct {
	Revision string `json:"revision"`
	// Key is the [Intent.Key] that failed. It is empty for a version that the user tore down.
	Key   string    `json:"key,omitempty"`
	Cause string    `json:"cause,omitempty"`
	At    time.Time `json:"at"`
}

// Version is one revision on one cluster.
type Version struct {
	Revision     string  `json:"revision"`
	Shape        string  `json:"shape"`
	Key          string  `json:"key"`
	Rollout      Rollout `json:"rollout"`
	Parallelism  int32   `json:"parallelism"`
	TaskManagers int32   `json:"taskManagers"`
	// RescaledFrom is the revision whose cluster this one took over.
	RescaledFrom string `json:"rescaledFrom,omitempty"`
	// Suspend marks a target that stops the old job and starts none.
	Suspend bool `json:"suspend,omitempty"`
	// Fresh marks a target that does not inherit the old job's state.
	Fresh          bool `json:"fresh,omitempty"`
	AllowUnclaimed bool `json:"allowUnclaimed,omitempty"`

	Cluster Cluster `json:"cluster"`
	// Job is nil until the state to start from is known.
	Job *Job `json:"job,omitempty"`
	// Relaunch counts the jobs in a row that were lost or never got going.
	Relaunch Try `json:"relaunch,omitzero"`

	Health   Health          `json:"health,omitempty"`
	Counters ClusterCounters `json:"counters,omitzero"`
}

// Cluster identifies one set of Flink pods.
type Cluster struct {
	// ID is part of the children's names. A cluster that is rebuilt keeps it.
	ID string `json:"id"`
	// Incarnation is unique within the application.
	Incarnation      int    `json:"incarnation"`
	Colour           Colour `json:"colour,omitempty"`
	HighAvailability bool   `json:"highAvailability,omitempty"`
	// Revision is the one that the pod templates come from.
	Revision string `json:"revision,omitempty"`
	// Since is when the cluster was asked for or, once Retired, told to go.
	Since   time.Time `json:"since,omitzero"`
	Retired bool      `json:"retired,omitempty"`
}

// Colour tells the sides of a blue/green pair apart. It is empty for other rollouts.
type Colour string

// The two sides.
const (
	Blue  Colour = "blue"
	Green Colour = "green"
)

// Health grades a cluster or a job.
type Health string

// The grades.
const (
	Healthy   Health = "Healthy"
	Degraded  Health = "Degraded"
	Unhealthy Health = "Unhealthy"
)

// ClusterCounters are written at a bounded rate.
type ClusterCounters struct {
	TaskManagers        int32 `json:"taskManagers,omitempty"`
	HealthyTaskManagers int32 `json:"healthyTaskManagers,omitempty"`
	Slots               int32 `json:"slots,omitempty"`
	FreeSlots           int32 `json:"freeSlots,omitempty"`
}

// Versions returns those of Current and Target that exist, in that order.
func (s *State) Versions() []*Version {
	return slices.DeleteFunc([]*Version{s.Current, s.Target}, func(v *Version) bool { return v == nil })
}

// Equal reports whether storing one state in place of the other would change nothing.
func (s *State) Equal(other *State) bool { return reflect.DeepEqual(s, other) }

// Clone returns a copy that shares nothing with s.
func (s *State) Clone() State {
	c := *s
	c.Current, c.Target = s.Current.clone(), s.Target.clone()
	c.Declined = clone(s.Declined)
	c.Restore = clone(s.Restore)
	c.Retired = slices.Clone(s.Retired)
	c.Outcomes = slices.Clone(s.Outcomes)
	return c
}

func (v *Version) clone() *Version {
	c := clone(v)
	if c != nil && c.Job != nil {
		c.Job = clone(c.Job)
		c.Job.Left = clone(c.Job.Left)
	}
	return c
}

func clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
