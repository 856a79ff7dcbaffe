package children

import (
	"math"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func TestRoomInQuotas(t *testing.T) {
	amounts := func(cpu, memory string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)}
	}
	container := corev1.Container{Resources: corev1.ResourceRequirements{Requests: amounts("250m", "1Gi"), Limits: amounts("1", "1Gi")}}
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{container, container}}}
	quota := func(name corev1.ResourceName, used, hard string, scopes ...corev1.ResourceQuotaScope) *corev1.ResourceQuota {
		return &corev1.ResourceQuota{Spec: corev1.ResourceQuotaSpec{Scopes: scopes}, Status: corev1.ResourceQuotaStatus{
			Used: corev1.ResourceList{name: resource.MustParse(used)}, Hard: corev1.ResourceList{name: resource.MustParse(hard)},
		}}
	}
	for name, c := range map[string]struct {
		quotas []*corev1.ResourceQuota
		want   int64
	}{
		"pods":                  {[]*corev1.ResourceQuota{quota("pods", "2", "5")}, 3},
		"requests":              {[]*corev1.ResourceQuota{quota("cpu", "1", "3.4")}, 4},
		"the tightest":          {[]*corev1.ResourceQuota{quota("requests.memory", "2Gi", "20Gi"), quota("limits.cpu", "2", "7")}, 2},
		"one that is exceeded":  {[]*corev1.ResourceQuota{quota("count/pods", "9", "5")}, 0},
		"one for other objects": {[]*corev1.ResourceQuota{quota("services", "5", "5")}, math.MaxInt64},
		"one for other pods":    {[]*corev1.ResourceQuota{quota("pods", "5", "5", corev1.ResourceQuotaScopeBestEffort)}, math.MaxInt64},
	} {
		if got := roomFor(pod, c.quotas); got != c.want {
			t.Errorf("%s: room for %d, want %d", name, got, c.want)
		}
	}
}
