package flink

import (
	"cmp"
	"strconv"
	"time"
)

// snapshots is what a job's checkpoint coordinator knows.
type snapshots struct {
	lastID int64
	// resume is what a restart goes back to: the latest checkpoint, else what the
	// job started from. A savepoint taken on the way is never used for that.
	resume                *Snapshot
	checkpoint, savepoint *Snapshot
	inFlight              []*trigger
	// inherited says that resume came from HA data or was claimed, and is the job's to delete.
	inherited bool

	completed, failed, restored int
	restoredFrom                *Snapshot
	restoredAt                  time.Time
}

// loadState finds what the job starts from. HA data wins over the submission.
func (j *job) loadState() exception {
	from := j.resume
	path := cmp.Or(j.ownPath, j.savepointPath)
	if from == nil && path == "" {
		return ""
	}
	if from != nil {
		path = from.Path
	}
	if path != "" {
		stored, ok := j.world.storage.lookup(path)
		if owner := j.world.storage.local[stored.Path]; !ok || owner != nil && owner != j.jm {
			return noSuchSnapshot(path)
		}
		from = &stored
	}
	if cause := j.misfit(*from); cause != "" {
		return cause
	}
	if j.claims && j.resume == nil {
		j.inherited, j.run.Claimed = true, true
	}
	j.resume, j.run.From, j.lastID = from, from, max(j.lastID, from.ID)
	return ""
}

func (j *job) noteRestore() {
	if j.resume != nil {
		j.restored++
		j.restoredFrom, j.restoredAt = j.resume, j.world.now
	}
}

func (j *job) hasState() bool { return j.resume != nil && j.resume.Operator == j.operator }

func (j *job) restoredCount() int64 {
	if j.hasState() {
		return j.resume.Count
	}
	return 0
}

// capture returns the job's state as it is now, under the next id.
func (j *job) capture(kind SnapshotKind) Snapshot {
	j.countRecords()
	j.lastID++
	return Snapshot{
		ID: j.lastID, JobID: j.id, Kind: kind, Time: j.world.now,
		Count: j.run.Count(), Operator: j.operator, MaxParallelism: j.parallelismLimit(), Added: j.added, RocksDB: j.rocksDB,
	}
}

func (j *job) parallelismLimit() int {
	if j.hasState() {
		return j.resume.MaxParallelism
	}
	return j.initialMaxParallelism()
}

func (j *job) noteCompleted(snapshot Snapshot) {
	j.completed++
	j.run.Snapshots = append(j.run.Snapshots, snapshot)
}

func (j *job) planCheckpoint() {
	if j.checkpointInterval > 0 {
		j.after(j.checkpointInterval, func() {
			j.planCheckpoint()
			j.takeCheckpoint()
		})
	}
}

// takeCheckpoint returns nil if there is none to be had.
func (j *job) takeCheckpoint() *Snapshot {
	if j.stopping() {
		return nil
	}
	if !j.run.Processing() || j.jm.faults.CheckpointsFail {
		j.failed++
		return nil
	}
	checkpoint := j.capture(Checkpoint)
	if j.checkpointDir != "" {
		checkpoint.Path = checkpointPrefix(j.checkpointDir, j.id) + strconv.FormatInt(checkpoint.ID, 10)
		if !j.world.storage.write(j.jm, checkpoint) {
			j.failed++
			j.fail("org.apache.flink.util.FlinkRuntimeException: Exceeded checkpoint tolerable failure threshold.")
			return nil
		}
	}
	j.discardCheckpoint()
	j.checkpoint, j.resume = &checkpoint, &checkpoint
	j.noteCompleted(checkpoint)
	if j.brittle {
		j.checkFailureFile()
	}
	return &checkpoint
}

// discardCheckpoint deletes the one checkpoint that the job retains, which may
// predate a recovery. What the job was restored from by path is not its own, unless it has claimed it.
func (j *job) discardCheckpoint() {
	if j.ownsResume() {
		delete(j.world.storage.snapshots, j.resume.Path)
	}
}

func (j *job) ownsResume() bool { return j.checkpoint != nil || j.inherited }

func (j *job) applyRetention() {
	outcome := j.run.Outcome
	if failed := outcome == Failed || outcome == Rejected; failed && j.externalized || outcome == Canceled && j.retainOnCancel {
		return
	}
	j.discardCheckpoint()
}
