package functions

import "fmt"

// failed rests, with the root cause, until the manifest changes.
func failed(t *turn) verdict {
	if t.wanted() {
		return t.update()
	}
	return stay("%s", t.failure())
}

func (t *turn) failure() string {
	job := t.state.Current.Job
	return fmt.Sprintf("job %s has ended: %s. A new revision resumes from its newest state", job.ID, failureOf(job))
}
