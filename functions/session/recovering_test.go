package session_test

import (
	"testing"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

func TestRecovering(t *testing.T) {
	gone := scenario.Vary(scenario.SessionCluster, func(s *scenario.Scene) { s.RemoveCluster(s.Current()) })
	scenario.Run(t, model.Recovering, []scenario.Row{
		{
			Name: "the cluster is built again, as a new incarnation with a new JobManager", Scene: gone,
			Does: "ApplyCluster old, ApplyService old", With: func(e model.Effect) bool { return e.Cluster.Incarnation > 1 },
			Informs: []string{engine.ReasonCreatingCluster},
			Then: []scenario.Step{
				{
					Given: func(s *scenario.Scene) { s.Ready(s.Current()); s.ReplaceJobManager(s.Current()) },
					Next:  model.Running, Ready: true, Informs: []string{engine.ReasonClusterRunning},
				},
				{Ready: true},
			},
		},
		{
			Name: "the cluster is built again only once the old pods are gone", Scene: scenario.SessionCluster,
			Given: func(s *scenario.Scene) {
				s.Current().Cluster.Retired = true
				s.State.Retired = []model.Cluster{s.Current().Cluster}
			},
			Does: "DeleteCluster old, ApplyService old", Informs: []string{engine.ReasonCreatingCluster}, Quotes: []string{"old"},
			Then: []scenario.Step{{
				Given: func(s *scenario.Scene) { s.Observed.Clusters = nil },
				Does:  "ApplyCluster old, ApplyService old", Informs: []string{engine.ReasonToreDownCluster},
			}},
		},
		{Name: "a new revision does not wait for the recovery", Scene: gone, Given: scenario.Edited, Next: model.Updating},
		{
			Name: "the recovery ends when the cluster is ready", Scene: scenario.SessionCluster,
			Next: model.Running, Ready: true, Informs: []string{engine.ReasonClusterRunning},
		},
	})
	scenario.Run(t, model.RollingBackJob, []scenario.Row{{
		Name: "a rollback ends with the cause, and an open cluster", Scene: scenario.Vary(scenario.SessionCluster, scenario.Edited, scenario.Declined),
		Given: func(s *scenario.Scene) { s.State.Draining = true },
		Next:  model.DeployFailed, Quotes: []string{"it was bad"}, Shows: scenario.Status{Draining: new(false)},
	}, {
		Name: "a rollback that ends after a revert leaves no failure in the status", Scene: scenario.Vary(scenario.SessionCluster, scenario.Edited, scenario.Declined),
		Given: func(s *scenario.Scene) { s.Spec.Revision = "old" },
		Next:  model.Running, Ready: true, Informs: []string{engine.ReasonClusterRunning}, Shows: scenario.Status{Declined: scenario.None},
	}})
}
