package observe

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/samples"
)

// maxVertices bounds what the status has to hold of a job's sizes.
const maxVertices = 300

// planNode is the number that SQL's planner puts into the name of an operator, and that changes with any edit of the query.
var planNode = regexp.MustCompile(`\[\d+\]`)

// ReadGraph gives the series the graph of the current job. It needs a resource that has been read, as the names may quote its secrets.
func (o *Observer) ReadGraph(ctx context.Context, series *samples.Series, listed *model.ObservedJob) error {
	ctx, cancel := context.WithTimeout(ctx, FlinkTimeout)
	defer cancel()
	flink := o.JobManagers[o.State.Current.Cluster.Incarnation]
	vertices, err := flink.Graph(ctx, listed.ID)
	switch {
	case err != nil:
		return errors.New("the JobManager has not returned the job's graph")
	case len(vertices) > maxVertices:
		return fmt.Errorf("the job has %d vertices, and the autoscaler takes up to %d", len(vertices), maxVertices)
	}
	o.LoadRevisionsInUse(ctx)
	var graph []model.Vertex
	var tasks, finished int32
	unfinished := map[string][]int32{}
	for _, v := range vertices {
		vertex := model.Vertex{
			ID: v.ID, Name: fmt.Sprintf("%.60s", o.Redact(v.Name)), NameDigest: model.Digest(8, planNode.ReplaceAllString(v.Name, "")),
			Parallelism: v.Parallelism, MaxParallelism: max(v.MaxParallelism, v.Parallelism), SlotSharingGroup: fmt.Sprintf("%.32s", v.SlotSharingGroup),
		}
		for _, input := range v.Inputs {
			if slices.ContainsFunc(graph, func(earlier model.Vertex) bool { return earlier.ID == input.Sender }) {
				vertex.Inputs = append(vertex.Inputs, model.Edge{Sender: input.Sender, Strategy: strategyOf(input)})
			}
		}
		if graph, tasks = append(graph, vertex), tasks+v.Parallelism; v.Parallelism < 1 || !dialects.VertexID.MatchString(v.ID) {
			return errors.New("the job's graph has a vertex without an id or a parallelism")
		}
		if finished += v.Tasks.Finished; v.Tasks.Finished == 0 {
			continue
		}
		if unfinished[v.ID], err = flink.RunningSubtasks(ctx, listed.ID, v.ID); err != nil {
			return errors.New("the JobManager has not listed the subtasks that run")
		}
	}
	if sizes, _ := SizesOf(plain(vertices)); tasks != listed.Tasks.Total || finished != listed.Tasks.Finished || listed.Sizes.Required.Tasks() == tasks && listed.Sizes.Required != sizes {
		return errors.New("the graph in Flink's cache is out of date")
	}
	series.SetGraph(graph)
	series.Unfinished = unfinished
	return nil
}

func plain(graph []flinkclient.GraphVertex) (vertices []flinkclient.Vertex) {
	for _, v := range graph {
		vertices = append(vertices, v.Vertex)
	}
	return vertices
}

// strategyOf keeps the name of a user's own partitioner out of the history.
func strategyOf(input flinkclient.Input) model.ShipStrategy {
	if strategy := model.ShipStrategy(input.ShipStrategy); strategy == model.ShipForward || strategy == model.ShipHash || strategy == model.ShipRescale {
		return strategy
	}
	return model.ShipOther
}
