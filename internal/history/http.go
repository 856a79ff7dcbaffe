package history

import (
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/internal/samples"
)

const (
	route, autoscalerRoute = "/v1/history", "/v1/autoscaler"
	// failureTrailer is the HTTP trailer that carries the error if a response was cut short.
	failureTrailer = "Sluice-Failure"
)

// ErrNotHere means that a process does not have the history: it waits for the Lease, or operates other namespaces.
var ErrNotHere = errors.New("that Sluice does not have the history")

// Server serves histories and the autoscaler's reports to the command line, which cannot reach an embedded NATS or Redis.
type Server struct {
	// Source returns nil for a resource that this process does not operate.
	Source func(context.Context, events.Ref) Source
	// AutoscalerReport returns nil if there is none. It is asked only for a resource that has a Source.
	AutoscalerReport func(context.Context, events.Ref) (*samples.Report, error)
	// Token may be empty if the server can be reached only through a port-forward.
	Token string
}

func (s Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte(bearer(s.Token))) != 1 {
		http.Error(w, "the token is wrong", http.StatusUnauthorized)
		return
	}
	query, err := parseQuery(r.URL.Query())
	if r.Method != http.MethodGet || r.URL.Path != route && r.URL.Path != autoscalerRoute || err != nil {
		http.Error(w, "this is no query of a history", http.StatusBadRequest)
		return
	}
	source := s.Source(r.Context(), query.Resource)
	if source == nil {
		http.Error(w, ErrNotHere.Error(), http.StatusMisdirectedRequest)
		return
	}

	if r.URL.Path == autoscalerRoute {
		s.serveAutoscaler(w, r, query.Resource)
		return
	}
	w.Header().Set("Content-Type", "application/jsonl")
	w.Header().Set("Trailer", failureTrailer)
	flush := http.NewResponseController(w).Flush
	_ = flush() // A client that has gone ends the context.
	for entry, err := range source.Entries(r.Context(), query) {
		if err != nil {
			w.Header().Set(failureTrailer, err.Error())
		} else if _, err := fmt.Fprintf(w, "%s\n", entry.Event); err != nil || flush() != nil {
			return
		}
	}
}

func (s Server) serveAutoscaler(w http.ResponseWriter, r *http.Request, ref events.Ref) {
	report, err := s.AutoscalerReport(r.Context(), ref)
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(report) // A client that has gone needs no answer.
}

func bearer(token string) string {
	if token == "" {
		return ""
	}
	return "Bearer " + token
}

func parseQuery(values url.Values) (query Query, err error) {
	query.Resource = events.Ref{Kind: values.Get("kind"), Namespace: values.Get("namespace"), Name: values.Get("name")}
	query.Follow = values.Get("follow") == "true"
	query.Since, err = time.Parse(time.RFC3339Nano, values.Get("since"))
	return query, errors.Join(err, query.validate())
}

// Client reads from a [Server].
type Client struct {
	// Address is a host and a port.
	Address, Token string
}

// Entries implements [Source].
func (c Client) Entries(ctx context.Context, query Query) Entries {
	return func(yield func(Entry, error) bool) {
		if err := c.read(ctx, query, yield); err != nil {
			yield(Entry{}, err)
		}
	}
}

// AutoscalerReport returns nil if that Sluice has none on the resource.
func (c Client) AutoscalerReport(ctx context.Context, ref events.Ref) (report *samples.Report, _ error) {
	response, err := c.get(ctx, autoscalerRoute, Query{Resource: ref})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&report)
	return report, err
}

// get returns only a response that has succeeded.
func (c Client) get(ctx context.Context, path string, query Query) (*http.Response, error) {
	address := url.URL{Scheme: "http", Host: c.Address, Path: path, RawQuery: url.Values{
		"kind": {query.Resource.Kind}, "namespace": {query.Resource.Namespace}, "name": {query.Resource.Name},
		"since": {query.Since.Format(time.RFC3339Nano)}, "follow": {strconv.FormatBool(query.Follow)},
	}.Encode()}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	if c.Token != "" {
		request.Header.Set("Authorization", bearer(c.Token))
	}
	response, err := (&http.Transport{DisableKeepAlives: true, ResponseHeaderTimeout: 10 * time.Second}).RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotHere, err)
	}
	if response.StatusCode == http.StatusOK {
		return response, nil
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusMisdirectedRequest {
		return nil, ErrNotHere
	}
	text, _ := io.ReadAll(io.LimitReader(response.Body, 200))
	return nil, fmt.Errorf("%w: the answer is %s: %q", ErrNotHere, response.Status, bytes.TrimSpace(text))
}

func (c Client) read(ctx context.Context, query Query, yield func(Entry, error) bool) error {
	response, err := c.get(ctx, route, query)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	for entry, err := range Read(response.Body) {
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return errors.New("the connection to Sluice broke off")
		}
		if !yield(entry, err) || err != nil {
			return nil
		}
	}
	if failure := response.Trailer.Get(failureTrailer); failure != "" {
		return errors.New(failure)
	}
	return nil
}
