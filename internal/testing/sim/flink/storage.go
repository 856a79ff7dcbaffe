package flink

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/flinkclient"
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
	// Added is set if the program had a second stateful operator.
	Added bool
	// RocksDB tells the state backend, which matters unless the snapshot is a canonical savepoint.
	RocksDB bool
	// Native and Drained say how a savepoint was asked for.
	Native, Drained bool
}

// Storage is a file system, with snapshots and plain files in it.
type Storage struct {
	world     *World
	snapshots map[string]Snapshot
	files     map[string]bool
	// local holds the JobManager in whose pod a snapshot lies, for those in a [PodLocal] folder.
	local map[string]*JobManager
	// archives holds how each job ended, by its file.
	archives map[string]flinkclient.JobState
}

// PodLocal reports a path in a pod's own file system. No other pod sees it, and it goes with the JobManager.
func PodLocal(path string) bool { return strings.HasPrefix(cleanPath(path), "file:/tmp/") }

// List returns the snapshots below a folder that any pod can see, in the order of their paths.
func (s *Storage) List(dir string) []Snapshot {
	s.world.lock()
	defer s.world.unlock()
	var found []Snapshot
	prefix := cleanPath(dir) + "/"
	for path, snapshot := range s.snapshots {
		if strings.HasPrefix(path, prefix) && s.local[path] == nil {
			found = append(found, snapshot)
		}
	}
	slices.SortFunc(found, func(a, b Snapshot) int { return cmp.Compare(a.Path, b.Path) })
	return found
}

// Archive returns how a job ended, if it did under a JobManager with that jobmanager.archive.fs.dir.
func (s *Storage) Archive(dir, jobID string) (flinkclient.JobState, bool) {
	s.world.lock()
	defer s.world.unlock()
	state, archived := s.archives[cleanPath(dir)+"/"+jobID]
	return state, archived
}

// Plant stores a savepoint that no job of this World took.
func (s *Storage) Plant(savepoint Snapshot) {
	s.world.lock()
	defer s.world.unlock()
	s.snapshots[savepoint.Path] = savepoint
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
func (s *Storage) write(jm *JobManager, snapshot Snapshot) bool {
	if _, taken := s.snapshots[snapshot.Path]; taken {
		return false
	}
	if s.fileAbove(snapshot.Path) != "" {
		return false
	}
	if s.snapshots[snapshot.Path] = snapshot; PodLocal(snapshot.Path) {
		s.local[snapshot.Path] = jm
	}
	return true
}

func (s *Storage) dropLocal(jm *JobManager) {
	for path, owner := range s.local {
		if owner == jm {
			delete(s.snapshots, path)
			delete(s.local, path)
		}
	}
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
