package bluegreen_test

import (
	"testing"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

func TestSwitchingChildren(t *testing.T) {
	green := func(s *scenario.Scene) *model.ObservedChild { return s.Child(model.Green) }
	ready := scenario.Vary(scenario.GreenStarting, func(s *scenario.Scene) { green(s).Phase, green(s).Ready = model.Running, true })
	overlapping := scenario.Vary(ready, func(s *scenario.Scene) { s.Spec.BlueGreen.Overlap = time.Minute })
	late := func(s *scenario.Scene) { s.State.BlueGreen.Next.Since = scenario.Ago(time.Hour) }
	switched := "SwitchIngress green, DeleteChild blue"
	blueStays := scenario.Status{ActiveChild: model.Blue, NextChild: scenario.None}
	scenario.Run(t, model.SubmittingJob, []scenario.Row{
		{Name: "the old child stays while the new one starts", Scene: scenario.GreenStarting, Quotes: []string{"no image"}},
		{
			Name: "a child that starts empty goes if the manifest asks for the state again", Scene: ready,
			Given: func(s *scenario.Scene) {
				s.State.BlueGreen.Next.From, s.State.Policy = "", s.Spec.Policy
				s.State.Policy.Restore.Mode = model.UpgradeStateless
			},
			Next: model.Updating, Does: "DeleteChild green",
		},
		{
			Name: "the first child goes if the manifest no longer gives up an earlier resource's state", Scene: scenario.BlueStarting,
			Given: func(s *scenario.Scene) {
				s.State.Predecessor, s.Child(model.Blue).Job.ID = &model.LastState{Ran: true}, ""
			},
			Next: model.Updating, Does: "DeleteChild blue",
		},
		{
			Name: "once the new child is ready, the Ingress moves and the old child goes", Scene: ready,
			Next: model.Running, Does: switched, Informs: []string{engine.ReasonJobRunning},
			Shows: scenario.Status{ActiveChild: model.Green, NextChild: scenario.None},
		},
		{
			Name: "a child that is ready only because it is kept suspended does not count", Scene: ready,
			Given: func(s *scenario.Scene) { green(s).KeptSuspended = true },
			Does:  "ApplyChild green",
		},
		{
			Name: "both children run for the overlap", Scene: overlapping, Given: late,
			Quotes: []string{"1m0s"},
			Then: []scenario.Step{
				{After: 59 * time.Second},
				{After: time.Second, Next: model.Running, Does: switched, Informs: []string{engine.ReasonJobRunning}},
			},
		},
		{
			Name: "the old child goes when the overlap is over", Scene: overlapping,
			Given: func(s *scenario.Scene) { s.State.BlueGreen.Next.ReadyAt = scenario.Ago(time.Minute) },
			Next:  model.Running, Does: switched, Informs: []string{engine.ReasonJobRunning},
		},
		{
			Name: "the overlap begins again if the new child stops being ready", Scene: scenario.GreenStarting,
			Given: func(s *scenario.Scene) { s.State.BlueGreen.Next.ReadyAt = scenario.Ago(time.Second) },
			Then: []scenario.Step{
				{
					After: time.Minute,
					Given: func(s *scenario.Scene) {
						green(s).Phase, green(s).Ready, s.Spec.BlueGreen.Overlap = model.Running, true, time.Minute
					},
				},
				{After: time.Minute, Next: model.Running, Does: switched, Informs: []string{engine.ReasonJobRunning}},
			},
		},
		{
			Name: "a new child that is late is suspended", Scene: scenario.GreenStarting, Given: late,
			Next: model.DeployFailed, Does: "SuspendChild green", Quotes: []string{"no image"}, Shows: blueStays,
		},
		{
			Name: "a new child that has failed is suspended at once", Scene: scenario.GreenStarting,
			Given: func(s *scenario.Scene) { green(s).Phase = model.Failed },
			Next:  model.DeployFailed, Does: "SuspendChild green",
		},
		{
			Name: "a new child that was deleted is not made again", Scene: scenario.GreenStarting,
			Given: func(s *scenario.Scene) { green(s).Deleting = true },
			Next:  model.DeployFailed, Quotes: []string{"green"}, Shows: blueStays,
		},
		{
			Name: "a newer revision replaces the new child", Scene: scenario.GreenStarting,
			Given: func(s *scenario.Scene) { s.Spec.Revision = "newer" },
			Next:  model.Updating, Does: "DeleteChild green", Shows: blueStays,
		},
		{
			Name: "an invalid revision does not replace the new child", Scene: scenario.GreenStarting,
			Given: func(s *scenario.Scene) { s.Spec.Revision = "newer"; scenario.Invalid(s) },
			Warns: []string{engine.ReasonInvalidSpec}, Quotes: []string{"no image"}, Shows: scenario.Status{NextChild: model.Green},
		},
		{
			Name: "a suspension calls the switch off", Scene: scenario.GreenStarting, Given: func(s *scenario.Scene) { s.Spec.Suspend = true },
			Next: model.Updating, Does: "DeleteChild green",
		},
		{
			Name: "the first child may have state, so it is kept though it is late", Scene: scenario.BlueStarting, Given: late,
			Next: model.Running, Informs: []string{engine.ReasonJobRunning}, Shows: blueStays,
		},
		{
			Name: "the first child is kept though a newer revision overtakes it", Scene: scenario.BlueStarting,
			Given: func(s *scenario.Scene) { s.Spec.Revision = "newer" },
			Next:  model.Updating, Shows: blueStays,
		},
	})
}
