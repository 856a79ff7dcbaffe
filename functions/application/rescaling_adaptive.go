package application

import (
	"cmp"
	"strconv"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/functions/internal/snapshots"
	"github.com/sluice-operator/sluice/internal/model"
)

// lossNoticed is how long a job may take to restart after the removal of a TaskManager that ran some of its tasks.
const lossNoticed = 2 * time.Second

// rescaleAdaptively is done when the adaptive scheduler runs the job at the target's size, on the target's TaskManagers.
func rescaleAdaptively(c *engine.Context) *engine.Result {
	s := c.State
	if cut := cutToRoom(c); cut != nil {
		return cut
	}
	resize := &s.Target.Resize
	next, pending := resizeStage(c)
	switch {
	case pending == nil && next == "":
		return nil
	case pending == nil:
		*resize = model.Resize{Stage: next, Since: c.Now, Wanted: resize.Wanted}
		return engine.WaitBriefly("rescaling job %s", s.Current.Job.ID)
	case pending.Next != "" || !c.Elapsed(engine.Latest(s.Since, resize.Since), c.Spec().Timing.Progress):
		return pending
	case resize.Stage == model.ResizeGrowing && inspect.Flink(c, s.Current) != nil:
		// An upgrade would lack the TaskManagers too, and would stop the job first.
		return new(rollout.Fail(c, "its TaskManagers were not ready within %s: %s", c.Spec().Timing.Progress, pending.Reason))
	default:
		c.DropEffects()
		return upgradeInstead(c, "after %s, Sluice was still %s", c.Spec().Timing.Progress, pending.Reason)
	}
}

// resizeStage is done when the present stage of the rescale is. It returns the next stage, or "" after the last.
func resizeStage(c *engine.Context) (next model.ResizeStage, pending *engine.Result) {
	old, target := c.State.Current, c.State.Target
	if target.Resize.Stage == model.ResizePlanning {
		// The plan is kept while the JobManager does not answer, so that main() does not run again.
		c.KeepOutcome(planVerticesEffect(target))
	}
	listed := inspect.Listed(c, old)
	if listed == nil {
		return "", engine.Wait("waiting for the JobManager of job %s", old.Job.ID)
	}
	switch observed := listed.Sizes; target.Resize.Stage {
	case model.ResizePlanning:
		return model.ResizeGrowing, chooseSizes(c, observed)
	case model.ResizeGrowing:
		return model.ResizeRequesting, awaitGrowth(c)
	case model.ResizeRequesting:
		if target.TaskManagers < old.TaskManagers {
			next = model.ResizeSettingDeletionCost
		}
		return next, awaitSize(c, observed)
	case model.ResizeSettingDeletionCost:
		if pending := setDeletionCosts(c); pending != nil {
			return "", pending
		}
		// A TaskManager that is removed may still have tasks, so the job takes a checkpoint first.
		return model.ResizeShrinking, checkpoint(c, observed.Checkpoint)
	case model.ResizeShrinking:
		if max(c.Observed.Cluster(old.Cluster).TaskManagers.Pods, old.Counters.TaskManagers) > target.TaskManagers {
			return "", engine.Wait("waiting for the surplus TaskManagers to leave")
		}
		return model.ResizeStabilizing, nil
	default:
		if !c.WaitOut(target.Resize.Since, lossNoticed) || !runsAt(old.Job, observed, target.Resize.Wanted) {
			return "", engine.Wait("waiting for job %s to run on the TaskManagers that are left", old.Job.ID)
		}
		return "", nil
	}
}

// awaitGrowth is done when the target's TaskManagers have registered.
func awaitGrowth(c *engine.Context) *engine.Result {
	old, target := c.State.Current, c.State.Target
	if old.Counters.TaskManagers >= target.TaskManagers {
		return nil
	}
	// If the rescale is given up, Kubernetes should remove the new TaskManagers.
	_ = setDeletionCosts(c)
	blocker := cmp.Or(c.KeepOutcome(inspect.ApplyCluster(target)).Error, c.Observed.Cluster(old.Cluster).Blocker)
	if blocker != "" {
		return engine.Wait("%s", blocker)
	}
	return engine.Wait("%d of %d TaskManagers have registered", old.Counters.TaskManagers, target.TaskManagers)
}

// setDeletionCosts is done when Kubernetes knows which TaskManagers are idle, or cannot be told.
func setDeletionCosts(c *engine.Context) *engine.Result {
	old := c.State.Current
	setCosts := model.Effect{Action: model.SetPodDeletionCost, Cluster: old.Cluster, JobID: old.Job.ID, ID: strconv.FormatInt(c.State.Target.Resize.Since.UnixMilli(), 10)}
	if outcome := c.KeepOutcome(setCosts); engine.Succeeded(outcome) || outcome.Refused || outcome.Failures >= model.MaxTries {
		return nil
	}
	c.Do(setCosts)
	return engine.WaitBriefly("looking for the TaskManagers that job %s leaves idle", old.Job.ID)
}

// awaitSize is done when the job runs at the target's size. It requests that size right after a checkpoint, and keeps taking checkpoints.
// Flink 2 waits for one more, and Flink 1 restarts the job whenever the slots that it requested arrive.
func awaitSize(c *engine.Context, observed model.ObservedSizes) *engine.Result {
	old, resize := c.State.Current, &c.State.Target.Resize
	request := clusters.RescaleEffect(old, resize.Wanted)
	waiting := engine.Wait("waiting for job %s to run at its new size", old.Job.ID)
	switch outcome := c.KeepOutcome(request); {
	case engine.FailedForGood(outcome):
		return upgradeInstead(c, "%s", outcome.Error)
	case runsAt(old.Job, observed, resize.Wanted):
		return nil
	case observed.Required == "", observed.Required == resize.Wanted && old.Job.Counters.Tasks.Total == resize.Wanted.Tasks() && observed.Actual == resize.Wanted:
		return waiting
	case observed.Required == resize.Wanted:
		// A checkpoint that the restart cuts short is no reason to give up.
		resize.Checkpoint.Failures = 0
		if resize.Checkpoint.ID == "" && !c.WaitOut(resize.NextAt, 0) {
			return waiting
		}
	}
	if observed.Required == resize.Wanted || !outOfPatience(c) {
		if pending := checkpoint(c, observed.Checkpoint); pending != nil {
			return pending
		}
	}
	if observed.Required != resize.Wanted {
		c.Do(request)
		return engine.WaitBriefly("asking job %s to rescale", old.Job.ID)
	}
	resize.NextAt = c.Now.Add(max(c.Since(resize.Since)/8, time.Second))
	return waiting
}

// checkpoint is done only in the step that sees a new checkpoint complete. The next call triggers another checkpoint.
func checkpoint(c *engine.Context, observed *model.ObservedSavepoint) *engine.Result {
	old, try := c.State.Current, &c.State.Target.Resize.Checkpoint
	if old.Job.Checkpointing.Interval == 0 {
		return nil
	}
	trigger := model.Effect{Action: model.TakeCheckpoint, Cluster: old.Cluster, JobID: old.Job.ID, Incremental: true}
	switch {
	case try.ID == "" && (!old.Job.TasksRun() || !c.Due(*try)):
		return engine.Wait("waiting until job %s can take a checkpoint", old.Job.ID)
	case try.ID == "":
		snapshots.Trigger(c, try, trigger)
	case snapshots.Poll(c, try, trigger, observed) == model.SnapshotCompleted:
		*try = model.Try{}
		return nil
	}
	if try.Failures >= model.MaxTries {
		return upgradeInstead(c, "its checkpoints fail: %s", try.Cause)
	}
	return engine.WaitBriefly("waiting for a checkpoint of job %s", old.Job.ID)
}

// runsAt reports whether the job runs at the given sizes.
// It checks both the vertices, which Flink caches, and the task count, which other sizes can add up to.
func runsAt(job *model.Job, observed model.ObservedSizes, sizes model.Vertices) bool {
	return observed.Required == sizes && observed.Actual == sizes && job.TasksRun() && job.Counters.Tasks.Total == sizes.Tasks()
}
