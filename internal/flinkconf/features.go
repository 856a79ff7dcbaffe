package flinkconf

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"
)

// HighAvailability reports whether HA is on, under either spelling of its key.
func (s Settings) HighAvailability() bool {
	mode := HAType.In(s)
	return mode != "" && !strings.EqualFold(mode, "none")
}

// HAFolder returns the HA storage, under either of its keys.
func (s Settings) HAFolder() string {
	return s.First(HAFolderKey, "high-availability.zookeeper.storageDir")
}

// Reactive reports a job that takes whatever slots there are.
func (s Settings) Reactive() bool { return strings.EqualFold(s.First(SchedulerModeKey), "reactive") }

// Adaptive reports whether a cluster can be told the parallelism of its jobs' vertices while they run.
func (s Settings) Adaptive(v Version) bool {
	return !v.Before(Flink1_18) && !s.Reactive() && s.AdaptiveScheduler()
}

// AdaptiveScheduler reports whether the settings choose that scheduler by name.
func (s Settings) AdaptiveScheduler() bool {
	return strings.EqualFold(s.First(SchedulerKey), "adaptive")
}

// TimerServiceKey says whether a job on RocksDB keeps its timers there or on the heap.
const TimerServiceKey = "state.backend.rocksdb.timer-service.factory"

// StateBackend names the settings that decide the format of checkpoints and native savepoints.
// A job that keeps its timers on the heap would not find those that were kept in RocksDB.
func (s Settings) StateBackend() string {
	backend := strings.ToLower(cmp.Or(s.First("state.backend.type", "state.backend"), "default"))
	if !slices.Contains([]string{"default", "hashmap", "rocksdb", "forst"}, backend) {
		backend = fmt.Sprintf("factory %08x", crc32.ChecksumIEEE([]byte(backend))) // The history holds no text of a setting.
	}
	if s.HeapTimers() {
		return backend + " with heap timers"
	}
	return backend
}

// HeapTimers reports that RocksDB is told to leave the timers on the heap.
func (s Settings) HeapTimers() bool { return strings.EqualFold(s.First(TimerServiceKey), "heap") }

// NativeSavepointsOnly reports a state backend that cannot write the canonical format.
func (s Settings) NativeSavepointsOnly() bool {
	return strings.Contains(strings.ToLower(s.First("state.backend.type", "state.backend")), "forst")
}

// Changelog reports the changelog state backend, which fails every checkpoint after a restore in the mode NO_CLAIM.
func (s Settings) Changelog() bool { return s.Enabled(ChangelogKey, "state.backend.changelog.enabled") }

// NamesStorage reports whether the settings name a place for state.
func (s Settings) NamesStorage() bool { return s.CheckpointStorage()+SavepointFolder.In(s) != "" }

// CheckpointStorage returns the folder for checkpoints, under any key that Flink has had for it.
func (s Settings) CheckpointStorage() string {
	return s.First(CheckpointFolder.Key, CheckpointFolder.OldKey, "state.backend.fs.checkpointdir")
}

// RESTOverTLS reports whether the REST API is served over HTTPS.
func (s Settings) RESTOverTLS() bool {
	return s.Enabled("security.ssl.rest.enabled", "security.ssl.enabled")
}

// StatisticsCacheKey is how long Flink caches checkpoint statistics. Before Flink 1.18, web.refresh-interval decides that.
const StatisticsCacheKey = "rest.cache.checkpoint-statistics.timeout"

// UncachedStatistics reports whether each request for checkpoint statistics gets a fresh answer.
func (s Settings) UncachedStatistics(v Version) bool {
	timeout, set := ParseDuration(s[StatisticsCacheKey])
	return v >= Flink1_18 && set && timeout == 0
}

// StatisticsLag returns how stale Flink's account of a job's checkpoints can be.
func (s Settings) StatisticsLag(otherwise time.Duration) time.Duration {
	lag := otherwise
	for _, key := range []string{StatisticsCacheKey, "web.refresh-interval"} {
		if set, ok := ParseDuration(s[key]); ok {
			lag = max(lag, min(set, day))
		}
	}
	return lag
}
