package functions

import (
	"testing"

	"github.com/sluice-operator/sluice/internal/model"
)

func TestFailed(t *testing.T) {
	broken := func(phase model.Phase) *scene {
		s := steady(phase)
		s.ended(s.old(), model.JobFailed, model.EndFailed)
		s.old().Job.Counters.LastFailure = model.Failure{At: now, Cause: "boom"}
		return s
	}
	decide(t, model.Failed, []row{
		{name: "F26 it rests with its cause, also without its JobManager", scene: broken, given: func(s *scene) { s.restart(s.old()) }, says: "boom"},
		{name: "its newest state is noted while Flink still knows it", scene: broken, also: func(s model.State) bool { return *s.Current.Job.Left == checkpoint7 }},
		{name: "a new revision runs it again", scene: broken, given: (*scene).edit, next: model.Updating},
		{name: "as does newly requested state", scene: broken, given: func(s *scene) { s.Spec.Restore.From = requested.Path }, next: model.Updating},
	})
}
