package application

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/internal/model"
)

var rescalingPhase = engine.Phase{
	Name:   model.Rescaling,
	Handle: rescaling,
	Next: []model.Phase{
		model.Savepointing, model.Cancelling, model.Recovering, model.SubmittingJob,
		model.Running, model.RollingBackJob, model.DeployFailed, model.Updating,
	},
}

// rescaling changes the size of the job on the existing cluster. Flink rescales the running job if it can.
// Otherwise the job restarts from a savepoint once the cluster has enough slots.
func rescaling(c *engine.Context) engine.Result {
	if interrupted := rollout.Interruption(c); interrupted != nil {
		return *interrupted
	}
	if c.State.Target.Scaling != "" {
		return scaleRunningJob(c)
	}
	if pending := clusters.AwaitReady(c, c.State.Target); pending != nil {
		return rollout.FailIfStalled(c, pending)
	}
	return rollout.StopOld(c)
}

func scaleRunningJob(c *engine.Context) engine.Result {
	s := c.State
	old, target := s.Current, s.Target
	if inspect.Job(c, old) != inspect.Running {
		if blamed := blameStep(c); blamed != nil {
			return *blamed
		}
		return *upgradeInstead(c, "it no longer runs")
	}
	if target.Scaling == model.ScaleAdaptively {
		if pending := rescaleAdaptively(c); pending != nil {
			return *pending
		}
		old.Job.Sizing.Required = target.Resize.Wanted
	}
	rollout.FinishStep(c)
	rollout.Resize(c, old, target)
	s.Target = nil
	return rollout.Settle(c)
}

// describeResize names what differs between two sizes.
func describeResize(from, to *model.Version) string {
	var changes []string
	if from.Parallelism != to.Parallelism {
		changes = append(changes, fmt.Sprintf("the parallelism from %d to %d", from.Parallelism, to.Parallelism))
	}
	before, after := from.Overrides().Map(), to.Overrides().Map()
	for _, id := range slices.Sorted(maps.Keys(after)) {
		if before[id] != after[id] {
			changes = append(changes, fmt.Sprintf("vertex %s from %d to %d", id, cmp.Or(before[id], from.Parallelism), after[id]))
		}
	}
	if from.TaskManagers != to.TaskManagers && len(changes) == 0 {
		changes = append(changes, fmt.Sprintf("the TaskManagers from %d to %d", from.TaskManagers, to.TaskManagers))
	}
	const most = 3
	if len(changes) > most {
		changes = append(changes[:most], fmt.Sprintf("and %d more vertices", len(changes)-most))
	}
	return cmp.Or(strings.Join(changes, ", "), "the size")
}

// upgradeInstead gives up the rescale in place, and begins an ordinary upgrade to the same revision.
func upgradeInstead(c *engine.Context, format string, args ...any) *engine.Result {
	job := c.State.Current.Job
	job.Sizing.Refused = c.State.Target.SizeID()
	if why := rollout.WhyNoUpgrade(c); why != "" && inspect.Autoscaling(c) {
		return new(rollout.Fail(c, "job %s cannot rescale in place, as %s, nor be upgraded, as %s", job.ID, fmt.Sprintf(format, args...), why))
	}
	c.Warn(engine.ReasonRescaling, "job %s cannot rescale in place, and is upgraded instead: %s", job.ID, fmt.Sprintf(format, args...))
	rollout.DropTarget(c)
	return new(rollout.Begin(c))
}
