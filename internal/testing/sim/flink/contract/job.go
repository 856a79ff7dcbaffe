package contract

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/testing/ledger"
)

const (
	cacheFor           = "web.refresh-interval"
	cacheMetricsFor    = "metrics.fetcher.update-interval"
	savepointDir       = "state.savepoints.dir"
	checkpointDir      = "state.checkpoints.dir"
	checkpointInterval = "execution.checkpointing.interval"
	retention          = "execution.checkpointing.externalized-checkpoint-retention"
	restartStrategy    = "restart-strategy.type"
)

// job is a ledger job of one case. Its Submission can be changed until it is submitted.
type job struct {
	flinkclient.Submission
	s      *scene
	client *flinkclient.Client
}

// newJob describes a job with no checkpoints and no restarts, which is cancelled when the case ends.
func (s *scene) newJob(client *flinkclient.Client, args ...string) *job {
	j := &job{s: s, client: client}
	j.JobID, j.Jar, j.Settings = s.newID(), ledger.Jar, Settings{restartStrategy: "none"}
	j.Args = append([]string{"--ledger", s.flink.Dir() + "/" + j.JobID}, args...)
	s.Cleanup(func() { _ = j.cancel() }) // it may have ended, or never begun
	return j
}

func (j *job) with(settings Settings) *job {
	maps.Copy(j.Settings, settings)
	return j
}

func (j *job) checkpointing() *job {
	return j.with(Settings{
		checkpointInterval: "500 ms",
		checkpointDir:      "file://" + j.s.flink.Dir() + "/checkpoints",
		retention:          retain,
	})
}

func (j *job) restarting() *job {
	return j.with(Settings{
		restartStrategy:                         "fixed-delay",
		"restart-strategy.fixed-delay.attempts": "1000",
		"restart-strategy.fixed-delay.delay":    "500 ms",
	})
}

func (j *job) from(path string) *job {
	j.SavepointPath = path
	return j
}

func (j *job) run() error    { return j.client.Run(j.s.ctx(), j.Submission) }
func (j *job) cancel() error { return j.client.Cancel(j.s.ctx(), j.JobID) }

func (j *job) kind() (flinkclient.JobType, error) { return j.client.JobType(j.s.ctx(), j.JobID) }

func (j *job) failures() ([]flinkclient.Failure, error) { return j.client.Failures(j.s.ctx(), j.JobID) }

func (j *job) statistics() (flinkclient.Checkpoints, error) {
	return j.client.Checkpoints(j.s.ctx(), j.JobID)
}

func (j *job) config() (flinkclient.CheckpointConfig, error) {
	return j.client.CheckpointConfig(j.s.ctx(), j.JobID)
}

// listing is the job's entry in the overview, or the zero Job.
func (j *job) listing() (flinkclient.Job, error) {
	all, err := j.client.Jobs(j.s.ctx())
	if i := slices.IndexFunc(all, func(listed flinkclient.Job) bool { return listed.ID == j.JobID }); i >= 0 {
		return all[i], err
	}
	return flinkclient.Job{}, err
}

func (j *job) listed() flinkclient.Job {
	j.s.Helper()
	listed, err := j.listing()
	j.s.must("listing the jobs", err)
	return listed
}

func (j *job) submit() *job {
	j.s.Helper()
	j.s.must("submitting", j.run())
	return j
}

// start returns once the job has processed a record.
func (j *job) start() *job {
	j.s.Helper()
	j.submit().awaitTasks()
	j.awaitRecord()
	return j
}

func (j *job) awaitTasks() flinkclient.Job {
	j.s.Helper()
	return await(j.s, "all tasks to run", j.listing, func(listed flinkclient.Job) bool {
		return listed.State == flinkclient.JobRunning && listed.Tasks.Total > 0 && listed.Tasks.Running == listed.Tasks.Total
	})
}

func (j *job) awaitWaitingForSlots() flinkclient.Job {
	j.s.Helper()
	return await(j.s, "all tasks to wait for slots", j.listing, func(listed flinkclient.Job) bool {
		return listed.Tasks.Total > 0 && listed.Tasks.Scheduled == listed.Tasks.Total
	})
}

func (j *job) awaitEnd(state flinkclient.JobState) flinkclient.Job {
	j.s.Helper()
	ended := await(j.s, "the job to end", j.listing, func(listed flinkclient.Job) bool { return listed.State.Terminal() })
	if ended.State != state {
		j.s.Fatalf("the job ended as %s, want %s", ended.State, state)
	}
	return ended
}

func (j *job) cancelAndAwait() {
	j.s.Helper()
	j.s.must("cancelling", j.cancel())
	j.awaitEnd(flinkclient.JobCanceled)
}

// awaitRecord waits for the count to move, and returns that of the job's first record.
func (j *job) awaitRecord() (first int64) {
	j.s.Helper()
	_, before := j.s.flink.Processed(j.s.T, j.JobID)
	await(j.s, "a record", func() (last int64, _ error) {
		first, last = j.s.flink.Processed(j.s.T, j.JobID)
		return last, nil
	}, func(last int64) bool { return last != before })
	return first
}

func (j *job) awaitCheckpointAfter(id int64) flinkclient.Checkpoint {
	j.s.Helper()
	return *await(j.s, "a checkpoint", j.statistics, func(c flinkclient.Checkpoints) bool {
		return c.Latest != nil && c.Latest.ID > id
	}).Latest
}

// awaitState waits for a checkpoint that holds at least one record of a started job.
func (j *job) awaitState() flinkclient.Checkpoint {
	j.s.Helper()
	return j.awaitCheckpointAfter(j.awaitCheckpointAfter(j.lastSnapshot()).ID)
}

func (j *job) lastSnapshot() int64 {
	j.s.Helper()
	if latest := j.freshStatistics().Latest; latest != nil {
		return latest.ID
	}
	return 0
}

// outlastCache is the one wait that is not for a condition: the claim under
// test is that an answer is fresh once web.refresh-interval has passed.
func outlastCache() { time.Sleep(shortCache + poll) }

func (j *job) freshStatistics() flinkclient.Checkpoints {
	j.s.Helper()
	outlastCache()
	statistics, err := j.statistics()
	j.s.must("reading the statistics", err)
	return statistics
}

func (j *job) wantConfig(wanted flinkclient.CheckpointConfig) {
	j.s.Helper()
	config, err := j.config()
	j.s.must("reading the checkpoint settings", err)
	if wanted.StateBackend == "" {
		config.StateBackend = "" // Sluice reads it only of a job that runs.
	}
	want(j.s, "checkpoint settings", config, wanted)
}

func (j *job) wantKind(wanted flinkclient.JobType) {
	j.s.Helper()
	kind, err := j.kind()
	j.s.must("reading the job's type", err)
	want(j.s, "job type", kind, wanted)
}

func (j *job) awaitFailure() flinkclient.Failure {
	j.s.Helper()
	return await(j.s, "a failure", j.failures, func(all []flinkclient.Failure) bool { return len(all) > 0 })[0]
}

// failUntilSeen fails a restarting job by its --fail-if file, and returns once it works again.
func (j *job) failUntilSeen(poison string) flinkclient.Failure {
	j.s.Helper()
	j.s.flink.Touch(j.s.T, poison)
	failure := j.awaitFailure()
	j.s.flink.Remove(j.s.T, poison)
	j.awaitRecord()
	return failure
}

// A trigger is Client.Stop or Client.TriggerSavepoint.
type trigger func(*flinkclient.Client, context.Context, string, flinkclient.SavepointRequest) (string, error)

// snapshot makes a request, under a new id unless it has one, and returns as soon as it is done.
func (j *job) snapshot(ask trigger, request flinkclient.SavepointRequest) flinkclient.Savepoint {
	j.s.Helper()
	if request.TriggerID == "" {
		request.TriggerID = j.s.newID()
	}
	j.s.must("asking for a savepoint", errorOf(ask(j.client, j.s.ctx(), j.JobID, request)))
	return awaitEvery(j.s, poll/10, "the savepoint",
		func() (flinkclient.Savepoint, error) {
			return j.client.Savepoint(j.s.ctx(), j.JobID, request.TriggerID)
		},
		func(result flinkclient.Savepoint) bool { return result.Done })
}

// save returns the path of a savepoint that has to succeed.
func (j *job) save(ask trigger) string {
	j.s.Helper()
	result := j.snapshot(ask, flinkclient.SavepointRequest{})
	if result.Path == "" {
		j.s.Fatalf("the savepoint failed: %s", result.Failure)
	}
	return result.Path
}

var (
	stop      trigger = (*flinkclient.Client).Stop
	savepoint trigger = (*flinkclient.Client).TriggerSavepoint
)

func (j *job) awaitDeletion(path string) {
	j.s.Helper()
	await(j.s, path+" to be deleted", func() (bool, error) { return j.s.flink.Holds(path), nil }, func(there bool) bool { return !there })
}
