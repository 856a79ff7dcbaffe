package flink

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/sluice-operator/sluice/flinkclient"
)

// The ledger job's vertices. Real Flink derives the same ids from their default uids.
const (
	// SourceID has a parallelism of 1, which its code has fixed.
	SourceID = "ca88eee0095684d687a1b6495617f957"
	// VertexID is the one that can be rescaled: the counters.
	VertexID = "b71731f1c0df9c3076c4a455334d0ad6"
)

// Of the adaptive scheduler, rescaling is simulated with no pause between two,
// and so is what it hides of a job that waits for slots. It reads a job's state
// before the job has slots, as only the default scheduler really does.

func (j *job) adaptive() bool { return j.jm.settings.adaptive && !j.batch }

type requirements map[string]requirement

type requirement struct {
	Parallelism bounds `json:"parallelism"`
}

type bounds struct {
	Lower int `json:"lowerBound"`
	Upper int `json:"upperBound"`
}

func (jm *JobManager) withAdaptiveJob(jobID string, answer func(*job) reply) reply {
	switch j := jm.job(jobID); {
	case j == nil || j.state.Terminal():
		return internalError(jobNotFound(jobID))
	case j.tasks == noTasks:
		return failure(http.StatusServiceUnavailable, "The job is still initializing.")
	case !j.adaptive():
		return internalError("java.lang.UnsupportedOperationException: This scheduler does not support changing the parallelism.")
	default:
		return answer(j)
	}
}

func (j *job) requirements() reply {
	return respond(http.StatusOK, requirements{SourceID: {bounds{1, 1}}, VertexID: {bounds{1, j.wantedParallelism()}}})
}

func (j *job) require(body []byte) reply {
	request, ok := decode[requirements](body)
	if !ok {
		return malformed()
	}
	wanted := request[VertexID].Parallelism
	if len(request) != 2 || request[SourceID].Parallelism != (bounds{1, 1}) || wanted.Lower < 1 || wanted.Lower > wanted.Upper || wanted.Upper > j.parallelismLimit() {
		return failure(http.StatusBadRequest, restException+exceptionf(
			"The bounds %d and %d do not fit vertex %s, whose maximum parallelism is %d.", wanted.Lower, wanted.Upper, VertexID, j.parallelismLimit()))
	}
	j.maxParallelism, j.rescaleTo = j.parallelismLimit(), wanted.Upper
	j.jm.assignSlots()
	return respond(http.StatusOK, struct{}{})
}

func (p *program) vertices(limit int) []flinkclient.Vertex {
	return []flinkclient.Vertex{
		{ID: SourceID, Name: "Source: numbers", Parallelism: 1, MaxParallelism: int32(limit)},
		{ID: VertexID, Name: p.operator, Parallelism: int32(p.parallelism), MaxParallelism: int32(limit)},
	}
}

// placement lists the TaskManagers of one vertex. The source shares the first slot.
func (j *job) placement(vertexID string) reply {
	type entry struct {
		ID    string         `json:"taskmanager-id"`
		Tasks map[string]int `json:"status-counts"`
	}
	entries := []entry{}
	for i, tm := range j.slots {
		if i == 0 || vertexID == VertexID {
			entries = append(entries, entry{tm.id, map[string]int{strings.ToUpper(string(j.tasks)): 1}})
		}
	}
	return respond(http.StatusOK, map[string][]entry{"taskmanagers": entries})
}

func (j *job) wantedParallelism() int { return cmp.Or(j.rescaleTo, j.parallelism) }

func (j *job) rescalePending() bool { return j.wantedParallelism() != j.parallelism }

// adapt takes the job as near to the parallelism wanted as the slots allow. It
// runs on as it is while there are none to spare.
func (j *job) adapt() {
	within := min(j.rescaleTo, max(j.parallelism, len(j.slots)+j.jm.freeSlots()))
	switch {
	case within == j.parallelism:
	case j.tasks == tasksScheduled:
		j.parallelism, j.run.Parallelism = within, within
	case j.tasks == tasksRunning && !j.stopping() && !j.lostSlot():
		j.releaseSlots()
		j.parallelism, j.run.Parallelism = within, within
		j.restarted++
		j.noteRestore()
		j.deploy(j.jm.takeSlots(within))
	}
}

// lostSlot reports whether the job is about to fail with its TaskManager.
func (j *job) lostSlot() bool {
	return slices.ContainsFunc(j.slots, func(tm *taskManager) bool { return !slices.Contains(j.jm.taskManagers, tm) })
}
