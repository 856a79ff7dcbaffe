package functions

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// This file gathers the facts for the gate in package restore, and carries its answer out. Nothing else chooses state.

const (
	// mostKept is the number of losses that can be undone.
	mostKept = 3
	// slotGrace is how long the tasks of a healthy job may wait for slots after a restart.
	slotGrace = 20 * time.Second
)

// facts are those for a rollout.
func (t *turn) facts(occasion restore.Occasion) restore.Facts {
	s := t.state
	f := restore.Facts{
		Occasion: occasion, Now: t.now, Policy: t.policy(), RestartFailed: t.spec.Recovery.RestartFailed, Fields: t.spec.Fields,
		Ran: s.Ran, Predecessor: s.Predecessor,
	}
	if occasion != restore.Suspend {
		f.Request, f.Checked = s.Restore, s.Restore != nil && s.Check.Of == *s.Restore && s.Check.Passed
	}
	for _, v := range s.Lineage() {
		f.Jobs = append(f.Jobs, v.Job)
	}
	if old := s.Current; old != nil {
		f.Deployed, f.Unclaimed, f.Live = old.Job, old.Unclaimed, t.live(old)
	}
	return f
}

// policy allows for a folder that main() has chosen.
func (t *turn) policy() model.RestorePolicy {
	policy := t.spec.Restore
	policy.NoStorage = policy.NoStorage && t.state.CheckpointFolder == ""
	return policy
}

// rolloutFacts are those for what the target, or else the manifest, asks for.
func (t *turn) rolloutFacts() restore.Facts {
	old, asked := t.state.Current, cmp.Or(t.state.Target, t.newVersion())
	occasion := restore.Deploy
	switch {
	case asked.Suspend:
		occasion = restore.Suspend
	case old != nil && old.Job.End == model.EndSuspended && old.Revision == asked.Revision:
		occasion = restore.Resume
	}
	f := t.facts(occasion)
	if old != nil {
		f.Live.Beside = asked.Rollout == model.BlueGreen && !asked.Suspend && old.Job.Live()
		f.Live.OtherFlink = !asked.Suspend && old.Flink != asked.Flink
	}
	if asked.Suspend && t.spec.Restore.NoSavepoints {
		f.Live.NoSavepoint = t.spec.Fields.SavepointFolder + " is not set"
	}
	return f
}

// relaunchFacts are those for the job that follows the one that a version has.
func (t *turn) relaunchFacts(v *model.Version) restore.Facts {
	s, f := t.state, t.facts(restore.Recovery)
	f.Request = t.requestFor(v)
	switch {
	case s.Phase == model.DualRunning, v == s.Target && t.keepsOld():
		// Each side has a past of its own.
		f.Jobs, f.Live = []*model.Job{v.Job}, restore.Live{Beside: v == s.Target && t.keepsOld()}
	case f.Jobs[0] != v.Job:
		f.Occasion = restore.Rollback
	}
	return f
}

func (t *turn) live(v *model.Version) restore.Live {
	job := v.Job
	live := restore.Live{Condition: t.condition(v), KeptByHA: keptByHA(v)}
	switch {
	case v.JobManager == model.Broken:
		live.NoSavepoint = v.Fault
	case (t.state.Phase.Settled() || t.state.Phase == model.Updating) && !t.host(v).Draining:
		// The failures on record are those of an earlier request.
	case t.savepointUnanswered(v):
		live.NoSavepoint = "its JobManager does not answer"
	case t.savepointSpent(v):
		live.NoSavepoint = job.Savepoint.Cause
	}
	if fallback := job.Fallback; fallback.ID != "" && t.elapsed(fallback.At, t.spec.Timing.Progress) {
		live.NoCheckpoint = cmp.Or(fallback.Cause, fmt.Sprintf("none was completed within %s", t.spec.Timing.Progress))
	}
	return live
}

// condition does not hold one restart against a job, since a stop that fails causes one.
func (t *turn) condition(v *model.Version) restore.Condition {
	job := v.Job
	if !working(v) || t.interrupted(v) {
		return restore.Down
	}
	restarting := t.failing(job) && job.Counters.Failures >= restartLoop+int32(job.Savepoint.Failures)
	starved := job.Counters.Tasks.Waiting > 0 && t.since(job.TroubledSince) > slotGrace
	if v.JobManager == model.Broken || !job.TroubledSince.IsZero() && (restarting || starved || t.since(job.TroubledSince) > 2*recentFailure) {
		return restore.Sick
	}
	return restore.Healthy
}

// undecided reports a job that has just gone down. It soon runs again or counts as sick, and until then its lack of a savepoint is no verdict.
func (t *turn) undecided(v *model.Version) bool {
	return !tasksRun(v.Job) && t.condition(v) == restore.Healthy
}

// choose asks the gate, and makes the search that it needs. It is done unless that is under way, or the gate stalls.
func (t *turn) choose(facts func() restore.Facts) (restore.Decision, *verdict) {
	for {
		d := restore.Choose(facts())
		// A stall over state that cannot be found ends by itself once a search finds it.
		missing := d.Next == restore.Stall && d.Job != nil && d.Job.End != "" && d.Job.Left == nil
		if d.Next == restore.Search || missing {
			pending := t.findState(d.Job)
			if pending == nil {
				continue
			}
			if !missing {
				return d, pending
			}
		}
		if d.Next == restore.Stall {
			return d, stall(d.Stall, d.Cause, d.Remedy)
		}
		return d, nil
	}
}

// queueJob gives the version a job that is still to be launched, as the gate has decided.
func (t *turn) queueJob(v *model.Version, d restore.Decision) {
	s := t.state
	if v.Job.Launched() && (v.Cluster.Style.Embedded || outgrown(v) || v.Cluster.Adopted && v.Cluster.Style.Submitter || t.dismembered(v.Cluster)) {
		t.retire(v.Cluster)
	}
	for _, job := range s.Jobs() {
		job.Search.ID = ""
	}
	if v.Job != nil && d.Basis != model.Resumed {
		t.setAside(v)
	}
	id := t.newID()
	v.Job = &model.Job{ID: id, Attempt: s.Attempt, From: d.From, Basis: d.Basis, Loss: d.Loss, AllowUnclaimed: d.AllowUnclaimed}
	v.Swept, v.Unclaimed = "", false
	t.keep(d.Keep)
	if d.From.Kind == model.FromCheckpoint {
		t.tell(reasonRestoringCheckpoint, "revision %s resumes from %s", v.Revision, d.From)
	} else if d.From.Exists() {
		s.Origin = d.From.Path
	}
}

// warnOfLoss tells a loss that was asked for from one that was only allowed, which is worth an alert.
func (t *turn) warnOfLoss(loss string, basis model.Basis, from model.RestorePoint) {
	switch {
	case loss == "":
	case basis == model.Requested, t.spec.Restore.Stateless, t.state.Predecessor != nil:
		t.warn(reasonStateDropped, "%s", loss)
	case from.Path == "":
		t.warn(reasonStartingEmpty, "%s", loss)
	default:
		t.warn(reasonOlderState, "%s", loss)
	}
}

// keep lists the state that a loss gives up, which also keeps it from being disposed of.
func (t *turn) keep(point model.RestorePoint) {
	s := t.state
	if point.Path != "" && !slices.ContainsFunc(s.Kept, func(kept model.RestorePoint) bool { return kept.Path == point.Path }) {
		s.Kept = append(s.Kept[max(len(s.Kept)-mostKept+1, 0):], point)
	}
}

// setAside remembers the job that a version is about to lose, unless it has nothing that another lacks.
func (t *turn) setAside(v *model.Version) {
	s, job := t.state, v.Job
	if job.Basis != model.Resumed && job.AddedNothing() || s.Replaced != nil && s.Replaced.Job.Attempt > job.Attempt {
		return
	}
	s.Replaced = &model.Version{Revision: v.Revision, Cluster: v.Cluster, Job: job}
	s.Replaced.Cluster.Retired = true
}

// noteRan is for a job that has processed records. Its state is now the resource's, and its request is carried out.
func (t *turn) noteRan(job *model.Job) {
	s := t.state
	if s.Predecessor != nil && slices.Contains(s.Predecessor.Jobs, job) {
		return
	}
	s.Ran, s.Predecessor = true, nil
	// One that has resumed from that very state since leaves nothing to ask for.
	alike := s.Restore != nil && s.Restore.Path != "" && job.From.Path == s.Restore.Path && job.LaunchedAt.After(s.Restore.At)
	if (job.Given(s.Restore) || alike) && job.WrongRestore == "" {
		s.Restore = nil
	}
	// Until Flink has said what it has restored, a rewind may still come to nothing.
	unproven := job.Basis == model.Requested && job.From.Path != "" && job.Counters.Restores == 0 && !s.Phase.Settled()
	if s.Replaced != nil && s.Replaced.Job.Attempt < job.Attempt && job.WrongRestore == "" && !unproven {
		s.Replaced = nil
	}
}

// stateless reports that the next deploy would not go on from the state of the version's job, with or without a savepoint.
func (t *turn) stateless(v *model.Version) bool {
	policy := t.policy()
	return policy.Stateless || policy.Unspecified && policy.NoStorage && !restore.HoldsState(policy, v.Job)
}
