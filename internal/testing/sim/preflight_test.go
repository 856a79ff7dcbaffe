package sim

import (
	"testing"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

var withoutPreflight = flinkconf.Settings{dialects.PreflightKey: string(model.PreflightNone)}

func TestABadVersionStopsNoJobOfAnyKind(t *testing.T) {
	single := manifest{apacheOptions: apacheOptions{kind: lyftKind}}
	single.DeploymentMode = "Single"
	kinds := []manifest{single, {apacheOptions: native}, {apacheOptions: standalone}, {apacheOptions: apacheOptions{kind: guestKind}}}
	for _, mode := range jobModes {
		kinds = append(kinds, manifest{apacheOptions: apacheOptions{kind: clusterKind}, clusterOptions: clusterOptions{mode: mode}})
	}
	for _, kind := range kinds {
		tellFrom(t, kind, nil, func(s story) {
			for _, flaw := range []flaw{noImage, noClass} {
				s.upgrade(flaw)
				s.settle()
				s.expect(s.state().Declined != nil || s.state().Stall != "", "%s is not reported", flaw)
				s.expect(s.jobs(1).Processing(), "%s has stopped the job", flaw)
			}
			s.upgrade(sound)
			s.rests(model.Running)
			s.jobs(2)
		})
	}
}

func TestStateThatDoesNotFitStopsNoJobUnderTheAdaptiveScheduler(t *testing.T) {
	settings := flinkconf.Settings{dialects.PreflightKey: string(model.PreflightRestore), schedulerKey: "adaptive", intervalKey: "20s"}
	for _, overlap := range []bool{false, true} {
		tellFrom(t, manifest{apacheOptions: native, overlap: overlap}, settings, func(s story) {
			s.upgrade(renamed)
			s.rests(model.DeployFailed)
			s.expect(s.jobs(1).Processing(), "the job was stopped")
		})
	}
}
