package flink

import (
	"slices"
	"time"
)

// Outcome is how a Run ended. It is empty until then.
type Outcome string

// The ways for a Run to end.
const (
	Finished Outcome = "Finished" // it ran out of records
	Stopped  Outcome = "Stopped"  // it was stopped with a savepoint
	Canceled Outcome = "Canceled"
	Failed   Outcome = "Failed"   // its restart strategy gave up
	Rejected Outcome = "Rejected" // its restore failed, or its Application's main(), and no task ever ran
	Lost     Outcome = "Lost"     // its JobManager died
)

// Run is what truly happened to one job under one JobManager, whatever the
// REST API said at the time. A job recovered from HA data begins a new Run.
type Run struct {
	JobManager, JobID string
	Args              []string
	// Parallelism is the latest, if the job was rescaled.
	Parallelism int
	Submitted   time.Time
	Recovered   bool
	// From is the snapshot that the job started from, or nil if it started empty.
	From *Snapshot
	// Given is the path that it was told to start from.
	Given string
	// Claimed is set if Flink may delete From, and RestoreTold once the REST API has shown it.
	Claimed, RestoreTold bool
	Batch                bool
	CheckpointInterval   time.Duration
	// Executions are in order, one for each time that the tasks came up.
	Executions []Execution
	// Thawed are the stretches in which tasks ran on a TaskManager that their JobManager had given up.
	Thawed []Execution
	// Snapshots are all that the job completed, including those since deleted.
	Snapshots []Snapshot
	Outcome   Outcome
	Ended     time.Time
	// FailedByStop is set if it has Failed of a request to stop it.
	FailedByStop bool
}

// Execution is a stretch of time in which a job's tasks processed records.
type Execution struct {
	// End is zero while the tasks run. They can outlast a Run that was Lost.
	Start, End time.Time
	// FromCount is 0 if the job started empty, or was allowed to drop its state.
	FromCount, ToCount int64
}

// Processing reports whether the job's tasks were running when the Run was read.
func (r Run) Processing() bool {
	return len(r.Executions) > 0 && r.Executions[len(r.Executions)-1].End.IsZero()
}

// Count returns the count that the job's latest execution reached.
func (r Run) Count() int64 {
	if len(r.Executions) == 0 {
		return 0
	}
	return r.Executions[len(r.Executions)-1].ToCount
}

// Runs returns the record of every job so far, in order of submission. Its
// slices and From are shared with the World, to keep this cheap: do not
// change them.
func (w *World) Runs() []Run {
	w.lock()
	defer w.unlock()
	runs := make([]Run, len(w.jobs))
	for i, j := range w.jobs {
		j.countRecords()
		runs[i] = j.run
		if j.run.Processing() {
			runs[i].Executions = slices.Clone(j.run.Executions) // The last still changes.
		}
		runs[i].Snapshots = slices.Clip(j.run.Snapshots)
	}
	return runs
}

// FailedSavepoints counts the stops and savepoints that have failed so far, for whatever reason.
func (w *World) FailedSavepoints() int {
	w.lock()
	defer w.unlock()
	return w.failedSavepoints
}

// countRecords brings the current execution, if there is one, up to date.
func (j *job) countRecords() {
	if j.run.Processing() && !j.failing() {
		e := &j.run.Executions[len(j.run.Executions)-1]
		processed := int64(j.world.now.Sub(e.Start) / RecordInterval)
		e.ToCount = max(e.FromCount, min(e.FromCount+processed, j.records))
	}
}

// stopProcessing closes the current execution, if there is one.
func (j *job) stopProcessing() {
	if j.run.Processing() {
		j.countRecords()
		j.work()
		j.run.Executions[len(j.run.Executions)-1].End = j.world.now
	}
}
