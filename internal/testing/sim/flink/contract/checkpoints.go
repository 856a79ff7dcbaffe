package contract

import (
	"fmt"
	"time"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/flinkconf"
)

// How Flink reports the settings of job.checkpointing, and the lack of any.
var (
	retained = flinkclient.CheckpointConfig{Interval: 500 * time.Millisecond, Externalized: true}
	never    = flinkclient.CheckpointConfig{DeleteOnCancellation: true}
)

const (
	retain      = "RETAIN_ON_CANCELLATION"
	remove      = "DELETE_ON_CANCELLATION"
	noRetention = "NO_EXTERNALIZED_CHECKPOINTS"
)

func checkpointCases() []Case {
	const canceled, failed = flinkclient.JobCanceled, flinkclient.JobFailed
	return []Case{
		{"each checkpoint replaces the last", checkpointsReplaced},
		{"a retained checkpoint survives a cancel", ending{retain, canceled, true}.check},
		{"a retained checkpoint survives a failure", ending{retain, failed, true}.check},
		{"delete-on-cancellation deletes on a cancel", ending{remove, canceled, false}.check},
		{"delete-on-cancellation retains on a failure", ending{remove, failed, true}.check},
		{"an internal checkpoint is deleted on a failure", ending{noRetention, failed, false}.check},
		{"a job that runs out of records leaves no checkpoint", finishedJob},
		{"a checkpoint without a folder has no path", checkpointInMemory},
		{"a job without checkpoints has empty statistics", noCheckpoints},
		{"a batch job has no statistics and no savepoints", batchJob},
	}
}

func checkpointsReplaced(s *scene) {
	j := s.newJob(s.staffed).checkpointing().start()
	j.wantConfig(retained)
	first := j.awaitCheckpointAfter(0)
	second := j.awaitCheckpointAfter(first.ID)
	want(s, "path", second.Path, fmt.Sprintf("file:%s/checkpoints/%s/chk-%d", s.flink.Dir(), j.JobID, second.ID))
	if second.Stopping || !second.Time.After(first.Time) {
		s.Errorf("%+v follows %+v", second, first)
	}
	j.awaitDeletion(first.Path)
}

// ending says whether the last checkpoint is kept when a job ends in some way.
type ending struct {
	retention string
	state     flinkclient.JobState
	kept      bool
}

func (e ending) check(s *scene) {
	poison := s.newPath()
	j := s.newJob(s.staffed, "--fail-if", poison).checkpointing().with(Settings{retention: e.retention}).start()
	j.awaitState()
	if e.state == flinkclient.JobFailed {
		s.flink.Touch(s.T, poison)
	} else {
		s.must("cancelling", j.cancel())
	}
	want(s, "tasks", j.awaitEnd(e.state).Tasks.Total, 2)

	last := j.freshStatistics().Latest
	if last == nil || last.Path == "" {
		s.Fatalf("the ended job's latest checkpoint is %+v, want one with a path, kept or not", last)
	}
	failures, err := j.failures()
	s.must("reading the failures", err)
	want(s, "failures", len(failures), map[flinkclient.JobState]int{flinkclient.JobFailed: 1}[e.state])
	j.wantConfig(flinkclient.CheckpointConfig{
		StateBackend:         "HashMapStateBackend",
		Interval:             retained.Interval,
		Externalized:         e.retention != noRetention,
		DeleteOnCancellation: e.retention != retain,
	})
	if !e.kept {
		j.awaitDeletion(last.Path)
		return
	}

	_, reached := s.flink.Processed(s.T, j.JobID)
	next := s.newJob(s.staffed).checkpointing().from(last.Path).start()
	if resumed := next.awaitRecord(); resumed <= 1 || resumed > reached+1 {
		s.Errorf("resumed at count %d, after a job that reached %d", resumed, reached)
	}
	next.awaitCheckpointAfter(next.awaitCheckpointAfter(last.ID).ID)
	want(s, "the checkpoint outlives those of the job restored from it", s.flink.Holds(last.Path), true)
}

func finishedJob(s *scene) {
	j := s.newJob(s.staffed, "--records", "5").checkpointing().submit()
	want(s, "tasks", j.awaitEnd(flinkclient.JobFinished).Tasks, flinkclient.Tasks{Total: 2, Finished: 2})
	_, last := s.flink.Processed(s.T, j.JobID)
	want(s, "records", last, 5)

	statistics := j.freshStatistics()
	want(s, "the latest savepoint", statistics.LatestSavepoint, nil)
	if statistics.Latest == nil {
		s.Fatal("the job finished without a final checkpoint")
	}
	j.awaitDeletion(statistics.Latest.Path)
}

func checkpointInMemory(s *scene) {
	j := s.newJob(s.staffed).with(Settings{checkpointInterval: "500 ms"}).start()
	want(s, "path", j.awaitCheckpointAfter(0).Path, "")
}

func noCheckpoints(s *scene) {
	j := s.newJob(s.staffed).start()
	check := func() {
		want(s, "statistics", j.freshStatistics(), flinkclient.Checkpoints{})
		j.wantConfig(never)
	}
	check()
	j.cancelAndAwait()
	check()
}

func batchJob(s *scene) {
	check := func(j *job) {
		j.wantKind(flinkclient.Batch)
		s.wantError("statistics", errorOf(j.statistics()), flinkclient.ErrNoCheckpointing)
		s.wantError("checkpoint settings", errorOf(j.config()), flinkclient.ErrNoCheckpointing)
	}
	long := s.newJob(s.staffed, "--batch", "true", "--records", "1000000").checkpointing().submit()
	want(s, "tasks, which count only the stages begun", long.awaitTasks().Tasks, flinkclient.Tasks{Total: 1, Running: 1})
	check(long)
	refusal := "Blocking output edge"
	if s.flink.Version().Before(flinkconf.Flink1_20) {
		refusal = "is not a streaming job"
	}
	for _, ask := range []trigger{stop, savepoint} {
		s.wantWords("a savepoint", long.snapshot(ask, flinkclient.SavepointRequest{}).Failure, refusal)
	}

	short := s.newJob(s.staffed, "--records", "5").with(Settings{"execution.runtime-mode": "BATCH"}).submit()
	want(s, "tasks at the end", short.awaitEnd(flinkclient.JobFinished).Tasks, flinkclient.Tasks{Total: 2, Finished: 2})
	check(short)
}
