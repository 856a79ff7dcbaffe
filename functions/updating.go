package functions

import "github.com/sluice-operator/sluice/internal/model"

// updating records the revision and chooses how to roll it out.
func updating(t *turn) verdict {
	s, spec := t.state, t.spec
	switch {
	case spec.Invalid != "" && s.Current == nil:
		return t.stallOnInvalid()
	case !t.wanted():
		return t.rest()
	case !t.seen.Held || !t.seen.Recorded:
		t.do(model.Effect{Action: model.Hold})
		return *hurry("recording revision %s", spec.Revision)
	}

	old := s.Current
	forgetSavepoint(old)
	s.Declined, s.TornDown = nil, ""
	s.Target = &model.Version{
		Revision: spec.Revision, Shape: spec.Shape, Key: spec.Key(), Rollout: spec.Rollout,
		Parallelism: spec.Parallelism, TaskManagers: spec.TaskManagers, Suspend: spec.Suspend,
		Cluster: model.Cluster{Retired: true},
	}
	switch {
	case spec.Suspend:
		return t.stopOld()
	case spec.Abort:
		return t.fail("%s is set", spec.Fields.Abort)
	case old != nil && (old.Rollout == model.BlueGreen) != (spec.Rollout == model.BlueGreen):
		return t.fail("%s cannot change to or from blue/green, as the Services would change their names", spec.Fields.Rollout)
	case t.rescalesInPlace():
		s.Target.Cluster, s.Target.RescaledFrom = old.Cluster, old.Revision
		return move(model.Rescaling, reasonRescaling, "changing the parallelism from %d to %d on cluster %s",
			old.Parallelism, spec.Parallelism, old.Cluster.ID)
	}

	s.Target.Cluster = t.newCluster()
	if spec.Rollout == model.Replace {
		return t.stopOld()
	}
	return t.startCluster()
}

func (t *turn) rescalesInPlace() bool {
	old := t.state.Current
	return t.spec.RescaleInPlace && t.spec.Rollout != model.BlueGreen &&
		working(old) && !t.interrupted(old) && old.Shape == t.spec.Shape
}
