//go:build e2e

package e2e

import (
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/dialects"
	fc "github.com/sluice-operator/sluice/internal/dialects/flinkcluster"
	"github.com/sluice-operator/sluice/internal/testing/lab"
)

const failureFlag = "fail"

func TestDetachedFlinkCluster(t *testing.T) {
	t.Parallel()
	c := newFlinkCluster(t, fc.Detached, lab.Flink1, "--fail-if", "/data/"+failureFlag)
	c.step("a submitter is killed, and there is one job", killedSubmitter)
	c.liveOn()
}

func killedSubmitter(c flinkCluster) {
	args := c.spec.Job.Args
	// The slow main() keeps the first submitter from its job until it is killed.
	c.spec.Job.Args = append(slices.Clone(args), "--main-millis", "4000")
	c.apply(restartOnFailure)
	victim := c.killSubmitter()
	planned := c.current().Components.Job.ID
	if job := c.awaitRunning(); job.ID != planned || !slices.Equal(c.ledger().Jobs(), []string{planned}) {
		c.t.Errorf("job %s was planned, job %s runs, and %v have written", planned, job.ID, c.ledger().Jobs())
	}
	c.expectOnlyJob(planned)
	c.await("the next submitter has ended well", submitterSucceeded)
	if c.awaitPods(submitters, 1)[0].UID == victim {
		c.t.Error("the submitter was not replaced")
	}
	// The next update takes this along.
	c.spec.Job.Args = args
}

func TestApplicationFlinkCluster(t *testing.T) {
	t.Parallel()
	c := newFlinkCluster(t, fc.Application, lab.Flink2, "--fail-if", "/data/"+failureFlag)
	c.step("the job starts", func(c flinkCluster) {
		c.apply(restartOnFailure)
		c.expectOnlyJob(c.awaitRunning().ID)
	})
	c.liveOn()
}

func restartOnFailure(s *fc.Spec) {
	s.Job.RestartPolicy, s.Job.MaxStateAgeToRestoreSeconds = fc.FromSavepointOnFailure, new(int32(600))
}

func submitterSucceeded(s fc.Status) bool {
	code := s.Components.Job.SubmitterExitCode
	return code != nil && *code == 0
}

// liveOn takes a running job through all that is the same in every mode.
func (c flinkCluster) liveOn() {
	var savepoint string
	c.step("the control savepoint takes one, and the job runs on", func(c flinkCluster) {
		c.expect(0, exactly, func() {
			savepoint = c.expectSavepoint(c.control(fc.ControlSavepoint), fc.ForUser)
			c.awaitRunning()
		})
		if c.savepoints() != 1 {
			c.t.Errorf("%d savepoints were taken", c.savepoints())
		}
	})
	c.step("a new fromSavepoint rewinds the job", func(c flinkCluster) {
		records := c.expect(1, fromCheckpoint, func() {
			c.apply(func(s *fc.Spec) { s.Job.FromSavepoint = savepoint })
			if job := c.awaitRunning(); job.FromSavepoint != savepoint {
				c.t.Errorf("the job started from %q, want %s", job.FromSavepoint, savepoint)
			}
		})
		if records.HandOvers()[0].Repeated() == 0 {
			c.t.Error("no record was repeated")
		}
	})
	c.step("two updates repeat nothing, though fromSavepoint stays", func(c flinkCluster) {
		for _, edit := range []func(*fc.Spec){
			func(s *fc.Spec) {
				s.EnvVars = append(s.EnvVars, corev1.EnvVar{Name: "REGION", Value: "north"})
				s.Job.Args = append(s.Job.Args, "--note", dialects.EscapeVariables(awkward)+" $(REGION)")
			},
			func(s *fc.Spec) { s.TaskManager.DeploymentType = fc.Deployment },
		} {
			c.expect(1, exactly, func() {
				c.apply(edit)
				if job := c.awaitRunning(); job.FromSavepoint != c.expectSavepoint(c.current(), fc.ForUpdate) {
					c.t.Errorf("the job started from %q, not from the update's savepoint", job.FromSavepoint)
				}
			})
		}
		if note, err := os.ReadFile(c.path(c.name + ".note")); string(note) != awkward+" north" {
			c.t.Errorf("main() was given %q, want %q (%v)", note, awkward+" north", err)
		}
	})
	c.step("a job that fails is run again from its last checkpoint", func(c flinkCluster) {
		old, since := c.current().Components.Job.ID, time.Now()
		c.eventually("the job takes a checkpoint", func() bool { return c.checkpointedSince(old, since) })
		c.expect(1, fromCheckpoint, func() {
			c.touch(failureFlag)
			c.await("the job has failed", func(s fc.Status) bool { return s.Components.Job.State != fc.JobRunning })
			must(c.t, os.Remove(c.path(failureFlag)))
			job := c.awaitRunning()
			if c.expectLastCheckpoint(job.FromSavepoint, old); job.RestartCount != 1 {
				c.t.Errorf("%d restarts are counted", job.RestartCount)
			}
		})
	})
	if c.spec.Job.Mode == fc.Application {
		c.step("the commands work", func(c flinkCluster) { c.useCommands(); c.awaitRunning() })
	}
	c.step("one key makes updates overlap", overlappingFlinkCluster)
	c.step("the control job-cancel stops it with a savepoint, and the cluster goes", func(c flinkCluster) {
		c.awaitKnownCheckpoints()
		before := c.savepoints()
		c.expect(0, exactly, func() {
			c.control(fc.ControlCancel)
			s := c.awaitState(fc.ClusterStopped)
			c.expectSavepoint(s, fc.ForCancel)
			if job := s.Components.Job; job.State != fc.JobCancelled || !job.FinalSavepoint || c.savepoints() != before+1 {
				c.t.Errorf("the job is %+v, after %d more savepoints", job, c.savepoints()-before)
			}
		})
		c.awaitPods("", 0)
		c.expectChildren()
	})
}

func TestBatchFlinkCluster(t *testing.T) {
	t.Parallel()
	const records = 100
	for _, test := range []struct {
		action   fc.CleanupAction
		mode     fc.JobMode
		flink    string
		state    fc.ClusterState
		pods     int
		children []string
	}{
		{fc.KeepCluster, fc.Blocking, lab.Flink2, fc.ClusterRunning, 3, []string{
			"statefulsets/ledger-jobmanager", "statefulsets/ledger-taskmanager", "jobs/ledger-job-submitter",
			"services/ledger-jobmanager", "services/ledger-taskmanager", "pods/ledger-jobmanager-0", "pods/ledger-taskmanager-0",
		}},
		{fc.DeleteTaskManager, fc.Application, lab.Flink1, fc.ClusterPartiallyStopped, 1, []string{
			"statefulsets/ledger-jobmanager", "services/ledger-jobmanager", "services/ledger-taskmanager", "pods/ledger-jobmanager-0",
		}},
		{fc.DeleteCluster, fc.Detached, lab.Flink2, fc.ClusterStopped, 0, nil},
	} {
		t.Run(string(test.action)+" in "+string(test.mode), func(t *testing.T) {
			t.Parallel()
			c := newFlinkCluster(t, test.mode, test.flink, "--batch", "true", "--records", strconv.Itoa(records))
			c.apply(func(s *fc.Spec) { s.Job.CleanupPolicy.AfterJobSucceeds = test.action })
			c.awaitJob(fc.JobSucceeded)
			c.awaitState(test.state)
			c.awaitPods("", test.pods)
			c.expectChildren(test.children...)
			if test.mode == fc.Blocking {
				c.await("the submitter has ended well", submitterSucceeded)
			}

			job := c.awaitJob(fc.JobSucceeded).Components.Job
			must(t, c.ledger().Verify(exactly))
			if written := c.ledger(); len(written) != records || !slices.Equal(written.Jobs(), []string{job.ID}) || job.CompletionTime == "" {
				t.Errorf("%v wrote %d records, and the job is %+v", written.Jobs(), len(written), job)
			}
			if test.action != fc.DeleteCluster {
				c.expectOnlyJob(job.ID)
			}
		})
	}
}
