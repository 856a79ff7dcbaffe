package samples

import (
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

const (
	// ChartPeriod is the time between two points, of which ChartLength are kept.
	ChartPeriod = time.Minute
	ChartLength = 240
)

// Report is the autoscaler's latest view of a job, for the commands, the dashboard and the metrics.
type Report struct {
	At     time.Time    `json:"at"`
	Load   model.Load   `json:"load"`
	Advice model.Advice `json:"advice"`
	// Chart has the oldest point first. It is read only for one job at a time.
	Chart []Point `json:"chart,omitempty"`
}

// Point is a job as a whole, at one time. Its rates and its lag are those of all sources together.
type Point struct {
	_ struct{} `cbor:",toarray"`
	// At is in seconds of Unix time.
	At     int64   `json:"at"`
	Demand float32 `json:"demand"`
	Rate   float32 `json:"rate"`
	Lag    float32 `json:"lag"`
	// Utilization is the bottleneck's, and Subtasks is the highest parallelism.
	Utilization float32 `json:"utilization"`
	Subtasks    int32   `json:"subtasks"`
}

// Chart returns the next point, if one is due and the load has been measured.
func (s *Series) Chart(load *model.Load, now time.Time) *Point {
	if load.Period == 0 || now.Truncate(ChartPeriod).Equal(s.ChartedAt) {
		return nil
	}
	s.ChartedAt = now.Truncate(ChartPeriod)
	point := &Point{At: now.Unix()}
	for _, v := range load.Vertices {
		if point.Utilization, point.Subtasks = max(point.Utilization, float32(v.Utilization)), max(point.Subtasks, v.Parallelism); len(v.Inputs) == 0 {
			point.Demand, point.Rate, point.Lag = point.Demand+float32(v.Demand), point.Rate+float32(v.Rate), point.Lag+float32(v.Lag)
		}
	}
	return point
}
