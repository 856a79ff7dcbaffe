package requests

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	cloudevents "github.com/cloudevents/sdk-go/v2/event"
	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"

	"github.com/sluice-operator/sluice/events"
)

// maxWait is the longest that one call waits for an outcome.
const maxWait = 30 * time.Minute

// Endpoint takes requests by HTTP.
type Endpoint struct {
	// Desk returns nil while the process does not operate.
	Desk func() *Desk
	// Reviewer is asked who a caller is, and what it may do.
	Reviewer kubernetes.Interface
}

// Handler returns the endpoint's routes.
func (e Endpoint) Handler() http.Handler {
	mux := http.NewServeMux()
	// Knative addresses a Service at its root, unless it is told otherwise.
	mux.Handle("POST /{$}", e.serve(e.submit))
	mux.Handle("POST "+events.RequestsPath, e.serve(e.submit))
	mux.Handle("GET "+events.RequestsPath+"/{namespace}/{key}", e.serve(e.recall))
	return mux
}

var errUnknownRequest = errors.New("there is no outcome of that request")

func (e Endpoint) serve(handle func(context.Context, *Desk, *http.Request) (events.Outcome, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		desk := e.Desk()
		patience, err := time.ParseDuration(cmp.Or(r.URL.Query().Get("wait"), "0"))
		switch {
		case err != nil || patience < 0 || patience > maxWait:
			http.Error(w, "wait must be a duration such as 90s, and at most "+maxWait.String(), http.StatusBadRequest)
			return
		case desk == nil:
			unavailable(w, "this process waits for the Lease")
			return
		}

		// A caller that goes away must not leave a change without its outcome.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), handlingTimeout)
		defer cancel()
		outcome, err := handle(ctx, desk, r)
		switch refused, isRefusal := errors.AsType[*refusal](err); {
		case isRefusal && outcome.Type == "":
			http.Error(w, refused.reason, refused.status)
		case isRefusal:
			answer(w, refused.status, outcome)
		case errors.Is(err, errUnknownRequest):
			http.Error(w, err.Error(), http.StatusNotFound)
		case err != nil:
			desk.Engine.Log.Warn("a request is turned away", zap.Error(err))
			unavailable(w, "NATS or the API server has failed, as Sluice's log says; it is safe to send the request again")
		default:
			if outcome = desk.await(r.Context(), outcome, patience); outcome.Final() {
				answer(w, http.StatusOK, outcome)
			} else {
				answer(w, http.StatusAccepted, outcome)
			}
		}
	}
}

// submit stores no outcome for a caller without rights in the namespace, who could otherwise fill the stream.
func (e Endpoint) submit(ctx context.Context, desk *Desk, r *http.Request) (events.Outcome, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, events.MaxBytes+1))
	s := &submission{Desk: desk}
	if err == nil {
		s.Request, err = events.ReadRequest(r.Header, body, "")
	}
	if err != nil {
		s.fault = malformed(err)
	}

	if s.caller, err = authenticate(ctx, e.Reviewer, r); err == nil {
		if s.Source == "" || s.ID == "" || s.Data.Namespace == "" {
			err = s.fault
		} else if _, err = s.kinds(ctx); err == nil {
			return s.submit(ctx)
		}
	}
	if !IsRefusal(err) {
		return events.Outcome{}, err
	}
	if s.caller == nil {
		// Nothing that a stranger says is logged.
		return s.refused(err), err
	}
	err = cmp.Or(s.fault, err)
	outcome := s.refused(err)
	desk.note(outcome)
	return outcome, err
}

func (e Endpoint) recall(ctx context.Context, desk *Desk, r *http.Request) (events.Outcome, error) {
	who, err := authenticate(ctx, e.Reviewer, r)
	if err != nil {
		return events.Outcome{}, err
	}
	namespace, key := r.PathValue("namespace"), r.PathValue("key")
	if len(validation.IsDNS1123Label(namespace)) > 0 || len(key) != len(events.RequestID{}.Key()) || strings.Trim(key, "0123456789abcdef") != "" {
		return events.Outcome{}, errUnknownRequest
	}
	outcome, sequence, err := desk.lookUp(ctx, namespace, key)
	if err != nil || sequence == 0 {
		return events.Outcome{}, cmp.Or(err, errUnknownRequest)
	}
	// To a caller without rights, not even the resource's name is told.
	if _, err := desk.permitted(ctx, who, outcome.Data.Resource, verbPatch, verbGet, verbCreate); IsRefusal(err) {
		return events.Outcome{}, errUnknownRequest
	} else if err != nil {
		return events.Outcome{}, err
	}
	return outcome, nil
}

// await returns the final outcome, or the given one if time runs out.
func (d *Desk) await(ctx context.Context, outcome events.Outcome, patience time.Duration) events.Outcome {
	if outcome.Final() || patience == 0 {
		return outcome
	}
	_ = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, patience, false, func(ctx context.Context) (bool, error) {
		if latest, sequence, err := d.lookUp(ctx, outcome.Data.Resource.Namespace, outcome.Data.Request.Key()); err == nil && sequence > 0 {
			outcome = latest
		}
		return outcome.Final(), nil
	})
	return outcome
}

func answer(w http.ResponseWriter, status int, outcome events.Outcome) {
	encoded, err := outcome.Encode()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	switch status {
	case http.StatusAccepted:
		w.Header().Set("Location", events.RequestsPath+"/"+outcome.Data.Resource.Namespace+"/"+outcome.Data.Request.Key())
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.Header().Set("Content-Type", cloudevents.ApplicationCloudEventsJSON)
	w.WriteHeader(status)
	_, _ = w.Write(append(encoded, '\n')) // A caller that has gone can ask again.
}

func unavailable(w http.ResponseWriter, why string) {
	w.Header().Set("Retry-After", "1")
	http.Error(w, why, http.StatusServiceUnavailable)
}
