package flinkclient_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sluice-operator/sluice/flinkclient"
)

const (
	jobID     = "26bb8e15df6bdbaabd92a032aa732c72"
	triggerID = "c0f068b0009b628506586678ab88b60d"
)

// request is what a server was sent.
type request struct{ Method, URI, ContentType, Body string }

// serve returns a client of a server that gives one reply to everything, and the requests that it gets.
func serve(t *testing.T, status int, body string) (*flinkclient.Client, <-chan request) {
	t.Helper()
	return serveInTurn(t, scripted{status, body})
}

type scripted struct {
	status int
	body   string
}

// serveInTurn is like serve, with one reply for each request. The last is repeated.
func serveInTurn(t *testing.T, replies ...scripted) (*flinkclient.Client, <-chan request) {
	t.Helper()
	requests := make(chan request, 32)
	var served atomic.Int32
	url := listen(t, func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body) // a short read shows in the comparison
		requests <- request{r.Method, r.RequestURI, r.Header.Get("Content-Type"), string(sent)}
		reply := replies[min(int(served.Add(1)), len(replies))-1]
		w.WriteHeader(reply.status)
		_, _ = io.WriteString(w, reply.body)
	})
	return flinkclient.New(url, nil), requests
}

func listen(t *testing.T, handler http.HandlerFunc) (url string) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// trace joins exceptions as Java prints them, outermost first.
func trace(exceptions ...string) string {
	const frames = "\n\tat java.base/java.lang.Thread.run(Thread.java:840)\n\t... 4 more\n"
	return strings.Join(exceptions, frames+"Caused by: ") + frames
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always can be
	return string(quoted)
}

// handled and unhandled are the two shapes in which Flink reports a failure.
func handled(exceptions ...string) string { return `{"errors":[` + quote(trace(exceptions...)) + `]}` }

func unhandled(exceptions ...string) string {
	return `{"errors":["Internal server error.",` +
		quote("<Exception on server side:\n"+trace(exceptions...)+"\nEnd of exception on server side>") + `]}`
}

// kindOf returns the one kind that an error is.
func kindOf(t *testing.T, err error) error {
	t.Helper()
	var found []error
	for _, kind := range []error{
		flinkclient.ErrNotFound, flinkclient.ErrNoCheckpointing, flinkclient.ErrDuplicateJob, flinkclient.ErrJobEnded,
		flinkclient.ErrRefused, flinkclient.ErrUnavailable, flinkclient.ErrTooLarge,
	} {
		if errors.Is(err, kind) {
			found = append(found, kind)
		}
	}
	if len(found) != 1 {
		t.Fatalf("error %v is of the kinds %v, want exactly one", err, found)
	}
	return found[0]
}

func wantKind(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(kindOf(t, err), want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func errorOf[Answer any](_ Answer, err error) error { return err }

// sent returns the next request of those that have been answered.
func sent(t *testing.T, requests <-chan request) request {
	t.Helper()
	if len(requests) == 0 {
		t.Fatal("no request reached the server")
	}
	return <-requests
}
