package functions

import (
	"testing"

	"github.com/sluice-operator/sluice/internal/model"
)

func TestDeployFailed(t *testing.T) {
	declined := func(phase model.Phase) *scene {
		s := steady(phase)
		s.edit()
		s.decline()
		return s
	}
	decide(t, model.DeployFailed, []row{
		{name: "the revision is not tried again", scene: declined, says: "it was bad; job old-job"},
		{name: "another is", scene: declined, given: func(s *scene) { s.Spec.Revision = "newer" }, next: model.Updating},
		{name: "as is the same one under a policy that could help", scene: declined, given: func(s *scene) { s.Spec.Restore.AllowUnclaimed = true }, next: model.Updating},
		{name: "going back to what runs changes nothing", scene: declined, given: func(s *scene) { s.Spec.Revision = "old" }, next: model.Running},
		{name: "the old job is still looked after", scene: declined, given: func(s *scene) { s.restart(s.old()) }, next: model.Recovering},
		{name: "a first deploy leaves none", scene: blank, given: (*scene).decline, says: "no job is running"},
	})
}
