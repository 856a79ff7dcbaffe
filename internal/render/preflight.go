package render

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/search"
)

// Preflight returns the pod that checks the cluster's revision before the old job stops, and the Secret that it needs, if any.
func (c Cluster) Preflight(id string, request search.Preflight) (*corev1.Pod, *corev1.Secret) {
	pod, job := c.Layout.Preflight()
	request.Job = job
	pod.Template = *pod.Template.DeepCopy()
	spec := &pod.Template.Spec

	// A downloaded jar needs room, even if the root file system is read-only.
	const scratch = "sluice-scratch"
	spec.Volumes = append(spec.Volumes, corev1.Volume{Name: scratch, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})
	spec.Containers[0].VolumeMounts = append(spec.Containers[0].VolumeMounts, corev1.VolumeMount{Name: scratch, MountPath: search.ScratchFolder})
	for i := range spec.InitContainers {
		spec.InitContainers[i].TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	}
	spec.Containers[0].TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	if slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil }) {
		c.preferNodeOfJobManager(spec)
	}
	return c.storagePod(RolePreflight, id, pod, request, append([]string{"--"}, arguments(pod)...))
}

// preferNodeOfJobManager lets a pod mount a ReadWriteOnce claim that the running JobManager has.
func (c Cluster) preferNodeOfJobManager(spec *corev1.PodSpec) {
	if spec.Affinity == nil {
		spec.Affinity = &corev1.Affinity{}
	}
	if spec.Affinity.PodAffinity == nil {
		spec.Affinity.PodAffinity = &corev1.PodAffinity{}
	}
	terms := &spec.Affinity.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution
	*terms = append(*terms, corev1.WeightedPodAffinityTerm{Weight: 100, PodAffinityTerm: corev1.PodAffinityTerm{
		TopologyKey:   corev1.LabelHostname,
		LabelSelector: &metav1.LabelSelector{MatchLabels: labels.Merge(ApplicationLabels(c.Owner.Ref()), labels.Set{RoleLabel: RoleJobManager})},
	}})
}
