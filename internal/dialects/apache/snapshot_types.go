package apache

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/model"
)

// FlinkStateSnapshot asks for one savepoint or checkpoint, and stands for it afterwards.
//
// +kubebuilder:resource:shortName=flinksnp
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Path,type=string,JSONPath=.status.path
// +kubebuilder:printcolumn:name="Result Timestamp",type=string,JSONPath=.status.resultTimestamp
// +kubebuilder:printcolumn:name="Snapshot State",type=string,JSONPath=.status.state
type FlinkStateSnapshot struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec SnapshotSpec `json:"spec,omitzero"`
	// +kubebuilder:pruning:PreserveUnknownFields
	// +structType=atomic
	Status SnapshotStatus `json:"status,omitzero"`
}

// SnapshotSpec has either a savepoint or a checkpoint.
type SnapshotSpec struct {
	JobReference *JobReference   `json:"jobReference,omitempty"`
	Savepoint    *SavepointSpec  `json:"savepoint,omitempty"`
	Checkpoint   *CheckpointSpec `json:"checkpoint,omitempty"`
	// How often to try again after a failure. -1, the default, is no limit.
	BackoffLimit *int32 `json:"backoffLimit,omitempty"`
}

// JobReference names a job's resource in the same namespace.
type JobReference struct {
	// +kubebuilder:validation:Enum=FlinkDeployment;FlinkSessionJob
	Kind string `json:"kind,omitempty"`
	Name string `json:"name,omitempty"`
}

// SavepointSpec asks for a savepoint.
type SavepointSpec struct {
	// The folder to write into, by default the job's. With alreadyExists, the savepoint itself.
	Path string `json:"path,omitempty"`
	// CANONICAL by default.
	// +kubebuilder:validation:Enum=CANONICAL;NATIVE;UNKNOWN
	FormatType string `json:"formatType,omitempty"`
	// Deletes the savepoint's files with the resource. True by default.
	DisposeOnDelete *bool `json:"disposeOnDelete,omitempty"`
	// Records a savepoint instead of taking one.
	AlreadyExists bool `json:"alreadyExists,omitempty"`
}

// CheckpointSpec asks for a checkpoint.
type CheckpointSpec struct{}

// SnapshotStatus is how far the snapshot has got.
type SnapshotStatus struct {
	model.Status `json:",inline"`

	// TRIGGER_PENDING, IN_PROGRESS, COMPLETED, FAILED, or ABANDONED for want of a running job.
	State            string `json:"state,omitempty"`
	TriggerID        string `json:"triggerId,omitempty"`
	TriggerTimestamp string `json:"triggerTimestamp,omitempty"`
	ResultTimestamp  string `json:"resultTimestamp,omitempty"`
	Path             string `json:"path,omitempty"`
	Error            string `json:"error,omitempty"`
	Failures         int32  `json:"failures"`
}
