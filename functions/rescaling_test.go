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

func TestRescalingARunningJob(t *testing.T) {
	by := func(scaling model.Scaling) func(model.Phase) *scene {
		return but(steady, (*scene).embedded, func(s *scene) {
			s.Spec.Revision = "new"
			s.State.Target = &model.Version{
				Revision: "new", Key: s.Spec.Key(), Rollout: model.Replace, TaskManagers: 1, Vertices: "a:2", Scaling: scaling, Cluster: s.old().Cluster,
			}
			s.cluster(s.old()).JobManager.Revision, s.cluster(s.old()).TaskManagers.Revision = "new", "new"
		})
	}
	outcome := func(outcome model.Outcome) func(*scene) {
		return func(s *scene) { s.answered(Decide(s.Input).Effects[0], outcome) }
	}
	sameJob := func(s model.State) bool {
		return s.Target == nil && s.Current.Revision == "new" && s.Current.Vertices == "a:2" && s.Current.Job.ID == "old-job" && s.Current.Job.Live()
	}
	ownCluster := func(s model.State) bool {
		return s.Target.Scaling == "" && s.Target.Cluster.Incarnation != s.Current.Cluster.Incarnation
	}
	adaptive, restored := by(model.ScaleAdaptively), does("Provision old")
	decide(t, model.Rescaling, []row{
		{
			name: "in reactive mode only the TaskManagers change", scene: by(model.ScaleReactively), given: func(s *scene) { s.target().TaskManagers = 3 },
			next: model.Running, does: does("Provision old"), with: func(e model.Effect) bool { return e.TaskManagers == 3 }, also: sameJob,
		},
		{
			name: "the adaptive scheduler is asked", scene: adaptive, does: does("Rescale old-job"),
			with: func(e model.Effect) bool { return e.Revision == "new" },
		},
		{name: "and its consent ends the rollout", scene: adaptive, given: outcome(model.Outcome{}), next: model.Running, also: sameJob},
		{name: "an edit waits for that", scene: adaptive, given: func(s *scene) { s.Spec.Revision = "newer" }, does: does("Rescale old-job")},
		{
			name: "an error that may pass is tried again", scene: adaptive, given: outcome(model.Outcome{Error: "timeout", Failures: 1}),
			does: does("Rescale old-job"),
		},
		{
			name: "a refusal makes it an upgrade", scene: adaptive, given: outcome(model.Outcome{Error: "no", Refused: true}),
			next: model.Savepointing, does: restored, warns: reasonRescaling, also: ownCluster,
		},
		{name: "as does a long silence", scene: adaptive, given: (*scene).overdue, next: model.Savepointing, does: restored, also: ownCluster},
		{
			name: "or the loss of the job", scene: adaptive, given: func(s *scene) { s.restart(s.old()) }, next: model.Recovering, does: restored,
			also: ownCluster,
		},
	})
}
