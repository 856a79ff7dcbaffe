package flinkclient

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
)

// maxLogBytes is as much of a JobManager's log as is searched.
const maxLogBytes = 128 << 20

// CheckSingleJob follows a [Client.Run] that succeeded. Where main() starts a second job from another environment,
// Flink takes that for the first one again and drops it, and only its log says so. The error is then ErrRefused.
// A log that cannot be read tells nothing, and is no error.
func (c *Client) CheckSingleJob(ctx context.Context, jobID string) error {
	if !c.logHas(ctx, "Job "+jobID+" was recovered successfully") {
		return nil
	}
	return &Error{Status: http.StatusOK, Cause: "main() starts more than one job, and Flink has dropped all but the first", InMain: true, kind: ErrRefused}
}

func (c *Client) logHas(ctx context.Context, words string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.baseURL+"/jobmanager/log", http.NoBody)
	if err != nil {
		return false
	}
	response, err := c.http.Do(request)
	if err != nil {
		return false
	}
	defer func() { _ = response.Body.Close() }()
	lines := bufio.NewReader(io.LimitReader(response.Body, maxLogBytes))
	for wanted := []byte(words); response.StatusCode == http.StatusOK; {
		// A line that is longer than the buffer comes in parts, and the wanted one is short.
		line, _, err := lines.ReadLine()
		if err != nil || bytes.Contains(line, wanted) {
			return err == nil
		}
	}
	return false
}
