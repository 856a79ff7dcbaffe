package flinkcluster

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/model"
)

// Status has the paths of both Google's and Spotify's operator. Times are in the form of RFC 3339.
type Status struct {
	model.Status `json:",inline"`

	State          ClusterState     `json:"state,omitempty"`
	LastUpdateTime string           `json:"lastUpdateTime,omitempty"`
	Components     Components       `json:"components,omitzero"`
	Control        *ControlStatus   `json:"control,omitempty"`
	Savepoint      *SavepointStatus `json:"savepoint,omitempty"`
	Revision       Revisions        `json:"revision,omitzero"`
	// Google's operator has them here.
	Revisions `json:",inline"`
}

// ClusterState sums up the components.
type ClusterState string

// The states of a cluster.
const (
	ClusterCreating         ClusterState = "Creating"
	ClusterRunning          ClusterState = "Running"
	ClusterReconciling      ClusterState = "Reconciling"
	ClusterUpdating         ClusterState = "Updating"
	ClusterStopping         ClusterState = "Stopping"
	ClusterPartiallyStopped ClusterState = "PartiallyStopped"
	ClusterStopped          ClusterState = "Stopped"
)

// Revisions differ while an update is under way, or has failed.
type Revisions struct {
	CurrentRevision string `json:"currentRevision,omitempty"`
	NextRevision    string `json:"nextRevision,omitempty"`
	// Only the original operators write this.
	CollisionCount *int32 `json:"collisionCount,omitempty"`
}

// Components are the cluster's parts.
type Components struct {
	ConfigMap         Component       `json:"configMap,omitzero"`
	JobManager        *WorkloadStatus `json:"jobManager,omitempty"`
	TaskManager       *WorkloadStatus `json:"taskManager,omitempty"`
	JobManagerService ServiceStatus   `json:"jobManagerService,omitzero"`
	JobManagerIngress *IngressStatus  `json:"jobManagerIngress,omitempty"`
	Job               *JobStatus      `json:"job,omitempty"`

	JobManagerStatefulSet  Component `json:"jobManagerStatefulSet,omitzero"`
	TaskManagerStatefulSet Component `json:"taskManagerStatefulSet,omitzero"`
}

// Component is one child.
type Component struct {
	Name  string         `json:"name,omitempty"`
	State ComponentState `json:"state,omitempty"`
}

// ComponentState is NotReady, Ready, Updating or Deleted.
type ComponentState string

// The states of a component.
const (
	ComponentNotReady ComponentState = "NotReady"
	ComponentReady    ComponentState = "Ready"
	ComponentUpdating ComponentState = "Updating"
	ComponentDeleted  ComponentState = "Deleted"
)

// WorkloadStatus is that of the JobManager or of the TaskManagers.
type WorkloadStatus struct {
	Component     `json:",inline"`
	Replicas      int32 `json:"replicas"`
	ReadyReplicas int32 `json:"readyReplicas"`
	// Both numbers, as in 2/3.
	Ready string `json:"ready,omitempty"`
	// Selects the TaskManagers' pods.
	Selector string `json:"selector,omitempty"`
}

// ServiceStatus is that of the JobManager's Service.
type ServiceStatus struct {
	Component `json:",inline"`
	// That of the port ui.
	NodePort            int32                        `json:"nodePort,omitempty"`
	LoadBalancerIngress []corev1.LoadBalancerIngress `json:"loadBalancerIngress,omitempty"`
}

// IngressStatus is that of the JobManager's Ingress.
type IngressStatus struct {
	Component `json:",inline"`
	URLs      []string `json:"urls,omitempty"`
}

// JobStatus is that of the newest job.
type JobStatus struct {
	ID string `json:"id,omitempty"`
	// Flink's name for the job or, without flinkVersion, the submitter's.
	Name  string   `json:"name,omitempty"`
	State JobState `json:"state,omitempty"`

	SubmitterName     string `json:"submitterName,omitempty"`
	SubmitterExitCode *int32 `json:"submitterExitCode,omitempty"`

	// The savepoint or checkpoint that the job started from.
	FromSavepoint string `json:"fromSavepoint,omitempty"`
	// Rises with each savepoint that is taken.
	SavepointGeneration int32  `json:"savepointGeneration,omitempty"`
	SavepointLocation   string `json:"savepointLocation,omitempty"`
	SavepointTime       string `json:"savepointTime,omitempty"`
	// Whether the job stopped at that savepoint.
	FinalSavepoint bool `json:"finalSavepoint,omitempty"`

	LastSavepointTriggerID   string `json:"lastSavepointTriggerID,omitempty"`
	LastSavepointTriggerTime string `json:"lastSavepointTriggerTime,omitempty"`
	LastSavepointTime        string `json:"lastSavepointTime,omitempty"`

	DeployTime     string `json:"deployTime,omitempty"`
	StartTime      string `json:"startTime,omitempty"`
	CompletionTime string `json:"completionTime,omitempty"`
	// Counts the jobs that have followed one that failed or was lost.
	RestartCount   int32    `json:"restartCount,omitempty"`
	FailureReasons []string `json:"failureReasons,omitempty"`
}

// JobState is where a job is in its life.
type JobState string

// The states of a job.
const (
	JobPending      JobState = "Pending"
	JobUpdating     JobState = "Updating"
	JobDeploying    JobState = "Deploying"
	JobDeployFailed JobState = "DeployFailed"
	JobRunning      JobState = "Running"
	JobRestarting   JobState = "Restarting"
	JobSucceeded    JobState = "Succeeded"
	JobCancelled    JobState = "Cancelled"
	JobFailed       JobState = "Failed"
	JobLost         JobState = "Lost"
)

// ControlStatus is how the last user-control annotation has fared.
type ControlStatus struct {
	Name       string            `json:"name,omitempty"`
	State      Progress          `json:"state,omitempty"`
	Message    string            `json:"message,omitempty"`
	UpdateTime string            `json:"updateTime,omitempty"`
	Details    map[string]string `json:"details,omitempty"`
}

// SavepointStatus is the savepoint in flight, or else the last one.
type SavepointStatus struct {
	JobID         string        `json:"jobID,omitempty"`
	TriggerID     string        `json:"triggerID,omitempty"`
	TriggerTime   string        `json:"triggerTime,omitempty"`
	TriggerReason TriggerReason `json:"triggerReason,omitempty"`
	// When its state last changed.
	RequestTime string   `json:"requestTime,omitempty"`
	State       Progress `json:"state,omitempty"`
	Message     string   `json:"message,omitempty"`
	FormatType  string   `json:"formatType,omitempty"`
}

// Progress is how far a control or a savepoint has got.
type Progress string

// The stages. Progressing is Google's word for a control, and TriggerFailed is for a savepoint that Flink was never asked for.
const (
	InProgress    Progress = "InProgress"
	Progressing   Progress = "Progressing"
	Succeeded     Progress = "Succeeded"
	Failed        Progress = "Failed"
	TriggerFailed Progress = "TriggerFailed"
)

// TriggerReason is why a savepoint is taken.
type TriggerReason string

// The reasons.
const (
	ForUser     TriggerReason = "user requested"
	ForCancel   TriggerReason = "job cancel"
	ForSchedule TriggerReason = "scheduled"
	ForUpdate   TriggerReason = "update"
)
