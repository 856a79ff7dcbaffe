package children

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// ClusterSecrets lists the user's Secrets in a cluster's pods.
func (s *Set) ClusterSecrets(c model.Cluster, now time.Time) []kube.SecretUse {
	return UserSecrets(of(s.pods, c, render.RoleJobManager, render.RoleTaskManager, render.RoleSubmitter), now)
}

// SearchPodSecrets lists the user's Secrets in the pod that [Set.Search] or [Set.Preflight] has started.
func (s *Set) SearchPodSecrets(id string, now time.Time) []kube.SecretUse {
	return UserSecrets(s.searchPods(id), now)
}

// JobManagerStart returns how far back the failures reach that a cluster's JobManagers remember. It is zero if none has started.
func (s *Set) JobManagerStart(c model.Cluster, now time.Time) (first time.Time) {
	for _, pod := range of(s.pods, c, render.RoleJobManager) {
		first = earlier(first, startOf(pod, now))
	}
	return first
}

// UserSecrets lists the Secrets of pods, except those that Sluice has made.
func UserSecrets(pods []*corev1.Pod, now time.Time) (uses []kube.SecretUse) {
	for _, pod := range pods {
		madeBySluice := func(use kube.SecretUse) bool { return use.Name == pod.Annotations[render.SecretAnnotation] }
		uses = append(uses, slices.DeleteFunc(kube.SecretsOf(&pod.Spec, startOf(pod, now)), madeBySluice)...)
	}
	return uses
}

// startOf returns the start of the oldest process that Sluice may quote: Flink's, or one that has just crashed.
// The pod's own start would not do, since a pod waits for a Secret that is created after it.
func startOf(pod *corev1.Pod, now time.Time) (first time.Time) {
	switch flink := FlinkContainer(pod).State; {
	case flink.Running != nil:
		first = flink.Running.StartedAt.Time
	case flink.Terminated != nil:
		first = flink.Terminated.StartedAt.Time
	}
	for _, container := range containersOf(pod) {
		if exit := recentCrashOf(container, now); exit != nil {
			first = earlier(first, exit.StartedAt.Time)
		}
	}
	return first
}

// earlier takes a zero time for none.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
