package operator

import (
	"context"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/history"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/samples"
	"github.com/sluice-operator/sluice/internal/view"
	"github.com/sluice-operator/sluice/store"
)

var (
	stepsMetric       = describe("autoscaler_steps", "Steps that the autoscaler has begun since it was turned on or reset.")
	verdictMetric     = describe("autoscaler_verdict", "1 for the autoscaler's verdict on the job.", "verdict")
	vertexSizeMetric  = describe("vertex_parallelism", "The parallelism of a vertex of an autoscaled job.", "vertex")
	recommendedMetric = describe("vertex_recommended_parallelism", "The parallelism that the autoscaler advises.", "vertex")
	utilizationMetric = describe("vertex_utilization_ratio", "The demand on the vertex over its capacity.", "vertex")
	demandMetric      = describe("vertex_demand_records_per_second", "What would reach the vertex if nothing held records back.", "vertex")
	capacityMetric    = describe("vertex_capacity_records_per_second", "The rate at which the vertex would be busy all the time.", "vertex")
	lagMetric         = describe("vertex_lag_records", "The records that will reach the vertex for those that wait at the sources.", "vertex")
)

// autoscaledJob is a resource whose autoscaler is on, with as much of its state as its metrics need.
type autoscaledJob struct {
	ref    model.Ref
	state  model.State
	report reporter
}

func newAutoscaledJob(ref model.Ref, state *model.State, report reporter) autoscaledJob {
	return autoscaledJob{ref, model.State{Phase: state.Phase, Paused: state.Paused, Invalid: state.Invalid, Autoscaler: model.Autoscaler{Count: state.Autoscaler.Count}}, report}
}

// collectAutoscaled reads the reports from Redis, because the steps may have run in other processes. It does without those that it cannot read.
func (c applicationCollector) collectAutoscaled(jobs []autoscaledJob) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	for batch := range slices.Chunk(jobs, 100) {
		var refs []model.Ref
		for _, job := range batch {
			refs = append(refs, job.ref)
		}
		reports, err := c.reports(ctx, refs...)
		for i, job := range batch {
			if job.report(stepsMetric, float64(job.state.Autoscaler.Count)); err == nil {
				collectVertices(view.DescribeAutoscaler(&job.state, reports[i]), job.report)
			}
		}
	}
}

func collectVertices(shown view.Autoscaler, report reporter) {
	report(verdictMetric, 1, string(shown.Verdict))
	for _, v := range shown.Vertices {
		report(vertexSizeMetric, float64(v.Parallelism), v.ID)
		if !v.Measured {
			continue
		}
		report(recommendedMetric, float64(v.Recommended), v.ID)
		report(utilizationMetric, v.Utilization, v.ID)
		report(demandMetric, v.Demand, v.ID)
		report(capacityMetric, v.Capacity, v.ID)
		report(lagMetric, v.Lag, v.ID)
	}
}

// autoscalerReports fails in a process that waits for the Lease.
func (s *status) autoscalerReports(ctx context.Context, refs ...model.Ref) ([]*samples.Report, error) {
	b := s.backends.Load()
	if b == nil {
		return nil, history.ErrNotHere
	}
	return store.Samples{Redis: b.redis}.Reports(ctx, refs...)
}
