package samples

import (
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// leastBusy bounds the capacity of a vertex whose busy time rounds to nothing.
const leastBusy = 0.001

// latest returns the last intervals, as many as fill the given time.
func (s *Series) latest(length time.Duration) []interval {
	oldest := s.Last.At.Add(-length).UnixMilli()
	return s.Intervals[max(slices.IndexFunc(s.Intervals, func(i interval) bool { return i.End > oldest }), 0):]
}

func seconds(stretch []interval) (sum float64) {
	for _, interval := range stretch {
		sum += float64(interval.Vertices[0].Seconds)
	}
	return sum
}

// average is that of one vertex over a stretch of intervals.
type average struct{ in, out, busy, backPressured, skew, lagGrowth float64 }

func averageOf(stretch []interval, vertex int) average {
	var a average
	var total float64
	for _, interval := range stretch {
		total += float64(interval.Vertices[vertex].Seconds)
	}
	for _, interval := range stretch {
		r := interval.Vertices[vertex]
		weight := float64(r.Seconds) / total
		a.in, a.out, a.lagGrowth = a.in+weight*float64(r.In), a.out+weight*float64(r.Out), a.lagGrowth+weight*float64(r.LagGrowth)
		a.busy, a.backPressured, a.skew = a.busy+weight*r.busy(), a.backPressured+weight*float64(r.BackPressured), a.skew+weight*float64(r.Skew)
	}
	a.busy = min(max(a.busy, 0), 1)
	return a
}

// busy may be a little outside 0 and 1, since Flink books a long wait only every five seconds. That evens out over a stretch.
func (r rates) busy() float64 { return float64(r.Busy * r.Scaling) }

// feed is how many records reach a vertex for each record that one of its senders takes.
type feed struct {
	sender int
	ratio  float64
}

// estimate is the load over one stretch of intervals.
type estimate struct {
	stretch  []interval
	vertices []model.VertexLoad
	feeds    [][]feed
}

func (s *Series) estimate(c Settings, stretch []interval) estimate {
	e, averages := estimate{stretch: stretch, vertices: make([]model.VertexLoad, len(s.Graph))}, make([]average, len(s.Graph))
	for i := range s.Graph {
		averages[i] = averageOf(stretch, i)
	}
	e.feeds = s.feeds(averages)
	demands := e.spread(func(i int) float64 { return max(averages[i].in+averages[i].lagGrowth, 0) })
	lags := e.spread(func(i int) float64 { return s.Last.Vertices[i].Lag })
	for i, vertex := range s.Graph {
		a := averages[i]
		v := model.VertexLoad{Vertex: vertex, Measured: !s.Last.Vertices[i].Unmeasured, Rate: a.in, Demand: demands[i], Lag: lags[i], Busy: a.busy, Skew: a.skew}
		switch learnt := s.Learnt[vertex.ID]; {
		case !v.Measured:
			v.Busy = 0
		case a.in > 0:
			v.Capacity = observedCapacity(c.Policy.ObservedRate, stretch, i, a.in/max(a.busy, leastBusy))
			v.Capacity = s.limitCapacity(c, v)
			v.Utilization = v.Demand / v.Capacity
		case learnt != nil:
			v.Capacity, v.Utilization = learnt.Capacity*float64(vertex.Parallelism), a.busy
		}
		e.vertices[i] = v
	}
	return e
}

// spread carries a quantity of records from the sources through the graph.
func (e estimate) spread(ofSource func(vertex int) float64) []float64 {
	all := make([]float64, len(e.feeds))
	for i, feeds := range e.feeds {
		if len(feeds) == 0 {
			all[i] = ofSource(i)
		}
		for _, feed := range feeds {
			all[i] += feed.ratio * all[feed.sender]
		}
	}
	return all
}

// feeds works out the rate of each edge, which Flink does not count.
func (s *Series) feeds(averages []average) [][]feed {
	index, receivers := map[string]int{}, map[string]int{}
	for i, v := range s.Graph {
		index[v.ID] = i
		for _, edge := range v.Inputs {
			receivers[edge.Sender]++
		}
	}
	all := make([][]feed, len(s.Graph))
	for i, v := range s.Graph {
		// All that a sender emits reaches its only receiver. What is left of the input is from the other senders.
		rest, shared := averages[i].in, 0
		for _, edge := range v.Inputs {
			if receivers[edge.Sender] == 1 {
				rest -= averages[index[edge.Sender]].out
			} else {
				shared++
			}
		}
		for _, edge := range v.Inputs {
			f := feed{sender: index[edge.Sender]}
			sender := averages[f.sender]
			if sender.in == 0 {
				sender = averageOf(s.Intervals, f.sender)
			} else if receivers[edge.Sender] > 1 && shared == 1 {
				sender.out = max(rest, 0)
			}
			if sender.in > 0 {
				f.ratio = sender.out / sender.in
			}
			all[i] = append(all[i], f)
		}
	}
	return all
}

// observedCapacity corrects that of a source which looks idle while it lags, as one does that waits for its fetcher.
func observedCapacity(policy model.ObservedRate, stretch []interval, vertex int, capacity float64) float64 {
	lagging := slices.DeleteFunc(slices.Clone(stretch), func(i interval) bool {
		r := i.Vertices[vertex]
		return r.Lag == 0 || float64(r.Lag) < float64(r.In)*policy.LagThreshold.Seconds()
	})
	if len(lagging) < max(int(policy.MinObservations), 1) {
		return capacity
	}
	if a := averageOf(lagging, vertex); a.in > 0 && a.backPressured < 1 && !heldBackUnevenly(lagging, a) {
		if observed := a.in / (1 - a.backPressured); capacity > (1+policy.SwitchThreshold)*observed {
			return observed
		}
	}
	return capacity
}

// heldBackUnevenly reports back pressure from a hot key. It blocks the source's subtask that has that key and leaves the others idle,
// so the average would make the source look slow.
func heldBackUnevenly(stretch []interval, source average) bool {
	const backPressured, busy, skew = 0.05, 0.5, 1.5
	if source.backPressured <= backPressured {
		return false
	}
	for vertex := range stretch[0].Vertices {
		if a := averageOf(stretch, vertex); a.busy > busy && a.skew >= skew {
			return true
		}
	}
	return false
}
