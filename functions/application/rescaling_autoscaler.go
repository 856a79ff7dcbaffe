package application

import (
	"cmp"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/autoscale"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/internal/model"
)

const (
	// quotaGrace is how long a ResourceQuota may refuse a TaskManager before the step is cut down. Pods that are ending may make room.
	quotaGrace = 15 * time.Second
	// checkpointPatience is how long a job that has to grow waits for a fresh checkpoint, which its back pressure holds up.
	checkpointPatience = 2 * time.Minute
)

// cutToRoom fits a step of the autoscaler to the TaskManagers that Kubernetes has room for. It returns nil if the step needs no cut.
func cutToRoom(c *engine.Context) *engine.Result {
	old, target := c.State.Current, c.State.Target
	autoscaler, resize := &c.State.Autoscaler, &target.Resize
	if !target.Autoscaling || !autoscaler.Stepping() || resize.Stage != model.ResizeGrowing && resize.Stage != model.ResizeRequesting {
		return nil
	}
	observed, registered := c.Observed.Cluster(old.Cluster), old.Counters
	if registered.TaskManagers == 0 || registered.Slots >= target.Autoscaled.Slots || inspect.Flink(c, old) == nil {
		return nil
	}
	refused := model.ExceedsQuota(observed.Blocker) && registered.TaskManagers >= observed.TaskManagers.Pods && c.Elapsed(resize.Since, quotaGrace)
	if !refused && !c.Elapsed(resize.Since, c.Spec().Timing.Progress) {
		return nil
	}
	cause := cmp.Or(observed.Blocker, "its TaskManagers do not start")
	if rollout.NoteRoom(c, registered.Slots); !autoscale.Cut(autoscaler, registered.Slots) {
		return new(rollout.Fail(c, "there is no room for another TaskManager: %s", cause))
	}
	inspect.SetAutoscaled(c, target)
	resize.Wanted, resize.Since = resize.Wanted.With(target.Autoscaled.Vertices), c.Now
	c.Warn(engine.ReasonResourceQuotaReached, "the autoscaler's step is cut down to %d slots: %s", registered.Slots, cause)
	return engine.WaitBriefly("rescaling job %s", old.Job.ID)
}

// blameStep ends a step during which the job has failed, as if it had been made. The next step undoes it, and so runs the job again.
func blameStep(c *engine.Context) *engine.Result {
	s := c.State
	if !s.Target.Autoscaling || !s.Autoscaler.Stepping() || s.Current.Job.End != model.EndFailed || s.Autoscaler.LastStep().Kind == model.StepBack {
		return nil
	}
	autoscale.Blame(&s.Autoscaler, c.Now)
	s.Current.Autoscaled, s.Autoscaler.Wanted = s.Target.Autoscaled, nil
	rollout.DropTarget(c)
	return new(rollout.Settle(c))
}

// outOfPatience reports whether a job that has to grow is to restart from its last checkpoint, as it would after a failure.
func outOfPatience(c *engine.Context) bool {
	target := c.State.Target
	return target.Autoscaling && c.State.Autoscaler.LastStep().Kind == model.StepUp && c.State.Current.Job.Newest().Exists() &&
		(target.Resize.Checkpoint.Failures > 0 || c.Elapsed(target.Resize.Since, min(checkpointPatience, c.Spec().Timing.Progress/2)))
}
