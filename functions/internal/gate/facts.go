package gate

import (
	"cmp"
	"fmt"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// Facts gathers what [restore.Choose] needs to know about the resource.
func Facts(c *engine.Context, occasion restore.Occasion) restore.Facts {
	s := c.State
	f := restore.Facts{
		Occasion: occasion, Now: c.Now, Policy: inspect.Policy(c), RestartFailed: c.Spec().Recovery.RestartFailed, Fields: c.Spec().Fields,
		Ran: s.Ran, Predecessor: s.Predecessor,
	}
	if occasion != restore.Suspend {
		f.Request, f.Checked = s.Restore, s.Restore != nil && s.Check.Of == *s.Restore && s.Check.Passed
	}
	for _, v := range s.Lineage() {
		f.Jobs = append(f.Jobs, v.Job)
	}
	if old := s.Current; old != nil {
		f.Deployed, f.Unclaimed, f.Live = old.Job, old.Unclaimed, Live(c, old)
	}
	return f
}

// RolloutFacts returns the facts for the target or, without a target, for the version that the manifest asks for.
func RolloutFacts(c *engine.Context) restore.Facts {
	old, asked := c.State.Current, cmp.Or(c.State.Target, inspect.NewVersion(c))
	occasion := restore.Deploy
	switch {
	case asked.Suspend:
		occasion = restore.Suspend
	case old != nil && old.Job.End == model.EndSuspended && old.Revision == asked.Revision:
		occasion = restore.Resume
	}
	f := Facts(c, occasion)
	if old != nil {
		f.Live.RunsBeside = asked.Rollout == model.BlueGreen && !asked.Suspend && old.Job.Live()
		f.Live.NeedsSavepoint = !asked.Suspend && (old.Flink != asked.Flink || inspect.OtherBackend(old, asked))
	}
	if asked.Suspend && c.Spec().Restore.NoSavepoints {
		f.Live.NoSavepoint = c.Spec().Fields.SavepointFolder + " is not set"
	}
	return f
}

// relaunchFacts returns the facts for the job that replaces the version's present job.
func relaunchFacts(c *engine.Context, v *model.Version) restore.Facts {
	s, f := c.State, Facts(c, restore.Recovery)
	f.Request = inspect.RequestFor(c, v)
	switch {
	case s.Phase == model.DualRunning, v == s.Target && inspect.KeepsOld(c):
		// The blue and the green version each have their own state.
		f.Jobs, f.Live = []*model.Job{v.Job}, restore.Live{RunsBeside: v == s.Target && inspect.KeepsOld(c)}
	case f.Jobs[0] != v.Job:
		f.Occasion = restore.Rollback
	}
	return f
}

// Live describes the version's job for the gate: how healthy it is, and whether it can take a savepoint or a checkpoint.
func Live(c *engine.Context, v *model.Version) restore.Live {
	job := v.Job
	live := restore.Live{Condition: inspect.Condition(c, v), KeptByHA: inspect.KeptByHA(v)}
	switch {
	case v.JobManager == model.Broken:
		live.NoSavepoint = v.Fault
	case (c.State.Phase.Settled() || c.State.Phase == model.Updating) && !inspect.SessionCluster(c, v).Draining:
		// Any recorded failures belong to an earlier savepoint request.
	case inspect.SavepointUnanswered(c, v):
		live.NoSavepoint = "its JobManager does not answer"
	case inspect.SavepointTriesExhausted(c, v):
		live.NoSavepoint = job.Savepoint.Cause
	}
	if fallback := job.Fallback; fallback.ID != "" && c.Elapsed(fallback.At, c.Spec().Timing.Progress) {
		live.NoCheckpoint = cmp.Or(fallback.Cause, fmt.Sprintf("none was completed within %s", c.Spec().Timing.Progress))
	}
	return live
}
