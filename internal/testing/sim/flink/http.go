package flink

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

var errDead = errors.New("the JobManager is not running")

// ServeHTTP serves the REST API. Where there would be no answer, because the
// JobManager is dead or the caller gave up, it gives a proxy's 502.
func (jm *JobManager) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer, err := jm.serve(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(answer.status)
	_, _ = w.Write(answer.body) // a caller that has left needs no answer
}

// RoundTrip serves the REST API on the caller's goroutine, whatever the host.
func (jm *JobManager) RoundTrip(r *http.Request) (*http.Response, error) {
	answer, err := jm.serve(r)
	if err != nil {
		return nil, err
	}
	return &http.Response{
		StatusCode: answer.status, Request: r,
		Header:        http.Header{"Content-Type": {"application/json"}},
		Body:          io.NopCloser(bytes.NewReader(answer.body)),
		ContentLength: int64(len(answer.body)),
	}, nil
}

// A reply is a status with a body, or else the promise of one after a wait.
type reply struct {
	status int
	body   []byte

	wait time.Duration
	then func() reply
}

func (jm *JobManager) serve(r *http.Request) (reply, error) {
	var body []byte
	var err error
	if r.Body != nil {
		body, err = io.ReadAll(r.Body)
		err = errors.Join(err, r.Body.Close())
	}
	if err = errors.Join(err, r.Context().Err()); err != nil {
		return reply{}, err
	}

	answer := reply{then: func() reply { return jm.route(r, body) }}
	for answer.then != nil && err == nil {
		if err = jm.world.wait(r.Context(), answer.wait); err == nil {
			answer, err = jm.whileAlive(answer.then)
		}
	}
	return answer, err
}

func (jm *JobManager) whileAlive(answer func() reply) (reply, error) {
	jm.world.lock()
	defer jm.world.unlock()
	if jm.dead {
		return reply{}, errDead
	}
	return answer(), nil
}

func (w *World) wait(ctx context.Context, d time.Duration) error {
	switch {
	case d <= 0:
		return nil
	case w.options.Wait == nil:
		return context.DeadlineExceeded
	default:
		return w.options.Wait(ctx, d)
	}
}

func (jm *JobManager) route(r *http.Request, body []byte) reply {
	if jm.faults.Leaderless || jm.leader().faults.Leaderless {
		return leaderless()
	}
	collection, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.EscapedPath(), "/"), "/")
	name, action, _ := strings.Cut(rest, "/")
	name, _ = url.PathUnescape(name) // EscapedPath is always well formed

	switch get := r.Method == http.MethodGet; {
	case get && collection == "taskmanagers" && rest == "":
		return jm.leader().listTaskManagers()
	case get && collection == "jobs" && rest == "overview":
		return jm.leader().listJobs()
	case collection == "jobs" && isID(name):
		return jm.routeJob(r, name, action, body)
	case collection == "jobs" && name != "":
		return failure(http.StatusBadRequest, restException+exceptionf("Cannot resolve path parameter (jobid) from value %q.", name))
	case collection == "jars" && jm.config.Application == nil && !strings.Contains(name, "/"):
		return jm.routeJar(r, name, action, body)
	case get && collection == "config" && rest == "":
		return build()
	case get && collection == "jobmanager" && rest == "config":
		return jm.leader().listSettings()
	case r.Method == http.MethodPost && collection == "savepoint-disposal" && rest == "":
		return jm.dispose(body)
	case get && collection == "savepoint-disposal" && action == "":
		return jm.triggerStatus(triggerKey{operation: disposalOperation, triggerID: name})
	default:
		return noSuchPath(r)
	}
}

func (jm *JobManager) routeJar(r *http.Request, name, action string, body []byte) reply {
	switch post := r.Method == http.MethodPost; {
	case post && (action == "run" || action == "plan"):
		return jm.runMain(name, body, action == "run")
	case post && name == "upload" && action == "":
		return jm.upload(r.Header.Get("Content-Type"), body)
	case r.Method == http.MethodGet && name == "":
		return jm.listJars()
	case r.Method == http.MethodDelete && name != "" && action == "":
		return jm.deleteJar(name)
	default:
		return noSuchPath(r)
	}
}

func (jm *JobManager) routeJob(r *http.Request, jobID, action string, body []byte) reply {
	if r.Method == http.MethodGet {
		if triggerID, ok := strings.CutPrefix(action, "savepoints/"); ok {
			return jm.leader().triggerStatus(triggerKey{savepointOperation, jobID, triggerID})
		}
		if id, ok := strings.CutPrefix(action, "checkpoints/details/"); ok {
			return jm.statistics(jobID, func(j *job) reply { return j.checkpointDetails(id) })
		}
		if vertex, ok := strings.CutPrefix(action, "vertices/"); ok && strings.HasSuffix(vertex, "/taskmanagers") {
			return jm.graph(jobID, func(j *job) reply { return j.placement(strings.TrimSuffix(vertex, "/taskmanagers")) })
		}
		if vertex, ok := strings.CutPrefix(action, "vertices/"); ok && strings.HasSuffix(vertex, "/subtasks/metrics") {
			return jm.subtaskMetrics(jobID, strings.TrimSuffix(vertex, "/subtasks/metrics"), r.URL.Query().Get("get"))
		}
		if triggerID, ok := strings.CutPrefix(action, "checkpoints/"); ok && isID(triggerID) {
			return jm.leader().triggerStatus(triggerKey{checkpointOperation, jobID, triggerID})
		}
	}
	switch r.Method + " " + action {
	case "GET ":
		return jm.graph(jobID, (*job).details)
	case "GET exceptions":
		return jm.graph(jobID, (*job).exceptions)
	case "GET execution-result":
		return jm.leader().jobResult(jobID)
	case "GET checkpoints/config":
		return jm.graph(jobID, (*job).checkpointConfig)
	case "GET checkpoints":
		return jm.statistics(jobID, (*job).checkpointStats)
	case "POST checkpoints":
		return jm.requestCheckpoint(jobID, body)
	case "GET metrics":
		return jm.jobMetrics(jobID)
	case "GET resource-requirements":
		return jm.leader().withAdaptiveJob(jobID, (*job).requirements)
	case "PUT resource-requirements":
		return jm.leader().withAdaptiveJob(jobID, func(j *job) reply { return j.require(body) })
	case "PATCH ":
		return jm.leader().cancel(jobID)
	case "POST stop":
		return jm.requestSavepoint(jobID, StopSavepoint, body)
	case "POST savepoints":
		return jm.requestSavepoint(jobID, Savepoint, body)
	default:
		return noSuchPath(r)
	}
}

func isID(text string) bool { return len(text) == 32 && strings.Trim(text, hexDigits) == "" }

// decode is as strict as Flink, which refuses fields that it does not know.
func decode[Request any](body []byte) (Request, bool) {
	var request Request
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&request)
	return request, err == nil || errors.Is(err, io.EOF)
}

func respond[Body any](status int, body Body) reply {
	encoded, err := json.Marshal(body)
	if err != nil {
		panic(fmt.Sprintf("a reply of type %T cannot be encoded: %v", body, err))
	}
	return reply{status: status, body: encoded}
}

const restException exception = "org.apache.flink.runtime.rest.handler.RestHandlerException: "

func failure(status int, trace ...exception) reply {
	return respond(status, map[string][]exception{"errors": trace})
}

func internalError(cause exception) reply {
	return failure(http.StatusInternalServerError,
		"Internal server error.", "<Exception on server side:\n"+cause+"\n\nEnd of exception on server side>")
}

func leaderless() reply {
	return failure(http.StatusServiceUnavailable, "Service temporarily unavailable due to an ongoing leader election. Please refresh.")
}

func malformed() reply {
	return failure(http.StatusBadRequest, restException+"Request did not match expected format.")
}

func noSuchPath(r *http.Request) reply {
	return failure(http.StatusNotFound, exceptionf("Not found: %s", r.URL.EscapedPath()))
}

func jobNotFound(id string) exception {
	return exceptionf("org.apache.flink.runtime.messages.FlinkJobNotFoundException: Could not find Flink job (%s)", id)
}

func unknownJob(id string) reply {
	return failure(http.StatusNotFound,
		exceptionf("org.apache.flink.runtime.rest.NotFoundException: Job %s not found", id).causedBy(jobNotFound(id)))
}
