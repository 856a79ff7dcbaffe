package sim

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// Each test here is a way in which an operator for Flink has failed its users. The docs list them by number.

func TestF01AFailedJobResumesFromItsCheckpoint(t *testing.T) {
	tell(t, noRestarts, func(s story) {
		s.toRunningJob(func(jm *flink.JobManager, run flink.Run) { jm.FailJob(run.JobID, "a bad record") })
		s.rests(model.Failed)
		s.upgrade(sound)
		s.rests(model.Running)
		s.resumed(2, flink.Checkpoint)
	})
}

func TestF03RemovingHADataLosesNoState(t *testing.T) {
	tell(t, map[string]string{"high-availability.type": "kubernetes", "restart-strategy.type": "none"}, func(s story) {
		s.toRunningJob(func(jm *flink.JobManager, run flink.Run) { jm.FailJob(run.JobID, "a bad record") })
		s.rests(model.Failed)
		s.edit(func(u *user) { u.newVersion(sound); u.DeploymentMode = "Single" })
		s.rests(model.Running)
		s.resumed(2, flink.Checkpoint)
	})
}

func TestF04HADataWithoutAJobIsNotTakenForState(t *testing.T) {
	tell(t, withHA, func(s story) {
		run := s.jobs(1)
		s.flink.DeleteHAData(s.cluster.processes[run.JobManager].haID())
		s.crashJobManagerOf(run)
		s.rests(model.Running)
		s.resumed(2, flink.Checkpoint)
	})
}

func TestF05AnUpgradeUnderHAUsesItsSavepointHoweverSlowTheCleanUp(t *testing.T) {
	tell(t, withHA, func(s story) {
		s.edit(func(u *user) { u.newVersion(sound); u.DeploymentMode = "Single" })
		s.always(slowExit, 30*time.Second)
		s.settle()
		s.resumed(2, flink.StopSavepoint)
	})
}

func TestF06AStopThatFailsAfterItsSavepointHandsThatOn(t *testing.T) {
	tell(t, nil, func(s story) {
		s.cluster.setFlinkFaults(flink.Faults{StopsHang: true})
		s.upgrade(sound)
		s.until("the savepoint is written", func() bool { return !s.ran()[0].Processing() })
		s.cluster.eachJobManager(func(jm *flink.JobManager) { jm.FailJob(s.ran()[0].JobID, "the commit failed") })
		s.rests(model.Running)
		s.resumed(2, flink.StopSavepoint)
	})
}

func TestF07AndF08ARequestedSavepointIsUsedOnce(t *testing.T) {
	tell(t, nil, func(s story) {
		s.user.delete()
		s.rests("")
		s.user.SavepointPath = s.newestStored().Path
		s.user.create()
		s.rests(model.Running)
		second := s.resumed(2, flink.StopSavepoint)

		s.upgrade(sound)
		s.rests(model.Running)
		third := s.resumed(3, flink.StopSavepoint)
		s.expect(third.From != nil && third.From.JobID == second.JobID, "%s", describe(third))
	})
}

func TestF09ASubmissionThatTimesOutStartsOneJob(t *testing.T) {
	for _, fault := range []string{replyLost, callLate, crash, twoHolders} {
		t.Run(fault, func(t *testing.T) {
			tell(t, nil, func(s story) {
				s.upgrade(slowMain)
				s.reaches(model.SubmittingJob)
				s.always(fault, 10*time.Second)
				s.settle()
				s.expect(len(s.runningJobs()) == 1, "%d jobs are running", len(s.runningJobs()))
				s.resumed(2, flink.StopSavepoint)
			})
		})
	}
}

func TestF10ARescaledJobIsRecoveredOnceUnderHA(t *testing.T) {
	tell(t, withHA, func(s story) {
		s.edit(func(u *user) { u.ScaleMode, u.parallelism = "InPlace", 3 })
		s.rests(model.Running)
		scaled := s.jobs(2)
		s.cluster.evict(jobManagerRole)
		s.runFor(time.Minute)
		s.rests(model.Running)
		s.expect(s.jobs(3).JobID == scaled.JobID && s.jobs(3).Recovered, "%s", describe(s.jobs(3)))
	})
}

func TestF11ARecreatedResourceDoesNotBringTheOldJobBack(t *testing.T) {
	tell(t, withHA, func(s story) {
		s.edit(func(u *user) { u.DeleteMode = "None" })
		s.user.delete()
		s.rests("")
		s.user.onRecreate = recreateEmpty
		s.user.create()
		s.rests(model.Running)
		s.expect(!s.jobs(2).Recovered, "the old job was recovered")
	})
}

func TestF13TheNewJobWaitsForTheOldOneToEnd(t *testing.T) {
	tell(t, withHA, func(s story) {
		s.cluster.setFlinkFaults(flink.Faults{SavepointsFail: true, CancelDelay: 40 * time.Second})
		s.user.allowCheckpoint()
		s.edit(func(u *user) { u.newVersion(sound); u.DeploymentMode = "Single" })
		s.rests(model.Running)
		s.expect(s.ran()[0].Outcome == flink.Canceled && !s.resumed(2, flink.Checkpoint).Recovered, "the old job did not end in good order")
	})
}

func TestF14AForgottenTriggerDoesNotStick(t *testing.T) {
	tell(t, nil, func(s story) {
		s.bus.sluggishness = time.Second
		s.upgrade(sound)
		s.until("the old job has stopped", func() bool { return s.ran()[0].Outcome == flink.Stopped })
		s.cluster.eachJobManager((*flink.JobManager).ForgetSavepoints)
		s.rests(model.Running)
		s.resumed(2, flink.StopSavepoint)
	})
}

func TestF15AJobStoppedForASlowUpdateIsStartedAgain(t *testing.T) {
	tell(t, withoutPreflight, func(s story) {
		s.edit(func(u *user) { u.newVersion(noImage); u.DeploymentMode = "Single" })
		s.rests(model.DeployFailed)
		s.resumed(2, flink.StopSavepoint)
	})
}

func TestF16StaleReadsStopAJobOnce(t *testing.T) {
	tell(t, nil, func(s story) {
		s.upgrade(sound)
		s.always(staleRead, 30*time.Second)
		s.rests(model.Running)
		s.resumed(2, flink.StopSavepoint)
		s.expect(s.coverage[Item{groupEvent, "SavepointFailed"}] == 0, "a second stop was sent, and failed")
	})
}

func TestF17ClustersDoNotShareAFixedHAIdentity(t *testing.T) {
	tell(t, map[string]string{"high-availability": "kubernetes", "kubernetes.cluster-id": "fixed"}, func(s story) {
		s.upgrade(sound)
		s.rests(model.Running)
		s.resumed(2, flink.StopSavepoint)
	})
}

func TestF18ARollbackStartsTheOldJobAgain(t *testing.T) {
	for _, flaw := range []flaw{poisoned, renamed} {
		t.Run(string(flaw), func(t *testing.T) {
			tell(t, nil, func(s story) {
				s.upgrade(flaw)
				s.rests(model.DeployFailed)
				back := s.runningJobs()
				s.expect(len(back) == 1 && s.user.versionOf(back[0]).version == 0 && back[0].From.Kind == flink.StopSavepoint, "running: %v", back)
			})
		})
	}
}

func TestF20SlowSavepointsDoNotPileUp(t *testing.T) {
	tell(t, nil, func(s story) {
		s.cluster.setFlinkFaults(flink.Faults{SavepointDelay: 2 * time.Minute})
		for range 5 {
			s.user.requestSavepoint()
			s.runFor(10 * time.Second)
		}
		s.runFor(5 * time.Minute)
		s.rests(model.Running)
		taken := slices.DeleteFunc(slices.Clone(s.jobs(1).Snapshots), func(x flink.Snapshot) bool { return x.Kind == flink.Checkpoint })
		s.expect(len(taken) == 1, "%d savepoints were taken", len(taken))
	})
}

func TestF21AnImpossibleSavepointHasAWayOut(t *testing.T) {
	tell(t, nil, func(s story) {
		s.cluster.setFlinkFaults(flink.Faults{SavepointsFail: true})
		s.user.delete()
		s.stalls(model.StallSavepointFailed)
		s.expect(s.jobs(1).Processing(), "the job was stopped")

		s.edit(func(u *user) { u.DeleteMode = "ForceCancel" })
		s.rests("")
		s.expect(s.newestStored().Kind == flink.Checkpoint, "the retained checkpoint is gone")
	})
}

func TestF23AJobManagerThatComesBackEmptyGetsItsJobOnce(t *testing.T) {
	tell(t, map[string]string{"execution.checkpointing.interval": ""}, func(s story) {
		s.cluster.evict(jobManagerRole)
		s.runFor(time.Minute)
		s.rests(model.Running)
		s.jobs(2)
	})
}

func TestF24AJobManagerThatDoesNotAnswerKeepsItsJob(t *testing.T) {
	tell(t, nil, func(s story) {
		s.cluster.setFlinkFaults(flink.Faults{Leaderless: true})
		s.runFor(10 * time.Minute)
		s.cluster.setFlinkFaults(flink.Faults{})
		s.rests(model.Running)
		s.expect(len(s.jobs(1).Executions) == 1, "the job was interrupted")
	})
}

func TestF25AndF26AFinishedJobIsNotHealedAndHearsEdits(t *testing.T) {
	tell(t, withHA, func(s story) {
		s.upgrade(batch)
		s.reaches(model.Finished)
		s.cluster.deployments.items = nil
		s.cluster.reconcileSoon()
		s.runFor(5 * time.Minute)
		s.rests(model.Finished)
		s.jobs(2)

		s.upgrade(sound)
		s.rests(model.Running)
	})
}

func TestF29AJobSeesOnlyItsOwnArguments(t *testing.T) {
	tell(t, withHA, func(s story) {
		s.upgrade(sound)
		s.rests(model.Running)
		args := s.jobs(2).Args
		s.expect(slices.Equal(args, []string{"--note", strconv.Itoa(s.user.version), "--uid", "count", "--fail-if", flakyFile}), "the job was given %q", args)
	})
}

func TestAJobThatIsRestartedOnFailureAndKeepsFailingStalls(t *testing.T) {
	settings := flinkconf.Settings{"restart-strategy.type": "none", operatorKey + "job.restart.failed": "true"}
	tellOf(t, native, settings, func(s story) {
		for end := s.now.Add(3 * time.Minute); s.now.Before(end) && s.state().Stall == ""; s.runFor(time.Second) {
			if s.state().Phase == model.Running {
				s.throwInJob()
			}
		}
		s.expect(s.state().Stall == model.StallJobNotRunning, "it is restarted for ever, and says only: %s", s.state().Reason)
		s.until("it runs again", func() bool { return s.state().Phase == model.Running })
	})
}
