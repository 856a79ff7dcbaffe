package functions

import (
	"slices"

	"github.com/sluice-operator/sluice/internal/model"
)

//go:generate go test . -run Diagram -update

// Edge is one legal transition.
type Edge struct{ From, To model.Phase }

var edges = []struct {
	from model.Phase
	to   []model.Phase
}{
	{model.New, []model.Phase{model.Updating}},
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
		model.RollingBackJob, model.DeployFailed, model.Updating,
	}},
	{model.Preflight, []model.Phase{
		model.Savepointing, model.Cancelling, model.Recovering, model.SubmittingJob,
		model.RollingBackJob, model.DeployFailed, model.Updating,
	}},
	{model.Savepointing, []model.Phase{
		model.SubmittingJob, model.ClusterStarting, model.Suspended, model.Recovering, model.DeployFailed, model.Updating,
	}},
	{model.Cancelling, []model.Phase{model.SubmittingJob, model.ClusterStarting, model.Suspended}},
	{model.Recovering, []model.Phase{
		model.SubmittingJob, model.ClusterStarting, model.Cancelling, model.Suspended,
		model.Running, model.DeployFailed, model.Updating,
	}},
	{model.SubmittingJob, []model.Phase{
		model.Running, model.DualRunning, model.RollingBackJob, model.DeployFailed, model.Updating,
	}},
	{model.Running, []model.Phase{model.Updating, model.Recovering, model.Finished, model.Failed, model.Suspended}},
	{model.DualRunning, []model.Phase{model.Running, model.RollingBackJob}},
	{model.RollingBackJob, []model.Phase{model.DeployFailed, model.Running, model.Updating}},
	{model.DeployFailed, []model.Phase{model.Updating, model.Recovering, model.Running, model.Finished, model.Failed}},
	{model.Suspended, []model.Phase{model.Updating}},
	{model.Finished, []model.Phase{model.Updating}},
	{model.Failed, []model.Phase{model.Updating}},
}

// Edges lists the legal transitions. Every other phase also leads to Deleting.
func Edges() []Edge {
	var all []Edge
	for _, row := range edges {
		for _, to := range row.to {
			all = append(all, Edge{row.from, to})
		}
	}
	return all
}

// Legal reports whether a function may lead from one phase to the other.
func Legal(from, to model.Phase) bool {
	return from == to || to == model.Deleting || slices.Contains(Edges(), Edge{from, to})
}

// Handles reports whether there is a function for the phase.
func Handles(phase model.Phase) bool { return phase == "" || phases[phase] != nil }
