package functions

import "github.com/sluice-operator/sluice/internal/model"

// suspended rests without a cluster until the manifest asks for the job again.
func suspended(t *turn) verdict {
	if t.wanted() {
		return t.update()
	}
	return stay("%s", suspension(t.state))
}

// suspend ends a rollout that starts no job, and keeps the state for the one that will.
func (t *turn) suspend(from model.RestorePoint) verdict {
	s := t.state
	s.Target = nil
	if old := s.Current; old != nil {
		old.Job.End, old.Job.Left, s.Restore = model.EndSuspended, &from, nil
		t.retire(old.Cluster)
	}
	return move(model.Suspended, reasonSuspended, "%s", suspension(s))
}

func suspension(s *model.State) string {
	if s.Current == nil {
		return "suspended before the first deploy"
	}
	return "suspended; the job will resume from " + s.Current.Job.Newest().String()
}
