package functions

// cancelling stops the old job without a savepoint, for a target that does not go on from its state or starts no job.
func cancelling(t *turn) verdict {
	old := t.state.Current
	if pending := t.fence(old); pending != nil {
		pending.urgent = !old.Cluster.Retired
		return *pending
	}
	t.tell(reasonCanceledJob, "job %s is cancelled", old.Job.ID)
	if t.state.Target.Suspend {
		return t.suspend()
	}
	return t.stopOld()
}
