package functions

import (
	"testing"

	"github.com/sluice-operator/sluice/internal/model"
)

func TestRescaling(t *testing.T) {
	scaling := func(from, to int32) func(model.Phase) *scene {
		return func(phase model.Phase) *scene {
			s := steady(phase)
			seen := s.cluster(s.old())
			s.old().TaskManagers, seen.TaskManagers.Replicas, seen.TaskManagers.Pods = from, from, from
			*seen.Flink.Capacity = model.ClusterCounters{TaskManagers: from, HealthyTaskManagers: from, Slots: from}
			s.Spec.Revision = "new"
			s.State.Target = &model.Version{Revision: "new", Key: s.Spec.Key(), Parallelism: to, TaskManagers: to, Cluster: s.old().Cluster}
			return s
		}
	}
	decide(t, model.Rescaling, []row{
		{name: "the cluster grows before the job stops", scene: scaling(1, 2), says: "1 of 2 TaskManagers", does: does("Provision old")},
		{name: "and shrinks only afterwards", scene: scaling(2, 1), next: model.Savepointing},
		{
			name: "TaskManagers that never come leave the job and its cluster alone", scene: scaling(1, 2), given: (*scene).overdue,
			next: model.DeployFailed, also: func(s model.State) bool { return len(s.Retired) == 0 },
		},
		{
			name: "a job that was lost meanwhile is brought back", scene: scaling(1, 2), given: func(s *scene) { s.overdue(); s.restart(s.old()) },
			next: model.RollingBackJob,
		},
	})
}
