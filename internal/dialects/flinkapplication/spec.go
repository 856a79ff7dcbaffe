package flinkapplication

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/flinkconf"
)

// FlinkApplication is one Flink job, on a cluster of its own.
//
// +kubebuilder:resource:shortName=flinkapp
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations="api-approved.kubernetes.io=unapproved"
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=.status.phase
// +kubebuilder:printcolumn:name="Cluster Health",type=string,JSONPath=.status.clusterStatus.health
// +kubebuilder:printcolumn:name="Job Health",type=string,JSONPath=.status.jobStatus.health
// +kubebuilder:printcolumn:name="Healthy TMs",type=string,priority=1,JSONPath=.status.clusterStatus.healthyTaskManagers
// +kubebuilder:printcolumn:name="Total TMs",type=string,priority=1,JSONPath=.status.clusterStatus.numberOfTaskManagers
// +kubebuilder:printcolumn:name="Job Restarts",type=integer,JSONPath=.status.jobStatus.jobRestartCount
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
// +kubebuilder:printcolumn:name=Reason,type=string,priority=1,JSONPath=.status.reason
type FlinkApplication struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +required
	// +kubebuilder:pruning:PreserveUnknownFields
	Spec Spec `json:"spec"`
	// +kubebuilder:pruning:PreserveUnknownFields
	// +structType=atomic
	Status Status `json:"status,omitzero"`
}

// Spec is the job to run, and how to move it from one version to the next.
type Spec struct {
	Deployment `json:",inline"`
	Policy     `json:",inline"`

	// The job's parallelism. With taskSlots, it sets the number of TaskManagers.
	// +required
	// +kubebuilder:validation:Minimum=1
	Parallelism int32 `json:"parallelism"`
	// The Flink version in the image. From 1.11 on, memory is given to Flink as a process size.
	FlinkVersion string `json:"flinkVersion,omitempty"`
}

// Deployment holds the fields that take a new cluster to change. Its JSON form goes into the revision.
type Deployment struct {
	// The image of JobManager and TaskManagers, with the job's jar in it.
	// +required
	// +kubebuilder:validation:MinLength=1
	Image string `json:"image"`
	// IfNotPresent by default.
	// +kubebuilder:validation:Enum="";Always;Never;IfNotPresent
	ImagePullPolicy    corev1.PullPolicy             `json:"imagePullPolicy,omitempty"`
	ImagePullSecrets   []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
	ServiceAccountName string                        `json:"serviceAccountName,omitempty"`
	SecurityContext    *corev1.PodSecurityContext    `json:"securityContext,omitempty"`

	// Flink's settings, as strings, numbers or booleans. Keys that start with "sluice." are for Sluice.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	FlinkConfig flinkconf.Settings `json:"flinkConfig,omitempty"`

	// The name of the jar in the flink-web-upload folder under web.upload.dir. It is required unless the job is a script.
	JarName string `json:"jarName,omitempty"`
	// The class whose main() builds the job. Empty means the one that the jar's manifest names. It is required unless the job is a script.
	EntryClass *string `json:"entryClass,omitempty"`
	// The arguments of main(), separated by blanks. Quotes keep an argument together.
	ProgramArgs string `json:"programArgs,omitempty"`
	// Any new value redeploys the job, from its state.
	RestartNonce string `json:"restartNonce,omitempty"`

	// 6123 by default.
	RPCPort *Port `json:"rpcPort,omitempty"`
	// 6124 by default.
	QueryPort *Port `json:"queryPort,omitempty"`
	// 6125 by default.
	BlobPort *Port `json:"blobPort,omitempty"`
	// 8081 by default.
	UIPort *Port `json:"uiPort,omitempty"`
	// 50101 by default.
	MetricsQueryPort *Port `json:"metricsQueryPort,omitempty"`

	Volumes      []corev1.Volume      `json:"volumes,omitempty"`
	VolumeMounts []corev1.VolumeMount `json:"volumeMounts,omitempty"`

	JobManagerConfig  JobManagerConfig  `json:"jobManagerConfig,omitzero"`
	TaskManagerConfig TaskManagerConfig `json:"taskManagerConfig,omitzero"`
}

// Port is a TCP port.
//
// +kubebuilder:validation:Minimum=1
// +kubebuilder:validation:Maximum=65535
type Port int32

// Policy holds the fields that can change without a redeploy.
type Policy struct {
	// The state for the first deploy. Later, a new value is heard only while no job runs and none can be started.
	SavepointPath string `json:"savepointPath,omitempty"`
	// An older spelling of savepointPath.
	SavepointInfo SavepointInfo `json:"savepointInfo,omitzero"`
	// Upgrades cancel the old job and start without state.
	SavepointDisabled bool `json:"savepointDisabled,omitempty"`
	// Drops state that no operator of the new job claims.
	AllowNonRestoredState bool `json:"allowNonRestoredState,omitempty"`
	// The age of the oldest checkpoint that may stand in for a failed savepoint. 3600 by default.
	// +kubebuilder:validation:Minimum=1
	MaxCheckpointRestoreAgeSeconds *int32 `json:"maxCheckpointRestoreAgeSeconds,omitempty"`
	// Starts the job empty when neither a savepoint nor a checkpoint can be had.
	FallbackWithoutState bool `json:"fallbackWithoutState,omitempty"`

	// Dual, the default, has the new cluster ready before the old job stops. Single removes the old cluster
	// first. BlueGreen runs both jobs until one is torn down.
	// +kubebuilder:validation:Enum="";Dual;Single;BlueGreen
	DeploymentMode string `json:"deploymentMode,omitempty"`
	// InPlace keeps the cluster when only the parallelism changes. NewCluster by default.
	// +kubebuilder:validation:Enum="";NewCluster;InPlace
	ScaleMode string `json:"scaleMode,omitempty"`
	// How the job ends when the resource is deleted. Savepoint by default.
	// +kubebuilder:validation:Enum="";Savepoint;ForceCancel;None
	DeleteMode string `json:"deleteMode,omitempty"`
	// Fails the deploy under way, and every later one while it is set.
	ForceRollback bool `json:"forceRollback,omitempty"`
	// The hash of the version to remove in a blue/green rollout.
	TearDownVersionHash string `json:"tearDownVersionHash,omitempty"`
}

// SavepointInfo names state to start from.
type SavepointInfo struct {
	SavepointLocation string `json:"savepointLocation,omitempty"`
}

// JobManagerConfig shapes the JobManager's pods.
type JobManagerConfig struct {
	PodConfig `json:",inline"`
	// More than one needs high availability.
	// +kubebuilder:validation:Minimum=1
	Replicas *int32 `json:"replicas,omitempty"`
}

// TaskManagerConfig shapes the TaskManagers' pods.
type TaskManagerConfig struct {
	PodConfig `json:",inline"`
	// The slots of each TaskManager. 16 by default.
	// +kubebuilder:validation:Minimum=1
	TaskSlots *int32 `json:"taskSlots,omitempty"`
}

// PodConfig is what both roles have.
type PodConfig struct {
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
	EnvConfig EnvConfig                    `json:"envConfig,omitzero"`
	// Before Flink 1.11: the share of the memory request that is not heap. 0.5 by default.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1
	OffHeapMemoryFraction *float64 `json:"offHeapMemoryFraction,omitempty"`
	// From Flink 1.11 on: the share of the memory request that Flink leaves alone. 0.2 by default.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1
	SystemMemoryFraction *float64 `json:"systemMemoryFraction,omitempty"`

	NodeSelector map[string]string   `json:"nodeSelector,omitempty"`
	Tolerations  []corev1.Toleration `json:"tolerations,omitempty"`
	Affinity     *corev1.Affinity    `json:"affinity,omitempty"`
}

// EnvConfig adds to a container's environment.
type EnvConfig struct {
	Env     []corev1.EnvVar        `json:"env,omitempty"`
	EnvFrom []corev1.EnvFromSource `json:"envFrom,omitempty"`
}
