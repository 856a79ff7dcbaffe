package sim

import (
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// A loss is any start from other than the newest safe restore point of the resource, or of an earlier one of its name.

var lossReasons = []string{"StateDropped", "StartingWithoutState", "ResumingFromOlderState"}

// checkStart fails on a loss to which the user had not consented. It reports one of which they have to be warned.
func (w *world) checkStart(earlier []flink.Run, run flink.Run) (owesWarning bool) {
	u := w.user
	switch {
	case run.Recovered && slices.ContainsFunc(earlier, func(other flink.Run) bool { return other.JobID == run.JobID }), setsOwnPath(run):
		return false // Flink chose the state, or the job's code did.
	case run.From != nil && slices.ContainsFunc(w.flink.Runs(), func(other flink.Run) bool { return other.JobID == run.From.JobID && w.cameLate(other) }):
		return false // The late job had got further than the one before it.
	}
	w.checkOperators(earlier, run)
	w.checkFirstStart(earlier, run)
	if w.startsFromOtherSide(earlier, run) {
		return false
	}

	predecessors := w.predecessors(earlier, run)
	if len(predecessors) == 0 && run.From == nil || slices.ContainsFunc(predecessors, func(p flink.Run) bool { return w.follows(p, run) }) {
		return false
	}
	if len(predecessors) == 0 {
		if !u.wasNamed(run.From.Path, run.Submitted) {
			w.violate("%s starts from state that is not the resource's, and that nobody has named", describe(run))
		}
		return false
	}

	last, launch := predecessors[0], w.launchOf(run)
	since := launch
	if last.Outcome != "" {
		since = w.endOf(last)
	}
	said := func(says func(manifest) bool) bool { return slices.ContainsFunc(u.during(since, launch), says) }
	switch {
	case u.requested(earlier, run):
		w.happen(groupCheck, "a loss that was requested")
	case said(manifest.stateless):
		w.happen(groupCheck, "a loss under a stateless manifest")
	case w.lifeOf(last) != w.lifeOf(run) && u.statelessWhenLastServed(last, run):
		return false // It left no record, and Sluice never heard otherwise.
	case w.undoesEmptyStart(earlier, last, run):
		w.happen(groupCheck, "a rollback to the state from before an empty start")
	case said(manifest.allowsEmpty) && (w.inDoubt(last) || w.coverage[Item{groupFault, storageAway}] > 0) && sameStart(last, run):
		w.happen(groupCheck, "the state that a version was given, in place of its own that could not be had")
	case run.From == nil && said(manifest.allowsEmpty) && (w.hindered() || w.inDoubt(last)):
		w.happen(groupCheck, "an empty start in place of state that could not be had")
	case said(manifest.allowsOlder) && slices.ContainsFunc(predecessors, func(p flink.Run) bool { return w.inDoubt(p) && w.isLastSavepoint(p, run) }):
		w.happen(groupCheck, "an older savepoint in place of state that could not be had")
	default:
		w.violate("state was lost: %s follows %s, which is %s, and whose newest is %v", describe(run), describe(last), last.Outcome, newestOf(last))
	}
	if said(manifest.stateless) && w.lifeOf(last) != w.lifeOf(run) {
		return false // A stateless resource leaves no record, so its successor has nothing to tell.
	}
	if u.kind == pairKind && w.paired(last, run) && u.gaveWay(earlier, last) || w.lifeOf(last) == w.lifeOf(run) && u.isFirst(earlier, run) && !w.deployed(last, run.Submitted) {
		return false // That state never became the resource's.
	}
	// What Flink had deleted before was not Sluice's to give up.
	newest := newestOf(last)
	return newest != nil && (w.durable(newest.Path) || !w.isLastSavepoint(last, run))
}

// undoesEmptyStart reports a return to the state that was dropped for a version whose deploy then failed.
func (w *world) undoesEmptyStart(earlier []flink.Run, failed, run flink.Run) bool {
	if failed.From != nil || run.From == nil || w.deployed(failed, run.Submitted) {
		return false
	}
	before := slices.DeleteFunc(slices.Clone(earlier), func(other flink.Run) bool { return other.JobID == failed.JobID })
	return slices.ContainsFunc(w.predecessors(before, run), func(p flink.Run) bool {
		return w.follows(p, run) && w.user.versionOf(p).version == w.user.versionOf(run).version
	})
}

// checkWarned fails if a loss raised no Warning Event. An Event follows its status, so a write that seemed to fail has none.
func (w *world) checkWarned(previous, run flink.Run) {
	since := previous.Submitted
	if w.user.kind == pairKind {
		// A pair may decide on its next side before the job of the present one is submitted.
		if since = w.sideBegun(previous); w.lastSettled(run).Before(since) {
			since = w.lastSettled(run)
		}
	}
	warned := slices.ContainsFunc(lossReasons, func(reason string) bool { return anyWithin(w.warnings[reason], since, w.now) })
	if !warned && !anyWithin(w.unconfirmed, since, w.now) {
		w.violate("no Event warned of the loss in %s", describe(run))
	}
}

// checkFirstStart fails if a resource passes over the state that it was created with.
func (w *world) checkFirstStart(earlier []flink.Run, run flink.Run) {
	u := w.user
	if slices.ContainsFunc(earlier, func(other flink.Run) bool { return w.lifeOf(other) == w.lifeOf(run) }) {
		return
	}
	launch := w.launchOf(run)
	free := slices.ContainsFunc(u.during(launch, launch), func(m manifest) bool {
		return m.SavepointPath == pathOf(run) || !u.namesNewState(m) || m.stateless() || m.allowsEmpty() || m.named != u.history[u.knownSince(m)].named
	})
	if !free && !u.requested(earlier, run) {
		w.violate("the first job did not start from the requested state: %s", describe(run))
	}
}

// checkOperators fails if a job drops an operator's state, unless it is a version that was asked for with leave to do so.
func (w *world) checkOperators(earlier []flink.Run, run flink.Run) {
	own := w.user.versionOf(run)
	if run.From == nil || run.From.Operator == own.operator ||
		slices.ContainsFunc(earlier, func(other flink.Run) bool {
			return sameStart(other, run) && w.user.versionOf(other).operator == own.operator
		}) {
		return
	}
	launch := w.launchOf(run)
	allowed := func(m manifest) bool { return m.operator == own.operator && m.AllowNonRestoredState || m.stateless() }
	if !slices.ContainsFunc(w.user.during(launch, launch), allowed) && !w.user.requested(earlier, run) {
		w.violate("an operator's state was dropped: %s", describe(run))
	}
}

// predecessors returns the runs whose newest state the run may take, the latest first.
func (w *world) predecessors(earlier []flink.Run, run flink.Run) []flink.Run {
	var found []flink.Run
	closed := map[string]bool{}
	for _, p := range slices.Backward(earlier) {
		colour := w.cluster.processes[p.JobManager].colour()
		switch {
		case setsOwnPath(p):
			// What it has built on the wrong state is not the resource's, if Sluice could know that.
			if !p.RestoreTold {
				found = append(found, p)
			}
		case closed[colour] || slices.ContainsFunc(found, func(later flink.Run) bool { return w.supersedes(later, p, run) }):
		default:
			// A job that took no snapshot has committed nothing, so the state before it is as good.
			found, closed[colour] = append(found, p), len(p.Snapshots) > 0
		}
	}
	// A side that is started again goes on from its own state, whatever the other has.
	if i := slices.IndexFunc(found, func(p flink.Run) bool { return w.rewindsOwnSide(p, run) }); i >= 0 {
		return found[i : i+1]
	}
	return found
}

// supersedes reports that a later job has gone beyond an earlier one, other than as the other side of a pair that is still there.
func (w *world) supersedes(later, p, run flink.Run) bool {
	if setsOwnPath(later) || p.Outcome == "" || w.paired(later, p) && !w.paired(p, run) && p.Args[1] == run.Args[1] {
		return false
	}
	// A side that HA has recovered is no later than it was.
	if w.paired(later, p) && (!w.tookOver(later, p, run.Submitted) || w.submissionOf(later).Submitted.Before(w.submissionOf(p).Submitted)) {
		return false
	}
	return slices.ContainsFunc(later.Snapshots, func(s flink.Snapshot) bool { return !w.paired(later, p) || s.Time.After(p.Ended) })
}

// rewindsOwnSide reports a job that starts from the savepoint that its own side has already gone beyond.
func (w *world) rewindsOwnSide(p, run flink.Run) bool {
	return !w.paired(p, run) && !setsOwnPath(p) && p.Outcome == flink.Lost && len(p.Snapshots) > 0 && run.From != nil && run.From.Kind == flink.Savepoint && sameStart(p, run)
}

// follows reports whether the run started from the newest safe restore point of the predecessor, or there was nothing to lose.
func (w *world) follows(p, run flink.Run) bool {
	if w.paired(p, run) {
		// The other side runs on, so only what it had when this side was begun is owed.
		begun := w.sideBegun(run)
		p.Snapshots = slices.DeleteFunc(slices.Clone(p.Snapshots), func(s flink.Snapshot) bool { return s.Time.After(begun) })
		if run.From != nil && run.From.JobID == p.JobID && run.From.Time.After(epoch) && !w.user.wasNamed(run.From.Path, begun) {
			return true
		}
	}
	newest, from := newestOf(p), run.From
	switch {
	case !w.user.versionOf(p).namesPlace():
		return true
	case p.Batch:
		return sameStart(w.submissionOf(p), run)
	case from != nil && from.Kind == flink.Savepoint && from.JobID == p.JobID && from.Time.After(epoch):
		// A checkpoint that was asked for out of turn, and has gone with its pod, does not count against a job's savepoints.
		// Nor does one that the user has had deleted, by cancelling the job in Flink.
		stray := newest != nil && (p.CheckpointInterval == 0 || slices.Contains(w.user.endedByHand, p.JobID)) && !w.durable(newest.Path) && w.isLastSavepoint(p, run)
		return (newest == nil || stray || !from.Time.Before(newest.Time)) && (w.paired(p, run) || !w.wasAborted(p, *from))
	case p.Outcome == flink.Finished:
		return false // Flink keeps no state of it, and any earlier state repeats its work.
	case w.lostAsItBegan(p):
		return sameStart(w.submissionOf(p), run)
	case w.hasOnlySavepoint(p):
		return false
	case from == nil && run.Given == pathInCode:
		// Both jobs started from the state in the code, which an adoption has shown to Sluice.
		return newest == nil && w.user.versionOf(p).flaw == ownPath
	case from == nil:
		// A first deploy that has failed is tried again as it was.
		return newest == nil && (p.CheckpointInterval > 0 || !w.deployed(p, run.Submitted))
	case newest == nil:
		return false
	default:
		return from.Path == newest.Path || from.JobID == p.JobID && from.Time.After(newest.Time) || sameStart(p, run) && from.Count == newest.Count
	}
}

// wasAborted reports a savepoint whose open transactions the job's sink has since aborted, as it went back to a checkpoint that is retained.
func (w *world) wasAborted(p flink.Run, savepoint flink.Snapshot) bool {
	newest := newestOf(p)
	restarted := slices.ContainsFunc(p.Executions, func(e flink.Execution) bool { return e.Start.After(savepoint.Time) })
	return w.user.transactional && restarted && newest != nil && newest.JobID == p.JobID && w.durable(newest.Path)
}

// hasOnlySavepoint reports a job with no checkpoint, and with a savepoint that Sluice had recorded.
func (w *world) hasOnlySavepoint(p flink.Run) bool {
	if newest := newestOf(p); newest != nil && (newest.JobID == p.JobID || newest.Kind == flink.Checkpoint) {
		return false
	}
	return slices.ContainsFunc(p.Snapshots, func(s flink.Snapshot) bool { return w.durable(s.Path) && w.shown(s.Path, p.Ended) })
}

// isLastSavepoint reports a start from the last savepoint that a job was known to have, or failing that from where it began.
func (w *world) isLastSavepoint(p, run flink.Run) bool {
	for _, other := range slices.Backward(w.flink.Runs()) {
		for _, snapshot := range slices.Backward(other.Snapshots) {
			if other.JobID == p.JobID && snapshot.Kind != flink.Checkpoint && (snapshot.Path == pathOf(run) || w.shown(snapshot.Path, p.Ended)) {
				// Two that were asked for at once are as good as each other.
				return run.From != nil && run.From.JobID == p.JobID && snapshot.Time.Sub(run.From.Time) < 100*time.Millisecond
			}
		}
	}
	return run.From != nil && sameStart(w.submissionOf(p), run)
}

// durable reports a snapshot that another pod could start from.
func (w *world) durable(path string) bool {
	_, stored := w.flink.Storage().Lookup(path)
	return stored && !flink.PodLocal(path)
}

// inDoubt reports a job whose newest state is gone, or cannot be told from the storage.
func (w *world) inDoubt(run flink.Run) bool {
	newest, m := newestOf(run), w.user.versionOf(run)
	switch folder := m.settings[checkpointFolderKey]; {
	case newest != nil && !w.durable(newest.Path), slices.Contains(w.haunted, run.JobID):
		return true
	case run.Batch:
		return run.Outcome == flink.Lost || run.Outcome == flink.Finished || run.Outcome == flink.Failed
	case run.Outcome == flink.Stopped:
		return false
	default:
		// A search that finds nothing proves nothing.
		none := !slices.ContainsFunc(run.Snapshots, func(s flink.Snapshot) bool { return s.Kind == flink.Checkpoint })
		unkept := run.Outcome == flink.Finished || (run.Outcome == flink.Canceled || none) && m.settings[retentionKey] != ""
		return run.CheckpointInterval == 0 || folder == "" || flink.PodLocal(folder) || unkept
	}
}

// hindered reports whether anything in this run has kept a savepoint from being taken, or a search from answering.
func (w *world) hindered() bool {
	return w.flink.FailedSavepoints() > 0 || w.user.history[0].settings[savepointFolderKey] == "" || slices.ContainsFunc(
		[]string{storageAway, jobManagersSilent, sluiceDown, callFails, callLate, crash, pause, eventLate},
		func(fault string) bool { return w.coverage[Item{groupFault, fault}] > 0 })
}

// setsOwnPath reports a job whose code has passed over the state that it was given.
func setsOwnPath(run flink.Run) bool {
	return pathOf(run) == pathInCode && run.Given != "" && run.Given != pathInCode
}

func sameStart(a, b flink.Run) bool { return pathOf(a) == pathOf(b) }

// newestOf returns what Flink itself would restart the run from, or where it was stopped. Nil is empty state.
func newestOf(run flink.Run) *flink.Snapshot {
	for _, snapshot := range slices.Backward(run.Snapshots) {
		if snapshot.Kind != flink.Savepoint {
			return &snapshot
		}
	}
	return run.From
}

// newestStored returns the newest snapshot that another pod could start from, or the zero value.
func (w *world) newestStored() flink.Snapshot {
	for _, run := range slices.Backward(w.ran()) {
		for _, snapshot := range slices.Backward(run.Snapshots) {
			if w.durable(snapshot.Path) && !setsOwnPath(run) {
				return snapshot
			}
		}
	}
	return flink.Snapshot{}
}
