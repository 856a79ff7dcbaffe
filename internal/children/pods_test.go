package children

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
	ended := pod("ended", corev1.PodFailed, new(int64(30)))
	writes := &podWrites{}
	set := Set{api: kube.API{Pods: writes}, pods: []*corev1.Pod{
		ended, pod("ending", corev1.PodRunning, new(int64(30))), pod("not deleted", corev1.PodFailed, nil), pod("held by a finalizer", corev1.PodFailed, new(int64(0))),
	}}
	if err := set.removeEndedPods(t.Context(), firstCluster); err != nil || !slices.Equal(writes.deleted, []*corev1.Pod{ended}) {
		t.Errorf("deleted %v: %v", writes.deleted, err)
	}
}

type secretWrites struct {
	kube.Secrets
	created []*corev1.Secret
}

func (w *secretWrites) Create(_ context.Context, secret *corev1.Secret) (*corev1.Secret, error) {
	w.created = append(w.created, secret)
	return secret, nil
}

func TestAStoragePodThatExistsGetsItsSecret(t *testing.T) {
	pod, secrets := runningPod(render.RoleSearch, "search", ""), secretWrites{}
	pod.UID = "first"
	set := Set{api: kube.API{Secrets: &secrets}, pods: []*corev1.Pod{pod}}
	err := set.createStoragePod(t.Context(), render.Cluster{}, runningPod(render.RoleSearch, "search", ""), &corev1.Secret{})
	if err != nil || len(secrets.created) != 1 || secrets.created[0].OwnerReferences[0].UID != pod.UID {
		t.Errorf("created %v: %v", secrets.created, err)
	}
}

func TestAMissingConfigMapIsNotTakenForAMissingSecret(t *testing.T) {
	pod := runningPod(render.RoleJobManager, "jm", "")
	pod.Annotations[render.SecretAnnotation], pod.Annotations[render.ConfigMapsAnnotation] = "settings", "1"
	pod.Status.ContainerStatuses[0].State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}}
	set := Set{pods: []*corev1.Pod{pod}}
	if !set.AwaitsSecret(firstCluster, time.Unix(1000, 0)) {
		t.Error("the pod's wait is not put down to its Secret")
	}
	set.workloads = []workload{deployment(nil, &appsv1.Deployment{ObjectMeta: pod.ObjectMeta, Spec: appsv1.DeploymentSpec{Replicas: new(int32(1)), Selector: &metav1.LabelSelector{}}})}
	if set.AwaitsSecret(firstCluster, time.Unix(1000, 0)) {
		t.Error("the pod's wait is put down to its Secret, though its ConfigMap is missing")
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
