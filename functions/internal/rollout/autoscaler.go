package rollout

import (
	"time"

	"github.com/sluice-operator/sluice/functions/internal/autoscale"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// A job that has not got its new size is kept from that size for this long. Another try by an upgrade is another outage.
const avoidInPlace, avoidByUpgrade = 30 * time.Minute, 6 * time.Hour

// sizesChanged reports whether the current version's job is to run with other sizes of the autoscaler.
// A job that has ended waits for its next deploy, unless a step has made it fail.
func sizesChanged(c *engine.Context) bool {
	old := c.State.Current
	job := inspect.Job(c, old)
	return old.Autoscaled != inspect.Autoscaled(c) && (job.Live() || c.State.Autoscaler.Stepping() && c.State.Autoscaler.LastStep().Kind == model.StepBack && old.Job.End == model.EndFailed)
}

// AutoscalesInPlace reports whether the adaptive scheduler can give the running job the autoscaler's sizes.
func AutoscalesInPlace(c *engine.Context, wanted model.Autoscaled) bool {
	old := c.State.Current
	next := model.Version{Revision: old.Revision, Autoscaled: wanted}
	return c.Spec().Adaptive && inspect.Job(c, old) == inspect.Running && old.Job.TasksRun() && wanted.Memory == old.Autoscaled.Memory && old.Job.Sizing.Refused != next.SizeID()
}

// WhyNoUpgrade says why the autoscaler may not stop the job to rescale it, or returns "".
// Nobody has asked for that upgrade, so it must do nothing but change the size.
func WhyNoUpgrade(c *engine.Context) string {
	spec, old := c.Spec(), c.State.Current
	switch policy := inspect.Policy(c); {
	case inspect.Declined(c):
		return "the last deploy has failed"
	case c.State.Restore != nil:
		return "the next upgrade restores other state"
	case spec.Rollout == model.BlueGreen:
		return "a blue/green rollout waits for a person"
	case spec.Abort:
		return spec.Fields.Abort + " is set"
	case policy.Mode == model.UpgradeModeUnset && restore.HoldsState(policy, old.Job):
		return spec.Fields.UpgradeMode + " does not say what becomes of the job's state"
	default:
		return ""
	}
}

// GiveUpStep leaves the job at its size, and has the autoscaler wait before its next step. It returns the full message.
func GiveUpStep(c *engine.Context, cause string) string {
	s := c.State
	autoscaler := &s.Autoscaler
	switch target, step := s.Target, autoscaler.LastStep(); {
	case target == nil:
	case step.ToSlots > step.FromSlots && model.LacksRoom(cause+c.Observed.Cluster(target.Cluster).Blocker):
		NoteRoom(c, max(min(target.Counters.Slots, step.ToSlots-1), step.FromSlots))
	case !inspect.Job(c, s.Current).Live():
		autoscale.Avoid(autoscaler, c.Now, avoidByUpgrade)
	}
	if autoscaler.Stepping() {
		autoscaler.LastStep().Result, autoscaler.Wanted = model.StepFailed, nil
	}
	c.CountFailure(&autoscaler.Retry, cause)
	message := "the autoscaler's step is given up: " + cause
	c.Warn(engine.ReasonAutoscalerError, "%s", message)
	return message
}

// NoteRoom records how many slots Kubernetes has had room for.
func NoteRoom(c *engine.Context, slots int32) {
	lasts := avoidByUpgrade
	if c.State.Target.Scaling != "" {
		lasts = avoidInPlace
	}
	c.State.Autoscaler.Room = model.SlotLimit{Slots: slots, Until: c.Now.Add(lasts)}
}

// FinishStep notes that the target, which is about to become the current version, runs with the sizes that were wanted.
func FinishStep(c *engine.Context) {
	old, target, autoscaler := c.State.Current, c.State.Target, &c.State.Autoscaler
	if old != nil && old.TemplateHash != target.TemplateHash {
		autoscaler.Limits, autoscaler.Room, autoscaler.Retry, autoscaler.Cause = nil, model.SlotLimit{}, model.Try{}, ""
		if step := autoscaler.LastStep(); step.Result == model.StepChecking || step.Result == model.StepIneffective || step.Result == model.StepHarmful {
			step.Result = model.StepDone // It was about other code.
		}
	}
	stepped := target.Autoscaling
	if target.Autoscaling = false; autoscaler.Wanted == nil || autoscaler.Wanted.Vertices != target.Autoscaled.Vertices {
		return
	}
	if step := autoscaler.LastStep(); autoscaler.Stepping() {
		if step.Result = model.StepDone; stepped {
			step.Took = rescaledAt(c).Sub(step.At).Round(time.Second)
		}
		if stepped && step.Kind == model.StepUp {
			step.Result = model.StepChecking
		}
	}
	autoscaler.Wanted, autoscaler.Retry = nil, model.Try{}
}

// rescaledAt leaves out the stability window, in which the job already runs.
func rescaledAt(c *engine.Context) time.Time {
	if job := c.State.Target.Job; job != nil && !job.StableSince.IsZero() {
		return job.StableSince
	}
	return c.Now
}
