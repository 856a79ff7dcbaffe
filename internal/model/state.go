package model

import (
	"reflect"
	"slices"
	"strconv"
	"time"
)

// StateFormat is the version of the JSON form of [State].
const StateFormat = 3

// State is everything that Sluice remembers of a resource. It is stored in the resource, under status.sluice.
type State struct {
	Format int   `json:"format"`
	Phase  Phase `json:"phase"`
	// Machine cannot change once Attempt is above zero.
	Machine Machine `json:"machine,omitempty"`
	// Since is when the phase was entered.
	Since time.Time `json:"since,omitzero"`
	// Reason says what is happening. Its text stays the same for as long as the situation does, since each change is a write.
	Reason string `json:"reason,omitempty"`
	// Stall is set while no safe step exists. Reason then gives the cause and the remedy.
	Stall Stall `json:"stall,omitempty"`
	// Unsettled is set while a settled phase has work in progress, or its job is not running.
	Unsettled bool         `json:"unsettled,omitempty"`
	Health    HealthStatus `json:"health,omitzero"`
	// Paused is set while [PauseAnnotation] keeps Sluice from acting.
	Paused bool `json:"paused,omitempty"`
	// Invalid says why the spec of Generation and ScriptDigest is refused.
	Invalid      string    `json:"invalid,omitempty"`
	Generation   int64     `json:"generation,omitempty"`
	ScriptDigest string    `json:"scriptDigest,omitempty"`
	StartedAt    time.Time `json:"startedAt,omitzero"`
	UpdatedAt    time.Time `json:"updatedAt,omitzero"`

	// Policy is the policy of the last valid manifest.
	Policy Policy `json:"policy,omitzero"`

	// Attempt is a counter that only rises, and is zero until the first deploy. Job ids, trigger ids and cluster incarnations derive from it.
	Attempt int `json:"attempt,omitempty"`

	// Current is the last version whose deploy succeeded.
	Current *Version `json:"current,omitempty"`
	// Target is the version that is being rolled out.
	Target *Version `json:"target,omitempty"`
	// Previous is the revision that ran before the last deploy. `sluice rollback` returns to it.
	Previous string `json:"previous,omitempty"`
	// Rescaled is set if the size has changed since the last deploy. A rollback then keeps the present size.
	Rescaled bool `json:"rescaled,omitempty"`
	// Retired holds the clusters that are being removed.
	Retired []Cluster `json:"retired,omitempty"`
	// Declined is the last deploy that failed or was torn down.
	Declined *Declined `json:"declined,omitempty"`
	// TornDown is the version of a [BlueGreen] rollout that was last removed, as [Intent.TearDown] named it.
	TornDown string `json:"tornDown,omitempty"`
	// UsedTearDown is a value of [Intent.TearDown] that the manifest already had before the present rollout. Sluice ignores it.
	UsedTearDown string `json:"spentTearDown,omitempty"`

	// Restore is the pending restore request. It stays until a job has run from it, or the request is withdrawn.
	// Its At is when Sluice observed the request, which tells it from an earlier request for the same path.
	Restore *RestorePoint `json:"restore,omitempty"`
	// Check tests whether the state of Restore exists, before a healthy job is stopped for it.
	Check Check `json:"check,omitzero"`
	// Used holds the values that have requested a restore.
	Used UsedValues `json:"spent,omitempty"`
	// Ignored is a warning that the manifest has returned to one of the Used values.
	Ignored string `json:"ignored,omitempty"`
	// Replaced is the last version whose job belongs to neither Current nor Target any more. It is kept until a later job has run.
	Replaced *Version `json:"replaced,omitempty"`
	// Predecessor is the record that a deleted resource of this name has left. It is kept until a job of this resource has run.
	Predecessor *LastState `json:"predecessor,omitempty"`
	// Kept holds the restore points that the last few losses of state gave up, so that each loss can be undone.
	Kept []RestorePoint `json:"kept,omitempty"`
	// RestoreDiscarded is set if the last value of [RestoreAnnotation] was discarded without being tried.
	RestoreDiscarded bool `json:"choiceLapsed,omitempty"`
	// WhyDiscarded says why Sluice has discarded it. It is empty if the user withdrew it.
	WhyDiscarded string `json:"whyDiscarded,omitempty"`
	// RestoreFrom is the last observed value of [RestorePolicy.From]. Each value is used at most once.
	RestoreFrom string `json:"restoreFrom,omitempty"`
	// Origin is the savepoint from which the present series of checkpoints began. Those checkpoints may share its files.
	Origin string `json:"origin,omitempty"`
	// CheckpointFolder is where a job was last seen to write its checkpoints. It may differ from the manifest, since main() can set it.
	CheckpointFolder string `json:"checkpointFolder,omitempty"`

	// Nonces are the last observed values of [Intent.Nonces].
	Nonces Nonces `json:"nonces,omitzero"`
	// Ran is set once any job of the resource has run.
	Ran bool `json:"ran,omitempty"`
	// Abandoned holds the submissions of a session job that Sluice has given up on. Sluice cancels such a job as soon as it appears.
	Abandoned []AbandonedSubmission `json:"forsaken,omitempty"`
	// Draining is set while a session cluster takes no new job, and waits for its session jobs to stop.
	Draining  bool           `json:"draining,omitempty"`
	BlueGreen BlueGreenState `json:"pair,omitzero"`

	Command           CommandStatus     `json:"control,omitzero"`
	CommandSuspension CommandSuspension `json:"halt,omitzero"`
	Inventory         Inventory         `json:"inventory,omitzero"`
	// AuxiliaryKinds lists the kinds of the auxiliary objects that may exist.
	AuxiliaryKinds []string `json:"accessories,omitempty"`

	// Snapshots holds the snapshots of an application that have no resource of their own, oldest first.
	// For a [SnapshotMachine] it holds the one snapshot that the resource represents.
	Snapshots   []Snapshot `json:"snapshots,omitempty"`
	Savepoints  Scheduled  `json:"savepoints,omitzero"`
	Checkpoints Scheduled  `json:"checkpoints,omitzero"`
	// Request is the last savepoint that a user requested with [SavepointAnnotation].
	Request SavepointRequest `json:"savepointRequest,omitzero"`

	Autoscaler Autoscaler `json:"autoscaler,omitzero"`

	// Outcomes records how the effects went that are still wanted.
	Outcomes []Outcome `json:"outcomes,omitempty"`
}

// Declined records a deploy that failed or was torn down, so that Sluice does not try it again and again.
type Declined struct {
	Revision string `json:"revision"`
	// Key is the [Intent.Key] that failed. It is empty for a version that the user tore down.
	Key string `json:"key,omitempty"`
	// RestoreRequested is set if the deploy was to start from state that [RestoreAnnotation] named.
	RestoreRequested bool `json:"chosen,omitempty"`
	// Nonces are the nonces of a version that was torn down. A new nonce requests the revision again.
	Nonces Nonces `json:"nonces,omitzero"`
	// Preflight is the check of the pod that has refused the deploy, if one has. Another check tries the deploy again.
	Preflight PreflightKind `json:"preflight,omitempty"`
	Cause     string        `json:"cause,omitempty"`
	At        time.Time     `json:"at"`
}

// ID returns the job id or trigger id that the resource with this UID derives from a value of Attempt.
func (s *State) ID(uid string, attempt int) string {
	return Digest(32, uid, s.StartedAt.Format(time.RFC3339Nano), strconv.Itoa(attempt))
}

// Versions returns those of Current and Target that exist, in that order.
func (s *State) Versions() []*Version {
	return slices.DeleteFunc([]*Version{s.Current, s.Target}, func(v *Version) bool { return v == nil })
}

// Lineage returns the versions whose jobs may hold the resource's newest state, the latest first.
func (s *State) Lineage() []*Version {
	all := slices.DeleteFunc([]*Version{s.Target, s.Current, s.Replaced}, func(v *Version) bool { return v == nil || v.Job == nil })
	slices.SortStableFunc(all, func(a, b *Version) int { return b.Job.Attempt - a.Job.Attempt })
	return all
}

// Jobs returns the jobs of the [State.Lineage], followed by those of the predecessor.
func (s *State) Jobs() (jobs []*Job) {
	for _, v := range s.Lineage() {
		jobs = append(jobs, v.Job)
	}
	if s.Predecessor != nil {
		jobs = append(jobs, s.Predecessor.Jobs...)
	}
	return jobs
}

// Foremost returns the version that the stable Service should select: the target once it has a job, and otherwise the current version.
// The result may be nil.
func (s *State) Foremost() *Version {
	if s.Current == nil || s.Target != nil && s.Target.Job != nil {
		return s.Target
	}
	return s.Current
}

// Clusters returns the clusters that are in use, and those that are being removed.
func (s *State) Clusters() []Cluster {
	all := slices.Clone(s.Retired)
	for _, v := range s.Versions() {
		if !v.Cluster.Retired {
			all = append(all, v.Cluster)
		}
	}
	return all
}

// Equal reports whether storing one state in place of the other would change nothing.
func (s *State) Equal(other *State) bool { return reflect.DeepEqual(s, other) }

// Progressed reports whether two states differ in more than counters.
func Progressed(before, after *State) bool {
	return !withoutCounters(after).Equal(withoutCounters(before))
}

// withoutCounters removes the fields that are not worth a status write of their own.
// It keeps the fact that a job has a checkpoint, because that rules out a start from older state.
func withoutCounters(s *State) *State {
	bare := s.Clone()
	bare.UpdatedAt, bare.Health.Expires = time.Time{}, time.Time{}
	for _, v := range bare.Versions() {
		v.Counters = ClusterCounters{}
		if v.Job != nil {
			v.Job.Counters = JobCounters{Checkpoint: RestorePoint{Kind: v.Job.Counters.Checkpoint.Kind}}
		}
	}
	return &bare
}

// Describes reports whether the state was written for the given edit of the manifest and of its script.
func (s *State) Describes(spec Intent) bool {
	return s.Generation == spec.Generation && s.ScriptDigest == spec.ScriptDigest
}
