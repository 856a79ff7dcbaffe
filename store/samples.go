package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/redis/go-redis/v9"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/samples"
)

const (
	// seriesTTL keeps the daily pattern of a job that is suspended overnight.
	seriesTTL = 48 * time.Hour
	// reportTTL outlasts a rollout, during which no report is made.
	reportTTL = 15 * time.Minute
)

// Samples holds what the autoscaler has measured. Losing it delays a decision, and harms no job.
type Samples struct{ *Redis }

func (s Samples) key(part string, ref model.Ref) string { return s.prefix + part + ":" + ref.String() }

// Series returns an empty one if none is stored for that owner.
func (s Samples) Series(ctx context.Context, ref model.Ref, owner string) (*samples.Series, error) {
	data, err := s.client.Get(ctx, s.key("samples", ref)).Bytes()
	if err != nil && !errors.Is(err, redis.Nil) {
		return nil, fmt.Errorf("reading the samples from Redis: %w", err)
	}
	return samples.Decode(data, owner), nil
}

// Save stores a series with the report that was made of it. The report's chart has only the points to add.
func (s Samples) Save(ctx context.Context, ref model.Ref, series *samples.Series, report samples.Report) error {
	pipeline, chart := s.client.Pipeline(), s.key("chart", ref)
	for _, point := range report.Chart {
		encoded, _ := cbor.Marshal(point) // Numbers always encode.
		pipeline.RPush(ctx, chart, encoded)
		pipeline.LTrim(ctx, chart, -samples.ChartLength, -1)
		pipeline.Expire(ctx, chart, samples.ChartLength*samples.ChartPeriod)
	}
	report.Chart = nil
	encodedSeries, seriesErr := series.Encode()
	encodedReport, reportErr := cbor.Marshal(report)
	if err := errors.Join(seriesErr, reportErr); err != nil {
		return err
	}
	pipeline.Set(ctx, s.key("samples", ref), encodedSeries, seriesTTL)
	pipeline.Set(ctx, s.key("report", ref), encodedReport, reportTTL)
	if _, err := pipeline.Exec(ctx); err != nil {
		return fmt.Errorf("storing the samples in Redis: %w", err)
	}
	return nil
}

// Reports returns one for each resource, without its chart. It is nil for a resource that has none.
func (s Samples) Reports(ctx context.Context, refs ...model.Ref) ([]*samples.Report, error) {
	pipeline, replies := s.client.Pipeline(), make([]*redis.StringCmd, len(refs))
	for i, ref := range refs {
		replies[i] = pipeline.Get(ctx, s.key("report", ref))
	}
	if _, err := pipeline.Exec(ctx); err != nil && !errors.Is(err, redis.Nil) {
		return nil, fmt.Errorf("reading the autoscaler's reports from Redis: %w", err)
	}
	reports := make([]*samples.Report, len(refs))
	for i, reply := range replies {
		if report := new(samples.Report); cbor.Unmarshal([]byte(reply.Val()), report) == nil {
			reports[i] = report
		}
	}
	return reports, nil
}

// Report returns that of one resource with its chart, or nil.
func (s Samples) Report(ctx context.Context, ref model.Ref) (*samples.Report, error) {
	reports, err := s.Reports(ctx, ref)
	if err != nil || reports[0] == nil {
		return nil, err
	}
	points, err := s.client.LRange(ctx, s.key("chart", ref), 0, -1).Result()
	for _, encoded := range points {
		var point samples.Point
		if cbor.Unmarshal([]byte(encoded), &point) == nil {
			reports[0].Chart = append(reports[0].Chart, point)
		}
	}
	return reports[0], err
}
