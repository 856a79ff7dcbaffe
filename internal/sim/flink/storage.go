package flink

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// SnapshotKind says what a snapshot was taken for.
type SnapshotKind string

// The kinds of snapshot, by the names that Flink reports.
const (
	Checkpoint    SnapshotKind = "CHECKPOINT"
	Savepoint     SnapshotKind = "SAVEPOINT"
	StopSavepoint SnapshotKind = "SYNC_SAVEPOINT"
)

// Snapshot is a completed checkpoint or savepoint.
type Snapshot struct {
	ID    int64
	JobID string
	Kind  SnapshotKind
	// Path is empty for a checkpoint kept in the JobManager's memory.
	Path string
	Time time.Time
	// Count is the job's state: the number of records that it has seen.
	Count int64
	// Operator and MaxParallelism decide which programs the state fits.
	Operator       string
	MaxParallelism int
	// Native and Drained say how a savepoint was asked for.
	Native, Drained bool
}

// Storage is a file system, with snapshots and plain files in it.
type Storage struct {
	world     *World
	snapshots map[string]Snapshot
	files     map[string]bool
}

// Lookup returns the snapshot at path, if it is still there.
func (s *Storage) Lookup(path string) (Snapshot, bool) {
	s.world.lock()
	defer s.world.unlock()
	return s.lookup(path)
}

func (s *Storage) lookup(path string) (Snapshot, bool) {
	snapshot, ok := s.snapshots[strings.TrimSuffix(cleanPath(path), "/_metadata")]
	return snapshot, ok
}

// Newest searches checkpoint and savepoint folders for the job's snapshot with
// the highest id. Like any search it goes by names, and that of a savepoint has
// only the first six digits of the job id.
func (s *Storage) Newest(jobID string, dirs ...string) (Snapshot, bool) {
	s.world.lock()
	defer s.world.unlock()

	var found []Snapshot
	for _, dir := range dirs {
		checkpoints, savepoints := checkpointPrefix(dir, jobID), savepointPrefix(dir, jobID)
		for path, snapshot := range s.snapshots {
			if strings.HasPrefix(path, checkpoints) || strings.HasPrefix(path, savepoints) {
				found = append(found, snapshot)
			}
		}
	}
	if len(found) == 0 {
		return Snapshot{}, false
	}
	return slices.MaxFunc(found, func(a, b Snapshot) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), a.Time.Compare(b.Time), cmp.Compare(a.Path, b.Path))
	}), true
}

// Touch creates a plain file. Jobs run with --fail-if path fail while it is
// there, and no snapshot can be written at or below it.
func (s *Storage) Touch(path string) {
	s.world.lock()
	defer s.world.unlock()
	for _, j := range s.world.jobs {
		j.countRecords()
	}
	s.files[cleanPath(path)] = true
	for _, j := range s.world.jobs {
		j.checkFailureFile()
	}
}

// Remove deletes the plain file or the snapshot at path.
func (s *Storage) Remove(path string) {
	s.world.lock()
	defer s.world.unlock()
	delete(s.files, cleanPath(path))
	delete(s.snapshots, cleanPath(path))
}

// write stores the snapshot, unless something is in the way.
func (s *Storage) write(snapshot Snapshot) bool {
	if _, taken := s.snapshots[snapshot.Path]; taken {
		return false
	}
	if s.fileAbove(snapshot.Path) != "" {
		return false
	}
	s.snapshots[snapshot.Path] = snapshot
	return true
}

// fileAbove returns the outermost plain file that stands where path needs a folder.
func (s *Storage) fileAbove(path string) string {
	for i, c := range path {
		if c == '/' && s.files[path[:i]] {
			return path[:i]
		}
	}
	return ""
}

// obstacle is the root cause of a failure to write at path.
func (s *Storage) obstacle(path string) exception {
	if file := s.fileAbove(path); file != "" {
		return exceptionf("java.nio.file.FileAlreadyExistsException: %s", strings.TrimPrefix(file, "file:"))
	}
	return exceptionf("java.io.IOException: Could not write %s", path)
}

func checkpointPrefix(dir, jobID string) string { return cleanPath(dir) + "/" + jobID + "/chk-" }

func savepointPrefix(dir, jobID string) string {
	return cleanPath(dir) + "/savepoint-" + jobID[:min(6, len(jobID))] + "-"
}

// cleanPath spells a path as Flink does: file:///a/ and /a are both file:/a.
func cleanPath(path string) string {
	if strings.HasPrefix(path, "/") {
		path = "file:" + path
	}
	return strings.TrimRight(strings.Replace(path, ":///", ":/", 1), "/")
}
