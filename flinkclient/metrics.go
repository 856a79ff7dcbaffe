package flinkclient

import (
	"context"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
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

// Aggregate is one metric over several subtasks or TaskManagers. Its values may be NaN.
type Aggregate struct{ Min, Max, Avg, Sum float64 }

// number is written as a string if it is not finite.
type number float64

func (n *number) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseFloat(strings.Trim(string(text), `"`), 64)
	*n = number(value)
	return err
}

type aggregatesReply []struct {
	ID  string `json:"id"`
	Min number `json:"min"`
	Max number `json:"max"`
	Avg number `json:"avg"`
	Sum number `json:"sum"`
}

func (r aggregatesReply) fromFlink() bool { return r != nil }

func (c *Client) aggregates(ctx context.Context, path string, query url.Values) (map[string]Aggregate, error) {
	reply, err := get[aggregatesReply](ctx, c, path+"?"+query.Encode())
	all := make(map[string]Aggregate, len(reply))
	for _, metric := range reply {
		all[metric.ID] = Aggregate{float64(metric.Min), float64(metric.Max), float64(metric.Avg), float64(metric.Sum)}
	}
	return all, err
}

func subtaskMetricsPath(jobID, vertexID string) string {
	return jobPath(jobID) + "/vertices/" + segment(vertexID) + "/subtasks/metrics"
}

// SubtaskMetricNames lists the metrics that any subtask of a vertex has. It lags as Restarts does.
func (c *Client) SubtaskMetricNames(ctx context.Context, jobID, vertexID string) ([]string, error) {
	all, err := c.aggregates(ctx, subtaskMetricsPath(jobID, vertexID), nil)
	return slices.Sorted(maps.Keys(all)), err
}

// SubtaskMetrics aggregates metrics over the given subtasks of a vertex, whose indexes ascend. It lags as Restarts does.
// Flink returns none at all if no subtask has one of them.
func (c *Client) SubtaskMetrics(ctx context.Context, jobID, vertexID string, subtasks []int32, names []string) (map[string]Aggregate, error) {
	var ranges []string
	for first, i := 0, 0; i < len(subtasks); i++ {
		if i+1 == len(subtasks) || subtasks[i+1] != subtasks[i]+1 {
			ranges, first = append(ranges, fmt.Sprintf("%d-%d", subtasks[first], subtasks[i])), i+1
		}
	}
	return c.aggregates(ctx, subtaskMetricsPath(jobID, vertexID), url.Values{"get": {strings.Join(names, ",")}, "subtasks": {strings.Join(ranges, ",")}})
}

// TaskManagerMetrics is like SubtaskMetrics, over all TaskManagers.
func (c *Client) TaskManagerMetrics(ctx context.Context, names []string) (map[string]Aggregate, error) {
	return c.aggregates(ctx, "/taskmanagers/metrics", url.Values{"get": {strings.Join(names, ",")}})
}
