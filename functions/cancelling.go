package functions

// cancelling stops the old job without a savepoint, for a target that starts empty or starts no job.
func cancelling(t *turn) verdict {
	old := t.state.Current
	if pending := t.fence(old); pending != nil {
		pending.urgent = !old.Cluster.Retired
		return *pending
	}
	t.tell(reasonCanceledJob, "job %s is cancelled", old.Job.ID)
	if target := t.state.Target; !target.Fresh && t.state.Restore == nil && target.Suspend {
		return t.suspend(nil)
	}
	return t.handOver(t.successorState(old))
}
