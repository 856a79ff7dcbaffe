// Package samples turns the counters that Flink reports of a job into the [model.Load] that the autoscaler decides on.
//
// A [Series] is all that is kept of one job between two polls. It may be lost at any time, which only delays a decision.
// The package does no I/O and reads no clock.
package samples

import (
	"cmp"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/sluice-operator/sluice/internal/model"
)

const (
	// shortestPeriod is the interval at which Flink collects metrics by default. Another sample before that would repeat the last.
	shortestPeriod = 10 * time.Second
	// defaultWindow is how far back the intervals reach, unless the policy has a window.
	defaultWindow = 10 * time.Minute
	// maxIntervals bounds a series. A long window is sampled more seldom.
	maxIntervals = 60
)

// Sample is one reading of a job's metrics.
type Sample struct {
	At time.Time
	// Vertices follows the order of [Series.Graph].
	Vertices  []Counters
	Memory    model.MemoryUse
	FreeSlots int32
}

// Counters count from the start of a vertex's tasks. Flink's metrics have no timestamps, so the tasks' own age serves as their clock.
type Counters struct {
	_ struct{} `cbor:",toarray"`
	// Age, Busy and BackPressured are the subtasks' average, in seconds.
	Age, Busy, BackPressured float64
	In, Out                  float64
	// Lag is the present one of a source.
	Lag float64
	// Most and Least compare the busiest and the least busy subtask with the average, over Flink's last minute.
	Most, Least float64
	// Unmeasured is the opposite of [model.VertexLoad.Measured].
	Unmeasured bool
}

// Series is what is known of one job's load.
type Series struct {
	// Owner tells the resource from an earlier one of its name, and from itself before a reset.
	Owner string
	// Run changes whenever tasks restart, and Since is when it was first seen. Graph is nil until it has been read for this run.
	Run   string
	Since time.Time
	Graph []model.Vertex
	// Sources holds what has been found out about the metrics of each source, by its id.
	Sources map[string]Source
	// Unfinished has an entry for each vertex of which a subtask has finished, with the indexes of the others.
	Unfinished map[string][]int32
	// AskedAt is the time of the last try at a sample, and Problem says why that gave none.
	AskedAt time.Time
	Problem string

	Last      Sample
	Intervals []interval
	// CoveredSince is when the intervals first allowed a decision, since the last restart or gap.
	CoveredSince time.Time
	// Peaks follows the order of Graph.
	Peaks []peaks
	// Learnt outlasts restarts, and is keyed by [model.Vertex.ID].
	Learnt map[string]*learnt
	// ChartedAt is the time of the last [Point].
	ChartedAt time.Time
}

// Source names the metrics of a source operator. Those that it lacks are empty.
type Source struct {
	In, Out, Lag string
	ListedAt     time.Time
}

// learnt is what a vertex has shown at any size.
type learnt struct {
	// Capacity is that of one subtask. BeforeShrinking is what it was before this run, if this run has fewer subtasks.
	Capacity, BeforeShrinking float64
	Parallelism               int32
	Saturation                saturation
	Daily                     daily
}

// interval is what happened between two samples.
type interval struct {
	_ struct{} `cbor:",toarray"`
	// End is in milliseconds of Unix time.
	End      int64
	Vertices []rates
	// Memory holds the heap, the metaspace and the managed memory in use, and the share of the heap. It is empty if they were not read.
	Memory    []float32
	FreeSlots int32
}

// rates are one vertex's averages over Seconds. Lag is that at their end.
// Skew is [Counters.Most], and Scaling turns Busy into that of the subtask that the policy looks at.
type rates struct {
	_                                  struct{} `cbor:",toarray"`
	Seconds, In, Out                   float32
	Busy, BackPressured, Skew, Scaling float32
	Lag, LagGrowth                     float32
}

// Decode returns an empty series for data that is missing, of another owner or of another Sluice.
func Decode(data []byte, owner string) *Series {
	var s Series
	if cbor.Unmarshal(data, &s) != nil || s.Owner != owner || !s.consistent() {
		return &Series{Owner: owner}
	}
	return &s
}

func (s *Series) consistent() bool {
	fits := func(length int) bool { return length == 0 || length == len(s.Graph) }
	return fits(len(s.Last.Vertices)) && fits(len(s.Peaks)) && !slices.ContainsFunc(s.Intervals, func(i interval) bool { return len(i.Vertices) != len(s.Graph) })
}

var encoding, _ = cbor.EncOptions{Time: cbor.TimeRFC3339Nano}.EncMode() // The options are valid.

// Encode is the inverse of [Decode].
func (s *Series) Encode() ([]byte, error) { return encoding.Marshal(s) }

// Follow forgets what does not outlast a restart, if the job is in another run.
func (s *Series) Follow(run string, now time.Time) {
	if s.Run != run {
		*s = Series{Owner: s.Owner, Run: run, Since: now, Learnt: s.Learnt, ChartedAt: s.ChartedAt}
	}
}

// SetGraph forgets the vertices that are gone.
func (s *Series) SetGraph(graph []model.Vertex) {
	earlier := s.Learnt
	s.Graph, s.Sources, s.Learnt = graph, map[string]Source{}, map[string]*learnt{}
	for _, v := range graph {
		l := cmp.Or(earlier[v.ID], &learnt{})
		if l.BeforeShrinking = 0; v.Parallelism < l.Parallelism {
			l.BeforeShrinking = l.Capacity
		}
		l.Parallelism, s.Learnt[v.ID] = v.Parallelism, l
	}
}

// Running returns the indexes of the vertex's subtasks that run. Flink may still hold metrics of those that have finished, or that a rescale has removed.
func (s *Series) Running(v model.Vertex) []int32 {
	running, listed := s.Unfinished[v.ID]
	for i := int32(0); !listed && i < v.Parallelism; i++ {
		running = append(running, i)
	}
	return running
}

// Settings are what a series needs of the policy and the state.
type Settings struct {
	Policy *model.AutoscalerPolicy
	// Poll is the usual time between two steps, and ScaleDownDelay is [model.Autoscaler.ScaleDownDelay].
	Poll, ScaleDownDelay time.Duration
}

func (c Settings) period() time.Duration { return max(shortestPeriod, c.Policy.Window/maxIntervals) }

// longestGap is how long samples may fail before those on either side no longer count as one series.
func (c Settings) longestGap() time.Duration { return max(2*time.Minute, 4*c.Poll, 4*c.period()) }

// Due reports whether it is time for another sample.
func (s *Series) Due(c Settings, now time.Time) bool { return now.Sub(s.AskedAt).Abs() >= c.period() }

// Add takes a sample, which may be the last one over again.
func (s *Series) Add(c Settings, sample Sample) {
	// The first answer of a run has what Flink collected before it.
	first := s.AskedAt.IsZero()
	if s.AskedAt, s.Problem = sample.At, ""; first || sample.At.Sub(s.Since) < c.Policy.Stabilization {
		return
	}
	next, order := between(c.Policy.Aggregator, s.Last, sample)
	switch {
	case order == repeated:
		return
	case order == unrelated || sample.At.Sub(s.Last.At) > c.longestGap():
		s.Break()
	default:
		s.Intervals = append(s.Intervals, next)
	}
	s.Last = sample
	oldest := sample.At.Add(-max(c.Policy.Window, defaultWindow, 4*c.Poll)).UnixMilli()
	s.Intervals = slices.DeleteFunc(s.Intervals, func(i interval) bool { return i.End <= oldest })
	if s.enough(c) {
		s.learn(c)
	}
}

// Fail notes a try at a sample that gave none.
func (s *Series) Fail(problem string, now time.Time) { s.AskedAt, s.Problem = now, problem }

// Break begins the evidence anew.
func (s *Series) Break() {
	s.Last, s.Intervals, s.Peaks, s.CoveredSince = Sample{}, nil, nil, time.Time{}
}

// order is how a sample relates to the one before it.
type order int

const (
	follows order = iota
	// repeated means that Flink has not collected the metrics of every vertex again.
	repeated
	// unrelated means that counters have begun anew.
	unrelated
)

func between(aggregator model.BusyTimeAggregator, last, next Sample) (interval, order) {
	result := interval{End: next.At.UnixMilli(), FreeSlots: min(last.FreeSlots, next.FreeSlots)}
	if len(last.Vertices) != len(next.Vertices) {
		return result, unrelated
	}
	if use := next.Memory; use.Heap > 0 {
		result.Memory = []float32{float32(use.Heap), float32(use.Metaspace), float32(use.Managed), float32(use.HeapUsage)}
	}
	for i, now := range next.Vertices {
		before := last.Vertices[i]
		seconds := now.Age - before.Age
		switch {
		case seconds < 0 || now.In < before.In || now.Out < before.Out:
			return result, unrelated
		case seconds < 1:
			return result, repeated
		}
		rate := func(before, now float64) float32 { return float32((now - before) / seconds) }
		scaling := map[model.BusyTimeAggregator]float64{model.BusiestSubtask: now.Most, model.AverageSubtask: 1, model.LeastBusySubtask: now.Least}[aggregator]
		result.Vertices = append(result.Vertices, rates{
			Seconds: float32(seconds), In: rate(before.In, now.In), Out: rate(before.Out, now.Out),
			Busy: rate(before.Busy, now.Busy), BackPressured: rate(before.BackPressured, now.BackPressured), Skew: float32(now.Most), Scaling: float32(scaling),
			Lag: float32(now.Lag), LagGrowth: rate(before.Lag, now.Lag),
		})
	}
	return result, follows
}

// learn adds the latest minute, or the latest window, to the peaks and the daily pattern.
func (s *Series) learn(c Settings) {
	now := s.Last.At
	if s.CoveredSince.IsZero() {
		s.CoveredSince, s.Peaks = now, make([]peaks, len(s.Graph))
	}
	if s.mayBeMisled() {
		s.learnSaturation(c)
	}
	for i, v := range s.estimate(c, s.latest(max(c.Policy.Window, time.Minute))).vertices {
		utilization, learnt := max(v.Utilization, v.Busy), s.Learnt[v.ID]
		s.Peaks[i].add(now, utilization, max(c.ScaleDownDelay, 2*time.Hour))
		if learnt == nil || !v.Measured {
			continue
		}
		if learnt.Daily.add(now, v.Utilization*float64(v.Parallelism)); v.Rate > 0 {
			learnt.Capacity = v.Capacity / float64(v.Parallelism)
		}
	}
}
