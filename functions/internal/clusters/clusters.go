package clusters

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/internal/model"
)

// Planned returns the cluster that the manifest asks for, without an incarnation.
func Planned(c *engine.Context) model.Cluster {
	return model.Cluster{
		ID: c.Spec().Revision, Revision: c.Spec().Revision, NamedByID: c.Spec().NamedByID, Archives: c.Spec().Archives,
		HighAvailability: c.Spec().HighAvailability, Launch: c.Spec().Launch, Native: c.Spec().Native, Session: model.SessionBinding{Name: c.Spec().SessionCluster},
	}
}

// New plans a cluster for the manifest's revision.
func New(c *engine.Context) model.Cluster {
	cluster := Planned(c)
	cluster.Incarnation, cluster.Since, cluster.Autoscaled = c.NextAttempt(), c.Now, inspect.Autoscaled(c)
	current := c.State.Current
	// The current cluster can have the same name, if its job has ended or it was rescaled in place.
	if current != nil && !current.Cluster.Retired && current.Cluster.ID == cluster.ID {
		cluster.ID = model.Digest(len(cluster.ID), cluster.ID, strconv.Itoa(cluster.Incarnation))
	}
	if c.Spec().Rollout == model.BlueGreen {
		cluster.Colour = model.Green
		if current != nil && current.Cluster.Colour == model.Green {
			cluster.Colour = model.Blue
		}
	}
	return cluster
}

// rebuild gives a version whose cluster was removed a new cluster of the same name.
func rebuild(c *engine.Context, v *model.Version) {
	cluster := &v.Cluster
	cluster.Incarnation, cluster.Revision, cluster.Since, cluster.Retired = c.NextAttempt(), v.Revision, c.Now, false
	v.Process, v.Launcher, cluster.Adopted, cluster.Archives, cluster.Autoscaled = "", model.Launcher{}, false, v.Archives, v.Autoscaled
	c.Inform(engine.ReasonCreatingCluster, "rebuilding cluster %s", cluster.ID)
}

// Retire marks a cluster for removal, in every version that uses it.
func Retire(c *engine.Context, cluster model.Cluster) {
	if cluster.Retired {
		return
	}
	cluster.Retired, cluster.Since = true, c.Now
	if !cluster.OnSessionCluster() {
		c.State.Retired = append(c.State.Retired, cluster)
	}
	for _, v := range c.State.Versions() {
		if v.Cluster.Incarnation == cluster.Incarnation {
			v.Cluster = cluster
		}
	}
}

// RetireUnlessShared retires the cluster of a version that is about to be dropped, unless the other version uses it too.
func RetireUnlessShared(c *engine.Context, v *model.Version) {
	if v != nil && !inspect.ShareCluster(c) {
		Retire(c, v.Cluster)
	}
}

// AwaitRemoval is done when nothing is left of a retired cluster.
// Package converge takes a cluster off the retired list only on an observation made after it was retired.
func AwaitRemoval(c *engine.Context, cluster model.Cluster) *engine.Result {
	if !slices.ContainsFunc(c.State.Retired, func(r model.Cluster) bool { return r.Incarnation == cluster.Incarnation }) {
		return nil
	}
	if c.Elapsed(cluster.Since, c.Spec().Timing.Progress) {
		return engine.Stall(model.StallPodsRemain, fmt.Sprintf("cluster %s is still not removed, so its job may still be running", cluster.ID),
			"If the node of its pods is down for good, delete the Node or force-delete those pods")
	}
	return engine.Wait("waiting for cluster %s to be removed", cluster.ID)
}

// AwaitReady is done when the version's cluster can take its job.
func AwaitReady(c *engine.Context, v *model.Version) *engine.Result {
	if v.Cluster.OnSessionCluster() {
		return awaitBinding(c, v)
	}
	if inspect.LostLauncher(c, v) {
		Retire(c, v.Cluster) // Its pod has used up its launch options.
	}
	if v.Cluster.Retired {
		rebuild(c, v)
	}
	outcome := c.KeepOutcome(inspect.ApplyCluster(v))
	if engine.FailedForGood(outcome) {
		return engine.Stall(model.StallClusterNotReady, fmt.Sprintf("cluster %s cannot be created: %s", v.Cluster.ID, outcome.Error), notReadyRemedy)
	}
	problem := WhyNotReady(c, v)
	if problem != "" && outcome.Error != "" {
		problem = outcome.Error
	}
	if problem == "" {
		return nil
	}
	return NotReady(c, v.Cluster, engine.Latest(c.State.Since, v.Cluster.Since), problem)
}

const notReadyRemedy = "Correct the spec or remove the cause; Sluice keeps waiting"

// NotReady waits for a cluster that has been starting since the given time, and stalls after the progress timeout.
func NotReady(c *engine.Context, cluster model.Cluster, since time.Time, problem string) *engine.Result {
	if limit := c.Spec().Timing.Progress; c.Elapsed(since, limit) {
		return engine.Stall(model.StallClusterNotReady, fmt.Sprintf("cluster %s was not ready within %s: %s", cluster.ID, limit, problem), notReadyRemedy)
	}
	return engine.Wait("cluster %s is not ready: %s", cluster.ID, problem)
}

// WhyNotReady says what keeps the cluster from taking the version's job, or returns "" if the cluster is ready.
func WhyNotReady(c *engine.Context, v *model.Version) string {
	observed, slots := c.Observed.Cluster(v.Cluster), cmp.Or(v.Autoscaled.Slots, v.Parallelism)
	var problem string
	switch {
	// A submitter connects through the stable Service, which may still lead to a predecessor.
	case len(Predecessors(c, v)) > 0 && (!observed.JobManager.Exists || v.Cluster.Launch == model.LaunchBySubmitter):
		return fmt.Sprintf("the objects of the earlier cluster %s have to be removed first", Predecessors(c, v)[0].ID)
	case v.Cluster.Launch == model.LaunchAsApplication:
		if inspect.ApplicationProcess(c, v) != "" {
			return ""
		}
		problem = "its JobManager has not started yet"
	case observed.Flink == nil || observed.Flink.Capacity == nil:
		problem = "its JobManager does not answer yet"
		if observed.Unreachable != "" {
			problem += " (" + observed.Unreachable + ")"
		}
	case v.Cluster.Native, v.Preflight.Pending:
		return ""
	case v.Counters.TaskManagers < v.TaskManagers || v.Counters.Slots < slots:
		problem = fmt.Sprintf("%d of %d TaskManagers have registered, with %d of %d slots",
			v.Counters.TaskManagers, v.TaskManagers, v.Counters.Slots, slots)
	case SizedFor(c, v) == v && max(observed.TaskManagers.Pods, v.Counters.TaskManagers) > v.TaskManagers:
		// A task placed on a TaskManager that is about to go would restart the job.
		return "surplus TaskManagers are leaving"
	default:
		return ""
	}
	if observed.Blocker != "" {
		return observed.Blocker
	}
	return problem
}

// Predecessors lists the retired clusters that must be gone before the version's cluster is created.
func Predecessors(c *engine.Context, v *model.Version) []model.Cluster {
	exclusive := v.Rollout == model.Replace || c.Spec().Rollout == model.Replace
	return slices.DeleteFunc(slices.Clone(c.State.Retired), func(cluster model.Cluster) bool {
		return !exclusive && cluster.ID != v.Cluster.ID
	})
}
