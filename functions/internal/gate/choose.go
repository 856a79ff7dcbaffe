package gate

import (
	"slices"

	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// ChooseRollout is done when the gate has a decision for the target or, without a target, for the version that the manifest asks for.
func ChooseRollout(c *engine.Context) (restore.Decision, *engine.Result) {
	return choose(c, func() restore.Facts { return RolloutFacts(c) })
}

// ChooseRelaunch is done when the gate has a decision for the job that replaces the version's present job.
func ChooseRelaunch(c *engine.Context, v *model.Version) (restore.Decision, *engine.Result) {
	return choose(c, func() restore.Facts { return relaunchFacts(c, v) })
}

// choose is done when [restore.Choose] neither stalls nor needs a search. It runs the searches itself.
func choose(c *engine.Context, facts func() restore.Facts) (restore.Decision, *engine.Result) {
	for {
		d := restore.Choose(facts())
		// A stall over state that cannot be found ends by itself once a search finds it.
		missing := d.Next == restore.Stall && d.Job != nil && d.Job.End != "" && d.Job.FinalState == nil
		if d.Next == restore.Search || missing {
			pending := findState(c, d.Job)
			if pending == nil {
				continue
			}
			if !missing {
				return d, pending
			}
		}
		if d.Next == restore.Stall {
			return d, engine.Stall(d.Stall, d.Cause, d.Remedy)
		}
		return d, nil
	}
}

// QueueJob gives the version a new job that starts where the gate has decided. It does not launch the job.
func QueueJob(c *engine.Context, v *model.Version, d restore.Decision) {
	s, early := c.State, mayLaunchEarly(c, v, d.Job)
	if v.Job.Launched() && !clusterIsReusable(c, v) {
		clusters.Retire(c, v.Cluster)
	}
	for _, job := range s.Jobs() {
		job.Search.ID = ""
	}
	if v.Job != nil && d.Basis != model.Resumed {
		NoteReplaced(c, v)
	}
	id := c.NewID()
	v.Job = &model.Job{ID: id, Attempt: s.Attempt, From: d.From, FromBytes: inspect.StateBytes(c), Basis: d.Basis, Loss: d.Loss, AllowUnclaimed: d.AllowUnclaimed, LaunchEarly: early}
	v.CleanedUp, v.Unclaimed = "", false
	KeepForUndo(c, d.Keep)
	switch {
	case d.From.Kind == model.FromCheckpoint:
		c.Inform(engine.ReasonRestoringCheckpoint, "revision %s resumes from %s", v.Revision, d.From)
		if d.Job != nil && d.Job.From.Requested() && d.Job.From.Path != "" {
			s.Origin = d.Job.From.Path
		}
	// A requested path may be mistyped. It becomes the origin once a job has taken a checkpoint from it, and its job names it until then.
	case d.From.Exists() && !d.From.Requested():
		s.Origin = d.From.Path
	}
}

// mayLaunchEarly decides [model.Job.LaunchEarly] for the successor of a job. If that pod never starts, only a search shows that no job has run.
// So a pod of the version must have started just now, and the storage must have a job archive.
func mayLaunchEarly(c *engine.Context, v *model.Version, before *model.Job) bool {
	if v.Cluster.Launch != model.LaunchAsApplication || !v.Archives || c.Spec().Restore.NoStorage || before == nil || !before.Retained() {
		return false
	}
	if v.Job == nil {
		return v.PreflightPod.Passed()
	}
	return v.Job == before && before.Search.ID != "" && before.Search.Failures == 0
}

// clusterIsReusable reports whether a cluster that has launched one job can launch the next.
func clusterIsReusable(c *engine.Context, v *model.Version) bool {
	singleUse := v.Cluster.Launch == model.LaunchAsApplication || v.Cluster.Adopted && v.Cluster.Launch == model.LaunchBySubmitter
	return !singleUse && !inspect.HasStaleSize(v) && !inspect.LostWorkload(c, v.Cluster)
}

// WarnOfLoss raises the Warning Event for a loss of state.
// A loss that was only allowed, not asked for, has reasons of its own, because it deserves an alert.
func WarnOfLoss(c *engine.Context, loss string, basis model.Basis, from model.RestorePoint) {
	switch {
	case loss == "":
	case basis == model.Requested, c.Spec().Restore.Mode == model.UpgradeStateless, c.State.Predecessor != nil:
		c.Warn(engine.ReasonStateDropped, "%s", loss)
	case from.Path == "":
		c.Warn(engine.ReasonStartingEmpty, "%s", loss)
	default:
		c.Warn(engine.ReasonOlderState, "%s", loss)
	}
}

// maxKept is the number of losses that can be undone.
const maxKept = 3

// KeepForUndo lists the restore point that a loss gives up, which also keeps it from being disposed of.
func KeepForUndo(c *engine.Context, point model.RestorePoint) {
	s := c.State
	if point.Path != "" && !slices.ContainsFunc(s.Kept, func(kept model.RestorePoint) bool { return kept.Path == point.Path }) {
		s.Kept = append(s.Kept[max(len(s.Kept)-maxKept+1, 0):], point)
	}
}
