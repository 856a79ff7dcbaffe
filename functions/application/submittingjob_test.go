package application_test

import (
	"testing"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

func TestSubmittingJob(t *testing.T) {
	sent := func(s *scenario.Scene) {
		s.Target().Job.JobManager, s.Target().Job.LaunchedAt = "new-jm", scenario.Ago(time.Second)
	}
	answer := func(outcome model.Outcome) func(*scenario.Scene) {
		return func(s *scenario.Scene) {
			sent(s)
			s.Answer(model.Effect{Action: model.Submit, Cluster: s.Target().Cluster, JobID: "new-job"}, outcome)
		}
	}
	unmanaged := func(ids ...string) func(*scenario.Scene) {
		return func(s *scenario.Scene) {
			for _, id := range ids {
				flink := s.Cluster(s.Target()).Flink
				flink.Jobs = append(flink.Jobs, model.ObservedJob{ID: id, Status: model.JobRunning})
			}
		}
	}
	steadyFor := func(duration time.Duration) func(*scenario.Scene) {
		return func(s *scenario.Scene) { s.Target().Job.StableSince = scenario.Ago(duration) }
	}
	scenario.Run(t, model.SubmittingJob, []scenario.Row{
		{
			Name: "the JobManager is on record before it gets the job", Scene: scenario.HandedOver,
			Does: "Submit new-job",
			Then: []scenario.Step{{Given: func(s *scenario.Scene) { s.ReplaceJobManager(s.Target()) }, Does: "DeleteCluster new"}},
		},
		{
			Name: "F09 a timeout is sent again under the same id", Scene: scenario.HandedOver,
			Given: answer(model.Outcome{Error: "timeout", Failures: 1}),
			Does:  "Submit new-job",
		},
		{
			Name: "a job is never sent again to another JobManager", Scene: scenario.HandedOver,
			Given: func(s *scenario.Scene) { sent(s); s.ReplaceJobManager(s.Target()) },
			Does:  "DeleteCluster new",
		},
		{
			Name: "a refusal is remembered for the next step", Scene: scenario.HandedOver,
			Given: answer(model.Outcome{Error: "cannot map state", Refused: true}),
			Warns: []string{engine.ReasonJobSubmissionFailed},
			Then: []scenario.Step{{
				Given: func(s *scenario.Scene) { s.State.Outcomes = nil },
				Next:  model.RollingBackJob, Warns: []string{engine.ReasonRollingBack}, Quotes: []string{"cannot map state"},
			}},
		},
		{
			Name: "a refused job is rolled back", Scene: scenario.HandedOver,
			Given: func(s *scenario.Scene) { sent(s); s.Target().Job.Refusal = "cannot map state" },
			Next:  model.RollingBackJob, Warns: []string{engine.ReasonRollingBack}, Quotes: []string{"cannot map state"},
		},
		{
			Name: "the failure of a version says why the preflight had not checked it", Scene: scenario.HandedOver,
			Given: func(s *scenario.Scene) {
				sent(s)
				s.Target().Job.Refusal, s.Target().PreflightPod.Unchecked = "no such class", "exceeded quota: pods"
			},
			Next: model.RollingBackJob, Warns: []string{engine.ReasonRollingBack}, Quotes: []string{"no such class", "had not fully checked it: exceeded quota: pods"},
		},
		{
			Name: "one unmanaged job that is already there is adopted", Scene: scenario.HandedOver, Given: unmanaged("theirs"),
			Warns: []string{engine.ReasonJobAdopted}, Shows: scenario.Status{Job: "theirs"},
		},
		{
			Name: "two unmanaged jobs are reported, and nothing is submitted", Scene: scenario.HandedOver, Given: unmanaged("a", "b"),
			Next: model.RollingBackJob, Does: "DeleteCluster new, ApplyService old", Warns: []string{engine.ReasonRollingBack}, Quotes: []string{"a, b"},
		},
		{
			Name: "a running job sits out its stability window", Scene: scenario.Stabilizing, Given: steadyFor(time.Second),
			Polls: scenario.Slowly, Quotes: []string{"15s"},
			Then: []scenario.Step{
				{After: 13 * time.Second},
				{After: time.Second, Given: scenario.Checkpointed, Next: model.Running, Ready: true, Does: "DeleteCluster old", Informs: []string{engine.ReasonJobRunning}},
			},
		},
		{
			Name: "the old cluster is removed after the stability window", Scene: scenario.Vary(scenario.Stabilizing, scenario.Checkpointed), Given: steadyFor(time.Minute),
			Next: model.Running, Ready: true, Does: "DeleteCluster old", Informs: []string{engine.ReasonJobRunning},
		},
		{
			Name: "a restart between two polls begins the window again", Scene: scenario.Stabilizing,
			Given: func(s *scenario.Scene) {
				steadyFor(time.Minute)(s)
				s.Job(s.Target()).ChangedAt = scenario.Ago(time.Second)
			},
			Then: []scenario.Step{
				{After: 14 * time.Second},
				{After: time.Second, Given: scenario.Checkpointed, Next: model.Running, Ready: true, Does: "DeleteCluster old", Informs: []string{engine.ReasonJobRunning}},
			},
		},
		{
			Name: "a restart loop rolls back", Scene: scenario.Stabilizing,
			Given: func(s *scenario.Scene) {
				s.Job(s.Target()).Failures = []model.Failure{{At: scenario.Now, Cause: "boom"}, {At: scenario.Ago(5 * time.Second)}, {At: scenario.Ago(10 * time.Second)}}
			},
			Next: model.RollingBackJob, Warns: []string{engine.ReasonRollingBack}, Quotes: []string{"boom"},
		},
		{
			Name: "a lost TaskManager that fails three regions is no restart loop", Scene: scenario.Stabilizing,
			Given: func(s *scenario.Scene) {
				s.Job(s.Target()).Failures = []model.Failure{{At: scenario.Now, Cause: "boom"}, {At: scenario.Ago(time.Second)}, {At: scenario.Ago(2 * time.Second)}}
			},
		},
		{
			Name: "F18 tasks that never all run roll back", Scene: scenario.Stabilizing,
			Given: func(s *scenario.Scene) {
				job, seen := s.Target().Job, s.Job(s.Target())
				job.Ran, job.LaunchedAt, seen.StartedAt, seen.Tasks = false, scenario.Ago(time.Hour), scenario.Ago(time.Hour), model.Tasks{Total: 2, Running: 1, Waiting: 1}
			},
			Next: model.RollingBackJob, Warns: []string{engine.ReasonRollingBack}, Quotes: []string{"new-job", "5m0s"},
		},
		{
			Name: "an abort rolls back", Scene: scenario.Stabilizing, Given: func(s *scenario.Scene) { s.Spec.Abort = true },
			Next: model.RollingBackJob, Warns: []string{engine.ReasonRollingBack},
		},
		{
			Name: "F25 a job that has finished when first seen goes through Running", Scene: scenario.HandedOver,
			Given: func(s *scenario.Scene) {
				sent(s)
				s.Cluster(s.Target()).Flink.Jobs = []model.ObservedJob{{ID: "new-job", Status: model.JobFinished}}
			},
			Next: model.Running, Does: "DeleteCluster old", Informs: []string{engine.ReasonJobSubmitted, engine.ReasonJobRunning},
		},
		{
			Name: "blue/green keeps both", Scene: scenario.Vary(scenario.DualRunning, scenario.Checkpointed), Given: steadyFor(time.Minute),
			Next: model.DualRunning, Ready: true, Informs: []string{engine.ReasonJobRunning},
		},
	})
}
