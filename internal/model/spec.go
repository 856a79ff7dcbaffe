package model

import "encoding/json"

// Spec is a resource in the engine's terms.
type Spec struct {
	Intent  Intent
	Program Program
	// Problems keep the manifest from being deployed; Warnings do not.
	Problems, Warnings []Problem
	// Secrets are values that must not be repeated in a status, an event or a log.
	Secrets []string
	// Private are the values of settings and arguments. They must not be repeated on the bus.
	Private []string

	// Defaults are the settings that the manifest has got from the fleet's defaults.
	Defaults []Default
	// AdoptedUnderDefaults is set if the kind's original operator applies such defaults too, so that the clusters which it has left have them.
	AdoptedUnderDefaults bool

	// ScriptSource is set if the job's script is in a ConfigMap. Once that has been read, Inlined returns a spec that has the script itself.
	ScriptSource ScriptSource
	Inlined      func() json.RawMessage

	// FirstFormatRevision returns the name under which revision format 1 would have stored the manifest. It is nil if that is always the present name.
	FirstFormatRevision func() string

	// Layout lays out one cluster of this revision. It is nil for a resource that has no cluster of its own.
	Layout func(Cluster) Layout
	// Ingress returns that of a colour, or nil. A change to it restarts nothing. The function may be nil too.
	Ingress func(Colour) *Ingress
	// AuxiliaryObjects returns those that the manifest asks for. It may be nil.
	AuxiliaryObjects func() []AuxiliaryObject
	// History says how revisions are kept.
	History History
	// RequestAnnotation is the one that carries [Intent.Request].
	RequestAnnotation string
	// StatefulSets says that its clusters may have those, and submitters. Neither is looked for otherwise.
	StatefulSets bool
	// ChildLabels are the labels of this resource's children, whichever operator made them.
	ChildLabels map[string]string
	// HAIdentity returns the name under which a cluster keeps its HA data in ConfigMaps.
	HAIdentity func(Cluster) string

	Relations
}

// ScriptSource is a key of a ConfigMap.
type ScriptSource struct {
	ConfigMap, Key string
}

// Default is a setting that a manifest leaves to the fleet's defaults.
type Default struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	// Scope says for which resources it is, such as "for the namespace shop".
	Scope string `json:"scope"`
}

// IngressOf returns the Ingress of a colour, or nil if there is to be none.
func (s *Spec) IngressOf(colour Colour) *Ingress {
	if s.Ingress == nil {
		return nil
	}
	return s.Ingress(colour)
}

// Relations lead from a resource to others in its namespace. Each is set only where it applies.
type Relations struct {
	// SessionClusterKind is the kind that [Intent.SessionCluster] names, and SessionJobKind that of the jobs on a session cluster.
	SessionClusterKind, SessionJobKind string

	// SnapshotOf is the application that a snapshot is of. It has no namespace.
	SnapshotOf Ref
	// SnapshotKind is that of an application's snapshots, and SnapshotManifest makes one:
	// a request for a snapshot that has no path, and else its record. Its name follows from Kind, Trigger and DueAt.
	SnapshotKind     string
	SnapshotManifest func(Snapshot) Manifest

	// ChildKind is that of a blue/green deployment's children, and ChildManifest makes one.
	ChildKind     string
	ChildManifest func(child Child, suspended bool) Manifest

	// Labels returns those that the resource itself is to carry. Each must be valid.
	Labels func(*State) map[string]string
}

// History is for a kind whose users know of its ControllerRevisions.
type History struct {
	// Limit counts those that are kept, apart from the ones in use. Nil is the default.
	Limit *int32
	// Labels are given to that of the manifest's revision.
	Labels map[string]string
}

// Manifest is a resource that Sluice makes.
type Manifest struct {
	Name   string
	Labels map[string]string
	Spec   json.RawMessage
}

// Problem is something wrong with one field of a manifest.
type Problem struct {
	Field, Message string
}

func (p Problem) String() string { return p.Field + ": " + p.Message }

// Program is what a job runs, if it is submitted over REST.
type Program struct {
	// Jar is a file in the JobManager's upload folder or, for a session job, a URL. A session job without one gets an empty jar.
	Jar, EntryClass string
	Args            []string
	// Runner returns the jar of a SQL or Python job. It is nil for any other job.
	Runner func() []byte `json:"-"`
	// SavepointFolder goes with each request for a savepoint. It is empty for that of the cluster.
	SavepointFolder string

	// The rest is for a session job. Headers go with the request for its jar.
	Headers map[string]string
	// Settings are laid over those of the cluster.
	Settings map[string]string
	// Claims is set for a job that can restore only in Flink's CLAIM mode.
	Claims bool
}
