package flinkclient

import (
	"context"
	"errors"
	"net/http"
	"strings"
)

// requirements are a job's bounds on parallelism, by vertex id.
type requirements map[string]struct {
	Parallelism struct {
		Lower int32 `json:"lowerBound"`
		Upper int32 `json:"upperBound"`
	} `json:"parallelism"`
}

func (r requirements) fromFlink() bool {
	for _, vertex := range r {
		if vertex.Parallelism.Upper == 0 {
			return false
		}
	}
	return len(r) > 0
}

// Rescale sets the highest parallelism of some of a job's vertices, by their
// ids, and ignores the ids that the job lacks. It returns before the job has
// restarted, which it does from its last checkpoint and as far as it has slots.
// This takes the adaptive scheduler and Flink 1.18; others give ErrRefused. A job
// that has ended gives ErrNotFound.
func (c *Client) Rescale(ctx context.Context, jobID string, parallelism map[string]int32) error {
	path := jobPath(jobID) + "/resource-requirements"
	// Flink takes only the whole list.
	vertices, err := get[requirements](ctx, c, path)
	if err != nil {
		return refusedIfUnserved(notFoundIfJobless(err))
	}
	for id, upper := range parallelism {
		if vertex, ok := vertices[id]; ok {
			vertex.Parallelism.Lower, vertex.Parallelism.Upper = min(vertex.Parallelism.Lower, upper), upper
			vertices[id] = vertex
		}
	}
	_, err = send[struct{}](ctx, c, http.MethodPut, path, vertices)
	return notFoundIfJobless(err)
}

// notFoundIfJobless mends the 500 that Flink gives here for a job that does not run.
func notFoundIfJobless(err error) error {
	if reply, ok := errors.AsType[*Error](err); ok && strings.Contains(reply.Cause, "FlinkJobNotFoundException") {
		return &Error{Status: reply.Status, Cause: reply.Cause, kind: ErrNotFound}
	}
	return err
}
