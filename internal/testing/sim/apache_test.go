package sim

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// The failures and the hard cases that take Apache's kinds.

var (
	native     = apacheOptions{kind: deploymentKind}
	standalone = apacheOptions{kind: deploymentKind, standalone: true}
	lastState  = apacheOptions{kind: deploymentKind, lastState: true}
	guest      = apacheOptions{kind: guestKind, standalone: true}
	pair       = apacheOptions{kind: pairKind}
)

// keys returns settings with the operator's prefix, on top of others.
func keys(others flinkconf.Settings, pairs ...string) flinkconf.Settings {
	all := flinkconf.Settings{}
	maps.Copy(all, others)
	for pair := range slices.Chunk(pairs, 2) {
		all[operatorKey+pair[0]] = pair[1]
	}
	return all
}

func (s story) failJob() { s.throwInJob() }

func (s story) stored(path string) bool {
	_, there := s.flink.Storage().Lookup(path)
	return there
}

func TestAnEmbeddedJobIsNotRewoundByARestartOfItsContainer(t *testing.T) {
	for _, mode := range []apacheOptions{native, standalone} {
		tellOf(t, mode, nil, func(s story) {
			s.upgrade(sound)
			s.rests(model.Running)
			s.runFor(10 * time.Second)
			// With Sluice away, the kubelet's restart is all that happens.
			s.bus.sluggishness = time.Minute
			s.crashJobManagerOf(s.jobs(2))
			s.runFor(20 * time.Second)
			s.bus.sluggishness = 0
			s.rests(model.Running)
			s.resumed(3, flink.Checkpoint)
		})
	}
}

func TestAnEmbeddedJobUnderHAComesBackByItself(t *testing.T) {
	tellOf(t, native, withHA, func(s story) {
		first := s.jobs(1)
		s.dropDeployment()
		s.runFor(5 * time.Second)
		s.rests(model.Running)
		s.expect(s.jobs(2).JobID == first.JobID, "another job runs")
	})
}

func TestF01AFailedJobIsRestartedFromItsCheckpoint(t *testing.T) {
	for _, kind := range []apacheOptions{native, guest} {
		tellOf(t, kind, keys(noRestarts, "job.restart.failed", "true"), func(s story) {
			s.failJob()
			s.reaches(model.Recovering)
			s.rests(model.Running)
			s.resumed(2, flink.Checkpoint)
		})
	}
}

func TestF02TheSavepointOfAnUpgradeOutlivesRetention(t *testing.T) {
	for _, inResources := range []string{"true", "false"} {
		settings := keys(nil, "periodic.savepoint.interval", "15s", "savepoint.history.max.count", "1",
			"savepoint.dispose-on-delete", "true", "snapshot.resource.enabled", inResources)
		tellOf(t, native, settings, func(s story) {
			s.upgrade(sound)
			s.rests(model.Running)
			s.runFor(90 * time.Second)
			for _, snapshot := range s.snapshots() {
				if records := s.stateOf(snapshot).Snapshots; len(records) > 0 && records[0].Trigger == model.Upgrade {
					s.cluster.resources.deleteNamed(snapshot.Name)
				}
			}
			s.runFor(5 * time.Second)

			run := s.resumed(2, flink.StopSavepoint)
			periodic := slices.DeleteFunc(slices.Clone(run.Snapshots), func(snap flink.Snapshot) bool { return snap.Kind != flink.Savepoint })
			kept := slices.DeleteFunc(slices.Clone(periodic), func(snap flink.Snapshot) bool { return !s.stored(snap.Path) })
			s.expect(s.stored(run.From.Path), "the savepoint that the job began from is gone")
			s.expect(len(periodic) >= 5 && len(kept) > 0 && len(kept) <= 2, "%d of %d periodic savepoints are left", len(kept), len(periodic))
		})
	}
}

func TestF03ALastStateUpgradeOfAFailedJobResumesFromItsCheckpoint(t *testing.T) {
	tellOf(t, lastState, keys(flinkconf.Settings{"high-availability.type": "kubernetes", "restart-strategy.type": "none"}), func(s story) {
		s.failJob()
		s.rests(model.Failed)
		s.upgrade(sound)
		s.rests(model.Running)
		s.resumed(2, flink.Checkpoint)
	})
}

func TestF03AnUpgradeThatIsTakenBackLeavesTheHADataAlone(t *testing.T) {
	tellOf(t, native, keys(withHA, "job.upgrade.last-state-fallback.enabled", "false"), func(s story) {
		s.cluster.setFlinkFaults(flink.Faults{SavepointsFail: true})
		before := s.user.manifest
		s.upgrade(sound)
		s.stalls(model.StallSavepointFailed)
		s.edit(func(u *user) { u.manifest = before })
		s.rests(model.Running)
		s.expect(slices.ContainsFunc(s.cluster.leftovers(), isHAData), "the HA data of the running job is gone")
	})
}

func TestF04AnEmbeddedJobWithoutItsHADataDoesNotStartOver(t *testing.T) {
	tellOf(t, lastState, withHA, func(s story) {
		s.flink.DeleteHAData(appName)
		s.crashJobManagerOf(s.jobs(1))
		s.runFor(10 * time.Second)
		s.rests(model.Running)
		s.resumed(2, flink.Checkpoint)
	})
}

func TestF10AJobThatIsRescaledInPlaceKeepsItsIDThroughAFailover(t *testing.T) {
	byVertex := native
	byVertex.byVertex = true
	tellOf(t, byVertex, flinkconf.Settings{"high-availability.type": "kubernetes", schedulerKey: "adaptive"}, func(s story) {
		s.edit(func(u *user) { u.parallelism = 3 })
		s.rests(model.Running)
		first := s.jobs(1)
		s.cluster.evict(jobManagerRole)
		s.until("it is recovered", func() bool { return len(s.ran()) == 2 })
		s.expect(first.Parallelism == 3 && s.jobs(2).JobID == first.JobID, "%s has parallelism %d", describe(first), first.Parallelism)
	})
}

func TestF12ASessionClusterAndItsJobChangeAtOnce(t *testing.T) {
	tellOf(t, guest, nil, func(s story) {
		s.user.host.version++
		s.user.applyHost()
		s.upgrade(sound)
		s.rests(model.Running)
		s.resumed(2, flink.StopSavepoint)
		other := s.ranFor(bystanderName)
		s.expect(len(other) == 2 && other[1].From.Kind == flink.StopSavepoint, "the other job ran as %v", other)
	})
}

func TestASessionClusterWaitsForAJobThatHasNoSafeState(t *testing.T) {
	tellOf(t, guest, keys(nil, "job.upgrade.last-state-fallback.enabled", "false"), func(s story) {
		s.cluster.setFlinkFaults(flink.Faults{SavepointsFail: true})
		s.user.host.version++
		s.user.applyHost()
		s.until("the cluster is held up", func() bool { return s.stateOf(s.cluster.resources.named(hostName)).Stall == model.StallJobsRemain })
		s.expect(s.jobs(1).Processing(), "the job was stopped")
		s.cluster.setFlinkFaults(flink.Faults{})
		s.rests(model.Running)
		s.resumed(2, flink.StopSavepoint)
	})
}

func TestF22ASessionClusterAndItsJobsGoInEitherOrder(t *testing.T) {
	for _, order := range [][]string{{hostName, appName, bystanderName}, {appName, bystanderName, hostName}, {bystanderName, hostName, appName}} {
		tellOf(t, guest, nil, func(s story) {
			s.edit(func(u *user) { u.DeleteMode = "Savepoint" })
			for _, name := range order {
				s.cluster.resources.deleteNamed(name)
				s.runFor(20 * time.Second)
			}
			s.rests("")
			left := slices.DeleteFunc(s.cluster.leftovers(), s.cluster.isRecord)
			s.expect(s.jobs(1).Outcome == flink.Stopped && len(left) == 0, "the job was %s, leaving %v", s.jobs(1).Outcome, left)
		})
	}
}

func TestJobsOutliveTheDeletionOfTheirSessionCluster(t *testing.T) {
	tellOf(t, guest, keys(nil, "session.deletion.block-on-session-jobs", "false"), func(s story) {
		s.user.deleteHost()
		s.stalls(model.StallSessionClusterNotReady)
		s.user.applyHost()
		s.rests(model.Running)
		s.resumed(2, flink.StopSavepoint)
	})
}

func TestF23SessionJobsResumeOnlyOnceTheirOrphanedTasksAreGone(t *testing.T) {
	tellOf(t, guest, nil, func(s story) {
		s.crashJobManagerOf(s.jobs(1))
		s.reaches(model.Recovering)
		s.rests(model.Running)
		s.resumed(2, flink.Checkpoint)
	})
}

func TestF09ASubmissionThatReachesASessionClusterVeryLateIsCancelled(t *testing.T) {
	tellOf(t, guest, nil, func(s story) {
		s.upgrade(endlessMain)
		s.until("it is submitted", func() bool { return s.state().Target != nil && s.state().Target.Job.Launched() })
		s.runFor(time.Second)
		s.edit(func(u *user) { u.suspend = true })
		s.reaches(model.Suspended)
		s.runFor(time.Minute)
		late := slices.DeleteFunc(s.flink.Runs(), func(run flink.Run) bool { return !s.cameLate(run) })
		s.expect(len(late) == 1 && late[0].Outcome == flink.Canceled, "the late jobs are %v", late)
	})
}

func TestF18ARollbackNeedsNoHA(t *testing.T) {
	for _, flaw := range []flaw{noImage, noClass, poisoned, renamed} {
		tellOf(t, native, keys(withoutPreflight, "deployment.rollback.enabled", "true"), func(s story) {
			s.upgrade(flaw)
			s.rests(model.DeployFailed)
			back := s.runningJobs()
			s.expect(len(back) == 1 && s.user.versionOf(back[0]).version == 0 && back[0].From.Kind == flink.StopSavepoint, "%s: running: %v", flaw, back)
		})
	}
}

func TestWithoutRollbackAFailedVersionStaysAndKeepsTheState(t *testing.T) {
	tellOf(t, standalone, noRestarts, func(s story) {
		s.upgrade(poisoned)
		s.rests(model.Failed)
		s.upgrade(sound)
		s.rests(model.Running)
		s.resumed(3, flink.StopSavepoint)
	})
}

func TestARedeployNonceRewindsOnce(t *testing.T) {
	tellOf(t, native, nil, func(s story) {
		s.upgrade(sound)
		s.rests(model.Running)
		older := s.jobs(2).From.Path
		s.runFor(10 * time.Second)
		s.edit(func(u *user) { u.SavepointPath, u.redeploys = older, 1 })
		s.rests(model.Running)
		s.expect(s.jobs(3).From.Path == older, "%s", describe(s.jobs(3)))
		s.upgrade(sound)
		s.rests(model.Running)
		s.expect(s.jobs(4).From.JobID == s.ran()[2].JobID, "%s", describe(s.jobs(4)))
	})
}

func TestF19APairOnlyGoesForwardOnceItHasSwitched(t *testing.T) {
	tellOf(t, pair, nil, func(s story) {
		s.upgrade(sound)
		s.until("green is active", func() bool { return s.state().BlueGreen.Active.Colour == model.Green })
		s.crashJobManagerOf(s.jobs(2))
		s.runFor(5 * time.Second)
		s.rests(model.Running)
		s.expect(s.state().BlueGreen.Active.Colour == model.Green && s.cluster.resources.named(appName+"-blue") == nil, "%s", s.state().Reason)
	})
}

func TestF14APairAbortsABadSideAndAsksAnewForTheNext(t *testing.T) {
	tellOf(t, pair, nil, func(s story) {
		s.upgrade(noImage)
		s.rests(model.DeployFailed)
		s.expect(s.jobs(1).Processing(), "the blue side was stopped")
		aborted := s.state().BlueGreen.Aborted.From
		s.upgrade(sound)
		s.rests(model.Running)
		s.expect(s.resumed(2, flink.Savepoint).From.Path != aborted, "the green side began from the savepoint of the aborted one")
	})
}

func TestF20PeriodicSavepointsDoNotPileUp(t *testing.T) {
	for _, inResources := range []string{"true", "false"} {
		tellOf(t, native, keys(nil, "periodic.savepoint.interval", "5s", "snapshot.resource.enabled", inResources), func(s story) {
			s.cluster.setFlinkFaults(flink.Faults{SavepointDelay: 50 * time.Second})
			s.runFor(5 * time.Second)
			before := len(s.jobs(1).Snapshots)
			s.runFor(2 * time.Minute)
			taken := slices.DeleteFunc(slices.Clone(s.jobs(1).Snapshots[before:]), func(snap flink.Snapshot) bool { return snap.Kind != flink.Savepoint })
			s.expect(len(taken) == 2, "%d savepoints of 50 s were taken in two minutes", len(taken))
		})
	}
}

func TestF25AndF26AFinishedJobIsNotHealedAndStillHearsEdits(t *testing.T) {
	tellOf(t, native, keys(withHA, "cluster.health-check.enabled", "true"), func(s story) {
		s.edit(func(u *user) { u.newVersion(batch); u.SavepointDisabled = true })
		s.until("it has finished", func() bool { return s.state().Phase == model.Finished })
		s.dropDeployment()
		s.runFor(time.Minute)
		s.rests(model.Finished)
		s.jobs(2)
		s.upgrade(sound)
		s.rests(model.Running)
	})
}

func TestTheHealthCheckReplacesAJobThatKeepsRestartingOrStopsCheckpointing(t *testing.T) {
	settings := keys(nil, "cluster.health-check.enabled", "true",
		"cluster.health-check.restarts.threshold", "2", "cluster.health-check.checkpoint-progress.window", "40s")
	for _, sicken := range []func(story){
		func(s story) { s.flink.Storage().Touch(flakyFile) },
		func(s story) { s.cluster.setFlinkFaults(flink.Faults{CheckpointsFail: true}) },
	} {
		tellOf(t, native, settings, func(s story) {
			s.runFor(30 * time.Second)
			sicken(s)
			s.reaches(model.Recovering)
			s.flink.Storage().Remove(flakyFile)
			s.cluster.setFlinkFaults(flink.Faults{})
			s.rests(model.Running)
			s.resumed(2, flink.Checkpoint)
			s.expect(s.coverage[Item{groupEvent, "JobUnhealthy"}] == 1, "the health check did not say so")
		})
	}
}

func TestAMissingJobManagerIsLeftIfTheManifestSaysSo(t *testing.T) {
	tellOf(t, native, keys(nil, "jm-deployment-recovery.enabled", "false"), func(s story) {
		s.dropDeployment()
		s.stalls(model.StallClusterNotReady)
		s.runFor(time.Minute)
		s.expect(len(s.cluster.deployments.items) == 0, "it was restored")
		s.edit(func(u *user) { u.restarts++ })
		s.rests(model.Running)
		s.resumed(2, flink.Checkpoint)
	})
}
