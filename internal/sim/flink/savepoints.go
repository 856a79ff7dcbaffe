package flink

import (
	"slices"

	"github.com/sluice-operator/sluice/flinkclient"
)

type triggerKey struct{ jobID, triggerID string }

// trigger is a request for a savepoint. It is done once path or failure is set.
type trigger struct {
	key     triggerKey
	kind    SnapshotKind
	dir     string
	path    string
	failure exception
}

const checkpointException = "org.apache.flink.runtime.checkpoint.CheckpointException: "

// startSavepoint accepts any request, and leaves the bad news to its result.
func (jm *JobManager) startSavepoint(t *trigger) {
	if jm.triggers[t.key] != nil {
		return
	}
	jm.triggers[t.key] = t

	j := jm.job(t.key.jobID)
	switch {
	case j == nil || j.state.Terminal():
		jm.settle(t, jobNotFound(t.key.jobID))
	case j.batch:
		jm.settle(t, checkpointException+"Blocking output edge exists in running tasks.")
	case j.tasks != tasksRunning:
		j.failed++
		jm.settle(t, checkpointException+"Checkpoint triggering task is not being executed at the moment. "+
			"Aborting checkpoint. Failure reason: Not all required tasks are currently running.")
	default:
		j.inFlight = append(j.inFlight, t)
		takes := SavepointTime + jm.faults.SavepointDelay
		j.after(min(takes, j.checkpointTimeout), func() {
			j.inFlight = slices.DeleteFunc(j.inFlight, func(other *trigger) bool { return other == t })
			if takes > j.checkpointTimeout || !j.run.Processing() {
				j.failSavepoint(t, checkpointException+"Checkpoint expired before completing.")
			} else {
				j.completeSavepoint(t)
			}
		})
	}
}

func (j *job) completeSavepoint(t *trigger) {
	savepoint := j.capture(t.kind)
	savepoint.Path = savepointPrefix(t.dir, j.id) + j.world.randomHex(12)
	if j.jm.faults.SavepointsFail || !j.world.storage.write(savepoint) {
		j.failSavepoint(t, exception(checkpointException+"IO-problem detected.").
			causedBy(exceptionf("java.io.IOException: Failed to create savepoint directory at %s", cleanPath(t.dir))).
			causedBy(j.world.storage.obstacle(savepoint.Path)))
		return
	}
	j.savepoint = &savepoint
	j.noteCompleted(savepoint)
	if t.kind == StopSavepoint && j.jm.faults.StopsHang {
		j.stopProcessing()
		j.inFlight, j.hung = append(j.inFlight, t), true
		return
	}
	t.path = savepoint.Path
	j.jm.settle(t, "")
	if t.kind == StopSavepoint {
		j.end(Stopped, flinkclient.JobFinished, tasksFinished)
	}
}

func (j *job) failSavepoint(t *trigger, cause exception) {
	j.failed++
	j.jm.settle(t, cause)
}

func (j *job) abortSavepoints() {
	for _, t := range j.inFlight {
		j.failSavepoint(t, checkpointException+"Checkpoint Coordinator is suspending.")
	}
	j.inFlight = nil
}

// stopping reports whether a stop is under way, which holds checkpoints off.
func (j *job) stopping() bool {
	return slices.ContainsFunc(j.inFlight, func(t *trigger) bool { return t.kind == StopSavepoint })
}

// settle ends a request. Flink remembers the result only for a while.
func (jm *JobManager) settle(t *trigger, failure exception) {
	if t.failure = failure; failure != "" {
		jm.world.failedSavepoints++
	}
	jm.world.after(jm.settings.keepTriggersFor, func() {
		if jm.triggers[t.key] == t {
			delete(jm.triggers, t.key)
		}
	})
}

// ForgetSavepoints drops the results of all savepoint requests that are done,
// as if they had expired.
func (jm *JobManager) ForgetSavepoints() {
	jm.world.lock()
	defer jm.world.unlock()
	for key, t := range jm.triggers {
		if t.done() {
			delete(jm.triggers, key)
		}
	}
}

func (t *trigger) done() bool { return t.path != "" || t.failure != "" }
