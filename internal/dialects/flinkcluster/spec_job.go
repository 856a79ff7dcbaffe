package flinkcluster

// JobSpec is the cluster's job. What it says of a pod is for the one that submits it.
type JobSpec struct {
	PodSpec `json:",inline"`

	// Detached by default.
	Mode JobMode `json:"mode,omitempty"`
	// A path in the submitter's pod. In Application mode the jar is on the image's class path instead.
	JarFile   string `json:"jarFile,omitempty"`
	ClassName string `json:"className,omitempty"`
	// Each reaches main() unchanged.
	Args []string `json:"args,omitempty"`
	// URLs that every pod can read.
	ClassPath []string `json:"classPath,omitempty"`
	PyFile    string   `json:"pyFile,omitempty"`
	PyFiles   string   `json:"pyFiles,omitempty"`
	PyModule  string   `json:"pyModule,omitempty"`
	// By default all the slots, or 1 without flinkVersion.
	// +kubebuilder:validation:Minimum=1
	Parallelism *int32 `json:"parallelism,omitempty"`
	// No effect from Flink 1.10 on.
	NoLoggingToStdout bool `json:"noLoggingToStdout,omitempty"`

	// The state to start from. Each new value is used once, in place of whatever state the job has.
	FromSavepoint string `json:"fromSavepoint,omitempty"`
	// Drops state that no operator of the job claims.
	AllowNonRestoredState bool `json:"allowNonRestoredState,omitempty"`
	// The folder for savepoints.
	SavepointsDir       string          `json:"savepointsDir,omitempty"`
	SavepointFormatType SavepointFormat `json:"savepointFormatType,omitempty"`
	// If false, an update goes on from the last checkpoint where that is fit.
	TakeSavepointOnUpdate *bool `json:"takeSavepointOnUpdate,omitempty"`
	// Google's spelling of takeSavepointOnUpdate.
	TakeSavepointOnUpgrade *bool `json:"takeSavepointOnUpgrade,omitempty"`
	// The age of the oldest state that may stand in for an update's savepoint. By default none may, or 300 without flinkVersion.
	// +kubebuilder:validation:Minimum=0
	MaxStateAgeToRestoreSeconds *int32 `json:"maxStateAgeToRestoreSeconds,omitempty"`
	// The interval of periodic savepoints.
	AutoSavepointSeconds int32 `json:"autoSavepointSeconds,omitempty"`
	// Each new value above 0 takes a savepoint.
	SavepointGeneration int32 `json:"savepointGeneration,omitempty"`

	// Never by default.
	RestartPolicy RestartPolicy `json:"restartPolicy,omitempty"`
	CleanupPolicy CleanupPolicy `json:"cleanupPolicy,omitzero"`
	// Stops the job, with a savepoint if it has a folder for one. It resumes when this is taken back.
	CancelRequested bool `json:"cancelRequested,omitempty"`
}

// JobMode says where main() runs: in a submitter that leaves, in one that stays, or in the JobManager.
//
// +kubebuilder:validation:Enum=Detached;Blocking;Application
type JobMode string

// The modes.
const (
	Detached    JobMode = "Detached"
	Blocking    JobMode = "Blocking"
	Application JobMode = "Application"
)

// SavepointFormat is CANONICAL by default.
//
// +kubebuilder:validation:Enum=CANONICAL;NATIVE
type SavepointFormat string

// The formats.
const (
	Canonical SavepointFormat = "CANONICAL"
	Native    SavepointFormat = "NATIVE"
)

// RestartPolicy says whether a job that Flink has given up on is run again.
//
// +kubebuilder:validation:Enum=Never;FromSavepointOnFailure
type RestartPolicy string

// The policies.
const (
	Never                  RestartPolicy = "Never"
	FromSavepointOnFailure RestartPolicy = "FromSavepointOnFailure"
)

// CleanupPolicy says what is removed when the job has ended. The resource itself always stays.
type CleanupPolicy struct {
	// DeleteCluster by default.
	AfterJobSucceeds CleanupAction `json:"afterJobSucceeds,omitempty"`
	// KeepCluster by default.
	AfterJobFails CleanupAction `json:"afterJobFails,omitempty"`
	// DeleteCluster by default.
	AfterJobCancelled CleanupAction `json:"afterJobCancelled,omitempty"`
}

// CleanupAction is what is removed.
//
// +kubebuilder:validation:Enum=KeepCluster;DeleteCluster;DeleteTaskManager
type CleanupAction string

// The actions.
const (
	KeepCluster       CleanupAction = "KeepCluster"
	DeleteCluster     CleanupAction = "DeleteCluster"
	DeleteTaskManager CleanupAction = "DeleteTaskManager"
)
