package model

import "time"

// Version is one revision on one cluster. Its first fields are copied from the [Intent] that asked for it.
type Version struct {
	Revision     string  `json:"revision"`
	InPlaceHash  string  `json:"shape"`
	TemplateHash string  `json:"outline,omitempty"`
	Key          string  `json:"key"`
	Rollout      Rollout `json:"rollout"`
	Size
	Flink string `json:"flink,omitempty"`
	// Autoscaled holds the autoscaler's sizes. TaskManagers follows from them, if Sluice adds those.
	Autoscaled Autoscaled `json:"autoscaled,omitzero"`
	// Autoscaling marks a target that carries out a step of the autoscaler, and that the manifest has not asked for.
	Autoscaling bool `json:"autoscaling,omitempty"`
	// StateBackend is [Intent.StateBackend]. It is empty in state format 1.
	StateBackend string `json:"stateBackend,omitempty"`
	Nonces       Nonces `json:"nonces,omitzero"`
	// Archives is [Intent.Archives]. It is kept for when the cluster has to be rebuilt.
	Archives bool `json:"archives,omitempty"`
	// Since is when the version was requested or, once the old job has stopped for it, when that happened.
	Since time.Time `json:"since,omitzero"`
	// Scaling is set for a target that resizes the running job instead of replacing it.
	Scaling Scaling `json:"scaling,omitempty"`
	Resize  Resize  `json:"resize,omitzero"`
	// RescaledFrom is the revision whose cluster this one took over.
	RescaledFrom string `json:"rescaledFrom,omitempty"`
	// OverQuota marks a version whose Rollout has become [Replace], since a ResourceQuota had no room for two clusters.
	OverQuota bool `json:"overQuota,omitempty"`
	// Suspend marks a target that stops the old job and starts none.
	Suspend bool `json:"suspend,omitempty"`
	// TearDown is the last [Intent.TearDown] that was observed while the manifest asked for this target.
	TearDown string `json:"tearDown,omitempty"`
	// AllowUnclaimed is the value of [RestorePolicy.AllowUnclaimed] with which the version's job was launched.
	AllowUnclaimed bool `json:"allowUnclaimed,omitempty"`
	// Unclaimed is set if a later version has run with AllowUnclaimed, and so may have dropped some of this version's state.
	Unclaimed bool `json:"unclaimed,omitempty"`

	Cluster      Cluster          `json:"cluster"`
	Preflight    RestorePreflight `json:"trial,omitzero"`
	PreflightPod PodPreflight     `json:"preflightPod,omitzero"`
	Launcher     Launcher         `json:"launcher,omitzero"`
	// Timers is what a checkpoint of the version's job has shown, and TimerSearch is the search for that during an upgrade.
	Timers      Timers `json:"timers,omitempty"`
	TimerSearch Try    `json:"timerSearch,omitzero"`
	// UpgradeSavepoint is about the savepoint with which the version's job hands over to a successor.
	UpgradeSavepoint UpgradeSavepoint `json:"upgradeSavepoint,omitempty"`
	// Job is nil until the state to start from is known. A session cluster never has one.
	Job *Job `json:"job,omitempty"`
	// Relaunch counts the jobs in a row that were lost or never started running.
	Relaunch Try `json:"relaunch,omitzero"`
	// SearchTrial is the search for the checkpoint of a job that still runs, which shows in good time whether a real search would work.
	SearchTrial SearchTrial `json:"searchTrial,omitzero"`

	// Restarts counts the jobs that Sluice has started because an earlier job failed or was lost.
	Restarts int32 `json:"restarts,omitempty"`
	// RestartSeries also counts the restarts that Flink makes within one job.
	RestartSeries RestartSeries `json:"restartSeries,omitzero"`
	Bake          Bake          `json:"bake,omitzero"`
	// Downtime is how long no job ran when this version took over from the one before.
	Downtime time.Duration `json:"downtime,omitempty"`
	// CleanedUp is what has been removed since the job ended.
	CleanedUp CleanUpAction `json:"swept,omitempty"`
	// Process identifies the only JobManager on which a session cluster without HA accepts session jobs.
	Process string `json:"process,omitempty"`

	JobManager JobManagerStatus `json:"jobManager,omitempty"`
	// DownSince is when the JobManager was first seen not to be [Serving].
	DownSince time.Time `json:"downSince,omitzero"`
	// Fault says what keeps a [Broken] JobManager from running.
	Fault string `json:"fault,omitempty"`
	// Eviction is the last [ObservedCluster.Eviction], so that it is reported once.
	Eviction     string          `json:"eviction,omitempty"`
	Registration Registration    `json:"registration,omitzero"`
	Build        Build           `json:"build,omitzero"`
	Health       Health          `json:"health,omitempty"`
	Counters     ClusterCounters `json:"counters,omitzero"`
}

// Timers is where a job on RocksDB keeps its timers. Flink leaves those on the heap out of a native savepoint, without an error.
// The job's code or its image may choose the place, so only a checkpoint tells. The zero value is that nobody has looked.
type Timers string

// The places of timers.
const (
	TimersInBackend Timers = "backend"
	TimersOnHeap    Timers = "heap"
)

// UpgradeSavepoint says what Sluice has learnt of a native savepoint that it chose by itself. The zero value is that it chose none.
type UpgradeSavepoint string

const (
	// NativeTaken means that the last savepoint for a successor was a native one.
	NativeTaken UpgradeSavepoint = "native"
	// NativeUnreadable means that the successor could not restore it, so the version is being resumed.
	NativeUnreadable UpgradeSavepoint = "nativeUnreadable"
	// CanonicalOnly means that the version has been resumed, and hands over with a canonical savepoint from now on.
	CanonicalOnly UpgradeSavepoint = "canonicalOnly"
)

// Registration is what Sluice needs to tell a TaskManager that hangs from one that is starting.
type Registration struct {
	// UpTo is the start of the newest TaskManager at the last time that all were registered with the JobManager.
	UpTo time.Time `json:"upTo,omitzero"`
	// Missing names the pods that should be registered by now and are not, and Since is when they were first found so.
	Missing string    `json:"missing,omitempty"`
	Since   time.Time `json:"since,omitzero"`
}

// SearchTrial is repeated until it has passed.
type SearchTrial struct {
	Try
	Passed bool `json:"passed,omitempty"`
}

// Overrides returns the parallelism of the vertices for which the manifest or the autoscaler sets one.
func (v *Version) Overrides() Vertices { return v.Vertices.With(v.Autoscaled.Vertices) }

// SizeID tells one size of the version from another.
func (v *Version) SizeID() string {
	if v.Autoscaled.Vertices == "" {
		return v.Revision
	}
	return Digest(8, v.Revision, string(v.Autoscaled.Vertices))
}

// WarmUpSlots returns the parallelism of the [WarmUpJob]. In native mode, it decides how many TaskManagers start before the job.
func (v *Version) WarmUpSlots() int32 {
	if v.Autoscaled.Slots > 0 {
		return v.Autoscaled.Slots
	}
	slots := max(v.Parallelism, 1)
	if !v.Cluster.Native {
		return slots
	}
	for _, parallelism := range v.Vertices.Map() {
		slots = max(slots, parallelism)
	}
	return slots
}

// Started reports whether the version has a job whose tasks have run, and that has not been seen to end. The version may be nil.
func (v *Version) Started() bool { return v != nil && v.Job.Live() && v.Job.Ran }

// HasRun reports whether the tasks of the version's job have run, or those of a job that it has replaced.
func (v *Version) HasRun() bool { return v.Restarts > 0 || v.Job != nil && v.Job.Ran }

// JobManagerStatus says how far a JobManager has started. The zero value means that it has no workload.
type JobManagerStatus string

const (
	// Pending means that the workload exists, but no container is running.
	Pending JobManagerStatus = "pending"
	// Booting means that the container is running, but the REST API does not answer.
	Booting JobManagerStatus = "booting"
	// Serving means that the REST API answers.
	Serving JobManagerStatus = "serving"
	// Broken means that the JobManager crashes, that its image cannot be pulled, or that its pod cannot be created.
	Broken JobManagerStatus = "broken"
)

// Build is the Flink version that a JobManager reports.
type Build struct {
	Version string `json:"version"`
	Commit  string `json:"commit,omitempty"`
	// UncachedStatistics is set if the JobManager serves checkpoint statistics without a cache.
	UncachedStatistics bool `json:"uncachedStatistics,omitempty"`
}
