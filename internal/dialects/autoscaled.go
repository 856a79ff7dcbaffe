package dialects

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// addAutoscaled lays what the autoscaler has chosen for a cluster over its settings.
// It depends on the cluster alone, because the autoscaler's keys are no part of the revision that the settings come from.
func addAutoscaled(s flinkconf.Settings, chosen model.Autoscaled, v flinkconf.Version) {
	if chosen.Vertices == "" {
		return
	}
	own, _ := s.Map(flinkconf.VertexOverridesKey) // Flink would not have started with a map that cannot be read.
	sizes := chosen.Vertices.Map()
	for id, text := range own {
		if size, err := strconv.ParseInt(text, 10, 32); err == nil && sizes[id] == 0 {
			sizes[id] = int32(size)
		}
	}
	s.DeleteMap(flinkconf.VertexOverridesKey)
	s[flinkconf.VertexOverridesKey] = string(model.VerticesOf(sizes))
	if v >= flinkconf.Flink2_0 && s.First(flinkconf.SchedulerKey) == "" {
		s[flinkconf.SchedulerKey] = "adaptive"
	}
	if chosen.Memory.Process > 0 {
		s.SetTaskManagerMemory(flinkconf.TaskManagerMemory(chosen.Memory.TaskManagerMemory))
	}
}

// withTunedMemory has the TaskManagers' container shrink in proportion to a process whose memory is tuned.
func withTunedMemory(layoutOf func(model.Cluster) model.Layout) func(model.Cluster) model.Layout {
	return func(c model.Cluster) model.Layout {
		layout, tuned := layoutOf(c), c.Autoscaled.Memory
		if tuned.Process == 0 {
			return layout
		}
		pod := &layout.TaskManagers.Pod
		pod.Template = *pod.Template.DeepCopy()
		resources := pod.Template.Spec.Containers[0].Resources
		for _, list := range []corev1.ResourceList{resources.Requests, resources.Limits} {
			if amount, set := list[corev1.ResourceMemory]; set {
				mebibytes := int64(float64(amount.Value()) / float64(tuned.From.Process) * float64(tuned.Process/flinkconf.Mebibyte))
				list[corev1.ResourceMemory] = *resource.NewQuantity(mebibytes*flinkconf.Mebibyte, resource.BinarySI)
			}
		}
		return layout
	}
}
