package flink

import (
	"cmp"
	"net/http"
	"slices"
)

// VertexID is the one vertex that can be rescaled: the ledger job's counters.
// Real Flink derives the same id from their default uid.
const VertexID = "b71731f1c0df9c3076c4a455334d0ad6"

// Of the adaptive scheduler only rescaling is simulated, and with no pause
// between two. A job is first scheduled just as by the default one.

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
	case !jm.settings.adaptive || j.batch:
		return internalError("java.lang.UnsupportedOperationException: This scheduler does not support changing the parallelism.")
	default:
		return answer(j)
	}
}

func (j *job) requirements() reply {
	return respond(http.StatusOK, requirements{VertexID: {bounds{1, j.wantedParallelism()}}})
}

func (j *job) require(body []byte) reply {
	request, ok := decode[requirements](body)
	if !ok {
		return malformed()
	}
	wanted := request[VertexID].Parallelism
	if len(request) != 1 || wanted.Lower < 1 || wanted.Lower > wanted.Upper || wanted.Upper > j.parallelismLimit() {
		return failure(http.StatusBadRequest, restException+exceptionf(
			"The bounds %d and %d do not fit vertex %s, whose maximum parallelism is %d.", wanted.Lower, wanted.Upper, VertexID, j.parallelismLimit()))
	}
	j.maxParallelism, j.rescaleTo = j.parallelismLimit(), wanted.Upper
	j.jm.assignSlots()
	return respond(http.StatusOK, struct{}{})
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
