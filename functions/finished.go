package functions

// finished rests until the manifest has a new revision: a job that has done its work is not run again.
func finished(t *turn) verdict {
	if t.wanted() {
		return t.update()
	}
	t.sweep(t.spec.CleanUp.Finished)
	return stay("job %s has finished", t.state.Current.Job.ID)
}
