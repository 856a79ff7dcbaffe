package flinkcluster

import (
	"cmp"
	"maps"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/model"
)

const podGroupAnnotation = "scheduling.k8s.io/group-name"

func (c *cluster) auxiliaryObjects() []model.AuxiliaryObject {
	var all []model.AuxiliaryObject
	if c.PodDisruptionBudget != nil {
		budget := c.PodDisruptionBudget.DeepCopy()
		budget.Selector = cmp.Or(budget.Selector, &metav1.LabelSelector{})
		budget.Selector.MatchLabels = labels.Merge(budget.Selector.MatchLabels, c.commonLabels())
		all = append(all, auxiliaryObject(c, model.DisruptionBudget, budget))
	}
	if scaler := c.TaskManager.HorizontalPodAutoscaler; scaler != nil {
		all = append(all, auxiliaryObject(c, model.PodAutoscaler, autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: GroupVersion.String(), Kind: Kind, Name: c.owner.Name},
			MinReplicas:    scaler.MinReplicas, MaxReplicas: scaler.MaxReplicas, Metrics: scaler.Metrics, Behavior: scaler.Behavior,
		}))
	}
	if c.BatchScheduler != nil {
		all = append(all, auxiliaryObject(c, model.PodGroup, c.podGroup()))
	}
	return all
}

func auxiliaryObject[T any](c *cluster, kind string, spec T) model.AuxiliaryObject {
	return model.AuxiliaryObject{Kind: kind, Name: c.auxiliaryName(), Labels: c.commonLabels(), Spec: dialects.Encode(spec)}
}

// podGroupSpec is what Sluice uses of Volcano's.
type podGroupSpec struct {
	MinMember         int64               `json:"minMember"`
	MinResources      corev1.ResourceList `json:"minResources,omitempty"`
	Queue             string              `json:"queue,omitempty"`
	PriorityClassName string              `json:"priorityClassName,omitempty"`
}

// podGroup leaves out the submitter, which comes only once the others run.
func (c *cluster) podGroup() podGroupSpec {
	taskManagers := int64(c.taskManagers())
	group := podGroupSpec{
		MinMember: 1 + taskManagers, MinResources: corev1.ResourceList{},
		Queue: c.BatchScheduler.Queue, PriorityClassName: c.BatchScheduler.PriorityClassName,
	}
	group.reserve(c.jobManager(), 1)
	group.reserve(c.taskManager(), taskManagers)
	return group
}

func (g *podGroupSpec) reserve(r role, pods int64) {
	for _, container := range append([]corev1.Container{{Resources: r.Resources}}, r.Sidecars...) {
		// A limit stands in for a request that is not given.
		requests := corev1.ResourceList{}
		maps.Copy(requests, container.Resources.Limits)
		maps.Copy(requests, container.Resources.Requests)
		for name, amount := range requests {
			sum := amount.DeepCopy()
			sum.Mul(pods)
			sum.Add(g.MinResources[name])
			g.MinResources[name] = sum
		}
	}
}
