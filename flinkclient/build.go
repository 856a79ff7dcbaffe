package flinkclient

import "context"

// Build says which Flink a JobManager runs.
type Build struct {
	// Revision is a commit and its date, as Flink words them.
	Version, Revision string
}

type configReply struct {
	Version  string `json:"flink-version"`
	Revision string `json:"flink-revision"`
}

func (r configReply) fromFlink() bool { return r.Version != "" }

// Build returns the JobManager's version.
func (c *Client) Build(ctx context.Context) (Build, error) {
	reply, err := get[configReply](ctx, c, "/config")
	return Build(reply), err
}
