package jobs

import (
	"cmp"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/internal/model"
)

// rescaleCheckpoints is the interval of the checkpoints that are taken for the rescale, since Flink 2 rescales only after one.
const rescaleCheckpoints = 10 * time.Second

// applyOverrides is done when a job that has just started runs with its vertex overrides, or cannot be given them.
func applyOverrides(c *engine.Context, v *model.Version) *engine.Result {
	job, sizing := v.Job, &v.Job.Sizing
	if listed := inspect.Listed(c, v); listed != nil && sizing.Overrides == model.OverridesUnchecked {
		compareOverrides(c, v, listed.Sizes)
	}
	if !job.Live() || sizing.Overrides != model.OverridesUnchecked && sizing.Overrides != model.OverridesRequested {
		return nil
	}
	if c.Elapsed(engine.Latest(job.LaunchedAt, job.StartedAt), inspect.TasksTimeout(c, job)+c.Spec().Timing.Progress) {
		noteIgnoredOverrides(c, job)
		return nil
	}
	if sizing.Overrides == model.OverridesRequested {
		requestOverrides(c, v)
	}
	return engine.Wait("waiting for job %s to run with its vertex overrides", job.ID)
}

func requestOverrides(c *engine.Context, v *model.Version) {
	job := v.Job
	if unsent := clusters.KeepRequiredSize(c, v); unsent == nil && job.TasksRun() && job.Checkpointing.Interval > 0 {
		id := model.Digest(32, job.ID, c.Now.UTC().Truncate(rescaleCheckpoints).String())
		c.Do(model.Effect{Action: model.TakeCheckpoint, Cluster: v.Cluster, JobID: job.ID, ID: id, Incremental: true})
	}
}

// trackOverrides notes that the job has reached the size that was requested for it, which it may do after Sluice has stopped waiting.
func trackOverrides(job *model.Job) {
	if required := job.Sizing.Required; required != "" && job.TasksRun() && job.Counters.Tasks.Total == required.Tasks() {
		job.Sizing.Overrides = ""
	}
}

// compareOverrides leaves them unchecked until Flink has reported the job's vertices.
func compareOverrides(c *engine.Context, v *model.Version, observed model.ObservedSizes) {
	job := v.Job
	if observed.Limits == "" || observed.Required == "" && !observed.Fixed || !job.Checkpointing.Known {
		return
	}
	launched := cmp.Or(observed.Required, observed.Actual)
	sizes, limits := launched.Map(), observed.Limits.Map()
	for id, override := range v.Overrides().Map() {
		if limit, exists := limits[id]; exists && override <= limit {
			sizes[id] = override
		}
	}
	switch wanted := model.VerticesOf(sizes); {
	case wanted == launched:
		job.Sizing.Overrides = ""
	case observed.Fixed, job.Checkpointing.Interval == 0 && !inspect.Stateless(c, v):
		noteIgnoredOverrides(c, job)
	default:
		job.Sizing.Overrides, job.Sizing.Required, job.Sizing.Following = model.OverridesRequested, wanted, v.Following(wanted)
		c.Inform(engine.ReasonRescaling, "Flink has started job %s without its vertex overrides, so it is rescaled in place", job.ID)
	}
}

func noteIgnoredOverrides(c *engine.Context, job *model.Job) {
	job.Sizing.Overrides = model.OverridesIgnored
	c.Warn(engine.ReasonOverridesIgnored, "job %s runs at its default parallelism: %s", job.ID, inspect.WhyOverridesAreIgnored)
}
