package flinkclient

import (
	"context"
	"math"
	"strconv"
)

type metricsReply []struct {
	ID    string `json:"id"`
	Value string `json:"value"`
}

func (r metricsReply) fromFlink() bool { return r != nil }

// Restarts returns how often the job has restarted under this JobManager. Flink
// collects its metrics only after it is asked for them, and at most once in
// metrics.fetcher.update-interval, 10 s by default. So the count lags, and at
// first it is not known, just as for a job that does not run.
func (c *Client) Restarts(ctx context.Context, jobID string) (count int32, known bool, err error) {
	const name = "numRestarts"
	metrics, err := get[metricsReply](ctx, c, jobPath(jobID)+"/metrics?get="+name)
	for _, metric := range metrics {
		if n, err := strconv.ParseUint(metric.Value, 10, 64); metric.ID == name && err == nil {
			return int32(min(n, math.MaxInt32)), true, nil
		}
	}
	return 0, false, err
}
