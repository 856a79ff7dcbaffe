package manifest

import (
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"

	"github.com/sluice-operator/sluice/internal/kube"
)

// authored is the part of a resource that a manifest sets.
type authored struct {
	Metadata struct {
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	} `json:"metadata"`
	Spec json.RawMessage `json:"spec,omitempty"`
}

// Authored returns a resource's spec, labels and annotations as JSON.
func Authored(r *kube.Resource) json.RawMessage {
	a := authored{Spec: r.Spec}
	a.Metadata.Labels, a.Metadata.Annotations = labels.Merge(r.Labels, nil), labels.Merge(r.Annotations, nil)
	delete(a.Metadata.Annotations, corev1.LastAppliedConfigAnnotation)
	encoded, _ := json.Marshal(a) // The spec was read from JSON.
	return encoded
}

func withAuthored(r *kube.Resource, encoded json.RawMessage) (*kube.Resource, error) {
	var a authored
	err := json.Unmarshal(encoded, &a)
	changed := *r
	changed.Labels, changed.Annotations, changed.Spec = a.Metadata.Labels, a.Metadata.Annotations, a.Spec
	return &changed, err
}

// Apply returns the resource as kubectl apply would leave it: what others have set stays.
// For one that kubectl has never applied, the spec is replaced.
func Apply(live, sent *kube.Resource) (*kube.Resource, error) {
	var last kube.Resource
	if json.Unmarshal([]byte(live.Annotations[corev1.LastAppliedConfigAnnotation]), &last) != nil {
		last = kube.Resource{Spec: live.Spec}
	}
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(Authored(&last), Authored(sent), Authored(live))
	if err != nil {
		return nil, fmt.Errorf("merging the manifest into the resource: %w", err)
	}
	return withAuthored(live, merge(Authored(live), patch))
}

// merge applies a JSON merge patch. The library's takes time with the square of an object's members.
func merge(target, patch json.RawMessage) json.RawMessage {
	changes, isList := partsOf(patch)
	if changes == nil || isList {
		return patch
	}
	members, isList := partsOf(target)
	if members == nil || isList {
		members = map[string]json.RawMessage{}
	}
	for key, change := range changes {
		if string(change) == "null" {
			delete(members, key)
		} else {
			members[key] = merge(members[key], change)
		}
	}
	encoded, _ := json.Marshal(members) // Each member is JSON.
	return encoded
}
