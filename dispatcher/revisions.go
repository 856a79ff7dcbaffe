package dispatcher

import (
	"context"
	"errors"
	"maps"
	"slices"

	"go.uber.org/zap"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/store"
)

// revision is the resource as it was when a version was rolled out.
type revision struct {
	manifest *kube.Resource
	spec     model.Spec
}

func (s *step) revisions() store.Revisions { return store.Revisions{Objects: s.Kubernetes.Revisions} }

func (s *step) revision(ctx context.Context, name string) (*revision, error) {
	if intent := s.spec.Intent; name == intent.Revision && intent.Invalid == "" {
		return &revision{s.resource, s.spec}, nil
	}
	if known := s.earlier[name]; known != nil {
		return known, nil
	}
	manifest, err := s.revisions().Load(ctx, s.resource, name)
	if err != nil {
		return nil, err
	}
	spec, err := s.translate(ctx, manifest)
	if err != nil {
		return nil, err
	}
	if s.earlier == nil {
		s.earlier = map[string]*revision{}
	}
	s.earlier[name] = &revision{manifest, spec}
	return s.earlier[name], nil
}

// keepRevisionIndex encrypts the revisions that an earlier Sluice stored, and records the alias, which spares commands a look at them.
func (s *step) keepRevisionIndex(ctx context.Context) error {
	index := store.ReadRevisionIndex(s.resource)
	if s.state.Phase == "" || s.spec.Intent.Paused && index.Secret == "" {
		return nil
	}
	// The secret is stored before anything depends on it.
	if index.Secret == "" {
		if err := s.write(ctx, s.state); err != nil {
			return err
		}
		index = store.ReadRevisionIndex(s.resource)
	}
	wanted := index
	if wanted.Alias = s.alias; index.Unencrypted && !s.spec.Intent.Paused {
		err := s.revisions().Encrypt(ctx, s.resource)
		if wanted.Unencrypted = err != nil; err != nil {
			// The job's own work does not wait for this.
			s.log().Warn("revisions remain unencrypted", zap.Error(err))
		}
	}
	if wanted == index {
		return nil
	}
	changed, err := wanted.On(s.resource)
	if err != nil {
		return err
	}
	s.resource = changed
	return s.write(ctx, s.state)
}

// recall reads the revisions that a text in the state may quote. One that is missing has left texts without its secrets.
func (s *step) recall(ctx context.Context) {
	var names []string
	for _, v := range s.state.Versions() {
		names = append(names, v.Revision)
	}
	if s.state.Declined != nil {
		names = append(names, s.state.Declined.Revision)
	}
	for _, name := range names {
		_, _ = s.revision(ctx, name)
	}
}

// specOf returns the revision that an effect names, and else the manifest as it is.
func (s *step) specOf(ctx context.Context, effect model.Effect) (model.Spec, error) {
	if effect.Revision == "" {
		return s.spec, nil
	}
	revision, err := s.revision(ctx, effect.Revision)
	if err != nil {
		return model.Spec{}, err
	}
	return revision.spec, nil
}

// recorded reports whether the manifest's revision is stored.
func (s *step) recorded(ctx context.Context) (bool, error) {
	_, err := s.revisions().Load(ctx, s.resource, s.spec.Intent.Revision)
	if errors.Is(err, store.ErrNoRevision) {
		return false, nil
	}
	return err == nil, err
}

// hold stores the manifest's revision, and keeps the resource from going before its job has.
func (s *step) hold(ctx context.Context) error {
	intent, finalizer := s.spec.Intent, s.dialect.Kind().Finalizer
	var inUse []string
	for _, v := range s.state.Versions() {
		inUse = append(inUse, v.Revision, v.Cluster.Revision)
	}
	for _, side := range s.state.Pair.Sides() {
		inUse = append(inUse, side.Revision)
	}
	if s.spec.History.Limit == nil {
		inUse = append(inUse, s.state.Previous)
	}
	if finalizer == "" {
		// Nothing is owed when it is deleted, and a revision is needed only by a request for a rollback.
		return s.revisions().Save(ctx, s.resource, intent.Revision, inUse, s.spec.History)
	}
	if intent.Invalid == "" && intent.Machine != model.Snapshotter {
		// A job that owes a final savepoint may need a workload restored, also in a foreground deletion.
		anchor, err := s.children.Anchor(ctx)
		if err == nil {
			err = s.revisions().Save(ctx, s.resource, intent.Revision, inUse, s.spec.History, anchor)
		}
		if err != nil {
			return err
		}
	}
	if s.resource.Holds(finalizer) {
		return nil
	}
	return s.setFinalizers(ctx, append(slices.Clone(s.resource.Finalizers), finalizer))
}

func (s *step) release(ctx context.Context) error {
	finalizer := s.dialect.Kind().Finalizer
	return s.setFinalizers(ctx, slices.DeleteFunc(slices.Clone(s.resource.Finalizers), func(name string) bool { return name == finalizer }))
}

// acknowledge fails if the resource has changed, since its annotation may then be another command.
func (s *step) acknowledge(ctx context.Context) error {
	changed := *s.resource
	changed.Annotations = maps.Clone(changed.Annotations)
	delete(changed.Annotations, s.spec.RequestAnnotation)
	return s.Kubernetes.Resources.Update(ctx, s.dialect.Kind(), s.resource, &changed)
}

func (s *step) setFinalizers(ctx context.Context, finalizers []string) error {
	changed := *s.resource
	changed.Finalizers = finalizers
	return kube.IgnoreOvertaken(s.Kubernetes.Resources.Update(ctx, s.dialect.Kind(), s.resource, &changed))
}

// layout lays a cluster out as a revision has it.
func (s *step) layout(ctx context.Context, c model.Cluster, name string) (render.Cluster, error) {
	cluster := render.Cluster{Owner: s.resource, Cluster: c}
	revision, err := s.revision(ctx, name)
	if err != nil {
		return cluster, err
	}
	cluster.Secrets, cluster.Key, cluster.Exposed = revision.spec.Secrets, s.keyOf(c), s.children != nil && s.children.Exposed(c)
	if c.Borrowed() {
		cluster.Layout, err = s.borrowedLayout(ctx, c, revision.spec.Program)
	} else {
		cluster.Layout = revision.spec.Layout(c)
	}
	return cluster, err
}
