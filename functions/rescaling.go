package functions

import (
	"strconv"

	"github.com/sluice-operator/sluice/internal/model"
)

// rescaling changes the size of the job on the cluster that is there: by Flink's
// own means if it has them, and else by a savepoint once there is room.
func rescaling(t *turn) verdict {
	if t.state.Target.Scaling != "" {
		return t.scaleRunningJob()
	}
	if interrupted := t.interruption(); interrupted != nil {
		return *interrupted
	}
	if pending := t.awaitCluster(t.state.Target); pending != nil {
		return t.orFail(pending)
	}
	return t.stopOld()
}

// scaleRunningJob hears no edit until it is over, since a request that is out may take effect at any moment.
func (t *turn) scaleRunningJob() verdict {
	s := t.state
	old, target := s.Current, s.Target
	rescale := model.Effect{
		Action: model.Rescale, Cluster: old.Cluster, Revision: target.Revision, JobID: old.Job.ID, ID: strconv.FormatInt(s.Since.UnixMilli(), 10),
	}
	outcome := t.outcome(rescale)
	switch {
	case working(old) && !t.interrupted(old) && (target.Scaling != model.ScaleAdaptively || succeeded(outcome)):
		resize(old, target)
		s.Target = nil
		return t.rest()
	case working(old) && !t.interrupted(old) && !hopeless(outcome) && !t.elapsed(s.Since, t.spec.Timing.Progress):
		if t.listed(old) != nil {
			t.do(rescale)
		}
		return *wait("asking job %s to rescale", old.Job.ID)
	case outcome.Error != "":
		t.warn(reasonRescaling, "job %s cannot rescale in place, and is upgraded instead: %s", old.Job.ID, outcome.Error)
	}
	target.Scaling, target.RescaledFrom = "", ""
	t.rebuild(target)
	return t.stopOld()
}

// resize makes a version that runs on into another of the same shape.
func resize(v, to *model.Version) {
	v.RescaledFrom = v.Revision
	v.Revision, v.Key, v.Parallelism, v.TaskManagers, v.Vertices = to.Revision, to.Key, to.Parallelism, to.TaskManagers, to.Vertices
}
