package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/sluice-operator/sluice/bench/internal/testbed"
	"github.com/sluice-operator/sluice/internal/testing/ledger"
)

const (
	ledgerFile = "ledger"
)

// pods are a JobManager, a TaskManager and, under Spotify's operator, the submitter.
func (r row) pods() int {
	if r.way == spotifyDefaults {
		return 3
	}
	return 2
}

// upgrader takes a job from version to version.
type upgrader interface {
	// deploy starts version 0, and returns when it can be upgraded.
	deploy(ctx context.Context) error
	// change sets an upgrade off, and returns the time from which the wait for the first record counts.
	change(ctx context.Context, version int) (time.Time, error)
	// settle returns when the version is accepted or refused, and the spare cluster is on its way out.
	settle(ctx context.Context) error
}

// round measures one upgrade.
func (s *site) round(ctx context.Context, u upgrader, version int) (sample, error) {
	if err := errors.Join(s.AwaitPods(ctx, s.row.pods()), s.awaitCheckpoint(ctx)); err != nil {
		return sample{}, err
	}
	busy, err := awaitQuiet(ctx, s.quietTimeout)
	if err != nil {
		return sample{}, err
	}
	output := s.follow()
	if _, err := output.awaitJobs(ctx, 1); err != nil {
		return sample{}, err
	}

	var at moments
	if at.changed, err = u.change(ctx, version); err != nil {
		return sample{}, err
	}
	if !s.row.change.isRefused() {
		if err := s.witness(ctx, output, &at); err != nil {
			return sample{}, err
		}
	}
	if err := u.settle(ctx); err != nil {
		return sample{}, err
	}
	// A stream that has stopped for good shows no gap, so there has to be a record after the verdict.
	if _, err := s.follow().awaitJobs(ctx, 1); err != nil {
		return sample{}, err
	}
	records, err := output.read()
	if err != nil {
		return sample{}, err
	}
	return newSample(records, at, busy)
}

// witness waits for the new job, and collects the times of the hand-over while the old JobManager is still there.
func (s *site) witness(ctx context.Context, output tail, at *moments) error {
	records, err := output.awaitJobs(ctx, 2)
	if err != nil {
		return err
	}
	pods, err := s.Pods(ctx)
	if err != nil {
		return err
	}
	ids, jobs := records.Jobs(), s.jobs(ctx, pods)
	if old := jobs[ids[0]]; old.State.Terminal() {
		at.ended = old.ModifiedTime
	}
	at.created = jobs[ids[1]].StartTime
	at.saved, at.entered = s.newestState(ctx, "savepoints/*/_metadata"), s.newestFile(ledgerFile+".note")
	if at.saved.Before(at.changed) && !s.row.way.isBare() {
		at.saved = time.Time{}
	}
	// A launcher has run main() long before it submits the job.
	if at.entered.Before(at.ended) {
		at.entered = at.created
	}
	return s.KeepPodLogs(ctx)
}

// awaitCheckpoint waits until the job at work has one, as a job in production would.
func (s *site) awaitCheckpoint(ctx context.Context) error {
	records, err := s.follow().awaitJobs(ctx, 1)
	if err != nil {
		return err
	}
	return testbed.Await(ctx, testbed.Leisurely, "the job has a checkpoint", func(ctx context.Context) (bool, error) {
		return !s.newestState(ctx, "checkpoints/"+records[0].JobID+"/chk-*/_metadata").IsZero(), nil
	})
}

// tail is the ledger from some line on. Reading all of it at each look would take CPU from what is measured.
type tail struct {
	path   string
	offset int64
}

// follow begins at the ledger's present end. The job appends whole lines.
func (s *site) follow() tail {
	t := tail{path: s.Path(ledgerFile)}
	if info, absent := os.Stat(t.path); absent == nil {
		t.offset = info.Size()
	}
	return t
}

func (t tail) read() (ledger.Ledger, error) {
	file, err := os.Open(t.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	if _, err := file.Seek(t.offset, io.SeekStart); err != nil {
		return nil, err
	}
	text, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	return ledger.Parse(text)
}

// awaitJobs waits until so many jobs have written.
func (t tail) awaitJobs(ctx context.Context, count int) (records ledger.Ledger, err error) {
	err = testbed.Await(ctx, testbed.Leisurely, "a job writes", func(context.Context) (_ bool, err error) {
		records, err = t.read()
		return len(records.Jobs()) >= count, err
	})
	return records, err
}
