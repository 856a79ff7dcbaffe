package model

import "time"

// Observed is what one step saw of Kubernetes and Flink. Kubernetes has always answered, since the step fails otherwise.
// A nil pointer means that Flink did not answer.
type Observed struct {
	// HasFinalizer reports that the resource carries its finalizer.
	HasFinalizer bool `json:"held,omitempty"`
	// RevisionStored reports that the manifest's revision is stored. It is looked up only in Updating, and for an adoption.
	RevisionStored bool `json:"recorded,omitempty"`
	// Queued reports that concurrent upgrades are limited, and that this resource has no upgrade slot yet.
	Queued bool `json:"queued,omitempty"`
	// Unmanaged names the objects and jobs that seem to belong to this resource, but that its state does not list.
	Unmanaged []string `json:"foreign,omitempty"`
	// UnmanagedChildStays is set if one of those is a blue or green child that is not being deleted.
	UnmanagedChildStays bool                    `json:"unmanagedChildStays,omitempty"`
	Clusters            []ObservedCluster       `json:"clusters,omitempty"`
	StableServices      []ObservedStableService `json:"routes,omitempty"`
	Searches            []ObservedSearch        `json:"searches,omitempty"`
	Preflights          []ObservedPreflight     `json:"preflights,omitempty"`

	LastState ObservedLastState `json:"lastState,omitzero"`
	// Adoption is set for a resource that another operator ran, until Sluice has adopted it.
	Adoption *AdoptionCandidate `json:"heritage,omitempty"`
	// Unlabelled reports that some adopted objects still lack Sluice's labels.
	Unlabelled bool `json:"unmarked,omitempty"`

	// Service and Ingress are observed only if [Intent.Inventory] is set.
	Service          Endpoint                 `json:"service,omitzero"`
	Ingress          Endpoint                 `json:"ingress,omitzero"`
	AuxiliaryObjects ObservedAuxiliaryObjects `json:"accessories,omitzero"`

	// Snapshot is the progress of the entry of [State.Snapshots] that is in flight.
	Snapshot *ObservedSavepoint `json:"snapshot,omitempty"`
	// Snapshots are the snapshot resources that belong to an application.
	Snapshots []ObservedSnapshot `json:"snapshots,omitempty"`
	// RestorePointUses covers the whole namespace. It is looked up only while the state has an expired snapshot.
	RestorePointUses []RestorePointUse `json:"claims,omitempty"`
	// Load is that of the current version's job. It is set only if the autoscaler is on, and no rollout is under way.
	Load *Load `json:"load,omitempty"`
	// Application is set only for a [SnapshotMachine].
	Application ObservedApplication `json:"subject,omitzero"`
	// SessionJobs are looked up only while a session cluster is draining or being deleted, and before an adopted one is replaced.
	SessionJobs []ObservedSessionJob `json:"guests,omitempty"`
	// Children are set only for a [BlueGreenMachine].
	Children []ObservedChild `json:"sides,omitempty"`
}

// Cluster returns what exists of c, or the zero value if nothing does.
func (o *Observed) Cluster(c Cluster) ObservedCluster {
	for _, seen := range o.Clusters {
		if seen.Is(c) {
			return seen
		}
	}
	return ObservedCluster{}
}

// ObservedCluster is what exists of one cluster.
type ObservedCluster struct {
	ID           string           `json:"id"`
	Incarnation  int              `json:"incarnation"`
	JobManager   ObservedWorkload `json:"jobManager,omitzero"`
	TaskManagers ObservedWorkload `json:"taskManagers,omitzero"`
	Service      bool             `json:"service,omitempty"`
	HAData       bool             `json:"haData,omitempty"`
	// ConfigMaps counts the cluster's own ConfigMaps.
	ConfigMaps int `json:"configMaps,omitempty"`
	// Unconfigured is set if a ConfigMap that the JobManager needs is missing.
	Unconfigured bool `json:"unconfigured,omitempty"`
	// RecoverableJob is the id of the job that any JobManager of the cluster may recover. See [EnableHARecovery].
	RecoverableJob string `json:"entrusted,omitempty"`
	// Submitter is nil if the cluster has neither a submitter's batch Job nor its pod.
	Submitter *ObservedSubmitter `json:"submitter,omitempty"`
	// Session is set if this is the session cluster of a session job.
	Session *ObservedSessionCluster `json:"host,omitempty"`
	// Blocker names what keeps a pod from running.
	Blocker string `json:"blocker,omitempty"`
	// Broken is set if the blocked pod is a JobManager, and waiting is unlikely to help.
	Broken bool `json:"broken,omitempty"`
	// Crash describes how a JobManager's container ended, if it has recently ended with an error.
	Crash string `json:"crash,omitempty"`
	// Killed is set if that Crash came from a signal, and so says nothing of the version.
	Killed bool `json:"killed,omitempty"`
	// Eviction describes the latest eviction of one of the cluster's pods, if that was recent.
	Eviction string `json:"eviction,omitempty"`
	// Unregistered lists the TaskManagers that run, and that the JobManager does not list.
	Unregistered []ObservedTaskManager `json:"unregistered,omitempty"`
	Requests     Requests              `json:"requests,omitzero"`
	// Processes identifies the running JobManagers. A restarted container is a new process.
	Processes []string `json:"processes,omitempty"`
	// PendingProcesses identifies the JobManagers whose pods have a node, and whose first container has yet to be reported as running.
	PendingProcesses []string `json:"pendingProcesses,omitempty"`
	// EndedProcesses identifies the JobManagers whose end the kubelet has reported. A pod that is gone may have been deleted by force.
	EndedProcesses []string `json:"endedProcesses,omitempty"`

	Flink *ObservedFlink `json:"flink,omitempty"`
	// Unreachable says why a running JobManager did not answer.
	Unreachable string `json:"unreachable,omitempty"`
}

// Is reports whether c is the observation of the given cluster.
func (c ObservedCluster) Is(other Cluster) bool {
	return c.ID == other.ID && c.Incarnation == other.Incarnation
}

// Running reports whether the cluster has pods, or workloads that could create pods.
func (c ObservedCluster) Running() bool {
	return c.JobManager.Exists || c.TaskManagers.Exists || c.JobManager.Pods+c.TaskManagers.Pods > 0 || c.Submitter != nil
}

// ObservedWorkload is one workload and its pods.
type ObservedWorkload struct {
	Exists      bool   `json:"exists,omitempty"`
	Terminating bool   `json:"terminating,omitempty"`
	Revision    string `json:"revision,omitempty"`
	Replicas    int32  `json:"replicas,omitempty"`
	// Pods counts the pods that may still run a process, including those that are terminating.
	Pods int32 `json:"pods,omitempty"`
	// Running counts the pods whose Flink container is running.
	Running int32 `json:"running,omitempty"`
	Ready   int32 `json:"ready,omitempty"`
	// NewestStart is when the last of the running containers started.
	NewestStart time.Time `json:"newestStart,omitzero"`
}

// ObservedTaskManager is one run of a TaskManager's container.
type ObservedTaskManager struct {
	Pod       string    `json:"pod"`
	Process   string    `json:"process"`
	StartedAt time.Time `json:"startedAt,omitzero"`
}

// ObservedSubmitter is the batch Job that runs a job's main().
type ObservedSubmitter struct {
	// ID is the [Try.ID] that the Job was created for.
	ID string `json:"id,omitempty"`
	// Started is set once the Job is no longer suspended.
	Started bool `json:"started,omitempty"`
	// Ended is set once the Job will submit nothing more. If there is no ExitCode, its pod was deleted.
	Ended    bool   `json:"ended,omitempty"`
	ExitCode *int32 `json:"exitCode,omitempty"`
	// Unreachable is set if the submitter ended because it got no connection to the JobManager.
	Unreachable bool `json:"unreachable,omitempty"`
	// Problem says why the submitter failed or, until it has ended, what blocks its pod.
	Problem string `json:"problem,omitempty"`
}

// ObservedStableService is the stable Service, with its Ingress, of one colour.
type ObservedStableService struct {
	Colour Colour `json:"colour,omitempty"`
	// ID and Incarnation identify the cluster that the Service selects.
	// Incarnation is zero if the Service or the Ingress is missing or out of date.
	ID          string `json:"id,omitempty"`
	Incarnation int    `json:"incarnation,omitempty"`
}

// ObservedAuxiliaryObjects compares the auxiliary objects that exist with those that the manifest asks for.
type ObservedAuxiliaryObjects struct {
	// Wanted and Present list kinds.
	Wanted  []string `json:"wanted,omitempty"`
	Present []string `json:"present,omitempty"`
	// Outdated is set if an object is missing, is no longer wanted, or differs from the manifest.
	Outdated bool `json:"outdated,omitempty"`
}

// ObservedSearch is a pod that looks in the storage for a job's newest state.
type ObservedSearch struct {
	ID   string `json:"id"`
	Done bool   `json:"done,omitempty"`
	// Pending is set until Flink's container has started.
	Pending bool `json:"pending,omitempty"`
	// Problem says why the search failed or, until it is Done, what blocks its pod.
	Problem string   `json:"problem,omitempty"`
	Folders []string `json:"folders,omitempty"`
	// Found holds the candidates for the newest state: among both checkpoints and savepoints, the one with the highest number and the one written
	// last.
	Found []Stored `json:"found,omitempty"`
	// Unshared means that the checkpoint folder is in a pod's own file system, which no other pod can read.
	Unshared bool `json:"unshared,omitempty"`
	// End is the job's final status, from its archive or from the job result store.
	// It is JobRunning if one of those would have recorded an end, and has not.
	End JobStatus `json:"end,omitempty"`
	// Timers is set if the search was asked for it, and could read a checkpoint.
	Timers Timers `json:"timers,omitempty"`
	// NoCheckpointFolder means that neither the settings nor the state named a checkpoint folder.
	NoCheckpointFolder bool `json:"noCheckpointFolder,omitempty"`
}

// Stored is a restore point that a search has found.
type Stored struct {
	RestorePoint
	// Stopped says whether the job was stopped at this savepoint. It is nil if the savepoint's metadata does not tell.
	Stopped *bool `json:"stopped,omitempty"`
}
