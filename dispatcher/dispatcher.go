// Package dispatcher takes events off the bus and runs one step for each: lock, read, observe, decide, record, act, and then publish the next
// event or ask for redelivery.
//
// A [consumer.Consumer] pulls the messages, and a [Driver] passes them to a [Dispatcher], which runs the steps.
// The packages resource, observe and effects do the reading, the observing and the acting.
//
// The package is not a public API: its exports are for Sluice's other packages.
package dispatcher

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"go.uber.org/zap"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/sluice-operator/sluice/dispatcher/effects"
	"github.com/sluice-operator/sluice/dispatcher/metrics"
	"github.com/sluice-operator/sluice/dispatcher/resource"
	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/bus"
	"github.com/sluice-operator/sluice/internal/history"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/store"
)

const (
	// StepTimeout bounds one step, apart from its calls to main().
	StepTimeout = 30 * time.Second
	// ShortestDelay is the shortest delay of a redelivery.
	ShortestDelay = 10 * time.Millisecond
)

// locker keeps two workers from doing the same work. See [store.Redis].
type locker interface {
	Lock(ctx context.Context, name string) (unlock func(), err error)
}

// pool runs a function in the background, if it has room.
type pool interface {
	TryGo(func() error) bool
}

// recorder adds decisions to the history. See [history.Store].
type recorder interface {
	Record(context.Context, history.Record) error
}

// Dispatcher runs steps. It keeps nothing between steps except in Memory, and a step starts goroutines only through Calls.
type Dispatcher struct {
	resource.Reader
	// Phases are the phases that this dispatcher serves. Nil means all.
	Phases []model.Phase

	// Flink returns a client for the JobManager in exactly that pod.
	Flink func(pod *corev1.Pod, port int) *flinkclient.Client
	Jars  effects.Jars
	Locks locker
	Bus   bus.Publisher
	// The next five fields may be nil.
	Samples        sampleStore
	History        recorder
	Upgrades       upgradeQueue
	Memory         *Memory
	OtherOperators otherOperatorFinder
	// StandIn is called when a step starts to wait for Flink, and back when the wait ends. See [consumer.Consumer.StandIn].
	StandIn func() (back func())

	// Calls runs the slow effects in the background. They run a job's main() or move files, which can take minutes.
	Calls pool
	Now   func() time.Time
	// Pause, unless nil, is called instead of sleeping, so that a simulation can use its own clock.
	Pause func(context.Context, time.Duration)

	Log     *zap.Logger
	Metrics *metrics.Metrics
}

// errElsewhere ends a step whose resource is in a phase that another function serves.
var errElsewhere = errors.New("the phase is not served here")

// Step runs the step for an event in this process.
func (d *Dispatcher) Step(ctx context.Context, event events.Event) Answer {
	r, err := d.Unread(model.Ref(event.Data.Resource))
	if err != nil {
		return Answer{Verdict: VerdictRefused, Reason: err.Error()}
	}
	s := d.newStep(r, event)
	ctx, cancel := context.WithTimeout(ctx, StepTimeout)
	defer cancel()

	again, err := s.guarded(ctx)
	answer := Answer{Phase: s.found}
	switch {
	case errors.Is(err, store.ErrLocked):
		answer.Verdict = VerdictBusy
	case errors.Is(err, errElsewhere):
		answer.Verdict = VerdictElsewhere
	case apierrors.IsConflict(err):
		answer.Verdict, answer.After = VerdictAgain, ShortestDelay
	case err != nil:
		answer.Verdict, answer.Reason = VerdictFailed, s.Redact(err.Error())
	case again > 0:
		answer.Verdict, answer.After = VerdictAgain, again
	case s.found == "":
		answer.Verdict = VerdictGone
	default:
		answer.Verdict = VerdictDone
	}
	return answer
}

// guarded runs the step, and turns a panic into an error of that step alone. It takes the resource's lock unless a cached poll is enough.
func (s *step) guarded(ctx context.Context) (again time.Duration, err error) {
	defer s.recoverInto(&err)
	defer func(began time.Time) {
		if !errors.Is(err, store.ErrLocked) {
			s.Metrics.Stepped(s.Ref.Kind, phaseLabel(s.found), s.Now().Sub(began))
		}
	}(s.Now())
	if again, enough := s.pollFromMemory(ctx); enough {
		return again, nil
	}
	s.forget()
	again, next, err := s.locked(ctx)
	if next == nil {
		return again, err
	}
	// The lock is free by now, so the step for this event does not have to wait for it.
	return 0, s.Bus.Publish(ctx, *next)
}

func (s *step) locked(ctx context.Context) (again time.Duration, next *events.Event, err error) {
	unlock, err := s.Locks.Lock(ctx, s.Ref.String())
	if err != nil {
		return 0, nil, err
	}
	defer unlock()
	return s.run(ctx)
}

func (s *step) recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = errors.New("a bug in Sluice ended the step")
		s.Metrics.Panics.Inc()
		s.log().Error("panic", zap.String("cause", s.Redact(fmt.Sprint(cause))), zap.ByteString("stack", debug.Stack()))
	}
}
