package kube

import (
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// Kind describes a kind of custom resource.
type Kind struct {
	schema.GroupVersionKind
	Plural string
	// Short holds the kind's short names for kubectl, separated by spaces.
	Short string
	// Finalizer keeps a resource until its job has ended.
	Finalizer string
}

// Resource returns the name by which the API server serves the kind.
func (k Kind) Resource() schema.GroupVersionResource { return k.GroupVersion().WithResource(k.Plural) }

// GoesBy reports whether kubectl would accept the word as a name of this kind.
func (k Kind) GoesBy(word string) bool {
	word = strings.TrimSuffix(strings.ToLower(word), "."+k.Group)
	return slices.Contains(append(strings.Fields(k.Short), strings.ToLower(k.Kind), k.Plural), word)
}

// Resource is a custom resource of any kind. Only its dialect can read the spec.
type Resource struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              json.RawMessage `json:"spec,omitempty"`
	Status            json.RawMessage `json:"status,omitempty"`
	// Defaults are the fleet's defaults under which the spec is read. They are no part of the stored object.
	Defaults flinkconf.Defaults `json:"-"`
	// Script is nil unless the spec names a ConfigMap with its script, and that has been read.
	Script *Script `json:"-"`
}

// Script is the value of a ConfigMap's key, or the reason why there is none.
type Script struct {
	Text, Problem string
}

// Ref names the resource.
func (r *Resource) Ref() model.Ref {
	return model.Ref{Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
}

// HasFinalizer reports whether the resource carries the finalizer.
func (r *Resource) HasFinalizer(finalizer string) bool {
	return slices.Contains(r.Finalizers, finalizer)
}

// Controller returns the reference by which a child names the resource as its owner.
func (r *Resource) Controller() metav1.OwnerReference {
	return *metav1.NewControllerRef(r, r.GroupVersionKind())
}

// WithSpec returns a copy of the resource that has another spec.
func (r *Resource) WithSpec(spec json.RawMessage) *Resource {
	changed := *r
	changed.Spec = spec
	return &changed
}
