// Package kube is the part of the Kubernetes API that a step uses.
//
// It offers no unconditional write.
// An update or a deletion names the resource version that its caller saw, so a write that arrives late does nothing.
package kube

import (
	"context"
	"encoding/json"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// API reads from the API server itself, never from a cache.
type API struct {
	Resources    Resources
	Deployments  Objects[*appsv1.Deployment]
	StatefulSets Objects[*appsv1.StatefulSet]
	Jobs         Objects[*batchv1.Job]
	Pods         Objects[*corev1.Pod]
	Services     Objects[*corev1.Service]
	Ingresses    Objects[*networkingv1.Ingress]
	ConfigMaps   Objects[*corev1.ConfigMap]
	Revisions    Objects[*appsv1.ControllerRevision]
	Secrets      Secrets
	// Quotas and PodDetails may be nil.
	Quotas     Objects[*corev1.ResourceQuota]
	PodDetails PodDetails
}

// PodDetails reads what a pod's status leaves out about why the pod does not run.
type PodDetails interface {
	// Warnings returns the pod's Warning Events.
	Warnings(ctx context.Context, pod *corev1.Pod) ([]corev1.Event, error)
	// LogTail returns the end of the log of a container, or of its previous run.
	LogTail(ctx context.Context, pod *corev1.Pod, container string, previous bool) (string, error)
}

// Secrets is all that Sluice's RBAC permissions allow on Secrets.
type Secrets interface {
	Get(ctx context.Context, namespace, name string) (*corev1.Secret, error)
	Create(ctx context.Context, secret *corev1.Secret) (*corev1.Secret, error)
}

// Objects is a client for one built-in kind. What it returns must not be changed.
type Objects[T metav1.Object] interface {
	Get(ctx context.Context, namespace, name string) (T, error)
	// List returns the objects that have all the labels, in the order of their names.
	List(ctx context.Context, namespace string, labelled labels.Set) ([]T, error)
	Create(ctx context.Context, object T) (T, error)
	// Update writes the differences between seen and changed, if the object has not changed since it was seen.
	Update(ctx context.Context, seen, changed T) error
	// Delete deletes the object, if it has not changed since it was seen.
	Delete(ctx context.Context, seen T) error
}

// Resources is a client for the kinds that Sluice operates, and for others of which it knows only the spec.
type Resources interface {
	Get(ctx context.Context, kind Kind, namespace, name string) (*Resource, error)
	// SetStatus replaces the status, if the resource has not changed since it was seen, and returns the result.
	SetStatus(ctx context.Context, kind Kind, seen *Resource, status json.RawMessage) (*Resource, error)
	// The remaining methods work like those of [Objects].
	List(ctx context.Context, kind Kind, namespace string, labelled labels.Set) ([]*Resource, error)
	Create(ctx context.Context, kind Kind, resource *Resource) error
	Update(ctx context.Context, kind Kind, seen, changed *Resource) error
	Delete(ctx context.Context, kind Kind, seen *Resource) error
}

// IgnoreOvertaken returns nil if a write failed only because its object has changed or gone since it was seen.
// The next step sees the object as it is now.
func IgnoreOvertaken(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// IgnoreAlreadyExists drops the error of a creation that an earlier try has made.
func IgnoreAlreadyExists(err error) error {
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}
