package application_test

import (
	"testing"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

func TestRollingBackJob(t *testing.T) {
	newer := model.RestorePoint{Kind: model.FromCheckpoint, Path: "s3://c/new-job/chk-12", Number: 12, At: scenario.Now}
	failing := func(from scenario.Builder) scenario.Builder {
		return func(phase model.Phase) *scenario.Scene {
			s := from(phase)
			scenario.Declined(s)
			return s
		}
	}
	cancelled := func(left model.RestorePoint) func(*scenario.Scene) {
		return func(s *scenario.Scene) {
			s.EndJob(s.Target(), model.JobCanceled, model.EndStopped)
			s.Job(s.Target()).Checkpoints.Latest = left
		}
	}
	resumes := "Submit old, DeleteCluster new, ApplyService old"
	scenario.Run(t, model.RollingBackJob, []scenario.Row{
		{Name: "the new job is fenced first", Scene: failing(scenario.Stabilizing), Does: "Cancel new-job"},
		{
			Name: "a submission that may still be in flight is fenced by its pods", Scene: failing(scenario.HandedOver),
			Given: func(s *scenario.Scene) { s.Target().Job.JobManager = "new-jm" },
			Does:  "DeleteCluster new",
		},
		{
			Name: "F18 the old version resumes from its savepoint", Scene: failing(scenario.Stabilizing), Given: cancelled(scenario.Empty),
			From: &scenario.Savepoint8, Does: resumes, Shows: scenario.Status{Deploying: scenario.None},
		},
		{
			Name: "the old version resumes from what the new one committed", Scene: failing(scenario.Stabilizing), Given: cancelled(newer),
			From: &newer, Does: resumes, Informs: []string{engine.ReasonRestoringCheckpoint}, Shows: scenario.Status{Deploying: scenario.None},
		},
		{
			Name: "S18: the old version ignores state that the new one has added", Scene: failing(scenario.Stabilizing),
			Given: cancelled(newer),
			Does:  resumes, With: func(e model.Effect) bool { return e.Action == model.Submit && e.AllowUnclaimed },
			Informs: []string{engine.ReasonRestoringCheckpoint},
		},
		{
			Name: "S19: the old version does not resume from a checkpoint that may lack what the new one did not claim", Scene: failing(scenario.Stabilizing),
			Given: func(s *scenario.Scene) { cancelled(newer)(s); s.Target().AllowUnclaimed = true },
			Stall: model.StallStateNotFound, Does: "DeleteCluster new, ApplyService old", Warns: []string{engine.ReasonRollbackFailed},
			Quotes: []string{scenario.Savepoint8.Path},
		},
		{
			Name: "the new job is stopped with a savepoint if cancelling would delete its checkpoint", Scene: failing(scenario.Stabilizing),
			Given: func(s *scenario.Scene) {
				s.Job(s.Target()).Checkpoints.Latest, s.Target().Job.Checkpointing.KeptOnCancel = newer, false
			},
			Does: "Stop new-job",
		},
		{
			Name: "old code that cannot read the new job's state stalls", Scene: failing(scenario.Steady),
			Given: func(s *scenario.Scene) {
				scenario.Edited(s)
				scenario.Declined(s)
				s.Current().Job, s.Cluster(s.Current()).Flink.Jobs = &model.Job{ID: "next", From: newer}, nil
				s.Current().Relaunch = model.Try{Failures: model.MaxTries, Cause: "cannot map state", At: scenario.Now}
			},
			Stall: model.StallJobNotRunning, Warns: []string{engine.ReasonRollbackFailed}, Quotes: []string{"cannot map state", "it was bad"},
		},
		{
			Name: "the rollback ends when the old job is running", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { scenario.Edited(s); scenario.Declined(s) },
			Next:  model.DeployFailed, Informs: []string{engine.ReasonRollbackSucceeded},
		},
		{
			Name: "a rollback that ends after a revert leaves no failure in the status", Scene: scenario.Vary(scenario.Steady, scenario.Edited, scenario.Declined),
			Given: func(s *scenario.Scene) {
				s.Spec.Revision, s.Spec.InPlaceHash = s.Current().Revision, s.Current().InPlaceHash
			},
			Next: model.Running, Ready: true, Informs: []string{engine.ReasonRollbackSucceeded, engine.ReasonJobRunning}, Shows: scenario.Status{Declined: scenario.None},
		},
		{
			Name: "a blue/green rollback only removes the new version", Scene: failing(scenario.DualRunning), Given: cancelled(newer),
			Next: model.DeployFailed, Does: "DeleteCluster new, DeleteService", Informs: []string{engine.ReasonRollbackSucceeded},
		},
	})
}
