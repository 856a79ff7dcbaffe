package application

import (
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/jobs"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/internal/model"
)

var rollingBackJobPhase = engine.Phase{
	Name:   model.RollingBackJob,
	Handle: rollingBackJob,
	Next:   []model.Phase{model.DeployFailed, model.Running, model.Updating},
}

// rollingBackJob fences the target and resumes the current version.
// It uses the newest state of either version, because the target may have committed output.
func rollingBackJob(c *engine.Context) engine.Result {
	s := c.State
	if target := s.Target; target != nil {
		fence := jobs.FenceKeepingState
		sharesState := target.Job != nil && target.Job.Basis != model.Dropped && !inspect.KeepsOld(c)
		if !sharesState {
			fence = jobs.Fence
		}
		if pending := fence(c, target); pending != nil {
			return *pending
		}
		// The target's JobManager can report the final state only while its cluster exists. Any stall is raised later, for the job that resumes.
		if sharesState {
			if d, pending := gate.ChooseRelaunch(c, target); pending != nil && d.Next == restore.Search {
				return *pending
			}
		}
		// The target's job has finished the work, so the old version has nothing to resume.
		if target.Job.End == model.EndFinished && !inspect.KeepsOld(c) {
			rollout.Promote(c)
			return rollout.Settle(c)
		}
		rollout.DropTarget(c)
	}

	resumed := inspect.CanGoBack(c)
	if pending := resumeCurrent(c); pending != nil {
		// What has failed the deploy, such as storage that is away, often fails the rollback too, and a crash may not name it.
		if pending.Stall == model.StallJobNotRunning && s.Declined != nil {
			pending.Reason += ". Before that, " + s.Declined.Cause
		}
		if pending.Stall != "" && c.Before.Stall == "" {
			c.Warn(engine.ReasonRollbackFailed, "%s", pending.Reason)
		}
		return *pending
	}
	if s.Current == nil && !inspect.Declined(c) {
		return rollout.Begin(c)
	}
	if resumed {
		c.Inform(engine.ReasonRollbackSucceeded, "revision %s runs as job %s", s.Current.Revision, s.Current.Job.ID)
	}
	if resumed && s.Current.UpgradeSavepoint == model.NativeUnreadable {
		s.Current.UpgradeSavepoint, s.Declined = model.CanonicalOnly, nil
		return rollout.Begin(c)
	}
	return rollout.Settle(c)
}
