package model

import "time"

// RestorePreflight is the progress of a [PreflightRestore] on a new JobManager.
// The new version restores the state on a JobManager without TaskManagers, so that no task can run.
type RestorePreflight struct {
	// Pending keeps the TaskManagers from starting until every preflight job has been seen to end.
	Pending bool `json:"owed,omitempty"`
	// Try holds the id of the preflight job, and counts the jobs that failed because their checkpoint had been deleted.
	Try
	From RestorePoint `json:"from,omitzero"`
	// Process identifies the JobManager that the preflight job is submitted to.
	Process string `json:"process,omitempty"`
	// Losses counts the JobManagers that were lost while they ran a preflight job.
	Losses int `json:"losses,omitempty"`
	// Status is the last status seen of the preflight job, and Since is when that status was first seen.
	Status JobStatus `json:"status,omitempty"`
	Since  time.Time `json:"since,omitzero"`

	// Passed is set once the state has been restored. It is never cleared.
	Passed bool `json:"passed,omitempty"`
	// Unchecked is set instead if the restore could not be tried, and says why.
	Unchecked string `json:"unchecked,omitempty"`
}

// Answered reports whether the preflight has passed or was skipped, so that the rollout can go on.
func (p RestorePreflight) Answered() bool { return p.Passed || p.Unchecked != "" }

// UncheckedWarning returns the warning for a version whose restore preflight was skipped.
func (v *Version) UncheckedWarning() string {
	return "the preflight has not checked that the state fits revision " + v.Revision + ": " + v.Preflight.Unchecked
}

// PreflightKind is the check that a new version must pass before the old job is stopped.
type PreflightKind string

const (
	// PreflightNone checks nothing.
	PreflightNone PreflightKind = "none"
	// PreflightPod checks the image, the settings, the storage, the jar and the main class. It runs none of the job's code.
	PreflightPod PreflightKind = "pod"
	// PreflightPlan also runs main() without starting a job.
	PreflightPlan PreflightKind = "plan"
	// PreflightRestore also checks that the old job's latest checkpoint fits the new job.
	PreflightRestore PreflightKind = "restore"
)
