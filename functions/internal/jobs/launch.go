package jobs

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/internal/model"
)

// Start is done when the tasks of the version's job have run, or the job has ended by itself.
// A job that was stopped, lost or refused is fenced and replaced.
func Start(c *engine.Context, v *model.Version) *engine.Result {
	pending := relaunch(c, v)
	if pending == nil {
		pending = Launch(c, v)
	}
	if pending == nil {
		pending = awaitTasks(c, v)
	}
	if pending == nil {
		pending = applyOverrides(c, v)
	}
	if pending != nil && pending.Stall == "" && v.Relaunch.Failures >= model.MaxTries {
		lastResort := fmt.Sprintf("Use `sluice restore` only if no version can start from %s", v.Job.From)
		if strings.Contains(v.Relaunch.Cause, model.StateNotMapped) {
			lastResort = "To drop that operator's state instead, set allowNonRestoredState in the spec, and remove it once the job runs"
		}
		return engine.Stall(model.StallJobNotRunning,
			fmt.Sprintf("revision %s does not start: %s", v.Revision, v.Relaunch.Cause), "Correct the spec or remove the cause; Sluice keeps trying. "+lastResort)
	}
	return pending
}

// ForgetRelaunches ends the count of the jobs in a row that did not start, once a job has lasted.
func ForgetRelaunches(c *engine.Context, v *model.Version) {
	if v.Started() && c.Elapsed(v.Job.LaunchedAt, inspect.RecentFailure) {
		v.Relaunch = model.Try{}
	}
}

// relaunch is done when the version's job needs no replacement, or has been fenced and a new job is queued.
func relaunch(c *engine.Context, v *model.Version) *engine.Result {
	job := v.Job
	due := func() bool {
		return job.Launched() && (inspect.Job(c, v).Interrupted() || inspect.OverriddenByRequest(c, v))
	}
	if !due() {
		return nil
	}
	if job.Crash != "" && job.Live() && !v.Cluster.Retired && !c.WaitOut(job.ForgottenAt, c.RetryDelay(v.Relaunch.Failures+2)) {
		// The retry delay comes before the pod is removed, so that a user can still read its log.
		return engine.Wait("revision %s did not start: %s", v.Revision, job.Crash)
	}
	if pending := FenceKeepingState(c, v); pending != nil {
		return pending
	}
	d, pending := gate.ChooseRelaunch(c, v)
	switch {
	case !due():
		// The search has shown that the job ended by itself.
		return nil
	case pending != nil:
		return pending
	}
	switch {
	case job.Crash != "":
		c.CountFailure(&v.Relaunch, job.Crash)
		engine.SkipRetryDelay(&v.Relaunch)
	case inspect.Refused(job), job.End == model.EndFailed && (!job.Ran || job.EndedAt.Sub(job.LaunchedAt) < inspect.RecentFailure):
		c.CountFailure(&v.Relaunch, inspect.FailureOf(job))
	case job.End == model.EndLost && (!job.Ran || v == c.State.Target):
		c.CountFailure(&v.Relaunch, "its JobManager was lost")
	}
	if job.Ran && job.End != model.EndStopped {
		v.Restarts++
	}
	switch {
	case !job.Ran || job.End != model.EndLost:
	case job.JobManagerCrashed:
		v.NoteRestart(model.Failure{At: job.EndedAt, Cause: "a crash of its JobManager"}, model.Fault)
	default:
		v.NoteRestart(model.Failure{At: job.EndedAt, Cause: "the loss of its JobManager"}, model.Disruption)
	}
	gate.QueueJob(c, v, d)
	return nil
}

// Launch is done when Flink lists the version's job.
func Launch(c *engine.Context, v *model.Version) *engine.Result {
	if v.Job.Seen() {
		return nil
	}
	if !v.Job.Launched() {
		if pending := assignJobManager(c, v); pending != nil {
			return pending
		}
	}
	job := v.Job

	submit := model.Effect{
		Action: model.Submit, Cluster: v.Cluster, Revision: v.Revision,
		JobID: job.ID, Path: job.From.Path, AllowUnclaimed: v.AllowUnclaimed || job.AllowUnclaimed,
		// A session cluster's settings are not the job's own, and in BlueGreen mode the other version may still need its checkpoint.
		NoClaim: v.Cluster.OnSessionCluster() || v.Rollout == model.BlueGreen,
	}
	if v.Cluster.OnSessionCluster() && v.Autoscaled.Vertices != "" {
		submit.Vertices = v.Overrides()
	}
	waiting, remedy := engine.Wait("submitting job %s, from %s", job.ID, job.From), "Check the pod's log to see what main() is waiting for"
	observed := c.Observed.Cluster(v.Cluster)
	if blocker := observed.Blocker; blocker != "" {
		waiting.Reason += ": " + blocker
	}
	unrecorded := gate.AwaitWritableLastState(c)
	switch flink, outcome := inspect.Flink(c, v), c.KeepOutcome(submit); {
	case unrecorded != nil:
		return unrecorded
	case v.Cluster.Launch == model.LaunchAsApplication:
		if (flink == nil || v.Launcher.Process != "") && !inspect.JobManagerReplaced(c, v) {
			submit.Action, submit.Process, submit.Launcher, submit.Slots = model.Start, job.JobManager, v.Launcher, v.WarmUpSlots()
			c.Do(submit)
		}
		if v.Launcher.Process == "" {
			waiting.Poll = engine.PollEverySecond
		}
	case v.Cluster.Launch == model.LaunchBySubmitter:
		if obstacle := runSubmitter(c, v, submit); obstacle != "" {
			waiting.Reason, remedy = waiting.Reason+": "+obstacle, "Correct the spec or remove the cause: "+obstacle
		}
	case outcome.Refused:
		refuse(c, job, outcome.Error)
	case flink != nil && flink.Process == job.JobManager && flink.Job(job.ID) == nil && !inspect.SessionCluster(c, v).Draining:
		c.Do(submit)
	}
	if job.Refusal != "" {
		return engine.WaitBriefly("job %s was refused", job.ID)
	}
	if inspect.JobManagerPending(c, v) {
		return clusters.NotReady(c, v.Cluster, job.LaunchedAt, cmp.Or(observed.Blocker, "its JobManager has not started yet"))
	}
	since := job.LaunchedAt
	if v.Cluster.Launch == model.LaunchAsApplication && !inspect.JobManagerReplaced(c, v) {
		since = engine.Latest(since, observed.JobManager.NewestStart)
	}
	if c.Elapsed(since, c.Spec().Timing.Progress) {
		return engine.Stall(model.StallJobNotRunning,
			fmt.Sprintf("job %s was submitted, but Flink did not start it within %s", job.ID, c.Spec().Timing.Progress), remedy)
	}
	return waiting
}

func refuse(c *engine.Context, job *model.Job, cause string) {
	job.Refusal = cause
	c.Warn(engine.ReasonJobSubmissionFailed, "job %s was refused: %s", job.ID, cause)
}

// assignJobManager is done when the cluster is ready, and the state records which JobManager will receive the job.
// From then on the job counts as launched.
func assignJobManager(c *engine.Context, v *model.Version) *engine.Result {
	// A restore request may have been made or withdrawn since the job was queued.
	d, pending := gate.ChooseRelaunch(c, v)
	if pending != nil {
		return pending
	}
	if d.Job != v.Job && d.Basis != v.Job.Basis || d.From.Path != v.Job.From.Path || d.Basis == model.Requested && d.From != v.Job.From {
		gate.QueueJob(c, v, d)
	}
	job := v.Job
	if pending := clusters.AwaitReady(c, v); pending != nil {
		return pending
	}
	if pending := gate.AwaitWritableLastState(c); pending != nil {
		return pending
	}
	if !c.Due(v.Relaunch) {
		return engine.Wait("revision %s did not start (%s); trying again shortly", v.Revision, v.Relaunch.Cause)
	}

	switch unmanaged := inspect.UnmanagedJobs(c, v); len(unmanaged) {
	case 0:
	case 1:
		job.ID = unmanaged[0]
		c.Warn(engine.ReasonJobAdopted, "cluster %s already runs job %s, so Sluice adopts it instead of submitting a job", v.Cluster.ID, job.ID)
	default:
		return engine.Stall(model.StallUnknownJob,
			fmt.Sprintf("cluster %s runs jobs that Sluice did not start: %s", v.Cluster.ID, strings.Join(unmanaged, ", ")),
			"Cancel them, or all but the one to adopt")
	}
	if v == c.State.Target || v.Revision == c.Spec().Revision {
		v.AllowUnclaimed = c.Spec().Restore.AllowUnclaimed
	}
	gate.WarnOfLoss(c, cmp.Or(job.Loss, d.Loss), job.Basis, job.From)
	// This job may have been queued before the replaced job was tried, but it has to count as the later of the two.
	if replaced := c.State.Replaced; replaced != nil && replaced.Job.Attempt >= job.Attempt {
		job.Attempt = c.NextAttempt()
	}
	if v.Overrides() != "" {
		job.Sizing.Overrides = model.OverridesUnchecked
	}
	switch job.LaunchedAt = c.Now; {
	case v.Launcher.Process != "":
		job.ID, job.JobManager = v.Launcher.JobID, v.Launcher.Process
	case v.Cluster.Launch == model.LaunchAsApplication:
		job.JobManager = inspect.ApplicationProcess(c, v)
	default:
		job.JobManager = inspect.Flink(c, v).Process
	}
	return nil
}

// awaitTasks is done when all tasks of the version's job have run, or the job has ended.
func awaitTasks(c *engine.Context, v *model.Version) *engine.Result {
	job := v.Job
	if job.Ran || job.End != "" {
		return nil
	}
	if timeout := inspect.TasksTimeout(c, job); c.Elapsed(engine.Latest(job.LaunchedAt, job.StartedAt), timeout) {
		return engine.Stall(model.StallJobNotRunning,
			fmt.Sprintf("the tasks of job %s did not all run within %s: %s", job.ID, timeout, inspect.WhyNotRunning(c, v)),
			"Correct the spec or remove the cause; Sluice keeps waiting")
	}
	waiting := engine.Wait("%s", strings.TrimSuffix("waiting for the tasks of job "+job.ID+" to run: "+c.Observed.Cluster(v.Cluster).Blocker, ": "))
	if v.Cluster.Native && v.Counters.TaskManagers == 0 {
		waiting.Poll = engine.PollEverySecond
	}
	return waiting
}
