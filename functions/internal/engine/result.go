package engine

import (
	"fmt"

	"github.com/sluice-operator/sluice/internal/model"
)

// Result is what a handler has decided: to move to another phase, to stay, to wait or to stall.
//
// Handlers are built from step functions, such as "fence the job" or "wait for the cluster". No step function blocks.
// It does what it can now and returns a *Result, which is nil once its work is done, and otherwise says what it is waiting for.
// The caller usually returns that result, and calls the function again in the next step:
//
//	if pending := jobs.Fence(c, v); pending != nil {
//		return *pending
//	}
//
// A comment of the form "Fence is done when the job cannot run" states when such a function returns nil.
type Result struct {
	// Next is empty to stay in the phase.
	Next model.Phase
	// Reason goes into the status. It must not change from step to step while nothing happens, because each change is a write.
	Reason string
	// Event is the reason of the Kubernetes Event that announces the move to Next.
	Event   string
	Warning bool

	// Stall is set if there is no safe next step. Reason then gives the cause, and Remedy says what a user can do.
	Stall  model.Stall
	Remedy string

	// Unsettled withholds Ready from a settled phase.
	Unsettled bool
	Poll      Poll
}

// Poll says how soon the next step comes for a resource that stays in its phase.
type Poll int

const (
	// PollByPhase is slow in a settled phase, and like PollSoon in any other.
	PollByPhase Poll = iota
	// PollSoon begins at 200 ms, and slows down as the wait grows.
	PollSoon
	// PollFast begins at 20 ms. It is for a wait during which the job processes no records.
	PollFast
	// PollEverySecond is for a wait during which the job runs, or a JVM starts, so that faster polling gains nothing.
	PollEverySecond
	// PollRarely is for a wait at whose end an event wakes the resource anyway.
	PollRarely
)

// Move goes to the next phase, and announces that with an Event.
func Move(next model.Phase, event, format string, args ...any) Result {
	return Result{Next: next, Event: event, Reason: fmt.Sprintf(format, args...)}
}

// AsWarning makes the Event of a move a Warning.
func (r Result) AsWarning() Result {
	r.Warning = true
	return r
}

// Stay remains in the phase, with nothing to wait for.
func Stay(format string, args ...any) Result {
	return Result{Reason: fmt.Sprintf(format, args...)}
}

// Wait remains in the phase with work under way, so the resource is not Ready.
func Wait(format string, args ...any) *Result {
	return &Result{Reason: fmt.Sprintf(format, args...), Unsettled: true, Poll: PollSoon}
}

// WaitBriefly is like [Wait], but polls fast.
func WaitBriefly(format string, args ...any) *Result {
	result := Wait(format, args...)
	result.Poll = PollFast
	return result
}

// Stall remains in the phase and sets the Stalled condition. The handler is still called, so a stall ends once its cause is gone.
func Stall(kind model.Stall, cause, remedy string) *Result {
	return &Result{Stall: kind, Reason: cause, Remedy: remedy}
}
