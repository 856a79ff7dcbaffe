package dispatcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/functions"
	"github.com/sluice-operator/sluice/internal/children"
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/store"
)

// step is the handling of one event.
type step struct {
	*Dispatcher
	ref     model.Ref
	cause   events.Event
	dialect dialects.Dialect

	// resource and state are as last read or written.
	resource *kube.Resource
	spec     model.Spec
	state    model.State
	// alias is set if the spec goes by the name of an earlier revision.
	alias store.Alias
	// found is the phase in which the step found the application.
	found model.Phase

	children  *children.Set
	remains   dialects.Remains
	lastState *store.LastState
	// jobManagers are those that answered, by the incarnation of their cluster.
	jobManagers map[int]jobManager
	// earlier holds the other revisions that the step has needed.
	earlier map[string]*revision
	// neighbours are the other resources that it has read by name, and members the snapshots or sides that it has seen.
	neighbours map[model.Ref]*step
	members    []*step
}

// run returns either when to look again or the event that is to follow. With neither, there is nothing left to watch.
func (s *step) run(ctx context.Context) (again time.Duration, next *events.Event, err error) {
	err = s.read(ctx)
	if apierrors.IsNotFound(err) {
		if err = s.sweep(ctx); err == nil {
			again, err = s.expireLastState(ctx)
		}
		return again, nil, err
	}
	if err != nil || !s.Scope.Selects(s.resource) {
		return 0, nil, err
	}
	if s.found = cmp.Or(s.state.Phase, model.New); s.Phases != nil && !slices.Contains(s.Phases, s.found) {
		return 0, nil, errElsewhere
	}

	if again, err := s.holdBack(ctx); again > 0 || err != nil {
		return again, nil, err
	}
	if err := s.keepRevisionIndex(ctx); err != nil {
		return 0, nil, err
	}

	input := model.Input{Spec: s.spec.Intent, State: s.state, Now: s.now()}
	if input.Observed, err = s.observe(ctx, input.Now); err != nil {
		return 0, nil, err
	}
	s.restoreSecrets(ctx)
	if again, next, err = s.act(ctx, input); err == nil && next == nil && s.lingerOverStop(ctx, &input) {
		return s.act(ctx, input)
	}
	return again, next, err
}

// act makes a decision, records it, and carries it out.
func (s *step) act(ctx context.Context, input model.Input) (again time.Duration, next *events.Event, err error) {
	before, decision := input.State, functions.Decide(input)
	changed := !decision.State.Equal(&before)
	switch {
	case changed:
		err = s.write(ctx, decision.State)
	case len(decision.Effects) > 0:
		err = s.confirm(ctx)
	}
	if err != nil {
		return 0, nil, err
	}
	if err := s.perform(ctx, decision.Effects); err != nil {
		// The effects are asked for again, but the event would not be.
		s.log().Warn("an outcome was not recorded", zap.Error(err))
	}
	if changed {
		next = s.announce(ctx, &before, decision)
	}
	s.remember(ctx, input, decision)
	s.leaveQueue(ctx, &before)
	s.memorise(input, decision)
	if err := s.label(ctx); err != nil {
		s.log().Warn("the resource was not labelled", zap.Error(err))
	}
	if after := &decision.State; after.Phase != before.Phase || after.Draining != before.Draining {
		s.wakeRelated(ctx)
	}
	return max(decision.After, promptly), next, nil
}

// now is a time that comes back from JSON as it went in. With another, every step would find the state changed.
func (s *step) now() time.Time { return s.Now().UTC().Truncate(time.Millisecond) }

func (s *step) read(ctx context.Context) error {
	resource, err := s.Kubernetes.Resources.Get(ctx, s.dialect.Kind(), s.ref.Namespace, s.ref.Name)
	if err != nil {
		return fmt.Errorf("reading the resource: %w", err)
	}
	return s.take(ctx, resource)
}

// take translates a resource, and reads its state.
func (s *step) take(ctx context.Context, resource *kube.Resource) (err error) {
	s.resource, s.neighbours = resource, map[model.Ref]*step{}
	if s.spec, err = s.translate(ctx, resource); err != nil {
		return err
	}
	readAnnotations(&s.spec, resource.Annotations)
	if s.state, err = store.ReadState(resource); err == nil && !functions.Handles(&s.state) {
		err = fmt.Errorf("status.sluice names the unknown phase %.40q", s.state.Phase)
	}
	if err != nil && s.Scope.Selects(resource) {
		s.Notify(resource, model.Notice{Reason: "UnreadableState", Message: err.Error(), Warning: true})
		return err
	}
	return s.overlookMetadata(ctx, false)
}

func (s *step) write(ctx context.Context, state model.State) error {
	status := store.Status{Resources: s.Kubernetes.Resources, Dialect: s.dialect}
	written, err := status.Write(ctx, s.resource, &state, s.spec.Warnings, func(name string) *kube.Resource {
		if revision, err := s.revision(ctx, name); err == nil {
			return revision.manifest
		}
		return nil
	})
	if err != nil {
		return err
	}
	if announcer, speaks := s.dialect.(dialects.Announcer); speaks {
		for _, change := range announcer.Changes(s.resource.Status, written.Status) {
			s.Notify(written, change)
		}
	}
	s.resource, s.state = written, state
	return nil
}

// confirm stands in for the write that a step without a change does not make. It proves
// that the state still held after the children were observed, so the two belong together.
func (s *step) confirm(ctx context.Context) error {
	kind := s.dialect.Kind()
	now, err := s.Kubernetes.Resources.Get(ctx, kind, s.ref.Namespace, s.ref.Name)
	if err == nil && now.ResourceVersion != s.resource.ResourceVersion {
		return apierrors.NewConflict(kind.Resource().GroupResource(), s.ref.Name, errors.New("changed during the step"))
	}
	return err
}

func (s *step) sweep(ctx context.Context) error {
	return children.SweepAnchors(ctx, s.Kubernetes, s.dialect.Kind(), s.ref)
}

// announce tells users what was decided, and returns the event that says so, if there is anything to say.
func (s *step) announce(ctx context.Context, before *model.State, decision model.Decision) *events.Event {
	after := &decision.State
	if after.Phase == before.Phase && len(decision.Notices) == 0 {
		s.log().Debug(s.redact(after.Reason), zap.String("phase", string(after.Phase)))
		return nil
	}
	s.recall(ctx)
	event := s.event(events.Noticed)
	event.Data.Phase, event.Data.Reason = string(after.Phase), s.conceal(after.Reason)
	if after.Phase != before.Phase {
		event.Type, event.Data.From = events.PhaseEntered, string(s.found)
		if before.Phase != "" {
			s.Metrics.phaseSeconds.WithLabelValues(s.ref.Kind, string(s.found)).Observe(after.Since.Sub(before.Since).Seconds())
		}
	}
	for _, notice := range decision.Notices {
		event.Data.Notices = append(event.Data.Notices, events.Notice{Reason: notice.Reason, Message: s.conceal(notice.Message), Warning: notice.Warning})
		notice.Message = s.redact(notice.Message)
		s.Notify(s.resource, notice)

		level := zap.InfoLevel
		if notice.Warning {
			level = zap.WarnLevel
		}
		s.log().Log(level, notice.Message, zap.String("reason", notice.Reason), zap.String("phase", string(after.Phase)))
	}
	return &event
}

func (s *step) event(kind events.Type) events.Event {
	return events.Event{
		Type: kind, Source: events.SourceDispatcher, Time: s.Now(),
		Data: events.Data{Resource: events.Ref(s.ref), UID: string(s.resource.UID), Cause: s.cause.ID},
	}
}

func (s *step) log() *zap.Logger {
	return s.Log.With(zap.Stringer("application", s.ref), zap.String("event", s.cause.ID))
}
