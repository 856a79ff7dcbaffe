package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// Context holds one decision while it is being made. A handler reads the spec and the observations, changes State, and asks for effects.
type Context struct {
	spec     model.Intent
	Observed model.Observed
	Now      time.Time
	// Before is the state as it was stored, and State is the state that this step will store.
	Before model.State
	State  *model.State
	*output
}

// output is what a decision yields beside its state.
type output struct {
	effects []model.Effect
	notices []model.Notice
	advice  *model.Advice
	// kept holds the keys of the outcomes that stay in the state.
	kept []string
	// requeueWithin is the time until the nearest deadline, or zero.
	requeueWithin time.Duration
}

// Begin returns the context for one decision. It works on a copy of the input's state.
func Begin(in model.Input) *Context {
	state := in.State.Clone()
	if state.Phase == "" || state.Attempt == 0 && state.Machine != in.Spec.Machine {
		state = model.State{Format: model.StateFormat, Machine: in.Spec.Machine, Phase: model.New, Since: in.Now, StartedAt: in.Now}
		// A restore request on a new resource may have come from a backup and be months old, so it counts as used.
		state.Nonces.RestoreRequest = in.Spec.Nonces.RestoreRequest
		state.Used = state.Used.With(model.FromAnnotation, in.Spec.Nonces.RestoreRequest)
	}
	return &Context{spec: in.Spec, Observed: in.Observed, Now: in.Now, Before: in.State, State: &state, output: new(output)}
}

// Spec returns a copy of what the manifest asks for, so no handler can change it.
func (c *Context) Spec() model.Intent { return c.spec }

// WithSpec returns a context that continues the same decision under another spec.
func (c *Context) WithSpec(spec model.Intent) *Context {
	next := *c
	next.spec = spec
	return &next
}

// DropEffects takes back the effects that were asked for so far.
func (c *Context) DropEffects() { c.effects = nil }

// Do asks for an effect. The dispatcher performs it after it has stored the state.
func (c *Context) Do(effect model.Effect) { c.effects = append(c.effects, effect) }

// DoBeforeLaunch is like [Context.Do], but puts the effect ahead of any that launches a job.
func (c *Context) DoBeforeLaunch(effect model.Effect) {
	at := slices.IndexFunc(c.effects, func(e model.Effect) bool { return e.Action.Launches() })
	if at < 0 {
		at = len(c.effects)
	}
	c.effects = slices.Insert(c.effects, at, effect)
}

// Inform raises a Normal Event.
func (c *Context) Inform(reason, format string, args ...any) {
	c.notices = append(c.notices, model.Notice{Reason: reason, Message: fmt.Sprintf(format, args...)})
}

// Warn raises a Warning Event.
func (c *Context) Warn(reason, format string, args ...any) {
	c.notices = append(c.notices, model.Notice{Reason: reason, Message: fmt.Sprintf(format, args...), Warning: true})
}

// Advise adds the autoscaler's advice to the decision.
func (c *Context) Advise(advice model.Advice) { c.advice = &advice }

// Outcome returns how an effect went, or the zero value if nothing is recorded.
func (c *Context) Outcome(effect model.Effect) model.Outcome {
	outcome, _ := c.State.Outcome(effect.Key())
	return outcome
}

// KeepOutcome keeps the outcome of an effect in the state for one more step, and returns it.
// An outcome is dropped in the first step that neither keeps it nor asks for its effect.
func (c *Context) KeepOutcome(effect model.Effect) model.Outcome {
	c.kept = append(c.kept, effect.Key())
	return c.Outcome(effect)
}

// NextAttempt returns a number that this resource has never used.
func (c *Context) NextAttempt() int {
	// A status that was lost has taken the count with it, and a new cluster must not take an earlier one's objects for its own.
	for _, cluster := range c.Observed.Clusters {
		c.State.Attempt = max(c.State.Attempt, cluster.Incarnation)
	}
	c.State.Attempt++
	return c.State.Attempt
}

// NewID returns an id in the form that Flink takes for jobs and triggers.
func (c *Context) NewID() string {
	return c.State.ID(c.spec.UID, c.NextAttempt())
}

func (c *Context) Since(then time.Time) time.Duration { return c.Now.Sub(then) }

// Elapsed reports whether the period is over. Unlike [Context.WaitOut], it schedules no step.
// That suits a timeout, because a waiting resource is polled anyway.
func (c *Context) Elapsed(start time.Time, period time.Duration) bool {
	return c.Since(start) >= period
}

// WaitOut reports whether the period is over. If it is not, WaitOut asks for another step at its end.
func (c *Context) WaitOut(start time.Time, period time.Duration) (over bool) {
	if over = c.Elapsed(start, period); !over {
		c.RequeueWithin(period - c.Since(start))
	}
	return over
}

// RequeueWithin asks for the next step to come within the given time.
func (c *Context) RequeueWithin(within time.Duration) {
	if c.requeueWithin == 0 || within < c.requeueWithin {
		c.requeueWithin = within
	}
}

// Latest returns the later of two times.
func Latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
