package effects

import (
	"context"
	"slices"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// addFinalizer stores the manifest's revision, and adds the finalizer that keeps the resource until its job has ended.
func (p *Performer) addFinalizer(ctx context.Context) error {
	intent, finalizer := p.Spec.Intent, p.Dialect.Kind().Finalizer
	var inUse []string
	for _, v := range p.State.Versions() {
		inUse = append(inUse, v.Revision, v.Cluster.Revision)
	}
	for _, child := range p.State.BlueGreen.Children() {
		inUse = append(inUse, child.Revision)
	}
	if p.Spec.History.Limit == nil {
		inUse = append(inUse, p.State.Previous)
	}
	if finalizer == "" {
		// This kind has nothing to do on deletion, and only a rollback request needs its revisions.
		return p.Revisions().Save(ctx, p.Manifest(), intent.Revision, inUse, p.Spec.History)
	}
	if intent.Invalid == "" && intent.Machine != model.SnapshotMachine {
		// The anchor owns the revision too. Even in a foreground deletion, a workload may have to be restored for the final savepoint.
		anchor, err := p.Children.Anchor(ctx)
		if err == nil {
			err = p.Revisions().Save(ctx, p.Manifest(), intent.Revision, inUse, p.Spec.History, anchor)
		}
		if err != nil {
			return err
		}
	}
	if p.Object.HasFinalizer(finalizer) {
		return nil
	}
	return p.setFinalizers(ctx, append(slices.Clone(p.Object.Finalizers), finalizer))
}

func (p *Performer) removeFinalizer(ctx context.Context) error {
	finalizer := p.Dialect.Kind().Finalizer
	return p.setFinalizers(ctx, slices.DeleteFunc(slices.Clone(p.Object.Finalizers), func(name string) bool { return name == finalizer }))
}

func (p *Performer) setFinalizers(ctx context.Context, finalizers []string) error {
	changed := *p.Object
	changed.Finalizers = finalizers
	return kube.IgnoreOvertaken(p.Kubernetes.Resources.Update(ctx, p.Dialect.Kind(), p.Object, &changed))
}
