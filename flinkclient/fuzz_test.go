package flinkclient_test

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/sluice-operator/sluice/flinkclient"
)

// canned is a transport with one reply, so that fuzzing opens no sockets.
type canned struct {
	status int
	body   string
}

func (c canned) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: c.status, Body: io.NopCloser(strings.NewReader(c.body))}, nil
}

func (c canned) client() *flinkclient.Client {
	return flinkclient.New("http://jobmanager.invalid", &http.Client{Transport: c})
}

func wantPrintable(t *testing.T, cause string) {
	t.Helper()
	if len(cause) > longestCause || !utf8.ValidString(cause) || strings.ContainsFunc(cause, unicode.IsControl) {
		t.Errorf("the cause is not one short, printable line: %q", cause)
	}
}

// FuzzErrorReply checks that no reply passes for more than its status allows.
func FuzzErrorReply(f *testing.F) {
	for _, seed := range slices.Concat(recorded, composed) {
		f.Add(uint8(seed.status-400), seed.shape(seed.exceptions...))
	}
	f.Add(uint8(4), `{"errors":[]}`)
	f.Add(uint8(102), "<html>Bad Gateway</html>")

	statuses := map[error][]int{
		flinkclient.ErrNotFound: {404}, flinkclient.ErrNoCheckpointing: {404}, flinkclient.ErrJobEnded: {409},
		flinkclient.ErrDuplicateJob: {400, 500}, flinkclient.ErrRefused: {400, 409, 500},
	}
	f.Fuzz(func(t *testing.T, above400 uint8, body string) {
		status := 400 + int(above400)
		err := canned{status, body}.client().Cancel(t.Context(), jobID)
		if allowed, claims := statuses[kindOf(t, err)]; claims && !slices.Contains(allowed, status) {
			t.Errorf("status %d gave %v", status, err)
		}
		reply, ok := errors.AsType[*flinkclient.Error](err)
		if !ok || reply.Status != status {
			t.Fatalf("got %#v, want an Error with status %d", err, status)
		}
		wantPrintable(t, reply.Cause)
	})
}

// FuzzStackTrace checks that whatever a job throws, its savepoint reads as failed.
func FuzzStackTrace(f *testing.F) {
	for _, seed := range recorded {
		f.Add(trace(seed.exceptions...))
	}
	for _, seed := range []string{"", "Caused by: ", "Internal server error.\n", "\x00\xff", strings.Repeat("é", 600)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stackTrace string) {
		got, err := canned{200, failedSavepoint(stackTrace)}.client().Savepoint(t.Context(), jobID, triggerID)
		if err != nil || !got.Done || got.Path != "" || got.Failure == "" {
			t.Errorf("got %+v, %v, want a failure", got, err)
		}
		wantPrintable(t, got.Failure)
	})
}
