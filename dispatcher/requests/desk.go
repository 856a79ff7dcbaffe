// Package requests turns what outside producers ask for into changes to resources, and tells them the outcome.
//
// The resource stays the truth: a request is one conditional write, which also leaves a receipt.
// What follows is the engine's ordinary work, and is only watched from here.
//
// The package is no offered API: what it exports is for Sluice's other packages.
package requests

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"

	"github.com/sluice-operator/sluice/dispatcher"
	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/internal/bus"
	"github.com/sluice-operator/sluice/internal/history"
	"github.com/sluice-operator/sluice/internal/model"
)

// handlingTimeout bounds the work on one request, or one look at its resource.
const handlingTimeout = 30 * time.Second

// Desk takes requests. Any number of them can share the work.
type Desk struct {
	// Engine reads and writes resources. The desk has it make no step.
	Engine  *dispatcher.Dispatcher
	Streams bus.Streams
	Timing  model.Timing
	Metrics *Metrics
}

// Metrics counts outcomes.
type Metrics struct{ outcomes *prometheus.CounterVec }

// NewMetrics registers the metrics, unless the registerer is nil.
func NewMetrics(registerer prometheus.Registerer) *Metrics {
	return &Metrics{promauto.With(registerer).NewCounterVec(prometheus.CounterOpts{
		Name: "sluice_request_outcomes_total", Help: "Outcomes of requests from outside producers.",
	}, []string{"type"})}
}

// refusal is an error that sending the request again would not cure.
type refusal struct {
	// status is never one that Knative would retry.
	status int
	reason string
}

func (r *refusal) Error() string { return r.reason }

// IsRefusal reports whether a request was turned down. After any other error it may have taken effect.
func IsRefusal(err error) bool { return errors.As(err, new(*refusal)) }

func refuse(format string, args ...any) error {
	return &refusal{http.StatusUnprocessableEntity, fmt.Sprintf(format, args...)}
}

func malformed(cause error) error {
	if errors.Is(cause, events.ErrTooLarge) {
		return &refusal{http.StatusRequestEntityTooLarge, cause.Error()}
	}
	return &refusal{http.StatusBadRequest, cause.Error()}
}

// submission is one request on its way through the desk.
type submission struct {
	*Desk
	events.Request
	// caller is nil for a request from NATS, whose permissions have let it in.
	caller caller
	// fault is what is known to be wrong with it from the start.
	fault error
	// spent, once set, is the refusal that takes the place of another try at writing.
	spent error
	// These are set only by [Direct]. from is the path that a restore names.
	aligner *aligner
	from    string
}

// submit applies the request unless it is a repeat, and returns its latest outcome. A refusal comes with its error.
func (s *submission) submit(ctx context.Context) (events.Outcome, error) {
	earlier, sequence, err := s.lookUp(ctx, s.Data.Namespace, s.Key())
	taken := err == nil && sequence > 0 && earlier.Type != events.Refused
	switch {
	case err != nil:
		return events.Outcome{}, err
	case taken && s.fault == nil && earlier.Answers(s.Request):
		if _, err := s.permitted(ctx, s.caller, earlier.Data.Resource, verbPatch, verbCreate); err != nil {
			return s.refused(err), err
		}
		return earlier, nil
	case taken:
		// The first keeps its key, and its outcome.
		refusedBy := refuse("its source and id are those of another request, which was accepted")
		outcome := s.refused(refusedBy)
		return outcome, cmp.Or(s.report(ctx, outcome, events.RequestID{ID: outcome.ID}.Key(), 0), refusedBy)
	}

	outcome, refusedBy := events.Outcome{}, s.fault
	if refusedBy == nil {
		outcome, refusedBy = s.apply(ctx)
	}
	if IsRefusal(refusedBy) {
		outcome = s.refused(refusedBy)
	} else if refusedBy != nil {
		return events.Outcome{}, refusedBy
	}
	if err := s.report(ctx, outcome, s.Key(), sequence); overtaken(err) {
		// The same request was handled elsewhere meanwhile.
		return s.submit(ctx)
	} else if err != nil {
		return events.Outcome{}, err
	}
	return outcome, refusedBy
}

func (s *submission) outcome(kind events.Type, reason string) events.Outcome {
	data := events.OutcomeData{Request: s.RequestID, Resource: s.Resource(), Reason: reason}
	if s.caller != nil {
		data.User = s.caller.name()
	}
	return events.Outcome{ID: rand.Text(), Type: kind, Time: s.Engine.Now(), Data: data}
}

func (s *submission) refused(cause error) events.Outcome {
	return s.outcome(events.Refused, fmt.Sprintf("%.2000s", cause))
}

// lookUp returns a request's latest outcome, with its place in the stream. That is zero if it has none.
func (d *Desk) lookUp(ctx context.Context, namespace, key string) (outcome events.Outcome, sequence uint64, err error) {
	stream, err := d.Streams.Ensure(ctx, bus.Outcomes)
	if err != nil {
		return outcome, 0, err
	}
	message, err := stream.GetLastMsgForSubject(ctx, d.Streams.Subject(bus.Outcomes, namespace, key))
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return outcome, 0, nil
	}
	if err != nil {
		return outcome, 0, fmt.Errorf("looking for an earlier outcome in NATS: %w", err)
	}
	if outcome, err = events.DecodeOutcome(message.Data); err != nil {
		return outcome, 0, fmt.Errorf("reading an earlier outcome: %w", err)
	}
	return outcome, message.Sequence, nil
}

// report stores an outcome if the one at that place is still the request's latest. So no request has two results.
func (d *Desk) report(ctx context.Context, outcome events.Outcome, key string, after uint64) error {
	data := outcome.Data
	encoded, err := outcome.Encode()
	if err == nil {
		subject := d.Streams.Subject(bus.Outcomes, data.Resource.Namespace, key)
		err = d.Streams.Store(ctx, subject, encoded, jetstream.WithExpectLastSequencePerSubject(after))
	}
	if err != nil {
		return err
	}
	d.note(outcome)
	// A refusal has changed nothing, and a stranger's could push the decisions out.
	if outcome.Type != events.Refused {
		if err := (history.Store{Streams: d.Streams}).Note(ctx, outcome); err != nil {
			d.Engine.Log.Warn("an outcome is missing from the history", zap.Error(err))
		}
	}
	return nil
}

func (d *Desk) note(outcome events.Outcome) {
	data := outcome.Data
	d.Metrics.outcomes.WithLabelValues(string(outcome.Type)).Inc()
	d.Engine.Log.Info("request "+outcome.String(), zap.Stringer("application", data.Resource), zap.String("user", data.User),
		zap.String("type", string(data.Request.Type)), zap.String("source", data.Request.Source), zap.String("id", data.Request.ID))
}

func overtaken(err error) bool {
	failure, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (failure.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || failure.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant)
}
