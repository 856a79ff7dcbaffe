package functions

import (
	"fmt"

	"github.com/sluice-operator/sluice/internal/model"
)

// Forecast is what a manifest would bring about, as far as the state alone can tell.
type Forecast struct {
	// Action is one of nothing, create, rescale, upgrade, suspend, resume, restore, revert, teardown, refuse and unknown.
	Action string `json:"action"`
	How    string `json:"how,omitempty"`
	// From is the state that the next job would start from, or that a suspended one would keep.
	From string `json:"from,omitempty"`
}

// Foresee has the phase functions choose as they would if the manifest were stored, and the job were as it was last seen.
func Foresee(spec model.Intent, state model.State) Forecast {
	t := hearing(spec, state)
	// A savepoint in progress only puts a rollout off.
	t.seen, t.spec.Snapshots.Overtake = asRecorded(&state), true
	t.spec.SavepointToken, t.state.Request = "", model.SavepointRequest{}
	s, first := t.state, ""
	switch {
	case t.spec.Invalid != "":
		return Forecast{Action: "refuse", How: t.spec.Invalid}
	case s.Phase == model.Deleting || spec.Deleting:
		return Forecast{Action: "nothing", How: "the resource is being deleted"}
	case s.Attempt == 0 && (spec.Inherited || s.Stall != "" && s.Stall != model.StallInvalidSpec):
		return Forecast{Action: "unknown", How: "the resource has a past that Sluice has not adopted"}
	case s.Machine == model.Snapshotter || s.Machine == model.Canary:
		if state.Phase == "" {
			return Forecast{Action: "create"}
		}
		return Forecast{Action: "nothing", How: "the resource runs no job"}
	case s.Phase == model.DualRunning && t.sideToTearDown() != nil:
		side := t.sideToTearDown()
		return Forecast{Action: "teardown", How: fmt.Sprintf("cancelling the job of the %s side, revision %s", side.Cluster.Colour, side.Revision)}
	case s.Target != nil && !t.superseded() && spec.Abort && !s.Target.Suspend:
		return Forecast{Action: "revert", How: "giving up the rollout of revision " + s.Target.Revision}
	case s.Target != nil && !t.superseded(), s.Pair.Next != nil && t.asksFor(s.Pair.Next):
		return t.foreseeNoRollout("the rollout that is under way goes on")
	case s.Phase == model.DualRunning:
		first = "once " + spec.Fields.TearDown + " has ended one of the two versions, "
	case s.Target != nil, s.Pair.Next != nil:
		first = "giving up the rollout that is under way, and then "
	}

	// A job that has taken over leaves the newest state, which the version before it knows nothing of.
	overtaken := s.Target != nil && s.Target.Job.Launched() && !t.rewinding() && !t.spec.Restore.Stateless
	s.Target, s.Pair.Next = nil, nil
	forecast := t.foreseeRollout()
	if forecast.Action == "nothing" && first != "" {
		forecast = Forecast{Action: "revert", How: "staying with what was deployed before"}
	}
	if overtaken {
		forecast.From = "the newest state of either version"
	}
	forecast.How = first + forecast.How
	return forecast
}

// asRecorded is what a step would see if nothing had happened since the state was written.
func asRecorded(s *model.State) model.Observed {
	seen, there := model.Observed{Held: true, Recorded: true}, model.ObservedWorkload{Exists: true}
	for _, v := range s.Versions() {
		if v.Job.Launched() && !v.Cluster.Retired {
			seen.Clusters = append(seen.Clusters, model.ObservedCluster{
				ID: v.Cluster.ID, Incarnation: v.Cluster.Incarnation, JobManager: there, TaskManagers: there, Processes: []string{v.Job.JobManager},
			})
		}
	}
	if side := s.Pair.Active; side != nil {
		phase := model.Suspended
		if s.Pair.Job.Status == model.JobRunning {
			phase = model.Running
		}
		seen.Sides = []model.ObservedSide{{Colour: side.Colour, Attempt: side.Attempt, UID: side.UID, Phase: phase, Ready: true, Job: s.Pair.Job}}
	}
	return seen
}

func (t *turn) foreseeNoRollout(how string) Forecast {
	if now, before := t.state.Restore, t.before.Restore; now != nil && now.Requested() && (before == nil || *before != *now) {
		return Forecast{Action: "restore", How: "replacing the state of a job that does not run properly", From: now.String()}
	}
	return Forecast{Action: "nothing", How: how}
}

func (t *turn) foreseeRollout() Forecast {
	s := t.state
	switch due := t.rolloutDue(); {
	case !due && t.declined():
		return Forecast{Action: "nothing", How: "this spec has been tried and given up. " + s.Declined.Cause}
	case !due && s.Machine == model.Switcher && t.spec.Suspend && s.Phase != model.Suspended:
		return Forecast{Action: "suspend", How: "passing that on to the active side"}
	case !due && s.Machine == model.Switcher && !t.spec.Suspend && s.Phase == model.Suspended:
		return Forecast{Action: "resume", How: "passing that on to the active side"}
	case !due && s.Machine == model.Switcher:
		return Forecast{Action: "nothing", How: "no other side is started, and any change is passed on to the active one"}
	case !due:
		return t.foreseeNoRollout("")
	}

	old, active := s.Current, s.Pair.Active
	forecast := Forecast{Action: "upgrade"}
	switch {
	case old == nil && active == nil:
		forecast.Action = "create"
	case t.spec.Suspend:
		forecast.Action = "suspend"
	case s.Phase == model.Suspended && old != nil && old.Revision == t.spec.Revision:
		forecast.Action = "resume"
	}

	v := machines[s.Machine].phases[model.Updating](t)
	forecast.How = v.reason
	switch {
	case v.next == model.DeployFailed || v.next == model.RollingBackJob:
		forecast.Action = "refuse"
	case s.Machine == model.Session && v.next == model.Running:
		forecast.Action, forecast.How = "rescale", fmt.Sprintf("resizing the cluster to %d TaskManagers", t.spec.TaskManagers)
	case s.Machine == model.Session:
	case s.Machine == model.Switcher && s.Pair.Next != nil:
		forecast.From = t.foreseeStart(model.RestorePoint{})
	case s.Machine == model.Switcher && v.next == model.Savepointing:
		forecast.From = "a new savepoint of the active side"
	case s.Machine == model.Switcher:
		forecast.How, forecast.From = "editing the active side, which has no job to keep running", "the newest state of that side"
	case v.next == model.Rescaling && s.Target.Scaling != "":
		forecast.Action, forecast.How = "rescale", v.reason+", with no new job"
	case v.next == model.Rescaling:
		forecast.Action, forecast.From = "rescale", t.foreseeState(old, t.stopOld())
	case v.next == model.ClusterStarting && s.Target.Job == nil:
		forecast.From = t.foreseeState(old, t.stopOld())
	default:
		forecast.From = t.foreseeState(old, v)
	}
	return forecast
}

// foreseeState reads the state from the way in which the old job is to end.
func (t *turn) foreseeState(old *model.Version, stop verdict) string {
	switch target := t.state.Target; {
	case target != nil && target.Job != nil:
		return target.Job.From.String()
	case stop.next == model.Savepointing:
		return "a new savepoint of job " + old.Job.ID
	case stop.next == model.Recovering:
		return fmt.Sprintf("the newest state of job %s, last seen as %s", old.Job.ID, old.Job.Newest())
	case old == nil:
		return ""
	default:
		return t.foreseeStart(old.Job.Newest())
	}
}

func (t *turn) foreseeStart(left model.RestorePoint) string {
	switch s := t.state; {
	case t.rewinding(), s.Restore != nil && s.Restore.Requested():
		return s.Restore.String()
	case t.spec.Restore.Stateless:
		return model.RestorePoint{}.String()
	default:
		return left.String()
	}
}
