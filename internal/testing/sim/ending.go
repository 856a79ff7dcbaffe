package sim

import (
	"slices"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// A healthy job is never ended for a way on that has not been checked, and never traded for older state.

// calm is how long a job has to run after a restart to count as healthy again.
const calm = 90 * time.Second

// endedHealthy returns the write with which Sluice set out to end a job that was doing its work, or nil.
func (w *world) endedHealthy(run flink.Run) *statusWrite {
	byOthers := run.Outcome == flink.Lost && anyWithin(w.losses, w.cluster.processes[run.JobManager].pod.CreationTimestamp.Time, run.Ended) ||
		run.Outcome == flink.Failed && !run.FailedByStop || slices.Contains(w.user.endedByHand, run.JobID)
	if run.Outcome == "" || run.Outcome == flink.Finished || byOthers || run.Batch || setsOwnPath(run) {
		return nil
	}
	end, last := w.endOf(run), run.Executions[len(run.Executions)-1]
	steady := len(run.Executions) == 1 && !run.Recovered || end.at.Sub(last.Start) > calm
	if !steady || w.wasSilent(end) || !last.End.IsZero() && last.End.Before(run.Ended) || !w.deployed(run, end.at) {
		return nil
	}
	return end
}

// checkEnd fails if Sluice ended a healthy job with no savepoint, and the user had not allowed that.
func (w *world) checkEnd(ran []flink.Run, run flink.Run) {
	if run.Outcome == flink.Stopped {
		return
	}
	end := w.endedHealthy(run)
	if end == nil || end.resource.DeletionTimestamp != nil || end.app == nil || end.app.DeletionTimestamp != nil || string(end.app.UID) != w.lifeOf(run).uid ||
		!w.user.versionOf(run).namesPlace() {
		return
	}
	// One side of a pair is ended once the other has taken over.
	if slices.ContainsFunc(ran, func(other flink.Run) bool {
		return w.paired(other, run) && other.Executions[0].Start.Before(run.Ended) && (other.Outcome == "" || other.Ended.After(w.submissionOf(run).Submitted))
	}) {
		return
	}
	u, rest := w.user, w.lastRest(end)
	said := func(says func(manifest) bool) bool { return slices.ContainsFunc(u.during(end, end), says) }
	chose := slices.ContainsFunc(w.sources(end), func(r *kube.Resource) bool { return r.Annotations[model.RestoreAnnotation] != "" })
	switch {
	case u.settings[operatorKey+"cluster.health-check.enabled"] == "true": // It has its own idea of health.
	case said(manifest.stateless), (said(manifest.allowsEmpty) || chose) && w.hindered():
	case u.cancelled && u.versionOf(run).settings[savepointFolderKey] == "": // The user has asked for its end, and named no place for a savepoint.
	case run.FailedByStop:
		if run.CheckpointInterval == 0 && len(run.Snapshots) == 0 {
			w.violate("a stop failed the healthy %s, which had no snapshot to go back to", describe(run))
		}
	case !said(manifest.allowsCheckpoint) && u.versionOf(run).settings[savepointFolderKey] != "":
		w.violate("the healthy %s was %s with no savepoint", describe(run), run.Outcome)
	case newestOf(run) == nil && run.CheckpointInterval > 0 && u.versionOf(run).settings[savepointFolderKey] == "":
		// It has completed no checkpoint, and has nowhere else to put its state.
	case said(manifest.prefersCheckpoint):
		if !w.keptSince(run, run.Submitted) {
			w.violate("the healthy %s was %s with no checkpoint that outlasts it", describe(run), run.Outcome)
		}
	case said(func(m manifest) bool {
		age := m.MaxCheckpointRestoreAgeSeconds
		return m.allowsOlder() && age != nil && w.inDoubt(run) && w.keptSince(run, end.at.Add(-time.Duration(*age)*time.Second-timing.Poll))
	}):
		w.happen(groupCheck, "a savepoint of a stated age in place of a new one")
	case !w.keptSince(run, rest.at.Add(-freshness)):
		w.violate("the healthy %s was %s with no fresh checkpoint", describe(run), run.Outcome)
	default:
		w.happen(groupCheck, "a fresh checkpoint in place of a savepoint")
	}
}

// freshness is how long before an upgrade was begun a checkpoint still counts as fresh.
const freshness = 10 * time.Second

// lastRest returns the write with which the resource last left a settled phase, before another write.
func (w *world) lastRest(before *statusWrite) *statusWrite {
	rest := before
	for _, write := range slices.Backward(w.writes[:slices.Index(w.writes, before)]) {
		if write.resource.UID == before.resource.UID {
			if phaseIn(write.resource.Status).Settled() {
				break
			}
			rest = write
		}
	}
	return rest
}

// keptSince reports whether the job took a snapshot since then that outlasted it.
func (w *world) keptSince(run flink.Run, since time.Time) bool {
	return slices.ContainsFunc(run.Snapshots, func(s flink.Snapshot) bool {
		used := func(other flink.Run) bool { return pathOf(other) == s.Path && other.Submitted.After(run.Ended) }
		return !s.Time.Before(since) && (w.durable(s.Path) || slices.ContainsFunc(w.flink.Runs(), used))
	})
}

// checkPathWasChecked fails if a healthy job was ended for a start from a path that never existed.
func (w *world) checkPathWasChecked(ran []flink.Run, attempt flink.Run) {
	i := slices.IndexFunc(ran, func(run flink.Run) bool { return run.Executions[0].Start.After(attempt.Submitted) })
	if i < 0 {
		i = len(ran)
	}
	if !strings.HasPrefix(attempt.Given, mistypedPath) || i == 0 || w.lifeOf(ran[i-1]) != w.lifeOf(attempt) || w.paired(ran[i-1], attempt) {
		return
	}
	victim := ran[i-1]
	end := w.endedHealthy(victim)
	if end == nil || end.app == nil || w.user.kind == pairKind && w.user.gaveWay(ran, victim) || victim.Ended.After(attempt.Submitted) || w.user.host.edits+w.coverage[Item{groupUser, hostDeleted}] > 0 {
		return
	}
	// Only a job that was ended for this request counts, and none that was on its way out for another cause.
	began := w.lastRest(end)
	asked := w.user.during(began, end)
	chosen := began.app != nil && strings.HasSuffix(began.app.Annotations[model.RestoreAnnotation], " "+attempt.Given)
	named := !slices.ContainsFunc(asked, func(m manifest) bool {
		return m.SavepointPath != attempt.Given || m.request() == 0 || m.kind == lyftKind
	})
	if (chosen || named) && !slices.ContainsFunc(asked, func(m manifest) bool { return m.suspend }) && !w.user.cancelled {
		w.violate("the healthy %s was ended for a start from %s, which does not exist", describe(victim), attempt.Given)
	}
}

// checkClaim fails if a job has claimed state that another still needs, or if Flink has deleted the only state for it.
func (w *world) checkClaim(run flink.Run) {
	if !run.Claimed || setsOwnPath(run) {
		return
	}
	if slices.ContainsFunc(w.flink.Runs(), func(other flink.Run) bool {
		return other.JobID == run.From.JobID && (other.Outcome == "" || other.Ended.After(run.Submitted))
	}) {
		w.violate("%s has claimed the state of a job that runs on", describe(run))
	}
	if run.Outcome == flink.Canceled && len(run.Snapshots) == 0 && w.user.versionOf(run).settings[retentionKey] != "" {
		w.violate("%s had claimed the only state, and Flink has deleted that with it", describe(run))
	}
}

// checkRerun fails if a job that had finished is run again, and nobody has touched the resource.
func (w *world) checkRerun(previous, run flink.Run) {
	if previous.Outcome != flink.Finished || previous.Args[1] != run.Args[1] || previous.JobID == run.JobID {
		return
	}
	if !previous.Batch && !w.user.versionOf(previous).namesPlace() && !w.sawFinish(previous) {
		return // Nothing of it outlives its JobManager.
	}
	then, now := w.launchOf(previous).app, w.launchOf(run).app
	if then == nil || now == nil || w.user.blankAt.After(previous.Submitted) {
		return
	}
	version := w.user.versionOf(run)
	if then.UID == now.UID && w.user.history[w.user.inForce(now)].written == version.written && now.Annotations[model.RestoreAnnotation]+now.Annotations[model.RestartAnnotation] == "" &&
		now.Generation == then.Generation {
		w.violate("%s does the work again that %s had finished", describe(run), describe(previous))
	}
}

// checkFinalSavepoint fails if Sluice ended a job without the savepoint that a deletion asked for.
func (w *world) checkFinalSavepoint(run flink.Run) {
	i := slices.IndexFunc(w.user.owed, func(d debt) bool { return d.jobID == run.JobID })
	if i < 0 || run.Outcome != flink.Lost && run.Outcome != flink.Canceled || slices.Contains(w.user.endedByHand, run.JobID) || setsOwnPath(run) {
		return
	}
	since, newest := w.user.owed[i].since, newestOf(run)
	waived := w.user.asked(since, run.Ended, func(m manifest) bool { return m.DeleteMode != "Savepoint" || m.SavepointDisabled || m.flaw == batch })
	taken := newest != nil && newest.JobID == run.JobID && newest.Kind == flink.StopSavepoint
	if lost := anyWithin(w.losses, run.Submitted, w.now) || run.Ended.Before(since); !waived && !taken && !lost && !run.Batch {
		w.violate("%s was deleted without its final savepoint", describe(run))
	}
}
