package children

import (
	"context"
	"regexp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// noConnection matches the root cause with which Flink's REST client gives up on a JobManager.
// The frames of Flink's own Netty tell it from a connection that main() has failed to make.
var noConnection = regexp.MustCompile(`(?m)^Caused by: \S*(Connect|ConnectTimeout|ConnectionClosed|ConnectionIdle|NoRouteToHost|UnknownHost)Exception\b.*(\n\t.*)*\n\tat org\.apache\.flink\.shaded\.netty4\.`)

// RunSubmitter makes one change towards running the given try: it deletes the Job of an earlier try, creates a suspended Job, or resumes that
// Job.
func (s *Set) RunSubmitter(ctx context.Context, c render.Cluster, try string, launch render.Launch) error {
	seen := of(s.submitters, c.Cluster, render.RoleSubmitter)
	switch {
	case len(seen) == 0:
		return createAnchored(ctx, s, s.api.Jobs, c.Submitter(try, launch))
	case seen[0].Annotations[render.TryAnnotation] != try || seen[0].DeletionTimestamp != nil:
		return remove(ctx, s.api.Jobs, seen)
	}
	changed := *seen[0]
	changed.Spec.Suspend = new(false)
	return kube.IgnoreOvertaken(s.api.Jobs.Update(ctx, seen[0], &changed))
}

// submitter uses the state of the container where it can, since an injected sidecar keeps the pod running.
func (s *Set) submitter(c model.Cluster, now time.Time) *model.ObservedSubmitter {
	jobs, pods := of(s.submitters, c, render.RoleSubmitter), of(s.pods, c, render.RoleSubmitter)
	if len(jobs) == 0 {
		if slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return !kube.PodEnded(pod) }) {
			return &model.ObservedSubmitter{}
		}
		return nil
	}

	job := jobs[0]
	seen := &model.ObservedSubmitter{
		ID: job.Annotations[render.TryAnnotation], Started: job.Spec.Suspend == nil || !*job.Spec.Suspend,
		Ended: slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
			return (c.Type == batchv1.JobFailed || c.Type == batchv1.JobComplete) && c.Status == corev1.ConditionTrue
		}),
	}
	for _, pod := range pods {
		if pod.Annotations[render.TryAnnotation] != seen.ID {
			continue
		}
		seen.Problem, _ = podBlocker(pod, now)
		// The exit code of a pod that is being deleted only reflects the signal, so it is ignored.
		if last := lastToEnd(pod); last != nil && pod.DeletionTimestamp == nil {
			exit := last.State.Terminated
			seen.Ended, seen.ExitCode, seen.Problem = true, &exit.ExitCode, describeEnd(last.Name, exit)
			seen.Unreachable = exit.ExitCode != 0 && noConnection.MatchString(exit.Message)
		}
	}
	return seen
}

// lastToEnd returns the container whose end has ended the pod's work, or nil.
func lastToEnd(pod *corev1.Pod) *corev1.ContainerStatus {
	if flink := FlinkContainer(pod); flink.State.Terminated != nil {
		return &flink
	}
	for _, init := range pod.Status.InitContainerStatuses {
		if exit := init.State.Terminated; exit != nil && exit.ExitCode != 0 && kube.PodEnded(pod) {
			return &init
		}
	}
	return nil
}
