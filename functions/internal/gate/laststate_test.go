package gate_test

import (
	"testing"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

func TestTheRecordOfTheLastState(t *testing.T) {
	gone := scenario.Vary(scenario.Steady, scenario.Deleted, func(s *scenario.Scene) {
		s.RemoveCluster(s.Current())
		s.Current().Job.FinalState = &scenario.Savepoint8
	})
	scenario.Run(t, model.Deleting, []scenario.Row{
		{
			Name: "S5: the record is written before the resource goes", Scene: gone, Unrecorded: true,
			Does: "RecordLastState", With: func(e model.Effect) bool { return *e.LastState.Jobs[0].FinalState == scenario.Savepoint8 },
		},
		{
			Name: "a job that is spelt out as stateless leaves no record", Scene: scenario.Vary(gone, scenario.Stateless), Unrecorded: true,
			Does: "RemoveFinalizer", Informs: []string{engine.ReasonDeleted},
		},
		{
			Name: "a stateless child leaves a record, as its parent may have had an edit to pass on", Scene: scenario.Vary(gone, scenario.Stateless), Unrecorded: true,
			Given: func(s *scenario.Scene) { s.Spec.IsChild = true },
			Does:  "RecordLastState", With: func(e model.Effect) bool {
				return e.LastState.AppliesTo(model.UpgradeBySavepoint) && !e.LastState.AppliesTo(model.UpgradeStateless)
			},
		},
		{
			Name: "S39: a deletion that does not end says so", Scene: scenario.Vary(scenario.Steady, scenario.Deleted),
			Given: func(s *scenario.Scene) {
				s.TriggerSavepoint(s.Current(), true, &model.ObservedSavepoint{})
				s.State.Since = scenario.Ago(6 * time.Minute)
			},
			Stall: model.StallActionFailed, Quotes: []string{"<cancel>"},
		},
	})
	writeFails := func(s *scenario.Scene) {
		s.Answer(model.Effect{Action: model.RecordLastState}, model.Outcome{Error: "quota", Failures: 1})
	}
	scenario.Run(t, model.SubmittingJob, []scenario.Row{
		{
			Name: "S24: the record has the id of a session job before Flink does", Scene: scenario.Vary(scenario.HandedOver, scenario.SessionJob),
			Unrecorded: true,
			Does:       "RecordLastState, Submit new-job",
			With: func(e model.Effect) bool {
				return e.LastState != nil && e.LastState.Jobs[0].ID == "new-job" && e.LastState.Cluster.OnSessionCluster()
			},
		},
		{
			Name: "no job is launched while the record cannot be written", Scene: scenario.HandedOver, Given: writeFails, Unrecorded: true,
			Does: "RecordLastState", Then: []scenario.Step{{Given: func(s *scenario.Scene) { s.State.Outcomes = nil }, Does: "Submit new-job"}},
		},
	})
	scenario.Run(t, model.Updating, []scenario.Row{{
		Name: "no upgrade begins while the record cannot be written", Scene: scenario.Vary(scenario.Steady, scenario.Edited), Given: writeFails, Unrecorded: true,
		Does: "RecordLastState",
	}})
}

func TestASuccessorLooksForAnArchiveOnlyIfItsPredecessorHadOne(t *testing.T) {
	for _, archives := range []bool{true, false} {
		scenario.Run(t, model.Running, []scenario.Row{{
			Name: "the record says whether there is an archive", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { s.Current().Cluster.Archives = archives }, Unrecorded: true,
			Ready: true, Does: "RecordLastState", With: func(e model.Effect) bool { return e.LastState.Archives == archives },
		}})
		scenario.Run(t, model.Updating, []scenario.Row{{
			Name: "the search goes by the record, whatever the successor's manifest has", Scene: scenario.Blank,
			Given: func(s *scenario.Scene) {
				lost := &model.Job{ID: "lost-job", JobManager: "gone", Ran: true, End: model.EndLost, Checkpointing: scenario.Retaining}
				s.State.Predecessor = &model.LastState{Ran: true, Jobs: []*model.Job{lost}, Archives: archives}
				s.Spec.Archives, s.Spec.Restore.OnRecreate = !archives, model.RecreateResume
			},
			Does: "SearchStorage lost-job", With: func(e model.Effect) bool { return e.Cluster.Archives == archives },
		}})
	}
}
