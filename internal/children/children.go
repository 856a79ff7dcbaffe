// Package children reads and changes the Kubernetes objects that belong to one resource.
//
// Every change is conditional on what was read, or creates something that does
// nothing yet. So a worker may pause between reading and changing for as long as it likes.
package children

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// Set is a resource's children as one step found them.
type Set struct {
	// Orphans reports that an earlier resource of the same name has children too.
	Orphans bool

	api    kube.API
	family labels.Set
	owner  *kube.Resource
	spec   *model.Spec

	workloads []*appsv1.Deployment
	pods      []*corev1.Pod
	services  []*corev1.Service
	ingresses []*networkingv1.Ingress
	// haData is by incarnation, for the retired clusters.
	haData map[int][]*corev1.ConfigMap
}

// Read lists the children. Each kind is read after the one that can make more of
// it, so that an absence is final: workloads, then their pods, then what pods write.
func Read(ctx context.Context, api kube.API, owner *kube.Resource, spec *model.Spec, retired []model.Cluster) (*Set, error) {
	s := &Set{api: api, family: render.Family(owner.Ref()), owner: owner, spec: spec, haData: map[int][]*corev1.ConfigMap{}}
	var err error
	if s.workloads, err = listOwn(ctx, s, api.Deployments); err != nil {
		return nil, fmt.Errorf("listing Deployments: %w", err)
	}
	if s.pods, err = listOwn(ctx, s, api.Pods); err != nil {
		return nil, fmt.Errorf("listing pods: %w", err)
	}
	if s.services, err = listOwn(ctx, s, api.Services); err != nil {
		return nil, fmt.Errorf("listing Services: %w", err)
	}
	if spec.Host("") != "" {
		if s.ingresses, err = listOwn(ctx, s, api.Ingresses); err != nil {
			return nil, fmt.Errorf("listing Ingresses: %w", err)
		}
	}
	for _, c := range retired {
		if !c.HighAvailability {
			continue
		}
		data, err := s.readHAData(ctx, c)
		if err != nil {
			return nil, err
		}
		s.haData[c.Incarnation] = slices.DeleteFunc(data, s.predatesOwner)
	}
	return s, nil
}

func listOwn[T metav1.Object](ctx context.Context, s *Set, client kube.Objects[T]) ([]T, error) {
	family, err := client.List(ctx, s.owner.Namespace, s.family)
	own := slices.DeleteFunc(family, func(child T) bool { return child.GetLabels()[render.UIDLabel] != string(s.owner.UID) })
	s.Orphans = s.Orphans || len(own) < len(family)
	return own, err
}

func (s *Set) readHAData(ctx context.Context, c model.Cluster) ([]*corev1.ConfigMap, error) {
	data, err := s.api.ConfigMaps.List(ctx, s.owner.Namespace, labels.Set{"app": s.spec.HAIdentity(c), "type": "flink-native-kubernetes"})
	if err != nil {
		return nil, fmt.Errorf("listing the HA data of cluster %s: %w", c.ID, err)
	}
	return data, nil
}

// predatesOwner reports HA data that an earlier resource of this name left behind.
func (s *Set) predatesOwner(data *corev1.ConfigMap) bool {
	return data.CreationTimestamp.Before(&s.owner.CreationTimestamp)
}

// of returns the children that belong to a cluster and have one of the roles.
func of[T metav1.Object](children []T, c model.Cluster, roles ...string) []T {
	var found []T
	for _, child := range children {
		marks := child.GetLabels()
		if slices.Contains(roles, marks[render.RoleLabel]) && marks[render.ClusterLabel] == c.ID && render.IncarnationOf(child) == c.Incarnation {
			found = append(found, child)
		}
	}
	return found
}

// labelled returns the children that have a role and a label's value.
func labelled[T metav1.Object](children []T, role, label, value string) []T {
	var found []T
	for _, child := range children {
		if marks := child.GetLabels(); marks[render.RoleLabel] == role && marks[label] == value {
			found = append(found, child)
		}
	}
	return found
}

func remove[T metav1.Object](ctx context.Context, client kube.Objects[T], children []T) error {
	for _, child := range children {
		if child.GetDeletionTimestamp() != nil {
			continue
		}
		if err := kube.IgnoreOvertaken(client.Delete(ctx, child)); err != nil {
			return err
		}
	}
	return nil
}
