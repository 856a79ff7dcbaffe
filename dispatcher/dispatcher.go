// Package dispatcher takes events off the bus and makes one step for each:
// lock, read, observe, decide, record, act, and publish or ask for redelivery.
package dispatcher

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"go.uber.org/zap"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/store"
)

const (
	stepTimeout = 30 * time.Second
	// waitingGrace is how late a waiting message may be before a resync replaces it.
	waitingGrace = 10 * time.Second
	// promptly is the shortest delay of a redelivery.
	promptly = 10 * time.Millisecond
)

// Locks saves workers from doing the same thing twice. See [store.Redis].
type Locks interface {
	Lock(ctx context.Context, name string) (unlock func(), err error)
	Claim(ctx context.Context, ref model.Ref, stored time.Time, lapse time.Duration) (bool, error)
}

// Pool runs a function in the background, if it has room.
type Pool interface {
	TryGo(func() error) bool
}

// Dispatcher makes steps. It is safe for concurrent use, and a step starts no goroutine but through Calls.
type Dispatcher struct {
	Dialects dialects.Set
	Scope    kube.Scope
	Timing   model.Timing

	Kubernetes kube.API
	// Flink returns a client for the JobManager in that very pod.
	Flink func(pod *corev1.Pod, port int) *flinkclient.Client
	Jars  Jars
	Locks Locks
	Bus   events.Publisher
	// Calls awaits the calls that run a job's main() or move files, which can take minutes.
	Calls Pool
	// Notify tells users, as a Kubernetes Event.
	Notify func(*kube.Resource, model.Notice)
	Now    func() time.Time

	Log     *zap.Logger
	Metrics *Metrics

	// failures counts the steps in a row that could not record their own failure.
	failures   map[model.Ref]int
	failuresMu sync.Mutex
}

// Dispatch handles an event that the bus stored at the given time.
// It returns when to deliver it again, or zero if it has done its work.
func (d *Dispatcher) Dispatch(ctx context.Context, event events.Event, stored time.Time) (again time.Duration) {
	ref := model.Ref(event.Data.Resource)
	s := &step{Dispatcher: d, ref: ref, cause: event.ID, dialect: d.Dialects.For(ref.Kind)}
	if s.dialect == nil {
		d.setAside(event.ID, fmt.Errorf("unknown kind %s", ref.Kind))
		return 0
	}
	if !d.Scope.Covers(ref.Namespace) {
		return 0
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()

	waiting, err := d.Locks.Claim(ctx, ref, stored, waitingGrace)
	if waiting {
		again, err = s.guarded(ctx)
	}
	switch {
	case errors.Is(err, store.ErrLocked):
		again = min(max(d.Now().Sub(stored)/4, promptly), time.Second)
	case apierrors.IsConflict(err):
		again = promptly
	case err != nil:
		again = d.Timing.Backoff(d.countFailure(ref), event.ID+d.Now().String())
		d.Metrics.stepErrors.WithLabelValues(ref.Kind, s.phase()).Inc()
		s.log().Warn("step failed", zap.String("error", s.redact(err.Error())), zap.Duration("retryIn", again))
	case waiting:
		d.forgetFailures(ref)
	}

	if again > 0 {
		// If a later message has come meanwhile, that one waits instead.
		if waiting, err := d.Locks.Claim(ctx, ref, stored, again+waitingGrace); err == nil && !waiting {
			return 0
		}
	}
	return again
}

// guarded makes the step under the application's lock, and keeps a panic from costing more than that step.
func (s *step) guarded(ctx context.Context) (again time.Duration, err error) {
	defer s.recoverInto(&err)
	again, next, err := s.locked(ctx)
	if next == nil {
		return again, err
	}
	// The lock is free by now, so the next step does not have to be put off.
	if err := s.Bus.Publish(ctx, *next); err != nil {
		return 0, err
	}
	return 0, nil
}

func (s *step) locked(ctx context.Context) (again time.Duration, next *events.Event, err error) {
	unlock, err := s.Locks.Lock(ctx, s.ref.String())
	if err != nil {
		return 0, nil, err
	}
	defer unlock()

	began := s.Now()
	defer func() { s.Metrics.stepped(s.ref.Kind, s.phase(), s.Now().Sub(began)) }()
	return s.run(ctx)
}

func (s *step) recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = errors.New("a bug in Sluice ended the step")
		s.Metrics.panics.Inc()
		s.log().Error("panic", zap.String("cause", s.redact(fmt.Sprint(cause))), zap.ByteString("stack", debug.Stack()))
	}
}

func (d *Dispatcher) setAside(message string, cause error) {
	d.Metrics.setAside.Inc()
	d.Log.Warn("message set aside", zap.String("message", message), zap.Error(cause))
}

func (d *Dispatcher) countFailure(ref model.Ref) int {
	d.failuresMu.Lock()
	defer d.failuresMu.Unlock()
	if d.failures == nil {
		d.failures = map[model.Ref]int{}
	}
	d.failures[ref]++
	return d.failures[ref]
}

func (d *Dispatcher) forgetFailures(ref model.Ref) {
	d.failuresMu.Lock()
	defer d.failuresMu.Unlock()
	delete(d.failures, ref)
}
