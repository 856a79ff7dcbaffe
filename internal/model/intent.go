package model

import "fmt"

// Intent is what a manifest asks for, reduced to digests and policy.
type Intent struct {
	UID        string `json:"uid"`
	Generation int64  `json:"generation"`
	// ScriptDigest stands for what a ConfigMap has as the job's script, since an edit of that changes no generation.
	ScriptDigest string `json:"scriptDigest,omitempty"`
	Deleting     bool   `json:"deleting,omitempty"`
	// HandedOver marks a blue or green child whose job now runs in the other child.
	// Its deletion tries for a final savepoint, but goes ahead without one.
	HandedOver bool `json:"dismissed,omitempty"`
	// IsChild marks a blue or green child. Its parent chooses the state that it first starts from.
	IsChild bool `json:"child,omitempty"`
	// KeptSuspended marks a child that its parent keeps suspended.
	KeptSuspended  bool           `json:"parked,omitempty"`
	InheritedSizes InheritedSizes `json:"inheritedSizes,omitzero"`
	// SessionClusterMissing is set for a session job that lacks the settings which it would inherit.
	SessionClusterMissing bool `json:"sessionClusterMissing,omitempty"`
	// UsedByParent holds the parent's [UsedValues], separated by spaces.
	UsedByParent string `json:"spentByPair,omitempty"`

	Machine Machine `json:"machine,omitempty"`

	// Invalid says why the manifest cannot be deployed. [State.Policy] then applies in place of the Intent's own Policy.
	Invalid string `json:"invalid,omitempty"`

	// NeedsAdoption marks a resource whose status another operator wrote.
	NeedsAdoption bool `json:"inherited,omitempty"`
	// AdoptAsIs is set by [AdoptAnnotation].
	AdoptAsIs bool `json:"adoptAsIs,omitempty"`

	// Revision is the digest of all fields that cannot change without a redeploy.
	Revision string `json:"revision"`
	// InPlaceHash is like Revision, but leaves out the fields that this manifest can scale in place.
	InPlaceHash string `json:"shape"`
	// TemplateHash is like Revision, but leaves out the [Size]. Revisions with the same TemplateHash are one deploy at different sizes.
	TemplateHash string `json:"outline,omitempty"`
	// OnlyDefaultsChange marks a restart that gives a new Revision only because the fleet's defaults have changed.
	OnlyDefaultsChange bool `json:"onlyDefaultsChange,omitempty"`
	Size
	// AdaptiveScheduler is set if the settings choose that scheduler.
	AdaptiveScheduler bool `json:"adaptiveScheduler,omitempty"`
	// Adaptive is set if the adaptive scheduler may rescale the job while it runs.
	Adaptive         bool       `json:"adaptive,omitempty"`
	HighAvailability bool       `json:"highAvailability,omitempty"`
	Launch           LaunchMode `json:"launch,omitempty"`
	// Native selects Flink's native Kubernetes mode, in which the JobManager creates its own TaskManagers.
	Native bool `json:"native,omitempty"`
	// Archives becomes [Cluster.Archives]. It is false if Flink would copy a credential into the job archive.
	Archives bool `json:"archives,omitempty"`
	// NamedByID becomes [Cluster.NamedByID].
	NamedByID bool `json:"namedByID,omitempty"`
	// SessionCluster names the cluster that a session job runs on. The Rollout of a session job is always [Overlap].
	SessionCluster string `json:"host,omitempty"`
	// Flink is the Flink version that the manifest declares. It is set only if checkpoints must not be carried from one version to another.
	Flink string `json:"flink,omitempty"`
	// StateBackend names the settings that decide the native format of the state.
	StateBackend string `json:"stateBackend,omitempty"`
	Nonces       Nonces `json:"nonces,omitzero"`

	Rollout Rollout `json:"rollout"`
	// ConcurrentSinks lets two jobs of a blue/green rollout run at once, though their sinks may use transactions. See [Sinks.MayCommit].
	ConcurrentSinks bool `json:"concurrentSinks,omitempty"`
	// RescaleInPlace keeps the cluster when only the parallelism changes. The job is still stopped and started again.
	RescaleInPlace bool `json:"rescaleInPlace,omitempty"`
	// Preflight is the check on the new JobManager of an overlapping rollout, and PreflightPod is the check in a pod for any other rollout.
	Preflight    PreflightKind `json:"preflight"`
	PreflightPod PreflightKind `json:"preflightPod,omitempty"`
	Scaling      Scaling       `json:"scaling,omitempty"`
	Policy
	// Autoscaler is nil unless the manifest turns it on.
	Autoscaler *AutoscalerPolicy `json:"autoscaler,omitempty"`
	// Inventory makes the engine keep [State.Inventory] up to date.
	Inventory bool `json:"inventory,omitempty"`
	// Request is the command whose annotation is still on the resource.
	Request Request `json:"request,omitzero"`

	// Snapshot is set only for a [SnapshotMachine], and BlueGreen only for a [BlueGreenMachine].
	Snapshot  SnapshotSpec    `json:"order,omitzero"`
	BlueGreen BlueGreenPolicy `json:"pair,omitzero"`

	Suspend bool `json:"suspend,omitempty"`
	Paused  bool `json:"paused,omitempty"`
	// Abort fails the rollout in progress, and every later rollout while it is set.
	Abort bool `json:"abort,omitempty"`
	// TearDown names the version to remove in a [BlueGreen] rollout, by its revision or its colour.
	TearDown string `json:"tearDown,omitempty"`
	// SavepointToken is the value of [SavepointAnnotation]. Each new value requests one savepoint.
	SavepointToken string `json:"savepointToken,omitempty"`

	Timing Timing `json:"timing"`
	Fields Fields `json:"fields"`
}

// Key identifies one try at deploying.
// A failed deploy is not repeated until the key changes, which takes a new revision or a policy that could make the deploy succeed.
// Keys are stored, so their form must not change.
func (i Intent) Key() string {
	r := i.Restore
	return Digest(8, i.Revision, string(i.Rollout), string(i.Preflight), r.From, r.MaxCheckpointAge.String(), i.Nonces.Restart+i.Nonces.Token, i.Nonces.Redeploy+i.Nonces.RestoreRequest,
		fmt.Sprint(i.Suspend, r.Mode == UpgradeStateless || r.Mode == UpgradeModeUnset, r.AllowEmpty, r.AllowUnclaimed, r.Mode == UpgradeByLastState, r.Fallback == FallbackNever))
}

// Rollout is the way a new version takes over from the old one.
type Rollout string

const (
	// Overlap makes the new cluster ready before the old job stops.
	Overlap Rollout = "overlap"
	// Replace removes the old cluster first, so resources are never doubled.
	Replace Rollout = "replace"
	// BlueGreen runs both jobs until the user removes one.
	BlueGreen Rollout = "blue-green"
)

// Fields holds a dialect's own names for the fields and settings of a manifest, so that a message can name the remedy in the user's terms.
type Fields struct {
	RestoreFrom      string `json:"restoreFrom"`
	AllowEmpty       string `json:"allowEmpty"`
	MaxCheckpointAge string `json:"maxCheckpointAge"`
	DeleteWithCancel string `json:"deleteWithCancel"`
	Rollout          string `json:"rollout"`
	Abort            string `json:"abort"`
	TearDown         string `json:"tearDown"`
	// Job is the field whose presence makes the resource an application instead of a session cluster.
	Job string `json:"job,omitempty"`
	// Reference is the field that names the cluster of a session job, or the application of a snapshot.
	Reference          string `json:"reference,omitempty"`
	Flink              string `json:"flink,omitempty"`
	Restart            string `json:"restart,omitempty"`
	Redeploy           string `json:"redeploy,omitempty"`
	SavepointOnly      string `json:"savepointOnly,omitempty"`
	Fallback           string `json:"fallback,omitempty"`
	SavepointFolder    string `json:"savepointFolder,omitempty"`
	UpgradeMode        string `json:"upgradeMode,omitempty"`
	AwaitSessionJobs   string `json:"awaitGuests,omitempty"`
	AwaitUnmanagedJobs string `json:"awaitStrangers,omitempty"`
}
