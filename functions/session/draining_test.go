package session_test

import (
	"testing"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

// closing is a session cluster that revision "new" is to replace, and that has been closed to new jobs.
func closing(phase model.Phase) *scenario.Scene {
	s := scenario.SessionCluster(phase)
	scenario.Edited(s)
	s.State.Draining = true
	s.State.Target = &model.Version{
		Revision: "new", InPlaceHash: "new", Key: s.Spec.Key(), Rollout: model.Replace, Size: model.Size{TaskManagers: 1},
		Cluster: model.Cluster{ID: "new", Revision: "new", Incarnation: 2},
	}
	return s
}

func TestDraining(t *testing.T) {
	inUse := scenario.Vary(closing, func(s *scenario.Scene) { s.AddSessionJob("a") })
	stopped := func(s *scenario.Scene) { s.Cluster(s.Current()).Flink.Jobs[0].Status = model.JobFinished }
	unmanaged := scenario.Vary(closing, func(s *scenario.Scene) { s.ListJob(s.Current(), "theirs", model.JobRunning) })
	silentWithHA := scenario.Vary(inUse, func(s *scenario.Scene) {
		s.Current().Cluster.HighAvailability, s.Current().Process = true, ""
		s.Silence(s.Current(), time.Hour)
	})
	removal := "DeleteCluster old, ApplyService new"
	scenario.Run(t, model.Draining, []scenario.Row{
		{
			Name: "a JobManager that runs but is out of reach keeps its jobs", Scene: closing,
			Given: func(s *scenario.Scene) { s.AddSessionJob("a"); s.Silence(s.Current(), time.Hour) },
			Stall: model.StallJobsRemain,
		},
		{
			Name: "an empty cluster is removed before the next is made", Scene: closing,
			Next: model.ClusterStarting, Does: removal, Informs: []string{engine.ReasonCreatingCluster},
		},
		{
			Name: "the cluster is not removed on an observation from before it was closed", Scene: closing,
			Given: func(s *scenario.Scene) { s.State.Draining = false },
			Polls: scenario.Fast,
			Then: []scenario.Step{{
				Given: func(s *scenario.Scene) { s.State.Draining = true },
				Next:  model.ClusterStarting, Does: removal, Informs: []string{engine.ReasonCreatingCluster},
			}},
		},
		{
			Name: "each session job is waited for", Scene: inUse, Given: func(s *scenario.Scene) { s.AddSessionJob("b") },
			Polls: scenario.Fast, Quotes: []string{"a, b"},
		},
		{
			Name: "a job that its resource has not seen yet is waited for", Scene: inUse,
			Given: func(s *scenario.Scene) { s.Observed.SessionJobs[0].Busy = false },
			Polls: scenario.Fast,
			Then:  []scenario.Step{{Given: stopped, Next: model.ClusterStarting, Does: removal, Informs: []string{engine.ReasonCreatingCluster}}},
		},
		{Name: "a job that has ended is waited for until its state is known", Scene: inUse, Given: stopped, Polls: scenario.Fast},
		{
			Name: "the cluster goes once the state of each job is known", Scene: scenario.Vary(inUse, stopped),
			Given: func(s *scenario.Scene) { s.Observed.SessionJobs[0].Busy = false },
			Next:  model.ClusterStarting, Does: removal, Informs: []string{engine.ReasonCreatingCluster},
		},
		{
			Name: "a job that the JobManager does not know holds nothing up", Scene: inUse,
			Given: func(s *scenario.Scene) { s.Cluster(s.Current()).Flink.Jobs = nil },
			Next:  model.ClusterStarting, Does: removal, Informs: []string{engine.ReasonCreatingCluster},
		},
		{
			Name: "a session job that cannot stop is named, with its cause", Scene: inUse,
			Given: func(s *scenario.Scene) {
				s.Observed.SessionJobs[0].Name, s.Observed.SessionJobs[0].Obstacle = "orders", "disk full"
			},
			Stall: model.StallJobsRemain, Quotes: []string{"orders", "disk full"},
		},
		{
			Name: "a session job that takes long is reported, and still waited for", Scene: inUse,
			Given: func(s *scenario.Scene) { scenario.Overdue(s); s.Observed.SessionJobs[0].Name = "orders" },
			Stall: model.StallJobsRemain, Quotes: []string{"orders"},
		},
		{
			Name: "a long list of session jobs is cut short", Scene: closing,
			Given: func(s *scenario.Scene) {
				for _, name := range "abcdefg" {
					s.AddSessionJob(string(name))
				}
			},
			Quotes: []string{"a, b, c, d, e ", "2"},
		},
		{Name: "an unmanaged job holds the cluster", Scene: unmanaged, Stall: model.StallUnknownJob, Quotes: []string{"theirs", "<awaitUnmanagedJobs>"}},
		{
			Name: "an unmanaged job ends with the cluster if the policy says so", Scene: unmanaged,
			Given: func(s *scenario.Scene) { s.Spec.Session.AwaitUnmanagedJobs = false },
			Next:  model.ClusterStarting, Does: removal, Informs: []string{engine.ReasonCreatingCluster},
		},
		{
			Name: "a silent JobManager is waited for, and then reported", Scene: inUse,
			Given: func(s *scenario.Scene) { s.Silence(s.Current(), 2*time.Minute) },
			Polls: scenario.Soon, Quotes: []string{"old"},
			Then: []scenario.Step{{After: 3 * time.Minute, Stall: model.StallJobsRemain}},
		},
		{
			Name: "under HA, a silent JobManager stays until each job may be cancelled", Scene: silentWithHA,
			Given: func(s *scenario.Scene) { s.Observed.SessionJobs[0].Name = "orders" },
			Polls: scenario.Soon, Quotes: []string{"orders"},
		},
		{
			Name: "under HA, a job whose checkpoint cannot stand in holds a silent JobManager", Scene: silentWithHA,
			Given: func(s *scenario.Scene) { s.Observed.SessionJobs[0].Obstacle = "no checkpoint" },
			Stall: model.StallJobsRemain, Quotes: []string{"no checkpoint"},
		},
		{
			Name: "under HA, a silent JobManager goes once each job may be cancelled", Scene: silentWithHA,
			Given: func(s *scenario.Scene) { s.Observed.SessionJobs[0].Running = false },
			Next:  model.ClusterStarting, Does: removal, Informs: []string{engine.ReasonCreatingCluster},
		},
		{
			Name: "a JobManager that crashes is not waited for, as the edit may be the remedy", Scene: inUse,
			Given: func(s *scenario.Scene) {
				s.Silence(s.Current(), 2*time.Minute)
				s.Cluster(s.Current()).Broken, s.Cluster(s.Current()).Blocker = true, "it crashes"
			},
			Next: model.ClusterStarting, Does: removal, Informs: []string{engine.ReasonCreatingCluster}, Warns: []string{engine.ReasonJobManagerBroken},
		},
		{
			Name: "a JobManager that has lost its jobs is not waited for", Scene: inUse,
			Given: func(s *scenario.Scene) { s.ReplaceJobManager(s.Current()); s.Silence(s.Current(), 0) },
			Next:  model.ClusterStarting, Does: removal, Informs: []string{engine.ReasonCreatingCluster},
		},
		{
			Name: "an edit that is taken back keeps the cluster", Scene: inUse, Given: func(s *scenario.Scene) { s.Spec.Revision = "old" },
			Next: model.Updating, Shows: scenario.Status{Deploying: scenario.None},
			Then: []scenario.Step{{
				Next: model.Running, Ready: true, Informs: []string{engine.ReasonClusterRunning},
				Shows: scenario.Status{Deployed: "old", Draining: new(false)},
			}},
		},
	})
}
