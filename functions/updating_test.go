package functions

import (
	"testing"

	"github.com/sluice-operator/sluice/internal/model"
)

func TestUpdating(t *testing.T) {
	decide(t, model.Updating, []row{
		{
			name: "nothing is created before the finalizer is there", scene: blank, given: func(s *scene) { s.Observed.Held = false },
			does: does("Hold"),
		},
		{name: "or before the revision is stored", scene: blank, given: func(s *scene) { s.Observed.Recorded = false }, does: does("Hold")},
		{name: "a first deploy makes its cluster", scene: blank, next: model.ClusterStarting, does: does("Provision new", "Route new")},
		{name: "an upgrade leaves the old job alone", scene: steady, given: (*scene).edit, next: model.ClusterStarting, does: does("Provision new")},
		{
			name: "a replacement stops it before anything is made", scene: steady,
			given: func(s *scene) { s.edit(); s.Spec.Rollout = model.Replace }, next: model.Savepointing,
		},
		{
			name: "scaling in place grows the cluster that is there", scene: steady,
			given: func(s *scene) { s.Spec.Revision, s.Spec.RescaleInPlace, s.Spec.TaskManagers = "new", true, 2 },
			next:  model.Rescaling, does: does("Provision old"),
		},
		{
			name: "but not if anything else has changed", scene: steady, given: func(s *scene) { s.edit(); s.Spec.RescaleInPlace = true },
			next: model.ClusterStarting, does: does("Provision new"),
		},
		{
			name: "blue follows green", scene: steady, given: func(s *scene) { s.blueGreen(); s.edit() },
			next: model.ClusterStarting, does: does("Provision new", "Route new"),
			also: func(s model.State) bool { return s.Target.Cluster.Colour == model.Blue },
		},
		{
			name: "a change to blue/green is refused", scene: steady, given: func(s *scene) { s.edit(); s.Spec.Rollout = model.BlueGreen },
			next: model.DeployFailed, says: "cannot change to or from blue/green",
		},
		{name: "so is any deploy under an abort", scene: steady, given: func(s *scene) { s.edit(); s.Spec.Abort = true }, next: model.DeployFailed, says: "<abort>"},
		{name: "an edit that is taken back changes nothing", scene: steady, next: model.Running},
		{name: "a suspension begins with a savepoint", scene: steady, given: func(s *scene) { s.Spec.Suspend = true }, next: model.Savepointing},
	})
}
