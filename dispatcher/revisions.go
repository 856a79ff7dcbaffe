package dispatcher

import (
	"context"
	"errors"
	"slices"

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
	if s.earlier == nil {
		s.earlier = map[string]*revision{}
	}
	s.earlier[name] = &revision{manifest, s.dialect.Translate(manifest)}
	return s.earlier[name], nil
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
	if intent := s.spec.Intent; intent.Invalid == "" {
		var inUse []string
		for _, v := range s.state.Versions() {
			inUse = append(inUse, v.Revision, v.Cluster.Revision)
		}
		// A job that owes a final savepoint may need a workload restored, also in a foreground deletion.
		anchor, err := s.children.Anchor(ctx)
		if err == nil {
			err = s.revisions().Save(ctx, s.resource, intent.Revision, inUse, anchor)
		}
		if err != nil {
			return err
		}
	}
	kind := s.dialect.Kind()
	if s.resource.Holds(kind.Finalizer) {
		return nil
	}
	finalizers := append(slices.Clone(s.resource.Finalizers), kind.Finalizer)
	return kube.IgnoreOvertaken(s.Kubernetes.Resources.SetFinalizers(ctx, kind, s.resource, finalizers))
}

func (s *step) release(ctx context.Context) error {
	kind := s.dialect.Kind()
	finalizers := slices.DeleteFunc(slices.Clone(s.resource.Finalizers), func(name string) bool { return name == kind.Finalizer })
	return kube.IgnoreOvertaken(s.Kubernetes.Resources.SetFinalizers(ctx, kind, s.resource, finalizers))
}

// layout lays a cluster out as the revision that it was made for has it.
func (s *step) layout(ctx context.Context, c model.Cluster) (render.Cluster, error) {
	revision, err := s.revision(ctx, c.Revision)
	if err != nil {
		return render.Cluster{}, err
	}
	return render.Cluster{Owner: s.resource, Cluster: c, Layout: revision.spec.Layout(c)}, nil
}
