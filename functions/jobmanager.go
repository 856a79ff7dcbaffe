package functions

import (
	"fmt"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// trackJobManager notes how far the version's JobManager has got. One that is broken stays so until it serves.
func (t *turn) trackJobManager(v *model.Version) {
	seen, flink, job := t.seen.Cluster(v.Cluster), t.flink(v), v.Job
	if v.Cluster.Style.Embedded && job.Launched() && !job.Ran && job.Crash == "" && seen.Crash != "" && t.replaced(v) && t.forgotten(v) {
		job.Crash, job.ForgottenAt = seen.Crash, t.now
		seen.Broken, seen.Blocker = true, seen.Crash
	}

	switch {
	case flink != nil:
		v.JobManager, v.Fault = model.Serving, ""
		if flink.Build.Version != "" {
			v.Build = flink.Build
		}
	case seen.Broken && !v.Cluster.Retired:
		if v.Fault != seen.Blocker && !v.Cluster.Borrowed() {
			t.warn(reasonJobManagerBroken, "%s", seen.Blocker)
		}
		v.JobManager, v.Fault = model.Broken, seen.Blocker
	case v.Fault != "" && (job == nil || job.End == "" || job.End == model.EndLost):
	case v.Cluster.Retired || !seen.JobManager.Exists:
		v.JobManager, v.Fault = "", ""
	case len(seen.Processes) > 0:
		v.JobManager, v.Fault = model.Booting, ""
	default:
		v.JobManager, v.Fault = model.Pending, ""
	}

	if flink != nil {
		v.DownSince = time.Time{}
	} else if v.DownSince.IsZero() {
		v.DownSince = t.now
	}
}

// replaced reports that the JobManager which was given the version's job runs no more.
func (t *turn) replaced(v *model.Version) bool {
	return !slices.Contains(t.seen.Cluster(v.Cluster).Processes, v.Job.JobManager)
}

// leftMissing reports a JobManager whose workload was deleted, and which the policy says not to restore.
func (t *turn) leftMissing(v *model.Version) bool {
	s, workload := t.state, t.seen.Cluster(v.Cluster).JobManager
	return t.spec.Recovery.LeaveMissing && (s.Phase == model.Running || s.Phase == model.DeployFailed) && (v.Job == nil || v.Job.Live()) &&
		!v.Cluster.Retired && !v.Cluster.Borrowed() && (!workload.Exists || workload.Terminating)
}

func (t *turn) stallOnMissing() verdict {
	return *stall(model.StallClusterNotReady, "the JobManager's Deployment is gone, and the manifest says not to restore it",
		fmt.Sprintf("Set a new %s to deploy again", t.spec.Fields.Restart))
}
