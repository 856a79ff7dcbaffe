package dispatcher

import (
	"context"
	"errors"
	"slices"

	"go.uber.org/zap"

	"github.com/sluice-operator/sluice/dispatcher/effects"
	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/store"
)

// perform carries out the effects, and records their outcomes for the next step.
func (s *step) perform(ctx context.Context, wanted []model.Effect) error {
	var outcomes []model.Outcome
	for _, effect := range wanted {
		if effect.Action.Launches() && slices.ContainsFunc(outcomes, isUnrecorded) {
			continue
		}
		if !effects.IsSlow(effect.Action) {
			outcomes = append(outcomes, s.report(s.performer().Apply(ctx, effect)))
		} else if err := s.startCall(ctx, effect); err != nil { // A call that has started records its own outcome.
			outcomes = append(outcomes, s.report(s.performer().OutcomeOf(ctx, effect, err)))
		}
	}
	return s.Record(ctx, outcomes...)
}

func isUnrecorded(outcome model.Outcome) bool {
	return outcome.Action == model.RecordLastState && outcome.Error != ""
}

// startCall starts a slow effect in the background, unless it is already running or the pool is full.
// The step does not wait: later steps keep observing, and ask for the effect again.
func (s *step) startCall(ctx context.Context, effect model.Effect) error {
	spec, err := s.SpecOf(ctx, effect)
	if err != nil {
		return err
	}
	unlock, err := s.Locks.Lock(ctx, s.Ref.String()+"/"+s.Spec.Intent.UID+"/"+effect.Key())
	if errors.Is(err, store.ErrLocked) {
		return nil
	}
	if err != nil {
		return err
	}

	// The call needs its own copy, since the step goes on and changes its resource.
	own, observer := *s, *s.observer
	own.Resource, own.observer = s.Copy(), &observer
	observer.Resource = own.Resource
	started := s.Calls.TryGo(func() error {
		if err := own.call(context.WithoutCancel(ctx), effect, spec, unlock); err != nil {
			own.log().Warn("the result of a slow action was not recorded or published", zap.Error(err))
		}
		return nil
	})
	if !started {
		unlock()
	}
	return nil
}

func (s *step) call(ctx context.Context, effect model.Effect, spec model.Spec, unlock func()) (err error) {
	defer s.recoverInto(&err)
	// The lock is held until the outcome is recorded. A step would otherwise start the same call again.
	defer unlock()
	outcome := s.report(s.performer().ApplySlow(ctx, effect, spec))

	ctx, cancel := context.WithTimeout(ctx, StepTimeout)
	defer cancel()
	if err := s.Record(ctx, outcome); err != nil {
		return err
	}
	return s.Bus.Publish(ctx, s.event(events.CallReturned))
}

// report counts and logs an outcome that is a failure.
func (s *step) report(outcome model.Outcome) model.Outcome {
	if outcome.Error != "" {
		s.Metrics.EffectErrors.WithLabelValues(s.Ref.Kind, string(outcome.Action)).Inc()
		s.log().Warn("action failed", zap.String("action", string(outcome.Action)), zap.String("error", outcome.Error))
	}
	return outcome
}
