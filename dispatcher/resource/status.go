package resource

import (
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/store"
)

// Write stores the state in the resource's status, if the resource has not changed since it was read.
func (r *Resource) Write(ctx context.Context, state model.State) error {
	status := store.Status{Resources: r.Kubernetes.Resources, Dialect: r.Dialect}
	written, err := status.Write(ctx, r.Object, &state, r.Spec.Warnings, func(name string) *kube.Resource {
		if revision, err := r.Revision(ctx, name); err == nil {
			return revision.manifest
		}
		return nil
	})
	if errors.Is(err, store.ErrPruned) {
		r.notify(r.Object, model.Notice{Reason: "StatusPruned", Message: err.Error(), Warning: true})
	}
	if err != nil {
		return err
	}
	if reporter, ok := r.Dialect.(dialects.EventReporter); ok {
		for _, change := range reporter.StatusEvents(r.Object.Status, written.Status) {
			r.notify(written, change)
		}
	}
	own := *written
	own.Spec, own.Defaults, own.Script = r.Object.Spec, r.Object.Defaults, r.Object.Script
	r.Object, r.State = &own, state
	return nil
}

// Confirm fails with a conflict if the resource has changed since it was read.
// A step that has effects but writes no status calls it, to prove that the state still held after the children were observed.
func (r *Resource) Confirm(ctx context.Context) error {
	kind := r.Dialect.Kind()
	now, err := r.Kubernetes.Resources.Get(ctx, kind, r.Ref.Namespace, r.Ref.Name)
	if err == nil && now.ResourceVersion != r.Object.ResourceVersion {
		return apierrors.NewConflict(kind.Resource().GroupResource(), r.Ref.Name, errors.New("changed during the step"))
	}
	return err
}

// Record adds outcomes to the stored state, and rereads the state after a conflict.
// An outcome that is no longer wanted does no harm, since the next step drops it.
func (r *Resource) Record(ctx context.Context, outcomes ...model.Outcome) error {
	const tries = 5
	startedAt := r.State.StartedAt
	for try := 1; ; try++ {
		state := r.State.Clone()
		news := slices.DeleteFunc(slices.Clone(outcomes), func(outcome model.Outcome) bool { return !state.Record(outcome) })
		if len(news) == 0 {
			return nil
		}
		err := r.Write(ctx, state)
		if !apierrors.IsConflict(err) || try == tries {
			return kube.IgnoreOvertaken(err)
		}

		uid := r.Object.UID
		if err := r.Reread(ctx); err != nil || r.Object.UID != uid || !r.State.StartedAt.Equal(startedAt) {
			return kube.IgnoreOvertaken(err)
		}
	}
}

// Label gives the resource the labels by which users, and Sluice, select it.
func (r *Resource) Label(ctx context.Context) error {
	var wanted labels.Set
	if r.Spec.Labels != nil {
		wanted = r.Spec.Labels(&r.State)
	}
	if r.Spec.SnapshotOf.Name != "" {
		wanted = labels.Merge(wanted, render.SnapshotLabels(r.Spec.SnapshotOf))
	}
	changed := *r.Object
	if changed.Labels = labels.Merge(changed.Labels, wanted); r.Spec.Intent.Deleting || labels.Equals(changed.Labels, r.Object.Labels) {
		return nil
	}
	return kube.IgnoreOvertaken(r.Kubernetes.Resources.Update(ctx, r.Dialect.Kind(), r.Object, &changed))
}

// OtherWriter returns the field manager of another operator that has written the status too recently to count as stopped, and how long remains
// until it does.
func (r *Resource) OtherWriter(now time.Time) (manager string, left time.Duration) {
	if !r.Spec.Intent.NeedsAdoption || r.State.Phase != "" {
		return "", 0
	}
	for _, entry := range r.Object.ManagedFields {
		if entry.Subresource != "status" || entry.Manager == kube.FieldManager || entry.Time == nil {
			continue
		}
		if quiet := r.Spec.Intent.Timing.Quiet; quiet-now.Sub(entry.Time.Time).Abs() > left {
			manager, left = entry.Manager, quiet-now.Sub(entry.Time.Time).Abs()
		}
	}
	return manager, left
}
