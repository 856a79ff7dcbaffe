package adopt

import (
	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/functions/internal/triggers"
	"github.com/sluice-operator/sluice/internal/model"
)

// HandleNew handles the phase New. It begins the first rollout, unless there are signs of an earlier job.
// Starting afresh could then run the job twice, or without its state.
func HandleNew(c *engine.Context) engine.Result {
	record := c.Observed.LastState.Record
	switch {
	case c.Observed.Adoption != nil && !inspect.RestoreRequested(c):
		result := adopt(c, c.Observed.Adoption)
		if result.Stall == model.StallNotAdopted && restoreWasDiscarded(c) {
			result.Reason += "; the restore request that was made while its workloads ran is discarded"
		}
		return result
	case len(c.Observed.Unmanaged) > 0:
		// Otherwise the job would start as soon as the workloads are gone, before the user can name their final state.
		triggers.ForgetRestoreRequest(c)
		gate.AssumePredecessor(c)
		next := "then choose that state with `sluice restore`"
		if c.Spec().Restore.OnRecreate == model.RecreateEmpty && !c.Observed.HasFinalizer {
			next = "the job then starts empty, unless sluice.on-recreate is removed first"
		}
		return *rollout.StallOnUnmanaged(c, "Stop the job with a savepoint, and delete any workloads; "+next)
	case inspect.RestoreRequested(c) && c.Spec().Invalid == "":
		if c.Observed.Adoption != nil || c.Observed.HasFinalizer {
			gate.AssumePredecessor(c)
		}
		// Nothing records how the job ended, and the pods of its session cluster stay.
		if candidate := c.Observed.Adoption; candidate != nil && candidate.End == "" && c.Spec().SessionCluster != "" && !c.Elapsed(c.State.Restore.At, clusters.TaskTimeout) {
			return *engine.Wait("waiting for any remaining tasks of job %s to time out", candidate.JobID)
		}
	case restoreWasDiscarded(c):
		return *engine.Stall(model.StallUnknownHistory, "the restore request in the annotation "+model.RestoreAnnotation+" is discarded, as it was made before Sluice first saw the resource or while other workloads ran",
			"Choose the state again with `sluice restore`, or remove the annotation")
	case c.Observed.HasFinalizer && c.State.Machine == model.SessionMachine:
		return *engine.Stall(model.StallUnknownHistory, "the resource has a finalizer but no record of its cluster, as after a restore from backup",
			"Start it anew with `sluice restore --empty`, or remove the finalizer")
	case c.Observed.HasFinalizer:
		gate.AssumePredecessor(c)
	}
	if c.Spec().Invalid != "" {
		return rollout.StallOnInvalidSpec(c)
	}
	// The record may have changed since an earlier step assumed a predecessor.
	if record.AppliesTo(c.Spec().Restore.Mode) && !c.Spec().IsChild {
		gate.TakePredecessor(c, record)
	}
	if predecessor := c.State.Predecessor; predecessor != nil && c.Observed.HasFinalizer {
		predecessor.Restored = true
	}
	// The stall continues in this phase, because an alert would clear during a move to Updating.
	if d := restore.Choose(gate.Facts(c, restore.Deploy)); d.Stall == model.StallUnknownHistory && c.Before.Stall == d.Stall && (d.Job == nil || d.Job.FinalState != nil) {
		return *engine.Stall(d.Stall, d.Cause, d.Remedy)
	}
	c.NextAttempt()
	return rollout.Begin(c)
}

func restoreWasDiscarded(c *engine.Context) bool {
	return c.Spec().Nonces.RestoreRequest != "" && c.Spec().Nonces.RestoreRequest == c.State.Nonces.RestoreRequest && !inspect.RestoreRequested(c)
}
