package samples

import (
	"math"
	"slices"
	"time"
)

const (
	// deviations is how many standard errors an overload has to exceed.
	deviations = 3
	// correlation is the time within which noise is taken to keep its sign, so that more samples of it prove nothing.
	correlation = time.Minute
	// trendStretch is how long a demand has to keep rising for that to count as a trend.
	trendStretch = 3 * time.Minute
)

// addNoise sets the margin and the trend of each vertex, in place.
func (s *Series) addNoise(c Settings, e estimate) estimate {
	demands := make([][]float64, len(s.Intervals))
	for i, interval := range s.Intervals {
		demands[i] = e.spread(func(vertex int) float64 {
			return float64(interval.Vertices[vertex].In + interval.Vertices[vertex].LagGrowth)
		})
	}
	start, length := len(s.Intervals)-len(e.stretch), seconds(e.stretch)
	for vertex := range e.vertices {
		v := &e.vertices[vertex]
		if v.Capacity == 0 {
			continue
		}
		demand, utilization := make([]point, len(s.Intervals)), make([]point, len(s.Intervals))
		for i, interval := range s.Intervals {
			r, at := interval.Vertices[vertex], float64(interval.End-s.Intervals[0].End)/1000
			// Beside the demand, the time that a record takes can be noisy.
			demand[i], utilization[i] = point{at, demands[i][vertex]}, point{at, (demands[i][vertex]-float64(r.In))/v.Capacity + r.busy()}
		}
		// A short stretch that has a step in it would pass for a slope.
		noise := fit(utilization[start:], length >= usualStretch.Seconds()).deviation
		if start > leastIntervals {
			noise = max(noise, fit(utilization[:start], true).deviation)
		}
		if v.Margin = deviations * noise / math.Sqrt(max(length/correlation.Seconds(), 1)); s.saturated(c, e, vertex) {
			v.Margin = 0
		}
		if recent := s.latest(trendStretch); seconds(recent) >= 0.8*trendStretch.Seconds() {
			v.Trend = trend(demand[len(demand)-len(recent):])
		}
	}
	return e
}

// saturated reports a vertex that has been busy above the band throughout a long stretch. A lag that is reported in jumps cannot hide that.
func (s *Series) saturated(c Settings, e estimate, vertex int) bool {
	return seconds(e.stretch) >= usualStretch.Seconds() &&
		!slices.ContainsFunc(e.stretch, func(i interval) bool { return i.Vertices[vertex].busy() < max(c.Policy.Utilization.Max, 0.95) })
}

// trend returns the slope of a demand that rises steadily, and zero for any other.
func trend(demand []point) float64 {
	if len(demand) < 2*leastIntervals {
		return 0
	}
	whole, half := fit(demand, true), len(demand)/2
	rise := whole.slope * (demand[len(demand)-1].x - demand[0].x)
	if rise <= 2*deviations*whole.deviation || min(fit(demand[:half], true).slope, fit(demand[half:], true).slope) < whole.slope/2 {
		return 0
	}
	return whole.slope
}

type point struct{ x, y float64 }

// line is a least-squares fit, with the standard deviation of the points around it.
type line struct{ slope, deviation float64 }

// fit returns a level line unless it may be sloped.
func fit(points []point, sloped bool) line {
	count := float64(len(points))
	var mean point
	for _, p := range points {
		mean.x, mean.y = mean.x+p.x/count, mean.y+p.y/count
	}
	var xx, xy, yy float64
	for _, p := range points {
		x, y := p.x-mean.x, p.y-mean.y
		xx, xy, yy = xx+x*x, xy+x*y, yy+y*y
	}
	if !sloped || xx == 0 || count < 3 {
		return line{deviation: math.Sqrt(yy / max(count-1, 1))}
	}
	return line{slope: xy / xx, deviation: math.Sqrt(max(yy-xy*xy/xx, 0) / (count - 2))}
}
