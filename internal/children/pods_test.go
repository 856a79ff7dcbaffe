package children

import (
	"context"
	"errors"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/render"
)

// podWrites refuses each creation with the message, and records what it was asked.
type podWrites struct {
	kube.Objects[*corev1.Pod]
	refusal          string
	created, deleted []*corev1.Pod
}

func (w *podWrites) Create(_ context.Context, pod *corev1.Pod) (*corev1.Pod, error) {
	w.created = append(w.created, pod.DeepCopy())
	return nil, apierrors.NewForbidden(corev1.Resource("pods"), pod.Name, errors.New(w.refusal))
}

func (w *podWrites) Delete(_ context.Context, pod *corev1.Pod) error {
	w.deleted = append(w.deleted, pod)
	return nil
}

func TestOnlyAPodThatHasEndedLosesItsGracePeriod(t *testing.T) {
	pod := func(name string, phase corev1.PodPhase, grace *int64) *corev1.Pod {
		pod := runningPod(render.RoleTaskManager, name, "")
		pod.Status.Phase, pod.DeletionGracePeriodSeconds = phase, grace
		return pod
	}
	ended := pod("ended", corev1.PodFailed, ptr.To[int64](30))
	writes := &podWrites{}
	set := Set{api: kube.API{Pods: writes}, pods: []*corev1.Pod{
		ended, pod("ending", corev1.PodRunning, ptr.To[int64](30)), pod("not deleted", corev1.PodFailed, nil), pod("held by a finalizer", corev1.PodFailed, ptr.To[int64](0)),
	}}
	if err := set.removeEndedPods(t.Context(), firstCluster); err != nil || !slices.Equal(writes.deleted, []*corev1.Pod{ended}) {
		t.Errorf("deleted %v: %v", writes.deleted, err)
	}
}

func TestAStoragePodAsksForTheJobManagersResourcesOnlyIfALimitRangeRefusesIt(t *testing.T) {
	asking := func(memory string) corev1.PodSpec {
		return corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(memory)}}}}}
	}
	var cluster render.Cluster
	cluster.Layout.SearchPod.Template.Spec = asking("2Gi")
	for refusal, want := range map[string][]string{
		"minimum memory usage per Container is 1Gi": {"256Mi", "2Gi"},
		"exceeded quota: team":                      {"256Mi"},
	} {
		writes := &podWrites{refusal: refusal}
		set := Set{api: kube.API{Pods: writes}}
		err := set.createStoragePod(t.Context(), cluster, &corev1.Pod{Spec: asking("256Mi")}, nil)
		var got []string
		for _, pod := range writes.created {
			got = append(got, pod.Spec.Containers[0].Resources.Requests.Memory().String())
		}
		if !apierrors.IsForbidden(err) || !slices.Equal(got, want) {
			t.Errorf("%s: asked for %v, want %v: %v", refusal, got, want, err)
		}
	}
}
