package dispatcher

import (
	"context"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// View is a resource as a step reads it.
type View struct {
	Resource *kube.Resource
	Spec     model.Spec
	State    model.State

	step *step
}

// Read returns the resource as it is now.
func (d *Dispatcher) Read(ctx context.Context, ref model.Ref) (*View, error) {
	s, err := d.stepOf(ref)
	if err == nil {
		err = s.read(ctx)
	}
	if err != nil {
		return nil, err
	}
	return &View{s.resource, s.spec, s.state, s}, nil
}

// Preview returns a resource as a step would read it, were it stored.
func (d *Dispatcher) Preview(ctx context.Context, resource *kube.Resource) (*View, error) {
	s, err := d.stepOf(resource.Ref())
	if err == nil {
		err = s.take(ctx, resource)
	}
	if err != nil {
		return nil, err
	}
	return &View{s.resource, s.spec, s.state, s}, nil
}

// OverlookMetadata is for a process that does not know the operator's flags. It gives the spec the name of a revision
// from which it differs only in metadata that deploys nothing, whichever flags that revision was made with.
func (v *View) OverlookMetadata(ctx context.Context) error {
	err := v.step.overlookMetadata(ctx, true)
	v.Spec = v.step.spec
	return err
}

// Conceal removes the secrets, settings and arguments of the manifest, and of the revisions in use, from a text.
func (v *View) Conceal(ctx context.Context, text string) string {
	v.step.recall(ctx)
	return v.step.conceal(text)
}

// Redact removes only the secrets.
func (v *View) Redact(text string) string { return v.step.redact(text) }
