package functions

import (
	"fmt"
	"strconv"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// turn is one decision in the making.
type turn struct {
	spec   model.Intent
	seen   model.Observed
	now    time.Time
	before model.State

	state   *model.State
	effects []model.Effect
	notices []model.Notice
	// judged holds the keys of the outcomes that this turn has consulted.
	judged []string
	// alarm is the time until the nearest deadline, or zero.
	alarm time.Duration
}

func begin(in model.Input) *turn {
	state := in.State.Clone()
	if state.Phase == "" || state.Attempt == 0 && state.Machine != in.Spec.Machine {
		state = model.State{Format: model.StateFormat, Machine: in.Spec.Machine, Phase: model.New, Since: in.Now, StartedAt: in.Now}
		// A choice of state that is there from the start may have come with a backup, and be months old.
		state.Nonces.Choice = in.Spec.Nonces.Choice
		state.Spent = state.Spent.With(model.FromChoice, in.Spec.Nonces.Choice)
	}
	return &turn{spec: in.Spec, seen: in.Observed, now: in.Now, before: in.State, state: &state}
}

func (t *turn) do(effect model.Effect) { t.effects = append(t.effects, effect) }

func (t *turn) tell(reason, format string, args ...any) {
	t.notices = append(t.notices, model.Notice{Reason: reason, Message: fmt.Sprintf(format, args...)})
}

func (t *turn) warn(reason, format string, args ...any) {
	t.notices = append(t.notices, model.Notice{Reason: reason, Message: fmt.Sprintf(format, args...), Warning: true})
}

// outcome returns how an effect went, or the zero value if nothing is recorded.
func (t *turn) outcome(effect model.Effect) model.Outcome {
	t.judged = append(t.judged, effect.Key())
	outcome, _ := t.state.Outcome(effect.Key())
	return outcome
}

// nextAttempt returns a number that this application has never used.
func (t *turn) nextAttempt() int {
	t.state.Attempt++
	return t.state.Attempt
}

// newID returns an id in the form that Flink takes for jobs and triggers.
func (t *turn) newID() string {
	return model.Digest(32, t.spec.UID, t.state.StartedAt.Format(time.RFC3339Nano), strconv.Itoa(t.nextAttempt()))
}

func (t *turn) since(then time.Time) time.Duration { return t.now.Sub(then) }

// elapsed reports whether the period is over, and otherwise asks to be woken when it is.
func (t *turn) elapsed(start time.Time, period time.Duration) bool {
	left := start.Add(period).Sub(t.now)
	if left > 0 {
		t.lookAgain(left)
	}
	return left <= 0
}

// lookAgain asks to be woken within that time.
func (t *turn) lookAgain(within time.Duration) {
	if t.alarm == 0 || within < t.alarm {
		t.alarm = within
	}
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
