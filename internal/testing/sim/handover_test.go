package sim

import (
	"maps"
	"testing"
	"time"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

var onRocksDB = flinkconf.Settings{backendKey: "rocksdb", flinkconf.TimerServiceKey: "ROCKSDB"}

func eachRollout(options apacheOptions) []manifest {
	return []manifest{{apacheOptions: options}, {apacheOptions: options, overlap: true}}
}

func TestAnUpgradeIsNativeWhileTheBackendStays(t *testing.T) {
	tellOfEach(t, append(eachRollout(native), lyft), onRocksDB, func(s story) {
		s.upgrade(sound)
		s.rests(model.Running)
		s.expect(s.resumed(2, flink.StopSavepoint).From.Native, "the savepoint is canonical")

		s.edit(func(u *user) {
			u.settings = maps.Clone(u.settings)
			u.settings[backendKey] = "hashmap"
		})
		s.rests(model.Running)
		s.expect(!s.resumed(3, flink.StopSavepoint).From.Native, "the savepoint for another backend is native")
	})
}

func TestAVersionThatCannotReadANativeSavepointGetsACanonicalOne(t *testing.T) {
	tellOfEach(t, append(eachRollout(native), lyft), onRocksDB, func(s story) {
		s.upgrade(heapBackend)
		s.reaches(model.RollingBackJob)
		s.rests(model.Running)
		last := s.resumed(3, flink.StopSavepoint)
		s.expect(!last.From.Native && s.user.versionOf(last).flaw == heapBackend, "%s", describe(last))
	})
}

func TestLastStateHandsOverAFreshCheckpoint(t *testing.T) {
	options := native
	options.lastState = true
	tellFrom(t, manifest{apacheOptions: options, overlap: true}, flinkconf.Settings{intervalKey: "1h"}, func(s story) {
		s.runFor(time.Minute)
		s.upgrade(sound)
		s.rests(model.Running)
		next, old := s.resumed(2, flink.Checkpoint), s.ran()[0]
		repeated, gap := old.Count()-next.From.Count, next.Executions[0].Start.Sub(old.Ended)
		s.expect(repeated < int64(time.Second/flink.RecordInterval), "%d records are repeated", repeated)
		s.expect(gap < timing.StatisticsLag, "the gap of %s has waited for Flink's cache", gap)
	})
}

func TestALauncherThatIsLostStartsNoJob(t *testing.T) {
	for _, phase := range []model.Phase{model.ClusterStarting, model.Savepointing} {
		tellOfEach(t, []manifest{{apacheOptions: native, overlap: true}, {apacheOptions: standalone, overlap: true}}, withHA, func(s story) {
			s.upgrade(sound)
			s.lookEvery(time.Millisecond, "the launcher runs", func() bool { return s.state().Phase == phase && len(s.cluster.running(jobManagerRole)) == 2 })
			for _, ct := range s.cluster.running(jobManagerRole) {
				if ct.process.name != s.ran()[0].JobManager {
					s.cluster.crash(ct)
				}
			}
			s.rests(model.Running)
			s.resumed(2, flink.StopSavepoint)
		})
	}
}
