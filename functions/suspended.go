package functions

import (
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// suspended rests until the manifest asks for the job again.
func suspended(t *turn) verdict {
	if t.wanted() {
		return t.update()
	}
	t.sweep(t.spec.CleanUp.Cancelled)
	return stay("%s", t.suspension())
}

// suspend ends a rollout that starts no job, and keeps the state for the one that will.
func (t *turn) suspend() verdict {
	s := t.state
	s.Target = nil
	if old := s.Current; old != nil {
		old.Job.End = model.EndSuspended
		if t.spec.CleanUp.Cancelled == "" {
			t.retire(old.Cluster)
		} else if old.Cluster.Retired {
			old.Swept = model.SweepEverything
		}
	}
	return move(model.Suspended, reasonSuspended, "%s", t.suspension())
}

func (t *turn) suspension() string {
	switch d := restore.Choose(t.facts(restore.Resume)); {
	case d.Next == restore.Start && d.Basis != model.Resumed:
		return "suspended; the job will start from " + d.From.String()
	case t.state.Current == nil:
		return "suspended before the first deploy"
	case d.Next == restore.Start:
		return "suspended; the job will resume from " + d.From.String()
	default:
		return "suspended; the job will resume from its newest state, if that can be found"
	}
}
