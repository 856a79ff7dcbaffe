package sim

import (
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/sim/flink"
)

// checkRuns holds Flink's own record of the whole run to the first two promises.
func (w *world) checkRuns() {
	ran := w.ran()
	for i, run := range ran {
		w.tell("record", "%s: %s, %d snapshots, %+v", describe(run), run.Outcome, len(run.Snapshots), spans(run))
		for _, earlier := range ran[:i] {
			w.checkApart(earlier, run)
		}
		w.checkResumes(ran[:i], run)
		if len(run.Snapshots) > 1 {
			w.coverage[Item{groupFault, subsumed}]++
		}
		w.coverage[Item{groupJob, string(run.Outcome)}]++
	}
}

const subsumed = "checkpoint subsumed"

// ran returns the runs that processed records, in the order in which they began to.
func (w *world) ran() []flink.Run {
	ran := slices.DeleteFunc(w.flink.Runs(), func(run flink.Run) bool { return len(run.Executions) == 0 })
	slices.SortStableFunc(ran, func(a, b flink.Run) int { return a.Executions[0].Start.Compare(b.Executions[0].Start) })
	return ran
}

func spans(run flink.Run) (seconds [][2]float64) {
	for _, e := range run.Executions {
		seconds = append(seconds, [2]float64{e.Start.Sub(epoch).Seconds(), max(e.End.Sub(epoch).Seconds(), 0)})
	}
	return seconds
}

// checkApart fails if two jobs processed records at the same moment, unless as the two sides of a blue/green pair.
func (w *world) checkApart(a, b flink.Run) {
	if w.paired(a, b) {
		return
	}
	before := func(start time.Time, e flink.Execution) bool { return e.End.IsZero() || start.Before(e.End) }
	for _, x := range a.Executions {
		for _, y := range b.Executions {
			if before(x.Start, y) && before(y.Start, x) {
				w.violate("two jobs ran at once: %s and %s", describe(a), describe(b))
			}
		}
	}
}

func (w *world) paired(a, b flink.Run) bool {
	x, y := w.cluster.processes[a.JobManager].colour(), w.cluster.processes[b.JobManager].colour()
	return x != "" && y != "" && x != y && w.lifeOf(a) == w.lifeOf(b)
}

// lifeOf goes by the pod that the job ran in, since a job can start after its resource has gone.
func (w *world) lifeOf(run flink.Run) *life {
	pod := w.cluster.processes[run.JobManager].pod
	for _, life := range slices.Backward(w.user.lives) {
		if life.uid == pod.Labels[render.UIDLabel] && !pod.CreationTimestamp.Time.Before(life.since) {
			return life
		}
	}
	return nil
}

// checkResumes fails if the run began from less than the newest state, and the manifest did not allow that.
func (w *world) checkResumes(earlier []flink.Run, run flink.Run) {
	life := w.lifeOf(run)
	if !life.allowedEmpty.IsZero() && !life.allowedEmpty.After(run.Submitted) {
		return
	}
	earlier = slices.DeleteFunc(slices.Clone(earlier), func(other flink.Run) bool { return w.lifeOf(other) != life })
	var from string
	if run.From != nil {
		from = run.From.Path
	}
	requestedAt, requested := life.requested[from]

	if len(earlier) == 0 {
		if !requested {
			w.violate("the first job did not start from the requested state: %s", describe(run))
		}
		return
	}
	// In a blue/green pair, each side has a past of its own, and a new side branches off the other's.
	predecessors := []flink.Run{earlier[len(earlier)-1]}
	if life.blueGreen {
		predecessors = w.lastOfEachSide(earlier)
	}
	for _, predecessor := range predecessors {
		if w.follows(predecessor, run) || requested && w.mayRewind(earlier, from, requestedAt) {
			return
		}
	}
	w.violate("state was lost: %s follows %s, whose newest is %v", describe(run), describe(predecessors[0]), newestOf(predecessors[0]))
}

// mayRewind allows the requested state once for each time that it was asked for.
func (w *world) mayRewind(earlier []flink.Run, path string, requestedAt time.Time) bool {
	return !slices.ContainsFunc(earlier, func(other flink.Run) bool {
		usedIt := other.From == nil && path == "" || other.From != nil && other.From.Path == path
		return len(other.Snapshots) > 0 && (path == "" || usedIt && other.Submitted.After(requestedAt))
	})
}

func (w *world) lastOfEachSide(earlier []flink.Run) []flink.Run {
	var last []flink.Run
	for _, run := range slices.Backward(earlier) {
		colour := w.cluster.processes[run.JobManager].colour()
		if !slices.ContainsFunc(last, func(other flink.Run) bool { return w.cluster.processes[other.JobManager].colour() == colour }) {
			last = append(last, run)
		}
	}
	return last
}

func (w *world) follows(predecessor, run flink.Run) bool {
	newest := newestOf(predecessor)
	switch {
	case predecessor.Outcome == flink.Finished, w.user.versionOf(predecessor).flaw == batch:
		return true // It leaves nothing to resume.
	case run.From == nil:
		return newest == nil
	case run.From.JobID == predecessor.JobID && w.paired(predecessor, run):
		return true // The other side has run on since.
	case run.From.JobID == predecessor.JobID && newest != nil && newest.JobID == predecessor.JobID:
		return run.From.ID >= newest.ID
	default:
		return run.From.JobID == predecessor.JobID || newest != nil && run.From.Path == newest.Path
	}
}

// newestOf returns what Flink itself would restart the run from, or where it was stopped. Nil is empty state.
func newestOf(run flink.Run) *flink.Snapshot {
	for _, snapshot := range slices.Backward(run.Snapshots) {
		if snapshot.Kind != flink.Savepoint {
			return &snapshot
		}
	}
	return run.From
}

// newestStored returns the newest snapshot that is still in the storage, or the zero value.
func (w *world) newestStored() flink.Snapshot {
	for _, run := range slices.Backward(w.ran()) {
		for _, snapshot := range slices.Backward(run.Snapshots) {
			if _, there := w.flink.Storage().Lookup(snapshot.Path); there {
				return snapshot
			}
		}
	}
	return flink.Snapshot{}
}
