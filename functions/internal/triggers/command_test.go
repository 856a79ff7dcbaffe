package triggers_test

import (
	"testing"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

// commanded has the resource carry a command, and underWay has Sluice working on it too.
func commanded(command model.Command) func(*scenario.Scene) {
	return func(s *scenario.Scene) { s.Spec.Request.Command, s.Spec.Snapshots.Record = command, model.InStatus }
}

func underWay(command model.Command) func(*scenario.Scene) {
	return func(s *scenario.Scene) {
		commanded(command)(s)
		s.State.Command = model.CommandStatus{Command: command, ID: "control", At: scenario.Ago(time.Second)}
		if command == model.CancelCommand {
			s.State.CommandSuspension.InPlaceHash = s.Spec.InPlaceHash
		}
	}
}

func TestSavepointCommand(t *testing.T) {
	acknowledge := "RemoveCommandAnnotation"
	answered := func(path, failure string) func(*scenario.Scene) {
		return func(s *scenario.Scene) {
			s.State.Snapshots = []model.Snapshot{{Kind: model.FromSavepoint, Nonce: "control", DoneAt: scenario.Now, Path: path, Failure: failure}}
		}
	}
	done := scenario.Vary(scenario.Steady, underWay(model.SavepointCommand), func(s *scenario.Scene) { s.State.Command.Done = true })
	scenario.Run(t, model.Running, []scenario.Row{
		{
			Name: "the command takes a savepoint, and ends with it", Scene: scenario.Steady, Given: commanded(model.SavepointCommand),
			Ready: true, Shows: scenario.Status{Command: "pending", Snapshots: "pending"},
			Then: []scenario.Step{
				{Ready: true, Does: "TakeSavepoint old-job"},
				{
					Given: func(s *scenario.Scene) {
						s.Observed.Snapshot = &model.ObservedSavepoint{Path: scenario.Savepoint8.Path}
					},
					Ready: true, Does: acknowledge, Informs: []string{engine.ReasonSavepointTaken}, Shows: scenario.Status{Command: "succeeded"},
				},
			},
		},
		{
			Name: "the command succeeds with its savepoint", Scene: scenario.Vary(scenario.Steady, underWay(model.SavepointCommand)),
			Given: answered("s3://s", ""),
			Ready: true, Does: acknowledge, Shows: scenario.Status{Command: "succeeded"},
		},
		{
			Name: "the command fails with its savepoint", Scene: scenario.Vary(scenario.Steady, underWay(model.SavepointCommand)),
			Given: answered("", "full"),
			Ready: true, Does: acknowledge, Warns: []string{engine.ReasonCommandFailed}, Quotes: []string{"full"}, Shows: scenario.Status{Command: "failed"},
		},
		{
			Name: "a command that the dialect refuses is removed", Scene: scenario.Vary(scenario.Steady, commanded("restart")),
			Given: func(s *scenario.Scene) { s.Spec.Request.Refusal = "unknown" },
			Ready: true, Does: acknowledge, Warns: []string{engine.ReasonCommandFailed}, Quotes: []string{"unknown"}, Shows: scenario.Status{Command: "failed"},
		},
		{
			Name: "an annotation that is still there is no new command", Scene: done,
			Ready: true, Does: acknowledge, With: func(e model.Effect) bool { return e.ID == "control" },
			Shows: scenario.Status{Command: "succeeded", Snapshots: scenario.None},
		},
		{
			Name: "an annotation that is there again is a new command", Scene: done,
			Given: func(s *scenario.Scene) { s.State.Command.Acknowledged = true },
			Ready: true, Shows: scenario.Status{Command: "pending", Snapshots: "pending"},
		},
		{
			Name: "an annotation that is removed and set again is a new command", Scene: done,
			Given: func(s *scenario.Scene) { s.Spec.Request = model.Request{} },
			Ready: true, Shows: scenario.Status{Command: "succeeded"},
			Then: []scenario.Step{{Given: commanded(model.SavepointCommand), Ready: true, Shows: scenario.Status{Command: "pending"}}},
		},
		{
			Name: "another command waits for its turn", Scene: scenario.Vary(scenario.Steady, underWay(model.SavepointCommand)),
			Given: commanded(model.CancelCommand),
			Ready: true, Shows: scenario.Status{Command: "pending"},
			Then: []scenario.Step{{Ready: true, Does: "TakeSavepoint old-job"}},
		},
	})
	scenario.Run(t, model.Suspended, []scenario.Row{{
		Name: "the command fails at once if the deploy that it waited for is suspended", Scene: scenario.Vary(scenario.Blank, underWay(model.SavepointCommand)),
		Given: func(s *scenario.Scene) { s.Spec.Suspend = true },
		Ready: true, Does: acknowledge, Warns: []string{engine.ReasonCommandFailed}, Shows: scenario.Status{Command: "failed"},
	}})
	scenario.Run(t, model.Finished, []scenario.Row{{
		Name: "the command fails if no job is running", Scene: scenario.Ended(model.JobFinished, model.EndFinished),
		Given: commanded(model.SavepointCommand),
		Ready: true, Does: acknowledge, Warns: []string{engine.ReasonCommandFailed}, Shows: scenario.Status{Command: "failed", Snapshots: scenario.None},
	}})
}

func TestCancelCommand(t *testing.T) {
	acknowledge := "RemoveCommandAnnotation"
	scenario.Run(t, model.Running, []scenario.Row{
		{
			Name: "the command suspends the job", Scene: scenario.Steady, Given: commanded(model.CancelCommand),
			Next: model.Updating,
			Then: []scenario.Step{
				{Next: model.Savepointing, Informs: []string{engine.ReasonCancellingJob}},
				{Does: "Stop old-job"},
			},
		},
		{
			Name: "the command fails under an invalid spec, and does not act once that is corrected", Scene: scenario.Vary(scenario.Steady, scenario.Invalid),
			Given: commanded(model.CancelCommand),
			Does:  acknowledge, Warns: []string{engine.ReasonInvalidSpec, engine.ReasonCommandFailed}, Shows: scenario.Status{Command: "failed"},
			Then: []scenario.Step{{Given: func(s *scenario.Scene) { s.Spec.Invalid = "" }, Ready: true, Does: acknowledge}},
		},
		{
			Name: "a new revision overtakes the command", Scene: scenario.Vary(scenario.Steady, underWay(model.CancelCommand)),
			Given: scenario.Edited,
			Next:  model.Updating, Does: acknowledge, Warns: []string{engine.ReasonCommandFailed}, Shows: scenario.Status{Command: "failed"},
			Then: []scenario.Step{{Next: model.ClusterStarting, Does: "ApplyCluster new, RemoveCommandAnnotation", Informs: []string{engine.ReasonCreatingCluster}}},
		},
	})
	suspended := scenario.Vary(scenario.Ended(model.JobFinished, model.EndSuspended), underWay(model.CancelCommand))
	over := func(s *scenario.Scene) { s.Spec.Request, s.State.Command.Done = model.Request{}, true }
	scenario.Run(t, model.Suspended, []scenario.Row{
		{Name: "the command succeeds when the job has stopped", Scene: suspended, Ready: true, Does: acknowledge, Shows: scenario.Status{Command: "succeeded"}},
		{Name: "the job stays suspended without the annotation", Scene: suspended, Given: over, Ready: true},
		{
			Name: "the job stays suspended through a change of size", Scene: scenario.Vary(suspended, over),
			Given: func(s *scenario.Scene) { s.Spec.Revision = "larger" },
			Ready: true,
		},
		{Name: "a new revision ends the suspension", Scene: scenario.Vary(suspended, over), Given: scenario.Edited, Next: model.Updating},
	})
}
