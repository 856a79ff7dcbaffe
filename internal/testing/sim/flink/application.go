package flink

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/flinkclient"
)

// ErrNoSuchClass means that no jar has an Application's entry class. The real
// JobManager exits then, before it serves anything.
var ErrNoSuchClass = errors.New("the entry class was not found")

// Application is a program that a JobManager runs by itself, once, on becoming
// the leader, as Flink does with execution.shutdown-on-application-finish off
// and execution.submit-failed-job-on-application-error on. The JobManager
// outlasts the job's end, and a main() that throws before there is a job. It
// does not outlast a restore that fails: see [JobManager.Exited].
type Application struct {
	// JobID is required. EntryClass, unless empty, is one of Config.Jars.
	JobID, EntryClass     string
	Args                  []string
	SavepointPath         string
	AllowNonRestoredState bool
	// Hold, if set, has Sluice's launcher hold the job back until [JobManager.Release].
	Hold *Hold
}

// load returns a copy, which the caller cannot change.
func (a Application) load(jars map[string]string) (*Application, error) {
	if !isID(a.JobID) {
		return nil, fmt.Errorf("the job id %q is not 32 hex digits", a.JobID)
	}
	if a.EntryClass != "" && !slices.Contains(slices.Collect(maps.Values(jars)), a.EntryClass) {
		return nil, fmt.Errorf("%w: %s", ErrNoSuchClass, a.EntryClass)
	}
	a.Args = slices.Clone(a.Args)
	return &a, nil
}

func (jm *JobManager) runApplication() {
	a := jm.config.Application
	if a == nil {
		return
	}
	if a.Hold != nil && a.Hold.BeforeMain {
		jm.warmUp(a.Hold.Slots)
		jm.held = jm.runApplication
		return
	}
	recovered := jm.job(a.JobID) != nil
	settings, badSetting := jm.jobSettings(runRequest{})
	p := program{jobSettings: settings, args: a.Args, savepointPath: a.SavepointPath}
	thrown := cmp.Or(p.parseArgs(), badSetting)
	jm.world.after(p.mainTime, func() {
		switch {
		case jm.dead:
		case recovered && thrown != "":
			jm.planToExit()
		case recovered:
		case a.Hold != nil && thrown != "":
			jm.planToExit()
		case a.Hold != nil:
			jm.warmUp(a.Hold.Slots)
			jm.held = func() { jm.submitApplication(p) }
		case thrown != "":
			jm.listStandIn(a.JobID, p, mainThrew(thrown))
		default:
			jm.submitApplication(p)
		}
	})
}

func (jm *JobManager) submitApplication(p program) {
	a := jm.config.Application
	p.savepointPath, p.allowNonRestoredState = a.SavepointPath, a.AllowNonRestoredState
	jm.accept(a.JobID, p) // a kept result leaves the cluster with no job at all
}

// ExitTime is how long a JobManager still answers once its Application has failed.
const ExitTime = 250 * time.Millisecond

// Exited reports whether the JobManager has ended by itself, which is as if it
// had been killed. It does when main() throws although there is a job, as it
// will if that job's restore fails. The job is seen to have failed only for
// ExitTime, and a successor that finds its result kept lists no job at all.
func (jm *JobManager) Exited() bool {
	jm.world.lock()
	defer jm.world.unlock()
	return jm.exited
}

func (jm *JobManager) planToExit() {
	jm.world.after(ExitTime, func() {
		if !jm.dead {
			jm.exited = true
			jm.die()
		}
	})
}

// listStandIn shows a failed job for a main() that submitted none. It leaves no
// result, so the next leader runs main() again.
func (jm *JobManager) listStandIn(id string, p program, cause exception) {
	j := jm.list(id, p)
	j.standIn = true
	j.noteFailure(cause)
	j.enter(flinkclient.JobFailed, noTasks)
	j.run.Outcome, j.run.Ended = Rejected, jm.world.now
	jm.planToForget(j)
}
