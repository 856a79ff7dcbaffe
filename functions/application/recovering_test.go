package application_test

import (
	"testing"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

func TestRecoveringFromAFailedSavepoint(t *testing.T) {
	cancelled := scenario.Vary(scenario.Upgrading, func(s *scenario.Scene) { s.Current().Job.CancelledAt = scenario.Now })
	scenario.Run(t, model.Recovering, []scenario.Row{
		{Name: "a job that was given up on is cancelled", Scene: cancelled, Does: "Cancel old-job"},
		{Name: "a job that has come to run after all is not cancelled", Scene: scenario.Upgrading, Next: model.Updating, Does: "DeleteCluster new"},
		{
			Name: "statistics that could be from a cache are not trusted", Scene: scenario.Upgrading,
			Given: func(s *scenario.Scene) {
				s.EndJob(s.Current(), model.JobCanceled, model.EndStopped)
				s.Current().Job.EndedAt = scenario.Now
			},
			Then: []scenario.Step{{
				After: 3 * time.Second, Given: func(s *scenario.Scene) { s.Job(s.Current()).Checkpoints.Latest = scenario.Checkpoint9 },
				Next: model.SubmittingJob, From: &scenario.Checkpoint9, Does: "Submit new, ApplyService new",
				Informs: []string{engine.ReasonRestoringCheckpoint},
			}},
		},
		{
			Name: "the new job starts from the last checkpoint that the old one completed", Scene: scenario.Upgrading,
			Given: func(s *scenario.Scene) {
				s.EndJob(s.Current(), model.JobCanceled, model.EndStopped)
				s.Job(s.Current()).Checkpoints.Latest = scenario.Checkpoint9
			},
			Next: model.SubmittingJob, From: &scenario.Checkpoint9, Does: "Submit new, ApplyService new", Informs: []string{engine.ReasonRestoringCheckpoint},
		},
	})
}

func TestRecoveringFromALostJobManager(t *testing.T) {
	found := func(answer model.ObservedSearch, failures int) func(*scenario.Scene) {
		return func(s *scenario.Scene) {
			s.AnswerSearch(s.Current(), answer)
			s.Current().Job.Search.Failures = failures
		}
	}
	resumes := "DeleteSearchPod, ApplyCluster old, ApplyService old"
	scenario.Run(t, model.Recovering, []scenario.Row{
		{
			Name: "the pods go first, as the job's tasks may live on", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { s.ReplaceJobManager(s.Current()) },
			Does:  "DeleteCluster old",
		},
		{
			Name: "pods that stay are a stall", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) {
				s.Current().Cluster.Retired, s.Current().Cluster.Since = true, scenario.Ago(time.Hour)
				s.State.Retired = []model.Cluster{s.Current().Cluster}
			},
			Stall: model.StallPodsRemain, Does: "DeleteCluster old",
		},
		{
			Name: "the storage is searched once the pods are gone", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { s.RemoveCluster(s.Current()) },
			Does:  "SearchStorage old-job",
		},
		{
			Name: "F23 the job resumes from a checkpoint that Sluice never saw", Scene: scenario.Steady,
			Given: found(model.ObservedSearch{Found: []model.Stored{{RestorePoint: scenario.Checkpoint9}}}, 0),
			From:  &scenario.Checkpoint9, Does: resumes, Informs: []string{engine.ReasonRestoringCheckpoint, engine.ReasonCreatingCluster},
		},
		{
			Name: "the job resumes from a savepoint whose path was never reported", Scene: scenario.Steady,
			Given: found(model.ObservedSearch{Found: []model.Stored{{RestorePoint: scenario.Savepoint8, Stopped: new(true)}}}, 0),
			From:  &scenario.Savepoint8, Does: resumes, Informs: []string{engine.ReasonCreatingCluster}, Warns: []string{engine.ReasonNoCheckpoint},
		},
		{
			Name: "a job that never had a checkpoint starts as before, with a warning", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) {
				found(model.ObservedSearch{End: model.JobRunning}, 0)(s)
				s.Current().Job.Counters.Checkpoint = scenario.Empty
			},
			From: &scenario.Empty, Does: resumes, Informs: []string{engine.ReasonCreatingCluster}, Warns: []string{engine.ReasonNoCheckpoint},
		},
		{
			Name: "a job whose checkpoints are gone may have finished", Scene: scenario.Steady,
			Given: found(model.ObservedSearch{Folders: []string{"s3://checkpoints"}}, 0), Does: "DeleteSearchPod",
			Then: []scenario.Step{{Does: "SearchStorage old-job, DeleteSearchPod", With: func(e model.Effect) bool { return e.FindEnd }}},
		},
		{
			Name: "F04 a search that finds nothing never starts the job empty", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) {
				found(model.ObservedSearch{Folders: []string{"s3://checkpoints"}}, 2)(s)
				s.Current().Job.CheckpointsGone = true
			},
			Stall: model.StallStateNotFound, Does: "DeleteSearchPod", Quotes: []string{"s3://checkpoints"},
		},
		{
			Name: "a search that fails never starts the job empty", Scene: scenario.Steady,
			Given: found(model.ObservedSearch{Problem: "access denied"}, 2),
			Stall: model.StallStateNotFound, Does: "DeleteSearchPod", Quotes: []string{"access denied"},
		},
		{
			Name: "a search that fails starts the job empty if the manifest allows that", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) {
				found(model.ObservedSearch{Problem: "access denied"}, 2)(s)
				s.Spec.Restore.AllowEmpty = true
			},
			From: &scenario.Empty, Does: resumes, Informs: []string{engine.ReasonCreatingCluster},
		},
		{
			Name: "a new restore path ends the stall", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) {
				found(model.ObservedSearch{Problem: "access denied"}, 3)(s)
				s.State.Stall, s.Spec.Restore.From = model.StallStateNotFound, scenario.Requested.Path
			},
			From: &scenario.Requested, Does: resumes, Informs: []string{engine.ReasonCreatingCluster},
		},
		{
			Name: "F07 a restore path that was left in the manifest does not end the stall", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) {
				found(model.ObservedSearch{Problem: "access denied"}, 3)(s)
				s.State.Stall, s.Spec.Restore.From, s.State.RestoreFrom = model.StallStateNotFound, scenario.Requested.Path, scenario.Requested.Path
			},
			Stall: model.StallStateNotFound, Does: "DeleteSearchPod",
		},
		{
			Name: "a new revision begins a rollout", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { s.ReplaceJobManager(s.Current()); scenario.Edited(s) },
			Next:  model.Updating,
		},
		{
			Name: "the recovery ends when the job is running", Scene: scenario.Steady,
			Next: model.Running, Ready: true, Informs: []string{engine.ReasonJobRunning},
		},
	})
}

func TestACancellationEndsWithoutTheState(t *testing.T) {
	scenario.Run(t, model.Recovering, []scenario.Row{{
		Name: "the job is suspended, and its state is searched for when it is resumed", Scene: scenario.Vary(scenario.Steady, scenario.WithCleanUp),
		Given: func(s *scenario.Scene) {
			s.RemoveCluster(s.Current())
			job := s.Current().Job
			job.End, job.EndedAt, job.Search = model.EndLost, scenario.Ago(time.Hour), model.Try{Failures: model.MaxTries, Cause: "nothing", At: scenario.Now}
			s.Spec.Suspend, s.State.Target = true, &model.Version{Suspend: true, Cluster: model.Cluster{Retired: true}}
		},
		Next: model.Suspended, Ready: true, Does: "DeleteService",
		Then: []scenario.Step{
			{After: time.Hour, Given: func(s *scenario.Scene) { s.Spec.Suspend, s.Observed.StableServices = false, nil }, Next: model.Updating},
			{Next: model.Recovering},
			{Stall: model.StallStateNotFound, Does: "SearchStorage old-job"},
		},
	}})
}

func TestTheSearchBeginsWhileTheClusterIsRemoved(t *testing.T) {
	lost := scenario.Vary(scenario.Steady, overlappingApplication, func(s *scenario.Scene) {
		seen := s.Cluster(s.Current())
		seen.Processes, seen.EndedProcesses, seen.Flink = nil, seen.Processes, nil
	})
	scenario.Run(t, model.Recovering, []scenario.Row{
		{Name: "once the JobManager has ended", Scene: lost, Does: "SearchStorage old-job, DeleteCluster old"},
		{
			Name: "not if its pod has only vanished, as it may still complete a checkpoint", Scene: lost, Does: "DeleteCluster old",
			Given: func(s *scenario.Scene) { s.Cluster(s.Current()).EndedProcesses = nil },
		},
		{
			Name: "not if another JobManager may have recovered the job", Scene: lost, Does: "DeleteCluster old",
			Given: func(s *scenario.Scene) {
				s.Current().Cluster.HighAvailability, s.Current().Cluster.Retired = true, true
				s.State.Retired = []model.Cluster{s.Current().Cluster}
			},
		},
	})
}
