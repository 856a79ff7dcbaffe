package application_test

import (
	"testing"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

func TestTheFormatOfAnUpgradesSavepoint(t *testing.T) {
	onRocksDB := scenario.Vary(scenario.Upgrading, func(s *scenario.Scene) {
		s.Spec.Snapshots.NativeForUpgrades, s.Current().Job.Checkpointing.RocksDB = true, true
		s.Current().StateBackend, s.Target().StateBackend = "rocksdb", "rocksdb"
	})
	finds := func(timers model.Timers) func(*scenario.Scene) {
		return func(s *scenario.Scene) {
			s.Observed.Searches = []model.ObservedSearch{{ID: s.Current().TimerSearch.ID, Done: true, Timers: timers}}
		}
	}
	native := func(e model.Effect) bool { return e.Stop && e.Native }
	canonical := func(e model.Effect) bool { return e.Stop && !e.Native }
	const search, stop = "SearchStorage old-job", "Stop old-job"
	scenario.Run(t, model.Savepointing, []scenario.Row{
		{
			Name: "it is native if the timers are in RocksDB", Scene: onRocksDB, Does: search,
			Then: []scenario.Step{{Given: finds(model.TimersInBackend), Does: stop + ", DeleteSearchPod", With: native}},
		},
		{
			Name: "it is canonical if the timers are on the heap", Scene: onRocksDB, Does: search,
			Then: []scenario.Step{{Given: finds(model.TimersOnHeap), Does: stop + ", DeleteSearchPod", With: canonical}},
		},
		{
			Name: "it is canonical if nothing tells in time", Scene: onRocksDB, Does: search,
			Then: []scenario.Step{{After: 31 * time.Second, Does: search + ", " + stop, With: canonical, Informs: []string{engine.ReasonSavepointing}}},
		},
		{Name: "it is canonical for another backend", Scene: onRocksDB, Given: func(s *scenario.Scene) { s.Target().StateBackend = "hashmap" }, Does: stop, With: canonical},
		{Name: "it is canonical for another Flink", Scene: onRocksDB, Given: func(s *scenario.Scene) { s.Target().Flink = "v2_1" }, Does: stop, With: canonical},
	})
}
