package resource

import (
	"context"
	"errors"
	"maps"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// Layout returns a cluster with the layout of the named revision.
func (r *Resource) Layout(ctx context.Context, c model.Cluster, name string) (render.Cluster, error) {
	cluster := render.Cluster{Owner: r.Object, Cluster: c}
	revision, err := r.Revision(ctx, name)
	if err != nil {
		return cluster, err
	}
	cluster.Secrets, cluster.Key = revision.Spec.Secrets, r.KeyOf(c)
	if c.OnSessionCluster() {
		cluster.Layout, err = r.sessionClusterLayout(ctx, c, revision.Spec.Program)
	} else {
		cluster.Layout = revision.Spec.Layout(c)
	}
	return cluster, err
}

// sessionClusterLayout returns the present layout of a session cluster, with the session job's settings added to its search pod, and the job to its preflight.
func (r *Resource) sessionClusterLayout(ctx context.Context, c model.Cluster, program model.Program) (model.Layout, error) {
	session, err := r.Related(ctx, r.Spec.SessionClusterKind, c.Session.Name)
	if err != nil {
		return model.Layout{}, err
	}
	if why := session.AsSessionCluster().Unavailable; why != "" {
		return model.Layout{}, errors.New("the session cluster " + why)
	}
	// The job may have run on an earlier cluster, which kept no archive.
	cluster := session.State.Current.Cluster
	cluster.Archives = c.Archives
	revision, err := session.Revision(ctx, cluster.Revision)
	if err != nil {
		return model.Layout{}, err
	}
	layout := revision.Spec.Layout(cluster)
	search := &layout.SearchPod
	search.Settings = maps.Clone(search.Settings)
	maps.Copy(search.Settings, program.Settings)
	layout.Preflight = func() (model.Pod, *model.PreflightJob) {
		pod := *search
		pod.Arguments = program.Args
		return pod, &model.PreflightJob{Jar: program.Jar, EntryClass: program.EntryClass, Source: model.JarFromSluice, Headers: program.Headers}
	}
	if program.Runner != nil {
		layout = dialects.WithRunner(layout, program.Runner)
	}
	return layout, nil
}
