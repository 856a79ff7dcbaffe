package engine

import (
	"strings"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// Conclude turns a handler's result into the step's decision: the new state, the effects, the Events and the time of the next step.
func (c *Context) Conclude(result Result) model.Decision {
	result, s := c.backOff(result), c.State
	if result.Next != "" {
		s.Phase, s.Since = result.Next, c.Now
		c.notices = append(c.notices, model.Notice{Reason: result.Event, Message: result.Reason, Warning: result.Warning})
	}
	s.Reason, s.Stall, s.Unsettled = result.Reason, result.Stall, result.Unsettled
	if result.Stall != "" {
		s.Reason = strings.TrimSuffix(s.Reason, ".") + ". " + result.Remedy
		if result.Stall != c.Before.Stall && result.Stall != model.StallInvalidSpec {
			c.Warn(string(result.Stall), "%s", s.Message())
		}
	}

	c.stamp()
	return model.Decision{State: *s, Effects: c.effects, Notices: c.notices, Advice: c.advice, After: c.nextPoll(result)}
}

// ConcludePaused returns the decision for a paused resource, which records the observations and has no effects.
func (c *Context) ConcludePaused() model.Decision {
	c.stamp()
	return model.Decision{State: *c.State, Notices: c.notices, After: c.spec.Timing.Poll}
}

// stamp sets the state's UpdatedAt. If only counters have changed and no refresh is due, it reverts the change to save a write.
func (c *Context) stamp() {
	s, due := c.State, c.Since(c.Before.UpdatedAt) >= c.spec.Timing.Refresh
	if !model.Progressed(&c.Before, s) && (!due || s.Equal(&c.Before) && !s.Health.Works()) {
		*s = c.Before.Clone()
		return
	}
	// Good health expires, so that a status does not vouch for a job that nobody watches. It outlasts one missed refresh.
	if s.UpdatedAt, s.Health.Expires = c.Now, (time.Time{}); s.Health.Works() {
		s.Health.Expires = c.Now.Add(2 * (c.spec.Timing.Refresh + c.spec.Timing.Poll))
	}
}

// ShortestPoll is the shortest wait between two steps.
const ShortestPoll = 20 * time.Millisecond

// nextPoll polls quickly after a change, and slower as the wait grows.
func (c *Context) nextPoll(result Result) time.Duration {
	quiet, slowest := c.Since(c.State.UpdatedAt), c.spec.Timing.Poll
	var after time.Duration
	switch {
	case result.Next != "":
		return 0
	case c.requeueWithin == 0 && c.onlyAwaitsEdit(result):
		return restingPolls * slowest
	case result.Stall != "", result.Poll == PollRarely:
		after = slowest
	case c.State.Phase.Settled() && result.Poll == PollByPhase && len(c.effects) == 0:
		after = max(c.Since(c.State.Since)/4, time.Second)
	case result.Poll == PollEverySecond:
		after = time.Second
	case result.Poll == PollFast:
		after = min(max(quiet/16, ShortestPoll), time.Second)
	default:
		after = min(max(quiet/16, 200*time.Millisecond), 2*time.Second)
	}
	if c.requeueWithin > 0 {
		after = min(after, c.requeueWithin)
	}
	return min(after, slowest)
}

// restingPolls is how many poll intervals lie between two steps of a resource that only an edit can change.
// The event of an edit wakes it, so these steps matter only if that event was lost.
const restingPolls = 20

// onlyAwaitsEdit reports whether the resource is suspended or invalid, and has no cluster and no work under way.
func (c *Context) onlyAwaitsEdit(result Result) bool {
	s := c.State
	invalid := result.Stall == model.StallInvalidSpec && len(s.Versions()) == 0
	suspended := s.Phase == model.Suspended && s.Machine == model.ApplicationMachine && !result.Unsettled && len(s.Outcomes) == 0 && !s.Request.Pending()
	return (invalid || suspended) && len(s.Clusters()) == 0 && len(c.effects) == 0 && c.Elapsed(s.UpdatedAt, c.spec.Timing.Poll)
}
