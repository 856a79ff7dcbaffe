package functions

import (
	"slices"

	"github.com/sluice-operator/sluice/internal/model"
)

//go:generate go test . -run Diagram -update

// Edge is one legal transition.
type Edge struct{ From, To model.Phase }

type fan struct {
	from model.Phase
	to   []model.Phase
}

var edges = map[model.Machine][]fan{
	model.Application: {
		{model.New, []model.Phase{model.Updating, model.Running}},
		{model.Updating, []model.Phase{
			model.ClusterStarting, model.Rescaling, model.Savepointing, model.Cancelling, model.Recovering,
			model.Running, model.DeployFailed, model.Suspended,
		}},
		{model.ClusterStarting, []model.Phase{
			model.Preflight, model.Savepointing, model.Cancelling, model.Recovering, model.SubmittingJob,
			model.RollingBackJob, model.DeployFailed, model.Updating,
		}},
		{model.Rescaling, []model.Phase{
			model.Savepointing, model.Cancelling, model.Recovering, model.SubmittingJob,
			model.Running, model.RollingBackJob, model.DeployFailed, model.Updating,
		}},
		{model.Preflight, []model.Phase{
			model.ClusterStarting, model.Savepointing, model.Cancelling, model.Recovering, model.SubmittingJob,
			model.RollingBackJob, model.DeployFailed, model.Updating,
		}},
		{model.Savepointing, []model.Phase{
			model.SubmittingJob, model.ClusterStarting, model.Suspended, model.Recovering, model.DeployFailed, model.Updating,
		}},
		{model.Cancelling, []model.Phase{model.SubmittingJob, model.ClusterStarting, model.Suspended, model.Recovering, model.Updating}},
		{model.Recovering, []model.Phase{
			model.SubmittingJob, model.ClusterStarting, model.Suspended,
			model.Running, model.DeployFailed, model.Updating,
		}},
		{model.SubmittingJob, []model.Phase{
			model.Running, model.DualRunning, model.RollingBackJob, model.DeployFailed, model.Failed, model.Updating,
		}},
		{model.Running, []model.Phase{model.Updating, model.Recovering, model.Finished, model.Failed, model.Suspended}},
		{model.DualRunning, []model.Phase{model.Running, model.RollingBackJob}},
		{model.RollingBackJob, []model.Phase{model.DeployFailed, model.Running, model.Updating}},
		{model.DeployFailed, []model.Phase{model.Updating, model.Recovering, model.Running, model.Finished, model.Failed}},
		{model.Suspended, []model.Phase{model.Updating}},
		{model.Finished, []model.Phase{model.Updating}},
		{model.Failed, []model.Phase{model.Updating, model.Recovering, model.Running}},
	},
	model.Session: {
		{model.New, []model.Phase{model.Updating, model.Running}},
		{model.Updating, []model.Phase{model.Draining, model.ClusterStarting, model.Running, model.DeployFailed}},
		{model.Draining, []model.Phase{model.ClusterStarting, model.Updating}},
		{model.ClusterStarting, []model.Phase{model.Running, model.RollingBackJob, model.Updating}},
		{model.Running, []model.Phase{model.Updating, model.Recovering}},
		{model.Recovering, []model.Phase{model.Running, model.DeployFailed, model.Updating}},
		{model.RollingBackJob, []model.Phase{model.DeployFailed, model.Running, model.Updating}},
		{model.DeployFailed, []model.Phase{model.Updating, model.Recovering, model.Running}},
	},
	model.Snapshotter: {
		{model.New, []model.Phase{model.Savepointing, model.Finished}},
		{model.Savepointing, []model.Phase{model.Finished, model.Failed}},
	},
	model.Switcher: {
		{model.New, []model.Phase{model.Updating, model.Running}},
		{model.Updating, []model.Phase{model.Savepointing, model.SubmittingJob, model.Running, model.DeployFailed}},
		{model.Savepointing, []model.Phase{model.SubmittingJob, model.DeployFailed, model.Updating}},
		{model.SubmittingJob, []model.Phase{model.Running, model.DeployFailed, model.Updating}},
		{model.Running, []model.Phase{model.Updating, model.Suspended, model.Finished, model.Failed}},
		{model.Suspended, []model.Phase{model.Updating, model.Running}},
		{model.Finished, []model.Phase{model.Updating, model.Running}},
		{model.Failed, []model.Phase{model.Updating, model.Running}},
		{model.DeployFailed, []model.Phase{model.Updating, model.Running}},
	},
	model.Canary: {{model.New, []model.Phase{model.Running}}},
}

// Edges lists a machine's legal transitions. Every other phase also leads to Deleting.
func Edges(m model.Machine) []Edge {
	var all []Edge
	for _, row := range edges[m] {
		for _, to := range row.to {
			all = append(all, Edge{row.from, to})
		}
	}
	return all
}

// Legal reports whether one of a machine's functions may lead from one phase to the other.
func Legal(m model.Machine, from, to model.Phase) bool {
	return from == to || to == model.Deleting ||
		slices.ContainsFunc(edges[m], func(row fan) bool { return row.from == from && slices.Contains(row.to, to) })
}
