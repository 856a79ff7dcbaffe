package model

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Action is the kind of an effect.
type Action string

// Each action can be repeated, and does no harm if a stalled worker performs it late.
const (
	// AddFinalizer adds the finalizer and stores the manifest's revision.
	AddFinalizer Action = "AddFinalizer"
	// RemoveFinalizer removes the finalizer.
	RemoveFinalizer Action = "RemoveFinalizer"
	// ApplyCluster creates the objects that a cluster lacks, and sizes the cluster for [Effect.Revision].
	ApplyCluster Action = "ApplyCluster"
	// DeleteCluster deletes a cluster's workloads and, once their pods are gone, its other objects.
	DeleteCluster Action = "DeleteCluster"
	// LabelAdoptedChildren adds Sluice's labels and annotations to the adopted objects that lack them.
	LabelAdoptedChildren Action = "LabelAdoptedChildren"
	// DeleteTaskManagers removes a cluster's TaskManagers.
	DeleteTaskManagers Action = "DeleteTaskManagers"
	// DeleteTaskManagerPod deletes the pod of the TaskManager process that [Effect.ID] identifies.
	DeleteTaskManagerPod Action = "DeleteTaskManagerPod"
	// ApplyAuxiliaryObjects makes the auxiliary objects match the manifest.
	ApplyAuxiliaryObjects Action = "ApplyAuxiliaryObjects"
	// DeleteAuxiliaryObjects deletes all auxiliary objects.
	DeleteAuxiliaryObjects Action = "DeleteAuxiliaryObjects"
	// RemoveCommandAnnotation removes the annotation of a command.
	RemoveCommandAnnotation Action = "RemoveCommandAnnotation"
	// ApplyService points the stable Service of the cluster's colour at the cluster.
	ApplyService Action = "ApplyService"
	// DeleteService removes the stable Service of the cluster's colour.
	DeleteService Action = "DeleteService"
	// Plan runs main() without starting a job.
	Plan Action = "Plan"
	// SubmitPreflightJob submits the job of a [RestorePreflight], in Flink's NO_CLAIM mode.
	SubmitPreflightJob Action = "SubmitPreflightJob"
	// UploadJar fetches the jar of a session job, and uploads it to the JobManager.
	UploadJar Action = "UploadJar"
	// Submit starts a job over REST.
	Submit Action = "Submit"
	// StartLauncher has a waiting JobManager in application mode start as [Effect.Launcher], which runs no job of the user's yet.
	StartLauncher Action = "StartLauncher"
	// Start passes the job to a waiting JobManager in application mode, or runs the submitter pod.
	Start Action = "Start"
	// CheckMain checks whether a main() that ran in a pod has started a second job, which Flink silently drops.
	CheckMain Action = "CheckMain"
	// EnableHARecovery lets later JobManagers of an application-mode cluster recover its job from HA data.
	EnableHARecovery Action = "EnableHARecovery"
	// PlanVertices is like Plan, and records the job's vertices in its [Outcome].
	PlanVertices Action = "PlanVertices"
	// Rescale tells the adaptive scheduler the parallelism in [Effect.Vertices].
	Rescale Action = "Rescale"
	// SetPodDeletionCost tells Kubernetes how many of the job's tasks each TaskManager runs, so that it removes the idle ones first.
	SetPodDeletionCost Action = "SetPodDeletionCost"
	// Cancel ends a job without a savepoint.
	Cancel Action = "Cancel"
	// TakeSavepoint takes a savepoint. With [Effect.Stop], the job ends at that savepoint.
	TakeSavepoint Action = "TakeSavepoint"
	// TakeCheckpoint triggers an extra checkpoint.
	TakeCheckpoint Action = "TakeCheckpoint"
	// DisposeSavepoint deletes the files of the savepoint at [Effect.Path].
	DisposeSavepoint Action = "DisposeSavepoint"
	// CreateSnapshot creates a resource for [Effect.Snapshot].
	CreateSnapshot Action = "CreateSnapshot"
	// DeleteSnapshot deletes the snapshot resource that [Effect.ID] names.
	DeleteSnapshot Action = "DeleteSnapshot"
	// ApplyChild creates a blue or green child in a suspended state, or gives an existing child the manifest's template.
	ApplyChild Action = "ApplyChild"
	// RequestChildSavepoint asks a blue or green child for a savepoint.
	RequestChildSavepoint Action = "RequestChildSavepoint"
	// SuspendChild suspends a blue or green child.
	SuspendChild Action = "SuspendChild"
	// DeleteChild deletes a blue or green child.
	DeleteChild Action = "DeleteChild"
	// SwitchIngress points the Ingress of a blue/green deployment at one of its children.
	SwitchIngress Action = "SwitchIngress"
	// RecordLastState stores [Effect.LastState], or deletes the stored record if that is nil.
	// If it fails, no later effect of the same decision launches a job.
	RecordLastState Action = "RecordLastState"
	// SearchStorage starts a pod that looks for a job's newest state.
	SearchStorage Action = "SearchStorage"
	// CheckState starts a pod that checks whether the state at [Effect.Path] can be read.
	CheckState Action = "CheckState"
	// StartPreflightPod starts a pod that makes the check [Effect.Preflight] of a revision.
	StartPreflightPod Action = "StartPreflightPod"
	// DeleteSearchPod deletes the pod of a SearchStorage, a CheckState or a StartPreflightPod.
	DeleteSearchPod Action = "DeleteSearchPod"
)

// Effect is one thing to do to Kubernetes or Flink.
type Effect struct {
	Action  Action  `json:"action"`
	Cluster Cluster `json:"cluster,omitzero"`
	// Revision is the revision whose program is run, or that the cluster is to serve.
	Revision     string `json:"revision,omitempty"`
	TaskManagers int32  `json:"taskManagers,omitempty"`
	JobID        string `json:"jobID,omitempty"`
	// Process identifies the JobManager process that a [Start] is for.
	Process string `json:"process,omitempty"`
	// Launcher is set for a [StartLauncher], and for a [Start] that follows one. Slots is the parallelism of its warm-up job.
	Launcher Launcher `json:"launcher,omitzero"`
	Slots    int32    `json:"slots,omitempty"`
	// ID is the trigger id of a snapshot. For other actions it tells one try from another.
	ID    string `json:"id,omitempty"`
	Stop  bool   `json:"stop,omitempty"`
	Drain bool   `json:"drain,omitempty"`
	// Native selects Flink's native format for a savepoint.
	Native bool `json:"native,omitempty"`
	// Incremental allows a checkpoint to be incremental.
	Incremental bool `json:"incremental,omitempty"`
	// Path depends on the action: the state to restore, the folder to write a savepoint into, or an extra folder to search.
	Path           string `json:"path,omitempty"`
	AllowUnclaimed bool   `json:"allowUnclaimed,omitempty"`
	// ManifestFolder is [Savepoint.ManifestFolder].
	ManifestFolder bool `json:"manifestFolder,omitempty"`
	// NoClaim keeps the job from claiming the restored state, after which Flink would delete it.
	NoClaim bool `json:"noClaim,omitempty"`
	// NotBefore is the time of the oldest state that a search is to report.
	NotBefore time.Time `json:"notBefore,omitzero"`
	// FindEnd makes a search also look for a record of how the job ended.
	FindEnd bool `json:"findEnd,omitempty"`
	// FindTimers makes a search also tell where the job keeps its timers.
	FindTimers bool `json:"findTimers,omitempty"`

	Preflight PreflightKind `json:"preflight,omitempty"`
	LastState *LastState    `json:"lastState,omitempty"`

	// Vertices are the sizes of a [Rescale], or the overrides that go with the [Submit] of a session job.
	Vertices Vertices `json:"vertices,omitempty"`
	Snapshot Snapshot `json:"snapshot,omitzero"`
	Child    Child    `json:"side,omitzero"`
}

// Key is the same for every repetition of an effect, and differs between attempts.
func (e Effect) Key() string {
	parts := []string{string(e.Action), string(e.Cluster.Colour + e.Child.Colour), strconv.Itoa(e.Cluster.Incarnation), e.JobID, e.ID}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == "0" }), "/")
}

// Launches reports whether the action lets a job run.
func (a Action) Launches() bool { return a == Submit || a == Start }
