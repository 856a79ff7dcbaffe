package functions

import (
	"fmt"
	"strings"

	"github.com/sluice-operator/sluice/internal/model"
)

// running watches the job, and notices a new revision.
func running(t *turn) verdict {
	if t.wanted() {
		return t.update()
	}
	if !t.declined() {
		t.state.Declined = nil
	}
	return t.watch()
}

// watch follows the current version's job to wherever it goes.
func (t *turn) watch() verdict {
	current := t.state.Current
	job := current.Job
	if t.spec.Invalid == "" {
		t.state.SpentTearDown = t.spec.TearDown
	}
	if working(current) && t.since(job.LaunchedAt) >= recentFailure {
		current.Relaunch = model.Try{}
	}
	switch {
	case t.leftMissing(current):
		return t.stallOnMissing()
	case t.lost(current):
		return move(model.Recovering, reasonRecovering, "job %s was lost with its JobManager", job.ID).asWarning()
	case t.interrupted(current) && job.End == model.EndFailed:
		return t.restartFailed()
	case t.interrupted(current) && t.host(current).Draining:
		return move(model.Recovering, reasonRecovering, "job %s was stopped, as session cluster %s is to go", job.ID, current.Cluster.Seat.Host)
	case t.interrupted(current):
		return move(model.Recovering, reasonRecovering, "job %s was stopped for a rollout that did not happen", job.ID).asWarning()
	case t.troubled(job) && t.overruled(current):
		return move(model.Recovering, reasonRecovering, "job %s is replaced by one from %s", job.ID, t.state.Restore)
	case t.mainFailed(current) != nil:
		return *t.mainFailed(current)
	case job.End == model.EndFinished:
		if pending := t.awaitMainCheck(current); pending != nil {
			return *pending
		}
		return move(model.Finished, reasonJobFinished, "job %s has finished", job.ID)
	case job.End == model.EndSuspended:
		return move(model.Suspended, reasonSuspended, "%s", t.suspension())
	case job.End != "":
		if pending := t.awaitAudit(current); pending != nil {
			return *pending
		}
		return move(model.Failed, reasonJobFailed, "%s", t.failure()).asWarning()
	}
	if sickness := t.sickness(current); sickness != "" {
		job.CancelledAt = t.now
		return move(model.Recovering, reasonJobUnhealthy, "job %s is replaced, as %s", job.ID, sickness).asWarning()
	}
	if pending := t.honourRequest(current); pending != nil {
		return *pending
	}
	if pending := t.holdSize(current); pending != nil {
		return *pending
	}
	return t.describe(current)
}

// describe says how a version's job is doing.
func (t *turn) describe(v *model.Version) verdict {
	job := v.Job
	state := stay("job %s of revision %s is running", job.ID, v.Revision)
	switch {
	case job.End == model.EndFinished:
		state = stay("job %s of revision %s has finished", job.ID, v.Revision)
	case job.End != "":
		state = stay("job %s of revision %s has ended: %s", job.ID, v.Revision, failureOf(job))
		state.unsettled = true
	case t.troubled(job):
		state = *stall(model.StallJobNotRunning,
			fmt.Sprintf("job %s of revision %s has not run properly for %s: %s", job.ID, v.Revision, t.spec.Timing.Progress, t.trouble(v)),
			"Remove the cause, or deploy a version without it")
	case t.listed(v) == nil || !tasksRun(job):
		state = stay("job %s of revision %s is not at work: %s", job.ID, v.Revision, t.trouble(v))
		state.unsettled = true
	}
	if strangers := t.strangers(v); len(strangers) > 0 {
		state.reason += fmt.Sprintf("; its cluster also runs %s, which Sluice did not start", strings.Join(strangers, ", "))
	}
	return state
}
