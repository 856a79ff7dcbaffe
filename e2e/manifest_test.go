//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// resident is a resource of any kind at a site.
type resident struct {
	*site
	kind kube.Kind
	name string
	// generation is that of the last edit.
	generation int64
}

func (r *resident) api() dynamic.ResourceInterface {
	return resources.Resource(r.kind.Resource()).Namespace(r.namespace)
}

// read decodes one version of the status into each of the targets.
func (r *resident) read(targets ...any) error {
	object, err := r.api().Get(context.Background(), r.name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(object.Object["status"])
	for _, target := range targets {
		if err == nil {
			err = json.Unmarshal(encoded, target)
		}
	}
	return err
}

func (r *resident) String() string {
	var common model.Status
	if err := r.read(&common); err != nil || common.Sluice == nil {
		return fmt.Sprintf("%s has no status (%v);", r.name, err)
	}
	return fmt.Sprintf("%s is in %s: %s;", r.name, common.Sluice.Phase, common.Sluice.Reason)
}

// awaitEdit returns the first state of the last edit whose status satisfies the condition.
func (r *resident) awaitEdit(what string, holds func(model.Status) bool) *model.State {
	r.t.Helper()
	return r.awaitStatus(what, func(s model.Status) bool { return s.ObservedGeneration >= r.generation && holds(s) })
}

func hasJob(s model.Status) bool { return s.Sluice.Current != nil && s.Sluice.Current.Job != nil }

func (r *resident) startDeletion(propagation metav1.DeletionPropagation) {
	r.t.Helper()
	must(r.t, r.api().Delete(r.t.Context(), r.name, metav1.DeleteOptions{PropagationPolicy: &propagation}))
}

func (r *resident) awaitGone() {
	r.t.Helper()
	r.eventually(r.name+" is gone", func() bool { return apierrors.IsNotFound(r.read()) })
	r.generation = 0
}

// manifest is a resident as its user edits and reads it.
type manifest[Spec, Status any] struct {
	*resident
	spec Spec
}

func newManifest[Spec, Status any](s *site, kind kube.Kind, name string) *manifest[Spec, Status] {
	r := &resident{site: s, kind: kind, name: name}
	s.residents = append(s.residents, r)
	return &manifest[Spec, Status]{resident: r}
}

func unchanged[Spec any](*Spec) {}

// apply changes the manifest and applies it.
func (m *manifest[Spec, Status]) apply(edit func(*Spec)) {
	m.t.Helper()
	edit(&m.spec)
	text, err := json.Marshal(struct {
		runtime.TypeMeta
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     Spec              `json:"spec"`
	}{runtime.TypeMeta{APIVersion: m.kind.GroupVersion().String(), Kind: m.kind.Kind}, metav1.ObjectMeta{Name: m.name}, m.spec})
	must(m.t, err)
	m.eventually("the manifest is applied", func() bool {
		applied, err := m.api().Patch(m.t.Context(), m.name, types.ApplyPatchType, text, metav1.PatchOptions{FieldManager: "test", Force: new(true)})
		if apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
			m.t.Fatal(err)
		}
		if err == nil {
			m.generation = applied.GetGeneration()
		}
		return err == nil
	})
}

// await returns the first status of the last edit that satisfies the condition.
func (m *manifest[Spec, Status]) await(what string, holds func(Status) bool) (last Status) {
	m.t.Helper()
	m.eventually(what, func() bool {
		var common model.Status
		last = *new(Status)
		return m.read(&common, &last) == nil && common.ObservedGeneration >= m.generation && holds(last)
	})
	return last
}

func (m *manifest[Spec, Status]) current() Status {
	m.t.Helper()
	return m.await("the status is read", func(Status) bool { return true })
}
