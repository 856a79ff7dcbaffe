package functions

import (
	"fmt"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// A guest is an application on another resource's session cluster. It goes through the same phases,
// but it can neither make its cluster nor remove it. What it does instead is here.

const (
	// orphanGrace outlasts Flink's default heartbeat timeout, after which tasks without a JobManager end.
	orphanGrace = time.Minute
	// These bound the submissions that are watched for.
	mostForsaken, forsakenFor = 8, 24 * time.Hour
)

func (t *turn) host(v *model.Version) model.ObservedHost {
	if host := t.seen.Cluster(v.Cluster).Host; host != nil {
		return *host
	}
	return model.ObservedHost{Closed: "has not been looked at yet"}
}

// awaitHost is done when the session cluster takes jobs. Its troubles are no fault of the version's.
func (t *turn) awaitHost(v *model.Version, lack string) *verdict {
	if lack == "" {
		return nil
	}
	cause := fmt.Sprintf("session cluster %s %s", v.Cluster.Seat.Host, lack)
	if t.elapsed(latest(t.state.Since, v.Cluster.Since), t.spec.Timing.Progress) {
		return stall(model.StallHostNotReady, cause, "See to that resource, or correct "+t.spec.Fields.Reference+"; this one goes on by itself")
	}
	return wait("%s", cause)
}

// awaitSeat is done when the session cluster can take the version's job, and has its jar.
func (t *turn) awaitSeat(v *model.Version) *verdict {
	host, c := t.host(v), &v.Cluster
	if pending := t.awaitHost(v, host.Closed); pending != nil {
		return pending
	}
	if c.Retired || c.Seat != host.Offer {
		c.Seat, c.HighAvailability, c.Archives = host.Offer, host.HighAvailability, host.Archives
		c.Incarnation, c.Since, c.Retired = t.nextAttempt(), t.now, false
		return hurry("taking a place on session cluster %s", c.Seat.Host)
	}
	flink := t.flink(v)
	if flink == nil || host.Process != "" && host.Process != flink.Process {
		return t.awaitHost(v, "does not answer")
	}
	if pending := t.awaitLateJobs(); pending != nil {
		return pending
	}
	if flink.Staged {
		return nil
	}

	stage := model.Effect{Action: model.Stage, Cluster: *c, Revision: v.Revision}
	t.do(stage)
	switch outcome := t.outcome(stage); {
	case hopeless(outcome):
		return stall(model.StallClusterNotReady, "the jar cannot be fetched: "+outcome.Error, "Correct the spec or remove the cause; Sluice keeps trying")
	case outcome.Error != "":
		return wait("fetching the jar again, after %s", outcome.Error)
	default:
		return wait("fetching the jar")
	}
}

// fenceGuest is [turn.fence] on a cluster whose pods have to stay.
func (t *turn) fenceGuest(v *model.Version) *verdict {
	job, timing := v.Job, t.spec.Timing
	remains := func(since time.Time, cause string) *verdict {
		if t.elapsed(since, timing.Progress) {
			return stall(model.StallPodsRemain, cause, "Restart or delete session cluster "+v.Cluster.Seat.Host)
		}
		return wait("%s", cause)
	}
	lost := t.lost(v)
	if !lost {
		job.ForgottenAt = time.Time{}
	} else if job.ForgottenAt.IsZero() {
		job.ForgottenAt = t.now
	}

	switch {
	case t.host(v).Gone:
	case !job.Live() && v.Cluster.Retired:
	case !job.Live():
		if t.elapsed(job.EndedAt, timing.Progress) {
			return stall(model.StallPodsRemain, fmt.Sprintf("a TaskManager that session cluster %s has lost may still have tasks of job %s", v.Cluster.Seat.Host, job.ID),
				"Delete the pod of the TaskManager that Flink does not list")
		}
		return wait("waiting for a TaskManager that does not answer, and may still have tasks of job %s", job.ID)
	case lost && !v.Cluster.HighAvailability && t.replaced(v):
		return remains(job.ForgottenAt, fmt.Sprintf("the tasks of job %s may outlive their JobManager, until their cluster is rebuilt", job.ID))
	case job.Seen() && !lost:
		t.cancel(v)
		return remains(job.CancelledAt, fmt.Sprintf("job %s is cancelled, and has not ended yet", job.ID))
	case lost && !t.elapsed(job.ForgottenAt, orphanGrace):
		return wait("no JobManager knows of job %s; waiting for any of its tasks to notice", job.ID)
	case !lost && job.Refusal == "" && (t.flink(v) == nil || !t.elapsed(job.LaunchedAt, timing.Progress)):
		return remains(job.LaunchedAt, fmt.Sprintf("the submission of job %s may still arrive", job.ID))
	default:
		t.forsake(v)
	}
	t.end(job, model.EndLost)
	return nil
}

func (t *turn) forsake(v *model.Version) {
	s := t.state
	s.Forsaken = append(s.Forsaken[max(len(s.Forsaken)-mostForsaken+1, 0):], model.Forsaken{JobID: v.Job.ID, Cluster: v.Cluster, At: t.now})
}

// cancelLateJobs cancels the forsaken jobs that have come to run after all, and forgets those that no longer can.
func (t *turn) cancelLateJobs() {
	t.state.Forsaken = prune(t.state.Forsaken, func(f model.Forsaken) bool {
		cluster := t.seen.Cluster(f.Cluster)
		seen := cluster.Flink.Job(f.JobID)
		if seen != nil && !seen.Status.Terminal() {
			t.do(model.Effect{Action: model.Cancel, Cluster: f.Cluster, JobID: f.JobID})
			return false
		}
		return seen != nil || cluster.Host != nil && cluster.Host.Gone || t.since(f.At) > forsakenFor
	})
}

// awaitLateJobs is done when none of them is seen to run.
func (t *turn) awaitLateJobs() *verdict {
	for _, f := range t.state.Forsaken {
		if seen := t.seen.Cluster(f.Cluster).Flink.Job(f.JobID); seen != nil && !seen.Status.Terminal() {
			return wait("cancelling job %s, whose submission came late", f.JobID)
		}
	}
	return nil
}

// vacate is done when no job is at work on a session cluster that is draining. A job that
// it stops counts as interrupted, so every phase resumes it once there is a cluster again.
func (t *turn) vacate() *verdict {
	for _, v := range t.state.Versions() {
		job := v.Job
		if !v.Cluster.Borrowed() || !job.Live() || !job.Seen() || t.lost(v) {
			continue
		}
		draining := t.host(v).Draining
		if draining && !job.Vacating && !job.StopAsked {
			forgetSavepoint(v)
		}
		if job.Vacating = draining; !draining {
			continue
		}
		if !job.CancelledAt.IsZero() {
			return t.fence(v)
		}
		facts := t.facts(restore.Suspend)
		facts.Jobs, facts.Live = []*model.Job{job}, t.live(v)
		// Nobody has asked this job to stop, so it gives a savepoint whatever its mode.
		if facts.Policy.PreferCheckpoint {
			facts.Policy.PreferCheckpoint, facts.Policy.Fallback = false, true
		}
		if t.rewinding() && facts.Live.Condition != restore.Healthy {
			facts.Request = t.requestFor(v)
		}
		d := restore.Choose(facts)
		if d.Next == restore.Cancel && (job.Savepoint.ID == "" || t.savepointUnanswered(v)) {
			return t.fence(v)
		}
		pending := t.makeWay(v, d)
		if pending != nil && pending.stall != "" {
			pending.reason = fmt.Sprintf("session cluster %s is to go, but %s", v.Cluster.Seat.Host, pending.reason)
		}
		return pending
	}
	return nil
}
