package functions

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

const (
	// triedCheckpoints is how many may be deleted under a trial before a savepoint is taken for it, which stays.
	triedCheckpoints = 2
	// successorWait is how long a checkpoint that has vanished may take to be followed by another.
	successorWait = 30 * time.Second
	// schedulerWait is how long a job may be created, and not running, before it is clear that it waits for slots.
	schedulerWait = 2 * time.Second
)

// owesTrial reports whether a target that has just been given its cluster is to restore the old job's state there first.
func (t *turn) owesTrial() bool {
	old, c := t.state.Current, t.state.Target.Cluster
	return t.spec.Preflight == model.PreflightRestore && old != nil && old.Job.Live() && !c.Borrowed() && c.Style == model.Style{}
}

// tryRestore is the restore preflight. The TaskManagers are let in only once Flink has listed the
// job as ended: that spends its id, so no repeat of the submission can start it, however late.
func (t *turn) tryRestore(target *model.Version) verdict {
	trial := &target.Trial
	if trial.ID == "" && (t.spec.Preflight != model.PreflightRestore || trial.Answered()) {
		return t.endTrial(target)
	}
	if pending := t.awaitCluster(target); pending != nil {
		return t.orFail(pending)
	}
	flink := t.flink(target)
	if trial.ID == "" {
		if pending := t.beginTrial(target); pending != nil {
			return *pending
		}
	}
	// A job that has moved on unseen was kept waiting by Sluice.
	job := flink.Job(trial.ID)
	if (job == nil || job.Status == trial.Status) && t.elapsed(latest(trial.At, trial.Since), t.spec.Timing.Progress) {
		return t.fail("its preflight did not end within %s", t.spec.Timing.Progress)
	}

	submit := model.Effect{
		Action: model.Rehearse, Cluster: target.Cluster, Revision: target.Revision,
		JobID: trial.ID, Path: trial.From.Path, AllowUnclaimed: t.spec.Restore.AllowUnclaimed, NoClaim: true,
	}
	switch outcome := t.outcome(submit); {
	case job != nil:
		return t.followTrial(target, job, outcome.Error)
	case flink.Process != trial.Process && trial.Losses+1 >= model.MaxTries:
		return t.fail("its JobManager is lost in every preflight")
	case flink.Process != trial.Process:
		// This JobManager would accept the job, should a submission to the last one still be on its way.
		t.retire(target.Cluster)
		*trial = model.Trial{Owed: true, Losses: trial.Losses + 1}
		return *wait("the JobManager of revision %s was lost in its preflight", target.Revision)
	case hopeless(outcome):
		return t.fail("%s", outcome.Error)
	}
	t.do(submit)
	return *wait("restoring revision %s from %s, with no TaskManagers", target.Revision, trial.From)
}

// beginTrial is done when the trial has the id of a job, and the state that it is to restore.
func (t *turn) beginTrial(target *model.Version) *verdict {
	trial, from := &target.Trial, t.state.Current.Job.Newest()
	if d := restore.Choose(t.rolloutFacts()); d.Basis != model.Resumed {
		from = d.From
	}
	switch gone := trial.Failures > 0 && from.Path == trial.From.Path; {
	case gone && trial.Failures < triedCheckpoints && !t.elapsed(trial.At, successorWait):
		return wait("%s is gone; waiting for the next one", trial.From)
	case gone, trial.Failures >= triedCheckpoints:
		if pending := t.savepointForTrial(target); pending != nil {
			return pending
		}
		old := t.state.Current
		from = old.Job.Savepoint.Taken
		// The hand-over takes a newer one.
		forgetSavepoint(old)
	}
	t.begin(&trial.Try)
	trial.From, trial.Process, trial.Status = from, t.flink(target).Process, ""
	return nil
}

// savepointForTrial is done when the old job has taken one, and runs on. It gets one chance.
func (t *turn) savepointForTrial(target *model.Version) *verdict {
	old, trial := t.state.Current, &target.Trial
	if !working(old) || t.interrupted(old) || old.Job.Savepoint.Failures > 0 || old.Job.StopAsked ||
		t.elapsed(trial.At, t.spec.Timing.Progress) {
		forgetSavepoint(old)
		t.leaveUnchecked(target, trial.From.String()+" was gone before it could be restored, and the old job gave no savepoint")
		return hurry("going on without the preflight")
	}
	if t.savepoint(old, false) == nil {
		return nil
	}
	return wait("checkpoints are gone before they can be restored, so job %s takes a savepoint for the preflight", old.Job.ID)
}

func (t *turn) followTrial(target *model.Version, job *model.ObservedJob, refusal string) verdict {
	trial := &target.Trial
	if job.Status != trial.Status {
		trial.Status, trial.Since = job.Status, t.now
	}
	switch {
	case trial.Answered(), job.Status == model.JobInitializing:
	case job.Status == model.JobFailed:
		if len(job.Failures) > 0 {
			refusal = cmp.Or(refusal, job.Failures[0].Cause)
		}
		return t.judgeFailedTrial(target, refusal)
	case job.Status.Terminal():
		t.leaveUnchecked(target, "its job was ended from outside")
	case job.Status == model.JobCreated:
		if t.elapsed(trial.Since, schedulerWait) {
			t.leaveUnchecked(target, "the adaptive scheduler restores nothing until it has slots")
		}
	case trial.From.Path == "" && !t.stateless(t.state.Current):
		t.leaveUnchecked(target, "the old job has no checkpoint in the storage")
	default:
		trial.Passed = true
	}

	switch {
	case !trial.Answered():
		return *wait("restoring revision %s from %s, with no TaskManagers", target.Revision, trial.From)
	case !job.Status.Terminal():
		t.do(model.Effect{Action: model.Cancel, Cluster: target.Cluster, JobID: trial.ID})
	case t.endIsFinal(target):
		return t.endTrial(target)
	}
	return *hurry("ending job %s of the preflight", trial.ID)
}

// endIsFinal allows for HA, under which Flink lists a job as ended a moment before it has noted never to recover it.
func (t *turn) endIsFinal(target *model.Version) bool {
	return !target.Cluster.HighAvailability || t.elapsed(target.Trial.Since, time.Second)
}

func (t *turn) judgeFailedTrial(target *model.Version, cause string) verdict {
	trial := &target.Trial
	// Neither state that the manifest asks for nor the trial's own savepoint will be followed by another.
	replaceable := trial.From.Exists() && (t.state.Restore == nil || !trial.From.Requested()) && trial.Failures < triedCheckpoints
	switch {
	case cause != "" && (!replaceable || !vanished(cause)):
		return t.fail("%s", cause)
	case cause == "" || !t.endIsFinal(target):
		return *hurry("job %s of the preflight has failed", trial.ID)
	}
	t.miss(&trial.Try, cause)
	return *hurry("%s is gone; waiting for the next one", trial.From)
}

// vanished reports whether a restore has failed for want of its files, as Flink's file systems put that.
func vanished(cause string) bool {
	return slices.ContainsFunc([]string{"FileNotFoundException", "NoSuchFileException", "No such file", "NoSuchKey", "Cannot find checkpoint", "Cannot find meta data"},
		func(words string) bool { return strings.Contains(cause, words) })
}

func (t *turn) leaveUnchecked(target *model.Version, why string) {
	target.Trial.Unchecked = why
	t.warn(reasonPreflight, "%s", target.UncheckedWarning())
}

func (t *turn) endTrial(target *model.Version) verdict {
	trial := target.Trial
	target.Trial = model.Trial{Passed: trial.Passed, Unchecked: trial.Unchecked}
	if trial.Passed {
		return move(model.ClusterStarting, reasonPreflight, "revision %s can start from %s; starting its TaskManagers", target.Revision, trial.From)
	}
	return move(model.ClusterStarting, reasonCreatingCluster, "starting the TaskManagers of revision %s", target.Revision)
}

// taskManagers is how many the version's cluster is to have now.
func taskManagers(v *model.Version) int32 {
	if v.Trial.Owed {
		return 0
	}
	return v.TaskManagers
}
