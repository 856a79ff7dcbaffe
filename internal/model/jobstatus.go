package model

import "time"

// JobStatus is a job's state as Flink reports it.
type JobStatus string

// The engine distinguishes these states, and passes any other through.
const (
	JobInitializing JobStatus = "INITIALIZING"
	JobCreated      JobStatus = "CREATED"
	JobRunning      JobStatus = "RUNNING"
	JobRestarting   JobStatus = "RESTARTING"
	JobFailing      JobStatus = "FAILING"
	JobFailed       JobStatus = "FAILED"
	JobCanceled     JobStatus = "CANCELED"
	JobFinished     JobStatus = "FINISHED"
)

// Terminal reports whether a job in this state will never run again.
func (s JobStatus) Terminal() bool { return s == JobFailed || s == JobCanceled || s == JobFinished }

// JobMode is Flink's runtime mode.
type JobMode string

const (
	// Streaming jobs run all their tasks at once.
	Streaming JobMode = "streaming"
	// Batch jobs run their tasks stage by stage, and have no state to carry over.
	Batch JobMode = "batch"
)

// EndReason records why a job stopped.
type EndReason string

const (
	// EndStopped means that Sluice stopped the job, so that it or a successor can resume.
	EndStopped EndReason = "stopped"
	// EndLost means that the job was lost together with its JobManager.
	EndLost EndReason = "lost"
	// EndSuspended means that Sluice stopped the job because the manifest suspends it.
	EndSuspended EndReason = "suspended"
	// EndFinished means that the job finished by itself, or that someone else stopped it with a savepoint.
	EndFinished EndReason = "finished"
	// EndFailed means that Flink has given up restarting the job.
	EndFailed EndReason = "failed"
	// EndCancelled means that someone else cancelled the job.
	EndCancelled EndReason = "cancelled"
)

// Checkpointing is how a job takes and keeps checkpoints.
type Checkpointing struct {
	// Known is false until Flink has returned the job's checkpoint settings.
	Known bool `json:"known,omitempty"`
	// Interval is zero for a job without periodic checkpoints.
	Interval      time.Duration `json:"interval,omitempty"`
	MinPause      time.Duration `json:"minPause,omitempty"`
	KeptOnFailure bool          `json:"keptOnFailure,omitempty"`
	KeptOnCancel  bool          `json:"keptOnCancel,omitempty"`
	// InPod is set if the checkpoints are in the file system of the job's own pods, and so are lost with its cluster.
	InPod bool `json:"inPod,omitempty"`
	// RocksDB is set if Flink reports that state backend, whether the settings or the job's code have chosen it.
	RocksDB bool `json:"rocksDB,omitempty"`
}

// JobCounters change all the time, so they are written to the status at most once in [Timing.Refresh].
type JobCounters struct {
	Tasks                Tasks         `json:"tasks,omitzero"`
	Checkpoint           RestorePoint  `json:"checkpoint,omitzero"`
	CheckpointDuration   time.Duration `json:"checkpointDuration,omitempty"`
	StateBytes           int64         `json:"stateBytes,omitempty"`
	CompletedCheckpoints int32         `json:"completedCheckpoints,omitempty"`
	FailedCheckpoints    int32         `json:"failedCheckpoints,omitempty"`
	RestorePath          string        `json:"restorePath,omitempty"`
	RestoredAt           time.Time     `json:"restoredAt,omitzero"`
	Restores             int32         `json:"restores,omitempty"`
	Failures             int32         `json:"failures,omitempty"`
	LastFailure          Failure       `json:"lastFailure,omitzero"`
	// Incidents is Failures, with those that came close together counted once.
	Incidents int32 `json:"incidents,omitempty"`
}

// Tasks counts a job's tasks by their state.
type Tasks struct {
	Total    int32 `json:"total,omitempty"`
	Running  int32 `json:"running,omitempty"`
	Finished int32 `json:"finished,omitempty"`
	// Waiting tasks have no slot yet.
	Waiting int32 `json:"waiting,omitempty"`
}

// Failure is one exception that restarted or ended a job.
type Failure struct {
	At    time.Time `json:"at"`
	Cause string    `json:"cause"`
	// InRestore is set if a task could not restore its keyed state.
	InRestore bool `json:"inRestore,omitempty"`
}

// Sinks says how a job's output becomes visible. It is empty until Flink has listed the job's vertices.
type Sinks string

const (
	// PlainSinks write as they go.
	PlainSinks Sinks = "plain"
	// CommittingSinks include one with a committer, such as Kafka's or the file sink.
	CommittingSinks Sinks = "committing"
	// SinkFunctions include one of Flink's older sinks, of which Flink does not tell whether it uses transactions.
	SinkFunctions Sinks = "function"
)

// MayCommit reports whether two jobs from one savepoint could share transactions, abort each other's, and so lose records.
func (s Sinks) MayCommit() bool { return s == CommittingSinks || s == SinkFunctions }
