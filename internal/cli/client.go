package cli

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/sluice-operator/sluice/dispatcher/requests"
	"github.com/sluice-operator/sluice/dispatcher/resource"
	"github.com/sluice-operator/sluice/internal/artifact"
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/view"
	"github.com/sluice-operator/sluice/store"
)

// requestTimeout bounds one call to the API server.
const requestTimeout = 30 * time.Second

// clusterClient reads and changes resources with the user's own credentials.
type clusterClient struct {
	*view.Client
	config *rest.Config
	reader *resource.Reader
	direct *requests.Direct
}

// lenientDialects refuse no jar, since only the operator knows its policy.
func lenientDialects() dialects.Set {
	return allDialects(dialects.Options{
		Timing: model.DefaultTiming(), Jars: artifact.Policy{Sources: []string{"s3://*", "file:///"}, Schemes: []string{"https", "http"}, AllowPrivate: true, MaxBytes: math.MaxInt64},
	})
}

func (f *nameFlags) connect() (*clusterClient, error) {
	target, err := f.cluster.load()
	if err != nil {
		return nil, err
	}
	set, bounded := lenientDialects(), rest.CopyConfig(target.config)
	bounded.Timeout = requestTimeout
	client, err := view.Connect(bounded, set.Kinds())
	if err != nil {
		return nil, err
	}
	reader := &resource.Reader{Dialects: set, Kubernetes: client.API}
	return &clusterClient{Client: client, config: target.config, reader: reader, direct: requests.NewDirect(reader, time.Now)}, nil
}

// find connects, and reads the resource that an argument names.
func (f *nameFlags) find(ctx context.Context, arg string) (*clusterClient, *kube.Resource, error) {
	ref, err := f.resolve(arg)
	if err != nil {
		return nil, nil, err
	}
	a, err := f.connect()
	if err != nil {
		return nil, nil, err
	}
	r, err := a.Find(ctx, model.Ref(ref))
	return a, r, err
}

func (a *clusterClient) translate(r *kube.Resource) model.Spec {
	return a.reader.Dialects.For(r.Kind).Translate(r)
}

// related lists the resources of a kind in r's namespace that match. A kind that is empty or not served has none.
func (a *clusterClient) related(ctx context.Context, r *kube.Resource, kind string, keep func(*kube.Resource) bool) ([]*kube.Resource, error) {
	if kind == "" {
		return nil, nil
	}
	all, err := a.API.Resources.List(ctx, a.reader.Dialects.For(kind).Kind(), r.Namespace, nil)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return slices.DeleteFunc(all, func(other *kube.Resource) bool { return !keep(other) }), view.WithRemedy(err)
}

// blueGreenChildren returns the children of a blue/green deployment, and nothing for any other resource.
func (a *clusterClient) blueGreenChildren(ctx context.Context, r *kube.Resource) ([]*kube.Resource, error) {
	return a.related(ctx, r, a.translate(r).ChildKind, func(child *kube.Resource) bool { return child.Labels[render.UIDLabel] == string(r.UID) })
}

// clustersOf returns the resources whose pods run a resource's job: a session job's cluster, a blue/green deployment's children
// with the active one first, or else the resource itself.
func (a *clusterClient) clustersOf(ctx context.Context, ref model.Ref) ([]*kube.Resource, error) {
	r, err := a.Find(ctx, ref)
	if err != nil {
		return nil, err
	}
	if spec := a.translate(r); spec.Intent.SessionCluster != "" {
		return a.clustersOf(ctx, model.Ref{Kind: spec.SessionClusterKind, Namespace: r.Namespace, Name: spec.Intent.SessionCluster})
	}
	return a.childrenOrSelf(ctx, r)
}

// childrenOrSelf returns the children of a blue/green deployment, the active one first, or else the resource itself.
func (a *clusterClient) childrenOrSelf(ctx context.Context, r *kube.Resource) ([]*kube.Resource, error) {
	children, err := a.blueGreenChildren(ctx, r)
	if len(children) == 0 {
		return []*kube.Resource{r}, err
	}
	state, err := store.ReadState(r)
	if active := state.BlueGreen.Active; active != nil && children[0].Labels[render.ColourLabel] != string(active.Colour) {
		slices.Reverse(children)
	}
	return children, err
}

// blueGreenChildRefs names both children of a blue/green deployment, whether or not they exist now.
func (a *clusterClient) blueGreenChildRefs(r *kube.Resource) (refs []model.Ref) {
	if spec := a.translate(r); spec.ChildManifest != nil {
		for _, colour := range []model.Colour{model.Blue, model.Green} {
			refs = append(refs, model.Ref{Kind: spec.ChildKind, Namespace: r.Namespace, Name: spec.ChildManifest(model.Child{Colour: colour}, false).Name})
		}
	}
	return refs
}

// nameOf returns KIND/NAME as kubectl accepts it.
func nameOf(r *kube.Resource) string { return strings.ToLower(r.Kind) + "/" + r.Name }

// isTransient reports whether an error may go away, as when the API server restarts.
func isTransient(err error) bool {
	return !apierrors.IsForbidden(err) && !apierrors.IsUnauthorized(err)
}
