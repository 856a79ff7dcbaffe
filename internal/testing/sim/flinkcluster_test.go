package sim

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/flinkcluster"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// The failures and the hard cases that take a FlinkCluster.

var (
	submitted = []flinkcluster.JobMode{flinkcluster.Detached, flinkcluster.Blocking}
	allModes  = []flinkcluster.JobMode{flinkcluster.Detached, flinkcluster.Blocking, flinkcluster.Application}
)

// tellIn plays a story in each of the modes.
func tellIn(t *testing.T, modes []flinkcluster.JobMode, options clusterOptions, settings flinkconf.Settings, plot func(story)) {
	t.Helper()
	for _, options.mode = range modes {
		tellFrom(t, manifest{apacheOptions: apacheOptions{kind: clusterKind}, clusterOptions: options}, settings, plot)
	}
}

func (s story) status() flinkcluster.Status {
	return dialects.ReadStatus[flinkcluster.Status](s.user.resource().Status)
}

// control gives one, and waits until its annotation is gone.
func (s story) control(word, want string) {
	controlling(word)(s.user)
	s.until("the control is dealt with", func() bool { return s.user.resource().Annotations[flinkcluster.ControlAnnotation] == "" })
	control := s.status().Control
	s.expect(control != nil && control.Name == word && string(control.State) == want, "the control is %+v, want %s", control, want)
}

func savepointsOf(run flink.Run) []flink.Snapshot {
	return slices.DeleteFunc(slices.Clone(run.Snapshots), func(s flink.Snapshot) bool { return s.Kind == flink.Checkpoint })
}

func TestF07FromSavepointIsUsedOnce(t *testing.T) {
	tellIn(t, allModes, clusterOptions{}, nil, func(s story) {
		s.control(flinkcluster.ControlSavepoint, "Succeeded")
		s.runFor(5 * time.Second)
		s.user.nameOlderState()
		s.rests(model.Running)
		s.expect(s.resumed(2, flink.Savepoint).From.Path == s.user.SavepointPath, "the new value is not used")
		s.upgrade(sound)
		s.rests(model.Running)
		s.resumed(3, flink.StopSavepoint)
	})
}

func TestF08FromSavepointOutlastsAFirstStartThatFails(t *testing.T) {
	tellIn(t, allModes, clusterOptions{}, nil, func(s story) {
		s.control(flinkcluster.ControlCancel, "Succeeded")
		s.user.delete()
		s.settle()
		s.user.SavepointPath = s.newestStored().Path
		s.user.newVersion(noClass)
		s.user.create()
		s.settle()
		s.upgrade(sound)
		s.rests(model.Running)
		s.resumed(2, flink.StopSavepoint)
	})
}

func TestF09AKilledSubmitterGivesNoSecondJob(t *testing.T) {
	for _, sent := range []bool{false, true} {
		tellIn(t, submitted, clusterOptions{}, nil, func(s story) {
			s.upgrade(slowMain)
			s.reaches(model.SubmittingJob)
			s.until("a submitter is that far", func() bool { return s.cluster.submitting() != nil && s.cluster.submitting().sent == sent })
			s.cluster.killSubmitter()
			s.rests(model.Running)
			s.runFor(time.Minute)
			s.rests(model.Running)
			s.resumed(2, flink.StopSavepoint)
		})
	}
}

func TestASubmissionThatOutlastsItsSubmitterDoesNotOutlastACancellation(t *testing.T) {
	keep := flinkcluster.CleanupPolicy{AfterJobCancelled: flinkcluster.KeepCluster}
	tellIn(t, submitted, clusterOptions{cleanUp: keep}, nil, func(s story) {
		s.upgrade(slowMain)
		s.reaches(model.SubmittingJob)
		s.until("main() runs", func() bool { return s.cluster.submitting() != nil })
		client := s.cluster.submitting()
		if client == nil {
			return
		}
		jobManager := client.jobManager().jobManager
		client.exit(1, "timeout")
		s.reaches(model.Failed)
		s.edit(func(u *user) { u.suspend = true })
		s.reaches(model.Suspended)
		s.expect(jobManager.Submit(client.graph) != nil, "its JobManager still takes the job")
	})
}

func TestAJobOutlivesItsBlockingSubmitter(t *testing.T) {
	tellIn(t, submitted[1:], clusterOptions{}, nil, func(s story) {
		s.expect(s.cluster.killSubmitter(), "the submitter has not stayed")
		s.runFor(time.Minute)
		s.rests(model.Running)
		s.jobs(1)
	})
}

func TestF10ScalingKeepsTheJobIDUnderHA(t *testing.T) {
	tellIn(t, allModes, clusterOptions{}, withHA, func(s story) {
		s.edit(func(u *user) { u.spare = 1 })
		s.rests(model.Running)
		first := s.jobs(1)
		s.cluster.evict(jobManagerRole)
		s.runFor(10 * time.Second)
		s.rests(model.Running)
		s.expect(s.jobs(2).JobID == first.JobID, "another job runs")
	})
}

func TestF11ARecreatedFlinkClusterRecoversNoOldJob(t *testing.T) {
	tellIn(t, allModes, clusterOptions{}, withHA, func(s story) {
		s.user.delete()
		s.settle()
		s.user.newVersion(sound)
		s.user.onRecreate = recreateEmpty
		s.user.create()
		s.rests(model.Running)
		s.expect(!s.jobs(2).Recovered, "the old job is back")
	})
}

func TestF13ASlowCancellationLeavesTheNextClusterNoOldJob(t *testing.T) {
	tellIn(t, allModes, clusterOptions{google: true, skipSavepoint: true}, withHA, func(s story) {
		s.cluster.setFlinkFaults(flink.Faults{CancelDelay: 2 * time.Minute})
		s.upgrade(sound)
		s.rests(model.Running)
		s.expect(!s.resumed(2, flink.Checkpoint).Recovered, "the old job is back")
	})
}

func TestF15ASlowUpdateOfAFlinkClusterStartsItsJobAgain(t *testing.T) {
	tellIn(t, allModes, clusterOptions{}, nil, func(s story) {
		s.faults.rates = map[string]float64{slowExit: 1}
		s.upgrade(sound)
		s.reaches(model.SubmittingJob)
		s.calmDown()
		s.rests(model.Running)
		s.resumed(2, flink.StopSavepoint)
	})
}

func TestF16StaleReadsStopAFlinkClusterOnce(t *testing.T) {
	tellIn(t, allModes, clusterOptions{}, nil, func(s story) {
		s.upgrade(sound)
		s.always(staleRead, 30*time.Second)
		s.rests(model.Running)
		s.resumed(2, flink.StopSavepoint)
		s.expect(s.flink.FailedSavepoints() == 0, "a second stop was sent")
	})
}

func TestF18ARollbackRunsTheOldJobAgain(t *testing.T) {
	for _, flaw := range []flaw{noImage, noClass, poisoned, renamed, endlessMain} {
		tellIn(t, allModes, clusterOptions{rollback: true}, withoutPreflight, func(s story) {
			s.upgrade(flaw)
			s.rests(model.DeployFailed)
			running := s.runningJobs()
			s.expect(len(running) == 1 && running[0].Args[1] == "0", "after %s, the old version does not run", flaw)
		})
	}
}

func TestF20AutomaticSavepointsDoNotPileUp(t *testing.T) {
	tellIn(t, submitted[:1], clusterOptions{autoSavepoint: 5}, nil, func(s story) {
		s.runFor(2 * time.Second)
		s.cluster.setFlinkFaults(flink.Faults{SavepointDelay: 30 * time.Second})
		before := len(savepointsOf(s.jobs(1)))
		s.runFor(2 * time.Minute)
		taken := len(savepointsOf(s.jobs(1))) - before
		s.expect(taken >= 2 && taken <= 5, "%d savepoints of 30 s were taken in two minutes", taken)
	})
}

func TestF23ALostJobIsResumedUnderAnyRestartPolicy(t *testing.T) {
	for _, restart := range []bool{false, true} {
		tellIn(t, allModes, clusterOptions{google: true, restartOnFailure: restart}, nil, func(s story) {
			s.cluster.evict(jobManagerRole)
			s.reaches(model.Recovering)
			s.rests(model.Running)
			s.resumed(2, flink.Checkpoint)
		})
	}
}

func TestF24ASilentJobManagerKeepsItsJob(t *testing.T) {
	tellIn(t, allModes, clusterOptions{}, nil, func(s story) {
		s.cluster.setFlinkFaults(flink.Faults{Leaderless: true})
		s.runFor(2 * time.Minute)
		s.cluster.setFlinkFaults(flink.Faults{})
		s.rests(model.Running)
		s.jobs(1)
	})
}

func TestF01TheRestartPolicyResumesFromACheckpoint(t *testing.T) {
	tellIn(t, allModes, clusterOptions{google: true, restartOnFailure: true}, noRestarts, func(s story) {
		s.failJob()
		s.reaches(model.Recovering)
		s.rests(model.Running)
		s.resumed(2, flink.Checkpoint)
	})
}

func TestF26EachCleanUpActionLeavesAnEndedJobEnded(t *testing.T) {
	ends := map[model.Phase]func(story){
		model.Finished:  func(s story) { s.upgrade(batch) },
		model.Failed:    story.failJob,
		model.Suspended: func(s story) { s.edit(func(u *user) { u.suspend = true }) },
	}
	for i, action := range cleanUps {
		policy := flinkcluster.CleanupPolicy{AfterJobSucceeds: action, AfterJobFails: action, AfterJobCancelled: action}
		for _, phase := range slices.Sorted(maps.Keys(ends)) {
			tellIn(t, allModes[1:], clusterOptions{cleanUp: policy, budget: true}, noRestarts, func(s story) {
				ends[phase](s)
				s.reaches(phase)
				s.rests(phase)
				ran := len(s.ran())
				s.cluster.evict(jobManagerRole)
				s.runFor(time.Minute)
				s.jobs(ran)
				s.expect(s.cluster.workloads() == 2-i, "%s leaves %d workloads in %s", action, s.cluster.workloads(), phase)

				s.edit(func(u *user) { u.suspend = false; u.newVersion(sound) })
				s.rests(model.Running)
				s.jobs(ran + 1)
			})
		}
	}
}

func TestEachSavepointControlTakesOne(t *testing.T) {
	tellIn(t, allModes, clusterOptions{}, nil, func(s story) {
		s.control(flinkcluster.ControlSavepoint, "Succeeded")
		s.control(flinkcluster.ControlSavepoint, "Succeeded")
		s.cluster.setFlinkFaults(flink.Faults{SavepointsFail: true})
		s.control(flinkcluster.ControlSavepoint, "Failed")
		s.control("restart", "Failed")
		s.rests(model.Running)
		s.expect(len(savepointsOf(s.jobs(1))) == 2, "the job has not taken two savepoints")
	})
}

func TestTheCancelControlHoldsUntilANewRevision(t *testing.T) {
	tellIn(t, allModes, clusterOptions{}, nil, func(s story) {
		s.control(flinkcluster.ControlCancel, "Succeeded")
		s.edit(func(u *user) { u.spare = 1 })
		s.runFor(time.Minute)
		s.rests(model.Suspended)
		s.upgrade(sound)
		s.rests(model.Running)
		s.resumed(2, flink.StopSavepoint)
	})
}

func TestACancelControlThatGetsNoSavepointLeavesTheJobRunning(t *testing.T) {
	tellIn(t, allModes, clusterOptions{}, nil, func(s story) {
		s.cluster.setFlinkFaults(flink.Faults{SavepointsFail: true})
		s.control(flinkcluster.ControlCancel, "Failed")
		s.runFor(time.Minute)
		s.rests(model.Running)
		s.jobs(1)

		s.cluster.setFlinkFaults(flink.Faults{})
		s.control(flinkcluster.ControlCancel, "Succeeded")
		s.rests(model.Suspended)
	})
}

func TestAJobWithNoSavepointFolderIsCancelledToItsCheckpoint(t *testing.T) {
	tellIn(t, allModes, clusterOptions{}, flinkconf.Settings{savepointFolderKey: ""}, func(s story) {
		s.control(flinkcluster.ControlSavepoint, "Failed")
		s.control(flinkcluster.ControlCancel, "Succeeded")
		s.rests(model.Suspended)
		s.upgrade(sound)
		s.rests(model.Running)
		s.resumed(2, flink.Checkpoint)
	})
}

func TestASessionClustersUpdateWaitsForItsJobs(t *testing.T) {
	var timeline strings.Builder
	s := story{newWorld(1, clusterKind, &timeline)}
	defer s.close()
	s.user.manifest = manifest{apacheOptions: apacheOptions{kind: clusterKind}, flaw: sound, parallelism: 1, settings: flinkconf.Settings{}}
	serves := func(taskManagers int) *process {
		s.until("the cluster serves", func() bool {
			return s.state().Phase == model.Running && s.state().Current.Revision == s.user.revision && len(s.cluster.running(taskManagerRole)) == taskManagers
		})
		if s.violation != nil {
			t.Fatalf("%v\n%s", s.violation, &timeline)
		}
		return s.cluster.running(jobManagerRole)[0].process
	}
	s.user.begin()
	first := serves(1)
	s.edit(func(u *user) { u.spare = 1 })
	s.expect(serves(2) == first, "scaling replaced the JobManager")

	id := strings.Repeat("a", 32)
	graph, err := flink.Build(flink.Application{JobID: id, Args: []string{"--note", bystanderName}}, noRestarts)
	s.expect(err == nil && first.jobManager.Submit(graph) == nil, "the cluster takes no job")
	s.runFor(5 * time.Second)
	s.upgrade(sound)
	s.stalls(model.StallUnknownJob)
	first.jobManager.FailJob(id, "its user is done with it")
	s.expect(serves(2) != first, "the JobManager is not replaced")
	serves(2)
}

func TestABudgetThatIsCreatedLateIsRemoved(t *testing.T) {
	tellIn(t, submitted[:1], clusterOptions{budget: true}, nil, func(s story) {
		late := slices.Clone(s.cluster.accessories.items)
		s.edit(func(u *user) { u.budget = false })
		s.runFor(time.Minute)
		for _, budget := range late {
			_, err := s.cluster.accessories.create(budget)
			s.expect(err == nil, "the budget is still there")
		}
		s.rests(model.Running)
	})
}
