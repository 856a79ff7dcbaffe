package model

import "time"

// Cluster identifies one set of Flink pods, by its ID and its incarnation.
type Cluster struct {
	// ID is part of the names of the cluster's objects. A cluster that is rebuilt keeps its ID.
	ID string `json:"id"`
	// NamedByID puts the ID in the names of the objects, for a kind that otherwise names them after the resource alone.
	// Two clusters can then exist at once.
	NamedByID bool `json:"namedByID,omitempty"`
	// Incarnation is a number that is new each time the resource creates a cluster, even one with the same ID.
	// It is a label on the cluster's objects, so the leftovers of an earlier cluster are never mistaken for those of its replacement.
	Incarnation      int        `json:"incarnation"`
	Colour           Colour     `json:"colour,omitempty"`
	HighAvailability bool       `json:"highAvailability,omitempty"`
	Launch           LaunchMode `json:"launch,omitempty"`
	// Native selects Flink's native Kubernetes mode, in which the JobManager creates its own TaskManagers.
	Native bool `json:"native,omitempty"`
	// Adopted marks a cluster that another operator created. Sluice may resize it, but does not restore its missing objects.
	Adopted bool `json:"adopted,omitempty"`
	// Archives marks a cluster that was given Sluice's default folder for Flink's job archive.
	// Only for such a cluster does a missing archive prove anything about a job.
	Archives bool `json:"archives,omitempty"`
	// Session is set for a session job, which neither creates nor deletes its cluster.
	Session SessionBinding `json:"seat,omitzero"`
	// Revision is the revision that the pod templates come from.
	Revision string `json:"revision,omitempty"`
	// Autoscaled is what its settings and pod templates have of the autoscaler.
	Autoscaled Autoscaled `json:"autoscaled,omitzero"`
	// Since is when the cluster was requested or, if it is Retired, when its removal began.
	Since time.Time `json:"since,omitzero"`
	// Retired marks a cluster that is being removed, or is gone.
	Retired bool `json:"retired,omitempty"`
}

// OnSessionCluster reports whether the cluster is the session cluster of another resource.
func (c Cluster) OnSessionCluster() bool { return c.Session.Name != "" }

// Colour tells apart the children of a blue/green deployment, or the versions of a [BlueGreen] rollout. It is empty otherwise.
type Colour string

// The two colours.
const (
	Blue  Colour = "blue"
	Green Colour = "green"
)

// ClusterCounters change often, so they are written to the status at most once in [Timing.Refresh].
type ClusterCounters struct {
	TaskManagers        int32    `json:"taskManagers,omitempty"`
	HealthyTaskManagers int32    `json:"healthyTaskManagers,omitempty"`
	Slots               int32    `json:"slots,omitempty"`
	FreeSlots           int32    `json:"freeSlots,omitempty"`
	Requests            Requests `json:"requests,omitzero"`
}

// Requests is the sum of the resources that a cluster's pods request.
type Requests struct {
	MilliCPU    int64 `json:"milliCPU,omitempty"`
	MemoryBytes int64 `json:"memoryBytes,omitempty"`
}

// LaunchMode is how a cluster gets its job.
type LaunchMode string

const (
	// LaunchByREST means that Sluice submits the job through the JobManager's REST API.
	LaunchByREST LaunchMode = ""
	// LaunchAsApplication is Flink's application mode: the JobManager runs main() as it starts, and serves that job alone.
	LaunchAsApplication LaunchMode = "application"
	// LaunchBySubmitter runs main() in a submitter pod, which submits the job with Flink's command line.
	LaunchBySubmitter LaunchMode = "submitter"
)
