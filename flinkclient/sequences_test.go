package flinkclient_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sluice-operator/sluice/flinkclient"
)

// The calls in this file take more than one request.

var inProgress = scripted{200, `{"status":{"id":"IN_PROGRESS"}}`}

func completed(operation string) scripted {
	return scripted{200, `{"status":{"id":"COMPLETED"},"operation":` + operation + `}`}
}

func wantOutcome(t *testing.T, err, kind error) {
	t.Helper()
	if kind != nil {
		wantKind(t, err, kind)
	} else if err != nil {
		t.Error(err)
	}
}

func TestTriggeredCheckpoint(t *testing.T) {
	type result = flinkclient.Savepoint
	taken, found := completed(`{"checkpointId":5}`), result{Done: true, Path: "s3://b/chk-5"}
	latest := func(entries string) scripted { return scripted{200, `{"counts":{},"latest":{` + entries + `}}`} }
	overtaken := latest(`"completed":{"id":6,"external_path":"s3://b/chk-6"}`)

	for _, c := range []struct {
		name    string
		replies []scripted
		want    result
		kind    error
	}{
		{"in progress", []scripted{inProgress}, result{}, nil},
		{"failed", []scripted{completed(`{"failureCause":{"stack-trace":"Expired"}}`)}, result{Done: true, Failure: "Expired"}, nil},
		{"unknown", []scripted{{404, handled("There is no checkpoint operation with triggerId=a for job b.")}}, result{}, flinkclient.ErrNotFound},
		{"the latest", []scripted{taken, latest(`"completed":{"id":5,"external_path":"s3://b/chk-5"}`)}, found, nil},
		{"restored since", []scripted{taken, latest(`"restored":{"id":5,"external_path":"s3://b/chk-5"}`)}, found, nil},
		{"not in the cache yet", []scripted{taken, latest(`"completed":{"id":4,"external_path":"s3://b/chk-4"}`)}, result{}, nil},
		{"nothing in the cache yet", []scripted{taken, latest("")}, result{}, nil},
		{"overtaken", []scripted{taken, overtaken, {200, `{"status":"COMPLETED","external_path":"s3://b/chk-5"}`}}, found, nil},
		{"in memory", []scripted{taken, latest(`"completed":{"id":5,"external_path":"<checkpoint-not-externally-addressable>"}`)}, result{Done: true}, nil},
		{"out of the history", []scripted{taken, overtaken, {404, handled("Could not find checkpointing statistics for checkpoint 5.")}}, result{Done: true}, nil},
		{"of a forgotten job", []scripted{taken, {404, handled(noSuchJob)}}, result{Done: true}, nil},
		{"no answer about the path", []scripted{taken, overtaken, {502, ""}}, result{}, flinkclient.ErrUnavailable},
	} {
		t.Run(c.name, func(t *testing.T) {
			client, requests := serveInTurn(t, c.replies...)
			got, err := client.TriggeredCheckpoint(t.Context(), jobID, triggerID)
			wantOutcome(t, err, c.kind)
			if got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
			for _, path := range []string{"/" + triggerID, "", "/details/5"}[:len(c.replies)] {
				if got, want := sent(t, requests).URI, "/jobs/"+jobID+"/checkpoints"+path; got != want {
					t.Errorf("asked for %s, want %s", got, want)
				}
			}
		})
	}
}

func TestDisposeSavepoint(t *testing.T) {
	failed := func(exceptions ...string) scripted {
		return completed(`{"failure-cause":{"stack-trace":` + quote(trace(exceptions...)) + `}}`)
	}
	for _, c := range []struct {
		name  string
		polls []scripted
		kind  error
		cause string
	}{
		{"at once", []scripted{completed(`{}`)}, nil, ""},
		{"after a while", []scripted{inProgress, completed(`{}`)}, nil, ""},
		{"gone", []scripted{failed("Outer", "java.io.FileNotFoundException: Cannot find checkpoint or savepoint file/directory 's'")}, nil, ""},
		{"an empty folder", []scripted{failed("java.io.FileNotFoundException: Cannot find meta data file '_metadata'")}, nil, ""},
		{"not allowed", []scripted{failed("Outer", "AccessDeniedException")}, flinkclient.ErrRefused, "AccessDeniedException"},
		{"forgotten", []scripted{{404, handled("Operation not found under key: a")}}, flinkclient.ErrUnavailable, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			client, requests := serveInTurn(t, append([]scripted{{200, `{"request-id":"a"}`}}, c.polls...)...)
			err := client.DisposeSavepoint(t.Context(), "s3://b/s")
			wantOutcome(t, err, c.kind)
			if reply, ok := errors.AsType[*flinkclient.Error](err); c.cause != "" && (!ok || reply.Cause != c.cause) {
				t.Errorf("got %v, want the cause %s", err, c.cause)
			}
			want := []request{{"POST", "/savepoint-disposal", "application/json", `{"savepoint-path":"s3://b/s"}`}, {"GET", "/savepoint-disposal/a", "", ""}}
			if diff := cmp.Diff(want, []request{sent(t, requests), sent(t, requests)}); diff != "" {
				t.Errorf("requests (-want +got):\n%s", diff)
			}
		})
	}
}

func TestDisposalWaitsOnlyWhileItHasTo(t *testing.T) {
	for status, want := range map[string]time.Duration{"COMPLETED": 0, "IN_PROGRESS": time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			start := time.Now()
			err := canned{http.StatusOK, `{"request-id":"a","status":{"id":"` + status + `"}}`}.client().DisposeSavepoint(ctx, "s")
			if took := time.Since(start); took != want || !errors.Is(err, ctx.Err()) {
				t.Errorf("%s: got %v after %v, want %v after %v", status, err, took, ctx.Err(), want)
			}
		})
	}
}

func TestRescale(t *testing.T) {
	bounds := strings.NewReplacer("(", `{"parallelism":{"lowerBound":`, "..", `,"upperBound":`, ")", "}}").Replace
	client, requests := serveInTurn(t, scripted{200, bounds(`{"a":(1..2),"b":(4..4),"c":(2..3)}`)}, scripted{200, `{}`})
	wantOutcome(t, client.Rescale(t.Context(), jobID, map[string]int32{"a": 8, "b": 2, "other": 5}), nil)

	const path = "/jobs/" + jobID + "/resource-requirements"
	want := []request{{"GET", path, "", ""}, {"PUT", path, "application/json", bounds(`{"a":(1..8),"b":(2..2),"c":(2..3)}`)}}
	if diff := cmp.Diff(want, []request{sent(t, requests), sent(t, requests)}); diff != "" {
		t.Errorf("requests (-want +got):\n%s", diff)
	}
}

func TestRescaleFailures(t *testing.T) {
	for _, c := range []struct {
		name  string
		reply scripted
		kind  error
	}{
		{"the default scheduler", scripted{500, unhandled(
			"java.lang.UnsupportedOperationException: The DefaultScheduler does not support changing the parallelism without a job restart.",
		)}, flinkclient.ErrRefused},
		{"an old Flink", scripted{404, `{"errors":["Unable to load requested file /jobs/a/resource-requirements."]}`}, flinkclient.ErrRefused},
		{"an old Flink with no web pages", scripted{404, `{"errors":["Not found: /jobs/a/resource-requirements"]}`}, flinkclient.ErrRefused},
		{"no such job", scripted{500, unhandled(noSuchJob)}, flinkclient.ErrNotFound},
		{"a gateway's 404", scripted{404, "Not found"}, flinkclient.ErrUnavailable},
	} {
		t.Run(c.name, func(t *testing.T) {
			client, _ := serveInTurn(t, c.reply)
			wantKind(t, client.Rescale(t.Context(), jobID, nil), c.kind)
		})
	}
}
