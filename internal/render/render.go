// Package render turns a dialect's layout into Kubernetes objects, and marks them as Sluice's.
package render

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// Meta returns the metadata of a child with the given role.
func Meta(owner *kube.Resource, name, role string) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{
		Name: name, Namespace: owner.Namespace,
		Labels:      labels.Merge(Family(owner.Ref()), labels.Set{RoleLabel: role}),
		Annotations: map[string]string{OwnerAnnotation: owner.Kind + "/" + owner.Name},
	}
	// A manifest that has not been applied has no UID yet.
	if owner.UID != "" {
		meta.Labels[UIDLabel] = string(owner.UID)
		meta.OwnerReferences = []metav1.OwnerReference{owner.Controller()}
	}
	return meta
}

// Anchor returns the second owner of a resource's clusters. A deletion in the
// foreground removes the children that have no other owner at once, before a
// final savepoint can be taken. Nothing owns the anchor; Sluice removes it last.
func Anchor(owner *kube.Resource) *corev1.ConfigMap {
	meta := Meta(owner, owner.Name+"-sluice-"+model.Digest(5, owner.Kind, string(owner.UID)), RoleAnchor)
	meta.OwnerReferences = nil
	return &corev1.ConfigMap{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: meta}
}

// Cluster renders the objects of one cluster.
type Cluster struct {
	Owner *kube.Resource
	model.Cluster
	Layout model.Layout
}

// FirstDeploy returns the objects that make up a resource's first cluster.
func FirstDeploy(owner *kube.Resource, spec *model.Spec) []runtime.Object {
	first := model.Cluster{ID: spec.Intent.Revision, Revision: spec.Intent.Revision, Incarnation: 1}
	if spec.Intent.Rollout == model.BlueGreen {
		first.Colour = model.Green
	}
	c := Cluster{Owner: owner, Cluster: first, Layout: spec.Layout(first)}
	objects := []runtime.Object{c.JobManager(), c.TaskManagers(), c.Service(), c.Route()}
	if ingress := c.Ingress(); ingress != nil {
		objects = append(objects, ingress)
	}
	return objects
}

// JobManager returns the JobManager's workload, at its full size.
func (c Cluster) JobManager() *appsv1.Deployment {
	return c.workload(c.Layout.JobManager, RoleJobManager)
}

// TaskManagers returns the TaskManagers' workload, at its full size.
func (c Cluster) TaskManagers() *appsv1.Deployment {
	return c.workload(c.Layout.TaskManagers, RoleTaskManager)
}

func (c Cluster) workload(w model.Workload, role string) *appsv1.Deployment {
	template := withSettings(w.Pod)
	flink := &template.Spec.Containers[0]
	flink.Args = append(flink.Args, overrides(w.Pod.Settings)...)
	c.markPod(&template, role)
	// A user's label gives way to a mark of the same name, in the selector too.
	selector := map[string]string{}
	for key := range w.Selector {
		selector[key] = template.Labels[key]
	}

	return &appsv1.Deployment{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"},
		ObjectMeta: c.meta(w.Name, role, labels.Merge(w.Labels, c.Serving(c.Revision)), w.Annotations),
		Spec: appsv1.DeploymentSpec{
			Replicas: &w.Replicas,
			Selector: &metav1.LabelSelector{MatchLabels: selector},
			Strategy: appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType},
			Template: template,
		},
	}
}

// Serving returns the labels that say which revision the cluster serves.
func (c Cluster) Serving(revision string) labels.Set {
	return labels.Set{RevisionLabel: revision, c.Layout.RevisionLabel: revision}
}

// Service returns the cluster's own Service.
func (c Cluster) Service() *corev1.Service {
	service := c.service(c.Layout.Service, RoleService, c.Serving(c.Revision))
	// TaskManagers need not wait for the JobManager's readiness probe.
	service.Spec.PublishNotReadyAddresses = true
	return service
}

// Route returns the Service that users address, leading to this cluster.
func (c Cluster) Route() *corev1.Service { return c.service(c.Layout.Route, RoleRoute, nil) }

func (c Cluster) service(s model.Service, role string, more labels.Set) *corev1.Service {
	return &corev1.Service{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Service"},
		ObjectMeta: c.meta(s.Name, role, labels.Merge(s.Labels, more), nil),
		Spec:       corev1.ServiceSpec{Selector: s.Selector, Ports: s.Ports},
	}
}

// Ingress returns the Ingress of the route, or nil if there is to be none.
func (c Cluster) Ingress() *networkingv1.Ingress {
	ingress := c.Layout.Ingress
	if ingress == nil {
		return nil
	}
	backend := networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{
		Name: c.Layout.Route.Name, Port: networkingv1.ServiceBackendPort{Number: c.Layout.RESTPort},
	}}
	return &networkingv1.Ingress{
		TypeMeta:   metav1.TypeMeta{APIVersion: "networking.k8s.io/v1", Kind: "Ingress"},
		ObjectMeta: c.meta(ingress.Name, RoleRoute, ingress.Labels, nil),
		Spec: networkingv1.IngressSpec{Rules: []networkingv1.IngressRule{{
			Host: ingress.Host,
			IngressRuleValue: networkingv1.IngressRuleValue{HTTP: &networkingv1.HTTPIngressRuleValue{
				Paths: []networkingv1.HTTPIngressPath{{PathType: new(networkingv1.PathTypeImplementationSpecific), Backend: backend}},
			}},
		}}},
	}
}

func (c Cluster) markPod(template *corev1.PodTemplateSpec, role string) {
	marks := c.meta("", role, template.Labels, template.Annotations)
	template.Labels, template.Annotations = marks.Labels, marks.Annotations
	template.Annotations[ContainerAnnotation] = template.Spec.Containers[0].Name
	if role == RoleJobManager {
		template.Annotations[RESTPortAnnotation] = strconv.Itoa(int(c.Layout.RESTPort))
	}
}

func (c Cluster) meta(name, role string, ownLabels, ownAnnotations map[string]string) metav1.ObjectMeta {
	meta := Meta(c.Owner, name, role)
	meta.Labels, meta.Annotations = labels.Merge(ownLabels, meta.Labels), labels.Merge(ownAnnotations, meta.Annotations)
	meta.Labels[ClusterLabel], meta.Labels[IncarnationLabel] = c.ID, strconv.Itoa(c.Incarnation)
	if c.Colour != "" {
		meta.Labels[ColourLabel] = string(c.Colour)
	}
	return meta
}
