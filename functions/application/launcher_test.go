package application_test

import (
	"testing"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

func overlappingApplication(s *scenario.Scene) {
	s.Spec.Launch = model.LaunchAsApplication
	for _, v := range s.State.Versions() {
		v.Cluster.Launch = model.LaunchAsApplication
	}
}

func launcherRuns(s *scenario.Scene) {
	s.Target().Launcher = model.Launcher{Process: "new-jm", JobID: "held-job", Since: scenario.Ago(time.Second)}
}

func TestTheLauncher(t *testing.T) {
	waiting := scenario.Vary(scenario.Upgrading, overlappingApplication, func(s *scenario.Scene) { s.Cluster(s.Target()).Flink = nil })
	holding := scenario.Vary(scenario.Upgrading, overlappingApplication, launcherRuns)
	warmUp := func(status model.JobStatus, slots int32) func(*scenario.Scene) {
		return func(s *scenario.Scene) {
			flink := s.Cluster(s.Target()).Flink
			flink.Jobs, flink.Capacity.Slots = []model.ObservedJob{{ID: "warm", Name: model.WarmUpJob, Status: status, Tasks: model.Tasks{Total: 2}}}, slots
		}
	}
	failsAfter := func(cause string) scenario.Builder {
		return scenario.Vary(holding, warmUp(model.JobFailed, 1), func(s *scenario.Scene) {
			s.Cluster(s.Target()).Flink.Jobs[0].Failures = []model.Failure{{Cause: cause}}
		})
	}
	ends := func(killed bool) func(*scenario.Scene) {
		return func(s *scenario.Scene) {
			seen := s.Cluster(s.Target())
			seen.Processes, seen.Flink, seen.Crash, seen.Killed = nil, nil, "NoSuchJob", killed
		}
	}
	stops := []string{engine.ReasonCancellingJob}
	scenario.Run(t, model.ClusterStarting, []scenario.Row{
		{Name: "it runs main() beside the old job", Scene: waiting, Does: "StartLauncher new", With: func(e model.Effect) bool { return !e.Launcher.BeforeMain && e.Slots == 1 }},
		{
			Name: "it holds main() back if the preflight must not run it", Scene: waiting, Given: func(s *scenario.Scene) { s.Spec.Preflight = model.PreflightPod },
			Does: "StartLauncher new", With: func(e model.Effect) bool { return e.Launcher.BeforeMain },
		},
		{Name: "the old job runs on while main() runs", Scene: holding},
		{Name: "the old job runs on during the warm-up", Scene: holding, Given: warmUp(model.JobRunning, 1)},
		{Name: "the old job stops after the warm-up", Scene: holding, Given: warmUp(model.JobFinished, 1), Next: model.Savepointing, Informs: stops},
		{Name: "a warm-up on too few slots does not count", Scene: holding, Given: warmUp(model.JobFinished, 0)},
		{Name: "a warm-up that lacks the user's classes will do", Scene: failsAfter("ClassNotFoundException: MyOptions"), Next: model.Savepointing, Informs: stops},
		{
			Name: "a warm-up that keeps failing fails the deploy", Scene: failsAfter("UnsatisfiedLinkError"), After: time.Hour, Quotes: []string{"UnsatisfiedLinkError"},
			Next: model.DeployFailed, Warns: []string{engine.ReasonClusterCreationFailed}, Does: "DeleteCluster new",
		},
		{Name: "a main() that fails leaves the old job alone", Scene: holding, Given: ends(false), Next: model.DeployFailed, Does: "DeleteCluster new", Quotes: []string{"NoSuchJob"}},
		{Name: "one that is killed gets a new cluster", Scene: holding, Given: ends(true), Does: "DeleteCluster new", Informs: []string{engine.ReasonCreatingCluster}},
	})
	scenario.Run(t, model.SubmittingJob, []scenario.Row{{
		Name: "it is released with the job id that it was given", Scene: scenario.Vary(scenario.HandedOver, overlappingApplication, launcherRuns),
		Does: "Start held-job", With: func(e model.Effect) bool { return e.Launcher.Process == "new-jm" && e.Path == scenario.Savepoint8.Path },
	}})
}

func TestAQuotaWithoutRoomForTwoClusters(t *testing.T) {
	full := scenario.Vary(scenario.Upgrading, func(s *scenario.Scene) {
		seen := s.Cluster(s.Target())
		seen.Processes, seen.Flink, seen.Blocker = nil, nil, "pods is forbidden: exceeded quota: small"
	})
	scenario.Run(t, model.ClusterStarting, []scenario.Row{
		{
			Name: "the old job stops first", Scene: full, Next: model.Savepointing, Does: "DeleteCluster new",
			Informs: []string{engine.ReasonCancellingJob}, Warns: []string{engine.ReasonReplacingCluster},
			Inspect: func(s model.State) bool { return s.Target.Rollout == model.Replace },
		},
		{
			Name: "a pod checks the new version before that", Scene: full, Given: func(s *scenario.Scene) { s.Spec.PreflightPod = model.PreflightPod },
			Next: model.Preflight, Does: "DeleteCluster new", Warns: []string{engine.ReasonReplacingCluster},
		},
	})
	scenario.Run(t, model.ClusterStarting, []scenario.Row{{
		Name: "a version that does not fit by itself is rolled back, even if rollback is off", Scene: scenario.HandedOver,
		Given: func(s *scenario.Scene) {
			s.RemoveCluster(s.Current())
			seen, target := s.Cluster(s.Target()), s.Target()
			seen.Processes, seen.Flink, seen.Blocker = nil, nil, "exceeded quota: small"
			s.Spec.NoRollback, target.Rollout, target.OverQuota, target.Since = true, model.Replace, true, scenario.Ago(2*time.Minute)
		},
		Next: model.RollingBackJob, Does: "DeleteCluster new", Warns: []string{engine.ReasonClusterCreationFailed, engine.ReasonRollingBack},
	}})
}

func TestAJobManagerThatCrashesAtItsStart(t *testing.T) {
	crashes := func(killed bool) scenario.Builder {
		return scenario.Vary(scenario.HandedOver, scenario.ApplicationMode, func(s *scenario.Scene) {
			s.LaunchUnlisted(s.Target())
			seen := s.Cluster(s.Target())
			seen.Processes, seen.Flink, seen.Crash, seen.Killed = nil, nil, "Cannot map", killed
		})
	}
	broken := []string{engine.ReasonJobManagerBroken}
	scenario.Run(t, model.SubmittingJob, []scenario.Row{
		{Name: "it is rolled back at once", Scene: crashes(false), Next: model.RollingBackJob, Warns: append(broken, engine.ReasonRollingBack), Quotes: []string{"Cannot map"}},
		{Name: "it is tried again if it was killed", Scene: crashes(true), Warns: broken},
		{Name: "it is tried again without rollback", Scene: crashes(false), Given: func(s *scenario.Scene) { s.Spec.NoRollback = true }, Warns: broken},
	})
}
