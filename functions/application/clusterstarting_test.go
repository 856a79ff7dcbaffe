package application_test

import (
	"testing"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

func TestClusterStarting(t *testing.T) {
	blocked := func(s *scenario.Scene) {
		seen := s.Cluster(s.Target())
		seen.Flink, seen.Blocker = nil, "a pod cannot pull its image"
	}
	scenario.Run(t, model.ClusterStarting, []scenario.Row{
		{Name: "a ready cluster gets a preflight first", Scene: scenario.Upgrading, Next: model.Preflight},
		{
			Name: "without a preflight, the old job is stopped at once", Scene: scenario.Upgrading,
			Given: func(s *scenario.Scene) { s.Spec.Preflight = model.PreflightNone },
			Next:  model.Savepointing, Informs: []string{engine.ReasonCancellingJob},
		},
		{
			Name: "a batch job in the way is cancelled, and passes on what it was given", Scene: scenario.Upgrading,
			Given: func(s *scenario.Scene) { s.Spec.Preflight, s.Current().Job.Mode = model.PreflightNone, model.Batch },
			Next:  model.Recovering, Does: "Cancel old-job", Informs: []string{engine.ReasonCancellingJob},
		},
		{Name: "a first deploy has nothing to wait for", Scene: scenario.FirstDeploy, Next: model.SubmittingJob, From: &scenario.Empty},
		{
			Name: "F08 a first deploy starts from the requested state", Scene: scenario.FirstDeploy,
			Given: func(s *scenario.Scene) { s.Spec.Restore.From = scenario.Requested.Path },
			Next:  model.SubmittingJob, From: &scenario.Requested,
		},
		{
			Name: "slots are waited for", Scene: scenario.Upgrading,
			Given: func(s *scenario.Scene) { *s.Cluster(s.Target()).Flink.Capacity = model.ClusterCounters{} },
			Polls: scenario.Soon, Quotes: []string{"0", "1"},
			Then: []scenario.Step{{
				Given: func(s *scenario.Scene) {
					*s.Cluster(s.Target()).Flink.Capacity = model.ClusterCounters{TaskManagers: 1, Slots: 1}
				},
				Next: model.Preflight,
			}},
		},
		{Name: "what blocks a pod is named", Scene: scenario.Upgrading, Given: blocked, Quotes: []string{"cannot pull its image"}},
		{
			Name: "a pod that stays blocked fails the upgrade, and the old job runs on", Scene: scenario.Upgrading,
			Given: func(s *scenario.Scene) { blocked(s); scenario.Overdue(s) },
			Next:  model.DeployFailed, Does: "DeleteCluster new", Warns: []string{engine.ReasonClusterCreationFailed}, Quotes: []string{"cannot pull its image"},
		},
		{
			Name: "a pod that stays blocked stalls a first deploy", Scene: scenario.FirstDeploy,
			Given: func(s *scenario.Scene) { blocked(s); scenario.Overdue(s) },
			Stall: model.StallClusterNotReady, Quotes: []string{"cannot pull its image"},
		},
		{
			Name: "a cluster that the API server refuses fails at once", Scene: scenario.Upgrading,
			Given: func(s *scenario.Scene) {
				s.Answer(model.Effect{Action: model.ApplyCluster, Cluster: s.Target().Cluster}, model.Outcome{Error: "invalid port", Refused: true})
			},
			Next: model.DeployFailed, Does: "DeleteCluster new", Warns: []string{engine.ReasonClusterCreationFailed}, Quotes: []string{"invalid port"},
		},
		{
			Name: "the cluster of a failed job makes way if a quota has no room for two", Scene: scenario.Upgrading,
			Given: func(s *scenario.Scene) {
				s.EndJob(s.Current(), model.JobFailed, model.EndFailed)
				s.Cluster(s.Target()).Flink, s.Cluster(s.Target()).Blocker = nil, "exceeded quota: small"
			},
			Next: model.ClusterStarting, Does: "DeleteCluster new, DeleteCluster old", From: &scenario.Checkpoint7,
			Informs: []string{engine.ReasonRestoringCheckpoint, engine.ReasonCreatingCluster}, Warns: []string{engine.ReasonReplacingCluster},
		},
		{
			Name: "a newer revision replaces the one that is starting", Scene: scenario.Upgrading,
			Given: func(s *scenario.Scene) { s.Spec.Revision = "newer" },
			Next:  model.Updating, Does: "DeleteCluster new",
		},
		{
			Name: "an invalid revision does not replace the one that is starting", Scene: scenario.Upgrading,
			Given: func(s *scenario.Scene) { blocked(s); s.Spec.Revision, s.Spec.Invalid = "newer", "bad" },
			Warns: []string{engine.ReasonInvalidSpec}, Quotes: []string{"bad"}, Shows: scenario.Status{Condition: "InvalidSpec", Deploying: "new"},
		},
		{
			Name: "an abort is recorded against the policy that came with it", Scene: scenario.Upgrading,
			Given: func(s *scenario.Scene) { s.Spec.Abort, s.Spec.Restore.Mode = true, model.UpgradeStateless },
			Next:  model.DeployFailed, Does: "DeleteCluster new",
		},
	})
}
