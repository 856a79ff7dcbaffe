package bluegreen

import (
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// Facts describes the active child's job for the gate, as far as the parent can see it. Only the child knows the job's checkpoints.
func Facts(c *engine.Context, live restore.Live) restore.Facts {
	f, active := gate.Facts(c, restore.Deploy), c.State.BlueGreen.Active
	observed := inspect.Child(c, active)
	if observed == nil {
		return f
	}
	job := &model.Job{ID: observed.Job.ID, JobManager: model.UnknownJobManager, From: model.SavepointAt(active.From), Mode: observed.Job.Mode, Ran: true}
	if job.Mode == model.Batch && observed.From.Path != "" {
		job.From = observed.From // A batch job passes that state on, and a child that was edited has chosen it by itself.
	}
	if request := observed.Request; request.Token == c.State.BlueGreen.Token {
		job.Savepoint.Taken = model.SavepointAt(request.Path)
	}
	if live.RunsBeside = true; serves(observed) {
		live.Condition = restore.Healthy
	}
	f.Jobs, f.Live, f.Policy.NoStorage = []*model.Job{job}, live, f.Policy.NoStorage && !observed.HoldsState
	return f
}

// firstStart decides again where the first job starts, as long as no job has run. The child is stale if it was given another path.
func firstStart(c *engine.Context, child *model.Child) (_ restore.Decision, stale bool) {
	if c.State.Ran || inspect.Child(c, child) == nil || child.From == "" {
		return restore.Decision{}, false
	}
	d := restore.Choose(gate.Facts(c, restore.Deploy))
	return d, d.From.Path != child.From
}
