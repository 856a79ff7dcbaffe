package flink

import (
	"cmp"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/flinkclient"
)

// The replies in this file have the fields that flinkclient reads, and no more.

const jobName = "ledger"

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func (jm *JobManager) listTaskManagers() reply {
	type entry struct {
		ID            string `json:"id"`
		Path          string `json:"path"`
		Slots         int    `json:"slotsNumber"`
		FreeSlots     int    `json:"freeSlots"`
		LastHeartbeat int64  `json:"timeSinceLastHeartbeat"`
	}
	entries := make([]entry, len(jm.taskManagers))
	for i, tm := range jm.taskManagers {
		host, _, _ := strings.Cut(tm.id, "/")
		entries[i] = entry{tm.id, "pekko.tcp://flink@" + host + ":6122/user/rpc/taskmanager_0", tm.slots, tm.free, millis(jm.lastHeartbeat(tm))}
	}
	return respond(http.StatusOK, map[string][]entry{"taskmanagers": entries})
}

func (jm *JobManager) listJobs() reply {
	type entry struct {
		ID       string               `json:"jid"`
		Name     string               `json:"name"`
		State    flinkclient.JobState `json:"state"`
		Started  int64                `json:"start-time"`
		Modified int64                `json:"last-modification"`
		Tasks    map[taskState]int    `json:"tasks"`
	}
	entries := make([]entry, 0, len(jm.jobs))
	for _, j := range jm.jobs {
		if !jm.faults.Unlisted || j.state.Terminal() {
			entries = append(entries, entry{j.id, j.name(), j.listedState(), millis(j.run.Submitted), millis(j.modified), j.taskCounts()})
		}
	}
	return respond(http.StatusOK, map[string][]entry{"jobs": entries})
}

func (j *job) listedState() flinkclient.JobState {
	if j.graphless && j.state == flinkclient.JobRunning {
		return flinkclient.JobCreated
	}
	return j.state
}

func (j *job) taskCounts() map[taskState]int {
	total := 1 + j.parallelism // one source, and the counters
	if j.batch && j.tasks != tasksFinished {
		total = 1 // a stage has no tasks until its input is complete
	}
	switch {
	case j.tasks == noTasks, j.graphless:
		return map[taskState]int{"total": 0}
	case j.tasks == tasksFailed:
		return map[taskState]int{"total": total, tasksFailed: 1, tasksCanceled: total - 1}
	default:
		return map[taskState]int{"total": total, j.tasks: total}
	}
}

type plan struct {
	Type  flinkclient.JobType `json:"type,omitempty"`
	Nodes []planNode          `json:"nodes,omitempty"`
}

type planNode struct {
	flinkclient.Vertex
	Inputs []flinkclient.Input `json:"inputs,omitempty"`
}

func (p *program) plan() plan {
	vertices := p.vertices(0)
	nodes := []planNode{{Vertex: vertices[0]}, {vertices[1], []flinkclient.Input{{Sender: SourceID, ShipStrategy: "HASH"}}}}
	if p.batch {
		return plan{flinkclient.Batch, nodes}
	}
	return plan{flinkclient.Streaming, nodes}
}

func (j *job) details() reply {
	if j.standIn {
		return internalError("java.lang.NullPointerException")
	}
	details := struct {
		ID       string               `json:"jid"`
		State    flinkclient.JobState `json:"state"`
		Plan     plan                 `json:"plan"`
		Vertices []flinkclient.Vertex `json:"vertices"`
	}{ID: j.id, State: j.state}
	if j.tasks != noTasks {
		details.Plan, details.Vertices = j.plan(), j.vertices(j.parallelismLimit())
	}
	return respond(http.StatusOK, details)
}

func (j *job) exceptions() reply {
	const historySize = 16
	type entry struct {
		Time  int64     `json:"timestamp"`
		Trace exception `json:"stacktrace"`
	}
	entries := []entry{}
	for i := len(j.failures) - 1; i >= 0 && len(entries) < historySize; i-- {
		entries = append(entries, entry{millis(j.failureTimes[i]), j.failures[i]})
	}
	return respond(http.StatusOK, map[string]map[string][]entry{"exceptionHistory": {"entries": entries}})
}

func (jm *JobManager) jobResult(jobID string) reply {
	j := jm.job(jobID)
	if j == nil {
		return unknownJob(jobID)
	}
	var body struct {
		Status struct {
			ID string `json:"id"`
		} `json:"status"`
		Result struct {
			Failure thrown `json:"failure-cause,omitzero"`
		} `json:"job-execution-result,omitzero"`
	}
	if body.Status.ID = "IN_PROGRESS"; j.state.Terminal() {
		body.Status.ID = "COMPLETED"
	}
	if j.state == flinkclient.JobFailed && len(j.failures) > 0 {
		body.Result.Failure.Trace = j.failures[len(j.failures)-1]
	}
	return respond(http.StatusOK, body)
}

type thrown struct {
	Trace exception `json:"stack-trace"`
}

func (j *job) checkpointConfig() reply {
	if j.batch || j.standIn {
		return failure(http.StatusNotFound, restException+exceptionf("Checkpointing is not enabled for this job (%s).", j.id))
	}
	return respond(http.StatusOK, struct {
		Interval        int64           `json:"interval"`
		Externalization map[string]bool `json:"externalization"`
		StateBackend    string          `json:"state_backend"`
	}{
		cmp.Or(j.checkpointInterval.Milliseconds(), math.MaxInt64),
		map[string]bool{"enabled": j.externalized, "delete_on_cancellation": !j.retainOnCancel},
		map[bool]string{false: "HashMapStateBackend", true: "EmbeddedRocksDBStateBackend"}[j.rocksDB],
	})
}

type snapshotView struct {
	ID       int64        `json:"id"`
	Path     string       `json:"external_path"`
	Kind     SnapshotKind `json:"checkpoint_type"`
	Time     int64        `json:"latest_ack_timestamp"`
	Restored int64        `json:"restore_timestamp,omitempty"`
	Bytes    int64        `json:"state_size"`
}

// snapshotBytes is the size of every snapshot: the state is one number.
const snapshotBytes = 2048

func externalPath(s *Snapshot) string {
	return cmp.Or(s.Path, "<checkpoint-not-externally-addressable>")
}

func viewSnapshot(s *Snapshot, restored time.Time) *snapshotView {
	if s == nil {
		return nil
	}
	return &snapshotView{s.ID, externalPath(s), s.Kind, millis(s.Time), millis(restored), snapshotBytes}
}

func (j *job) checkpointStats() reply {
	if j.batch || j.standIn {
		return failure(http.StatusNotFound, restException+"Checkpointing has not been enabled.")
	}
	if j.graphless {
		j = &job{jm: j.jm}
	}
	if live := j.jm.job(j.id); live != nil && j.restoredFrom != nil && j.restoredFrom == j.run.From { // j is the cache's copy.
		live.run.RestoreTold = true
	}
	return respond(http.StatusOK, struct {
		Counts map[string]int           `json:"counts"`
		Latest map[string]*snapshotView `json:"latest"`
	}{
		map[string]int{"completed": j.completed, "failed": j.failed, "restored": j.restored},
		map[string]*snapshotView{
			"completed": viewSnapshot(j.checkpoint, time.Time{}),
			"savepoint": viewSnapshot(j.savepoint, time.Time{}),
			"restored":  viewSnapshot(j.restoredFrom, j.restoredAt),
		},
	})
}

func (j *job) checkpointDetails(id string) reply {
	const historySize = 10
	for _, s := range j.run.Snapshots[max(0, len(j.run.Snapshots)-historySize):] {
		if strconv.FormatInt(s.ID, 10) == id {
			return respond(http.StatusOK, map[string]string{"status": "COMPLETED", "external_path": externalPath(&s)})
		}
	}
	return failure(http.StatusNotFound, restException+exceptionf("Could not find checkpointing statistics for checkpoint %s.", id))
}

func (jm *JobManager) triggerStatus(key triggerKey) reply {
	t := jm.triggers[key]
	switch {
	case t == nil && key.operation == disposalOperation:
		return failure(http.StatusNotFound, exceptionf("org.apache.flink.runtime.rest.NotFoundException: Operation not found under key: %s", key.triggerID))
	case t == nil:
		return failure(http.StatusNotFound, restException+
			exceptionf("There is no %s operation with triggerId=%s for job %s.", key.operation, key.triggerID, key.jobID))
	}
	var body struct {
		Status struct {
			ID string `json:"id"`
		} `json:"status"`
		Operation struct {
			Location          string `json:"location,omitempty"`
			Failure           thrown `json:"failure-cause,omitzero"`
			CheckpointID      int64  `json:"checkpointId,omitempty"`
			CheckpointFailure thrown `json:"failureCause,omitzero"`
		} `json:"operation,omitzero"`
	}
	body.Status.ID = "COMPLETED"
	switch {
	case !t.done:
		body.Status.ID = "IN_PROGRESS"
	case key.operation == checkpointOperation:
		body.Operation.CheckpointID, body.Operation.CheckpointFailure.Trace = t.checkpointID, t.failure
	default:
		body.Operation.Location, body.Operation.Failure.Trace = t.path, t.failure
	}
	return respond(http.StatusOK, body)
}

func build() reply {
	return respond(http.StatusOK, map[string]string{"flink-version": "1.20.0", "flink-revision": "0000000 @ 2030-01-01T00:00:00+00:00"})
}

func (jm *JobManager) listSettings() reply {
	entries := []map[string]string{}
	for key, value := range jm.config.Settings {
		entries = append(entries, map[string]string{"key": key, "value": value})
	}
	return respond(http.StatusOK, entries)
}
