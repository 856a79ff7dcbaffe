package model

import (
	"slices"
	"time"
)

// BlueGreenPolicy says how a job moves between the two children of a [BlueGreenMachine].
type BlueGreenPolicy struct {
	// Template is the digest of the whole template of a child. [Intent.Revision] covers only the part that needs a redeploy.
	Template string `json:"template"`
	// Grace is how long the new child has to become ready.
	Grace time.Duration `json:"grace"`
	// Overlap is how long both children keep running after the new one is ready.
	Overlap time.Duration `json:"overlap,omitempty"`
}

// BlueGreenState is the state of a blue/green deployment. Sluice deletes any child that it does not list.
type BlueGreenState struct {
	// Active is the child that runs the job.
	Active *Child `json:"active,omitempty"`
	// Next is the child that is being started to replace Active.
	Next *Child `json:"next,omitempty"`
	// Aborted is a child that did not become ready. It is kept suspended, so that users can read its status.
	Aborted *Child `json:"aborted,omitempty"`
	// Token identifies the savepoint that was requested from the active child.
	Token string `json:"token,omitempty"`
	// Job is the job of the active child or, during the first deploy, of the only child.
	Job ChildJob `json:"job,omitzero"`
}

// Children returns those of Active, Next and Aborted that exist.
func (s BlueGreenState) Children() []*Child {
	return slices.DeleteFunc([]*Child{s.Active, s.Next, s.Aborted}, func(child *Child) bool { return child == nil })
}

// Child is the blue or green child resource of a blue/green deployment. Attempt tells it from earlier children of the same colour.
type Child struct {
	Colour       Colour `json:"colour"`
	Attempt      int    `json:"attempt"`
	Revision     string `json:"revision"`
	TemplateHash string `json:"outline,omitempty"`
	Nonces       Nonces `json:"nonces,omitzero"`
	// Restart is the value of [RestartAnnotation] that the child is given, if the child is to carry out a restart itself.
	Restart string `json:"restart,omitempty"`
	// Ran is set once a job of this revision has run.
	Ran bool `json:"ran,omitempty"`
	// From is the path of the state that the child's job starts from.
	From  string         `json:"from,omitempty"`
	Sizes InheritedSizes `json:"sizes,omitzero"`
	// UID is recorded before the child is told to run. A child that disappears after that is not created again.
	UID     string    `json:"uid,omitempty"`
	Since   time.Time `json:"since,omitzero"`
	ReadyAt time.Time `json:"readyAt,omitzero"`
}

// ChildJob is a child's job, as the status of its blue/green deployment shows it.
type ChildJob struct {
	ID        string    `json:"id,omitempty"`
	Name      string    `json:"name,omitempty"`
	Status    JobStatus `json:"status,omitempty"`
	Mode      JobMode   `json:"mode,omitempty"`
	Sinks     Sinks     `json:"sinks,omitempty"`
	StartedAt time.Time `json:"startedAt,omitzero"`
}

// ObservedChild is a blue or green child resource, as its parent observes it.
type ObservedChild struct {
	Colour   Colour `json:"colour"`
	Attempt  int    `json:"attempt"`
	UID      string `json:"uid"`
	Deleting bool   `json:"deleting,omitempty"`
	Paused   bool   `json:"paused,omitempty"`
	// Template is the [BlueGreenPolicy.Template] that the child was last given.
	Template string `json:"template,omitempty"`
	// KeptSuspended is set if the parent keeps the child suspended, whatever the template says.
	KeptSuspended bool `json:"held,omitempty"`
	// Token and Restart are the child's values of [SavepointAnnotation] and [RestartAnnotation].
	Token   string `json:"token,omitempty"`
	Restart string `json:"restart,omitempty"`

	// The remaining fields come from the child's status. Phase is empty while that status is older than the child's spec.
	Phase Phase `json:"phase,omitempty"`
	Ready bool  `json:"ready,omitempty"`
	Ran   bool  `json:"ran,omitempty"`
	// HoldsState is set if the child's job has a checkpoint or a savepoint.
	HoldsState bool `json:"holdsState,omitempty"`
	// From is the state that the child's job started from.
	From    RestorePoint     `json:"from,omitzero"`
	Health  Diagnosis        `json:"health,omitzero"`
	Stall   Stall            `json:"stall,omitempty"`
	Reason  string           `json:"reason,omitempty"`
	Job     ChildJob         `json:"job,omitzero"`
	Request SavepointRequest `json:"request,omitzero"`
	Sizes   InheritedSizes   `json:"sizes,omitzero"`
}

// Is reports whether o is the resource of the given child.
func (o ObservedChild) Is(child *Child) bool {
	return o.Colour == child.Colour && o.Attempt == child.Attempt && (child.UID == "" || o.UID == child.UID)
}
