package kube

import (
	"context"
	"encoding/json"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
)

// FieldManager is the name under which Sluice writes.
const FieldManager = "sluice"

// Connect returns an API that talks to a real API server.
func Connect(client kubernetes.Interface) API {
	apps, core := client.AppsV1(), client.CoreV1()
	return API{
		Resources: resources{client.Discovery().RESTClient()},
		// Foreground deletion keeps a workload until its pods are gone. That is the only sign that no more pods can appear.
		Deployments:  objectsOf(apps.Deployments, metav1.DeletePropagationForeground),
		StatefulSets: objectsOf(apps.StatefulSets, metav1.DeletePropagationForeground),
		Jobs:         objectsOf(client.BatchV1().Jobs, metav1.DeletePropagationForeground),
		Pods:         objectsOf(core.Pods, metav1.DeletePropagationBackground),
		Services:     objectsOf(core.Services, metav1.DeletePropagationBackground),
		Ingresses:    objectsOf(client.NetworkingV1().Ingresses, metav1.DeletePropagationBackground),
		ConfigMaps:   objectsOf(core.ConfigMaps, metav1.DeletePropagationBackground),
		Secrets:      objectsOf(core.Secrets, metav1.DeletePropagationBackground),
		Quotas:       objectsOf(core.ResourceQuotas, metav1.DeletePropagationBackground),
		PodDetails:   podDetails{core},
		Revisions:    objectsOf(apps.ControllerRevisions, metav1.DeletePropagationBackground),
	}
}

// typedClient is what client-go's generated clients have in common.
type typedClient[T metav1.Object, List runtime.Object] interface {
	Get(context.Context, string, metav1.GetOptions) (T, error)
	List(context.Context, metav1.ListOptions) (List, error)
	Create(context.Context, T, metav1.CreateOptions) (T, error)
	Patch(context.Context, string, types.PatchType, []byte, metav1.PatchOptions, ...string) (T, error)
	Delete(context.Context, string, metav1.DeleteOptions) error
}

type objects[T metav1.Object, List runtime.Object] struct {
	in          func(namespace string) typedClient[T, List]
	propagation metav1.DeletionPropagation
}

func objectsOf[T metav1.Object, List runtime.Object, Client typedClient[T, List]](
	in func(namespace string) Client, propagation metav1.DeletionPropagation,
) Objects[T] {
	return objects[T, List]{func(namespace string) typedClient[T, List] { return in(namespace) }, propagation}
}

func (o objects[T, List]) Get(ctx context.Context, namespace, name string) (T, error) {
	return o.in(namespace).Get(ctx, name, metav1.GetOptions{})
}

func (o objects[T, List]) List(ctx context.Context, namespace string, labelled labels.Set) ([]T, error) {
	list, err := o.in(namespace).List(ctx, metav1.ListOptions{LabelSelector: labelled.String()})
	if err != nil {
		return nil, err
	}
	var items []T
	err = meta.EachListItem(list, func(item runtime.Object) error {
		object, ok := item.(T)
		if !ok {
			return fmt.Errorf("a %T holds a %T", list, item)
		}
		items = append(items, object)
		return nil
	})
	return items, err
}

func (o objects[T, List]) Create(ctx context.Context, object T) (T, error) {
	return o.in(object.GetNamespace()).Create(ctx, object, metav1.CreateOptions{FieldManager: FieldManager})
}

// Update sends a patch, because a whole object would drop the fields that are newer than these Go types.
func (o objects[T, List]) Update(ctx context.Context, seen, changed T) error {
	patch, err := conditionalPatch(seen, changed)
	if err != nil {
		return err
	}
	_, err = o.in(seen.GetNamespace()).Patch(ctx, seen.GetName(), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: FieldManager})
	return err
}

func (o objects[T, List]) Delete(ctx context.Context, seen T) error {
	return o.in(seen.GetNamespace()).Delete(ctx, seen.GetName(), conditionalDelete(seen, o.propagation))
}

func conditionalDelete(seen metav1.Object, propagation metav1.DeletionPropagation) metav1.DeleteOptions {
	options := metav1.DeleteOptions{
		Preconditions:     &metav1.Preconditions{UID: new(seen.GetUID()), ResourceVersion: new(seen.GetResourceVersion())},
		PropagationPolicy: &propagation,
	}
	// The API server gives such a pod no grace either, unless its deletion has begun before it ended.
	if pod, isPod := seen.(*corev1.Pod); isPod && PodEnded(pod) {
		options.GracePeriodSeconds = new(int64)
	}
	return options
}

// PodEnded reports whether all of a pod's containers have ended for good.
func PodEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func conditionalPatch(seen, changed metav1.Object) ([]byte, error) {
	before, err := json.Marshal(seen)
	if err != nil {
		return nil, err
	}
	after, err := json.Marshal(changed)
	if err != nil {
		return nil, err
	}
	patch, err := jsonpatch.CreateMergePatch(before, after)
	if err != nil {
		return nil, err
	}
	return jsonpatch.MergeMergePatches(patch, fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q}}`, seen.GetResourceVersion()))
}
