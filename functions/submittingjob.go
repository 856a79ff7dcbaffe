package functions

import (
	"fmt"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// restartLoop is the number of failures that fail a job on probation.
const restartLoop = 3

// submittingJob launches the target's job once, and keeps it on probation until
// its tasks have run for the stability window without a restart.
func submittingJob(t *turn) verdict {
	target := t.state.Target
	job := target.Job
	halfRun := t.mainFailed(target)
	if job.End == model.EndFinished && halfRun == nil {
		return t.succeed()
	}
	// A job at work sits out its window, and then hands over by savepoint like any other.
	// One that runs beside the old job has no state that a rewind would have to keep.
	if t.spec.Abort || !working(target) || !tasksRun(job) || t.before.Stall != "" || t.keepsOld() && t.rewinding() {
		if interrupted := t.interruption(); interrupted != nil {
			return *interrupted
		}
	}

	switch {
	case t.outrun():
		t.release(target)
		t.state.Target = nil
		return t.update()
	case halfRun != nil:
		return t.orFail(halfRun)
	case refused(job) && job.Refusal != "":
		return t.failJob(job)
	case job.End == model.EndFailed || job.End == model.EndCancelled:
		if pending := t.awaitAudit(target); pending != nil {
			return *pending
		}
		t.warn(reasonJobSubmissionFailed, "job %s ended: %s", job.ID, failureOf(job))
		return t.failJob(job)
	}

	pending := t.bringUp(target)
	if pending == nil && target.Job.End != "" {
		return *hurry("job %s has ended", target.Job.ID)
	}
	if pending == nil || pending.stall == "" && target.Job.Counters.Failures >= restartLoop {
		pending = t.probation(target)
	}
	if pending != nil {
		return t.orFail(pending)
	}
	return t.succeed()
}

func (t *turn) probation(v *model.Version) *verdict {
	job, timing := v.Job, t.spec.Timing
	// Flink's time of the last status change gives away a restart between two looks.
	if seen := t.listed(v); seen != nil {
		switch {
		case !tasksRun(job):
			job.SteadySince = time.Time{}
		case job.SteadySince.IsZero() || !seen.ChangedAt.Equal(job.ChangedAt):
			job.SteadySince, job.ChangedAt = t.now, seen.ChangedAt
		}
		if !job.SteadySince.IsZero() && t.elapsed(job.SteadySince, timing.Stability) {
			return nil
		}
	}

	const wayOut = "Correct the spec or remove the cause; Sluice keeps watching"
	switch {
	case job.Counters.Failures >= restartLoop:
		return stall(model.StallJobNotRunning, fmt.Sprintf("job %s keeps restarting after %s", job.ID, failureOf(job)), wayOut)
	case t.since(job.SteadySince) > timing.Stability && t.elapsed(latest(job.LaunchedAt, job.StartedAt), timing.TasksStart+timing.Stability):
		return stall(model.StallJobNotRunning, fmt.Sprintf("job %s did not run for %s in a row: %s", job.ID, timing.Stability, t.trouble(v)), wayOut)
	default:
		pending := wait("job %s has to run for %s without a restart", job.ID, timing.Stability)
		pending.calm = !job.SteadySince.IsZero()
		return pending
	}
}

func (t *turn) succeed() verdict {
	s := t.state
	if pending := t.awaitMainCheck(s.Target); pending != nil {
		return *pending
	}
	if t.keepsOld() {
		s.Target.Relaunch = model.Try{}
		v := move(model.DualRunning, reasonJobRunning, "revision %s runs beside revision %s", s.Target.Revision, s.Current.Revision)
		v.unsettled = t.sideToTearDown() != nil || t.superseded()
		return v
	}
	t.promote()
	return t.rest()
}
