package flinkclient_test

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sluice-operator/sluice/flinkclient"
)

type answer[Value any] struct {
	name, reply string
	want        Value
}

func checkQuery[Value any](t *testing.T, uri string, query func(*flinkclient.Client, context.Context) (Value, error), answers []answer[Value]) {
	t.Helper()
	for _, a := range answers {
		t.Run(a.name, func(t *testing.T) {
			client, requests := serve(t, 200, a.reply)
			got, err := query(client, t.Context())
			if diff := cmp.Diff(a.want, got); diff != "" || err != nil {
				t.Errorf("error %v, answer (-want +got):\n%s", err, diff)
			}
			if got := sent(t, requests); got != (request{Method: "GET", URI: uri}) {
				t.Errorf("sent %+v, want a GET of %s", got, uri)
			}
		})
	}
}

func ofJob[Value any](query func(*flinkclient.Client, context.Context, string) (Value, error)) func(*flinkclient.Client, context.Context) (Value, error) {
	return func(c *flinkclient.Client, ctx context.Context) (Value, error) { return query(c, ctx, jobID) }
}

var earlier, later = time.UnixMilli(1798185293475), time.UnixMilli(1798185293650)

func TestJobs(t *testing.T) {
	checkQuery(t, "/jobs/overview", (*flinkclient.Client).Jobs, []answer[[]flinkclient.Job]{
		{"none", `{"jobs":[]}`, nil},
		{"running", `{"jobs":[{"jid":"a","name":"ledger","start-time":1798185293475,"end-time":-1,"duration":776,"state":"RUNNING",
			"last-modification":1798185293650,"pending-operators":0,"tasks":{"running":5,"canceling":0,"canceled":0,"total":28,
			"created":1,"scheduled":2,"deploying":3,"reconciling":0,"finished":6,"initializing":4,"failed":7}}]}`,
			[]flinkclient.Job{{
				ID: "a", Name: "ledger", State: flinkclient.JobRunning, StartTime: earlier, ModifiedTime: later,
				Tasks: flinkclient.Tasks{Total: 28, Created: 1, Scheduled: 2, Deploying: 3, Initializing: 4, Running: 5, Finished: 6, Failed: 7},
			}}},
		{"times that have not come", `{"jobs":[{"jid":"a","state":"INITIALIZING","start-time":-1,"last-modification":0,"tasks":{"total":0}}]}`,
			[]flinkclient.Job{{ID: "a", State: flinkclient.JobInitializing}}},
	})
}

func TestTerminal(t *testing.T) {
	for state, want := range map[flinkclient.JobState]bool{
		flinkclient.JobFinished: true, flinkclient.JobCanceled: true, flinkclient.JobFailed: true,
		flinkclient.JobSuspended: false, flinkclient.JobFailing: false, flinkclient.JobCancelling: false,
		flinkclient.JobRunning: false, "A_FUTURE_STATE": false,
	} {
		if state.Terminal() != want {
			t.Errorf("%s: Terminal() is not %v", state, want)
		}
	}
}

func TestJobType(t *testing.T) {
	checkQuery(t, "/jobs/"+jobID, ofJob((*flinkclient.Client).JobType), []answer[flinkclient.JobType]{
		{"streaming", `{"jid":"a","state":"RUNNING","plan":{"jid":"a","type":"STREAMING","nodes":[]}}`, flinkclient.Streaming},
		{"batch", `{"jid":"a","state":"FINISHED","plan":{"jid":"a","type":"BATCH","nodes":[]}}`, flinkclient.Batch},
		{"never initialised", `{"jid":"a","state":"FAILED","plan":{}}`, ""},
	})
}

func TestTaskManagers(t *testing.T) {
	checkQuery(t, "/taskmanagers", (*flinkclient.Client).TaskManagers, []answer[[]flinkclient.TaskManager]{
		{"none", `{"taskmanagers":[]}`, nil},
		{"with and without a heartbeat", `{"taskmanagers":[
			{"id":"a","dataPort":39493,"timeSinceLastHeartbeat":1798185293475,"slotsNumber":3,"freeSlots":2},
			{"id":"b","dataPort":39494,"timeSinceLastHeartbeat":0,"slotsNumber":1,"freeSlots":1}]}`,
			[]flinkclient.TaskManager{{ID: "a", Slots: 3, FreeSlots: 2, LastHeartbeat: earlier}, {ID: "b", Slots: 1, FreeSlots: 1}}},
	})
}

func TestCheckpoints(t *testing.T) {
	checkQuery(t, "/jobs/"+jobID+"/checkpoints", ofJob((*flinkclient.Client).Checkpoints), []answer[flinkclient.Checkpoints]{
		{"none", `{"counts":{"restored":0,"total":0,"in_progress":0,"completed":0,"failed":0},"summary":{"state_size":{"p50":"NaN"}},
			"latest":{"completed":null,"savepoint":null,"failed":null,"restored":null},"history":[]}`, flinkclient.Checkpoints{}},
		{"restored and stopped", `{"counts":{"restored":1,"total":5,"in_progress":0,"completed":3,"failed":2},"latest":{
			"completed":{"id":6,"state_size":5000000000,"checkpointed_size":12,"latest_ack_timestamp":1798185293475,"checkpoint_type":"CHECKPOINT","external_path":"file:/c/a/chk-6","discarded":false},
			"savepoint":{"id":7,"latest_ack_timestamp":1798185293650,"checkpoint_type":"SYNC_SAVEPOINT","external_path":"file:/s/savepoint-a-b"},
			"restored":{"id":4,"restore_timestamp":1798185293475,"is_savepoint":true,"external_path":"file:/c/z/chk-4"}}}`,
			flinkclient.Checkpoints{
				Completed: 3, Failed: 2, Restored: 1,
				Latest:          &flinkclient.Checkpoint{ID: 6, Path: "file:/c/a/chk-6", Time: earlier, Bytes: 5e9},
				LatestSavepoint: &flinkclient.Checkpoint{ID: 7, Path: "file:/s/savepoint-a-b", Time: later, Stopping: true},
				LastRestore:     &flinkclient.Restore{ID: 4, Path: "file:/c/z/chk-4", Time: earlier},
			}},
		{"in memory, with a plain savepoint", `{"counts":{},"latest":{
			"completed":{"id":1,"checkpoint_type":"CHECKPOINT","external_path":"<checkpoint-not-externally-addressable>"},
			"savepoint":{"id":2,"checkpoint_type":"SAVEPOINT","external_path":"file:/s/savepoint-a-b"},
			"restored":{"id":1,"external_path":"<checkpoint-not-externally-addressable>"}}}`,
			flinkclient.Checkpoints{
				Latest:          &flinkclient.Checkpoint{ID: 1},
				LatestSavepoint: &flinkclient.Checkpoint{ID: 2, Path: "file:/s/savepoint-a-b"},
				LastRestore:     &flinkclient.Restore{ID: 1},
			}},
	})
}

func TestCheckpointConfig(t *testing.T) {
	checkQuery(t, "/jobs/"+jobID+"/checkpoints/config", ofJob((*flinkclient.Client).CheckpointConfig), []answer[flinkclient.CheckpointConfig]{
		{"retained", `{"mode":"exactly_once","interval":500,"externalization":{"enabled":true,"delete_on_cancellation":false}}`,
			flinkclient.CheckpointConfig{Interval: 500 * time.Millisecond, Externalized: true}},
		{"never", `{"mode":"at_least_once","interval":9223372036854775807,"externalization":{"enabled":false,"delete_on_cancellation":true}}`,
			flinkclient.CheckpointConfig{DeleteOnCancellation: true}},
		{"a negative interval", `{"interval":-1,"externalization":{}}`, flinkclient.CheckpointConfig{}},
	})
}

func TestFailures(t *testing.T) {
	outer, inner := quote(trace("Outer")), quote(trace("Outer", "Inner"))
	checkQuery(t, "/jobs/"+jobID+"/exceptions", ofJob((*flinkclient.Client).Failures), []answer[[]flinkclient.Failure]{
		{"none", `{"exceptionHistory":{"entries":[],"truncated":false}}`, nil},
		{"a history, and the latest again", `{"root-exception":` + inner + `,"timestamp":1798185293650,"exceptionHistory":{"entries":[
			{"stacktrace":` + inner + `,"timestamp":1798185293650},{"stacktrace":` + outer + `,"timestamp":1798185293475}]}}`,
			[]flinkclient.Failure{{Time: later, Cause: "Inner"}, {Time: earlier, Cause: "Outer"}}},
		{"no history", `{"root-exception":` + inner + `,"timestamp":1798185293650,"all-exceptions":[],"truncated":false}`,
			[]flinkclient.Failure{{Time: later, Cause: "Inner"}}},
		{"no history and no failure", `{"root-exception":null,"timestamp":null,"all-exceptions":[],"truncated":false}`, nil},
	})
}

func TestJars(t *testing.T) {
	checkQuery(t, "/jars", (*flinkclient.Client).Jars, []answer[[]flinkclient.Jar]{
		{"none", `{"address":"http://localhost:8081","files":[]}`, nil},
		{"one", `{"files":[{"id":"1_a.jar","name":"a.jar","uploaded":1798185293475,"entry":[]}]}`, []flinkclient.Jar{{ID: "1_a.jar", Name: "a.jar"}}},
	})
}

func TestBuild(t *testing.T) {
	checkQuery(t, "/config", (*flinkclient.Client).Build, []answer[flinkclient.Build]{
		{"a release", `{"refresh-interval":3000,"flink-version":"2.1.0","flink-revision":"4cb6bd3 @ 2025-07-21T12:58:10+02:00"}`,
			flinkclient.Build{Version: "2.1.0", Revision: "4cb6bd3 @ 2025-07-21T12:58:10+02:00"}},
	})
}

func TestSettings(t *testing.T) {
	checkQuery(t, "/jobmanager/config", (*flinkclient.Client).Settings, []answer[map[string]string]{
		{"two", `[{"key":"state.savepoints.dir","value":"s3://b/s"},{"key":"s3.secret-key","value":"******"}]`,
			map[string]string{"state.savepoints.dir": "s3://b/s", "s3.secret-key": "******"}},
	})
}

// restarts returns nil for a count that is not known.
func restarts(c *flinkclient.Client, ctx context.Context) (*int32, error) { //nolint:revive // shaped like a method, for checkQuery
	count, known, err := c.Restarts(ctx, jobID)
	if !known {
		return nil, err
	}
	return &count, err
}

func TestRestarts(t *testing.T) {
	checkQuery(t, "/jobs/"+jobID+"/metrics?get=numRestarts", restarts, []answer[*int32]{
		{"not fetched yet", `[]`, nil},
		{"none", `[{"id":"numRestarts","value":"0"}]`, new(int32(0))},
		{"some", `[{"id":"uptime","value":"9"},{"id":"numRestarts","value":"3"}]`, new(int32(3))},
		{"more than fits", `[{"id":"numRestarts","value":"5000000000"}]`, new(int32(math.MaxInt32))},
		{"not a count", `[{"id":"numRestarts","value":"-1"}]`, nil},
	})
}

func failedSavepoint(stackTrace string) string {
	return `{"status":{"id":"COMPLETED"},"operation":{"failure-cause":{"stack-trace":` + quote(stackTrace) + `}}}`
}

func TestSavepoint(t *testing.T) {
	query := func(c *flinkclient.Client, ctx context.Context) (flinkclient.Savepoint, error) {
		return c.Savepoint(ctx, jobID, triggerID)
	}
	checkQuery(t, "/jobs/"+jobID+"/savepoints/"+triggerID, query, []answer[flinkclient.Savepoint]{
		{"in progress", `{"status":{"id":"IN_PROGRESS"},"operation":null}`, flinkclient.Savepoint{}},
		{"taken", `{"status":{"id":"COMPLETED"},"operation":{"location":"file:/s/savepoint-a-b"}}`,
			flinkclient.Savepoint{Done: true, Path: "file:/s/savepoint-a-b"}},
		{"failed", failedSavepoint(trace(completion+noSuchJob, noSuchJob)), flinkclient.Savepoint{Done: true, Failure: noSuchJob}},
		{"done with neither", `{"status":{"id":"COMPLETED"}}`, flinkclient.Savepoint{Done: true, Failure: "Flink gave no cause"}},
	})
}
