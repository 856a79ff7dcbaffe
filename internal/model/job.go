package model

import "time"

// Job is one run of a version, under one Flink job id.
//
// To fence a job is to make sure that it can never run again: Sluice sees it in a terminal state, or sees that its pods are gone.
// Sluice fences a job before it starts the successor, so that the two never run at once.
type Job struct {
	ID   string       `json:"id"`
	From RestorePoint `json:"from"`
	// FromBytes is the size of the resource's state when the job was created, or zero if that was unknown.
	FromBytes int64 `json:"fromBytes,omitempty"`
	// LaunchEarly lets a JobManager in application mode get the job while its pod is still pending, which saves two rounds of the kubelet.
	LaunchEarly bool `json:"launchEarly,omitempty"`
	// Attempt is the [State.Attempt] at which the job was created. It orders the jobs of a resource.
	Attempt int `json:"attempt,omitempty"`
	// Basis says why the job starts at From.
	Basis Basis `json:"basis,omitempty"`
	// Loss describes the state that is given up by starting there, if any.
	Loss string `json:"loss,omitempty"`
	// AllowUnclaimed lets the job ignore state that was added by a version which has been rolled back.
	AllowUnclaimed bool `json:"allowUnclaimed,omitempty"`
	// WrongRestore is the path that Flink reports to have restored, if that differs from From.
	WrongRestore string `json:"wrongRestore,omitempty"`

	// JobManager identifies the process that the job is submitted to. It is recorded before the submission, so the job may exist from then on.
	JobManager string    `json:"jobManager,omitempty"`
	LaunchedAt time.Time `json:"launchedAt,omitzero"`
	// Refusal is Flink's reason for not accepting the job.
	Refusal string `json:"refusal,omitempty"`
	// Crash describes how the job's JobManager ended, if it ended before the tasks ran. A failed restore can cause that.
	Crash string `json:"crash,omitempty"`
	// JobManagerCrashed is set if the JobManager has ended with an error after the tasks ran, rather than being deleted.
	JobManagerCrashed bool `json:"jobManagerCrashed,omitempty"`
	// Submitter counts the submitter pods that were killed before they had submitted the job, and keeps the last exit code.
	Submitter Submitter `json:"submitter,omitzero"`
	// RefusalIsFinal is set if Sluice does not try again after the Refusal.
	RefusalIsFinal bool `json:"final,omitempty"`

	// Status is the job's state in Flink. It is empty until Flink has listed the job.
	Status JobStatus `json:"status,omitempty"`
	Name   string    `json:"name,omitempty"`
	Mode   JobMode   `json:"mode,omitempty"`
	Sinks  Sinks     `json:"sinks,omitempty"`
	Health Health    `json:"health,omitempty"`
	// Ran is set once all tasks have been seen running.
	Ran           bool          `json:"ran,omitempty"`
	StartedAt     time.Time     `json:"startedAt,omitzero"`
	Checkpointing Checkpointing `json:"checkpointing,omitzero"`
	// StableSince is when the stability window began: when the job was first seen running after its last restart.
	StableSince time.Time `json:"steadySince,omitzero"`
	// FirstStableAt is when the job, as a new version's, first completed a stability window.
	FirstStableAt time.Time `json:"firstStableAt,omitzero"`
	// ChangedAt is Flink's time of the last status change before StableSince. A later time reveals a restart.
	ChangedAt time.Time `json:"changedAt,omitzero"`
	// UnhealthySince is when a job that had run was first seen not running. It is cleared once the job runs, and has had no recent failure.
	UnhealthySince time.Time `json:"troubledSince,omitzero"`
	// Window is the start of the period in which restarts are counted, if the policy limits them.
	Window RestartWindow `json:"window,omitzero"`
	// ForgottenAt is when Flink was first found not to know the job. It is set only where Sluice waits for some time after that.
	ForgottenAt time.Time `json:"forgottenAt,omitzero"`
	// UnlistedAt is when a JobManager with HA first answered without listing the job.
	UnlistedAt time.Time   `json:"unlistedAt,omitzero"`
	Counters   JobCounters `json:"counters,omitzero"`

	Sizing Sizing `json:"sizing,omitzero"`

	Savepoint Savepoint `json:"savepoint,omitzero"`
	// LastSavepoint is the path of the job's newest savepoint, whoever took it.
	LastSavepoint   string    `json:"lastSavepoint,omitempty"`
	LastSavepointAt time.Time `json:"lastSavepointAt,omitzero"`
	// RequestedCheckpoint is the checkpoint that Sluice has asked for because the job has no recent one.
	RequestedCheckpoint RequestedCheckpoint `json:"requestedCheckpoint,omitzero"`
	// Fallback is the checkpoint that was requested in place of a savepoint that keeps failing.
	Fallback Fallback `json:"fallback,omitzero"`
	// LastCheckpoint is the checkpoint that is requested just before the job is cancelled for a successor.
	LastCheckpoint LastCheckpoint `json:"lastCheckpoint,omitzero"`
	// LeavingSessionCluster is set while the job has to leave its session cluster. The failures of its savepoints are counted anew from then on.
	LeavingSessionCluster bool `json:"vacating,omitempty"`
	// StopAsked is set once Sluice has requested a stop with a savepoint.
	// It is never cleared, since a request that timed out can take effect much later.
	StopAsked bool `json:"stopAsked,omitempty"`
	// CancelledAt is set by [Job.RequestCancel].
	CancelledAt time.Time `json:"cancelledAt,omitzero"`

	// End is set once the job is known to have ended.
	End     EndReason `json:"end,omitempty"`
	EndedAt time.Time `json:"endedAt,omitzero"`
	// CheckpointsGone is set if a search has not found the checkpoint that a lost job had. The next search asks whether the job has finished.
	CheckpointsGone bool `json:"checkpointsGone,omitempty"`
	// NeverRan is set if Sluice watched the JobManager until the job was fenced, and saw no task run.
	NeverRan bool `json:"neverRan,omitempty"`
	// TasksMayLinger is set if the job ended while its JobManager could not reach a TaskManager. Tasks may still be running there.
	TasksMayLinger bool `json:"orphans,omitempty"`
	// HasFinalStatistics is set once the JobManager has returned the final checkpoint statistics of the ended job.
	HasFinalStatistics bool `json:"audited,omitempty"`
	// Search is the search of the storage for the job's newest state, which is needed if those statistics are missing.
	Search Try `json:"search,omitzero"`
	// NotFound is set if the last search could read the storage, but found no usable state. Search.Cause says why.
	NotFound bool `json:"notFound,omitempty"`
	// FinalState is the newest state of the ended job, once that is known.
	FinalState *RestorePoint `json:"left,omitempty"`
}

// Basis is the reason why a job starts from a certain state.
type Basis string

const (
	// Resumed means that the job starts from the newest state that there is, or empty if there is none.
	Resumed Basis = ""
	// Requested means that a user has named the state.
	Requested Basis = "requested"
	// Dropped means that the job starts empty or from older state, because the manifest allows that.
	Dropped Basis = "dropped"
)

// Fallback is a request for a checkpoint whose number is higher than After.
type Fallback struct {
	Try
	After int64 `json:"after,omitempty"`
}

// LastCheckpoint is tried once. Done is set when it has completed, failed or taken too long.
type LastCheckpoint struct {
	Try
	Done bool `json:"done,omitempty"`
}

// RequestedCheckpoint is cleared once the job has a recent checkpoint.
type RequestedCheckpoint struct {
	Try
	// Unsupported is set if Flink takes no such request, as before version 1.17.
	Unsupported bool `json:"unsupported,omitempty"`
}

// Given reports whether the job starts from exactly this restore request.
func (j *Job) Given(request *RestorePoint) bool {
	return j != nil && request != nil && j.Basis == Requested && j.From == *request
}

// AddedNothing reports whether the job is known to have neither run nor stored any state.
func (j *Job) AddedNothing() bool {
	return !j.Launched() || (!j.Ran && j.End != EndFinished || j.WrongRestore != "") && j.FinalState != nil && j.FinalState.Path == j.From.Path
}

// FinishedStream reports whether a streaming job has finished by itself, without a savepoint. Flink deletes the checkpoints of such a job.
func (j *Job) FinishedStream() bool {
	return j.End == EndFinished && j.Mode != Batch && j.FinalState == nil && !j.StopAsked
}

// Retained reports whether the job has a checkpoint that outlives its cancellation.
func (j *Job) Retained() bool {
	return j.Counters.Checkpoint.Path != "" && j.Checkpointing.KeptOnCancel && !j.Checkpointing.InPod
}

// Launched reports whether the job may have been submitted to Flink.
func (j *Job) Launched() bool { return j != nil && j.JobManager != "" }

// Live reports whether the job may be running.
func (j *Job) Live() bool { return j.Launched() && j.End == "" }

// Seen reports whether Flink has ever listed the job.
func (j *Job) Seen() bool { return j != nil && j.Status != "" }

// CheckpointedAt returns the time of the newest checkpoint seen or, without one, the time of the job's start.
func (j *Job) CheckpointedAt() time.Time {
	if at := j.Counters.Checkpoint.At; at.After(j.StartedAt) {
		return at
	}
	return j.StartedAt
}

// TakesCheckpoints reports whether the job is known to take periodic checkpoints.
func (j *Job) TakesCheckpoints() bool { return j.Checkpointing.Interval > 0 && j.Mode != Batch }

// CheckpointedSinceRestart reports whether a checkpoint has completed since the job last started, failed or restored state.
func (j *Job) CheckpointedSinceRestart() bool {
	at := j.Counters.Checkpoint.At
	return at.After(j.StartedAt) && at.After(j.Counters.RestoredAt) && at.After(j.Counters.LastFailure.At)
}

// Restarts counts the failures after which Flink restarted the job.
func (j *Job) Restarts() int32 {
	if j.Status == JobFailed {
		return max(j.Counters.Failures-1, 0)
	}
	return j.Counters.Failures
}

// Newest returns the newest state that the job was seen to have.
func (j *Job) Newest() RestorePoint {
	switch {
	case j.FinalState != nil:
		return *j.FinalState
	case j.Counters.Checkpoint.Exists():
		return j.Counters.Checkpoint
	default:
		return j.From
	}
}

// Submitter records the tries of the pods that submit a job. See [LaunchBySubmitter].
type Submitter struct {
	Try
	ExitCode *int32 `json:"exitCode,omitempty"`
}

// RestartWindow holds the start of a period, and the job's number of restarts at that time.
type RestartWindow struct {
	Since    time.Time `json:"since"`
	Restarts int32     `json:"restarts,omitempty"`
}

// NoHAData is the restore path that every JobManager but the first is given in application mode. Flink prefers HA data to this path.
// Without HA data the job fails on the path, instead of going back to the state that it first started from.
const NoHAData = "file:/" + NoHADataFile

// NoHADataFile is the part of [NoHAData] that Flink's error quotes.
const NoHADataFile = "sluice-found-no-ha-data"

// Savepoint is the savepoint that a rollout or a deletion is waiting for.
type Savepoint struct {
	Try
	// Stop makes the job end at the savepoint.
	Stop  bool         `json:"stop,omitempty"`
	Taken RestorePoint `json:"taken,omitzero"`
	// Native is set if Sluice has chosen the native format, although the manifest does not ask for it.
	Native bool `json:"native,omitempty"`
	// ManifestFolder sends the savepoint to the folder that the manifest names now, instead of the folder that the job was started with.
	// After a failure, Sluice alternates between the two.
	ManifestFolder bool `json:"manifestFolder,omitempty"`
}

// TasksRun reports whether the job's tasks were running when it was last observed.
func (j *Job) TasksRun() bool {
	tasks := j.Counters.Tasks
	started := tasks.Running + tasks.Finished
	return j.Status == JobRunning && started > 0 && (started == tasks.Total || j.Mode == Batch)
}

// LacksExecutionGraph reports whether Flink lists no task of a job that has got past its initialisation, as the adaptive scheduler
// does while the job waits for slots, and after it has ended there. Flink's statistics are then empty, whatever the job has stored.
func (j *Job) LacksExecutionGraph() bool {
	hasVertices := j.Sinks != ""
	return j.Seen() && j.Counters.Tasks.Total == 0 && (j.Ran || hasVertices)
}

// WaitsForSlots reports whether some of the job's tasks had no slot when it was last observed.
func (j *Job) WaitsForSlots() bool {
	return j.Counters.Tasks.Waiting > 0 || j.Status == JobCreated && j.LacksExecutionGraph()
}

// RequestCancel records that Sluice is to cancel the job. From then on every phase fences the job, and none waits for its savepoint.
func (j *Job) RequestCancel(now time.Time) {
	if !j.CancelRequested() {
		j.CancelledAt = now
	}
}

// CancelRequested reports whether Sluice has decided to cancel the job.
func (j *Job) CancelRequested() bool { return !j.CancelledAt.IsZero() }
