package functions

import (
	"cmp"
	"fmt"

	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// Forecast is what a manifest would bring about, as far as the state alone can tell.
type Forecast struct {
	// Action is one of nothing, create, rescale, upgrade, suspend, resume, restore, revert, teardown, wait, refuse and unknown.
	Action string `json:"action"`
	How    string `json:"how,omitempty"`
	// From is the state that the next job would start from, or that a suspended one would keep.
	From string `json:"from,omitempty"`
	// Loss says which state would be given up, if any.
	Loss string `json:"loss,omitempty"`
}

// Foresee has the phase functions choose as they would if the manifest were stored, and the job were as it was last seen.
// The record is that of an earlier resource of the name, or nil.
func Foresee(spec model.Intent, state model.State, record *model.LastState) Forecast {
	t := hearing(spec, state)
	if t.state.Attempt == 0 && record != nil && !record.Stateless && t.state.Machine != model.Session {
		t.inherit(record)
	}
	for _, job := range t.state.Jobs() {
		t.foreseeSearch(job)
	}
	// What a check would find cannot be known, and is taken to be there.
	if request := t.state.Restore; request != nil {
		t.state.Check = model.Check{Of: *request, Passed: true}
	}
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
		return t.foreseeOngoing()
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
	if forecast.Action == "create" && first != "" {
		forecast.Action = "upgrade"
	}
	if overtaken {
		forecast.From = "the newest state of any version that has run"
	}
	forecast.How = first + forecast.How
	return forecast
}

// foreseeSearch gives an ended job what a search of the storage is likely to find.
func (t *turn) foreseeSearch(job *model.Job) {
	switch {
	case job.End == "" || job.Left != nil || job.NotFound:
	case job.FinishedStream():
		job.NotFound, job.Search.Cause = true, restore.Finished
	case t.state.Current != nil:
	case job.Ran && job.Checkpointing.Interval > 0 && job.Counters.Checkpoint.Path == "":
		// The record of a job that was running names no checkpoint, as those change all the time.
		job.Left = &model.RestorePoint{Kind: model.FromCheckpoint, Path: cmp.Or(t.state.CheckpointFolder, "…") + "/" + job.ID + "/chk-*"}
	default:
		job.Left = new(job.Newest())
	}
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

// foreseeOngoing is for the rollout that is under way, which takes on a new policy until its job is launched.
func (t *turn) foreseeOngoing() Forecast {
	const how = "the rollout that is under way goes on"
	s, before := t.state, t.before.Policy.Restore
	forecast := t.foreseeNoRollout(how)
	if forecast.Action != "nothing" || s.Machine != model.Application || s.Current == nil || s.Target.Job != nil || s.Target.Scaling != "" ||
		t.before.Policy == (model.Policy{}) || s.Policy.Restore == before {
		return forecast
	}
	d := restore.Choose(t.rolloutFacts())
	if d.Next == restore.Stall {
		return waiting(stall(d.Stall, d.Cause, d.Remedy))
	}
	return Forecast{Action: "upgrade", How: how + ", under the new policy", From: foreseeState(d), Loss: d.Loss}
}

func (t *turn) foreseeNoRollout(how string) Forecast {
	if now, before := t.state.Restore, t.before.Restore; now != nil && now.Requested() && (before == nil || *before != *now) {
		return Forecast{
			Action: "restore", How: "replacing the state of a job that does not run properly",
			From: now.String(), Loss: restore.Choose(t.facts(restore.Recovery)).Loss,
		}
	}
	return Forecast{Action: "nothing", How: how}
}

func (t *turn) foreseeRollout() Forecast {
	s := t.state
	switch due := t.rolloutDue(); {
	case !due && s.Machine == model.Application && t.asked():
		return waiting(t.awaitMode())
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

	var d restore.Decision
	switch s.Machine {
	case model.Application:
		forgetSavepoint(old)
		d = restore.Choose(t.rolloutFacts())
	case model.Switcher:
		d = restore.Choose(t.pairFacts(restore.Live{}))
	default:
	}
	v := machines[s.Machine].phases[model.Updating](t)
	forecast.How = v.reason
	switch {
	case v.stall != "":
		return waiting(&v)
	case d.Next == restore.Stall && s.Machine == model.Application && (s.Target == nil || s.Target.Scaling == ""):
		return waiting(stall(d.Stall, d.Cause, d.Remedy))
	case v.next == model.DeployFailed || v.next == model.RollingBackJob:
		forecast.Action = "refuse"
	case s.Machine == model.Session && v.next == model.Running:
		forecast.Action, forecast.How = "rescale", fmt.Sprintf("resizing the cluster to %d TaskManagers", t.spec.TaskManagers)
	case s.Machine == model.Session:
	case s.Machine == model.Switcher && s.Pair.Next == nil && v.next != model.Savepointing:
		forecast.How, forecast.From = "editing the active side, which has no job to keep running", "the newest state of that side"
	case v.next == model.Rescaling && s.Target.Scaling != "":
		forecast.Action, forecast.How = "rescale", v.reason+", with no new job"
	default:
		if forecast.From, forecast.Loss = foreseeState(d), d.Loss; v.next == model.Rescaling {
			forecast.Action = "rescale"
		}
	}
	return forecast
}

func waiting(v *verdict) Forecast { return Forecast{Action: "wait", How: v.reason + ". " + v.wayOut} }

// foreseeState reads the state from the gate's first step.
func foreseeState(d restore.Decision) string {
	switch {
	case d.Next == restore.Start, d.Basis != model.Resumed:
		return d.From.String()
	case d.Next == restore.Savepoint:
		return "a new savepoint of job " + d.Job.ID
	case d.Next == restore.Checkpoint:
		return "a new checkpoint of job " + d.Job.ID
	default:
		return fmt.Sprintf("the newest state of job %s, last seen as %s", d.Job.ID, d.Job.Newest())
	}
}

// NextUpgradeWaits says why the next upgrade of a resource would wait for its manifest to say more, or nothing if it would not.
func NextUpgradeWaits(spec model.Intent, state model.State) string {
	t := hearing(spec, state)
	facts := t.facts(restore.Deploy)
	if state.Machine == model.Switcher {
		t.seen = asRecorded(&state)
		facts = t.pairFacts(restore.Live{})
	}
	if d := restore.Choose(facts); d.Stall == model.StallModeRequired {
		return d.Cause + ". " + d.Remedy
	}
	return ""
}
