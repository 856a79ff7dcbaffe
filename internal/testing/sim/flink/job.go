package flink

import (
	"strings"
	"time"

	"github.com/sluice-operator/sluice/flinkclient"
)

// How long things take when nothing is wrong.
const (
	DeployTime     = 200 * time.Millisecond // from having slots to processing records
	SavepointTime  = 100 * time.Millisecond
	CheckpointTime = 50 * time.Millisecond // of one that was asked for
	CancelTime     = 50 * time.Millisecond
)

// taskState is the state of all of a job's tasks, by its name in the overview.
type taskState string

const (
	noTasks        taskState = ""
	tasksScheduled taskState = "scheduled"
	tasksDeploying taskState = "deploying"
	tasksRunning   taskState = "running"
	tasksCanceling taskState = "canceling"
	tasksCanceled  taskState = "canceled"
	tasksFailed    taskState = "failed"
	tasksFinished  taskState = "finished"
)

type job struct {
	program
	world *World
	jm    *JobManager
	id    string
	run   Run

	state    flinkclient.JobState
	tasks    taskState
	modified time.Time
	epoch    int            // moves with every change of state; see after
	slots    []*taskManager // one entry for each slot held

	hung          bool // its stop has a savepoint, after which Flink does not restart it
	standIn       bool // it only reports that an Application's main() threw
	unrecoverable bool // its HA data was deleted under it
	graphless     bool // the adaptive scheduler has no execution graph for it, and so no tasks and no statistics

	restarted    int
	failureTimes []time.Time
	failures     []exception

	meter meter
	snapshots
}

// after plans for something to happen, unless the job's state changes first.
func (j *job) after(d time.Duration, happen func()) {
	epoch := j.epoch
	j.world.after(d, func() {
		if j.epoch == epoch {
			happen()
		}
	})
}

func (j *job) enter(state flinkclient.JobState, tasks taskState) {
	j.epoch++
	j.state, j.tasks, j.modified = state, tasks, j.world.now
	j.abortSavepoints()
}

// initialise maps the state onto the program, which takes no TaskManager.
func (j *job) initialise() {
	if cause := j.loadState(); cause != "" && j.adaptive() {
		j.graphless = true
		j.noteFailure(cause)
		j.end(Rejected, flinkclient.JobFailed, tasksFailed)
		return
	} else if cause != "" {
		j.noteFailure(exception("org.apache.flink.runtime.client.JobInitializationException: Could not start the JobMaster.").causedBy(cause))
		j.end(Rejected, flinkclient.JobFailed, noTasks)
		if j.jm.config.Application != nil {
			j.jm.planToExit()
		}
		return
	}
	j.schedule()
}

// schedule restores the job and asks for slots. Flink calls that running.
func (j *job) schedule() {
	j.enter(flinkclient.JobRunning, tasksScheduled)
	j.graphless = j.adaptive()
	j.noteRestore()
	j.planCheckpoint()
	j.after(j.jm.settings.slotTimeout, func() {
		j.fail("org.apache.flink.runtime.jobmanager.scheduler.NoResourceAvailableException: Could not acquire the minimum required resources.")
	})
	j.jm.assignSlots()
}

func (j *job) deploy(slots []*taskManager) {
	j.slots, j.graphless = slots, false
	j.enter(flinkclient.JobRunning, tasksDeploying)
	j.after(DeployTime, j.process)
}

func (j *job) process() {
	if j.onCrashedTaskManager() {
		return // until the missing heartbeat fails the job
	}
	if from := j.resume; from != nil && from.Native && from.RocksDB != j.rocksDB {
		j.fail(exception("org.apache.flink.util.FlinkException: Could not restore keyed state backend").causedBy("java.lang.IllegalStateException: Unexpected state handle type"))
		return
	}
	j.enter(flinkclient.JobRunning, tasksRunning)
	j.startMeter()
	count := j.restoredCount()
	j.run.Executions = append(j.run.Executions, Execution{Start: j.world.now, FromCount: count, ToCount: count})
	j.checkFailureFile()
	j.planCheckpoint()
	if left := max(j.records, count) - count; left < int64(century/RecordInterval) {
		j.after(time.Duration(left)*RecordInterval, func() {
			if j.run.Processing() && !j.failing() {
				j.finish()
			}
		})
	}
	if j.rescalePending() {
		j.jm.assignSlots()
	}
}

// finish ends a job that is out of records, after a last checkpoint.
func (j *job) finish() {
	if j.checkpointInterval > 0 {
		j.takeCheckpoint()
	}
	if j.tasks == tasksRunning { // unless the checkpoint failed the job
		j.end(Finished, flinkclient.JobFinished, tasksFinished)
	}
}

func (j *job) failing() bool {
	return j.failIf != "" && j.world.storage.files[j.failIf] || j.brittle && j.resume != nil && j.resume.Added
}

// checkFailureFile fails the job on its next record, if its file or its flaw says so.
func (j *job) checkFailureFile() {
	if j.run.Outcome == "" && j.tasks == tasksRunning && j.run.Processing() && j.failing() {
		j.after(RecordInterval, func() {
			if j.brittle {
				j.fail("java.lang.IllegalStateException: the added operator cannot use its state")
			} else {
				j.fail(exceptionf("java.lang.IllegalStateException: failing because %s exists", strings.TrimPrefix(j.failIf, "file:")))
			}
		})
	}
}

func (j *job) fail(cause exception) {
	j.noteFailure(cause)
	delay, restart := j.restarts(j.failureTimes)
	if !restart || j.hung || j.graphless {
		j.end(Failed, flinkclient.JobFailed, tasksFailed)
		return
	}
	j.restarted++
	j.enter(flinkclient.JobRestarting, tasksFailed)
	j.vacate()
	j.after(delay, j.schedule)
}

func (j *job) noteFailure(cause exception) {
	j.failureTimes = append(j.failureTimes, j.world.now)
	j.failures = append(j.failures, cause)
}

// cancel leaves the tasks processing until the job is seen to be cancelled.
func (j *job) cancel() {
	if j.state.Terminal() || j.state == flinkclient.JobCancelling {
		return
	}
	j.enter(flinkclient.JobCancelling, tasksCanceling)
	takes := CancelTime + j.jm.faults.CancelDelay
	for _, tm := range j.slots {
		// A TaskManager that does not answer is waited for until it is given up.
		if !tm.crashed.IsZero() {
			takes = max(takes, tm.crashed.Add(j.jm.settings.heartbeatTimeout).Sub(j.world.now)+CancelTime)
		}
	}
	j.after(takes, func() { j.end(Canceled, flinkclient.JobCanceled, tasksCanceled) })
}

func (j *job) end(outcome Outcome, state flinkclient.JobState, tasks taskState) {
	j.enter(state, tasks)
	j.run.Outcome, j.run.Ended = outcome, j.world.now
	j.applyRetention()
	j.jm.jobEnded(j)
	j.vacate()
}

// vacate stops the tasks and passes their slots on.
func (j *job) vacate() {
	j.releaseSlots()
	j.jm.assignSlots()
}

func (j *job) releaseSlots() {
	j.stopProcessing()
	for _, tm := range j.slots {
		tm.free++
	}
	j.slots = nil
}

// orphan leaves the job without a JobManager. Its tasks go on until their
// TaskManagers miss the heartbeat.
func (j *job) orphan() {
	j.epoch++
	j.run.Outcome, j.run.Ended = Lost, j.world.now
	j.world.after(j.jm.settings.heartbeatTimeout, j.stopProcessing)
}
