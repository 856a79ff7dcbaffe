package flink

import (
	"slices"
	"time"

	"github.com/sluice-operator/sluice/flinkclient"
)

type taskManager struct {
	id                  string
	slots, free         int
	registered, crashed time.Time
}

// AddTaskManager registers a TaskManager, unless one with that id is there.
func (jm *JobManager) AddTaskManager(id string, slots int) {
	jm.world.lock()
	defer jm.world.unlock()
	if jm.taskManager(id) == nil {
		jm.taskManagers = append(jm.taskManagers, &taskManager{id: id, slots: slots, free: slots, registered: jm.world.now})
		jm.assignSlots()
	}
}

// RemoveTaskManager shuts a TaskManager down in good order: the jobs on it fail
// at once. On a JobManager that was killed, it stops the tasks left running.
func (jm *JobManager) RemoveTaskManager(id string) {
	jm.world.lock()
	defer jm.world.unlock()
	if tm := jm.taskManager(id); tm != nil {
		jm.lose(tm, "org.apache.flink.util.FlinkExpectedException: The TaskExecutor is shutting down.")
	}
}

// CrashTaskManager ends a TaskManager without a word. Its jobs stop processing,
// but they and it look well for another heartbeat.timeout.
func (jm *JobManager) CrashTaskManager(id string) {
	jm.world.lock()
	defer jm.world.unlock()
	tm := jm.taskManager(id)
	if tm == nil || !tm.crashed.IsZero() {
		return
	}
	tm.crashed = jm.world.now
	for _, j := range jm.jobsOn(tm) {
		j.stopProcessing()
	}
	jm.world.after(jm.settings.heartbeatTimeout, func() {
		jm.lose(tm, exceptionf("java.util.concurrent.TimeoutException: Heartbeat of TaskManager with id %s timed out.", id))
	})
}

// thawTime is how long the tasks of a thawed TaskManager run before it finds that it was given up.
const thawTime = time.Second

// FreezeTaskManager looks like a crash. The function that it returns thaws the TaskManager,
// whose tasks then run for a moment, whatever has become of their jobs. It is to be called after
// heartbeat.timeout, and only if the process is still there. It returns what to call when the process ends.
func (jm *JobManager) FreezeTaskManager(id string) (thaw func() (end func())) {
	jm.world.lock()
	var frozen []*job
	if tm := jm.taskManager(id); tm != nil {
		frozen = slices.DeleteFunc(jm.jobsOn(tm), func(j *job) bool { return !j.run.Processing() })
	}
	jm.world.unlock()
	jm.CrashTaskManager(id)
	return func() func() {
		jm.world.lock()
		defer jm.world.unlock()
		thawed := Execution{Start: jm.world.now, End: jm.world.now.Add(thawTime)}
		for _, j := range frozen {
			j.run.Thawed = append(j.run.Thawed, thawed)
		}
		return func() {
			jm.world.lock()
			defer jm.world.unlock()
			for _, j := range frozen {
				if i := slices.Index(j.run.Thawed, thawed); i >= 0 && jm.world.now.Before(thawed.End) {
					j.run.Thawed[i].End = jm.world.now
				}
			}
		}
	}
}

func (jm *JobManager) lose(tm *taskManager, cause exception) {
	jm.taskManagers = slices.DeleteFunc(jm.taskManagers, func(other *taskManager) bool { return other == tm })
	for _, j := range jm.jobsOn(tm) {
		if jm.dead || j.state == flinkclient.JobCancelling {
			j.stopProcessing()
		} else {
			j.fail(cause)
		}
	}
}

func (jm *JobManager) taskManager(id string) *taskManager {
	if i := slices.IndexFunc(jm.taskManagers, func(tm *taskManager) bool { return tm.id == id }); i >= 0 {
		return jm.taskManagers[i]
	}
	return nil
}

func (jm *JobManager) jobsOn(tm *taskManager) []*job {
	return slices.DeleteFunc(slices.Clone(jm.jobs), func(j *job) bool { return !slices.Contains(j.slots, tm) })
}

func (j *job) onCrashedTaskManager() bool {
	return slices.ContainsFunc(j.slots, func(tm *taskManager) bool { return !tm.crashed.IsZero() })
}

// assignSlots deploys each waiting job for which there are enough, oldest first.
func (jm *JobManager) assignSlots() {
	if jm.dead {
		return
	}
	for _, j := range jm.jobs {
		if j.rescalePending() {
			j.adapt()
		}
	}
	for _, j := range jm.jobs {
		if j.tasks != tasksScheduled {
			continue
		}
		if slots := jm.takeSlots(j.parallelism); slots != nil {
			j.deploy(slots)
		}
	}
}

// MissingSlots returns how many more slots it would take for every job that
// waits for some to run, and for every rescaled job to reach its parallelism.
func (jm *JobManager) MissingSlots() int {
	jm.world.lock()
	defer jm.world.unlock()
	if jm.dead {
		return 0
	}
	wanted := 0
	for _, j := range jm.jobs {
		if j.tasks == tasksScheduled || j.tasks == tasksDeploying || j.tasks == tasksRunning {
			wanted += max(0, j.wantedParallelism()-len(j.slots))
		}
	}
	return max(0, wanted-jm.freeSlots())
}

func (jm *JobManager) freeSlots() int {
	free := 0
	for _, tm := range jm.taskManagers {
		free += tm.free
	}
	return free
}

func (jm *JobManager) takeSlots(wanted int) []*taskManager {
	var slots []*taskManager
	for _, tm := range jm.taskManagers {
		for range min(tm.free, wanted-len(slots)) {
			slots = append(slots, tm)
		}
	}
	if len(slots) < wanted {
		return nil
	}
	for _, tm := range slots {
		tm.free--
	}
	return slots
}

// lastHeartbeat is zero until the first one: registering does not count.
func (jm *JobManager) lastHeartbeat(tm *taskManager) time.Time {
	until := jm.world.now
	if !tm.crashed.IsZero() {
		until = tm.crashed
	}
	if beating := until.Sub(tm.registered).Truncate(jm.settings.heartbeatInterval); beating > 0 {
		return tm.registered.Add(beating)
	}
	return time.Time{}
}
