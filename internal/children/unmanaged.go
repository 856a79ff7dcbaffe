package children

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// Unmanaged names the objects that could be running a job under this resource's name. It is for a resource without a state.
// Sluice has started nothing for such a resource, so whatever exists was created by someone else.
func (s *Set) Unmanaged(ctx context.Context) ([]string, error) {
	related := labels.Set(s.spec.ChildLabels)
	if len(related) == 0 {
		return nil, nil
	}
	if _, invalid := related.AsValidatedSelector(); invalid != nil {
		related = s.nameLabels // A name that is not a valid label value cannot be on any object.
	}
	workloads, err := s.api.Deployments.List(ctx, s.owner.Namespace, related)
	if err != nil {
		return nil, fmt.Errorf("listing Deployments: %w", err)
	}
	if len(workloads) > 0 {
		return names("Deployment", workloads), nil
	}
	if s.spec.StatefulSets {
		sets, err := s.api.StatefulSets.List(ctx, s.owner.Namespace, related)
		if err != nil || len(sets) > 0 {
			return names("StatefulSet", sets), err
		}
	}

	pods, err := s.api.Pods.List(ctx, s.owner.Namespace, related)
	if err != nil {
		return nil, fmt.Errorf("listing pods: %w", err)
	}
	// A TaskManager keeps working for a while without its JobManager, and may lack the JobManager's labels.
	named, err := s.api.Pods.List(ctx, s.owner.Namespace, s.nameLabels)
	if err != nil {
		return nil, fmt.Errorf("listing pods: %w", err)
	}
	pods = append(pods, slices.DeleteFunc(named, func(pod *corev1.Pod) bool { return related.AsSelector().Matches(labels.Set(pod.Labels)) })...)
	unmanaged := names("pod", slices.DeleteFunc(pods, func(pod *corev1.Pod) bool {
		return kube.PodEnded(pod) || slices.Contains(outsideClusters, pod.Labels[render.RoleLabel])
	}))
	if intent := s.spec.Intent; intent.HighAvailability && intent.Invalid == "" {
		for _, namedByID := range slices.Compact([]bool{false, intent.NamedByID}) {
			data, err := s.readHAData(ctx, model.Cluster{ID: intent.Revision, NamedByID: namedByID})
			if err != nil {
				return nil, err
			}
			unmanaged = append(unmanaged, names("ConfigMap", data)...)
		}
	}
	return unmanaged, nil
}

func names[T metav1.Object](kind string, objects []T) []string {
	const most = 4
	var named []string
	for _, object := range objects[:min(len(objects), most)] {
		named = append(named, kind+" "+object.GetName())
	}
	return named
}
