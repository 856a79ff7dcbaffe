package functions

import (
	"fmt"

	"github.com/sluice-operator/sluice/internal/model"
)

// failed rests, with the root cause, until the manifest changes or asks for restarts.
func failed(t *turn) verdict {
	if t.wanted() {
		return t.update()
	}
	if t.interrupted(t.state.Current) {
		return t.restartFailed()
	}
	switch t.state.Current.Job.End {
	case "", model.EndFinished:
		// It has turned up after its submitter failed.
		return t.rest()
	case model.EndCancelled:
		t.sweep(t.spec.CleanUp.Cancelled)
	default:
		t.sweep(t.spec.CleanUp.Failed)
	}
	return stay("%s", t.failure())
}

func (t *turn) restartFailed() verdict {
	job := t.state.Current.Job
	return move(model.Recovering, reasonJobFailed, "job %s has failed, and is run again: %s", job.ID, failureOf(job)).asWarning()
}

func (t *turn) failure() string {
	job := t.state.Current.Job
	if t.chosen() && job.Given(t.state.Restore) {
		return fmt.Sprintf("job %s did not start from %s: %s. A new revision tries the same state, and `sluice restore` chooses other", job.ID, job.From, failureOf(job))
	}
	next := "resumes from its newest state"
	switch policy := t.spec.Restore; {
	case t.stateless(t.state.Current):
		next = "starts empty"
	case policy.Unspecified:
		next = "needs " + t.spec.Fields.UpgradeMode + " to say what becomes of its state"
	case !job.Ran && job.From.Path != "":
		next += ". If no version can start from " + job.From.String() + ", choose other state with `sluice restore`"
	}
	return fmt.Sprintf("job %s has ended: %s. A new revision %s", job.ID, failureOf(job), next)
}
