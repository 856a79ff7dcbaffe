package application_test

import (
	"testing"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

func TestRunning(t *testing.T) {
	scenario.Run(t, model.Running, []scenario.Row{
		{
			Name: "a healthy job is Ready", Scene: scenario.Steady,
			Ready: true, Quotes: []string{"old-job"}, Shows: scenario.Status{ClusterHealth: model.Healthy, JobHealth: model.Healthy},
		},
		{Name: "a new revision begins a rollout", Scene: scenario.Steady, Given: scenario.Edited, Next: model.Updating},
		{
			Name: "an invalid revision is reported, and the job is still watched", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { scenario.Edited(s); s.Spec.Invalid = "bad"; s.ReplaceJobManager(s.Current()) },
			Next:  model.Recovering, Warns: []string{engine.ReasonInvalidSpec, engine.ReasonRecovering}, Quotes: []string{"bad"},
			Shows: scenario.Status{Condition: "InvalidSpec"},
		},
		{
			Name: "F07 a new restore path does not rewind a running job", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { s.Spec.Restore.From = scenario.Requested.Path },
			Ready: true, Shows: scenario.Status{Requested: scenario.None},
			Then: []scenario.Step{
				{
					Given: func(s *scenario.Scene) { s.EndJob(s.Current(), model.JobCanceled, model.EndStopped) },
					Next:  model.Recovering, Warns: []string{engine.ReasonRecovering},
				},
				{From: &scenario.Checkpoint7, Does: "Submit old", Informs: []string{engine.ReasonRestoringCheckpoint}},
			},
		},
		{
			Name: "F24 a JobManager that does not answer has not lost its job", Scene: scenario.Steady,
			Given:  func(s *scenario.Scene) { s.Silence(s.Current(), 0) },
			Quotes: []string{scenario.Unreachable}, Shows: scenario.Status{ClusterHealth: model.Unknown, JobHealth: model.Unknown},
		},
		{
			Name: "F10 a JobManager that is replaced under HA has not lost its job", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) {
				s.Current().Cluster.HighAvailability, s.Cluster(s.Current()).Processes = true, []string{"another"}
			},
			Ready: true,
		},
		{
			Name: "S26: a new leader has time to recover the job", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { s.Current().Cluster.HighAvailability = true; s.ReplaceJobManager(s.Current()) },
			Then: []scenario.Step{
				{After: 29 * time.Second},
				{After: time.Second, Next: model.Recovering, Warns: []string{engine.ReasonRecovering}},
			},
		},
		{
			Name: "a job that a new leader has not recovered in time is lost", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) {
				s.Current().Cluster.HighAvailability, s.Current().Job.UnlistedAt = true, scenario.Ago(30*time.Second)
				s.ReplaceJobManager(s.Current())
			},
			Next: model.Recovering, Warns: []string{engine.ReasonRecovering},
		},
		{
			Name: "a missed heartbeat degrades the cluster", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { s.Cluster(s.Current()).Flink.Capacity.HealthyTaskManagers = 0 },
			Ready: true, Shows: scenario.Status{ClusterHealth: model.Degraded, Health: "Degraded PodsNotReady"},
		},
		{
			Name: "a job that keeps restarting is a stall", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) {
				s.Current().Job.UnhealthySince, s.Job(s.Current()).Failures = scenario.Ago(time.Hour), []model.Failure{{At: scenario.Ago(time.Second), Cause: "boom"}}
				s.Current().RestartSeries = model.RestartSeries{Count: 9, Faults: 9, First: scenario.Ago(time.Hour), Last: model.Failure{At: scenario.Ago(time.Minute)}}
			},
			Stall: model.StallJobNotRunning, Quotes: []string{"boom"},
		},
		{
			Name: "a job whose stop hangs is recovered, though its trigger is forgotten", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) {
				s.Current().Job.StopAsked = true
				s.Job(s.Current()).Checkpoints.Final = model.RestorePoint{Kind: model.FromSavepoint, Path: "p", Number: 8, At: scenario.Ago(time.Hour)}
			},
			Next: model.Recovering, Warns: []string{engine.ReasonCancellingJob, engine.ReasonRecovering},
		},
		{
			Name: "a deleted Service comes back", Scene: scenario.Steady, Given: func(s *scenario.Scene) { s.Observed.StableServices = nil },
			Ready: true, Does: "ApplyService old",
		},
		{
			Name: "a deleted Deployment comes back", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { s.Cluster(s.Current()).TaskManagers = model.ObservedWorkload{} },
			Ready: true, Does: "ApplyCluster old",
		},
		{
			Name: "a cluster that a late worker made is removed", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { s.AddCluster("stray", 7) },
			Ready: true, Does: "DeleteCluster stray",
		},
		{
			Name: "a job that ends has finished", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { s.Job(s.Current()).Status = model.JobFinished },
			Next:  model.Finished, Ready: true, Informs: []string{engine.ReasonJobFinished},
		},
		{
			Name: "a job that a late stop has ended is recovered", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) {
				s.Current().Job.StopAsked, s.Job(s.Current()).Status = true, model.JobFinished
			},
			Next: model.Recovering, Warns: []string{engine.ReasonRecovering},
		},
		{
			Name: "a job that fails gives its root cause", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) {
				s.EndJob(s.Current(), model.JobFailed, model.EndFailed)
				s.Job(s.Current()).Failures = []model.Failure{{At: scenario.Now, Cause: "boom"}}
			},
			Next: model.Failed, Warns: []string{engine.ReasonJobFailed}, Quotes: []string{"boom"},
		},
		{
			Name: "a job that is run again waits for the cause that Flink's cache holds back", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) {
				s.Spec.Recovery.RestartFailed, s.Job(s.Current()).Status = true, model.JobFailed
			},
			Then: []scenario.Step{{
				After: time.Second, Given: func(s *scenario.Scene) {
					s.Job(s.Current()).Failures = []model.Failure{{At: scenario.Now, Cause: "boom"}}
				},
				Next: model.Recovering, Warns: []string{engine.ReasonJobFailed}, Quotes: []string{"boom"},
			}},
		},
		{
			Name: "an unmanaged job is reported", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) {
				flink := s.Cluster(s.Current()).Flink
				flink.Jobs = append(flink.Jobs, model.ObservedJob{ID: "theirs", Status: model.JobRunning})
			},
			Ready: true, Quotes: []string{"theirs"},
		},
	})
}

func TestAJobWhoseTasksNeverRunIsAStallAtRestToo(t *testing.T) {
	restarting := func(s *scenario.Scene) {
		s.Current().Job.Ran, s.Current().Job.UnhealthySince = false, scenario.Ago(time.Hour)
		s.Job(s.Current()).Status, s.Job(s.Current()).Tasks = "RESTARTING", model.Tasks{Total: 2}
	}
	scenario.Run(t, model.Running, []scenario.Row{{Name: "a deployed job whose tasks have never run stalls", Scene: scenario.Steady, Given: restarting, Stall: model.StallJobNotRunning}})
}

func TestTheHealthCheck(t *testing.T) {
	restarts := func(count int32, within time.Duration) scenario.Builder {
		return scenario.Vary(scenario.Steady, func(s *scenario.Scene) {
			s.Spec.Recovery.MaxRestarts, s.Spec.Recovery.RestartWindow = 5, 2*time.Minute
			s.Current().Job.Window, s.Job(s.Current()).Restarts = model.RestartWindow{Since: scenario.Ago(within), Restarts: 10}, new(10+count)
		})
	}
	stale := func(age time.Duration) scenario.Builder {
		return scenario.Vary(scenario.Steady, func(s *scenario.Scene) {
			s.Spec.Recovery.CheckpointWindow, s.Current().Job.Counters.Checkpoint.At, s.Job(s.Current()).StartedAt = time.Minute, scenario.Ago(age), scenario.Ago(time.Hour)
		})
	}
	restarting, stuck := restarts(6, time.Minute), stale(2*time.Minute)
	unretained := func(s *scenario.Scene) { s.Current().Job.Checkpointing.KeptOnCancel = false }
	restartsReach := func(count int32) func(*scenario.Scene) {
		return func(s *scenario.Scene) { s.Job(s.Current()).Restarts = &count }
	}
	scenario.Run(t, model.Running, []scenario.Row{
		{Name: "restarts up to the threshold pass", Scene: restarts(5, time.Minute), Ready: true},
		{
			Name: "one restart more than the threshold has the job replaced", Scene: restarting,
			Next: model.Recovering, Warns: []string{engine.ReasonJobUnhealthy}, Quotes: []string{"5", "2m0s"},
		},
		{
			Name: "restarts do not count while the check is off", Scene: restarting,
			Given: func(s *scenario.Scene) { s.Spec.Recovery = model.RecoveryPolicy{} },
			Ready: true,
		},
		{Name: "a job is not replaced if that would delete its checkpoint", Scene: restarting, Given: unretained, Ready: true},
		{
			Name: "a stateless job is replaced even if that deletes its checkpoint", Scene: scenario.Vary(restarting, unretained),
			Given: scenario.Stateless,
			Next:  model.Recovering, Warns: []string{engine.ReasonJobUnhealthy},
		},
		{
			Name: "the count begins again with each window", Scene: restarts(6, time.Hour),
			Ready: true,
			Then: []scenario.Step{
				{Given: restartsReach(21), Ready: true},
				{Given: restartsReach(22), Next: model.Recovering, Warns: []string{engine.ReasonJobUnhealthy}},
			},
		},
		{
			Name: "the count begins again with a new leader", Scene: restarts(-10, time.Minute),
			Ready: true,
			Then: []scenario.Step{
				{After: 90 * time.Second, Given: restartsReach(5), Ready: true},
				{Given: restartsReach(6), Next: model.Recovering, Warns: []string{engine.ReasonJobUnhealthy}},
			},
		},
		{Name: "a checkpoint within the window passes", Scene: stale(59 * time.Second), Ready: true},
		{
			Name: "a job with no checkpoint within the window is replaced", Scene: stuck,
			Next: model.Recovering, Warns: []string{engine.ReasonJobUnhealthy}, Quotes: []string{"1m0s"},
		},
		{
			Name: "a job that takes checkpoints more rarely than the window is not replaced", Scene: stuck,
			Given: func(s *scenario.Scene) { s.Current().Job.Checkpointing.Interval = 5 * time.Minute },
			Ready: true,
		},
		{
			Name: "a job that takes no checkpoints is not replaced", Scene: stuck,
			Given: func(s *scenario.Scene) { s.Current().Job.Checkpointing.Interval = 0 },
			Ready: true,
		},
		{
			Name: "a job that has only just started is not replaced", Scene: stuck,
			Given: func(s *scenario.Scene) { s.Job(s.Current()).StartedAt = scenario.Ago(time.Second) },
			Ready: true,
		},
		{
			Name: "a job of whose checkpoints Flink says nothing is not replaced", Scene: stuck,
			Given: func(s *scenario.Scene) { s.Job(s.Current()).Checkpoints = nil },
			Ready: true,
		},
		{
			Name: "a job that is to be replaced is cancelled before another starts", Scene: restarting,
			Next: model.Recovering, Warns: []string{engine.ReasonJobUnhealthy},
			Then: []scenario.Step{{Does: "Cancel old-job"}},
		},
	})
}

func TestAJobManagerThatWasDeleted(t *testing.T) {
	missing := scenario.Vary(scenario.Steady, func(s *scenario.Scene) {
		seen := s.Cluster(s.Current())
		seen.JobManager, seen.Processes, seen.Flink = model.ObservedWorkload{}, nil, nil
	})
	left := scenario.Vary(missing, func(s *scenario.Scene) { s.Spec.Recovery.LeaveMissing = true })
	scenario.Run(t, model.Running, []scenario.Row{
		{
			Name: "it is restored under HA, to recover its job", Scene: missing,
			Given: func(s *scenario.Scene) { s.Current().Cluster.HighAvailability = true },
			Does:  "ApplyCluster old",
		},
		{Name: "it stays away if the policy says so", Scene: left, Stall: model.StallClusterNotReady, Quotes: []string{"<restart>"}},
		{
			Name: "a restart brings it back whatever the policy", Scene: left, Given: func(s *scenario.Scene) { s.Spec.Nonces.Restart = "1" },
			Next: model.Updating,
		},
	})
}
