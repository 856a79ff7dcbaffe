package functions

import (
	"fmt"
	"time"

	"github.com/sluice-operator/sluice/functions/bluegreen"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/preflight"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/functions/internal/snapshots"
	"github.com/sluice-operator/sluice/internal/model"
)

// forecastRollout describes the rollout that the manifest would start, by running the handler of the Updating phase.
func forecastRollout(c *engine.Context) Forecast {
	s := c.State
	switch due := rolloutDue(c); {
	case !due && s.Machine == model.ApplicationMachine && rollout.Asked(c):
		return waiting(rollout.AwaitUpgradeMode(c))
	case !due && inspect.Declined(c):
		return Forecast{Action: "nothing", How: "this spec was already tried, and is not tried again. " + s.Declined.Cause}
	case !due && s.Machine == model.BlueGreenMachine && c.Spec().Suspend && s.Phase != model.Suspended:
		return Forecast{Action: "suspend", How: "passing the change on to the active child"}
	case !due && s.Machine == model.BlueGreenMachine && !c.Spec().Suspend && s.Phase == model.Suspended:
		return Forecast{Action: "resume", How: "passing the change on to the active child"}
	case !due && s.Machine == model.BlueGreenMachine:
		return Forecast{Action: "nothing", How: "no new child is started, and any change is passed on to the active child"}
	case !due:
		return forecastWithoutRollout(c, "")
	}

	old, active := s.Current, s.BlueGreen.Active
	forecast := Forecast{Action: "upgrade"}
	switch {
	case old == nil && active == nil:
		forecast.Action = "create"
	case c.Spec().Suspend:
		forecast.Action = "suspend"
	case s.Phase == model.Suspended && old != nil && old.Revision == c.Spec().Revision:
		forecast.Action = "resume"
	}

	var d restore.Decision
	switch s.Machine {
	case model.ApplicationMachine:
		snapshots.ForgetSavepoint(old)
		d = restore.Choose(gate.RolloutFacts(c))
	case model.BlueGreenMachine:
		d = restore.Choose(bluegreen.Facts(c, restore.Live{}))
	default:
	}
	// The forecast is of a version that passes its preflight.
	unchecked := c.Spec()
	unchecked.PreflightPod = ""
	checked := preflight.NeedsPod(c)
	result := machines[s.Machine].Phase(model.Updating).Handle(c.WithSpec(unchecked))
	if forecast.How = result.Reason; s.Target != nil && !s.Target.Suspend && result.Next != model.Rescaling {
		forecast.How = forecastSteps(c, result, checked)
	}
	switch {
	case result.Stall != "":
		return waiting(&result)
	case d.Next == restore.Stall && s.Machine == model.ApplicationMachine && (s.Target == nil || s.Target.Scaling == ""):
		return waiting(engine.Stall(d.Stall, d.Cause, d.Remedy))
	case result.Next == model.DeployFailed || result.Next == model.RollingBackJob:
		forecast.Action = "refuse"
	case s.Machine == model.SessionMachine && result.Next == model.Running:
		forecast.Action, forecast.How = "rescale", fmt.Sprintf("resizing the cluster to %d TaskManagers", c.Spec().TaskManagers)
	case s.Machine == model.SessionMachine:
	case s.Machine == model.BlueGreenMachine && s.BlueGreen.Next == nil && result.Next != model.Savepointing:
		forecast.How, forecast.From = "editing the active child, which replaces its job by itself", "the newest state of that child"
		if d.Next == restore.Start && d.Basis != model.Resumed {
			forecast.From, forecast.Loss = forecastState(d), d.Loss
		}
	case result.Next == model.Rescaling && s.Target.Scaling != "":
		forecast.Action, forecast.How = "rescale", result.Reason+", with no new job"
	default:
		if forecast.From, forecast.Loss = forecastState(d), d.Loss; result.Next == model.Rescaling {
			forecast.Action = "rescale"
		}
		if s.Machine == model.ApplicationMachine && s.Target != nil {
			forecastHandOver(c, d, &forecast)
		}
	}
	return forecast
}

// forecastSteps puts the preflight pod and the hand-over around the rollout's first step.
func forecastSteps(c *engine.Context, first engine.Result, checked bool) string {
	old, how := c.State.Current, first.Reason
	overlaps := c.State.Machine == model.ApplicationMachine && first.Next == model.ClusterStarting && c.State.Target.Rollout == model.Overlap && old != nil && old.Job.Live()
	switch {
	case overlaps && checked:
		how = "checking the new version in a pod, and " + how + ", while the old job runs; then stopping the old job"
	case overlaps:
		how += ", while the old job runs; then stopping the old job"
	case checked:
		how = "checking the new version in a pod; then " + how
	}
	if checked && old.PreflightPod.Unchecked != "" {
		how += ". The last upgrade went on without the whole check: " + old.PreflightPod.Unchecked
	}
	return how
}

// forecastHandOver names the kind of state that a running job would hand over, and how long the last such upgrade kept the job down.
func forecastHandOver(c *engine.Context, d restore.Decision, forecast *Forecast) {
	old, target := c.State.Current, c.State.Target
	if old == nil || !old.Job.Live() {
		return
	}
	switch {
	case d.Basis != model.Resumed:
	case d.Next == restore.Savepoint && (c.Spec().Snapshots.Native || inspect.MayHandOverNatively(c, old, target)):
		forecast.From += ", in the native format"
	case d.Next == restore.Savepoint:
		forecast.From += ", in the canonical format"
	case d.Next == restore.Cancel && snapshots.CanTakeLastCheckpoint(old.Job):
		forecast.From = "a new checkpoint of job " + old.Job.ID + "; the records after it are repeated"
	}
	if old.Downtime > 0 && old.Rollout == target.Rollout && !target.Suspend {
		forecast.Downtime = fmt.Sprintf("about %s, if it goes like the last upgrade", old.Downtime.Round(100*time.Millisecond))
	}
}

// forecastOngoingRollout describes the rollout that is under way. A rollout follows changes of policy until its job is launched.
func forecastOngoingRollout(c *engine.Context) Forecast {
	const how = "the rollout that is under way continues"
	s, before := c.State, c.Before.Policy.Restore
	forecast := forecastWithoutRollout(c, how)
	stateStillToChoose := s.Machine == model.ApplicationMachine && s.Current != nil && s.Target.Job == nil && s.Target.Scaling == ""
	policyChanged := c.Before.Policy != (model.Policy{}) && s.Policy.Restore != before
	if forecast.Action != "nothing" || !stateStillToChoose || !policyChanged {
		return forecast
	}
	d := restore.Choose(gate.RolloutFacts(c))
	if d.Next == restore.Stall {
		return waiting(engine.Stall(d.Stall, d.Cause, d.Remedy))
	}
	return Forecast{Action: "upgrade", How: how + ", under the new policy", From: forecastState(d), Loss: d.Loss}
}

// forecastWithoutRollout describes a manifest that starts no rollout. A new restore request can still replace an unhealthy job.
func forecastWithoutRollout(c *engine.Context, how string) Forecast {
	if now, before := c.State.Restore, c.Before.Restore; now != nil && now.Requested() && (before == nil || *before != *now) {
		return Forecast{
			Action: "restore", How: "replacing the state of an unhealthy job",
			From: now.String(), Loss: restore.Choose(gate.Facts(c, restore.Recovery)).Loss,
		}
	}
	return Forecast{Action: "nothing", How: how}
}

func waiting(stall *engine.Result) Forecast {
	return Forecast{Action: "wait", How: stall.Reason + ". " + stall.Remedy}
}

// forecastState says which state the next job would start from, given the first decision of the gate.
func forecastState(d restore.Decision) string {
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
