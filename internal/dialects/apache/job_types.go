package apache

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// FlinkSessionJob is a job on a session cluster.
//
// +kubebuilder:resource:shortName=sessionjob
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Job Status",type=string,JSONPath=.status.jobStatus.state
// +kubebuilder:printcolumn:name="Lifecycle State",type=string,JSONPath=.status.lifecycleState
type FlinkSessionJob struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec SessionJobSpec `json:"spec,omitzero"`
	// +kubebuilder:pruning:PreserveUnknownFields
	// +structType=atomic
	Status SessionJobStatus `json:"status,omitzero"`
}

// SessionJobSpec is the job to run, and where.
type SessionJobSpec struct {
	// A FlinkDeployment without a job, in the same namespace.
	DeploymentName string   `json:"deploymentName,omitempty"`
	Job            *JobSpec `json:"job,omitempty"`
	// Laid over that of the cluster.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	FlinkConfiguration Configuration `json:"flinkConfiguration,omitempty"`
	// Any new value restarts the job, from its state.
	RestartNonce *int64 `json:"restartNonce,omitempty"`
}

// JobSpec is a job, and how to move it from one version to the next.
type JobSpec struct {
	// local:///path for a jar in the image. Sluice downloads that of a session job.
	JarURI string `json:"jarURI,omitempty"`
	// The class whose main() builds the job. By default, the one that the jar's manifest names.
	EntryClass string `json:"entryClass,omitempty"`
	// The arguments of main(). Each arrives unchanged.
	Args        []string `json:"args,omitempty"`
	Parallelism int32    `json:"parallelism,omitempty"`

	// running by default. A suspended job is stopped as for an upgrade.
	State DesiredState `json:"state,omitempty"`
	// What a new version starts from: nothing (stateless), a savepoint, or the last checkpoint. Without one, a job that has state is not upgraded.
	UpgradeMode UpgradeMode `json:"upgradeMode,omitempty"`
	// The state for the first deploy, and for a new savepointRedeployNonce.
	InitialSavepointPath string `json:"initialSavepointPath,omitempty"`
	// Drops state that no operator of the new job claims.
	AllowNonRestoredState *bool `json:"allowNonRestoredState,omitempty"`

	// Any new value drops the job's state, and starts it from initialSavepointPath.
	SavepointRedeployNonce *int64 `json:"savepointRedeployNonce,omitempty"`
	// Any new value takes a savepoint.
	SavepointTriggerNonce *int64 `json:"savepointTriggerNonce,omitempty"`
	// Any new value takes a checkpoint.
	CheckpointTriggerNonce *int64 `json:"checkpointTriggerNonce,omitempty"`
	// A new value erases what the autoscaler has chosen and learnt, so the job returns to the size that the spec gives it.
	AutoscalerResetNonce *int64 `json:"autoscalerResetNonce,omitempty"`
}

// DesiredState says whether a job is to run.
//
// +kubebuilder:validation:Enum=running;suspended
type DesiredState string

// The desired states.
const (
	Running   DesiredState = "running"
	Suspended DesiredState = "suspended"
)

// UpgradeMode says what a new version starts from.
//
// +kubebuilder:validation:Enum=stateless;savepoint;last-state
type UpgradeMode string

// The upgrade modes.
const (
	Stateless UpgradeMode = "stateless"
	Savepoint UpgradeMode = "savepoint"
	LastState UpgradeMode = "last-state"
)
