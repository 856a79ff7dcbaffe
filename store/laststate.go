package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

const lastStateKey = "last-state.json"

// LastState is the stored record of the last state under one name, as it was read.
type LastState struct {
	// Record is nil if there is none, or if it has expired.
	Record *model.LastState

	objects kube.Objects[*corev1.ConfigMap]
	stored  *corev1.ConfigMap
}

// ReadLastState reads the record of a resource, or of an earlier one of its name.
func ReadLastState(ctx context.Context, objects kube.Objects[*corev1.ConfigMap], ref model.Ref, now time.Time) (*LastState, error) {
	l := &LastState{objects: objects}
	stored, err := objects.Get(ctx, ref.Namespace, render.LastStateName(ref))
	if apierrors.IsNotFound(err) {
		return l, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading the record of the last state: %w", err)
	}
	l.stored = stored
	if expiry := render.Expiry(stored); !expiry.IsZero() && !now.Before(expiry) {
		return l, nil
	}
	l.Record = &model.LastState{}
	if json.Unmarshal([]byte(stored.Data[lastStateKey]), l.Record) != nil || l.Record.Format != model.LastStateFormat || slices.Contains(l.Record.Jobs, nil) {
		// It still says that there was state.
		l.Record = &model.LastState{Ran: true}
	}
	return l, nil
}

// Write stores the resource's record or, with nil, deletes the one there is. It does nothing if that has changed since it was read.
func (l *LastState) Write(ctx context.Context, owner *kube.Resource, record *model.LastState) error {
	if record == nil {
		if l.stored == nil {
			return nil
		}
		return kube.IgnoreOvertaken(l.objects.Delete(ctx, l.stored))
	}
	wanted := render.LastState(owner, map[string]string{lastStateKey: record.Encode()})
	if l.stored == nil {
		if _, err := l.objects.Create(ctx, wanted); !apierrors.IsAlreadyExists(err) {
			return err
		}
		return nil
	}
	changed := *l.stored
	changed.Labels, changed.Annotations, changed.Data = wanted.Labels, wanted.Annotations, wanted.Data
	return kube.IgnoreOvertaken(l.objects.Update(ctx, l.stored, &changed))
}

// Expire is for a record whose resource is gone. It starts the record's lifetime, or deletes the record once that is over.
func (l *LastState) Expire(ctx context.Context, now time.Time) error {
	switch {
	case l.stored != nil && l.Record == nil:
		return kube.IgnoreOvertaken(l.objects.Delete(ctx, l.stored))
	case l.stored == nil, !render.Expiry(l.stored).IsZero():
		return nil
	}
	changed := *l.stored
	changed.Annotations = labels.Merge(changed.Annotations, labels.Set{render.ExpiresAnnotation: now.Add(model.LastStateLifetime).Format(time.RFC3339)})
	return kube.IgnoreOvertaken(l.objects.Update(ctx, l.stored, &changed))
}
