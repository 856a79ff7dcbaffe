package model

import (
	"maps"
	"time"
)

// Sizing records what is known of a job's vertices. Most of it is filled in once Sluice first tries to rescale the job in place.
type Sizing struct {
	Overrides OverridesStatus `json:"overrides,omitempty"`
	// Tasks is how many the job has at its full size. It is zero until Flink has told.
	Tasks int32 `json:"tasks,omitempty"`
	// Required is the parallelism that every vertex is to have.
	// Sluice sets it again if Flink reports another, which undoes a request that arrived late.
	Required Vertices `json:"held,omitempty"`
	// Following are the vertices that were launched with the job's parallelism, and so are rescaled with the job.
	// It is set only if that tells them from the vertices whose parallelism is fixed in code.
	Following Vertices `json:"following,omitempty"`
	// Refused is the last [Version.SizeID] that the job could not be rescaled to in place.
	Refused string `json:"refused,omitempty"`
}

// OverridesStatus says whether Flink has started a job with its vertex overrides, which Flink 2 may not do (FLINK-38770).
// It is empty if there is nothing left to check or to report.
type OverridesStatus string

const (
	// OverridesUnchecked means that the job's vertices have yet to be compared with the overrides.
	OverridesUnchecked OverridesStatus = "unchecked"
	// OverridesRequested means that the job is being rescaled in place to them.
	OverridesRequested OverridesStatus = "requested"
	// OverridesIgnored means that the job runs without them, and cannot be rescaled in place.
	OverridesIgnored OverridesStatus = "ignored"
)

// Resize is the progress of a rescale by the adaptive scheduler.
type Resize struct {
	Stage ResizeStage `json:"stage,omitempty"`
	// Since is when the stage was entered. It is not set for the first stage.
	Since time.Time `json:"since,omitzero"`
	// Wanted is the parallelism of every vertex after the rescale.
	Wanted     Vertices `json:"wanted,omitempty"`
	Checkpoint Try      `json:"checkpoint,omitzero"`
	// NextAt is when another checkpoint is due.
	NextAt time.Time `json:"nextAt,omitzero"`
}

// ResizeStage is one stage of a [Resize].
type ResizeStage string

// The stages, in their order. The last three are for a cluster that shrinks.
const (
	ResizePlanning            ResizeStage = ""
	ResizeGrowing             ResizeStage = "growing"
	ResizeRequesting          ResizeStage = "asking"
	ResizeSettingDeletionCost ResizeStage = "ranking"
	ResizeShrinking           ResizeStage = "shedding"
	ResizeStabilizing         ResizeStage = "settling"
)

// ObservedSizes is what Flink reports of a job's vertices. A field is empty if Flink did not report it.
type ObservedSizes struct {
	// Fixed is set if the job's scheduler accepts no resource requirements.
	Fixed    bool     `json:"fixed,omitempty"`
	Required Vertices `json:"required,omitempty"`

	// The remaining fields are requested only during a [Resize], and to check overrides.
	// Actual and Limits come from Flink's cache, so they can lag by [Timing.StatisticsLag].
	Actual     Vertices           `json:"actual,omitempty"`
	Limits     Vertices           `json:"limits,omitempty"`
	Checkpoint *ObservedSavepoint `json:"checkpoint,omitempty"`
}

// Size is the part of a revision that a rescale changes.
type Size struct {
	Parallelism  int32    `json:"parallelism"`
	TaskManagers int32    `json:"taskManagers"`
	Vertices     Vertices `json:"vertices,omitempty"`
}

// Following returns those of a job's vertices that were launched with the job's parallelism.
// At a parallelism of 1 it returns none, because many vertices are fixed at 1.
func (s Size) Following(launched Vertices) Vertices {
	vertices, overrides := launched.Map(), s.Vertices.Map()
	maps.DeleteFunc(vertices, func(id string, parallelism int32) bool {
		return s.Parallelism == 1 || parallelism != s.Parallelism || overrides[id] != 0
	})
	return VerticesOf(vertices)
}

// Scaling is how a running job is resized, without a stop, when a new revision differs only in its size.
type Scaling string

const (
	// ScaleReactively changes the number of TaskManagers, and Flink does the rest.
	ScaleReactively Scaling = "reactive"
	// ScaleAdaptively tells Flink the parallelism of each vertex. See [Intent.Adaptive].
	ScaleAdaptively Scaling = "adaptive"
	// ScaleSpares adds TaskManagers that the job does not use. Removing a TaskManager could fail the job, so that takes an upgrade.
	ScaleSpares Scaling = "spares"
)
