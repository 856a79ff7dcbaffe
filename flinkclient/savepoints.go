package flinkclient

import "context"

// SavepointRequest asks for a savepoint.
type SavepointRequest struct {
	// TriggerID, 32 hex digits, names the request, and makes it safe to repeat
	// for as long as Flink remembers the result: 5 minutes by default. Flink
	// accepts one from 1.15 on.
	TriggerID string
	// Directory is the folder to write into. Empty means Flink's own setting.
	Directory string
}

// Savepoint is how far a SavepointRequest has got. Once it is Done, exactly
// one of Path and Failure is set.
type Savepoint struct {
	Done bool
	Path string
	// Failure is the root cause, on one line.
	Failure string
}

// The two requests differ only in how Flink spells the folder.
type (
	stopRequest struct {
		TriggerID string `json:"triggerId,omitempty"`
		Directory string `json:"targetDirectory,omitempty"`
	}
	savepointRequest struct {
		TriggerID string `json:"triggerId,omitempty"`
		Directory string `json:"target-directory,omitempty"`
	}
)

type triggerReply struct {
	TriggerID string `json:"request-id"`
}

func (r triggerReply) fromFlink() bool { return r.TriggerID != "" }

// Stop asks for a savepoint after which the job finishes, without draining it.
// Flink accepts the request even for a job that it cannot stop, or does not
// know: Savepoint tells how it went.
func (c *Client) Stop(ctx context.Context, jobID string, request SavepointRequest) error {
	_, err := post[triggerReply](ctx, c, jobPath(jobID)+"/stop", stopRequest(request))
	return err
}

// TriggerSavepoint is like Stop, but the job runs on.
func (c *Client) TriggerSavepoint(ctx context.Context, jobID string, request SavepointRequest) error {
	_, err := post[triggerReply](ctx, c, jobPath(jobID)+"/savepoints", savepointRequest(request))
	return err
}

type savepointReply struct {
	Status struct {
		ID string `json:"id"`
	} `json:"status"`
	Operation struct {
		Location string `json:"location"`
		Failure  struct {
			StackTrace string `json:"stack-trace"`
		} `json:"failure-cause"`
	} `json:"operation"`
}

func (r savepointReply) fromFlink() bool { return r.Status.ID != "" }

// Savepoint reports on an earlier Stop or TriggerSavepoint. ErrNotFound means
// that the request never arrived, or that Flink has forgotten it.
func (c *Client) Savepoint(ctx context.Context, jobID, triggerID string) (Savepoint, error) {
	reply, err := get[savepointReply](ctx, c, jobPath(jobID)+"/savepoints/"+segment(triggerID))
	switch {
	case err != nil || reply.Status.ID != "COMPLETED":
		return Savepoint{}, err
	case reply.Operation.Location != "":
		return Savepoint{Done: true, Path: reply.Operation.Location}, nil
	default:
		return Savepoint{Done: true, Failure: rootCause(reply.Operation.Failure.StackTrace)}, nil
	}
}
