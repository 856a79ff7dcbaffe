package functions

import (
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// wanted reports whether the manifest asks for a rollout that may begin.
func (t *turn) wanted() bool { return t.asked() && t.awaitMode() == nil }

// awaitMode is done unless an upgrade would drop state by a mere default. What is deployed is looked after meanwhile.
func (t *turn) awaitMode() *verdict {
	if !t.spec.Restore.Unspecified || t.state.Current == nil || t.state.Target != nil {
		return nil
	}
	if scaling, _ := t.rescalesInPlace(); scaling != "" {
		return nil
	}
	if d := restore.Choose(t.rolloutFacts()); d.Stall == model.StallModeRequired {
		return stall(d.Stall, d.Cause, d.Remedy)
	}
	return nil
}

// asked reports whether the manifest asks for a rollout.
func (t *turn) asked() bool {
	s, spec := t.state, t.spec
	switch {
	case spec.Invalid != "", t.declined():
		return false
	case s.Current == nil:
		return !spec.Suspend || s.Phase != model.Suspended
	}
	end := s.Current.Job.End
	switch {
	case spec.Suspend:
		return end != model.EndSuspended && (end != model.EndFinished || t.interrupted(s.Current))
	case s.Current.Revision != spec.Revision && !t.scaledInVain(), s.Current.Nonces != spec.Nonces, end == model.EndSuspended:
		return true
	default:
		// A failed job runs again when the manifest comes back to it, or names new state, or takes back the state that it named.
		return (end == model.EndFailed || end == model.EndCancelled) && !t.interrupted(s.Current) &&
			(s.Declined != nil || t.overruled(s.Current))
	}
}

// scaledInVain reports that only the TaskManagers of a job that has ended were changed, as an autoscaler does to idle ones.
// More of them may be what a failed job lacked, and fewer what has made it fail.
func (t *turn) scaledInVain() bool {
	v, spec := t.state.Current, t.spec
	mayHelp := v.Job.End == model.EndFailed && (spec.TaskManagers >= v.TaskManagers || v.Job.Sizing.Refused == spec.Revision)
	over := v.Job.End != "" && !t.interrupted(v) && !mayHelp
	return over && v.Shape == spec.Shape && v.TaskManagers != spec.TaskManagers && (spec.Scaling == model.ScaleReactively || spec.Scaling == model.ScaleSpares)
}

// declined reports that what the manifest asks for has been tried, or torn down.
func (t *turn) declined() bool {
	d := t.state.Declined
	if d == nil {
		return false
	}
	tornDown := d.Key == "" && d.Revision == t.spec.Revision && d.Nonces == t.spec.Nonces && !t.spec.Suspend
	return t.spec.Invalid != "" || tornDown || d.Key == t.spec.Key()
}

func (t *turn) update() verdict {
	// Updating would begin with this, and so take one more step.
	if t.spec.Invalid == "" && !t.spec.Deleting {
		t.do(model.Effect{Action: model.Hold})
	}
	if t.spec.Suspend {
		return move(model.Updating, reasonUpdating, "suspending")
	}
	return move(model.Updating, reasonUpdating, "deploying revision %s", t.spec.Revision)
}

// superseded reports that the manifest no longer asks for the target.
func (t *turn) superseded() bool {
	target := t.state.Target
	other := target.Revision != t.spec.Revision || target.Nonces != t.spec.Nonces
	return t.spec.Invalid == "" && (target.Suspend != t.spec.Suspend || !target.Suspend && other)
}

// interruption returns what ends the rollout early, if anything does.
// Otherwise the target takes on the policy that the manifest has now.
func (t *turn) interruption() *verdict {
	target := t.state.Target
	switch {
	case t.superseded() && target.Job.Launched():
		return new(move(model.RollingBackJob, reasonRollingBack, "revision %s is no longer asked for", target.Revision))
	case t.superseded():
		t.dropTarget()
		return new(t.update())
	case t.spec.Invalid == "" && !target.Job.Launched():
		target.Key = t.spec.Key()
	}
	if t.spec.Abort && !target.Suspend {
		return new(t.fail("%s is set", t.spec.Fields.Abort))
	}
	return nil
}

// stopOld has the old job make way for the target, as the gate says.
func (t *turn) stopOld() verdict {
	s := t.state
	old, target := s.Current, s.Target
	if old != nil && !old.Job.Live() && mayStillRun(old) && !old.Cluster.Retired {
		return move(model.Recovering, reasonRecovering, "job %s has ended, but cluster %s may still run it", old.Job.ID, old.Cluster.ID)
	}
	d := restore.Choose(t.rolloutFacts())
	// A command to cancel is a request of its own.
	commanded := s.Halt != (model.Halt{}) && t.spec.Restore.NoSavepoints && old != nil && old.Job.Live()
	switch {
	case d.Next == restore.Start, target.Suspend && old == nil:
		return t.handOver(d)
	case d.Next == restore.Check, d.Stall == model.StallModeRequired, old == nil:
		// The manifest has changed since Updating saw to these.
		t.dropTarget()
		return t.update()
	case d.Next == restore.Cancel && d.Basis != model.Resumed, target.Suspend && commanded:
		return move(model.Cancelling, reasonCancellingJob, "cancelling job %s without a savepoint", old.Job.ID)
	case d.Next == restore.Cancel && working(old) && !t.interrupted(old):
		old.Job.CancelledAt = t.now
		return move(model.Recovering, reasonCancellingJob, "cancelling job %s, to go on from its last checkpoint", old.Job.ID)
	case d.Next == restore.Cancel, !old.Job.Live():
		return move(model.Recovering, reasonRecovering, "job %s cannot take a savepoint, as it is no running stream", old.Job.ID)
	case t.keepsOld():
		return move(model.Savepointing, reasonSavepointing, "taking a savepoint of job %s", old.Job.ID)
	default:
		return move(model.Savepointing, reasonCancellingJob, "stopping job %s with a savepoint", old.Job.ID)
	}
}

// keepsOld reports that the old job runs on beside the target.
func (t *turn) keepsOld() bool {
	s := t.state
	return s.Target.Rollout == model.BlueGreen && !s.Target.Suspend && s.Current != nil && s.Current.Job.Live()
}

// handOver passes state to the target, now that the old job has made way.
func (t *turn) handOver(d restore.Decision) verdict {
	old, target := t.state.Current, t.state.Target
	if target.Suspend {
		return t.suspend()
	}
	t.queueJob(target, d)
	target.Since = t.now
	if target.Rollout == model.Replace && !t.shareCluster() {
		t.release(old)
		return t.startCluster()
	}
	return t.submit()
}

func (t *turn) submit() verdict {
	target := t.state.Target
	// The stream stands still, so a cluster that is ready gets the job in this very step.
	if old := t.state.Current; old != nil && old.Job.Left != nil && target.Cluster.Style == (model.Style{}) && !target.Cluster.Borrowed() &&
		!target.Cluster.Retired && t.lack(target) == "" && t.spec.Invalid == "" && !t.superseded() && !t.spec.Abort {
		t.launch(target)
	}
	return move(model.SubmittingJob, reasonSubmittingJob, "starting revision %s from %s", target.Revision, target.Job.From)
}

func (t *turn) startCluster() verdict {
	target := t.state.Target
	if target.Cluster.Borrowed() {
		return move(model.ClusterStarting, reasonCreatingCluster, "preparing revision %s on session cluster %s", target.Revision, target.Cluster.Seat.Host)
	}
	return move(model.ClusterStarting, reasonCreatingCluster, "creating cluster %s for revision %s", target.Cluster.ID, target.Revision)
}

// promote makes the target the current version.
func (t *turn) promote() {
	s := t.state
	if old := s.Current; old != nil {
		t.notePrevious(old.Revision, old.Job == nil || old.Job.Ran || old.Job.End == model.EndFinished, s.Target.Revision)
	}
	if old, job := s.Current, s.Target.Job; old != nil && job != nil && !job.Ran && job.Basis != model.Resumed {
		t.setAside(old)
	}
	t.release(s.Current)
	s.Current, s.Target, s.Declined = s.Target, nil, nil
	s.Current.Relaunch = model.Try{}
}

// rest returns to watching, once no rollout is under way.
func (t *turn) rest() verdict {
	s := t.state
	// A job that is restarted on failure has yet to show that it lasts.
	if s.Current != nil && !t.spec.Recovery.RestartFailed {
		s.Current.Relaunch = model.Try{}
	}
	if t.declined() && s.Declined.Key != "" {
		return move(model.DeployFailed, reasonDeployFailed, "%s", s.Declined.Cause).asWarning()
	}
	v := move(model.Running, reasonJobRunning, "revision %s is deployed", s.Current.Revision)
	// Running has yet to look at the job, and at the manifest.
	v.unsettled = !working(s.Current) || t.asked()
	return v
}
