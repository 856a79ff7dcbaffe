package application

import (
	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/preflight"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/internal/model"
)

var clusterStartingPhase = engine.Phase{
	Name:   model.ClusterStarting,
	Handle: clusterStarting,
	Next: []model.Phase{
		model.Preflight, model.Savepointing, model.Cancelling, model.Recovering,
		model.SubmittingJob, model.RollingBackJob, model.Running, model.DeployFailed, model.Updating,
	},
}

// clusterStarting waits for a JobManager and enough slots, and names what blocks them.
func clusterStarting(c *engine.Context) engine.Result {
	s := c.State
	if interrupted := rollout.Interruption(c); interrupted != nil {
		return *interrupted
	}
	if refusal := quotaRefusal(c); refusal != "" {
		return replaceInstead(c, refusal)
	}
	if failure := launcherFailure(c); failure != "" {
		return rollout.Fail(c, "%s", failure)
	}
	pending := clusters.AwaitReady(c, s.Target)
	if pending == nil {
		pending = awaitLauncher(c)
	}
	if pending != nil {
		return rollout.FailIfStalled(c, pending)
	}
	wantsPreflight := runsMainOnJobManager(c) && !s.Target.Preflight.Answered()
	switch {
	case s.Target.Job != nil:
		return rollout.Submit(c)
	case s.Target.Preflight.Pending, wantsPreflight && inspect.CanGoBack(c) && s.Current.Job.Live():
		return engine.Move(model.Preflight, engine.ReasonPreflight, "running the preflight of revision %s while job %s keeps running", s.Target.Revision, s.Current.Job.ID)
	default:
		return rollout.StopOld(c)
	}
}

// overlapsOldCluster reports whether the target's own cluster is being started beside that of the version which it is to take over from.
func overlapsOldCluster(c *engine.Context) bool {
	old, target := c.State.Current, c.State.Target
	return target.Rollout == model.Overlap && target.Job == nil && !target.Cluster.OnSessionCluster() && old != nil && !old.Cluster.Retired
}

// overlapsOldJob is like overlapsOldCluster, for an old job that still runs.
func overlapsOldJob(c *engine.Context) bool {
	return overlapsOldCluster(c) && inspect.Job(c, c.State.Current).Live()
}

// quotaRefusal returns the message of a ResourceQuota that has no room for both clusters. A cluster that is still being removed may make room.
func quotaRefusal(c *engine.Context) string {
	target := c.State.Target
	if !overlapsOldCluster(c) || len(c.State.Retired) > 0 || inspect.ShareCluster(c) {
		return ""
	}
	for _, message := range []string{c.Observed.Cluster(target.Cluster).Blocker, c.Outcome(inspect.ApplyCluster(target)).Error} {
		if model.ExceedsQuota(message) {
			return message
		}
	}
	return ""
}

// replaceInstead turns an overlapping rollout into one that removes the old cluster first.
func replaceInstead(c *engine.Context, refusal string) engine.Result {
	target := c.State.Target
	c.Warn(engine.ReasonReplacingCluster, "there is no room for two clusters, so the old one is removed before cluster %s starts: %s", target.Cluster.ID, refusal)
	clusters.Retire(c, target.Cluster)
	target.Rollout, target.OverQuota, target.Preflight = model.Replace, true, model.RestorePreflight{}
	if target.PreflightPod.Kind == "" && preflight.NeedsPod(c) {
		return preflight.Begin(c)
	}
	return rollout.StopOld(c)
}
