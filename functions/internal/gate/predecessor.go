package gate

import (
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
)

// TakePredecessor copies the record of a deleted resource of the same name into the state.
func TakePredecessor(c *engine.Context, record *model.LastState) {
	s := c.State
	s.Predecessor = &model.LastState{Ran: record.Ran, Restored: record.Restored, Archives: record.Archives}
	for _, job := range record.Jobs {
		previous := *job
		if job.Live() {
			previous.CancelledAt = c.Now // Whoever ended the job may have cancelled it.
		}
		if NoteEnded(c, &previous, model.EndLost); s.Machine == model.BlueGreenMachine && previous.FinalState == nil {
			previous.NotFound, previous.Search.Cause = true, "its child resource was deleted before Flink reported the final checkpoint statistics"
		}
		s.Predecessor.Jobs = append(s.Predecessor.Jobs, &previous)
	}
	s.CheckpointFolder, s.Used = record.CheckpointFolder, record.Used.Union(s.Used)
	if s.Restore != nil && s.Restore.Kind == model.FromManifest && record.Used.Has(model.FromManifest, s.Restore.Path) {
		s.Restore = nil
	}
}

// AssumePredecessor records that an earlier job may have run under this name.
// The state has to remember that, because the user is told to remove the workloads that show it.
func AssumePredecessor(c *engine.Context) {
	s := c.State
	if s.Predecessor != nil || s.Machine == model.SessionMachine {
		return
	}
	record := c.Observed.LastState.Record
	switch {
	case record == nil:
		s.Predecessor = new(model.LastState)
	case record.AppliesTo(c.Spec().Restore.Mode):
		TakePredecessor(c, record)
	default:
		return
	}
	// The earlier job will already have had the manifest's restore path. The record of a child lags behind what its parent has seen.
	if (record == nil || c.Observed.UnmanagedChildStays) && s.Restore != nil && s.Restore.Kind == model.FromManifest {
		s.Restore = nil
	}
}
