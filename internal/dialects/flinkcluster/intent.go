package flinkcluster

import (
	"fmt"
	"time"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/model"
)

// ControlAnnotation carries a user's command, until Sluice has dealt with it.
const ControlAnnotation = "flinkclusters.flinkoperator.k8s.io/user-control"

// Its values.
const (
	ControlSavepoint = "savepoint"
	ControlCancel    = "job-cancel"
)

const (
	fromSavepointField = "spec.job.fromSavepoint"
	maxStateAgeField   = "spec.job.maxStateAgeToRestoreSeconds"
)

var fields = model.Fields{
	Job:                "spec.job",
	Flink:              "the Flink of spec.flinkVersion or spec.image.name",
	RestoreFrom:        fromSavepointField,
	Redeploy:           fromSavepointField,
	MaxCheckpointAge:   maxStateAgeField,
	SavepointOnly:      "an unset " + maxStateAgeField,
	Fallback:           maxStateAgeField,
	SavepointFolder:    "spec.job.savepointsDir",
	AllowEmpty:         dialects.AllowEmptyKey + " in " + propertiesField,
	AwaitUnmanagedJobs: dialects.AwaitJobsKey + " in " + propertiesField,
}

var cleanupActions = map[CleanupAction]model.CleanUpAction{
	KeepCluster: model.KeepCluster, DeleteTaskManager: model.RemoveTaskManagers, DeleteCluster: model.RemoveEverything,
}

func (c *cluster) intent(timing model.Timing) model.Intent {
	timing.StatisticsLag = c.flink.StatisticsLag(timing.StatisticsLag)
	intent := model.Intent{
		Size: model.Size{TaskManagers: c.taskManagers()}, HighAvailability: c.flink.HighAvailability(),
		Rollout: model.Replace, Preflight: model.PreflightNone, Inventory: true,
		PreflightPod: c.directives.PreflightPod(c.Job != nil), AdaptiveScheduler: c.flink.AdaptiveScheduler(),
		Policy: model.Policy{OnDelete: model.DeleteWithCancel, NoRollback: !c.directives.Rollback, BakeTime: c.directives.BakeTime},
		Timing: timing, Fields: fields, NeedsAdoption: dialects.NeedsAdoption[Status](c.owner),
	}
	intent.Revision, intent.InPlaceHash, intent.TemplateHash = c.digests()
	if intent.Scaling = model.ScaleSpares; c.Job == nil || c.flink.Reactive() {
		intent.Scaling = model.ScaleReactively
	}
	if c.Job == nil {
		intent.Machine = model.SessionMachine
		intent.Session = model.SessionPolicy{AwaitUnmanagedJobs: !c.directives.AbandonJobs, DeleteRegardless: true}
		return intent
	}

	c.addJob(&intent, c.Job)
	autoscaler := dialects.Autoscaler{Keys: c.autoscalerKeys, Field: propertiesField, Timing: timing, Flink: c.version, Layout: c.layoutOf}
	if c.TaskManager.HorizontalPodAutoscaler == nil {
		autoscaler.Pool.AddedBy = model.BySluice
	}
	intent.Autoscaler = autoscaler.Read(c.f)
	return intent
}

// protectState is for a refused manifest. A default that stands in for an unreadable value must not cost anybody state.
func protectState(intent *model.Intent) {
	if intent.Machine == model.SessionMachine {
		intent.Session.AwaitUnmanagedJobs = true
		return
	}
	restore := &intent.Restore
	restore.Mode, restore.Fallback, restore.OlderSavepoint = model.UpgradeBySavepoint, model.FallbackNever, false
	restore.NoSavepoints, restore.NoStorage, restore.AllowEmpty, restore.AllowUnclaimed = false, false, false, false
	intent.CleanUp = model.CleanUp{Finished: model.KeepCluster, Failed: model.KeepCluster, Cancelled: model.KeepCluster, AfterSuspension: true}
}

func (c *cluster) addJob(intent *model.Intent, job *JobSpec) {
	if c.applicationMode() {
		intent.Launch = model.LaunchAsApplication
	} else if c.hasSubmitter() {
		intent.Launch = model.LaunchBySubmitter
	}
	intent.Adaptive = c.flink.Adaptive(c.version)
	if c.overlaps() {
		c.directives.Overlap(intent)
	}
	intent.Parallelism, intent.Suspend = *job.Parallelism, c.suspended()
	intent.Nonces.Redeploy, intent.Flink = job.FromSavepoint, c.version.String()
	intent.Recovery.RestartFailed = job.RestartPolicy == FromSavepointOnFailure

	maxAge := job.MaxStateAgeToRestoreSeconds
	intent.Restore = model.RestorePolicy{
		From: job.FromSavepoint, FromNeedsNonce: true, RetrySavepoint: true,
		OlderSavepoint: c.explicitMaxAge || intent.Recovery.RestartFailed,
		NoSavepoints:   job.SavepointsDir == "",
		NoStorage:      job.SavepointsDir == "" && !c.flink.NamesStorage(),
		OnRecreate:     c.directives.Recreate,
		AllowEmpty:     c.directives.AllowEmpty,
		AllowUnclaimed: job.AllowNonRestoredState,
	}
	if job.skipsSavepoint() && !c.suspended() {
		intent.Restore.Mode = model.UpgradeByLastState
	}
	if c.explicitMaxAge || job.skipsSavepoint() {
		intent.Restore.Fallback = model.FallbackAlways
	} else if maxAge == nil {
		intent.Restore.Fallback = model.FallbackNever
	}
	if maxAge != nil {
		// To the engine, zero is no limit.
		intent.Restore.MaxCheckpointAge = max(seconds(*maxAge), time.Nanosecond)
	}

	policy := job.CleanupPolicy
	intent.CleanUp = model.CleanUp{
		Finished: cleanupActions[policy.AfterJobSucceeds], Failed: cleanupActions[policy.AfterJobFails], Cancelled: cleanupActions[policy.AfterJobCancelled],
		AfterSuspension: true,
	}
	intent.StateBackend = c.flink.StateBackend()
	intent.Snapshots = model.SnapshotPolicy{
		NativeForUpgrades: job.SavepointFormatType == "" && dialects.MayUpgradeNatively(c.flink, c.version),
		Record:            model.InStatus, MaxCount: 3, Native: job.SavepointFormatType == Native || c.flink.NativeSavepointsOnly(),
		Savepoints: model.Schedule{Every: seconds(job.AutoSavepointSeconds), Grace: time.Minute},
	}
	if job.SavepointGeneration > 0 {
		intent.Snapshots.Savepoints.Nonce = number(job.SavepointGeneration)
	}
}

func seconds(count int32) time.Duration { return time.Duration(max(count, 0)) * time.Second }

func (c *cluster) suspended() bool {
	return c.Job != nil && (c.Job.CancelRequested || c.directives.Suspend)
}

func (job *JobSpec) skipsSavepoint() bool {
	off := func(flag *bool) bool { return flag != nil && !*flag }
	return off(job.TakeSavepointOnUpdate) || off(job.TakeSavepointOnUpgrade)
}

func (c *cluster) request() model.Request {
	word := c.owner.Annotations[ControlAnnotation]
	refuse := func(why string) model.Request {
		return model.Request{Command: model.Command(fmt.Sprintf("%.63s", word)), Refusal: why}
	}
	switch {
	case word == "":
		return model.Request{}
	case word != ControlSavepoint && word != ControlCancel:
		return refuse("the control must be " + ControlSavepoint + " or " + ControlCancel)
	case c.Job == nil:
		return refuse("a session cluster has no job of its own")
	case word == ControlCancel:
		return model.Request{Command: model.CancelCommand}
	// The job that runs may have a folder that a bad manifest has lost.
	case c.Job.SavepointsDir == "" && len(c.f.Problems) == 0:
		return refuse("a savepoint needs spec.job.savepointsDir")
	default:
		return model.Request{Command: model.SavepointCommand}
	}
}
