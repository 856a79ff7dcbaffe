package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

const (
	// revisionFormat is the version of the JSON form of manifest.
	revisionFormat = 1
	// keptRevisions is how many are kept by default, apart from those in use.
	keptRevisions = 10
)

// ErrNoRevision means that a revision was never stored, or has been deleted.
var ErrNoRevision = errors.New("its ControllerRevision is missing")

// Revisions keeps the manifest of each revision, so that a rollback restores all of it.
type Revisions struct {
	Objects kube.Objects[*appsv1.ControllerRevision]
}

type manifest struct {
	Format      int               `json:"format"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
	Spec        json.RawMessage   `json:"spec"`
}

func revisionName(r *kube.Resource, revision string) string {
	return r.Name + "-" + revision + "-" + model.Digest(5, string(r.UID))
}

// Load returns the resource as it was at a revision.
func (s Revisions) Load(ctx context.Context, r *kube.Resource, revision string) (*kube.Resource, error) {
	stored, err := s.Objects.Get(ctx, r.Namespace, revisionName(r, revision))
	if apierrors.IsNotFound(err) {
		err = ErrNoRevision
	}
	var m manifest
	if err == nil {
		err = json.Unmarshal(stored.Data.Raw, &m)
	}
	if err == nil && m.Format != revisionFormat {
		err = fmt.Errorf("it has format %d, and this Sluice reads %d", m.Format, revisionFormat)
	}
	if err != nil {
		return nil, fmt.Errorf("reading revision %s: %w", revision, err)
	}
	then := *r
	then.Labels, then.Annotations, then.Spec = m.Labels, m.Annotations, m.Spec
	return &then, nil
}

// Save stores the resource's manifest under its revision, and removes old ones that are not in use.
func (s Revisions) Save(ctx context.Context, r *kube.Resource, revision string, inUse []string, history model.History, coOwners ...metav1.OwnerReference) error {
	stored, err := s.Objects.List(ctx, r.Namespace, labels.Set{render.UIDLabel: string(r.UID)})
	if err != nil {
		return fmt.Errorf("listing revisions: %w", err)
	}
	stored = slices.SortedFunc(slices.Values(stored), func(a, b *appsv1.ControllerRevision) int { return cmp.Compare(b.Revision, a.Revision) })

	data, err := json.Marshal(manifest{revisionFormat, r.Labels, dialects.OwnAnnotations(r.Annotations), r.Spec})
	if err != nil {
		return err
	}
	record := &appsv1.ControllerRevision{
		ObjectMeta: render.Meta(r, revisionName(r, revision), render.RoleRevision), Data: runtime.RawExtension{Raw: data}, Revision: 1,
	}
	record.Labels = labels.Merge(history.Labels, record.Labels)
	record.Labels[render.RevisionLabel], record.OwnerReferences = revision, append(record.OwnerReferences, coOwners...)
	if len(stored) > 0 {
		record.Revision += stored[0].Revision
	}
	if _, err := s.Objects.Create(ctx, record); err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("storing revision %s: %w", revision, err)
	}

	kept := *cmp.Or(history.Limit, new(int32(keptRevisions)))
	others := slices.DeleteFunc(stored, func(old *appsv1.ControllerRevision) bool { return old.Name == record.Name })
	for _, old := range others[min(len(others), max(int(kept)-1, 0)):] {
		if name := old.Labels[render.RevisionLabel]; !slices.Contains(inUse, name) {
			if err := kube.IgnoreOvertaken(s.Objects.Delete(ctx, old)); err != nil {
				return fmt.Errorf("removing revision %s: %w", name, err)
			}
		}
	}
	return nil
}
