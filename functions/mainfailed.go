package functions

import (
	"fmt"

	"github.com/sluice-operator/sluice/internal/model"
)

// mainFailed is a stall if main() went wrong after it had started the version's job, as it does at a second execute().
// That job looks healthy, and does only a part of the program's work. Asking keeps the answer of the call in the state.
func (t *turn) mainFailed(v *model.Version) *verdict {
	job := v.Job
	if !job.Launched() {
		return nil
	}
	outcome := t.outcome(model.Effect{Action: model.Submit, Cluster: v.Cluster, JobID: job.ID})
	if !outcome.InMain || !job.Seen() || job.End != "" && job.End != model.EndFinished {
		return nil
	}
	return stall(model.StallJobNotRunning, fmt.Sprintf("main() failed after it had started job %s: %s", job.ID, outcome.Error),
		"Deploy a version whose main() starts one job and then returns; a StatementSet makes one job of several INSERTs")
}
