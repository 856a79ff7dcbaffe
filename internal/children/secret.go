package children

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// Sluice cannot delete Secrets, and may lack the RBAC permission to read them. Each Secret is garbage-collected with its owner.

// Exposed reports whether a cluster was created without a Secret for its credentials. See [render.Cluster.Exposed].
func (s *Set) Exposed(c model.Cluster) bool {
	return slices.ContainsFunc(of(s.workloads, c, render.RoleJobManager, render.RoleTaskManager), lacksSecret) ||
		slices.ContainsFunc(of(s.configs, c, render.RoleConfig), lacksSecret)
}

func lacksSecret[T metav1.Object](child T) bool {
	return child.GetAnnotations()[render.SecretAnnotation] == ""
}

// ProvideSecret creates the cluster's Secret, if it needs one.
// The Service owns the Secret, because the Service is the last object of a cluster to be deleted.
func (s *Set) ProvideSecret(ctx context.Context, c render.Cluster) error {
	services := of(s.services, c.Cluster, render.RoleService)
	if len(services) == 0 {
		return nil
	}
	return kube.IgnoreAlreadyExists(s.createSecret(ctx, c.Secret(), "Service", services[0]))
}

func (s *Set) createSecret(ctx context.Context, secret *corev1.Secret, ownerKind string, owner metav1.Object) error {
	if secret == nil {
		return nil
	}
	secret.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: ownerKind, Name: owner.GetName(), UID: owner.GetUID()}}
	if _, err := s.api.Secrets.Create(ctx, secret); err != nil {
		return fmt.Errorf("creating Secret %s: %w", secret.Name, err)
	}
	return nil
}

// slowMount is how long a pod's volumes may take before a missing Secret is suspected. The kubelet gives no cause in the pod's status.
const slowMount = 30 * time.Second

// AwaitsSecret reports whether a pod of the cluster may be waiting for a Secret that was deleted.
// A missing ConfigMap is a likelier cause.
func (s *Set) AwaitsSecret(c model.Cluster, now time.Time) bool {
	return !s.unconfigured(c) && slices.ContainsFunc(of(s.pods, c, render.RoleJobManager, render.RoleTaskManager, render.RoleSubmitter), func(pod *corev1.Pod) bool {
		return !lacksSecret(pod) && slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses), func(container corev1.ContainerStatus) bool {
			waiting := container.State.Waiting
			return waiting != nil && (waiting.Reason == "CreateContainerConfigError" ||
				(waiting.Reason == "ContainerCreating" || waiting.Reason == "PodInitializing") && now.Sub(pod.CreationTimestamp.Time) > slowMount)
		})
	})
}
