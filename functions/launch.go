package functions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// bringUp is done when the version's job has got going, or has ended by itself.
// A job that was stopped, lost or refused is fenced and followed by a new one.
func (t *turn) bringUp(v *model.Version) *verdict {
	pending := t.relaunch(v)
	if pending == nil {
		pending = t.launch(v)
	}
	if pending == nil {
		pending = t.awaitTasks(v)
	}
	if pending != nil && pending.stall == "" && v.Relaunch.Failures >= model.MaxTries {
		return stall(model.StallJobNotRunning,
			fmt.Sprintf("revision %s does not start: %s", v.Revision, v.Relaunch.Cause),
			fmt.Sprintf("Correct the spec or remove the cause; Sluice keeps trying. Only if no version can start from %s, choose other state with `sluice restore`", v.Job.From))
	}
	return pending
}

// interrupted reports whether the version is owed a job that it does not have.
func (t *turn) interrupted(v *model.Version) bool {
	if v == nil || v.Job.End == model.EndSuspended {
		return false
	}
	job := v.Job
	// Until its state is known, a job that finished may have obeyed a stop that came late.
	doubtful := job.End == model.EndFinished && job.StopAsked && job.Left == nil && !job.Audited
	return !job.Launched() || job.End == model.EndStopped || job.End == model.EndLost || t.lost(v) || doubtful ||
		job.Live() && (!job.CancelledAt.IsZero() || job.WrongRestore != "") || refused(job) && !job.Final || job.End == model.EndFailed && t.spec.Recovery.RestartFailed
}

// refused reports a job that Flink turned down before any task could run.
func refused(job *model.Job) bool {
	return !job.Ran && (job.Refusal != "" && !job.Seen() || job.End == model.EndFailed && job.Counters.Tasks.Total == 0)
}

func failureOf(job *model.Job) string {
	switch {
	case refused(job) && job.Refusal != "":
		return job.Refusal
	case job.End == model.EndCancelled:
		return "it was cancelled from outside Sluice"
	case job.Counters.LastFailure.Cause != "":
		return job.Counters.LastFailure.Cause
	case job.Crash != "":
		return job.Crash
	default:
		return "Flink gave no cause"
	}
}

func (t *turn) relaunch(v *model.Version) *verdict {
	job := v.Job
	due := func() bool { return job.Launched() && (t.interrupted(v) || t.overruled(v)) }
	if !due() {
		return nil
	}
	if job.Crash != "" && job.Live() && !v.Cluster.Retired && !t.elapsed(job.ForgottenAt, t.pause(v.Relaunch.Failures+2)) {
		// The pause comes before the removal, since the pod's log goes with it.
		return wait("revision %s did not start: %s", v.Revision, job.Crash)
	}
	if pending := t.settle(v); pending != nil {
		return pending
	}
	d, pending := t.choose(func() restore.Facts { return t.relaunchFacts(v) })
	switch {
	case !due():
		// The storage has shown that it came to its own end.
		return nil
	case pending != nil:
		return pending
	}
	switch {
	case job.Crash != "":
		t.miss(&v.Relaunch, job.Crash)
		hasten(&v.Relaunch)
	case refused(job), job.End == model.EndFailed && (!job.Ran || job.EndedAt.Sub(job.LaunchedAt) < recentFailure):
		t.miss(&v.Relaunch, failureOf(job))
	case job.End == model.EndLost && (!job.Ran || v == t.state.Target):
		t.miss(&v.Relaunch, "its JobManager was lost")
	}
	if job.Ran && job.End != model.EndStopped {
		v.Restarts++
	}
	t.queueJob(v, d)
	return nil
}

// launch is done when Flink lists the version's job.
func (t *turn) launch(v *model.Version) *verdict {
	if v.Job.Seen() {
		return nil
	}
	if !v.Job.Launched() {
		if pending := t.bind(v); pending != nil {
			return pending
		}
	}
	job := v.Job

	submit := model.Effect{
		Action: model.Submit, Cluster: v.Cluster, Revision: v.Revision,
		JobID: job.ID, Path: job.From.Path, AllowUnclaimed: v.AllowUnclaimed || job.AllowUnclaimed,
		// A session cluster's settings are not the job's, and the other side of a pair may still need its checkpoint.
		NoClaim: v.Cluster.Borrowed() || v.Rollout == model.BlueGreen,
	}
	_, unrecorded := t.recordEffect()
	waiting, wayOut := wait("submitting job %s, from %s", job.ID, job.From), "Look in the log of its pod for what main() is waiting for"
	switch flink, outcome := t.flink(v), t.outcome(submit); {
	case v.Cluster.Style.Embedded:
		if flink == nil && !t.replaced(v) {
			submit.Action, submit.Process = model.Start, job.JobManager
			t.do(submit)
		}
	case v.Cluster.Style.Submitter:
		if obstacle := t.runSubmitter(v, submit); obstacle != "" {
			waiting.reason, wayOut = waiting.reason+": "+obstacle, "Correct the spec or remove the cause: "+obstacle
		}
	case outcome.Refused:
		t.refuse(job, outcome.Error)
	case v.Cluster.Borrowed() && unrecorded:
		// The id has to outlive the resource before the job can.
		waiting.urgent = true
	case flink != nil && flink.Process == job.JobManager && flink.Job(job.ID) == nil && !t.host(v).Draining:
		t.do(submit)
	}
	if job.Refusal != "" {
		return hurry("job %s was refused", job.ID)
	}
	if t.elapsed(job.LaunchedAt, t.spec.Timing.Progress) {
		return stall(model.StallJobNotRunning,
			fmt.Sprintf("job %s was submitted, but Flink did not start it within %s", job.ID, t.spec.Timing.Progress), wayOut)
	}
	return waiting
}

func (t *turn) refuse(job *model.Job, cause string) {
	job.Refusal = cause
	t.warn(reasonJobSubmissionFailed, "job %s was refused: %s", job.ID, cause)
}

// bind records which JobManager is about to hear of the job.
func (t *turn) bind(v *model.Version) *verdict {
	// A request may have been made or taken back since the job was queued.
	d, pending := t.choose(func() restore.Facts { return t.relaunchFacts(v) })
	if pending != nil {
		return pending
	}
	if d.Job != v.Job && d.Basis != v.Job.Basis || d.From.Path != v.Job.From.Path || d.Basis == model.Requested && d.From != v.Job.From {
		t.queueJob(v, d)
	}
	job := v.Job
	if pending := t.awaitCluster(v); pending != nil {
		return pending
	}
	if !t.due(v.Relaunch) {
		return wait("revision %s did not start (%s); trying again shortly", v.Revision, v.Relaunch.Cause)
	}

	switch strangers := t.strangers(v); len(strangers) {
	case 0:
	case 1:
		job.ID = strangers[0]
		t.warn(reasonJobAdopted, "cluster %s already runs job %s, which takes the place of a submission", v.Cluster.ID, job.ID)
	default:
		return stall(model.StallUnknownJob,
			fmt.Sprintf("cluster %s runs jobs that Sluice did not start: %s", v.Cluster.ID, strings.Join(strangers, ", ")),
			"Cancel them, or all but the one to adopt")
	}
	if v == t.state.Target || v.Revision == t.spec.Revision {
		v.AllowUnclaimed = t.spec.Restore.AllowUnclaimed
	}
	t.warnOfLoss(cmp.Or(job.Loss, d.Loss), job.Basis, job.From)
	// One that has waited since before another was tried is the latest all the same.
	if replaced := t.state.Replaced; replaced != nil && replaced.Job.Attempt >= job.Attempt {
		job.Attempt = t.nextAttempt()
	}
	if job.LaunchedAt = t.now; v.Cluster.Style.Embedded {
		job.JobManager = t.seen.Cluster(v.Cluster).Processes[0]
	} else {
		job.JobManager = t.flink(v).Process
	}
	return nil
}

// strangers lists the active jobs on the version's cluster that Sluice has no record of.
func (t *turn) strangers(v *model.Version) []string {
	flink := t.flink(v)
	if flink == nil || v.Cluster.Borrowed() {
		return nil
	}
	var ids []string
	for _, job := range flink.Jobs {
		ours := slices.ContainsFunc(t.state.Versions(), func(v *model.Version) bool { return v.Job != nil && v.Job.ID == job.ID })
		if !ours && !job.Status.Terminal() {
			ids = append(ids, job.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

func (t *turn) awaitTasks(v *model.Version) *verdict {
	job := v.Job
	if job.Ran || job.End != "" {
		return nil
	}
	if t.elapsed(latest(job.LaunchedAt, job.StartedAt), t.spec.Timing.TasksStart) {
		return stall(model.StallJobNotRunning,
			fmt.Sprintf("the tasks of job %s did not all run within %s: %s", job.ID, t.spec.Timing.TasksStart, t.trouble(v)),
			"Correct the spec or remove the cause; Sluice keeps waiting")
	}
	return wait("waiting for the tasks of job %s to run", job.ID)
}

// trouble says why a live job is not at work.
func (t *turn) trouble(v *model.Version) string {
	seen, job := t.seen.Cluster(v.Cluster), v.Job
	switch {
	case seen.Blocker != "":
		return seen.Blocker
	case seen.Flink == nil:
		return strings.TrimSuffix("its JobManager does not answer: "+seen.Unreachable, ": ")
	case t.failing(job) && job.Counters.LastFailure.Cause != "":
		return "it restarts after " + job.Counters.LastFailure.Cause
	case job.Counters.Tasks.Waiting > 0:
		return "some of its tasks have no slot"
	default:
		return "not all of its tasks run"
	}
}
