package functions

// rescaling waits until the cluster that is there has room for the new parallelism.
func rescaling(t *turn) verdict {
	if interrupted := t.interruption(); interrupted != nil {
		return *interrupted
	}
	if pending := t.awaitCluster(t.state.Target); pending != nil {
		return t.orFail(pending)
	}
	return t.stopOld()
}
