package flinkclient

import (
	"context"
	"net/url"
)

// GraphVertex is a vertex with its place in the job's graph.
type GraphVertex struct {
	Vertex
	// SlotSharingGroup is empty before Flink 1.19.
	SlotSharingGroup string `json:"slotSharingGroupId"`
	Tasks            struct {
		Finished int32 `json:"FINISHED"`
	} `json:"tasks"`
	Inputs []Input
}

// Input is an edge that leads into a vertex.
type Input struct {
	Sender string `json:"id"`
	// ShipStrategy is a word such as FORWARD, HASH or REBALANCE.
	ShipStrategy string `json:"ship_strategy"`
}

type graphReply struct {
	ID       string        `json:"jid"`
	Vertices []GraphVertex `json:"vertices"`
	Plan     struct {
		Nodes []struct {
			ID     string  `json:"id"`
			Inputs []Input `json:"inputs"`
		} `json:"nodes"`
	} `json:"plan"`
}

func (r graphReply) fromFlink() bool { return r.ID != "" }

// Graph lists the vertices of a running job, each after its inputs. It is cached as Vertices is.
func (c *Client) Graph(ctx context.Context, jobID string) ([]GraphVertex, error) {
	reply, err := get[graphReply](ctx, c, jobPath(jobID))
	inputs := map[string][]Input{}
	for _, node := range reply.Plan.Nodes {
		inputs[node.ID] = node.Inputs
	}
	for i, vertex := range reply.Vertices {
		reply.Vertices[i].Inputs = inputs[vertex.ID]
	}
	return reply.Vertices, err
}

type subtasksReply struct {
	Subtasks []struct {
		Index  int32  `json:"subtask"`
		Status string `json:"status"`
	} `json:"subtasks"`
}

func (r subtasksReply) fromFlink() bool { return r.Subtasks != nil }

// RunningSubtasks lists the indexes of the vertex's subtasks that run, in ascending order. It is cached as Vertices is.
func (c *Client) RunningSubtasks(ctx context.Context, jobID, vertexID string) (running []int32, err error) {
	reply, err := get[subtasksReply](ctx, c, jobPath(jobID)+"/vertices/"+url.PathEscape(vertexID))
	for _, subtask := range reply.Subtasks {
		if subtask.Status == "RUNNING" {
			running = append(running, subtask.Index)
		}
	}
	return running, err
}
