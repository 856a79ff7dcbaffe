//go:build e2e

package e2e

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/ledger"
)

// How many records a hand-over may repeat.
const (
	// A savepoint repeats none.
	exactly = 0
	// A checkpoint repeats what followed it. That it was the newest is checked by its path.
	fromCheckpoint = math.MaxInt64
)

func (a *app) ledger() ledger.Ledger {
	a.t.Helper()
	records, err := ledger.ReadFile(a.path("ledger"))
	if !errors.Is(err, fs.ErrNotExist) {
		must(a.t, err)
	}
	return records
}

// awaitRecords waits until the job writes one more.
func (a *app) awaitRecords(jobID string) {
	a.t.Helper()
	seen := len(a.ledger())
	a.eventually("job "+jobID+" writes records", func() bool {
		return slices.ContainsFunc(a.ledger()[seen:], func(r ledger.Record) bool { return r.JobID == jobID })
	})
}

// expect runs an action, and then checks what the ledger shows of that time.
func (a *app) expect(newJobs int, repeats int64, action func()) ledger.Ledger {
	a.t.Helper()
	start := max(len(a.ledger())-1, 0)
	action()
	records := a.ledger()[start:]
	must(a.t, records.Verify(repeats))
	for _, handOver := range records.HandOvers() {
		a.t.Log(handOver)
	}
	if jobs := records.Jobs(); len(jobs)-1 != newJobs {
		a.t.Fatalf("%d jobs followed the first, want %d: %v", len(jobs)-1, newJobs, jobs)
	}
	return records
}

type snapshot struct {
	// path is as pods name it.
	path    string
	written time.Time
}

// snapshots lists the complete ones in the folders that match, oldest first.
func (a *app) snapshots(pattern string) []snapshot {
	a.t.Helper()
	found, err := filepath.Glob(a.path(pattern + "/_metadata"))
	must(a.t, err)
	var all []snapshot
	for _, metadata := range found {
		if info, subsumed := os.Stat(metadata); subsumed == nil {
			all = append(all, snapshot{"file:/data" + filepath.Dir(metadata)[len(a.data):], info.ModTime()})
		}
	}
	slices.SortFunc(all, func(x, y snapshot) int { return x.written.Compare(y.written) })
	return all
}

func (a *app) checkpoints(jobID string) []string {
	var paths []string
	for _, checkpoint := range a.snapshots("checkpoints/" + jobID + "/chk-*") {
		paths = append(paths, checkpoint.path)
	}
	return paths
}

// awaitNewCheckpoint waits for one that the status does not know of, since that is refreshed only once a minute.
func (a *app) awaitNewCheckpoint(jobID string) {
	a.t.Helper()
	known := a.await("a checkpoint is in the status", func(s status) bool { return s.JobStatus.LastCheckpoint != "" }).JobStatus.LastCheckpoint
	a.eventually("that checkpoint is subsumed", func() bool {
		now := a.checkpoints(jobID)
		return len(now) > 0 && !slices.Contains(now, known)
	})
}

// expectResumedFromLastCheckpoint checks that the job that runs now began where the given one's files end.
func (a *app) expectResumedFromLastCheckpoint(jobID string) {
	a.t.Helper()
	now := a.await("the status is read", func(status) bool { return true })
	left := a.checkpoints(jobID)
	if from := now.Sluice.Current.Job.From.Path; len(left) == 0 || from != left[len(left)-1] {
		a.t.Fatalf("the job resumed from %q, and job %s left %v", from, jobID, left)
	}
}

func (a *app) savepoints() int { return len(a.snapshots("savepoints/savepoint-*")) }

func (a *app) newestSavepoint() string {
	all := a.snapshots("savepoints/savepoint-*")
	return all[len(all)-1].path
}

func (a *app) checkpointedSince(jobID string, since time.Time) bool {
	return slices.ContainsFunc(a.snapshots("checkpoints/"+jobID+"/chk-*"), func(s snapshot) bool { return s.written.After(since) })
}

func (a *app) touch(name string) {
	a.t.Helper()
	must(a.t, os.WriteFile(a.path(name), nil, 0o644))
}
