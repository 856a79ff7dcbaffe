package sim

import (
	"testing"

	"github.com/sluice-operator/sluice/internal/dialects/flinkcluster"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// tellOfEachStyle plays a story for each way in which a job runs before it has the key for overlapping rollouts.
func tellOfEachStyle(t *testing.T, settings flinkconf.Settings, plot func(story)) {
	t.Helper()
	for _, options := range []apacheOptions{native, standalone} {
		tellOf(t, options, keys(settings, "deployment.rollback.enabled", "true"), plot)
	}
	tellIn(t, []flinkcluster.JobMode{flinkcluster.Detached, flinkcluster.Application}, clusterOptions{rollback: true}, settings, plot)
}

func TestOverlapIsTurnedOnAndOff(t *testing.T) {
	tellOfEachStyle(t, withHA, func(s story) {
		s.edit(func(u *user) { u.overlap = true })
		s.reaches(model.Savepointing)
		s.expect(len(s.cluster.running(jobManagerRole)) == 2, "the old job stops before the new cluster is there")
		s.rests(model.Running)
		s.resumed(2, flink.StopSavepoint)

		s.upgrade(noClass)
		s.rests(model.DeployFailed)
		s.jobs(2)

		s.edit(func(u *user) { u.newVersion(sound); u.overlap = false })
		s.rests(model.Running)
		s.resumed(3, flink.StopSavepoint)
		for _, config := range s.cluster.configMaps.items {
			s.expect(config.Labels["type"] != "flink-native-kubernetes" || config.Labels["app"] == appName, "%s is left behind", config.Name)
		}
	})
}

func TestARollbackCrossesTheKey(t *testing.T) {
	tellOfEachStyle(t, nil, func(s story) {
		for _, overlap := range []bool{true, false} {
			before := s.state().Current.Revision
			s.edit(func(u *user) { u.newVersion(renamed); u.overlap = overlap })
			s.rests(model.DeployFailed)
			s.expect(s.state().Current.Revision == before && len(s.runningJobs()) == 1, "the version before does not run")
			s.edit(func(u *user) { u.newVersion(sound) })
			s.rests(model.Running)
		}
	})
}

func TestAQuotaTurnsOverlapIntoReplacement(t *testing.T) {
	tellOf(t, native, nil, func(s story) {
		s.cluster.tightQuota = true
		s.edit(func(u *user) { u.overlap = true })
		s.rests(model.Running)
		s.resumed(2, flink.StopSavepoint)
		s.expect(s.state().Current.OverQuota, "the quota has not been noticed")
	})
}
