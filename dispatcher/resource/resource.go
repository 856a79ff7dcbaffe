// Package resource reads a Flink resource as the engine sees it: its translated spec, its state, its stored revisions and the resources that it names.
package resource

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/sluice-operator/sluice/functions"
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/store"
)

// Reader reads resources.
type Reader struct {
	Dialects   dialects.Set
	Scope      kube.Scope
	Kubernetes kube.API
	// Defaults returns the fleet's present defaults. It is nil in a command that does not know them.
	Defaults func() flinkconf.Defaults
	// Notify raises a Kubernetes Event. It may be nil for a reader that runs no steps.
	Notify func(*kube.Resource, model.Notice)
}

// Resource is a custom resource that has been read. It is not safe for concurrent use: see [Resource.Copy].
type Resource struct {
	*Reader
	Ref     model.Ref
	Dialect dialects.Dialect

	// Object and State are as last read or written.
	Object *kube.Resource
	Spec   model.Spec
	State  model.State

	// alias is set if the spec has taken the name of an earlier revision. See [Resource.OverlookMetadata].
	alias store.Alias
	// These cache the revisions, as stored and as translated, and the other resources that have been read.
	stored  map[string]*kube.Resource
	earlier map[string]*Revision
	related map[model.Ref]*Resource
}

// Unread returns a resource of which only the name is known, until [Resource.Reread].
func (r *Reader) Unread(ref model.Ref) (*Resource, error) {
	dialect := r.Dialects.For(ref.Kind)
	if dialect == nil {
		return nil, fmt.Errorf("unknown kind %s", ref.Kind)
	}
	return &Resource{Reader: r, Ref: ref, Dialect: dialect}, nil
}

// Read returns the resource as it is now.
func (r *Reader) Read(ctx context.Context, ref model.Ref) (*Resource, error) {
	read, err := r.Unread(ref)
	if err == nil {
		err = read.Reread(ctx)
	}
	if err != nil {
		return nil, err
	}
	return read, nil
}

// Preview returns the resource as it would be read if the object were stored.
func (r *Reader) Preview(ctx context.Context, object *kube.Resource) (*Resource, error) {
	read, err := r.Unread(object.Ref())
	if err == nil {
		err = read.load(ctx, object)
	}
	if err != nil {
		return nil, err
	}
	return read, nil
}

// Copy returns a resource that another goroutine may use.
func (r *Resource) Copy() *Resource {
	own := *r
	own.stored, own.earlier, own.related = maps.Clone(r.stored), maps.Clone(r.earlier), maps.Clone(r.related)
	return &own
}

func (r *Resource) notify(object *kube.Resource, notice model.Notice) {
	if r.Notify != nil {
		r.Notify(object, notice)
	}
}

// Reread gets the resource from the API server again.
func (r *Resource) Reread(ctx context.Context) error {
	resource, err := r.Kubernetes.Resources.Get(ctx, r.Dialect.Kind(), r.Ref.Namespace, r.Ref.Name)
	if err != nil {
		return fmt.Errorf("reading the resource: %w", err)
	}
	return r.load(ctx, resource)
}

// load translates a resource, and reads its state.
func (r *Resource) load(ctx context.Context, resource *kube.Resource) (err error) {
	r.stored, r.related = nil, map[model.Ref]*Resource{}
	if err := r.translateUnder(ctx, resource, r.presentDefaults(resource)); err != nil {
		return err
	}
	if r.State, err = store.ReadState(resource); err == nil && !functions.Handles(&r.State) {
		err = fmt.Errorf("status.sluice names the unknown phase %.40q", r.State.Phase)
	}
	if err != nil && r.Scope.Selects(resource) {
		r.notify(resource, model.Notice{Reason: "UnreadableState", Message: err.Error(), Warning: true})
		return err
	}
	if err := r.keepDefaults(ctx); err != nil {
		return err
	}
	return r.overlookMetadata(ctx, false)
}

// AssumeSpec has the resource taken as if it had another spec, until it is read again. Nothing writes that spec to the resource.
func (r *Resource) AssumeSpec(ctx context.Context, spec json.RawMessage) error {
	return r.translateUnder(ctx, r.Object.WithSpec(spec), r.Object.Defaults)
}

// translateUnder sets the object and its spec.
func (r *Resource) translateUnder(ctx context.Context, object *kube.Resource, defaults flinkconf.Defaults) (err error) {
	own := *object
	own.Defaults, r.Object = defaults, &own
	if r.Spec, err = r.translate(ctx, r.Object); err == nil && r.Spec.ScriptSource.ConfigMap != "" && own.Script == nil {
		if own.Script, err = r.ReadScript(ctx, own.Namespace, r.Spec.ScriptSource); err == nil {
			r.Spec, err = r.translate(ctx, r.Object)
		}
	}
	if err != nil {
		return err
	}
	if script := own.Script; script != nil && r.Spec.ScriptSource.ConfigMap != "" {
		r.Spec.Intent.ScriptDigest = model.Digest(8, script.Text, script.Problem)
	}
	readAnnotations(&r.Spec, object.Annotations)
	return nil
}

// translate returns the spec of a manifest. A session job inherits from its session cluster, if that exists.
func (r *Resource) translate(ctx context.Context, object *kube.Resource) (spec model.Spec, err error) {
	spec = r.Dialect.Translate(object)
	if job, inherits := r.Dialect.(dialects.SessionJobDialect); inherits {
		var session *Resource
		if session, err = r.Related(ctx, spec.SessionClusterKind, spec.Intent.SessionCluster); session != nil {
			spec = job.TranslateOn(object, session.Object)
		}
	}
	// The cluster may lack the CRD for snapshots.
	if snapshots := &spec.Intent.Snapshots; snapshots.Record == model.InResources && r.Dialects.For(spec.SnapshotKind) == nil {
		snapshots.Record = model.InStatus
	}
	return spec, err
}

// Policy returns the policy of the last valid manifest.
func (r *Resource) Policy() model.Policy {
	if r.Spec.Intent.Invalid != "" {
		return r.State.Policy
	}
	return r.Spec.Intent.Policy
}
