package flinkclient

import (
	"context"
	"strings"
	"time"
)

// Failure is an exception that restarted a job or ended it.
type Failure struct {
	Time time.Time
	// Cause is the root cause, on one line.
	Cause string
	// InRestore is set if a task could not restore its keyed state.
	InRestore bool
}

func failureOf(at millis, stackTrace string) Failure {
	return Failure{Time: at.time(), Cause: rootCause(stackTrace), InRestore: strings.Contains(stackTrace, "Could not restore keyed state backend")}
}

type exceptionsReply struct {
	History struct {
		Entries []struct {
			Time       millis `json:"timestamp"`
			StackTrace string `json:"stacktrace"`
		} `json:"entries"`
	} `json:"exceptionHistory"`
	// Flink before 1.13 has no history, only the latest failure.
	Time       millis `json:"timestamp"`
	StackTrace string `json:"root-exception"`
	Truncated  *bool  `json:"truncated"`
}

func (r exceptionsReply) fromFlink() bool { return r.History.Entries != nil || r.Truncated != nil }

// Failures returns the job's recent failures, newest first, including one at
// initialisation. The answer is cached, as that of Checkpoints is.
func (c *Client) Failures(ctx context.Context, jobID string) ([]Failure, error) {
	reply, err := get[exceptionsReply](ctx, c, jobPath(jobID)+"/exceptions")
	if err != nil {
		return nil, err
	}
	var all []Failure
	for _, entry := range reply.History.Entries {
		all = append(all, failureOf(entry.Time, entry.StackTrace))
	}
	if len(all) == 0 && reply.StackTrace != "" {
		all = append(all, failureOf(reply.Time, reply.StackTrace))
	}
	return all, nil
}

type jobResultReply struct {
	progressReply[struct{}]
	Result struct {
		Failure thrown `json:"failure-cause"`
	} `json:"job-execution-result"`
}

// FailureCause returns the root cause of the failure that has ended the job, or "" if there is none.
func (c *Client) FailureCause(ctx context.Context, jobID string) (string, error) {
	reply, err := get[jobResultReply](ctx, c, jobPath(jobID)+"/execution-result")
	if err != nil || reply.Result.Failure.StackTrace == "" {
		return "", err
	}
	return rootCause(reply.Result.Failure.StackTrace), nil
}
