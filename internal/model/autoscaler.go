package model

import (
	"maps"
	"slices"
	"time"
)

// Autoscaled is what the autoscaler has chosen for a version. It is no part of the revision, and the spec never shows it.
type Autoscaled struct {
	// Vertices win over those of the manifest.
	Vertices Vertices `json:"vertices,omitempty"`
	// Slots is how many the job needs at these sizes.
	Slots  int32       `json:"slots,omitempty"`
	Memory TunedMemory `json:"memory,omitzero"`
}

// TunedMemory replaces the memory that the manifest gives a TaskManager.
type TunedMemory struct {
	TaskManagerMemory
	// From is [MemoryTuning.Manifest]. The tuning holds only for as long as the manifest has that memory.
	From TaskManagerMemory `json:"from"`
}

// Autoscaler is what the autoscaler remembers of a job, apart from its samples.
type Autoscaler struct {
	// On is set while the last valid manifest has the autoscaler on.
	On bool `json:"on,omitempty"`
	// Wanted is set from a decision until the current version has those sizes, or the step is given up.
	Wanted *Autoscaled `json:"wanted,omitempty"`
	// Names are those of the vertices that have a size, so that a size can follow a vertex whose id changes.
	Names VertexNames `json:"names,omitempty"`
	// Steps are the latest, oldest first. Count also counts those that are no longer listed.
	Steps  []ScalingStep  `json:"steps,omitempty"`
	Count  int32          `json:"count,omitempty"`
	Limits []ScalingLimit `json:"limits,omitempty"`
	// Room is how many slots Kubernetes had room for, when it last refused a TaskManager.
	Room SlotLimit `json:"room,omitzero"`
	// Reversals counts the times that the job had to grow soon after it had shrunk, and ReversedAt is the last.
	Reversals  int       `json:"reversals,omitempty"`
	ReversedAt time.Time `json:"reversedAt,omitzero"`
	// Retry counts the steps in a row that were given up.
	Retry Try `json:"retry,omitzero"`
	// Cause says what keeps a job that needs more capacity from getting it.
	Cause string `json:"cause,omitempty"`
	// Reported holds, by its reason, when an Event that would otherwise be repeated was last raised.
	Reported   map[string]time.Time `json:"reported,omitempty"`
	ResetNonce string               `json:"resetNonce,omitempty"`
}

// VertexNames maps the ids of vertices to their [Vertex.NameDigest], in the form of a URL's query.
type VertexNames string

// InheritedSizes are what a blue/green child takes over from the child before it.
type InheritedSizes struct {
	Autoscaled
	Names VertexNames `json:"names,omitempty"`
}

// ScalingStep is one rescale by the autoscaler.
type ScalingStep struct {
	At     time.Time  `json:"at"`
	Kind   StepKind   `json:"kind"`
	Result StepResult `json:"result"`
	// FromSlots and FromMemory are what the job had before, and ToSlots is what it needs afterwards.
	FromSlots  int32       `json:"fromSlots,omitempty"`
	ToSlots    int32       `json:"toSlots,omitempty"`
	FromMemory TunedMemory `json:"fromMemory,omitzero"`
	// Took is the time from the decision until the job ran at its new size.
	Took    time.Duration  `json:"took,omitempty"`
	Changes []VertexChange `json:"changes,omitempty"`
}

// VertexChange is one vertex's part of a step.
type VertexChange struct {
	ID   string `json:"id"`
	From int32  `json:"from"`
	To   int32  `json:"to"`
	// Capacity is the vertex's before the step, in records a second. It is zero if it was unknown.
	Capacity float64 `json:"capacity,omitempty"`
}

// StepKind says why a step was made.
type StepKind string

const (
	// StepUp gives a job more capacity.
	StepUp StepKind = "ScaleUp"
	// StepDown takes capacity away.
	StepDown StepKind = "ScaleDown"
	// StepBack undoes the step before it.
	StepBack StepKind = "Undo"
	// StepFollow gives a vertex the size that it had under another id.
	StepFollow StepKind = "FollowVertex"
)

// StepResult says how far a step has got.
type StepResult string

const (
	// StepRescaling means that the job does not run at its new size yet.
	StepRescaling StepResult = "Rescaling"
	// StepChecking means that the job has grown, and has yet to show what that has bought.
	StepChecking StepResult = "Checking"
	// StepDone means that nothing is known against the step.
	StepDone StepResult = "Done"
	// StepIneffective means that a vertex has gained no capacity.
	StepIneffective StepResult = "Ineffective"
	// StepHarmful means that the job kept failing at its new size.
	StepHarmful StepResult = "Harmful"
	// StepFailed means that the job did not reach its new size.
	StepFailed StepResult = "Failed"
	// StepAdopted means that another operator has made the step.
	StepAdopted StepResult = "Adopted"
)

// ScalingLimit keeps a vertex from a size that has done it no good. It is remembered past its end, so that the next one lasts longer.
type ScalingLimit struct {
	ID string `json:"id"`
	// Exactly one of AtMost and AtLeast is set.
	AtMost  int32     `json:"atMost,omitempty"`
	AtLeast int32     `json:"atLeast,omitempty"`
	Why     Obstacle  `json:"why"`
	Until   time.Time `json:"until"`
	Repeats int       `json:"repeats,omitempty"`
	// Capacity is the vertex's at that size. Another capacity shows that things have changed.
	Capacity float64 `json:"capacity,omitempty"`
}

// SlotLimit holds until a time, since room may be made.
type SlotLimit struct {
	Slots int32     `json:"slots"`
	Until time.Time `json:"until"`
}

// LastStep returns the latest step, or an empty one that belongs to no state.
func (a *Autoscaler) LastStep() *ScalingStep {
	if len(a.Steps) == 0 {
		return &ScalingStep{}
	}
	return &a.Steps[len(a.Steps)-1]
}

// Stepping reports whether a step is under way. Sizes that are Wanted otherwise come from an edit of the manifest.
func (a *Autoscaler) Stepping() bool { return a.Wanted != nil && a.LastStep().Result == StepRescaling }

// RestartTime returns how long the next rescale is expected to take.
func (a *Autoscaler) RestartTime(policy *AutoscalerPolicy) time.Duration {
	var longest time.Duration
	for _, step := range a.Steps {
		longest = max(longest, step.Took)
	}
	if !policy.MeasureRestarts || longest == 0 {
		return policy.RestartTime
	}
	return min(longest, policy.RestartTimeLimit)
}

// ScaleDownDelay returns how long a job has to be too large before it shrinks.
// By default that is longer for a job that is slow to rescale, and doubles with each scale-down that did not last.
func (a *Autoscaler) ScaleDownDelay(policy *AutoscalerPolicy) time.Duration {
	if policy.ScaleDownInterval != nil {
		return *policy.ScaleDownInterval
	}
	return min(max(5*time.Minute, 5*a.RestartTime(policy))<<min(a.Reversals, 5), 2*time.Hour)
}

func (a Autoscaler) clone() Autoscaler {
	a.Wanted, a.Limits, a.Steps = clone(a.Wanted), slices.Clone(a.Limits), slices.Clone(a.Steps)
	a.Reported = maps.Clone(a.Reported)
	for i, step := range a.Steps {
		a.Steps[i].Changes = slices.Clone(step.Changes)
	}
	return a
}
