package autoscale

import (
	"math"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

const (
	// A lag is worked off in about as long as it took to build up, within these bounds, unless the manifest says otherwise.
	// Only a lag that would outlast slowestCatchUp is by itself a reason to grow.
	fastestCatchUp, slowestCatchUp = 3 * time.Minute, 30 * time.Minute
	// restartCatchUp is the time for the lag that the rescale itself causes. Capacity for that stays for good, so it is longer.
	restartCatchUp = 10 * time.Minute
	// fullLoad is the utilization that a vertex is counted on to reach while it catches up.
	fullLoad = 0.95
	// A demand that keeps rising is extrapolated over trendHorizon, by at most trendLimit of itself.
	trendHorizon, trendLimit = 5 * time.Minute, 0.75
)

// sizeVertex sizes a vertex for the given share of its demand.
func (g graph) sizeVertex(v *vertex, share float64) {
	if v.wanted = v.Parallelism; !v.Measured {
		return
	}
	now, lag := share*v.Utilization, share*v.utilizationOf(v.Lag)
	ahead := share * max(v.Later, v.Utilization+min(v.utilizationOf(v.Trend)*trendHorizon.Seconds(), trendLimit*v.Utilization))
	factor := g.need(now, lag, ahead)
	if factor <= 1 {
		factor = min(g.need(max(v.Peak, now), lag, ahead), 1)
	}
	v.overloaded, v.underloaded = g.overloaded(v.VertexLoad, share), g.underloaded(max(v.Peak, now), lag)
	factor = min(max(factor/g.scalability(v), 1-g.Policy.MaxScaleDown), 1+g.Policy.MaxScaleUp)
	v.wanted = roundUp(factor * float64(v.Parallelism))
	v.size = g.align(v, factor, min(max(v.wanted, v.least), v.most))
}

// utilizationOf turns records, or records a second, into the vertex's time for them.
func (v *vertex) utilizationOf(records float64) float64 { return timeFor(v.VertexLoad, records) }

func timeFor(v model.VertexLoad, records float64) float64 {
	if v.Capacity == 0 {
		return 0
	}
	return records / v.Capacity
}

// roundUp overlooks the last bits of a float, which must not add a subtask.
func roundUp(subtasks float64) int32 {
	return int32(min(max(math.Ceil(subtasks-1e-6), 1), math.MaxInt16+1))
}

// need returns the factor for a utilization, a lag in seconds of work, and a utilization that is expected.
func (f Facts) need(now, lag, ahead float64) float64 {
	band, restart := f.Policy.Utilization, now*f.State.RestartTime(f.Policy).Seconds()
	factor := max(now/band.Target, ahead/((band.Target+band.Max)/2))
	switch catchUp := f.Policy.CatchUp; {
	case catchUp != nil && *catchUp > 0:
		return max(factor, now/band.Target+(lag+restart)/catchUp.Seconds())
	case catchUp != nil:
		return factor
	default:
		// A vertex that cannot keep up goes on falling behind until its new subtasks run.
		lag += max(now-1, 0) * f.State.RestartTime(f.Policy).Seconds()
		extra := max(min(lag/fastestCatchUp.Seconds(), now), lag/slowestCatchUp.Seconds())
		return max(factor, (now+extra+restart/restartCatchUp.Seconds())/fullLoad)
	}
}

// catchUpRate returns the utilization that the band sets aside for some seconds of work.
func (f Facts) catchUpRate(work float64) float64 {
	switch catchUp := f.Policy.CatchUp; {
	case catchUp == nil:
		return work / slowestCatchUp.Seconds()
	case *catchUp == 0:
		return 0
	default:
		return work / catchUp.Seconds()
	}
}

// overloaded reports whether the given share of its demand takes a vertex above the band, beyond doubt.
func (f Facts) overloaded(v model.VertexLoad, share float64) bool {
	most := f.Policy.Utilization.Max
	if f.hasBacklog(f.Policy.BacklogThreshold) {
		most = 1
	}
	return share*((v.Utilization-v.Margin)/most+f.catchUpRate(timeFor(v, v.Lag))) > 1 || share*v.Soon > most
}

func (f Facts) underloaded(peak, lag float64) bool {
	if f.Policy.CatchUp != nil {
		lag += peak * f.State.RestartTime(f.Policy).Seconds()
	}
	return peak < f.Policy.Utilization.Min*(1-f.catchUpRate(lag))
}

// scalability returns the share of a linear gain that the vertex's past steps have had, if the manifest asks for that.
func (g graph) scalability(v *vertex) float64 {
	policy := g.Policy.Scalability
	var seen []model.VertexChange
	for _, step := range g.State.Steps {
		if i := slices.IndexFunc(step.Changes, func(c model.VertexChange) bool { return c.ID == v.ID && c.Capacity > 0 }); i >= 0 {
			seen = append(seen, step.Changes[i])
		}
	}
	if !policy.Enabled || len(seen) < max(int(policy.MinObservations), 1) {
		return 1
	}
	smallest := slices.MinFunc(seen, func(a, b model.VertexChange) int { return int(a.From - b.From) })
	var actual, linear float64
	for _, change := range seen {
		size := float64(change.From)
		actual += size * change.Capacity
		linear += size * size * smallest.Capacity / float64(smallest.From)
	}
	return math.Ceil(100*min(max(actual/linear, policy.MinCoefficient, 0.01), 1)) / 100
}
