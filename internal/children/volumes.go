package children

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/render"
)

// IsLocal reports whether a Flink path is in the pod's own file system, and so is lost with the pod.
func (p Process) IsLocal(url string) bool {
	path, local := strings.CutPrefix(url, "file:")
	return local && !p.mounts.OnSharedVolume("/"+strings.TrimLeft(path, "/"))
}

func flinkMounts(pod *corev1.Pod) kube.Mounts {
	// A pod that has not been adopted yet does not say which container runs Flink.
	return kube.MountsOf(&pod.Spec, pod.Annotations[render.ContainerAnnotation])
}
