package functions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// auditGrace is how long a JobManager has to account for an ended job, beyond the lag of its cache.
const auditGrace = 10 * time.Second

// findState is done when the newest state of a fenced job is known, or another
// has been chosen. It asks the JobManager, and failing that the storage.
func (t *turn) findState(v *model.Version) *verdict {
	job := v.Job
	switch {
	case job.Left != nil, t.state.Restore != nil, !job.Launched():
		return nil
	case job.Mode == model.Batch, job.Refusal != "" && !job.Seen() && !mayHaveArrived(v), t.spec.Restore.Stateless && storesNothing(v):
		t.leaveAsGiven(job)
		return nil
	}
	if pending := t.awaitAudit(v); pending != nil {
		return pending
	}

	if v.Cluster.Borrowed() && job.Search.ID == "" {
		if pending := cmp.Or(t.awaitHost(v, t.host(v).Closed), t.awaitLateJobs()); pending != nil {
			return pending
		}
	}
	pending := t.search(v)
	if pending == nil || job.Search.Failures < model.MaxTries {
		return pending
	}
	if policy := t.spec.Restore; policy.AllowEmpty || policy.Stateless {
		// A version on trial has lost only what it added to the state it was given.
		var instead model.RestorePoint
		if v == t.state.Target {
			instead = job.From
		}
		t.warn(reasonStartingEmpty, "the state of job %s cannot be found (%s); going on from %s, as the manifest allows",
			job.ID, job.Search.Cause, instead)
		job.Left = &instead
		return nil
	}
	return stall(model.StallStateNotFound,
		fmt.Sprintf("the newest state of job %s, which started from %s, cannot be found: %s", job.ID, job.From, job.Search.Cause),
		fmt.Sprintf("Make it readable, set %s to the state to resume from, or set %s", t.restoreField(), t.spec.Fields.AllowEmpty))
}

// storesNothing reports a job of which no search would find anything, or whose JobManager never came up.
func storesNothing(v *model.Version) bool {
	job := v.Job
	inMemory := job.Counters.Checkpoint.Exists() && job.Counters.Checkpoint.Path == ""
	return job.Crash != "" || inMemory || job.Checkpointing.Known && job.Checkpointing.Interval == 0 && !job.StopAsked
}

// awaitAudit is done when the JobManager has accounted for the ended job, or will not.
func (t *turn) awaitAudit(v *model.Version) *verdict {
	job, lag := v.Job, t.spec.Timing.StatisticsLag
	if job.Audited || t.forgotten(v) || t.elapsed(job.EndedAt, lag) && t.elapsed(job.EndedAt, lag+auditGrace) {
		return nil
	}
	return wait("job %s has ended; waiting for Flink's final account of it", job.ID)
}

func (t *turn) search(v *model.Version) *verdict {
	job, try := v.Job, &v.Job.Search
	searching := wait("searching the storage for the newest state of job %s", job.ID)
	if try.ID == "" {
		if !t.due(*try) {
			return searching
		}
		t.begin(try)
	}

	effect := model.Effect{Action: model.Search, Cluster: v.Cluster, Revision: t.searcher(v), JobID: job.ID, ID: try.ID, Path: t.state.CheckpointFolder}
	var result model.ObservedSearch
	if i := slices.IndexFunc(t.seen.Searches, func(s model.ObservedSearch) bool { return s.ID == try.ID }); i >= 0 {
		result = t.seen.Searches[i]
	}
	switch outcome := t.outcome(effect); {
	case result.Done:
		problem := t.judgeSearch(job, result)
		if problem == "" {
			return nil
		}
		t.miss(try, problem)
	case hopeless(outcome):
		t.miss(try, "the pod to search with cannot be created: "+outcome.Error)
	case t.elapsed(try.At, t.spec.Timing.Progress):
		t.miss(try, strings.TrimSuffix("the search did not end in time: "+result.Problem, ": "))
	case result.ID == "":
		t.do(effect)
	case result.Problem != "":
		searching.reason += ": " + result.Problem
	}
	return searching
}

// searcher returns the revision whose pod makes the search. What kept an embedded job
// from ever being seen may stop that pod too, so the revisions around it take turns.
func (t *turn) searcher(v *model.Version) string {
	revisions := []string{v.Revision}
	if v.Cluster.Style.Embedded && !v.Job.Seen() {
		if current := t.state.Current; current != nil {
			revisions = append(revisions, current.Revision)
		}
		if t.spec.Invalid == "" {
			revisions = append(revisions, t.spec.Revision)
		}
	}
	revisions = slices.Compact(revisions)
	return revisions[v.Job.Search.Failures%len(revisions)]
}

// judgeSearch accepts what was found, unless the job is known to have had something newer.
func (t *turn) judgeSearch(job *model.Job, result model.ObservedSearch) (problem string) {
	known, found := job.Counters.Checkpoint, result.Newest
	upToDate := found.Exists() && found.Number >= known.Number
	finished := job.End == model.EndFinished
	switch {
	case result.Problem != "":
		return result.Problem
	case upToDate && (!finished || found.Kind == model.FromSavepoint):
		t.leave(job, found)
	case finished && job.Savepoint.ID != "" && !job.Audited:
		return "it was asked to stop with a savepoint and has finished, but none is in " + folders(result)
	case finished && !t.leaveFinished(job):
		return "it has finished, and Flink has deleted its checkpoints"
	case finished:
	case known.Exists() && !retained(job) && t.mayGoBack(job, found):
		job.Left = new(cmp.Or(found, job.From))
		t.warn(reasonOlderState, "job %s kept no checkpoint, so it goes on from %s, as the manifest allows", job.ID, job.Left)
	case known.Exists():
		return fmt.Sprintf("it had reached %s, but nothing as new is in %s", known, folders(result))
	case result.NoCheckpointFolder && job.Checkpointing.Interval > 0:
		return "it takes checkpoints, but no setting names their folder"
	default:
		t.leaveAsGiven(job)
	}
	return ""
}

// mayGoBack reports whether the manifest accepts a job's last savepoint, or failing that its start, for state that was never stored.
func (t *turn) mayGoBack(job *model.Job, savepoint model.RestorePoint) bool {
	policy := t.spec.Restore
	restarting := t.state.Target == nil && t.spec.Recovery.RestartFailed && (savepoint.Exists() || job.From.Exists())
	return policy.OlderSavepoint && (restarting || savepoint.Exists() && job.EndedAt.Sub(savepoint.At) <= policy.MaxCheckpointAge)
}

func folders(result model.ObservedSearch) string {
	if len(result.Folders) == 0 {
		return "any folder that the settings name"
	}
	return strings.Join(result.Folders, " or ")
}
