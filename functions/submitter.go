package functions

import (
	"cmp"
	"fmt"

	"github.com/sluice-operator/sluice/internal/model"
)

// mostKills bounds the tries of a submitter that is killed where it runs, as one that lacks memory always is.
const mostKills = 5

func signalled(exitCode int32) bool { return exitCode > 128 && exitCode <= 192 }

// runSubmitter has a pod submit a job that Flink does not list yet, and says what that is waiting for. One that
// is killed is followed by another under the same job id, which Flink accepts only once.
func (t *turn) runSubmitter(v *model.Version, start model.Effect) (obstacle string) {
	job, seen := v.Job, t.seen.Cluster(v.Cluster).Submitter
	try := &job.Submitter.Try
	if try.ID == "" {
		if !t.due(*try) {
			return try.Cause
		}
		t.begin(try)
	}

	start.Action, start.ID = model.Start, try.ID
	switch outcome := t.outcome(start); {
	case outcome.Refused:
		t.refuse(job, "its submitter cannot be created: "+outcome.Error)
	case seen == nil || seen.ID != try.ID || !seen.Started:
		t.do(start)
	case !seen.Ended && seen.Problem != "":
		return "its submitter " + seen.Problem
	case !seen.Ended, t.flink(v) == nil:
	case seen.ExitCode == nil || signalled(*seen.ExitCode) && try.Failures+1 < mostKills:
		t.miss(try, "its submitter was killed: "+cmp.Or(seen.Problem, "its pod is gone"))
		t.warn(reasonJobSubmissionFailed, "job %s is submitted again, as %s", job.ID, try.Cause)
	case *seen.ExitCode == 0:
		t.refuse(job, "main() has ended without starting a job")
	default:
		t.refuse(job, fmt.Sprintf("in its submitter, %s", seen.Problem))
	}
	return ""
}

// mayHaveArrived reports a job that Flink was never seen to list, but may have been sent. A submitter's failure,
// unlike Flink's own refusal, may be a timeout.
func mayHaveArrived(v *model.Version) bool {
	return v.Cluster.Style.Submitter && v.Job.Launched() && !v.Job.Seen()
}

func (t *turn) trackSubmitter(v *model.Version) {
	if seen := t.seen.Cluster(v.Cluster).Submitter; seen != nil && seen.ID == v.Job.Submitter.ID && seen.ExitCode != nil {
		v.Job.Submitter.ExitCode = seen.ExitCode
	}
}
