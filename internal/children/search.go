package children

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/search"
)

// observeSearch goes by the container, since an injected sidecar keeps the pod running.
func observeSearch(pod *corev1.Pod, now time.Time) model.ObservedSearch {
	var seen model.ObservedSearch
	switch exit := flinkContainer(pod).State.Terminated; {
	case exit != nil:
		var err error
		if seen, err = search.Parse(exit.Message, func(path string) bool { return outlives(pod, path) }); err != nil {
			seen.Problem = fmt.Sprintf("%v (%s)", err, describeExit(exit))
		}
		seen.Done = true
	case ended(pod):
		seen.Done, seen.Problem = true, "the pod to search with did not run: "+pod.Status.Reason
	default:
		seen.Problem, _ = podBlocker(pod, now)
	}
	seen.ID = pod.Labels[render.SearchLabel]
	return seen
}

// outlives reports whether a path in the pod's Flink container is on a volume that other pods see too.
func outlives(pod *corev1.Pod, path string) bool {
	var innermost corev1.VolumeMount
	for _, container := range pod.Spec.Containers {
		for _, mount := range container.VolumeMounts {
			holds := strings.HasPrefix(path+"/", strings.TrimSuffix(mount.MountPath, "/")+"/")
			if holds && container.Name == pod.Annotations[render.ContainerAnnotation] && len(mount.MountPath) > len(innermost.MountPath) {
				innermost = mount
			}
		}
	}
	return slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
		return v.Name == innermost.Name && v.EmptyDir == nil && v.Ephemeral == nil
	})
}
