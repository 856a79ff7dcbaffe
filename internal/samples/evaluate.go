package samples

import (
	"fmt"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

const (
	// leastIntervals is the fewest in which noise can be told from a change, and leastEvidence is the shortest time for that.
	leastIntervals, leastEvidence = 3, 30 * time.Second
	// usualStretch gives the figures of a job that is not clearly overloaded.
	usualStretch = 2 * time.Minute
	// warming is the rise in capacity, from one minute to the next, that is no noise.
	warming = 1.1
)

// enough reports whether the intervals allow a decision.
func (s *Series) enough(c Settings) bool {
	if window := c.Policy.Window; window > 0 {
		return seconds(s.Intervals) >= (window-c.period()/2).Seconds() && len(s.Intervals) > 0
	}
	return len(s.Intervals) >= leastIntervals && seconds(s.Intervals) >= leastEvidence.Seconds()
}

// Evaluate changes nothing.
func (s *Series) Evaluate(c Settings, now time.Time) *model.Load {
	load := &model.Load{Missing: s.Problem, FreeSlots: s.Last.FreeSlots}
	// The slots that another job of a session cluster leaves during its upgrade are not to be taken.
	for _, interval := range s.Intervals {
		load.FreeSlots = min(load.FreeSlots, interval.FreeSlots)
	}
	switch {
	case load.Missing != "":
	case s.CoveredSince.IsZero() || len(s.Intervals) == 0:
		load.Missing = "there are too few samples since the job, or their series, last started"
	case now.Sub(s.Last.At) > c.longestGap():
		load.Missing = "Flink has not collected the job's metrics lately"
	}
	if load.Missing != "" {
		for _, vertex := range s.Graph {
			load.Vertices = append(load.Vertices, model.VertexLoad{Vertex: vertex})
		}
		return load
	}
	e := s.evidence(c)
	load.Vertices, load.Memory = e.vertices, s.memoryUse()
	load.Covered, load.Period = s.Last.At.Sub(s.CoveredSince), (time.Duration(seconds(e.stretch)) * time.Second)
	for i := range load.Vertices {
		v := &load.Vertices[i]
		v.Peak, v.Warming = s.Peaks[i].since(s.Last.At.Add(-c.ScaleDownDelay)), s.warming(i)
		if learnt := s.Learnt[v.ID]; c.Policy.Window == 0 && learnt != nil && v.Measured {
			v.Soon, v.Later = learnt.Daily.forecast(now, soon)/float64(v.Parallelism), learnt.Daily.forecast(now, later)/float64(v.Parallelism)
		}
		// Such a vertex has no capacity that could be multiplied.
		if v.Measured && v.Rate == 0 && (v.Busy > 0.5 || v.Lag > 0 && len(v.Inputs) == 0) {
			load.Missing = fmt.Sprintf("vertex %.8s takes no records, although it has work", v.ID)
		}
	}
	return load
}

// evidence returns the shortest stretch that shows an overload beyond doubt, as the newest samples say most of a step in load.
func (s *Series) evidence(c Settings) estimate {
	if c.Policy.Window > 0 {
		return s.estimate(c, s.latest(c.Policy.Window))
	}
	above := func(v model.VertexLoad) bool { return v.Utilization-v.Margin > c.Policy.Utilization.Max }
	for length := leastIntervals; length <= len(s.Intervals); length += max(length/3, 1) {
		stretch := s.Intervals[len(s.Intervals)-length:]
		if seconds(stretch) < leastEvidence.Seconds() {
			continue
		}
		if e := s.estimate(c, stretch); slices.ContainsFunc(e.vertices, above) && slices.ContainsFunc(s.addNoise(c, e).vertices, above) {
			return e
		}
	}
	stretch := s.latest(usualStretch)
	if len(stretch) < leastIntervals {
		stretch = s.Intervals
	}
	return s.addNoise(c, s.estimate(c, stretch))
}

func (s *Series) warming(vertex int) bool {
	recent := s.latest(2 * time.Minute)
	if len(recent) < 2 {
		return false
	}
	before, after := averageOf(recent[:len(recent)/2], vertex), averageOf(recent[len(recent)/2:], vertex)
	return after.in*before.busy > warming*before.in*after.busy
}

func (s *Series) memoryUse() model.MemoryUse {
	var sums [4]float64
	read := slices.DeleteFunc(slices.Clone(s.Intervals), func(i interval) bool { return len(i.Memory) != len(sums) })
	for _, interval := range read {
		for part, used := range interval.Memory {
			sums[part] += float64(used) / float64(len(read))
		}
	}
	return model.MemoryUse{Heap: int64(sums[0]), Metaspace: int64(sums[1]), Managed: int64(sums[2]), HeapUsage: sums[3], GCPressure: s.Last.Memory.GCPressure}
}
