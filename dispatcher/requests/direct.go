package requests

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-operator/sluice/dispatcher/resource"
	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/functions"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// Only [Direct] accepts these two types. No producer can send them.
const (
	// Retry deploys a spec again whose deploy has failed.
	Retry events.Type = "retry"
	// Restore discards the job's state, and starts from [Command.From] or from empty state.
	Restore events.Type = "restore"
)

const directSource = "/sluice/cli"

// Direct applies requests with the user's own Kubernetes credentials, and needs no bus. It is not safe for concurrent use.
type Direct struct {
	resolver revisionResolver
	now      func() time.Time
}

// NewDirect returns a Direct. The reader need not have the operator's flags.
func NewDirect(resources *resource.Reader, now func() time.Time) *Direct {
	return &Direct{revisionResolver{resources: resources, stored: map[storedRevision]model.Intent{}}, now}
}

// Command is a request from the command line, to a resource of a known kind.
type Command struct {
	Type     events.Type
	Resource model.Ref
	// Revision is for a rollback, and From for a restore.
	Revision, From string
}

// Pending is a command that has changed its resource, and may have no result yet.
type Pending struct {
	accepted events.Outcome
	// digest is the revision as this process computes it. The operator's name for the revision may not be known yet.
	digest string
}

func revisionField(request events.Request) string {
	if request.Source == directSource {
		return "--to-revision"
	}
	return "data.revision"
}

// Send changes the resource, or says why it must not be.
func (d *Direct) Send(ctx context.Context, command Command) (Pending, error) {
	ref := command.Resource
	s := &submission{Service: &Service{Resources: d.resolver.resources, Now: d.now, Log: zap.NewNop()}, resolver: &d.resolver, from: command.From, Request: events.Request{
		RequestID: events.RequestID{Source: directSource, ID: rand.Text(), Type: command.Type},
		Data:      events.RequestData{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name, Revision: command.Revision},
	}}
	accepted, err := s.apply(ctx)
	if accepted.Data.Revision != d.resolver.name {
		// Another change has followed at once.
		return Pending{accepted: accepted}, err
	}
	return Pending{accepted, d.resolver.digest}, err
}

// Preview reads a resource as the operator would if it were stored. If a stored revision could not be compared with it, uncertain says why.
func (d *Direct) Preview(ctx context.Context, r *kube.Resource) (live *resource.Resource, uncertain, err error) {
	if live, err = d.resolver.resources.Preview(ctx, r); err != nil {
		return nil, nil, err
	}
	d.resolver.resolve(ctx, live)
	return live, d.resolver.loadErr, nil
}

// CommandProgress reads the progress of a command once.
func (d *Direct) CommandProgress(ctx context.Context, pending Pending) (Progress, error) {
	accepted := pending.accepted
	return d.progress(ctx, model.Ref(accepted.Data.Resource), accepted.Data.UID, func(intent model.Intent, state *model.State) Progress {
		if d.resolver.digest == pending.digest {
			accepted.Data.Revision = intent.Revision
		}
		return resultOf(accepted, intent, state)
	})
}

// SpecProgress reads the progress of the resource's current spec once.
func (d *Direct) SpecProgress(ctx context.Context, r *kube.Resource) (Progress, error) {
	return d.progress(ctx, r.Ref(), string(r.UID), func(intent model.Intent, state *model.State) Progress {
		found := resultOf(events.Outcome{Data: events.OutcomeData{
			Request: events.RequestID{Type: events.Deploy}, Generation: intent.Generation, Revision: intent.Revision, Suspended: intent.Suspend,
		}}, intent, state)
		if found.Result == events.Succeeded && state.CommandSuspension != (model.CommandSuspension{}) && !intent.Suspend {
			return failed("a command has stopped its job: %s", state.Reason)
		}
		return found
	})
}

func (d *Direct) progress(ctx context.Context, ref model.Ref, uid string, assess func(model.Intent, *model.State) Progress) (Progress, error) {
	live, err := d.resolver.resources.Read(ctx, ref)
	switch {
	case isDeleted(live, err, uid):
		return failed("the resource was deleted"), nil
	case err != nil:
		return Progress{}, err
	}
	d.resolver.resolve(ctx, live)
	intent, state := live.Spec.Intent, &live.State
	state.ExpireHealth(time.Now())
	// The operator knows more than can be known here, such as its rules for jars and the fleet's defaults.
	if state.Describes(intent) && (intent.Nonces.RestoreRequest == "" || intent.Nonces.RestoreRequest == state.Nonces.RestoreRequest) {
		intent.Invalid = state.Invalid
	}

	switch found := assess(intent, state); {
	case intent.Paused:
		return failed("the resource is paused, so Sluice does nothing: run `sluice unpause`"), nil
	case found.Result != "" && !state.Paused:
		return found, nil
	case state.Paused || !functions.HasObserved(intent, state):
		return Progress{Reason: "waiting for Sluice to see the resource as it is now"}, nil
	case d.resolver.loadErr != nil && state.Phase.Settled():
		return Progress{Reason: fmt.Sprintf("%s: %s", state.Phase, state.Message()), Uncertain: d.resolver.loadErr}, nil
	default:
		return Progress{Reason: fmt.Sprintf("%s: %s", state.Phase, state.Message())}, nil
	}
}
