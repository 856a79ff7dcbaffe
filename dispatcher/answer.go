package dispatcher

import (
	"context"
	"time"

	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/internal/model"
)

// stepper makes the step for an event: a [Dispatcher] in this process, or a [Relay] in another.
type stepper interface {
	Step(context.Context, events.Event) Answer
}

// Answer is how a step went. Its JSON form is what a function tells its relay.
type Answer struct {
	Verdict verdict `json:"verdict"`
	// After goes with [verdictAgain].
	After time.Duration `json:"after,omitempty"`
	// Phase is the one that the resource was found in, if it was read.
	Phase model.Phase `json:"phase,omitempty"`
	// Reason goes with [verdictFailed] and [verdictRefused].
	Reason string `json:"reason,omitempty"`
}

// verdict says what is to become of the message.
type verdict string

const (
	// verdictDone means that the next event is published.
	verdictDone verdict = "done"
	// verdictGone means that there is nothing left to watch.
	verdictGone verdict = "gone"
	// verdictAgain asks for redelivery after a delay.
	verdictAgain verdict = "again"
	// verdictBusy means that another worker holds the lock.
	verdictBusy verdict = "busy"
	// verdictFailed asks for redelivery with backoff.
	verdictFailed verdict = "failed"
	// verdictRefused means that the message will never be of use.
	verdictRefused verdict = "refused"
	// verdictElsewhere means that nothing was done, as the resource is in a phase that this function does not serve.
	verdictElsewhere verdict = "elsewhere"
)
