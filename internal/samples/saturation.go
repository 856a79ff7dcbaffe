package samples

import (
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// Busy time counts only a task's own thread. Asynchronous calls work beside that thread, so their vertex looks idle until it cannot keep up.
// Going by busy time alone, it would shrink and grow in turns.

const (
	// saturationHolds is how long a capacity is remembered. A passing slowness must not fix a job's size for good.
	saturationHolds = 24 * time.Hour
	// shortfall is the share of its supposed capacity below which a vertex that has just shrunk shows that its busy time misleads.
	shortfall, justShrunk = 0.5, 30 * time.Minute
)

// saturation is the capacity of one subtask, as measured when the vertex last could not keep up.
type saturation struct {
	Capacity float64
	At       time.Time
}

func (s saturation) holds(now time.Time) bool { return now.Sub(s.At) < saturationHolds }

// limitCapacity keeps a vertex from shrinking below what its saturation has shown. It never makes one grow.
func (s *Series) limitCapacity(c Settings, v model.VertexLoad) float64 {
	learnt := s.Learnt[v.ID]
	if learnt == nil || !learnt.Saturation.holds(s.Last.At) {
		return v.Capacity
	}
	return min(v.Capacity, max(learnt.Saturation.Capacity*float64(v.Parallelism), v.Rate/c.Policy.Utilization.Target))
}

// learnSaturation goes by the same stretch as a decision to grow, since the job restarts right after that.
func (s *Series) learnSaturation(c Settings) {
	now := s.Last.At
	for _, v := range s.evidence(c).vertices {
		learnt := s.Learnt[v.ID]
		if learnt == nil || !v.Measured || v.Rate == 0 {
			continue
		}
		// A subtask can do at least what it does, and at most what its busy time suggests.
		least := v.Rate / float64(v.Parallelism)
		most := least / max(v.Busy, leastBusy)
		saturated := v.Busy > 0.5 && v.Busy*max(v.Demand/v.Rate, 1) > c.Policy.Utilization.Max
		misled := now.Sub(s.Since) < justShrunk && most < shortfall*learnt.BeforeShrinking
		switch known := &learnt.Saturation; {
		case known.holds(now) && saturated:
			*known = saturation{Capacity: min(max(known.Capacity, least), most), At: now}
		case known.holds(now):
			known.Capacity = max(known.Capacity, least)
		case saturated && misled:
			*known = saturation{Capacity: most, At: now}
		}
	}
}

// mayBeMisled spares most jobs the work of learnSaturation.
func (s *Series) mayBeMisled() bool {
	for _, learnt := range s.Learnt {
		if learnt.Saturation.holds(s.Last.At) || learnt.BeforeShrinking > 0 && s.Last.At.Sub(s.Since) < justShrunk {
			return true
		}
	}
	return false
}
