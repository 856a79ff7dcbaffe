package application

import (
	"slices"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/autoscale"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
)

// reportDue reports whether an Event with this reason may be raised again, and records that it is.
func reportDue(c *engine.Context, reason string) bool {
	autoscaler := &c.State.Autoscaler
	// Each such Event is a write of the status, so none comes with every poll.
	if last, reported := autoscaler.Reported[reason]; reported && !c.Elapsed(last, max(c.Spec().Autoscaler.EventInterval, c.Spec().Timing.Refresh)) {
		return false
	}
	if autoscaler.Reported == nil {
		autoscaler.Reported = map[string]time.Time{}
	}
	autoscaler.Reported[reason] = c.Now
	return true
}

// noteCause keeps in the status what holds back a job that needs more capacity, until no vertex is above the band.
func noteCause(c *engine.Context, load *model.Load, plan autoscale.Plan) {
	autoscaler := &c.State.Autoscaler
	if plan.Cause == "" {
		strained := slices.ContainsFunc(load.Vertices, func(v model.VertexLoad) bool { return v.Utilization > c.Spec().Autoscaler.Utilization.Max })
		if load.Missing == "" && (!strained || plan.Step.Kind == model.StepUp) {
			autoscaler.Cause = ""
		}
		return
	}
	reason := engine.ReasonScalingLimited
	for _, obstacle := range plan.Obstacles {
		if obstacle == model.QuotaReached {
			reason = engine.ReasonResourceQuotaReached
		}
	}
	if autoscaler.Cause = plan.Cause; reportDue(c, reason) {
		c.Warn(reason, "%s", plan.Cause)
	}
}

// reportAdvice tells of a step that is not made.
func reportAdvice(c *engine.Context, load *model.Load, plan autoscale.Plan, why string) {
	if why == memoryPressure(c) && reportDue(c, engine.ReasonMemoryPressure) {
		c.Inform(engine.ReasonMemoryPressure, "the job is not rescaled, as %s", why)
	}
	if reportDue(c, engine.ReasonScalingReport) {
		c.Inform(engine.ReasonScalingReport, "a rescale is advised, as %s, but %s: %s", plan.Reason, why, autoscale.Report(plan.Step, load))
	}
}

func reportStep(c *engine.Context, load *model.Load, plan autoscale.Plan) {
	c.Inform(engine.ReasonScalingReport, "the job is rescaled, as %s: %s", plan.Reason, autoscale.Report(plan.Step, load))
	if tuned := plan.Wanted.Memory; tuned != c.State.Current.Autoscaled.Memory && tuned.Process > 0 {
		c.Inform(engine.ReasonConfigurationRecommendation, "memory tuning gives each TaskManager %d MiB, of which %d are managed memory, %d network memory and %d metaspace",
			tuned.Process>>20, tuned.Managed>>20, tuned.Network>>20, tuned.Metaspace>>20)
	}
}
