package rollout

import (
	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// Promote makes the target the current version.
func Promote(c *engine.Context) {
	s := c.State
	FinishStep(c)
	if old := s.Current; old != nil {
		ran := old.Job == nil || old.Job.Ran || old.Job.End == model.EndFinished
		NotePrevious(c, Deploy{old.Revision, old.TemplateHash}, ran, Deploy{s.Target.Revision, s.Target.TemplateHash})
	}
	if old, job := s.Current, s.Target.Job; old != nil && job != nil && !job.Ran && job.Basis != model.Resumed {
		gate.NoteReplaced(c, old)
	}
	clusters.RetireUnlessShared(c, s.Current)
	s.Current, s.Target, s.Declined = s.Target, nil, nil
	s.Current.Relaunch, s.Current.Bake = model.Try{}, model.Bake{}
}

// Settle ends a rollout by moving to a settled phase: DeployFailed if the manifest's deploy has failed, and otherwise Running.
func Settle(c *engine.Context) engine.Result {
	s := c.State
	// If failed jobs are restarted, the count of failures stays until the job has run for a while.
	if s.Current != nil && !c.Spec().Recovery.RestartFailed {
		s.Current.Relaunch = model.Try{}
	}
	if inspect.Declined(c) && s.Declined.Key != "" {
		return engine.Move(model.DeployFailed, engine.ReasonDeployFailed, "%s", s.Declined.Cause).AsWarning()
	}
	result := engine.Move(model.Running, engine.ReasonJobRunning, "revision %s is deployed", s.Current.Revision)
	// The resource is not Ready while the Running phase still has a job or a rollout to deal with.
	if result.Unsettled = !s.Current.Started() || Asked(c); !result.Unsettled {
		ForgetFailure(c)
	}
	return result
}

// ForgetFailure keeps the status from naming the failure of a manifest that is gone.
func ForgetFailure(c *engine.Context) {
	if !inspect.Declined(c) {
		c.State.Declined = nil
	}
}

// Resize gives a running version the revision and the size of another version that differs only in size.
func Resize(c *engine.Context, v, to *model.Version) {
	if v.Revision != to.Revision {
		c.State.Rescaled, v.RescaledFrom = true, v.Revision
	}
	v.Revision, v.InPlaceHash, v.Key, v.Size, v.Autoscaled = to.Revision, to.InPlaceHash, to.Key, to.Size, to.Autoscaled
}

// Suspend ends a rollout that starts no job, and keeps the old job's state for a later resume.
func Suspend(c *engine.Context) engine.Result {
	s := c.State
	s.Target = nil
	if old := s.Current; old != nil {
		old.Job.End = model.EndSuspended
		if !c.Spec().CleanUp.AfterSuspension {
			clusters.Retire(c, old.Cluster)
		} else if old.Cluster.Retired {
			old.CleanedUp = model.RemoveEverything
		}
	}
	return engine.Move(model.Suspended, engine.ReasonSuspended, "%s", DescribeSuspension(c))
}

// DescribeSuspension says which state a suspended job will resume from.
func DescribeSuspension(c *engine.Context) string {
	switch d := restore.Choose(gate.Facts(c, restore.Resume)); {
	case d.Next == restore.Start && d.Basis != model.Resumed:
		return "suspended; the job will start from " + d.From.String()
	case c.State.Current == nil:
		return "suspended before the first deploy"
	case d.Next == restore.Start:
		return "suspended; the job will resume from " + d.From.String()
	default:
		return "suspended; the job will resume from its newest state, if that can be found"
	}
}
