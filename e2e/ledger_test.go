//go:build e2e

package e2e

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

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

// checkpoints lists the complete checkpoints of a job, as pods name them.
func (a *app) checkpoints(jobID string) []string {
	a.t.Helper()
	found, err := filepath.Glob(a.path("checkpoints/" + jobID + "/chk-*/_metadata"))
	must(a.t, err)
	for i, metadata := range found {
		found[i] = "file:/data" + filepath.Dir(metadata)[len(a.data):]
	}
	return found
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
	newest := slices.MaxFunc(append(left, ""), func(x, y string) int {
		if len(x) != len(y) {
			return len(x) - len(y)
		}
		return slices.Compare([]byte(x), []byte(y))
	})
	if from := now.JobStatus.RestorePath; from == "" || from != newest {
		a.t.Fatalf("the job resumed from %q, and job %s left %v", from, jobID, left)
	}
}

func (a *app) savepoints() int {
	a.t.Helper()
	found, err := filepath.Glob(a.path("savepoints/savepoint-*/_metadata"))
	must(a.t, err)
	return len(found)
}

func (a *app) touch(name string) {
	a.t.Helper()
	must(a.t, os.WriteFile(a.path(name), nil, 0o644))
}
