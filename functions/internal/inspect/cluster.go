package inspect

import (
	"slices"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
)

// HasStaleSize reports whether the cluster would start the next job at the size from before a rescale, because its submitter or
// its settings still hold that size.
func HasStaleSize(v *model.Version) bool {
	cluster := v.Cluster
	rescaled := v.Job.Sizing.Required != "" && cluster.Revision != v.Revision && (cluster.Launch == model.LaunchBySubmitter || v.Vertices != "")
	return !cluster.OnSessionCluster() && (rescaled || cluster.Autoscaled.Vertices != v.Autoscaled.Vertices)
}

// Flink returns what the version's JobManager reported in this step, or nil if it did not answer.
func Flink(c *engine.Context, v *model.Version) *model.ObservedFlink {
	if v.Cluster.Retired {
		return nil
	}
	return c.Observed.Cluster(v.Cluster).Flink
}

// Listed returns the version's job as its JobManager lists it now, or nil.
func Listed(c *engine.Context, v *model.Version) *model.ObservedJob {
	if !v.Job.Launched() {
		return nil
	}
	return Flink(c, v).Job(v.Job.ID)
}

// SessionCluster returns what was observed of the session cluster that the version's job runs on.
func SessionCluster(c *engine.Context, v *model.Version) model.ObservedSessionCluster {
	if session := c.Observed.Cluster(v.Cluster).Session; session != nil {
		return *session
	}
	return model.ObservedSessionCluster{Unavailable: "has not been observed yet"}
}

// JobManagerReplaced reports whether the JobManager process that received the version's job is gone.
func JobManagerReplaced(c *engine.Context, v *model.Version) bool {
	return !slices.Contains(c.Observed.Cluster(v.Cluster).Processes, v.Job.JobManager) && !JobManagerPending(c, v)
}

// JobManagerPending reports whether the JobManager that received the version's job has yet to start.
func JobManagerPending(c *engine.Context, v *model.Version) bool {
	return slices.Contains(c.Observed.Cluster(v.Cluster).PendingProcesses, v.Job.JobManager)
}

// ApplicationProcess returns the JobManager in application mode that can be given the version's job now, or "".
func ApplicationProcess(c *engine.Context, v *model.Version) string {
	observed := c.Observed.Cluster(v.Cluster)
	switch {
	case len(observed.Processes) > 0:
		return observed.Processes[0]
	case len(observed.PendingProcesses) > 0 && observed.Blocker == "" && v.Job != nil && v.Job.LaunchEarly:
		return observed.PendingProcesses[0]
	default:
		return ""
	}
}

// LostLauncher reports whether the version's launcher has ended before it was given the job.
func LostLauncher(c *engine.Context, v *model.Version) bool {
	return v.Launcher.Process != "" && !v.Job.Launched() && !slices.Contains(c.Observed.Cluster(v.Cluster).Processes, v.Launcher.Process)
}

// LostWorkload reports whether the cluster has lost a workload that Sluice cannot create again, because the cluster was adopted
// or its revision is gone. Such a cluster has to be replaced.
func LostWorkload(c *engine.Context, cluster model.Cluster) bool {
	observed := c.Observed.Cluster(cluster)
	if observed.JobManager.Exists && (cluster.Native || observed.TaskManagers.Exists) {
		return false
	}
	return cluster.Adopted || c.State.Current != nil && c.State.Current.Cluster == cluster && c.Outcome(ApplyCluster(c.State.Current)).Refused
}

// ApplyCluster returns the effect that creates or updates the version's cluster. Callers also use it to look up that effect's outcome.
func ApplyCluster(v *model.Version) model.Effect {
	return model.Effect{Action: model.ApplyCluster, Cluster: v.Cluster, Revision: v.Revision, TaskManagers: TaskManagers(v)}
}

// TaskManagers returns how many TaskManagers the version's cluster should have now. It has none during a restore preflight.
func TaskManagers(v *model.Version) int32 {
	if v.Preflight.Pending {
		return 0
	}
	return v.TaskManagers
}

// StaysMissing reports whether the JobManager's workload was deleted, and the policy says not to create it again.
func StaysMissing(c *engine.Context, v *model.Version) bool {
	s, workload := c.State, c.Observed.Cluster(v.Cluster).JobManager
	return c.Spec().Recovery.LeaveMissing && (s.Phase == model.Running || s.Phase == model.DeployFailed) && (v.Job == nil || v.Job.Live()) &&
		!v.Cluster.Retired && !v.Cluster.OnSessionCluster() && (!workload.Exists || workload.Terminating)
}

// UnmanagedJobs lists the active jobs on the version's cluster that Sluice has no record of.
func UnmanagedJobs(c *engine.Context, v *model.Version) []string {
	flink := Flink(c, v)
	if flink == nil || v.Cluster.OnSessionCluster() {
		return nil
	}
	var ids []string
	for _, job := range flink.Jobs {
		ours := slices.ContainsFunc(c.State.Versions(), func(v *model.Version) bool { return v.Job != nil && v.Job.ID == job.ID })
		warmsUp := v.Launcher.Process != "" && job.Name == model.WarmUpJob
		if !ours && !warmsUp && !job.Status.Terminal() {
			ids = append(ids, job.ID)
		}
	}
	slices.Sort(ids)
	return ids
}
