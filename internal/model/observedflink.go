package model

import "time"

// ObservedFlink is what a JobManager's REST API has returned.
type ObservedFlink struct {
	// Process is the JobManager that answered.
	Process  string           `json:"process"`
	Capacity *ClusterCounters `json:"capacity,omitempty"`
	Jobs     []ObservedJob    `json:"jobs,omitempty"`
	// Responsive counts the TaskManagers that have answered the JobManager's last heartbeat. It is nil if the TaskManagers were not listed.
	Responsive *int32 `json:"responsive,omitempty"`
	// Build is requested only until the state has it.
	Build Build `json:"build,omitzero"`
	// JarUploaded is set if the JobManager has the jar of a session job that is yet to be launched.
	JarUploaded bool `json:"staged,omitempty"`
}

// Job returns the listed job with that id, or nil.
func (f *ObservedFlink) Job(id string) *ObservedJob {
	if f == nil {
		return nil
	}
	for i := range f.Jobs {
		if f.Jobs[i].ID == id {
			return &f.Jobs[i]
		}
	}
	return nil
}

// ObservedJob is a job that Flink lists. The details are requested only for Sluice's own jobs.
type ObservedJob struct {
	ID        string    `json:"id"`
	Name      string    `json:"name,omitempty"`
	Status    JobStatus `json:"status"`
	Tasks     Tasks     `json:"tasks,omitzero"`
	StartedAt time.Time `json:"startedAt,omitzero"`
	ChangedAt time.Time `json:"changedAt,omitzero"`

	Mode          JobMode              `json:"mode,omitempty"`
	Sinks         Sinks                `json:"sinks,omitempty"`
	Checkpointing Checkpointing        `json:"checkpointing,omitzero"`
	Checkpoints   *ObservedCheckpoints `json:"checkpoints,omitempty"`
	// Failures are the newest entries of the exception history, newest first.
	Failures  []Failure          `json:"failures,omitempty"`
	Savepoint *ObservedSavepoint `json:"savepoint,omitempty"`
	// RequestedCheckpoint is the progress of [Job.RequestedCheckpoint].
	RequestedCheckpoint *ObservedSavepoint `json:"requestedCheckpoint,omitempty"`
	// LastCheckpoint is the progress of [Job.LastCheckpoint].
	LastCheckpoint *ObservedSavepoint `json:"lastCheckpoint,omitempty"`
	// Restarts is requested only if the policy limits restarts.
	Restarts *int32 `json:"restarts,omitempty"`
	// Sizes are requested once, and again for a job that is too small or that Sluice has tried to rescale in place.
	Sizes ObservedSizes `json:"sizes,omitzero"`
}

// ObservedCheckpoints are a job's checkpoint statistics.
type ObservedCheckpoints struct {
	Latest RestorePoint `json:"latest,omitzero"`
	// Duration is how long Latest took.
	Duration time.Duration `json:"duration,omitempty"`
	// InPod is [Checkpointing.InPod] for Latest.
	InPod bool `json:"inPod,omitempty"`
	// Final is the savepoint at which the job was stopped, whoever stopped it.
	Final RestorePoint `json:"final,omitzero"`
	// SavepointPath and SavepointAt describe the newest savepoint, whether or not it stopped the job.
	SavepointPath string    `json:"savepointPath,omitempty"`
	SavepointAt   time.Time `json:"savepointAt,omitzero"`
	StateBytes    int64     `json:"stateBytes,omitempty"`
	Completed     int32     `json:"completed,omitempty"`
	Failed        int32     `json:"failed,omitempty"`
	Restores      int32     `json:"restores,omitempty"`
	RestorePath   string    `json:"restorePath,omitempty"`
	RestoredAt    time.Time `json:"restoredAt,omitzero"`
}

// ObservedSavepoint is the progress that Flink reports for a savepoint or checkpoint trigger. The zero value means in progress.
type ObservedSavepoint struct {
	// Unknown means that Flink has not received the trigger, or has forgotten it.
	Unknown bool   `json:"unknown,omitempty"`
	Path    string `json:"path,omitempty"`
	Failure string `json:"failure,omitempty"`
	// Pathless marks a completed checkpoint for which Flink reports no path.
	Pathless bool `json:"pathless,omitempty"`
}

// Progress is how far a savepoint or a checkpoint has got.
type Progress string

// The stages of a savepoint or a checkpoint.
const (
	SnapshotUnanswered Progress = "Unanswered"
	// SnapshotUnknown means that the trigger has to be sent again.
	SnapshotUnknown    Progress = "Unknown"
	SnapshotInProgress Progress = "InProgress"
	SnapshotCompleted  Progress = "Completed"
	SnapshotFailed     Progress = "Failed"
)

// Progress returns the stage. The receiver is nil if Flink did not answer.
func (o *ObservedSavepoint) Progress() Progress {
	switch {
	case o == nil:
		return SnapshotUnanswered
	case o.Path != "" || o.Pathless:
		return SnapshotCompleted
	case o.Failure != "":
		return SnapshotFailed
	case o.Unknown:
		return SnapshotUnknown
	default:
		return SnapshotInProgress
	}
}
