package application

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/preflight"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/functions/internal/snapshots"
	"github.com/sluice-operator/sluice/internal/model"
)

const (
	// triedCheckpoints is how many checkpoints Flink may delete before the preflight can restore them. After that the preflight uses a savepoint.
	triedCheckpoints = 2
	// successorWait is how long the preflight waits for a new checkpoint after the last one was deleted.
	successorWait = 30 * time.Second
	// schedulerWait is how long a job may stay in the status CREATED before Sluice concludes that it is waiting for slots.
	schedulerWait = 2 * time.Second
)

// needsRestorePreflight reports whether the target has to restore the old job's state on its new cluster before the old job stops.
func needsRestorePreflight(c *engine.Context) bool {
	old, cluster := c.State.Current, c.State.Target.Cluster
	return c.Spec().Preflight == model.PreflightRestore && old != nil && old.Job.Live() && !cluster.OnSessionCluster() && cluster.Launch == model.LaunchByREST
}

// restorePreflight restores the old job's state on the target's JobManager, while that has no TaskManagers.
// They start only once Flink lists the preflight job as ended.
// Flink then rejects the job's id, so a late repeat of the submission cannot start the job.
func restorePreflight(c *engine.Context, target *model.Version) engine.Result {
	check := &target.Preflight
	if check.ID == "" && (c.Spec().Preflight != model.PreflightRestore || check.Answered()) {
		return endPreflight(target)
	}
	if pending := clusters.AwaitReady(c, target); pending != nil {
		return rollout.FailIfStalled(c, pending)
	}
	flink := inspect.Flink(c, target)
	if check.ID == "" {
		if pending := beginPreflightJob(c, target); pending != nil {
			return *pending
		}
	}
	// A job whose status has changed since the last step is not late, even if Sluice is.
	job := flink.Job(check.ID)
	if (job == nil || job.Status == check.Status) && c.Elapsed(engine.Latest(check.At, check.Since), c.Spec().Timing.Progress) {
		return rollout.Fail(c, "its preflight did not end within %s", c.Spec().Timing.Progress)
	}

	submit := model.Effect{
		Action: model.SubmitPreflightJob, Cluster: target.Cluster, Revision: target.Revision,
		JobID: check.ID, Path: check.From.Path, AllowUnclaimed: c.Spec().Restore.AllowUnclaimed, NoClaim: true,
	}
	switch outcome := c.KeepOutcome(submit); {
	case job != nil:
		return followPreflightJob(c, target, job, outcome.Error)
	case flink.Process != check.Process && check.Losses+1 >= model.MaxTries:
		return rollout.Fail(c, "its JobManager is lost in every preflight")
	case flink.Process != check.Process:
		// The new JobManager would accept the job if a submission to the previous one were still in flight.
		clusters.Retire(c, target.Cluster)
		*check = model.RestorePreflight{Pending: true, Losses: check.Losses + 1}
		return *engine.Wait("the JobManager of revision %s was lost in its preflight", target.Revision)
	case engine.FailedForGood(outcome):
		return rollout.Fail(c, "%s", outcome.Error)
	}
	c.Do(submit)
	return *engine.Wait("restoring revision %s from %s, with no TaskManagers", target.Revision, check.From)
}

// beginPreflightJob is done when the preflight has a job id, and a restore point to try.
func beginPreflightJob(c *engine.Context, target *model.Version) *engine.Result {
	check, from := &target.Preflight, preflight.Restores(c)
	switch gone := check.Failures > 0 && from.Path == check.From.Path; {
	case gone && check.Failures < triedCheckpoints && !c.Elapsed(check.At, successorWait):
		return engine.Wait("%s is gone; waiting for the next checkpoint", check.From)
	case gone, check.Failures >= triedCheckpoints:
		if pending := savepointForPreflight(c, target); pending != nil {
			return pending
		}
		old := c.State.Current
		from = old.Job.Savepoint.Taken
		// The handover must take a newer savepoint.
		snapshots.ForgetSavepoint(old)
	}
	c.BeginTry(&check.Try)
	check.From, check.Process, check.Status = from, inspect.Flink(c, target).Process, ""
	return nil
}

// savepointForPreflight is done when the old job has taken a savepoint without stopping. The savepoint gets one try.
func savepointForPreflight(c *engine.Context, target *model.Version) *engine.Result {
	old, check := c.State.Current, &target.Preflight
	if inspect.Job(c, old) != inspect.Running || old.Job.Savepoint.Failures > 0 || old.Job.StopAsked ||
		c.Elapsed(check.At, c.Spec().Timing.Progress) {
		snapshots.ForgetSavepoint(old)
		leaveUnchecked(c, target, check.From.String()+" was gone before it could be restored, and the old job could not take a savepoint")
		return engine.WaitBriefly("continuing without the preflight")
	}
	if snapshots.Savepoint(c, old, false) == nil {
		return nil
	}
	return engine.Wait("checkpoints are gone before they can be restored, so job %s takes a savepoint for the preflight", old.Job.ID)
}

// followPreflightJob reads the preflight's result from the status of its job, and then cancels the job.
func followPreflightJob(c *engine.Context, target *model.Version, job *model.ObservedJob, refusal string) engine.Result {
	check := &target.Preflight
	if job.Status != check.Status {
		check.Status, check.Since = job.Status, c.Now
	}
	switch {
	case check.Answered(), job.Status == model.JobInitializing:
	case job.Status == model.JobFailed:
		if len(job.Failures) > 0 {
			refusal = cmp.Or(refusal, job.Failures[0].Cause)
		}
		return handleFailedPreflightJob(c, target, refusal)
	case job.Status.Terminal():
		leaveUnchecked(c, target, "its job was ended from outside")
	case job.Status == model.JobCreated:
		if c.WaitOut(check.Since, schedulerWait) {
			leaveUnchecked(c, target, "the adaptive scheduler restores nothing until it has slots")
		}
	case check.From.Path == "" && !inspect.Stateless(c, c.State.Current):
		leaveUnchecked(c, target, "the old job has no checkpoint in the storage")
	default:
		check.Passed = true
	}

	switch {
	case !check.Answered():
		return *engine.Wait("restoring revision %s from %s, with no TaskManagers", target.Revision, check.From)
	case !job.Status.Terminal():
		c.Do(model.Effect{Action: model.Cancel, Cluster: target.Cluster, JobID: check.ID})
	case endIsFinal(c, target):
		return endPreflight(target)
	}
	return *engine.WaitBriefly("ending preflight job %s", check.ID)
}

// endIsFinal reports whether the preflight job can no longer be recovered.
// Under HA, Flink lists a job as ended a moment before it records that.
func endIsFinal(c *engine.Context, target *model.Version) bool {
	return !target.Cluster.HighAvailability || c.Elapsed(target.Preflight.Since, time.Second)
}

func handleFailedPreflightJob(c *engine.Context, target *model.Version, cause string) engine.Result {
	check := &target.Preflight
	// Only a checkpoint is followed by a newer one. Requested state and the preflight's own savepoint are not.
	replaceable := check.From.Exists() && (c.State.Restore == nil || !check.From.Requested()) && check.Failures < triedCheckpoints
	switch {
	case cause != "" && (!replaceable || !vanished(cause)):
		return rollout.Fail(c, "%s", cause)
	case cause == "" || !endIsFinal(c, target):
		return *engine.WaitBriefly("preflight job %s has failed", check.ID)
	}
	c.CountFailure(&check.Try, cause)
	return *engine.WaitBriefly("%s is gone; waiting for the next checkpoint", check.From)
}

// vanished reports whether a restore has failed because its files are missing.
func vanished(cause string) bool {
	return slices.ContainsFunc(model.FileNotFound, func(words string) bool { return strings.Contains(cause, words) })
}

func leaveUnchecked(c *engine.Context, target *model.Version, why string) {
	target.Preflight.Unchecked = why
	c.Warn(engine.ReasonPreflight, "%s", target.UncheckedWarning())
}

func endPreflight(target *model.Version) engine.Result {
	check := target.Preflight
	target.Preflight = model.RestorePreflight{Passed: check.Passed, Unchecked: check.Unchecked}
	if check.Passed {
		return engine.Move(model.ClusterStarting, engine.ReasonPreflight, "revision %s can start from %s; starting its TaskManagers", target.Revision, check.From)
	}
	return engine.Move(model.ClusterStarting, engine.ReasonCreatingCluster, "starting the TaskManagers of revision %s", target.Revision)
}
