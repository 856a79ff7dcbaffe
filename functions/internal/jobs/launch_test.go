package jobs_test

import (
	"testing"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

// queued has the old version wait with a job that was never launched, while a later one, which began empty, has come and gone.
func queued(phase model.Phase) *scenario.Scene {
	s := scenario.Steady(phase)
	s.State.Replaced = &model.Version{Revision: "new", Cluster: model.Cluster{Retired: true}, Job: &model.Job{
		ID: "new-job", Attempt: 5, JobManager: "new-jm", Basis: model.Dropped, Ran: true, End: model.EndLost, FinalState: new(scenario.Checkpoint9),
	}}
	s.Current().Job, s.Cluster(s.Current()).Flink.Jobs = &model.Job{ID: "old-job", Attempt: 3, From: scenario.Checkpoint7}, nil
	scenario.Edited(s)
	scenario.Declined(s)
	return s
}

func TestTheJobThatWasLaunchedLastIsTheLatest(t *testing.T) {
	scenario.Run(t, model.RollingBackJob, []scenario.Row{{
		Name: "a job that waited while another came and went has the newest state", Scene: queued,
		Does: "Submit old-job", Warns: []string{engine.ReasonOlderState}, Shows: scenario.Status{RestorePoint: scenario.Checkpoint7.Path},
	}})
}

func TestLaunchingInApplicationMode(t *testing.T) {
	seen := func(s *scenario.Scene) *model.ObservedCluster { return s.Cluster(s.Target()) }
	queued := scenario.Vary(scenario.FirstDeploy, scenario.ApplicationMode, func(s *scenario.Scene) {
		s.Target().Job, seen(s).Flink = &model.Job{ID: "new-job", From: scenario.Savepoint8}, nil
	})
	launched := scenario.Vary(queued, func(s *scenario.Scene) {
		s.Target().Job.JobManager, s.Target().Job.LaunchedAt = "new-jm", scenario.Ago(time.Second)
	})
	crashed := scenario.Vary(launched, func(s *scenario.Scene) { seen(s).Processes, seen(s).Crash = []string{"another"}, "it crashes" })
	scenario.Run(t, model.SubmittingJob, []scenario.Row{
		{
			Name: "the JobManager that waits is given the job and its state", Scene: queued,
			Does: "Start new-job", With: func(e model.Effect) bool { return e.Process == "new-jm" && e.Path == scenario.Savepoint8.Path },
			Then: []scenario.Step{{Given: func(s *scenario.Scene) { seen(s).Processes = []string{"another"} }, Does: "DeleteCluster new"}},
		},
		{
			Name: "a JobManager that answers is not given the job again", Scene: launched,
			Given: func(s *scenario.Scene) { seen(s).Flink = &model.ObservedFlink{Process: "new-jm"} },
			Polls: scenario.Slowly, Quotes: []string{"new-job"},
		},
		{
			Name: "no JobManager is given the job before one runs", Scene: queued, Given: func(s *scenario.Scene) { seen(s).Processes = nil },
			Then: []scenario.Step{{Given: func(s *scenario.Scene) { seen(s).Processes = []string{"new-jm"} }, Does: "Start new-job"}},
		},
		{
			Name: "a JobManager that replaces the first gets no job, and goes with the cluster", Scene: launched,
			Given: func(s *scenario.Scene) { seen(s).Processes = []string{"another"} },
			Does:  "DeleteCluster new",
		},
		{
			Name: "under HA too, a second JobManager goes if Flink has not listed the job", Scene: launched,
			Given: func(s *scenario.Scene) {
				s.Target().Cluster.HighAvailability, seen(s).Processes = true, []string{"another"}
			},
			Does: "DeleteCluster new",
		},
		{
			Name: "after a crash the pod stays a while, for its log", Scene: crashed,
			Warns: []string{engine.ReasonJobManagerBroken}, Quotes: []string{"it crashes"},
		},
		{
			Name: "the pod of a crash goes once that while is over", Scene: crashed,
			Given: func(s *scenario.Scene) {
				s.Target().Job.Crash, s.Target().Job.ForgottenAt = "it crashes", scenario.Ago(time.Minute)
			},
			Does: "DeleteCluster new",
		},
		{
			Name: "the next try starts from the same state, and does not stall while tries are left", Scene: crashed,
			Given: func(s *scenario.Scene) {
				s.Target().Job.Crash, s.Target().Relaunch.Failures = "it crashes", model.MaxTries-2
				s.AnswerSearch(s.Target(), model.ObservedSearch{})
			},
			From: &scenario.Savepoint8, Does: "DeleteSearchPod, ApplyCluster new, ApplyService new", Informs: []string{engine.ReasonCreatingCluster},
		},
		{
			Name: "a crash that uses up the tries stalls, and the next try starts from the same state", Scene: crashed,
			Given: func(s *scenario.Scene) {
				s.Target().Job.Crash, s.Target().Relaunch.Failures = "it crashes", model.MaxTries-1
				s.AnswerSearch(s.Target(), model.ObservedSearch{})
			},
			Stall: model.StallJobNotRunning, From: &scenario.Savepoint8, Does: "DeleteSearchPod, ApplyCluster new, ApplyService new",
			Informs: []string{engine.ReasonCreatingCluster}, Quotes: []string{"it crashes"},
		},
	})
}
