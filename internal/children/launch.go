package children

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/launcher"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// Start passes the job to a waiting JobManager in application mode, if that is still the same process.
func (s *Set) Start(ctx context.Context, c render.Cluster, process string, launch render.Launch) error {
	return s.annotateProcess(ctx, c.Cluster, process, labels.Set{render.LaunchOptionsAnnotation: c.LaunchOptions(launch)})
}

// StartLauncher has a waiting JobManager start with the launcher. Given a launch, it also releases the job.
func (s *Set) StartLauncher(ctx context.Context, c render.Cluster, l model.Launcher, slots int32, launch *render.Launch) error {
	annotations := labels.Set{render.LaunchOptionsAnnotation: c.LauncherOptions(l, slots)}
	if launch != nil {
		annotations[render.ReleaseAnnotation] = launcher.Release(launch.Path, launch.AllowUnclaimed)
	}
	return s.annotateProcess(ctx, c.Cluster, l.Process, annotations)
}

func (s *Set) annotateProcess(ctx context.Context, c model.Cluster, process string, annotations labels.Set) error {
	for _, candidate := range append(s.JobManagers(c), s.pendingJobManagers(c)...) {
		if candidate.ID == process {
			return s.annotateOnce(ctx, candidate.Pod, annotations)
		}
	}
	return nil
}

// annotateOnce never changes an annotation that is already set, since the pod may have acted on it.
func (s *Set) annotateOnce(ctx context.Context, pod *corev1.Pod, annotations labels.Set) error {
	changed := *pod
	if changed.Annotations = labels.Merge(annotations, pod.Annotations); len(changed.Annotations) == len(pod.Annotations) {
		return nil
	}
	return kube.IgnoreOvertaken(s.api.Pods.Update(ctx, pod, &changed))
}

// EnableHARecovery lets every JobManager of the cluster, present or future, recover the job from HA data.
func (s *Set) EnableHARecovery(ctx context.Context, c render.Cluster, jobID string) error {
	launch := c.LaunchOptions(render.Launch{JobID: jobID, Path: model.NoHAData})
	for _, config := range of(s.configs, c.Cluster, render.RoleConfig) {
		if config.Name != c.Layout.Config.Name {
			continue
		}
		changed := *config
		changed.Annotations = labels.Merge(config.Annotations, labels.Set{render.JobAnnotation: jobID})
		changed.Data = labels.Merge(config.Data, labels.Set{render.RecoveryOptionsKey: launch})
		if err := s.api.ConfigMaps.Update(ctx, config, &changed); err != nil {
			return kube.IgnoreOvertaken(err)
		}
	}
	// A standby JobManager would otherwise get the options only when the kubelet next syncs the ConfigMap, up to a minute later.
	for _, pod := range of(s.pods, c.Cluster, render.RoleJobManager) {
		if err := s.annotateOnce(ctx, pod, labels.Set{render.LaunchOptionsAnnotation: launch}); err != nil {
			return err
		}
	}
	return nil
}
