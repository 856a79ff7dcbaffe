package gate

import (
	"slices"
	"strings"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// maxRecordedJobs bounds the jobs in the record of a resource's last state.
const maxRecordedJobs = 4

// LastState returns the record that is to outlive the resource, or nil if a new resource of the same name needs none.
func LastState(c *engine.Context) *model.LastState {
	s, spec := c.State, c.Spec()
	record := &model.LastState{Format: model.LastStateFormat, UID: spec.UID, Ran: s.Ran, CheckpointFolder: s.CheckpointFolder}
	record.Used = s.Used.Union(strings.Fields(spec.UsedByParent))
	record.Archives = s.Predecessor == nil || s.Predecessor.Archives
	for _, v := range slices.Backward(s.Lineage()) {
		record.Archives = record.Archives && (v.Cluster.Archives || !v.Job.Launched())
		// If the resource is deleted by force, its job keeps running on the session cluster.
		if v.Cluster.OnSessionCluster() && v.Job.Live() {
			record.Cluster = model.Cluster{Session: v.Cluster.Session, Incarnation: v.Cluster.Incarnation}
		}
	}
	for _, job := range s.Jobs() {
		if len(record.Jobs) < maxRecordedJobs && (job.Basis == model.Resumed || !job.AddedNothing()) {
			record.Jobs = append(record.Jobs, recordOf(job))
		}
	}
	unknown := s.Predecessor != nil && len(s.Predecessor.Jobs) == 0
	record.Ran = record.Ran || unknown || s.Predecessor != nil && s.Predecessor.Ran
	record.Restored = s.Predecessor != nil && s.Predecessor.Restored

	// Jobs older than the latest one that ran do not count.
	newest := s.Jobs()
	if i := slices.IndexFunc(newest, func(job *model.Job) bool { return job.Ran && !job.AddedNothing() }); i >= 0 {
		newest = newest[:i+1]
	}
	stateless := spec.Restore.Mode == model.UpgradeStateless
	record.OfStatelessChild = stateless && spec.IsChild
	keepsState := (!stateless || spec.IsChild) && !spec.HandedOver && !spec.KeptSuspended
	if keepsState && (unknown || restore.HoldsState(inspect.Policy(c), newest...)) {
		return record
	}
	if record.Cluster.OnSessionCluster() {
		return &model.LastState{Format: record.Format, UID: record.UID, Jobs: record.Jobs[:1], Cluster: record.Cluster, Stateless: true}
	}
	return nil
}

// recordOf copies the fields of a job that the gate needs, and leaves out those that change all the time.
func recordOf(job *model.Job) *model.Job {
	recorded := &model.Job{
		ID: job.ID, From: job.From, Basis: job.Basis, JobManager: job.JobManager, LaunchedAt: job.LaunchedAt, Mode: job.Mode, Ran: job.Ran, NeverRan: job.NeverRan,
		Checkpointing: job.Checkpointing, LastSavepoint: job.LastSavepoint, LastSavepointAt: job.LastSavepointAt, StopAsked: job.StopAsked,
		End: job.End, FinalState: job.FinalState,
	}
	if recorded.Counters.Checkpoint.Kind = job.Counters.Checkpoint.Kind; job.End != "" {
		recorded.Counters.Checkpoint, recorded.Status, recorded.CancelledAt = job.Counters.Checkpoint, job.Status, job.CancelledAt
	}
	return recorded
}

// RecordLastState brings the record of the resource's last state up to date.
// A job's state can outlive a resource that is deleted by force, so the record names the job before the job runs.
func RecordLastState(c *engine.Context) {
	if write, outdated := recordEffect(c); outdated && !unwritable(c, c.KeepOutcome(write)) {
		c.DoBeforeLaunch(write)
	}
}

// LastStateOutdated reports whether the record of the last state still has to be written.
func LastStateOutdated(c *engine.Context) bool {
	write, outdated := recordEffect(c)
	return outdated && !unwritable(c, c.Outcome(write))
}

// AwaitWritableLastState is done unless the record of the last state is outdated, and its last write has failed.
func AwaitWritableLastState(c *engine.Context) *engine.Result {
	write, outdated := recordEffect(c)
	if outcome := c.Outcome(write); outdated && outcome.Error != "" && !unwritable(c, outcome) {
		return engine.WaitBriefly("writing the last-state record, without which no job is launched")
	}
	return nil
}

// unwritable reports whether the namespace is being deleted. It accepts no record then, and no later resource will need one.
func unwritable(c *engine.Context, write model.Outcome) bool {
	return c.Spec().Deleting && write.Refused
}

func recordEffect(c *engine.Context) (_ model.Effect, outdated bool) {
	s, record, stored := c.State, LastState(c), c.Observed.LastState
	// A predecessor's record stays until this resource has state to replace it with.
	keepPredecessor := record == nil && stored.UID != c.Spec().UID && !s.Ran
	outdated = s.Machine == model.ApplicationMachine && s.Attempt > 0 && record.Digest() != stored.Digest && !keepPredecessor
	return model.Effect{Action: model.RecordLastState, LastState: record}, outdated
}
