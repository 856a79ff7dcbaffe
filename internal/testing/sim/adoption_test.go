package sim

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/flinkcluster"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

func (s story) disinherit() { s.user.disinherit(slices.Clone(s.cluster.resources.items)) }

// overrideVertex makes the recorded spec differ from the manifest as Apache's autoscaler does, which keeps the resource from being adopted.
func (s story) overrideVertex() {
	s.cluster.resources.change(func(r *kube.Resource) {
		const field = "reconciliationStatus.lastReconciledSpec"
		record := []byte(gjson.GetBytes(r.Status, field).Str)
		record = dialects.With(record, "spec.flinkConfiguration.pipeline.jobvertex-parallelism-overrides", strings.Repeat("a", 32)+":2")
		r.Status = dialects.With(r.Status, field, string(record))
	})
}

func tellOfEveryKind(t *testing.T, plot func(story)) {
	t.Helper()
	for _, options := range []apacheOptions{{kind: lyftKind}, native, standalone, guest, pair} {
		tellOf(t, options, nil, plot)
	}
	tellIn(t, []flinkcluster.JobMode{flinkcluster.Detached, flinkcluster.Application}, clusterOptions{}, nil, plot)
}

func TestAnAdoptedJobRunsOnAndIsUpgradedFromItsState(t *testing.T) {
	tellOfEveryKind(t, func(s story) {
		s.disinherit()
		s.reaches(model.Running)
		s.rests(model.Running)
		s.expect(s.jobs(1).Processing() && s.coverage[Item{groupEvent, "Adopted"}] > 0, "the job was not adopted")

		s.upgrade(sound)
		s.rests(model.Running)
		s.resumedFromSavepoint(2)
	})
}

func TestAnAdoptedJobIsResumedWhenItsJobManagerIsLost(t *testing.T) {
	tellOfEveryKind(t, func(s story) {
		s.disinherit()
		s.reaches(model.Running)
		s.runFor(5 * time.Second)
		s.crashJobManagerOf(s.jobs(1))
		s.until("another job runs", func() bool { return len(s.ran()) > 1 })
		s.rests(model.Running)
		s.resumed(2, flink.Checkpoint)
	})
}

func TestAnAdoptedClusterGetsItsServiceBackForANewTaskManager(t *testing.T) {
	for _, options := range []apacheOptions{{kind: lyftKind}, native, standalone} {
		tellOf(t, options, nil, func(s story) {
			s.disinherit()
			s.reaches(model.Running)
			s.rests(model.Running)
			s.cluster.services.items = nil
			s.expect(s.cluster.freezeTaskManager(), "no TaskManager runs")
			s.until("the job is down", func() bool { return !s.jobs(1).Processing() })
			s.until("the job runs again", func() bool { return s.jobs(1).Processing() })
		})
	}
}

func TestAJobThatWasAdoptedWhileSuspendedResumesFromItsSavepoint(t *testing.T) {
	for _, options := range []apacheOptions{native, guest} {
		tellOf(t, options, nil, func(s story) {
			s.edit(func(u *user) { u.suspend = true })
			s.rests(model.Suspended)
			s.disinherit()
			s.reaches(model.Suspended)
			s.rests(model.Suspended)
			s.edit(func(u *user) { u.suspend = false })
			s.rests(model.Running)
			s.resumedFromSavepoint(2)
		})
	}
}

func TestJ7AnEditThatIsPendingAtTheTakeoverIsAnOrdinaryUpgrade(t *testing.T) {
	for _, options := range []apacheOptions{native, standalone, guest, pair} {
		tellOf(t, options, nil, func(s story) {
			s.disinherit()
			s.upgrade(sound)
			s.until("the edit runs", func() bool { return len(s.ran()) > 1 })
			s.rests(model.Running)
			s.expect(s.coverage[Item{groupEvent, "Adopted"}] > 0, "the job was not adopted")
			s.resumedFromSavepoint(2)
		})
	}
}

func TestJ7ASessionClusterWithAPendingEditWaitsForItsJobsToBeAdopted(t *testing.T) {
	tellOf(t, guest, nil, func(s story) {
		s.disinherit()
		s.user.host.version++
		s.user.applyHost()
		s.until("the job runs on the new cluster", func() bool { return len(s.ran()) > 1 })
		s.rests(model.Running)
		s.resumedFromSavepoint(2)
	})
}

func TestASessionJobThatIsNotAdoptedIsNeitherDoubledNorAbandoned(t *testing.T) {
	move := func(s story) {
		s.overrideVertex()
		s.cluster.resources.change(func(r *kube.Resource) {
			r.Spec = bytes.Replace(r.Spec, encode(hostName), encode("elsewhere"), 1)
		})
	}
	for _, edit := range []func(story){story.overrideVertex, move} {
		tellOf(t, guest, nil, func(s story) {
			s.disinherit()
			edit(s)
			s.stalls(model.StallNotAdopted)
			s.user.annotate(model.RestoreAnnotation, model.RestoreRequest("1", ""))
			s.until("the choice has lapsed", func() bool { return strings.Contains(s.state().Reason, "is discarded") })

			s.edit(func(u *user) { u.host.version++ })
			s.user.applyHost()
			s.cluster.resources.deleteNamed(appName)
			s.runFor(5 * time.Minute)
			s.expect(s.jobs(1).Processing() && s.user.resource() != nil, "the job was stopped, or has lost its resource")
		})
	}
}

func TestChosenStateReplacesAJobOfEveryKindOnce(t *testing.T) {
	tellOfEveryKind(t, func(s story) {
		s.user.annotate(model.SavepointAnnotation, "1")
		s.until("the savepoint is taken", func() bool { return s.state().Request.Path != "" })
		path := s.state().Request.Path
		s.user.annotate(model.SavepointAnnotation, "")
		s.runFor(5 * time.Second)

		s.user.choose(path)
		s.until("another job runs", func() bool { return len(s.ran()) > 1 })
		s.rests(model.Running)
		s.expect(s.resumedFromSavepoint(2).From.Path == path, "it did not start from %s", path)

		s.upgrade(sound)
		s.rests(model.Running)
		s.expect(s.resumedFromSavepoint(3).From.Path != path, "it went back to %s again", path)
	})
}

func TestAPausedJobHearsItsEditAfterwards(t *testing.T) {
	tellOfEveryKind(t, func(s story) {
		s.user.annotate(model.PauseAnnotation, "true")
		s.upgrade(sound)
		s.runFor(10 * time.Minute)
		s.expect(s.jobs(1).Processing() && s.state().Paused, "the job was stopped")

		s.user.annotate(model.PauseAnnotation, "false")
		s.rests(model.Running)
		s.resumedFromSavepoint(2)
	})
}

// resumedFromSavepoint takes that of a stop or, as a pair has it, one that the job ran on after.
func (s story) resumedFromSavepoint(jobs int) flink.Run {
	if run := s.jobs(jobs); run.From != nil && run.From.Kind == flink.Savepoint {
		return run
	}
	return s.resumed(jobs, flink.StopSavepoint)
}
