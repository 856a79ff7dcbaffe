package bluegreen_test

import (
	"testing"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

func TestARestorePathBesideAChildThatSluiceDoesNotKnow(t *testing.T) {
	besideChild := func(stays bool) scenario.Builder {
		return scenario.Vary(scenario.NoChildren, func(s *scenario.Scene) {
			s.State, s.Spec.Restore.From = model.State{Format: model.StateFormat, Phase: model.New}, scenario.Requested.Path
			s.Observed = model.Observed{Unmanaged: []string{"FlinkDeployment app-blue"}, UnmanagedChildStays: stays}
			s.Observed.LastState.Record = &model.LastState{Ran: true}
		})
	}
	scenario.Run(t, model.New, []scenario.Row{
		{
			Name: "it is no request after a restore from backup", Scene: besideChild(true), Stall: model.StallUnknownHistory,
			Inspect: func(s model.State) bool { return s.Restore == nil },
		},
		{
			Name: "it is one while the child of a deleted resource goes", Scene: besideChild(false), Stall: model.StallUnknownHistory,
			Inspect: func(s model.State) bool { return s.Restore != nil },
		},
	})
}
