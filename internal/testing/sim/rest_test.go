package sim

import (
	"testing"
	"time"

	"github.com/sluice-operator/sluice/dispatcher"
	"github.com/sluice-operator/sluice/internal/flinkconf"
)

func TestAJobAtRestIsPolledWithoutListingItsPods(t *testing.T) {
	for _, options := range []apacheOptions{{kind: lyftKind}, native, standalone} {
		for _, settings := range []flinkconf.Settings{nil, withHA} {
			tellOf(t, options, settings, func(s story) {
				s.bus.dispatcher.Memory = dispatcher.NewMemory()
				s.runFor(time.Minute)
				before := s.cluster.pods.listed
				s.runFor(16 * timing.Poll)
				lists := s.cluster.pods.listed - before
				s.expect(lists <= 1, "%s: 16 polls listed the pods %d times", options.kind, lists)
			})
		}
	}
}
