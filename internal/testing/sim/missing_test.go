package sim

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/dispatcher/requests"
	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/internal/dialects/apache"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// That nothing is found does not mean that there is nothing to lose.

// leftOut takes a setting out of a story's manifest.
const leftOut = "left out"

var withoutCheckpoints = flinkconf.Settings{intervalKey: never}

// staysStalled checks that no further job starts, however long the stall lasts.
func (s story) staysStalled(stall model.Stall, jobs int) {
	s.stalls(stall)
	s.runFor(5 * time.Minute)
	s.stalls(stall)
	s.jobs(jobs)
}

// isRemedied starts a second job by the advice of a stall, which has to be the one command.
func (s story) isRemedied() {
	s.expect(strings.Contains(s.state().Reason, "sluice restore"), "the stall does not name the remedy: %s", s.state().Reason)
	path := s.newestStored().Path
	s.user.choose(path)
	s.startsFrom(2, path)
}

func (s story) deleteAndApply(change func(*user)) {
	s.user.delete()
	s.rests("")
	change(s.user)
	s.user.create()
}

func TestS5ASuccessorWaitsUntilItsStateIsChosen(t *testing.T) {
	tellOfEach(t, everyKind, nil, func(s story) {
		s.deleteAndApply(func(*user) {})
		s.staysStalled(model.StallUnknownHistory, 1)
		s.isRemedied()
	})
}

func TestS5ASuccessorDoesWhatItsManifestSays(t *testing.T) {
	t.Run("resume", func(t *testing.T) {
		tellOfEach(t, everyKind, nil, func(s story) {
			s.deleteAndApply(func(u *user) { u.onRecreate = recreateResume })
			s.goesOn(2)
		})
	})
	t.Run("empty", func(t *testing.T) {
		tellOfEach(t, everyKind, nil, func(s story) {
			s.deleteAndApply(func(u *user) { u.onRecreate = recreateEmpty })
			s.startsFrom(2, "")
		})
	})
	t.Run("a path, once", func(t *testing.T) {
		tellOfEach(t, everyKind, nil, func(s story) {
			path := s.oldSavepoint()
			s.deleteAndApply(func(u *user) { u.SavepointPath = path })
			s.startsFrom(2, path)
			s.runFor(10 * time.Second)
			s.deleteAndApply(func(*user) {})
			s.staysStalled(model.StallUnknownHistory, 2)
		})
	})
}

func TestS5AStatelessJobLeavesNoRecord(t *testing.T) {
	tellOfEach(t, except(except(everyKind, clusterKind), pairKind), nil, func(s story) {
		s.edit(func(u *user) { u.SavepointDisabled = true })
		s.runFor(time.Minute)
		s.deleteAndApply(func(*user) {
			for _, left := range s.cluster.leftovers() {
				s.expect(!s.cluster.isRecord(left) || !strings.Contains(left, appName), "%s is left", left)
			}
		})
		s.startsFrom(2, "")
	})
}

func TestTheRecordOfAStatelessPairBindsOnlyASuccessorWithState(t *testing.T) {
	tellOf(t, pair, nil, func(s story) {
		s.edit(func(u *user) { u.SavepointDisabled = true })
		s.runFor(time.Minute)
		s.deleteAndApply(func(*user) {})
		s.startsFrom(2, "")
		s.deleteAndApply(func(u *user) { u.SavepointDisabled = false })
		s.stalls(model.StallUnknownHistory)
		s.jobs(2)
	})
}

func TestNoJobRunsBeforeItsRecordIsWritten(t *testing.T) {
	tellOfEach(t, everyKind, nil, func(s story) {
		s.cluster.configMaps.forbids = func(c *corev1.ConfigMap) bool { return c.Labels[render.RoleLabel] == render.RoleLastState }
		s.upgrade(sound)
		s.runFor(time.Minute)
		s.jobs(1)
		s.cluster.configMaps.forbids = nil
		s.goesOn(2)
	})
}

func TestS6AnUnknownHistoryOutlastsItsWorkloads(t *testing.T) {
	tellOfEach(t, except(everyKind, guestKind), nil, func(s story) {
		s.user.dropStatus()
		s.stalls(model.StallUnknownHistory)
		s.user.deleteWorkloads()
		s.runFor(time.Minute)
		s.staysStalled(model.StallUnknownHistory, 1)
		s.isRemedied()
	})
}

func TestS7AFullSavepointFolderLeavesTheJobRunning(t *testing.T) {
	for name, settings := range map[string]flinkconf.Settings{"no recent checkpoint": {intervalKey: "1h"}, "no checkpoints": withoutCheckpoints} {
		t.Run(name, func(t *testing.T) {
			tellOfEach(t, everyKind, settings, func(s story) {
				s.runFor(6 * time.Minute)
				s.cluster.setFlinkFaults(flink.Faults{SavepointsFail: true, StopsFailJob: true})
				s.upgrade(sound)
				s.getsNoSavepoint()
				s.runsOn()
			})
		})
	}
}

// getsNoSavepoint waits for the kind's own way of saying so.
func (s story) getsNoSavepoint() {
	if s.user.kind == lyftKind || s.user.kind == pairKind {
		s.reaches(model.DeployFailed)
	} else {
		s.stalls(model.StallSavepointFailed)
	}
}

func TestS8CheckpointsAreOnWhereverTheyHaveAFolder(t *testing.T) {
	tellOfEach(t, everyKind, flinkconf.Settings{intervalKey: leftOut}, func(s story) {
		s.expect(s.jobs(1).CheckpointInterval == time.Minute, "the interval is %s", s.jobs(1).CheckpointInterval)
		s.runFor(90 * time.Second)
		s.cluster.evict(jobManagerRole)
		s.goesOn(2)
	})
}

func TestS8AJobWithoutCheckpointsIsNotStartedOver(t *testing.T) {
	tellOfEach(t, everyKind, withoutCheckpoints, func(s story) {
		s.cluster.evict(jobManagerRole)
		s.staysStalled(model.StallStateNotFound, 1)
		s.isRemedied()
	})
}

func TestS9ASavepointInAnotherFolderCounts(t *testing.T) {
	tellOfEach(t, apacheKinds, withoutCheckpoints, func(s story) {
		subject := s.application()
		s.user.add(snapshotKind, "own", encode(apache.SnapshotSpec{
			JobReference: &apache.JobReference{Kind: subject.Kind, Name: subject.Name}, Savepoint: &apache.SavepointSpec{Path: otherFolder},
		}))
		s.runFor(time.Minute)
		s.cluster.evict(jobManagerRole)
		s.goesOn(2)
		s.expect(strings.HasPrefix(pathOf(s.jobs(2)), otherFolder), "%s", describe(s.jobs(2)))
	})
}

func TestS10CheckpointsThatNobodySawMayHaveExisted(t *testing.T) {
	tellOfEach(t, everyKind, flinkconf.Settings{checkpointFolderKey: podLocalFolder, intervalKey: "40s"}, func(s story) {
		s.away(func() {
			s.runFor(90 * time.Second)
			s.cluster.evict(jobManagerRole)
			s.runFor(5 * time.Second)
		})
		s.staysStalled(model.StallStateNotFound, 1)
		s.isRemedied()
	})
}

// away has something happen while Sluice is down.
func (s story) away(meanwhile func()) {
	s.bus.down++
	s.runFor(time.Second)
	meanwhile()
	s.bus.down--
}

func TestS11ASuspensionWithNoPlaceForStateIsRefused(t *testing.T) {
	settings := flinkconf.Settings{savepointFolderKey: leftOut, checkpointFolderKey: leftOut, intervalKey: leftOut}
	tellOfEach(t, []manifest{detached, application}, settings, func(s story) {
		s.order(requests.Command{Type: events.Suspend}, events.RolledBack, "sluice.allow-empty")
		s.runsOn()
	})
}

func TestS12AModeThatIsLeftOutDropsNoState(t *testing.T) {
	var kinds []manifest
	for _, m := range apacheKinds {
		m.modeLeftOut = true
		kinds = append(kinds, m)
	}
	nameMode := func(s story) {
		s.edit(func(u *user) { u.modeLeftOut = false })
		s.goesOn(2)
	}
	t.Run("of a job that runs", func(t *testing.T) {
		tellOfEach(t, kinds, nil, func(s story) {
			s.upgrade(sound)
			s.stalls(model.StallModeRequired)
			s.runsOn()
			nameMode(s)
		})
	})
	t.Run("of one that has failed", func(t *testing.T) {
		tellOfEach(t, kinds, noRestarts, func(s story) {
			s.failJob()
			s.rests(model.Failed)
			s.upgrade(sound)
			s.staysStalled(model.StallModeRequired, 1)
			nameMode(s)
		})
	})
	t.Run("of one that is suspended", func(t *testing.T) {
		tellOfEach(t, kinds, nil, func(s story) {
			s.edit(func(u *user) { u.suspend = true })
			s.rests(model.Suspended)
			s.edit(func(u *user) { u.suspend = false })
			s.goesOn(2)
		})
	})
}

func TestS14AStreamThatBeganEmptyAndFinishedIsNotStartedOver(t *testing.T) {
	var kinds []manifest
	for _, m := range everyKind {
		m.flaw, m.records = finite, 3000
		kinds = append(kinds, m)
	}
	tellOfEach(t, kinds, nil, func(s story) {
		s.reaches(model.Finished)
		s.upgrade(sound)
		s.staysStalled(model.StallStateNotFound, 1)
		s.isRemedied()
	})
}
