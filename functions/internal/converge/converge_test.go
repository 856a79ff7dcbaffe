package converge_test

import (
	"slices"
	"testing"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

func TestRunningInApplicationMode(t *testing.T) {
	application := scenario.Vary(scenario.Steady, scenario.ApplicationMode, func(s *scenario.Scene) { s.Cluster(s.Current()).ConfigMaps = 1 })
	available := scenario.Vary(application, func(s *scenario.Scene) { s.Current().Cluster.HighAvailability = true })
	scenario.Run(t, model.Running, []scenario.Row{
		{Name: "without HA, no other JobManager may run the job", Scene: application, Ready: true},
		{Name: "with HA, any JobManager may recover the job", Scene: available, Ready: true, Does: "EnableHARecovery old-job"},
		{
			Name: "recovery by HA is enabled only once", Scene: available,
			Given: func(s *scenario.Scene) { s.Cluster(s.Current()).RecoverableJob = "old-job" },
			Ready: true,
		},
		{
			Name: "a JobManager that finds no HA data has lost the job, not failed it", Scene: available,
			Given: func(s *scenario.Scene) {
				s.Job(s.Current()).Status, s.Job(s.Current()).Failures = model.JobFailed, []model.Failure{{At: scenario.Now, Cause: "cannot find " + model.NoHAData}}
			},
			Next: model.Recovering, Warns: []string{engine.ReasonRecovering},
		},
	})
	scenario.Run(t, model.Recovering, []scenario.Row{{
		Name: "a job that was stopped resumes on a new cluster", Scene: application,
		Given: func(s *scenario.Scene) { s.EndJob(s.Current(), model.JobCanceled, model.EndStopped) },
		From:  &scenario.Checkpoint7, Does: "DeleteCluster old, ApplyService old",
		Informs: []string{engine.ReasonRestoringCheckpoint, engine.ReasonCreatingCluster},
	}})
}

func TestASuspendedResourceKeepsNoSearchPod(t *testing.T) {
	scenario.Run(t, model.Suspended, []scenario.Row{{
		Name: "nothing would read its answer", Scene: scenario.Steady,
		Given: func(s *scenario.Scene) {
			s.AnswerSearch(s.Current(), model.ObservedSearch{})
			s.Spec.Suspend, s.Current().Job.End, s.Observed.Searches[0].Done = true, model.EndSuspended, false
		},
		Ready: true, Does: "DeleteSearchPod",
	}})
}

func TestAuxiliaryObjects(t *testing.T) {
	budget := []string{model.DisruptionBudget}
	onRecord := func(s model.State) bool { return slices.Equal(s.AuxiliaryKinds, budget) }
	scenario.Run(t, model.Running, []scenario.Row{
		{
			Name: "a kind is on record before an object of it is made", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) {
				s.Observed.AuxiliaryObjects = model.ObservedAuxiliaryObjects{Wanted: budget, Outdated: true}
			},
			Ready: true, Does: "ApplyAuxiliaryObjects", Inspect: onRecord,
		},
		{
			Name: "a kind stays on record, for an object that is made late", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { s.State.AuxiliaryKinds = budget },
			Ready: true, Inspect: onRecord,
		},
	})
}

func TestInventory(t *testing.T) {
	counted := scenario.Vary(scenario.Steady, func(s *scenario.Scene) { s.Spec.Inventory, s.Cluster(s.Current()).TaskManagers.Ready = true, 1 })
	jobManager := model.WorkloadStatus{Exists: true, Replicas: 1}
	scenario.Run(t, model.Running, []scenario.Row{
		{Name: "the inventory is kept only where it is asked for", Scene: scenario.Steady, Ready: true, Shows: scenario.Status{Inventory: &model.Inventory{}}},
		{
			Name: "the inventory counts what is observed", Scene: counted,
			Ready: true,
			Shows: scenario.Status{Inventory: &model.Inventory{JobManager: jobManager, TaskManagers: model.WorkloadStatus{Exists: true, Replicas: 1, Ready: 1}}},
		},
		{
			Name: "the inventory tells what is leaving", Scene: counted,
			Given: func(s *scenario.Scene) { s.Cluster(s.Current()).TaskManagers.Terminating = true },
			Ready: true,
			Shows: scenario.Status{Inventory: &model.Inventory{JobManager: jobManager, TaskManagers: model.WorkloadStatus{Exists: true, Leaving: true, Replicas: 1, Ready: 1}}},
		},
	})
}
