package functions

import (
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

func (t *turn) begin(try *model.Try) { try.ID, try.At = t.newID(), t.now }

func (t *turn) miss(try *model.Try, cause string) {
	*try = model.Try{Failures: try.Failures + 1, Cause: cause, At: t.now}
}

// due reports whether the pause after the last failure is over.
func (t *turn) due(try model.Try) bool {
	return try.Failures == 0 || t.elapsed(try.At, t.pause(try.Failures))
}

// pause is 2 s after the first failure, and then twice as long each time.
func (t *turn) pause(failures int) time.Duration {
	return min(time.Second<<min(failures, 16), t.spec.Timing.Progress)
}

func hasten(try *model.Try) {
	if try.ID == "" {
		try.At = time.Time{}
	}
}

// succeeded is for the actions whose success is recorded.
func succeeded(outcome model.Outcome) bool { return outcome.Key != "" && outcome.Error == "" }

func hopeless(outcome model.Outcome) bool {
	return outcome.Refused || outcome.Failures > model.MaxRetries
}

// backOff holds back the effects that failed a moment ago, brings lasting
// failures into the verdict, and forgets outcomes that nobody asks about.
func (t *turn) backOff(v verdict) verdict {
	t.effects = slices.DeleteFunc(t.effects, func(effect model.Effect) bool {
		outcome := t.outcome(effect)
		if outcome.Error == "" {
			return false
		}
		if v.next == "" && v.stall == "" && hopeless(outcome) {
			v = *stall(model.StallActionFailed, string(effect.Action)+" keeps failing: "+outcome.Error,
				"Sluice goes on by itself once the cause is removed")
		}
		return !t.elapsed(outcome.At, t.spec.Timing.Backoff(outcome.Failures, t.spec.UID+outcome.At.String()))
	})
	t.state.Outcomes = prune(t.state.Outcomes, func(o model.Outcome) bool { return !slices.Contains(t.judged, o.Key) })
	return v
}

// prune returns nil rather than an empty list, as a state read back from JSON has it.
func prune[T any](list []T, drop func(T) bool) []T {
	if list = slices.DeleteFunc(list, drop); len(list) == 0 {
		return nil
	}
	return list
}
