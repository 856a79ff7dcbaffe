package converge

import (
	"slices"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/internal/model"
)

// applyCluster makes the workloads of one version's cluster match the state.
func applyCluster(c *engine.Context, v *model.Version) {
	if wantsPods(c, v) && clusters.SizedFor(c, v) == v && !applied(c, v) {
		c.Do(inspect.ApplyCluster(v))
	}
	if observed := c.Observed.Cluster(v.Cluster).TaskManagers; v.CleanedUp == model.RemoveTaskManagers && observed.Exists && !observed.Terminating {
		c.Do(model.Effect{Action: model.DeleteTaskManagers, Cluster: v.Cluster})
	}
	enableHARecovery(c, v)
}

// wantsPods reports whether the version's cluster should have pods now.
func wantsPods(c *engine.Context, v *model.Version) bool {
	// In application mode, a job that has ended needs no new JobManager.
	applicationEnded := v.Cluster.Launch == model.LaunchAsApplication && v.Job != nil && v.Job.End != ""
	if v.Cluster.OnSessionCluster() || v.CleanedUp != "" || inspect.StaysMissing(c, v) || applicationEnded {
		return false
	}
	if inspect.BeingDeleted(c) {
		// A job needs its TaskManagers to take its final savepoint.
		return !v.Cluster.Retired && c.Observed.Cluster(v.Cluster).JobManager.Exists
	}
	started := c.Observed.Cluster(v.Cluster).JobManager.Exists || v.Job.Launched()
	return !v.Cluster.Retired && !inspect.WaitsForOld(c, v) && (started || len(clusters.Predecessors(c, v)) == 0)
}

// applied reports whether the cluster's objects already match the version.
func applied(c *engine.Context, v *model.Version) bool {
	observed := c.Observed.Cluster(v.Cluster)
	fits := func(w model.ObservedWorkload, sized bool) bool {
		return w.Terminating || w.Exists && sized && w.Revision == v.Revision
	}
	if v.Cluster.Adopted {
		// Not every operator makes that Service, so it counts as missing only while a TaskManager does not register.
		return (observed.Service || len(observed.Unregistered) == 0) &&
			(!observed.TaskManagers.Exists || observed.TaskManagers.Revision == v.Revision && observed.TaskManagers.Replicas == inspect.TaskManagers(v))
	}
	return observed.Service && !observed.Unconfigured && fits(observed.JobManager, observed.JobManager.Replicas > 0) &&
		(v.Cluster.Native || fits(observed.TaskManagers, observed.TaskManagers.Replicas == inspect.TaskManagers(v)))
}

// enableHARecovery lets HA recover a job in application mode, once the job's HA data exists.
func enableHARecovery(c *engine.Context, v *model.Version) {
	cluster, observed := v.Cluster, c.Observed.Cluster(v.Cluster)
	ownHACluster := cluster.Launch == model.LaunchAsApplication && cluster.HighAvailability && !cluster.Retired && !cluster.Adopted
	hasHAData := v.Job.Live() && v.Job.Seen() && observed.ConfigMaps > 0
	if ownHACluster && hasHAData && observed.RecoverableJob != v.Job.ID {
		c.Do(model.Effect{Action: model.EnableHARecovery, Cluster: cluster, JobID: v.Job.ID})
	}
}

// quickRemoval is how long the removal of a cluster takes unless something holds it up.
const quickRemoval = 10 * time.Second

// removeClusters deletes the retired clusters, and retires any cluster that no version uses.
func removeClusters(c *engine.Context) {
	s := c.State
	for _, observed := range c.Observed.Clusters {
		inUse := slices.ContainsFunc(s.Versions(), func(v *model.Version) bool { return observed.Is(v.Cluster) && !v.Cluster.Retired })
		// A delayed worker may create a cluster long after it was removed.
		if !inUse && observed.Session == nil && !slices.ContainsFunc(s.Retired, observed.Is) {
			s.Retired = append(s.Retired, model.Cluster{ID: observed.ID, Incarnation: observed.Incarnation, Since: c.Now, Retired: true})
		}
	}
	s.Retired = engine.Prune(s.Retired, func(cluster model.Cluster) bool {
		observed := c.Observed.Cluster(cluster)
		if observed.Running() || observed.Service || observed.HAData || observed.ConfigMaps > 0 {
			c.Do(model.Effect{Action: model.DeleteCluster, Cluster: cluster})
			if !observed.Running() && c.Before.Phase == model.ClusterStarting && !c.Elapsed(cluster.Since, quickRemoval) {
				c.RequeueWithin(engine.ShortestPoll) // The next cluster waits, and the rest goes at once.
			}
			return false
		}
		// HA data is looked up only for retired clusters, so this step may not have observed it.
		if !slices.Contains(c.Before.Retired, cluster) {
			return false
		}
		c.Inform(engine.ReasonToreDownCluster, "cluster %s is removed", cluster.ID)
		return true
	})
}
