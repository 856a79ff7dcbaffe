package application_test

import (
	"testing"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

func TestAJobManagerThatIsStillPending(t *testing.T) {
	pending := scenario.Vary(scenario.HandedOver, overlappingApplication, func(s *scenario.Scene) {
		s.Target().Cluster.Archives, s.Target().PreflightPod.Kind = true, model.PreflightPod
		seen := s.Cluster(s.Target())
		seen.Processes, seen.PendingProcesses, seen.Flink = nil, seen.Processes, nil
	})
	blocked := func(s *scenario.Scene) { s.Cluster(s.Target()).Blocker = "cannot pull its image" }
	scenario.Run(t, model.SubmittingJob, []scenario.Row{
		{
			Name: "it gets the job, and is not taken for lost while it starts", Scene: pending, Does: "Start new-job",
			Then: []scenario.Step{{Given: blocked, Does: "Start new-job", Repeats: true, Quotes: []string{"cannot pull its image"}}},
		},
		{Name: "it gets no job if it is blocked", Scene: pending, Given: blocked},
		{Name: "it gets no job if no pod of its version has started", Scene: pending, Given: func(s *scenario.Scene) { s.Target().PreflightPod.Unchecked = "no room" }},
		{Name: "it gets no job if nothing would record the job's end", Scene: pending, Given: func(s *scenario.Scene) { s.Target().Cluster.Archives = false }},
	})
}
