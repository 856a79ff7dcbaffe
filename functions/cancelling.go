package functions

// cancelling stops the old job without a savepoint, for a target that starts empty.
func cancelling(t *turn) verdict {
	old := t.state.Current
	if pending := t.fence(old); pending != nil {
		pending.urgent = !old.Cluster.Retired
		return *pending
	}
	t.tell(reasonCanceledJob, "job %s is cancelled", old.Job.ID)
	return t.handOver(t.successorState(old))
}
