package application_test

import (
	"testing"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

func TestUpdating(t *testing.T) {
	scenario.Run(t, model.Updating, []scenario.Row{
		{
			Name: "nothing is created before the finalizer is there", Scene: scenario.Blank,
			Given: func(s *scenario.Scene) { s.Observed.HasFinalizer = false },
			Does:  "AddFinalizer",
		},
		{
			Name: "nothing is created before the revision is stored", Scene: scenario.Blank,
			Given: func(s *scenario.Scene) { s.Observed.RevisionStored = false },
			Does:  "AddFinalizer",
		},
		{
			Name: "S28 no second job starts beside one with a committer, until the manifest allows that", Scene: scenario.Vary(scenario.Steady, scenario.BlueGreen, scenario.Edited),
			Given: func(s *scenario.Scene) { s.Job(s.Current()).Sinks = model.CommittingSinks },
			Stall: model.StallCommittingSink, Quotes: []string{"sluice.concurrent-sinks"},
			Then: []scenario.Step{{
				Given: func(s *scenario.Scene) { s.Spec.ConcurrentSinks = true },
				Next:  model.ClusterStarting, Does: "ApplyCluster new, ApplyService new", Informs: []string{engine.ReasonCreatingCluster},
			}},
		},
		{
			Name: "a first deploy makes its cluster", Scene: scenario.Blank,
			Next: model.ClusterStarting, Does: "ApplyCluster new, ApplyService new", Informs: []string{engine.ReasonCreatingCluster},
		},
		{
			Name: "what a cluster has left from before the status was lost is removed first", Scene: scenario.Blank,
			Given: func(s *scenario.Scene) {
				s.Observed.Clusters = []model.ObservedCluster{{ID: "new", Incarnation: 1, ConfigMaps: 1}}
			},
			Next: model.ClusterStarting, Does: "DeleteCluster new, ApplyService new", Informs: []string{engine.ReasonCreatingCluster},
		},
		{
			Name: "an upgrade leaves the old job alone", Scene: scenario.Steady, Given: scenario.Edited,
			Next: model.ClusterStarting, Does: "ApplyCluster new", Informs: []string{engine.ReasonCreatingCluster},
		},
		{
			Name: "a replacement stops the old job before anything is made", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { scenario.Edited(s); s.Spec.Rollout = model.Replace },
			Next:  model.Savepointing, Informs: []string{engine.ReasonCancellingJob},
		},
		{
			Name: "scaling in place grows the cluster that is there", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { s.Spec.Revision, s.Spec.RescaleInPlace, s.Spec.TaskManagers = "new", true, 2 },
			Next:  model.Rescaling, Does: "ApplyCluster old",
		},
		{
			Name: "a change of more than the size makes a new cluster", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { scenario.Edited(s); s.Spec.RescaleInPlace = true },
			Next:  model.ClusterStarting, Does: "ApplyCluster new", Informs: []string{engine.ReasonCreatingCluster},
		},
		{
			Name: "blue follows green", Scene: scenario.Steady, Given: func(s *scenario.Scene) { scenario.BlueGreen(s); scenario.Edited(s) },
			Next: model.ClusterStarting, Does: "ApplyCluster new, ApplyService new",
			With:    func(e model.Effect) bool { return e.Action == model.ApplyCluster && e.Cluster.Colour == model.Blue },
			Informs: []string{engine.ReasonCreatingCluster},
		},
		{
			Name: "a change to blue/green is refused", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { scenario.Edited(s); s.Spec.Rollout = model.BlueGreen },
			Next:  model.DeployFailed, Quotes: []string{"<rollout>"},
		},
		{
			Name: "any deploy is refused under an abort", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { scenario.Edited(s); s.Spec.Abort = true },
			Next:  model.DeployFailed, Quotes: []string{"<abort>"},
		},
		{
			Name: "an edit that is taken back changes nothing", Scene: scenario.Steady,
			Next: model.Running, Ready: true, Informs: []string{engine.ReasonJobRunning},
		},
		{
			Name: "a suspension begins with a savepoint", Scene: scenario.Steady, Given: func(s *scenario.Scene) { s.Spec.Suspend = true },
			Next: model.Savepointing, Informs: []string{engine.ReasonCancellingJob},
		},
	})
}

func TestUpdatingByReplacement(t *testing.T) {
	edited := scenario.Vary(scenario.Steady, scenario.ApplicationMode, scenario.Edited)
	lastState := scenario.Vary(edited, func(s *scenario.Scene) { s.Spec.Restore.Mode = model.UpgradeByLastState })
	scalable := scenario.Vary(scenario.Steady, scenario.ApplicationMode, func(s *scenario.Scene) {
		scenario.Edited(s)
		s.Spec.Adaptive = true
		s.Spec.TemplateHash, s.Current().TemplateHash, s.Spec.Vertices, s.Current().Vertices = "same", "same", "a:2,b:2", "a:1"
	})
	redeploy := func(s *scenario.Scene) { s.Spec.Nonces.Redeploy, s.Spec.Restore.From = "1", scenario.Requested.Path }
	scenario.Run(t, model.Updating, []scenario.Row{
		{Name: "a stateless job is cancelled", Scene: edited, Given: scenario.Stateless, Next: model.Cancelling, Informs: []string{engine.ReasonCancellingJob}},
		{Name: "S4: a job whose state a redeploy drops runs on until the path is checked", Scene: edited, Given: redeploy, Does: "CheckState new"},
		{
			Name: "last-state mode cancels the job as soon as it has a new checkpoint", Scene: lastState, Next: model.Savepointing,
			Then: []scenario.Step{
				{Does: "TakeCheckpoint old-job"},
				{Given: func(s *scenario.Scene) { s.Job(s.Current()).LastCheckpoint = &model.ObservedSavepoint{} }},
				{
					Given: func(s *scenario.Scene) { s.Job(s.Current()).LastCheckpoint.Path = scenario.Checkpoint9.Path },
					Next:  model.Recovering, Does: "Cancel old-job", Informs: []string{engine.ReasonCancellingJob},
				},
			},
		},
		{
			Name: "last-state mode does not wait long for that checkpoint", Scene: lastState, Next: model.Savepointing,
			Then: []scenario.Step{
				{Does: "TakeCheckpoint old-job"},
				{
					After: time.Minute, Given: func(s *scenario.Scene) { s.Job(s.Current()).LastCheckpoint = &model.ObservedSavepoint{} },
					Next: model.Recovering, Does: "Cancel old-job", Informs: []string{engine.ReasonCancellingJob},
				},
			},
		},
		{
			Name: "last-state mode takes a savepoint for another state backend", Scene: lastState,
			Given: func(s *scenario.Scene) { s.Current().StateBackend, s.Spec.StateBackend = "hashmap", "rocksdb" },
			Next:  model.Savepointing, Informs: []string{engine.ReasonCancellingJob},
		},
		{
			Name: "last-state mode takes a savepoint of a job that has no checkpoint", Scene: lastState,
			Given: func(s *scenario.Scene) { s.RunJob(s.Current(), scenario.Empty, scenario.Empty) },
			Next:  model.Savepointing, Informs: []string{engine.ReasonCancellingJob},
		},
		{
			Name: "last-state mode takes a savepoint if the checkpoint is not retained", Scene: lastState,
			Given: func(s *scenario.Scene) { s.Current().Job.Checkpointing.KeptOnCancel = false },
			Next:  model.Savepointing, Informs: []string{engine.ReasonCancellingJob},
		},
		{
			Name: "last-state mode takes a savepoint if the checkpoint is too old", Scene: lastState,
			Given: func(s *scenario.Scene) { s.Current().Job.Counters.Checkpoint.At = scenario.Ago(2 * time.Hour) },
			Next:  model.Savepointing, Informs: []string{engine.ReasonCancellingJob},
		},
		{
			Name: "last-state mode takes a savepoint if the version of Flink changes", Scene: lastState,
			Given: func(s *scenario.Scene) { s.Spec.Flink = "2.1" },
			Next:  model.Savepointing, Informs: []string{engine.ReasonCancellingJob},
		},
		{Name: "a job that Flink can scale is not stopped", Scene: scalable, Next: model.Rescaling},
		{
			Name: "a job that Flink can scale does not wait for other upgrades", Scene: scalable,
			Given: func(s *scenario.Scene) { s.Observed.Queued = true },
			Next:  model.Rescaling,
		},
		{
			Name: "a job is upgraded if more than its size has changed", Scene: scalable,
			Given: func(s *scenario.Scene) { s.Spec.TemplateHash = "other" },
			Next:  model.Savepointing, Informs: []string{engine.ReasonCancellingJob},
		},
		{
			Name: "a job is upgraded if it could not be rescaled to this revision before", Scene: scalable,
			Given: func(s *scenario.Scene) { s.Current().Job.Sizing.Refused = "new" },
			Next:  model.Savepointing, Informs: []string{engine.ReasonCancellingJob},
		},
		{
			Name: "a job is upgraded if a vertex loses its override", Scene: scalable,
			Given: func(s *scenario.Scene) { s.Spec.Vertices = "b:2" },
			Next:  model.Savepointing, Informs: []string{engine.ReasonCancellingJob},
		},
		{
			Name: "a job is upgraded if a restart is asked for with the new size", Scene: scalable,
			Given: func(s *scenario.Scene) { s.Spec.Nonces.Restart = "1" },
			Next:  model.Savepointing, Informs: []string{engine.ReasonCancellingJob},
		},
		{
			Name: "a job that is lost is recovered, not rescaled", Scene: scalable,
			Given: func(s *scenario.Scene) { s.ReplaceJobManager(s.Current()) },
			Next:  model.Recovering,
		},
	})
}
