package application

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/autoscale"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/functions/internal/snapshots"
	"github.com/sluice-operator/sluice/internal/model"
)

// probation is how long after a step the failures of a job are blamed on that step.
const probation = 10 * time.Minute

// runAutoscaler gives the decision its advice. It returns the transition that begins a step, or nil.
func runAutoscaler(c *engine.Context) *engine.Result {
	s, policy := c.State, c.Spec().Autoscaler
	if policy == nil || c.Spec().Invalid != "" || s.Autoscaler.Wanted != nil {
		return nil
	}
	facts := autoscale.Facts{
		Policy: policy, State: &s.Autoscaler, Running: s.Current.Autoscaled, TaskManagers: s.Current.TaskManagers, Now: c.Now,
		Load: cmp.Or(c.Observed.Load, &model.Load{Missing: "the job's metrics have not been read"}),
	}
	facts.Running = autoscale.Adopted(facts)
	s.Current.Autoscaled = facts.Running
	if failsSinceStep(c) {
		autoscale.Blame(&s.Autoscaler, c.Now)
	}
	if finding := autoscale.Review(facts); finding != "" {
		c.Inform(engine.ReasonIneffectiveScaling, "%s", finding)
	}
	plan := autoscale.Advise(facts)
	noteCause(c, facts.Load, plan)
	if plan.Step.Kind == "" {
		c.Advise(plan.Advice)
		return nil
	}
	if why := whyHeld(c, plan); why != "" {
		reportAdvice(c, facts.Load, plan, why)
		plan.Verdict, plan.Reason = model.Held, plan.Reason+", but "+why
		c.Advise(plan.Advice)
		return nil
	}
	c.Advise(plan.Advice)
	reportStep(c, facts.Load, plan)
	autoscale.Begin(facts, plan)
	return new(beginStep(c, plan))
}

// failsSinceStep reports a job that has failed, or keeps restarting, soon after a step that is not itself the way back.
func failsSinceStep(c *engine.Context) bool {
	v, step := c.State.Current, c.State.Autoscaler.LastStep()
	sameCode := !v.Since.After(step.At.Add(step.Took))
	onProbation := (step.Result == model.StepChecking || step.Result == model.StepDone) && step.Kind != model.StepBack && step.Took > 0 && !c.Elapsed(step.At, step.Took+probation)
	loops := v.RestartSeries.Faults >= inspect.RestartLoop && v.RestartSeries.First.After(step.At)
	return sameCode && onProbation && (loops || v.Job.End == model.EndFailed)
}

// whyHeld says why a step is not made now, or returns "".
func whyHeld(c *engine.Context, plan autoscale.Plan) string {
	s, policy := c.State, c.Spec().Autoscaler
	job, retry, undoes := s.Current.Job, s.Autoscaler.Retry, plan.Step.Kind == model.StepBack
	inPlace, health := rollout.AutoscalesInPlace(c, plan.Wanted), inspect.Diagnose(c, s.Current).Health
	switch noUpgrade, pressure := rollout.WhyNoUpgrade(c), memoryPressure(c); {
	case policy.AdviceOnly:
		return "job.autoscaler.scaling.enabled is false"
	case slices.ContainsFunc(policy.ExcludedPeriods, func(p model.Period) bool { return p.Includes(c.Now) }):
		return "this time is in job.autoscaler.excluded.periods"
	case policy.Overrides == model.OverridesImpossible, job.Sizing.Overrides == model.OverridesIgnored && !inPlace:
		return "this Flink takes a parallelism for each vertex only under the adaptive scheduler"
	case pressure != "" && !undoes:
		return pressure
	case !inPlace && noUpgrade != "":
		return "that takes an upgrade, and " + noUpgrade
	case c.Spec().Abort:
		return noUpgrade
	case retry.Failures > 0 && !c.Elapsed(retry.At, min(time.Minute<<min(2*(retry.Failures-1), 10), 6*time.Hour)):
		return "the last step was given up, and is tried again later: " + retry.Cause
	case snapshots.AwaitInProgress(c) != nil:
		return "a savepoint is in progress"
	// Back pressure makes checkpoints slow, so a job that has to grow need not be healthy.
	case !undoes && health.Poor() && (plan.Step.Kind == model.StepDown || health != model.Degraded && !inPlace):
		return "the job is not healthy"
	default:
		return ""
	}
}

// memoryPressure says why the metrics tell of too little memory rather than too few subtasks, or returns "".
func memoryPressure(c *engine.Context) string {
	switch policy, load := c.Spec().Autoscaler, c.Observed.Load; {
	case load == nil:
		return ""
	case load.Memory.GCPressure > policy.MaxGCPressure:
		return "a TaskManager spends more time on garbage collection than job.autoscaler.memory.gc-pressure.threshold allows"
	case load.Memory.HeapUsage > policy.MaxHeapUsage:
		return "a TaskManager uses more of its heap than job.autoscaler.memory.heap-usage.threshold allows"
	default:
		return ""
	}
}

// beginStep rescales in place if it can. That needs nothing of the manifest, so it also works after a deploy has failed.
func beginStep(c *engine.Context, plan autoscale.Plan) engine.Result {
	s := c.State
	old := s.Current
	change := fmt.Sprintf("from %d to %d slots, as %s", plan.Step.FromSlots, plan.Step.ToSlots, plan.Reason)
	if !rollout.AutoscalesInPlace(c, plan.Wanted) {
		return engine.Move(model.Updating, engine.ReasonScaling, "the autoscaler upgrades job %s %s", old.Job.ID, change)
	}
	s.Target = &model.Version{
		Revision: old.Revision, InPlaceHash: old.InPlaceHash, TemplateHash: old.TemplateHash, Key: old.Key, Rollout: old.Rollout, Flink: old.Flink, Nonces: old.Nonces,
		Size: old.Size, StateBackend: old.StateBackend, TearDown: c.Spec().TearDown, Archives: old.Archives, Since: c.Now,
		Cluster: old.Cluster, RescaledFrom: old.Revision, Scaling: model.ScaleAdaptively, Autoscaling: true,
	}
	inspect.SetAutoscaled(c, s.Target)
	return engine.Move(model.Rescaling, engine.ReasonScaling, "the autoscaler rescales job %s in place %s", old.Job.ID, change)
}
