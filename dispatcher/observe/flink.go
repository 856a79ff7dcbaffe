package observe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/children"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// FlinkTimeout bounds all queries to one JobManager in a step, and each quick effect on Flink.
const FlinkTimeout = 5 * time.Second

// JobManager is a JobManager process that has answered in this step.
type JobManager struct {
	*flinkclient.Client
	Process string
	// Recheck fails if a job must no longer be submitted to the process.
	Recheck func(ctx context.Context, process string) error
	// IsLocal is [children.Process.IsLocal].
	IsLocal func(path string) bool
}

// ObserveFlink asks one of the cluster's JobManagers about the versions that use the cluster, and adds the answer to seen.
func (o *Observer) ObserveFlink(
	ctx context.Context, seen *model.ObservedCluster, versions []*model.Version,
	processes []children.Process, recheck func(context.Context, string) error, now time.Time,
) {
	// With HA, any JobManager can answer for the leader. The JobManager that was given the job is asked first.
	if i := slices.IndexFunc(processes, func(p children.Process) bool {
		return slices.ContainsFunc(versions, func(v *model.Version) bool {
			return v.Job.Live() && v.Job.JobManager == p.ID || v.Preflight.Process == p.ID || v.Launcher.Process == p.ID
		})
	}); i > 0 {
		processes[0], processes[i] = processes[i], processes[0]
	}

	if o.StandIn != nil && len(processes) > 0 {
		defer o.StandIn()()
	}
	const maxAsked = 2
	for _, process := range processes[:min(len(processes), maxAsked)] {
		client := o.Flink(process.Pod, process.RESTPort)
		flink, err := o.askJobManager(ctx, client, versions, seen.Submitter, now)
		if err == nil {
			flink.Process = process.ID
			for _, job := range flink.Jobs {
				if job.Checkpoints != nil {
					job.Checkpoints.InPod = process.IsLocal(job.Checkpoints.Latest.Path)
				}
			}
			seen.Flink, seen.Unreachable, o.JobManagers[seen.Incarnation] = flink, "", JobManager{client, process.ID, recheck, process.IsLocal}
			return
		}
		seen.Unreachable = cmp.Or(describeUnreachable(err), describeMesh(process.Pod, err))
	}
}

// askJobManager fails only if the jobs cannot be listed. If any other query fails, its result stays unknown.
func (o *Observer) askJobManager(
	ctx context.Context, client *flinkclient.Client, versions []*model.Version, submitter *model.ObservedSubmitter, now time.Time,
) (*model.ObservedFlink, error) {
	ctx, cancel := context.WithTimeout(ctx, FlinkTimeout)
	defer cancel()
	jobs, err := client.Jobs(ctx)
	if err != nil {
		return nil, err
	}
	flink, first := &model.ObservedFlink{}, versions[0]
	for _, job := range jobs {
		if first.Cluster.OnSessionCluster() && (first.Job == nil || job.ID != first.Job.ID) && !o.State.HasAbandoned(job.ID) {
			continue
		}
		flink.Jobs = append(flink.Jobs, model.ObservedJob{
			ID: job.ID, Name: fmt.Sprintf("%.200s", job.Name), Status: model.JobStatus(job.State), StartedAt: job.StartTime, ChangedAt: job.ModifiedTime,
			Tasks: model.Tasks{
				Total: job.Tasks.Total, Running: job.Tasks.Running, Finished: job.Tasks.Finished,
				Waiting: job.Tasks.Created + job.Tasks.Scheduled,
			},
		})
	}
	for _, v := range versions {
		if err := confirmUnlisted(ctx, client, flink, o.expectedJobs(v, submitter, now)); err != nil {
			return nil, err
		}
	}
	switch job := first.Job; {
	case !first.Cluster.OnSessionCluster():
		askAboutTaskManagers(ctx, client, flink, now)
		askAboutBuild(ctx, client, first, flink)
	case !job.Launched():
		jars, _ := client.Jars(ctx) // The upload would meet the same failure, and report it.
		flink.JarUploaded = slices.ContainsFunc(jars, func(jar flinkclient.Jar) bool { return jar.Name == o.JarName(first.Revision) })
	case job.TasksMayLinger, !job.HasFinalStatistics && (job.StopAsked || flink.Job(job.ID) != nil && flink.Job(job.ID).Status.Terminal()):
		askAboutTaskManagers(ctx, client, flink, now)
		flink.Capacity = nil // The capacity belongs in the status of the session cluster.
	}

	for _, v := range versions {
		if preflight := flink.Job(v.Preflight.ID); preflight != nil && preflight.Status == model.JobFailed {
			askAboutFailures(ctx, client, preflight, time.Time{})
		}
		for i, job := range flink.Jobs {
			if v.Job == nil && job.Name == model.WarmUpJob && job.Status == model.JobFailed {
				askAboutFailures(ctx, client, &flink.Jobs[i], time.Time{})
			}
		}
		if !v.Job.Launched() || v.Job.HasFinalStatistics {
			continue
		}
		// A job that is being initialised has no graph yet, and Flink would cache that answer.
		seen := flink.Job(v.Job.ID)
		if seen == nil || seen.Status == model.JobInitializing || starting(v.Job, seen, now) {
			continue
		}
		o.askAboutJob(ctx, client, v.Job, seen, now)
		if o.Spec.Intent.Recovery.MaxRestarts > 0 && o.State.Phase.Settled() {
			if restarts, known, _ := client.Restarts(ctx, v.Job.ID); known {
				seen.Restarts = &restarts
			}
		}
		seen.Sizes = askAboutSizes(ctx, client, v.Job, seen.Tasks.Total, o.State.Target)
	}
	return flink, nil
}

func askAboutBuild(ctx context.Context, client *flinkclient.Client, v *model.Version, flink *model.ObservedFlink) {
	if v.Build.Version != "" {
		return
	}
	build, err := client.Build(ctx)
	if err != nil {
		return
	}
	// Only the JobManager can tell, since an image may have other settings and another Flink than its manifest says.
	settings, _ := client.Settings(ctx)
	flink.Build = model.Build{
		Version: fmt.Sprintf("%.100s", build.Version), Commit: fmt.Sprintf("%.100s", build.Revision),
		UncachedStatistics: flinkconf.Settings(settings).UncachedStatistics(flinkconf.ParseVersion(build.Version)),
	}
}
