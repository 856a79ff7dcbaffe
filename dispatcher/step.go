package dispatcher

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.uber.org/zap"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/sluice-operator/sluice/dispatcher/effects"
	"github.com/sluice-operator/sluice/dispatcher/observe"
	"github.com/sluice-operator/sluice/dispatcher/resource"
	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/functions"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/samples"
	"github.com/sluice-operator/sluice/store"
)

// step is the handling of one event.
type step struct {
	*Dispatcher
	*resource.Resource
	observer *observe.Observer
	cause    events.Event
	// found is the phase in which the step found the resource.
	found model.Phase
	// series is set from the observation of the job's load until that is saved.
	series *samples.Series
}

func (d *Dispatcher) newStep(r *resource.Resource, cause events.Event) *step {
	return &step{Dispatcher: d, Resource: r, cause: cause, observer: &observe.Observer{Resource: r, Flink: d.Flink, StandIn: d.StandIn}}
}

func (s *step) performer() *effects.Performer {
	return &effects.Performer{Observer: s.observer, Jars: s.Jars, Now: s.now}
}

// run returns either the delay until the next step, or the event that causes the next step.
// If it returns neither, there is nothing left to watch.
func (s *step) run(ctx context.Context) (again time.Duration, next *events.Event, err error) {
	err = s.Reread(ctx)
	if apierrors.IsNotFound(err) {
		if err = s.observer.DeleteOrphanedAnchors(ctx); err == nil {
			again, err = s.expireLastState(ctx)
		}
		return again, nil, err
	}
	if err != nil || !s.Dispatcher.Scope.Selects(s.Object) {
		return 0, nil, err
	}
	if s.found = cmp.Or(s.State.Phase, model.New); s.Phases != nil && !slices.Contains(s.Phases, s.found) {
		return 0, nil, errElsewhere
	}

	if again, err := s.yieldToOtherOperator(ctx); again > 0 || err != nil {
		return again, nil, err
	}
	if err := s.KeepRevisionIndex(ctx, s.log()); err != nil {
		return 0, nil, err
	}

	input := model.Input{State: s.State, Now: s.now()}
	if input.Observed, err = s.observer.Observe(ctx, input.Now); err != nil {
		return 0, nil, err
	}
	input.Spec = s.Spec.Intent // For an adoption, the observer may have put the spec that runs in its place.
	if input.Observed.Queued, err = s.observeQueue(ctx); err != nil {
		return 0, nil, err
	}
	s.observeLoad(ctx, &input)
	if err := s.performer().RestoreSecrets(ctx); err != nil {
		s.log().Warn("a Secret was not restored", zap.String("error", s.Redact(err.Error())))
	}
	if again, next, err = s.act(ctx, input); err == nil && next == nil && s.awaitQuickStop(ctx, &input) {
		return s.act(ctx, input)
	}
	return again, next, err
}

// act makes a decision, records it, and carries it out.
func (s *step) act(ctx context.Context, input model.Input) (again time.Duration, next *events.Event, err error) {
	before, decision := input.State, functions.Decide(input)
	s.saveSamples(ctx, input, decision)
	changed := !decision.State.Equal(&before)
	switch {
	case changed:
		err = s.Write(ctx, decision.State)
	case len(decision.Effects) > 0:
		err = s.Confirm(ctx)
	}
	if err != nil {
		return 0, nil, err
	}
	if err := s.perform(ctx, decision.Effects); err != nil {
		// The step goes on, because a later step would repeat the effects, but not the event.
		s.log().Warn("an outcome was not recorded", zap.Error(err))
	}
	if changed {
		next = s.notify(ctx, &before, decision)
	}
	s.recordHistory(ctx, input, decision)
	s.leaveQueue(ctx, &before)
	s.cacheReading(input, decision)
	if err := s.Label(ctx); err != nil {
		s.log().Warn("the resource was not labelled", zap.Error(err))
	}
	if after := &decision.State; after.Phase != before.Phase || after.Draining != before.Draining || after.Health.Health != before.Health.Health && s.Spec.Intent.IsChild {
		s.wakeDependents(ctx)
	}
	return max(decision.After, ShortestDelay), next, nil
}

// now returns a time that survives a round trip through JSON. With any other time, every step would find the state changed.
func (s *step) now() time.Time { return s.Now().UTC().Truncate(time.Millisecond) }

func (s *step) log() *zap.Logger {
	return s.Log.With(zap.Stringer("application", s.Ref), zap.String("event", s.cause.ID))
}

// expireLastState deletes the last-state record of a deleted resource, if the record has expired.
// The watcher wakes the resource again at that time.
func (s *step) expireLastState(ctx context.Context) (time.Duration, error) {
	stored, err := store.ReadLastState(ctx, s.Dispatcher.Kubernetes.ConfigMaps, s.Ref, s.now())
	if err != nil {
		return 0, err
	}
	// If the resource is still missing after the record was read, no new resource can have written the record since.
	if err := s.Reread(ctx); !apierrors.IsNotFound(err) {
		return ShortestDelay, err
	}
	return 0, stored.Expire(ctx, s.now())
}
