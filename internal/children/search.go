package children

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/search"
)

// observeSearch uses the state of the container, since an injected sidecar keeps the pod running.
func observeSearch(pod *corev1.Pod, now time.Time) model.ObservedSearch {
	var seen model.ObservedSearch
	switch exit := FlinkContainer(pod).State.Terminated; {
	case exit != nil:
		var err error
		if seen, err = search.Parse(exit.Message, flinkMounts(pod).OnSharedVolume); err != nil {
			seen.Problem = fmt.Sprintf("%v (%s)", err, describeExit(exit))
		}
		seen.Done = true
	case kube.PodEnded(pod):
		seen.Done, seen.Problem = true, "the pod to search with did not run: "+pod.Status.Reason
	default:
		seen.Problem, _ = podBlocker(pod, now)
		seen.Pending = FlinkContainer(pod).State.Running == nil
	}
	seen.ID = pod.Labels[render.SearchLabel]
	return seen
}

// Search starts the pod that looks for a job's newest state.
func (s *Set) Search(ctx context.Context, c render.Cluster, id string, request search.Request) error {
	wanted, secret := c.Search(id, request)
	return kube.IgnoreAlreadyExists(s.createStoragePod(ctx, c, wanted, secret))
}

// createStoragePod creates a pod and its Secret. It can be repeated, since a crash or a lost reply may leave the pod without the Secret.
func (s *Set) createStoragePod(ctx context.Context, c render.Cluster, wanted *corev1.Pod, secret *corev1.Secret) error {
	if i := slices.IndexFunc(s.pods, func(pod *corev1.Pod) bool { return pod.Name == wanted.Name }); i >= 0 {
		return s.createSecret(ctx, secret, "Pod", s.pods[i])
	}
	pod, err := s.api.Pods.Create(ctx, wanted)
	if apierrors.IsForbidden(err) && !model.ExceedsQuota(err.Error()) {
		// A LimitRange may refuse the pod's small requests, but it has admitted the JobManager's.
		wanted.Spec.Containers[0].Resources = c.Layout.SearchPod.Template.Spec.Containers[0].Resources
		pod, err = s.api.Pods.Create(ctx, wanted)
	}
	if err != nil {
		return err
	}
	// The pod is created first, because it owns the Secret. Without the Secret it would wait for ever, so it is deleted again.
	// A Secret that exists already is that of an earlier pod, and is about to be garbage-collected.
	if err = s.createSecret(ctx, secret, "Pod", pod); err != nil {
		return errors.Join(err, s.removeStoragePod(ctx, pod))
	}
	return nil
}

// rereadStoragePod returns no pod if it is gone. It lists, since Sluice has no RBAC permission to get a pod.
func (s *Set) rereadStoragePod(ctx context.Context, pod *corev1.Pod) ([]*corev1.Pod, error) {
	return s.api.Pods.List(ctx, pod.Namespace, labels.Merge(s.nameLabels, labels.Set{render.SearchLabel: pod.Labels[render.SearchLabel]}))
}

// removeStoragePod reads the pod again, since the scheduler has changed it by now.
func (s *Set) removeStoragePod(ctx context.Context, pod *corev1.Pod) error {
	pods, err := s.rereadStoragePod(ctx, pod)
	if err != nil {
		return err
	}
	return remove(ctx, s.api.Pods, pods)
}

// DeleteSearchPod deletes the pod that [Set.Search] or [Set.Preflight] has started.
func (s *Set) DeleteSearchPod(ctx context.Context, id string) error {
	return remove(ctx, s.api.Pods, s.searchPods(id))
}

func (s *Set) searchPods(id string) []*corev1.Pod {
	return append(withLabel(s.pods, render.RoleSearch, render.SearchLabel, id), withLabel(s.pods, render.RolePreflight, render.SearchLabel, id)...)
}
