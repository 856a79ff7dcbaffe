package functions

import (
	"fmt"
	"slices"

	"github.com/sluice-operator/sluice/internal/model"
)

// sessionUpdating records the revision, and resizes the cluster or has it replaced.
func sessionUpdating(t *turn) verdict {
	s, spec := t.state, t.spec
	switch {
	case spec.Invalid != "" && s.Current == nil:
		return t.stallOnInvalid()
	case !t.sessionWanted():
		return t.sessionRest()
	}
	if pending := t.awaitRecord(); pending != nil {
		return *pending
	}

	old, target := s.Current, t.newVersion()
	s.Declined = nil
	if old != nil && spec.Scaling != "" && old.Shape == spec.Shape && old.Nonces == spec.Nonces {
		t.notePrevious(old.Revision, true, target.Revision)
		resize(old, target)
		return t.sessionRest()
	}
	if old != nil {
		t.spendToken(old.Revision, &old.Nonces)
	}
	s.Target, target.Cluster = target, t.newCluster()
	if old == nil || old.Cluster.Retired {
		return t.startCluster()
	}
	s.Draining = true
	return move(model.Draining, reasonDraining, "cluster %s is to be replaced, once its jobs have made their state safe", old.Cluster.ID)
}

// sessionStarting waits for the new cluster, and gives it up for the old revision if the policy allows.
func sessionStarting(t *turn) verdict {
	s := t.state
	if t.superseded() {
		t.dropTarget()
		return t.update()
	}
	pending := t.awaitSession(s.Target)
	if pending == nil {
		t.promote()
		return t.sessionRest()
	}
	if s.Current == nil || t.spec.NoRollback {
		return *pending
	}
	if pending = t.orLate(pending); pending.stall == "" {
		return *pending
	}
	cause := t.decline(s.Target.Revision, s.Target.Key, pending.reason)
	t.dropTarget()
	return move(model.RollingBackJob, reasonRollingBack, "%s", cause).asWarning()
}

// sessionRecovering builds the current revision's cluster again.
func sessionRecovering(t *turn) verdict {
	if t.sessionWanted() {
		return t.update()
	}
	if pending := t.awaitSession(t.state.Current); pending != nil {
		return *pending
	}
	return t.sessionRest()
}

// sessionRunning watches the cluster, and notices a new revision.
func sessionRunning(t *turn) verdict {
	s := t.state
	current := s.Current
	switch {
	case t.sessionWanted():
		return t.update()
	case s.Declined != nil && !t.declined():
		if s.Declined = nil; s.Phase == model.DeployFailed {
			return t.sessionRest()
		}
	}
	switch {
	case t.leftMissing(current):
		return t.stallOnMissing()
	case t.sessionLost(current):
		// The tasks of its jobs may run on, and no guest can start again until they are gone.
		t.retire(current.Cluster)
		return move(model.Recovering, reasonRecovering, "cluster %s has lost its JobManager, and is rebuilt", current.Cluster.ID).asWarning()
	}
	t.vouch(current)

	v := stay("cluster %s is running", current.Cluster.ID)
	if lack := t.lack(current); lack != "" {
		v = stay("cluster %s is not whole: %s", current.Cluster.ID, lack)
		v.unsettled = current.JobManager != model.Serving
	}
	if v.unsettled && t.elapsed(current.DownSince, t.spec.Timing.Progress) {
		v = *stall(model.StallClusterNotReady, v.reason, "Correct the spec or remove the cause; Sluice keeps waiting")
	}
	if s.Phase == model.DeployFailed {
		v.reason = s.Declined.Cause + "; " + v.reason
	}
	return v
}

func (t *turn) sessionWanted() bool {
	current := t.state.Current
	return t.spec.Invalid == "" && !t.declined() && (current == nil || current.Revision != t.spec.Revision || current.Nonces != t.spec.Nonces)
}

// sessionLost reports a cluster that has forgotten its jobs.
func (t *turn) sessionLost(v *model.Version) bool {
	return v.Cluster.Retired || t.dismembered(v.Cluster) || v.Process != "" && !slices.Contains(t.seen.Cluster(v.Cluster).Processes, v.Process)
}

// awaitSession is done when the cluster can take jobs.
func (t *turn) awaitSession(v *model.Version) *verdict {
	if pending := t.awaitCluster(v); pending != nil {
		return pending
	}
	t.vouch(v)
	return nil
}

// vouch records the one JobManager with which a cluster without HA serves its guests.
func (t *turn) vouch(v *model.Version) {
	if flink := t.flink(v); flink != nil && !v.Cluster.HighAvailability && v.Process == "" {
		v.Process = flink.Process
	}
}

func (t *turn) sessionRest() verdict {
	s := t.state
	s.Draining = false
	if t.declined() {
		return move(model.DeployFailed, reasonDeployFailed, "%s", s.Declined.Cause).asWarning()
	}
	v := move(model.Running, reasonClusterRunning, "revision %s is deployed", s.Current.Revision)
	v.unsettled = t.sessionWanted() || t.sessionLost(s.Current)
	return v
}

// sessionDeleting waits for the jobs as the policy says, and removes the cluster.
func sessionDeleting(t *turn) verdict {
	s := t.state
	if s.Attempt == 0 && t.seen.Held && len(t.seen.Foreign) > 0 && !t.spec.Session.DeleteRegardless {
		return *t.stallOnForeign("Any jobs would end with them. Stop those and delete the workloads, or remove the finalizer")
	}
	if current := s.Current; current != nil && !current.Cluster.Retired && !t.spec.Session.DeleteRegardless {
		staying := slices.DeleteFunc(slices.Clone(t.seen.Guests), func(g model.ObservedGuest) bool { return g.Deleting })
		if s.Draining = !t.spec.Session.AwaitGuests || len(staying) == 0 || t.sessionLost(current); !s.Draining {
			t.vouch(current)
			return *stall(model.StallJobsRemain, "the cluster still has the jobs "+guestNames(staying),
				fmt.Sprintf("Delete them, or set %s to false to have them stopped with their state", t.spec.Fields.AwaitGuests))
		}
		if pending := t.awaitGuests(current); pending != nil {
			return *pending
		}
	}
	return t.farewell()
}
