package view

import (
	"cmp"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/samples"
)

// Autoscaler is what is shown of the autoscaler of one job.
type Autoscaler struct {
	// At is the time of the figures. It is zero if there are none.
	At      time.Time     `json:"at,omitzero"`
	Verdict model.Verdict `json:"verdict"`
	Reason  string        `json:"reason"`
	// Period is how long a time the figures are the averages of. It is zero if the vertices have none yet.
	Period   time.Duration       `json:"period,omitempty"`
	Vertices []Vertex            `json:"vertices,omitempty"`
	Steps    []model.ScalingStep `json:"steps,omitempty"`
	Chart    []samples.Point     `json:"chart,omitempty"`
}

// Vertex is one vertex's load, with the advice for it.
type Vertex struct {
	model.VertexLoad
	Recommended int32          `json:"recommended"`
	Bottleneck  bool           `json:"bottleneck,omitempty"`
	Obstacle    model.Obstacle `json:"obstacle,omitempty"`
}

// DescribeAutoscaler joins a state with the autoscaler's last report, which may be nil. The state says why no newer one is made.
func DescribeAutoscaler(state *model.State, report *samples.Report) Autoscaler {
	shown := Autoscaler{Verdict: model.Measuring, Reason: "Sluice has not sampled the job lately", Steps: state.Autoscaler.Steps}
	if report != nil {
		advice, sizes := report.Advice, report.Advice.Sizes.Map()
		shown.At, shown.Verdict, shown.Reason, shown.Period, shown.Chart = report.At, advice.Verdict, advice.Reason, report.Load.Period, report.Chart
		for _, v := range report.Load.Vertices {
			shown.Vertices = append(shown.Vertices, Vertex{v, cmp.Or(sizes[v.ID], v.Parallelism), v.ID == advice.Bottleneck, advice.Obstacles[v.ID]})
		}
	}
	switch {
	case state.Paused:
		shown.Verdict, shown.Reason = model.Held, "the resource is paused"
	case state.Invalid != "":
		shown.Verdict, shown.Reason = model.Held, "the spec is invalid: "+state.Invalid
	case !state.Phase.Settled():
		shown.Verdict, shown.Reason = model.InProgress, state.Reason
	case state.Phase != model.Running && state.Phase != model.DeployFailed:
		shown.Verdict, shown.Reason = model.Held, state.Reason
	}
	return shown
}

// summariseAutoscaler is empty if the autoscaler is off.
func summariseAutoscaler(state *model.State) string {
	switch v := state.Current; {
	case !state.Autoscaler.On:
		return ""
	case v == nil || v.Autoscaled.Slots == 0:
		return "on, with the job at the manifest's size"
	default:
		return "on, with the job at " + count(v.Autoscaled.Slots, "slot") + " after " + count(state.Autoscaler.Count, "step")
	}
}
