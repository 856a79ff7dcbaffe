package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// findState is done when the final state of a fenced job is known, or one search for it has ended.
// It asks the JobManager first, and then searches the storage.
func findState(c *engine.Context, job *model.Job) *engine.Result {
	v := versionOf(c, job)
	if NoteFinalState(c, v, nil); job.FinalState != nil {
		return nil
	}
	if slices.Contains(c.State.Versions(), v) {
		if pending := AwaitFinalStatistics(c, v); pending != nil {
			return pending
		}
		if v.Cluster.OnSessionCluster() && job.Search.ID == "" {
			if pending := clusters.AwaitSessionCluster(c, v, inspect.SessionCluster(c, v).Unavailable); pending != nil {
				return pending
			}
		}
	}
	if pending := clusters.AwaitAbandonedJobs(c); pending != nil && job.Search.ID == "" {
		return pending
	}

	// A job that finishes deletes its checkpoints.
	mayHaveFinished := job.End == model.EndLost && (!job.Counters.Checkpoint.Exists() || job.CheckpointsGone)
	result, pending := searchForState(c, v, mayHaveFinished)
	if pending != nil {
		return pending
	}
	problem := result.Problem
	if job.NotFound = false; problem == "" {
		correctLostEnd(c, job, result.End)
		problem = NoteFinalState(c, v, &result)
		if problem != "" && job.End == model.EndLost && !mayHaveFinished {
			job.CheckpointsGone, job.Search.ID = true, ""
			return engine.WaitBriefly("searching the storage for how job %s has ended", job.ID)
		}
		job.NotFound = problem != ""
	}
	if problem != "" {
		c.CountFailure(&job.Search, problem)
	}
	return nil
}

func searchForState(c *engine.Context, v *model.Version, findEnd bool) (model.ObservedSearch, *engine.Result) {
	job := v.Job
	return runSearch(c, &job.Search, "searching the storage for the newest state of job "+job.ID, model.Effect{
		Action: model.SearchStorage, Cluster: v.Cluster, Revision: searchRevision(c, v), JobID: job.ID, Path: c.State.CheckpointFolder,
		NotBefore: restore.NotBefore(job), FindEnd: findEnd,
	})
}

// SearchDuringRemoval starts the search for a lost job's state while its cluster is still being removed.
// Only a JobManager completes checkpoints. In application mode without HA, the one that had the job was the only one that could.
func SearchDuringRemoval(c *engine.Context, v *model.Version) {
	job, observed := v.Job, c.Observed.Cluster(v.Cluster)
	if v.Cluster.Launch != model.LaunchAsApplication || v.Cluster.HighAvailability || v.Cluster.Adopted || !job.Live() || !job.Retained() || inspect.Stateless(c, v) {
		return
	}
	if slices.Contains(observed.EndedProcesses, job.JobManager) {
		searchForState(c, v, false)
	}
}

// versionOf returns the version that a job belongs to. For a predecessor's job, it returns the manifest's revision with no cluster.
func versionOf(c *engine.Context, job *model.Job) *model.Version {
	for _, v := range c.State.Lineage() {
		if v.Job == job {
			return v
		}
	}
	cluster := clusters.Planned(c)
	cluster.Retired, cluster.Archives = true, c.State.Predecessor.Archives
	return &model.Version{Revision: c.Spec().Revision, Cluster: cluster, Job: job}
}

// correctLostEnd records how a lost job really ended, if the search has found that in the storage.
func correctLostEnd(c *engine.Context, job *model.Job, end model.JobStatus) {
	switch {
	case job.End != model.EndLost:
	case end == model.JobFinished:
		job.Status, job.End, job.Ran = end, model.EndFinished, true
		NoteRan(c, job)
	case end != model.JobFailed:
	case job.Mode == model.Batch:
		job.Status, job.End, job.Ran = end, model.EndFailed, true
		NoteRan(c, job)
	case !job.Ran:
		// The job may have had a wrong restore path.
		// A streaming job that had run stays lost, because the removal of its TaskManagers may have caused the failure.
		job.Status, job.End = end, model.EndFailed
	}
}

// runSearch is done when one search pod has reported its result, or has failed with a Problem.
func runSearch(c *engine.Context, try *model.Try, purpose string, effect model.Effect) (model.ObservedSearch, *engine.Result) {
	var result model.ObservedSearch
	searching := engine.Wait("%s", purpose)
	if try.ID == "" {
		if !c.Due(*try) {
			return result, searching
		}
		c.BeginTry(try)
	}
	effect.ID = try.ID
	if i := slices.IndexFunc(c.Observed.Searches, func(s model.ObservedSearch) bool { return s.ID == try.ID }); i >= 0 {
		result = c.Observed.Searches[i]
	}

	switch outcome := c.KeepOutcome(effect); {
	case result.Done:
		return result, nil
	case engine.FailedForGood(outcome):
		return model.ObservedSearch{Problem: "the search pod cannot be created: " + outcome.Error}, nil
	case c.Elapsed(try.At, c.Spec().Timing.Progress):
		return model.ObservedSearch{Problem: strings.TrimSuffix("the search did not end in time: "+cmp.Or(result.Problem, outcome.Error), ": ")}, nil
	case result.ID == "":
		c.Do(effect)
		searching.Reason = strings.TrimSuffix(purpose+": "+outcome.Error, ": ")
	case result.Problem != "":
		searching.Reason += ": " + result.Problem
	}
	if MayLackSecret(c, *try, result.Pending) {
		c.Do(effect)
	}
	return result, searching
}

// MayLackSecret reports whether the effect that has created a pod is to be repeated, since its Secret takes a second call.
func MayLackSecret(c *engine.Context, try model.Try, pending bool) bool {
	return pending && c.Elapsed(try.At, 10*time.Second)
}

// searchRevision returns the revision whose pod template the search uses. If a job in application mode never came up, the same
// fault, such as a wrong bucket, may stop the search pod, so retries alternate with the current and the newest revision.
func searchRevision(c *engine.Context, v *model.Version) string {
	revisions := []string{v.Revision}
	if v.Cluster.Launch == model.LaunchAsApplication && inspect.NeverInitialized(v.Job) {
		if current := c.State.Current; current != nil {
			revisions = append(revisions, current.Revision)
		}
		if c.Spec().Invalid == "" {
			revisions = append(revisions, c.Spec().Revision)
		}
	}
	revisions = slices.Compact(revisions)
	return revisions[v.Job.Search.Failures%len(revisions)]
}

// CheckRequest is done when it is known whether the requested state can be read. If it cannot, CheckRequest returns the problem.
func CheckRequest(c *engine.Context) (problem string, pending *engine.Result) {
	s := c.State
	if s.Check.Of != *s.Restore {
		s.Check = model.Check{Of: *s.Restore}
	}
	// The new revision may bring the volume or the credentials that the path needs.
	result, pending := runSearch(c, &s.Check.Try, "checking that "+s.Restore.String()+" can be read; the job keeps running", model.Effect{
		Action: model.CheckState, Cluster: clusters.Planned(c), Revision: c.Spec().Revision, Path: s.Restore.Path,
	})
	switch {
	case pending != nil:
		return "", pending
	case len(result.Found) > 0:
		s.Check = model.Check{Of: *s.Restore, Passed: true}
		return "", nil
	case result.Problem != "" && s.Check.Failures+1 < model.MaxTries:
		c.CountFailure(&s.Check.Try, result.Problem)
		return "", engine.Wait("%s could not be checked (%s); trying again shortly", s.Restore, result.Problem)
	}
	s.Check = model.Check{}
	return fmt.Sprintf("%s cannot be read: %s", s.Restore, cmp.Or(result.Problem, "no savepoint or checkpoint is there")), nil
}
