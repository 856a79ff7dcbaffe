package gate

import (
	"cmp"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/internal/model"
)

// timerSearchTimeout is short, since a canonical savepoint will do as well.
const timerSearchTimeout = 30 * time.Second

// AwaitTimers is done when the format of the version's savepoint for the target can be chosen. It searches once for each upgrade.
func AwaitTimers(c *engine.Context, v *model.Version) *engine.Result {
	job, search := v.Job, &v.TimerSearch
	asked := job.StopAsked || job.Savepoint.ID != "" || job.Savepoint.Taken.Exists()
	if asked || v.Timers != "" || search.Failures > 0 || !job.Retained() || !inspect.MayHandOverNatively(c, v, c.State.Target) {
		return nil
	}
	result, pending := runSearch(c, search, "reading a checkpoint of job "+job.ID+", to choose the format of its savepoint", searchOfRunningJob(c, v))
	if pending != nil && !c.Elapsed(search.At, timerSearchTimeout) {
		return pending
	}
	why := cmp.Or(result.Problem, "there was no answer within "+timerSearchTimeout.String())
	if v.Timers, *search = result.Timers, (model.Try{}); v.Timers == "" {
		search.Failures++
		c.Inform(engine.ReasonSavepointing, "the savepoint of job %s is a canonical one, as no checkpoint has shown where its timers are: %s", job.ID, why)
	}
	return nil
}

func searchOfRunningJob(c *engine.Context, v *model.Version) model.Effect {
	return model.Effect{
		Action: model.SearchStorage, Cluster: v.Cluster, Revision: v.Revision, JobID: v.Job.ID, Path: c.State.CheckpointFolder, FindTimers: v.Job.Checkpointing.RocksDB,
	}
}
