package functions

import (
	"cmp"
	"fmt"

	"github.com/sluice-operator/sluice/functions/application"
	"github.com/sluice-operator/sluice/functions/bluegreen"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// Forecast is what applying a manifest would do, as far as the stored state can tell.
type Forecast struct {
	// Action is one of nothing, create, rescale, upgrade, suspend, resume, restore, revert, teardown, wait, refuse and unknown.
	Action string `json:"action"`
	How    string `json:"how,omitempty"`
	// From is the state that the next job would start from, or that a suspended one would keep.
	From string `json:"from,omitempty"`
	// Downtime estimates how long no job would run.
	Downtime string `json:"downtime,omitempty"`
	// Loss says which state would be given up, if any.
	Loss string `json:"loss,omitempty"`
}

// ForecastOf runs the phase functions as if the manifest were applied and the job were as Sluice last saw it.
// The record is the last state of a deleted resource of the same name, or nil.
func ForecastOf(spec model.Intent, state model.State, record *model.LastState) Forecast {
	c := withSpecObserved(spec, state)
	if c.State.Attempt == 0 && record.AppliesTo(c.Spec().Restore.Mode) && c.State.Machine != model.SessionMachine {
		gate.TakePredecessor(c, record)
	}
	for _, job := range c.State.Jobs() {
		assumeSearchResult(c, job)
	}
	// A forecast cannot read the storage, so it assumes that the requested state exists.
	if request := c.State.Restore; request != nil {
		c.State.Check = model.Check{Of: *request, Passed: true}
	}
	// A savepoint in progress only delays a rollout, so the forecast ignores it.
	unhindered := c.Spec()
	unhindered.Snapshots.Overtake, unhindered.SavepointToken = true, ""
	c = c.WithSpec(unhindered)
	c.Observed, c.State.Request = asRecorded(&state), model.SavepointRequest{}
	s, prelude := c.State, ""
	switch {
	case c.Spec().Invalid != "":
		return Forecast{Action: "refuse", How: c.Spec().Invalid}
	case s.Phase == model.Deleting || spec.Deleting:
		return Forecast{Action: "nothing", How: "the resource is being deleted"}
	case s.Attempt == 0 && (spec.NeedsAdoption || s.Stall != "" && s.Stall != model.StallInvalidSpec):
		return Forecast{Action: "unknown", How: "the resource has an earlier job or cluster that Sluice has not adopted"}
	case s.Machine == model.SnapshotMachine || s.Machine == model.CanaryMachine:
		if state.Phase == "" {
			return Forecast{Action: "create"}
		}
		return Forecast{Action: "nothing", How: "the resource runs no job"}
	case s.Phase == model.DualRunning && application.VersionToTearDown(c) != nil:
		version := application.VersionToTearDown(c)
		return Forecast{Action: "teardown", How: fmt.Sprintf("cancelling the job of the %s version, revision %s", version.Cluster.Colour, version.Revision)}
	case s.Target != nil && !inspect.Superseded(c) && spec.Abort && !s.Target.Suspend:
		return Forecast{Action: "revert", How: "giving up the rollout of revision " + s.Target.Revision}
	case s.Target != nil && !inspect.Superseded(c), s.BlueGreen.Next != nil && inspect.AsksFor(c, s.BlueGreen.Next):
		return forecastOngoingRollout(c)
	case s.Phase == model.DualRunning:
		prelude = "once " + spec.Fields.TearDown + " has torn down one of the two versions, "
	case s.Target != nil, s.BlueGreen.Next != nil:
		prelude = "giving up the rollout that is under way, and then "
	}

	// Once the target's job is launched, it may have newer state than the current version knows of.
	targetMayBeNewer := s.Target != nil && s.Target.Job.Launched() && !inspect.Rewinding(c) && c.Spec().Restore.Mode != model.UpgradeStateless
	s.Target, s.BlueGreen.Next = nil, nil
	forecast := forecastRollout(c)
	if forecast.Action == "nothing" && prelude != "" {
		forecast = Forecast{Action: "revert", How: "keeping the version that was deployed before"}
	}
	if forecast.Action == "create" && prelude != "" {
		forecast.Action = "upgrade"
	}
	if targetMayBeNewer {
		forecast.From = "the newest state of any version that has run"
	}
	forecast.How = prelude + forecast.How
	return forecast
}

// NextUpgradeWaits returns why the next upgrade of a resource would stall for lack of an upgrade mode, or "" if it would not.
func NextUpgradeWaits(spec model.Intent, state model.State) string {
	c := withSpecObserved(spec, state)
	facts := gate.Facts(c, restore.Deploy)
	if state.Machine == model.BlueGreenMachine {
		c.Observed = asRecorded(&state)
		facts = bluegreen.Facts(c, restore.Live{})
	}
	if d := restore.Choose(facts); d.Stall == model.StallModeRequired {
		return d.Cause + ". " + d.Remedy
	}
	return ""
}

// assumeSearchResult gives an ended job the final state that a search of the storage is likely to find.
func assumeSearchResult(c *engine.Context, job *model.Job) {
	switch {
	case job.End == "" || job.FinalState != nil || job.NotFound:
	case job.FinishedStream():
		job.NotFound, job.Search.Cause = true, restore.CauseFinished
	case c.State.Current != nil:
	case job.Ran && job.Checkpointing.Interval > 0 && job.Counters.Checkpoint.Path == "":
		// The record of a running job names no checkpoint, because checkpoints change all the time.
		job.FinalState = &model.RestorePoint{Kind: model.FromCheckpoint, Path: cmp.Or(c.State.CheckpointFolder, "…") + "/" + job.ID + "/chk-*"}
	default:
		job.FinalState = new(job.Newest())
	}
}

// asRecorded returns what a step would observe if nothing had happened since the state was written.
func asRecorded(s *model.State) model.Observed {
	observed, existing := model.Observed{HasFinalizer: true, RevisionStored: true}, model.ObservedWorkload{Exists: true}
	for _, v := range s.Versions() {
		if v.Job.Launched() && !v.Cluster.Retired {
			observed.Clusters = append(observed.Clusters, model.ObservedCluster{
				ID: v.Cluster.ID, Incarnation: v.Cluster.Incarnation, JobManager: existing, TaskManagers: existing, Processes: []string{v.Job.JobManager},
			})
		}
	}
	if active := s.BlueGreen.Active; active != nil {
		phase := model.Suspended
		if s.BlueGreen.Job.Status == model.JobRunning {
			phase = model.Running
		}
		observed.Children = []model.ObservedChild{{Colour: active.Colour, Attempt: active.Attempt, UID: active.UID, Phase: phase, Ready: true, Job: s.BlueGreen.Job}}
	}
	return observed
}
