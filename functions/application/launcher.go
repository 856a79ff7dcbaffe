package application

import (
	"cmp"
	"strings"

	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/internal/model"
)

// awaitLauncher is done when a cluster in application mode has run main() up to its job, and has warmed up its TaskManagers.
// The old job keeps running until then.
func awaitLauncher(c *engine.Context) *engine.Result {
	target := c.State.Target
	if target.Cluster.Launch != model.LaunchAsApplication || !overlapsOldJob(c) {
		return nil
	}
	observed, launcher := c.Observed.Cluster(target.Cluster), &target.Launcher
	if launcher.Process == "" {
		kind := c.Spec().Preflight
		*launcher = model.Launcher{Process: observed.Processes[0], JobID: c.NewID(), BeforeMain: kind == model.PreflightNone || kind == model.PreflightPod, Since: c.Now}
	}

	problem := "its JobManager does not answer yet"
	switch flink := observed.Flink; {
	case flink == nil:
		c.Do(model.Effect{Action: model.StartLauncher, Cluster: target.Cluster, Process: launcher.Process, Launcher: *launcher, Slots: target.WarmUpSlots()})
	case len(flink.Jobs) == 0:
		problem = "main() has not started a job yet"
	default:
		if problem = whyNotWarm(target, flink.Jobs); problem == "" {
			return nil
		}
	}
	return clusters.NotReady(c, target.Cluster, launcher.Since, cmp.Or(observed.Blocker, problem))
}

// whyNotWarm returns "" once a warm-up job has run on all TaskManagers. The launcher repeats one that fails.
func whyNotWarm(v *model.Version, jobs []model.ObservedJob) string {
	problem := "its TaskManagers are starting"
	registered := v.Counters.TaskManagers >= v.TaskManagers && v.Counters.Slots >= v.WarmUpSlots()
	for _, job := range jobs {
		switch {
		case job.Name != model.WarmUpJob:
		case job.Status == model.JobFinished && registered:
			return ""
		case len(job.Failures) == 0:
		// That job lacks the user's classes, which the settings of the state backend may name.
		case strings.Contains(job.Failures[0].Cause, model.ClassNotFound) && (registered || job.Tasks.Total == 0):
			return ""
		default:
			problem = "its warm-up job fails: " + job.Failures[0].Cause
		}
	}
	return problem
}

// launcherFailure returns why the target cannot be deployed, if its launcher has ended by itself, or has been lost too often.
func launcherFailure(c *engine.Context) string {
	target := c.State.Target
	if !overlapsOldJob(c) || !inspect.LostLauncher(c, target) {
		return ""
	}
	observed := c.Observed.Cluster(target.Cluster)
	if observed.Crash != "" && !observed.Killed {
		return observed.Crash
	}
	if c.CountFailure(&target.Relaunch, cmp.Or(observed.Crash, "its JobManager was lost")); target.Relaunch.Failures >= model.MaxTries {
		return target.Relaunch.Cause
	}
	engine.SkipRetryDelay(&target.Relaunch)
	return ""
}
