package application_test

import (
	"testing"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

func TestWhichJobsMayLaunchEarly(t *testing.T) {
	stopped := scenario.Vary(scenario.HandedOver, overlappingApplication, func(s *scenario.Scene) {
		target := s.Target()
		target.Job, target.Rollout, target.Archives, target.PreflightPod.Kind = nil, model.Replace, true, model.PreflightPod
	})
	row := func(name string, early bool, given func(*scenario.Scene)) scenario.Row {
		return scenario.Row{
			Name: name, Scene: stopped, Given: given, Next: model.ClusterStarting, Does: "DeleteCluster old", Informs: []string{engine.ReasonCreatingCluster},
			Inspect: func(s model.State) bool { return s.Target.Job.LaunchEarly == early },
		}
	}
	scenario.Run(t, model.Savepointing, []scenario.Row{
		row("one whose preflight pod has passed", true, nil),
		row("none whose preflight pod did not run", false, func(s *scenario.Scene) { s.Target().PreflightPod.Unchecked = "no room" }),
		row("none without a job archive", false, func(s *scenario.Scene) { s.Target().Archives = false }),
		row("none whose checkpoints a search could not read", false, func(s *scenario.Scene) { s.Current().Job.Checkpointing.InPod = true }),
	})
}

func TestAJobManagerThatIsStillPending(t *testing.T) {
	pending := scenario.Vary(scenario.HandedOver, overlappingApplication, func(s *scenario.Scene) {
		seen := s.Cluster(s.Target())
		s.Target().Job.LaunchEarly, seen.Processes, seen.PendingProcesses, seen.Flink = true, nil, seen.Processes, nil
	})
	blocked := func(s *scenario.Scene) { s.Cluster(s.Target()).Blocker = "cannot pull its image" }
	scenario.Run(t, model.SubmittingJob, []scenario.Row{
		{
			Name: "it gets the job, and is not taken for lost while it starts", Scene: pending, Does: "Start new-job",
			Then: []scenario.Step{{Given: blocked, Does: "Start new-job", Repeats: true, Quotes: []string{"cannot pull its image"}}},
		},
		{Name: "it gets no job if it is blocked", Scene: pending, Given: blocked},
		{Name: "it gets no job that may not launch early", Scene: pending, Given: func(s *scenario.Scene) { s.Target().Job.LaunchEarly = false }},
	})
}
