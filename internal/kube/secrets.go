package kube

import (
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// SecretUse is one way in which a pod gets a Secret, as variables or as files.
type SecretUse struct {
	Name string
	// Keys are those that the pod names. Without any, it gets the whole Secret.
	Keys     []string
	Optional bool
	// Since is when the pod got the values. It is zero until then.
	Since time.Time
}

// SecretsOf lists the Secrets of a pod that has started at the given time. A name may repeat.
func SecretsOf(pod *corev1.PodSpec, since time.Time) (uses []SecretUse) {
	add := func(name string, optional *bool, items ...corev1.KeyToPath) {
		use := SecretUse{Name: name, Optional: ptr.Deref(optional, false), Since: since}
		for _, item := range items {
			use.Keys = append(use.Keys, item.Key)
		}
		uses = append(uses, use)
	}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, variable := range container.Env {
			if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
				add(from.SecretKeyRef.Name, from.SecretKeyRef.Optional, corev1.KeyToPath{Key: from.SecretKeyRef.Key})
			}
		}
		for _, from := range container.EnvFrom {
			if from.SecretRef != nil {
				add(from.SecretRef.Name, from.SecretRef.Optional)
			}
		}
	}
	for _, volume := range pod.Volumes {
		switch {
		case volume.Secret != nil:
			add(volume.Secret.SecretName, volume.Secret.Optional, volume.Secret.Items...)
		case volume.Projected != nil:
			for _, source := range volume.Projected.Sources {
				if source.Secret != nil {
					add(source.Secret.Name, source.Secret.Optional, source.Secret.Items...)
				}
			}
		}
	}
	return uses
}

// Outdated reports whether the pod may have a value that the Secret no longer has. The Secret is nil if it does not exist.
func (u SecretUse) Outdated(secret *corev1.Secret) bool {
	switch {
	case u.Since.IsZero():
		return false
	case secret == nil:
		return !u.Optional
	}
	keyRemoved := slices.ContainsFunc(u.Keys, func(key string) bool {
		_, found := secret.Data[key]
		return !found
	})
	return keyRemoved && !u.Optional || secret.CreationTimestamp.After(u.Since) ||
		slices.ContainsFunc(secret.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
			return entry.Time != nil && entry.Time.After(u.Since) && managesData(entry)
		})
}

// managesData is false for a writer that only sets labels or annotations.
func managesData(entry metav1.ManagedFieldsEntry) bool {
	var fields struct {
		Data       *struct{} `json:"f:data"`
		StringData *struct{} `json:"f:stringData"`
	}
	return entry.FieldsV1 != nil && json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) == nil && (fields.Data != nil || fields.StringData != nil)
}
