package flink

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// metrics are what a JobManager last collected, by job id.
type metrics struct {
	restarts map[string]int
	meters   map[string]meter
	expires  time.Time
}

// collectedMetrics answers first and collects afterwards, so even a call that finds the metrics stale gets the stale ones.
func (jm *JobManager) collectedMetrics() metrics {
	last := jm.metrics
	if !jm.world.now.Before(last.expires) {
		jm.metrics = metrics{restarts: map[string]int{}, meters: map[string]meter{}, expires: jm.world.now.Add(jm.settings.cacheMetricsFor)}
		for _, j := range jm.leader().jobs {
			if j.tasks != noTasks && !j.state.Terminal() {
				jm.metrics.restarts[j.id] = j.restarted
			}
			if j.work(); j.run.Processing() && jm.world.load.Rate != nil {
				jm.metrics.meters[j.id] = j.meter
			}
		}
	}
	return last
}

func (jm *JobManager) jobMetrics(jobID string) reply {
	type entry struct {
		ID    string `json:"id"`
		Value string `json:"value"`
	}
	entries := []entry{}
	if restarts, ok := jm.collectedMetrics().restarts[jobID]; ok {
		entries = append(entries, entry{"numRestarts", strconv.Itoa(restarts)})
	}
	return respond(http.StatusOK, entries)
}

// aggregate is one metric over the subtasks of a vertex. A list of names has only the ids.
type aggregate struct {
	ID  string  `json:"id"`
	Min float64 `json:"min"`
	Max float64 `json:"max"`
	Avg float64 `json:"avg"`
	Sum float64 `json:"sum"`
}

// averages returns each metric of a vertex, as the average of its subtasks.
func (m meter) averages(vertexID string) map[string]float64 {
	busy, backPressured, in, out := m.busy, 0.0, m.records/float64(m.parallelism), 0.0
	all := map[string]float64{}
	if vertexID == SourceID {
		busy, backPressured, in, out = m.records*sourceCost.Seconds(), m.backPressured, 0, m.records
		all = map[string]float64{
			"Source__input.numRecordsIn": m.records, "Source__input.pendingRecords": m.lag, "Source__input.KafkaSourceReader.topic.in.partition.0.currentOffset": m.records,
		}
	}
	maps.Copy(all, map[string]float64{
		"accumulateBusyTimeMs": 1000 * busy, "accumulateBackPressuredTimeMs": 1000 * backPressured, "accumulateIdleTimeMs": 1000 * (m.age - busy - backPressured),
		"busyTimeMsPerSecond": 1000 * busy / max(m.age, 1), "numRecordsIn": in, "numRecordsOut": out,
	})
	return all
}

// subtaskMetrics returns none at all if one of those that are asked for is unknown.
func (jm *JobManager) subtaskMetrics(jobID, vertexID, asked string) reply {
	entries := []aggregate{}
	m, collected := jm.collectedMetrics().meters[jobID]
	if !collected {
		return respond(http.StatusOK, entries)
	}
	averages, subtasks, skew := m.averages(vertexID), float64(m.parallelism), m.skew
	if vertexID == SourceID {
		subtasks, skew = 1, 1
	}
	names := strings.Split(asked, ",")
	if asked == "" {
		names = slices.Sorted(maps.Keys(averages))
	}
	for _, name := range names {
		average, known := averages[name]
		if !known {
			return respond(http.StatusOK, []aggregate{})
		}
		entries = append(entries, aggregate{name, average * (subtasks - skew) / max(subtasks-1, 1), average * skew, average, average * subtasks})
	}
	return respond(http.StatusOK, entries)
}
