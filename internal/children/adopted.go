package children

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/render"
)

// An adopted object gets Sluice's labels and annotations on its own metadata, and never in a pod template, since that would restart the pods.
// So the pods of an adopted workload start without them. Sluice finds those pods by the workload's selector, and labels them afterwards.

func isLabelled[T metav1.Object](child T) bool {
	return child.GetLabels()[render.ApplicationLabel] != ""
}

type copyable[T any] interface {
	metav1.Object
	DeepCopy() T
}

// adopt returns an object as it will be with Sluice's labels and annotations, and queues the write that adds them.
func adopt[T copyable[T]](s *Set, client kube.Objects[T], seen T, metadata metav1.ObjectMeta) T {
	changed := seen.DeepCopy()
	addMetadata(changed, metadata)
	s.pendingLabels = append(s.pendingLabels, func(ctx context.Context) error {
		// The owners are the same as for Sluice's own objects: the stable Service outlives every cluster, and a cluster survives a foreground
		// deletion.
		switch owned, stable := ownedBy(seen, s.owner.UID), metadata.Labels[render.RoleLabel] == render.RoleStableService; {
		case stable && !owned:
			owner := s.owner.Controller()
			owner.Controller = nil
			changed.SetOwnerReferences(append(changed.GetOwnerReferences(), owner))
		case !stable && owned:
			anchor, err := s.Anchor(ctx)
			if err != nil {
				return err
			}
			changed.SetOwnerReferences(append(changed.GetOwnerReferences(), anchor))
		}
		return client.Update(ctx, seen, changed)
	})
	return changed
}

// AdoptResource queues the write that labels an object whose kind has no Go type here.
func (s *Set) AdoptResource(kind kube.Kind, seen *kube.Resource, metadata metav1.ObjectMeta) {
	changed := *seen
	addMetadata(&changed, metadata)
	s.pendingLabels = append(s.pendingLabels, func(ctx context.Context) error { return s.api.Resources.Update(ctx, kind, seen, &changed) })
}

func addMetadata(child metav1.Object, metadata metav1.ObjectMeta) {
	child.SetLabels(labels.Merge(child.GetLabels(), metadata.Labels))
	child.SetAnnotations(labels.Merge(child.GetAnnotations(), metadata.Annotations))
}

// Unlabelled reports whether any adopted object lacks Sluice's labels.
func (s *Set) Unlabelled() bool { return len(s.pendingLabels) > 0 }

// LabelAdopted adds Sluice's labels and annotations to the adopted objects that lack them.
func (s *Set) LabelAdopted(ctx context.Context) error {
	for _, write := range s.pendingLabels {
		if err := kube.IgnoreOvertaken(write(ctx)); err != nil {
			return err
		}
	}
	return nil
}

// readAdoptedPods adds the pods of adopted workloads that have no labels of Sluice's yet.
func (s *Set) readAdoptedPods(ctx context.Context, workloads []workload) error {
	for _, w := range workloads {
		started, adopted := w.GetAnnotations()[render.AdoptedAnnotation]
		if !adopted {
			continue
		}
		selectors := map[string]labels.Set{w.GetLabels()[render.RoleLabel]: w.selector}
		if native, err := labels.ConvertSelectorToLabelsMap(started); err == nil && len(native) > 0 {
			selectors[render.RoleTaskManager] = native
		}
		for _, role := range slices.Sorted(maps.Keys(selectors)) {
			if err := s.readPodsOf(ctx, w, role, selectors[role]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Set) readPodsOf(ctx context.Context, w workload, role string, selector labels.Set) error {
	if len(selector) == 0 {
		return nil
	}
	pods, err := s.api.Pods.List(ctx, s.owner.Namespace, selector)
	if err != nil {
		return fmt.Errorf("listing the pods of %s: %w", w.GetName(), err)
	}
	for _, pod := range pods {
		switch {
		case slices.ContainsFunc(s.pods, func(known *corev1.Pod) bool { return known.UID == pod.UID }):
		case !isLabelled(pod):
			s.pods = append(s.pods, adopt(s, s.api.Pods, pod, render.AdoptedPodMeta(w, role)))
		case pod.Labels[render.UIDLabel] == string(s.owner.UID):
			s.pods = append(s.pods, pod) // The pod was labelled between the two lists.
		}
	}
	return nil
}

// applyAdopted is all that [Set.ApplyCluster] does to an adopted cluster: it restores the Service that TaskManagers register through, and resizes.
func (s *Set) applyAdopted(ctx context.Context, c render.Cluster, serving string, taskManagers int32) error {
	if jobManagers := of(s.workloads, c.Cluster, render.RoleJobManager); len(jobManagers) > 0 && len(of(s.services, c.Cluster, render.RoleService)) == 0 {
		c.Layout.Service.Selector, c.Layout.SharedLabels = jobManagers[0].selector, false
		if err := s.applyService(ctx, c, serving); err != nil {
			return err
		}
	}
	for _, w := range of(s.workloads, c.Cluster, render.RoleTaskManager) {
		if err := w.resize(ctx, labels.Merge(w.GetLabels(), labels.Set{render.RevisionLabel: serving}), taskManagers); err != nil {
			return err
		}
	}
	return nil
}
