package functions

import (
	"testing"

	"github.com/sluice-operator/sluice/internal/model"
)

func TestFinished(t *testing.T) {
	done := func(phase model.Phase) *scene {
		s := steady(phase)
		s.ended(s.old(), model.JobFinished, model.EndFinished)
		return s
	}
	decide(t, model.Finished, []row{
		{name: "F26 a new JobManager does not run it again", scene: done, given: func(s *scene) { s.restart(s.old()) }, says: "has finished"},
		{name: "nor does a change of policy", scene: done, given: func(s *scene) { s.Spec.Restore.AllowEmpty = true }},
		{name: "F25 a new revision does", scene: done, given: (*scene).edit, next: model.Updating},
	})
}
