package children

import (
	"context"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// MostTaskManagers returns how many TaskManagers the namespace's ResourceQuotas let a cluster have, or zero if no limit is known.
func (s *Set) MostTaskManagers(ctx context.Context, c model.Cluster) int32 {
	pods := slices.DeleteFunc(of(s.pods, c, render.RoleTaskManager), kube.PodEnded)
	if len(pods) == 0 || s.api.Quotas == nil {
		return 0
	}
	quotas, _ := s.api.Quotas.List(ctx, pods[0].Namespace, nil) // A step that meets a quota is cut down later.
	if more := roomFor(pods[0], quotas); more < math.MaxInt16 {
		return int32(len(pods)) + int32(more)
	}
	return 0
}

// roomFor returns how many more such pods the quotas admit. It passes over a quota with scopes, which may not apply to the pod.
func roomFor(pod *corev1.Pod, quotas []*corev1.ResourceQuota) int64 {
	each := corev1.ResourceList{corev1.ResourcePods: resource.MustParse("1"), "count/pods": resource.MustParse("1")}
	for name, amount := range resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}) {
		each[name], each["requests."+name] = amount, amount
	}
	for name, amount := range resourcehelper.PodLimits(pod, resourcehelper.PodResourcesOptions{}) {
		each["limits."+name] = amount
	}
	more := int64(math.MaxInt64)
	for _, quota := range quotas {
		if len(quota.Spec.Scopes) > 0 || quota.Spec.ScopeSelector != nil {
			continue
		}
		for name, hard := range quota.Status.Hard {
			if needed, used := each[name], quota.Status.Used[name]; !needed.IsZero() {
				more = min(more, max(hard.MilliValue()-used.MilliValue(), 0)/needed.MilliValue())
			}
		}
	}
	return more
}
