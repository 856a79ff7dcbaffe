package flink

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// clusterSettings are those that a JobManager reads when it starts.
type clusterSettings struct {
	savepointDir      string
	archiveDir        string
	haID              string // empty without HA
	keepJobResults    bool
	adaptive          bool
	cacheMetricsFor   time.Duration
	cacheFor          time.Duration
	cacheStatsFor     time.Duration
	keepTriggersFor   time.Duration
	keepEndedJobsFor  time.Duration
	heartbeatInterval time.Duration
	heartbeatTimeout  time.Duration
	slotTimeout       time.Duration
}

func readClusterSettings(values map[string]string) (clusterSettings, error) {
	r := settingsReader{values: values}
	s := clusterSettings{
		savepointDir:      r.text("", "execution.checkpointing.savepoint-dir", "state.savepoints.dir"),
		archiveDir:        r.text("", "jobmanager.archive.fs.dir"),
		keepJobResults:    r.word("true", "job-result-store.delete-on-commit") == "false",
		adaptive:          r.word("default", "jobmanager.scheduler") == "adaptive",
		cacheMetricsFor:   r.duration(10*time.Second, "metrics.fetcher.update-interval"),
		cacheFor:          r.duration(3*time.Second, "web.refresh-interval"),
		keepTriggersFor:   r.duration(5*time.Minute, "rest.async.store-duration"),
		keepEndedJobsFor:  time.Duration(r.number(3600, "jobstore.expiration-time")) * time.Second,
		heartbeatInterval: r.duration(10*time.Second, "heartbeat.interval"),
		heartbeatTimeout:  r.duration(50*time.Second, "heartbeat.timeout"),
		slotTimeout:       r.duration(5*time.Minute, "slot.request.timeout"),
	}
	s.cacheStatsFor = r.duration(s.cacheFor, "rest.cache.checkpoint-statistics.timeout")
	if r.word("none", "high-availability.type", "high-availability") != "none" {
		s.haID = r.text("default", "kubernetes.cluster-id", "high-availability.cluster-id")
	}
	if s.heartbeatInterval == 0 || s.slotTimeout == 0 {
		return s, errors.New("heartbeat.interval and slot.request.timeout must be above zero")
	}
	return s, r.err
}

// jobSettings are those that a submission can override.
type jobSettings struct {
	batch              bool
	parallelism        int
	maxParallelism     int // 0: derived from the parallelism
	checkpointDir      string
	checkpointInterval time.Duration
	checkpointTimeout  time.Duration
	externalized       bool
	retainOnCancel     bool
	claims             bool
	rocksDB            bool
	restarts           restartStrategy
}

func readJobSettings(values map[string]string) (jobSettings, error) {
	r := settingsReader{values: values}
	retention := r.word("", "execution.checkpointing.externalized-checkpoint-retention")
	s := jobSettings{
		batch:              r.word("streaming", "execution.runtime-mode") == "batch",
		parallelism:        max(1, r.number(1, "parallelism.default")),
		maxParallelism:     r.number(0, "pipeline.max-parallelism"),
		checkpointDir:      r.text("", "execution.checkpointing.dir", "state.checkpoints.dir"),
		checkpointInterval: r.duration(0, "execution.checkpointing.interval"),
		checkpointTimeout:  r.duration(10*time.Minute, "execution.checkpointing.timeout"),
		externalized:       retention == "retain_on_cancellation" || retention == "delete_on_cancellation",
		claims:             r.word("", "execution.state-recovery.claim-mode", "execution.savepoint-restore-mode") == "claim",
		rocksDB:            r.word("", "state.backend.type") == "rocksdb",
		retainOnCancel:     retention == "retain_on_cancellation",
	}
	// An application under the adaptive scheduler ignores them, as any job does on Flink 2, so that runs meet both.
	if r.word("", "jobmanager.scheduler") != "adaptive" {
		s.parallelism = cmp.Or(override(values), s.parallelism)
	}
	if s.batch {
		s.checkpointInterval = 0
	}
	s.restarts = readRestartStrategy(&r, s.checkpointInterval > 0)
	return s, r.err
}

// override returns the parallelism that the vertex overrides give the counters, or zero.
func override(values map[string]string) int {
	return int(model.Vertices(values[flinkconf.VertexOverridesKey]).Map()[VertexID])
}

// settingsReader reads each setting by the first of its names that is there,
// and keeps the first error for the end.
type settingsReader struct {
	values map[string]string
	err    error
}

func (r *settingsReader) text(fallback string, names ...string) string {
	for _, name := range names {
		if value, ok := r.values[name]; ok {
			return strings.TrimSpace(value)
		}
	}
	return fallback
}

func (r *settingsReader) word(fallback string, names ...string) string {
	return strings.ToLower(r.text(fallback, names...))
}

func (r *settingsReader) number(fallback int, name string) int {
	text := r.text("", name)
	if text == "" {
		return fallback
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		r.reject(name)
	}
	return int(n)
}

var durationUnits = map[string]time.Duration{
	"": time.Millisecond, "ms": time.Millisecond, "milli": time.Millisecond, "millis": time.Millisecond,
	"millisecond": time.Millisecond, "milliseconds": time.Millisecond,
	"s": time.Second, "sec": time.Second, "secs": time.Second, "second": time.Second, "seconds": time.Second,
	"m": time.Minute, "min": time.Minute, "minute": time.Minute, "minutes": time.Minute,
	"h": time.Hour, "hour": time.Hour, "hours": time.Hour,
	"d": 24 * time.Hour, "day": 24 * time.Hour, "days": 24 * time.Hour,
}

func (r *settingsReader) duration(fallback time.Duration, name string) time.Duration {
	text := r.word("", name)
	if text == "" {
		return fallback
	}
	suffix := strings.TrimLeft(text, "0123456789")
	n, err := strconv.ParseInt(strings.TrimSuffix(text, suffix), 10, 64)
	unit, ok := durationUnits[strings.TrimSpace(suffix)]
	if err != nil || !ok || n > int64(century/unit) {
		r.reject(name)
		return fallback
	}
	return time.Duration(n) * unit
}

// century is longer than any simulation, and far from overflowing a Duration.
const century = 100 * 365 * 24 * time.Hour

func (r *settingsReader) reject(name string) {
	if r.err == nil {
		r.err = fmt.Errorf("could not parse value %q for key %q", r.values[name], name)
	}
}
