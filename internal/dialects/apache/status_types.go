package apache

import "github.com/sluice-operator/sluice/internal/model"

// SessionJobStatus is how a job is doing.
type SessionJobStatus struct {
	CommonStatus `json:",inline"`
}

// DeploymentStatus is how a cluster and its job are doing.
type DeploymentStatus struct {
	CommonStatus `json:",inline"`

	// READY, DEPLOYED_NOT_READY, DEPLOYING, MISSING or ERROR.
	JobManagerDeploymentStatus string            `json:"jobManagerDeploymentStatus,omitempty"`
	ClusterInfo                map[string]string `json:"clusterInfo,omitempty"`
	TaskManager                TaskManagerStatus `json:"taskManager,omitzero"`
}

// CommonStatus is what deployments and session jobs both report.
type CommonStatus struct {
	model.Status `json:",inline"`

	LifecycleState Lifecycle `json:"lifecycleState,omitempty"`
	// What is wrong, as JSON with a type and a message.
	Error                string               `json:"error,omitempty"`
	JobStatus            JobStatus            `json:"jobStatus,omitzero"`
	ReconciliationStatus ReconciliationStatus `json:"reconciliationStatus,omitzero"`
}

// Lifecycle sums a resource's state up.
type Lifecycle string

// The states. A reconciliation is in one of LifecycleUpgrading, LifecycleDeployed and the two of a rollback.
const (
	LifecycleCreated     Lifecycle = "CREATED"
	LifecycleSuspended   Lifecycle = "SUSPENDED"
	LifecycleUpgrading   Lifecycle = "UPGRADING"
	LifecycleDeployed    Lifecycle = "DEPLOYED"
	LifecycleStable      Lifecycle = "STABLE"
	LifecycleRollingBack Lifecycle = "ROLLING_BACK"
	LifecycleRolledBack  Lifecycle = "ROLLED_BACK"
	LifecycleFailed      Lifecycle = "FAILED"
	LifecycleDeleting    Lifecycle = "DELETING"
	LifecycleDeleted     Lifecycle = "DELETED"
)

// ReconciliationStatus says which spec is in effect.
type ReconciliationStatus struct {
	// UPGRADING, DEPLOYED, ROLLING_BACK or ROLLED_BACK.
	State Lifecycle `json:"state,omitempty"`
	// In milliseconds since 1970.
	ReconciliationTimestamp int64 `json:"reconciliationTimestamp,omitempty"`
	// The spec that was last deployed, as JSON.
	LastReconciledSpec string `json:"lastReconciledSpec,omitempty"`
	// The last one that ran.
	LastStableSpec string `json:"lastStableSpec,omitempty"`
}

// TaskManagerStatus serves the scale subresource.
type TaskManagerStatus struct {
	LabelSelector string `json:"labelSelector,omitempty"`
	Replicas      int32  `json:"replicas"`
}

// JobStatus is how a job is doing. Its times are in milliseconds since 1970.
type JobStatus struct {
	JobName string `json:"jobName,omitempty"`
	JobID   string `json:"jobId,omitempty"`
	// The job's state in Flink's words, or RECONCILING while that is not known.
	State      model.JobStatus `json:"state,omitempty"`
	StartTime  string          `json:"startTime,omitempty"`
	UpdateTime string          `json:"updateTime,omitempty"`
	// The state that the job started from or, once it has ended, that the next one will.
	UpgradeSavepointPath string `json:"upgradeSavepointPath,omitempty"`

	SavepointInfo  SavepointInfo  `json:"savepointInfo,omitzero"`
	CheckpointInfo CheckpointInfo `json:"checkpointInfo,omitzero"`
}

// SavepointInfo lists the savepoints that have no FlinkStateSnapshot.
type SavepointInfo struct {
	PendingSnapshot `json:",inline"`

	LastSavepoint                  *TakenSavepoint  `json:"lastSavepoint,omitempty"`
	SavepointHistory               []TakenSavepoint `json:"savepointHistory,omitempty"`
	LastPeriodicSavepointTimestamp int64            `json:"lastPeriodicSavepointTimestamp,omitempty"`
}

// CheckpointInfo has the last checkpoint that was asked for without a FlinkStateSnapshot.
type CheckpointInfo struct {
	PendingSnapshot `json:",inline"`

	LastCheckpoint                  *TakenSnapshot `json:"lastCheckpoint,omitempty"`
	LastPeriodicCheckpointTimestamp int64          `json:"lastPeriodicCheckpointTimestamp,omitempty"`
}

// PendingSnapshot is a request that Flink is working on.
type PendingSnapshot struct {
	TriggerID        string `json:"triggerId,omitempty"`
	TriggerTimestamp int64  `json:"triggerTimestamp,omitempty"`
	TriggerType      string `json:"triggerType,omitempty"`
	FormatType       string `json:"formatType,omitempty"`
}

// TakenSnapshot is one that is complete.
type TakenSnapshot struct {
	TimeStamp int64 `json:"timeStamp,omitempty"`
	// MANUAL, PERIODIC or UPGRADE.
	TriggerType  string `json:"triggerType,omitempty"`
	FormatType   string `json:"formatType,omitempty"`
	TriggerNonce *int64 `json:"triggerNonce,omitempty"`
}

// TakenSavepoint is a savepoint that is complete.
type TakenSavepoint struct {
	TakenSnapshot `json:",inline"`

	Location string `json:"location,omitempty"`
}
