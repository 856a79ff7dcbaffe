package dispatcher

import (
	"context"
	"fmt"
	"slices"

	"go.uber.org/zap"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/samples"
)

// sampleStore keeps the autoscaler's samples between steps. See [store.Samples].
type sampleStore interface {
	Series(ctx context.Context, ref model.Ref, owner string) (*samples.Series, error)
	Save(ctx context.Context, ref model.Ref, series *samples.Series, report samples.Report) error
}

// observeLoad adds the job's load to the input, if the autoscaler is to look at it.
// It reports false if that takes the resource's secrets, which a step that polls from memory has not read.
func (s *step) observeLoad(ctx context.Context, input *model.Input) (done bool) {
	spec, state := input.Spec, &input.State
	input.Observed.Load = nil
	if spec.Autoscaler == nil || s.Samples == nil || spec.Invalid != "" || spec.Paused || state.Phase != model.Running && state.Phase != model.DeployFailed || !state.Current.Started() {
		return true
	}
	missing := func(why string) bool {
		input.Observed.Load = &model.Load{Missing: why}
		return true
	}
	series, err := s.Samples.Series(ctx, s.Ref, spec.UID+" "+spec.Autoscaler.ResetNonce)
	if err != nil {
		s.log().Warn("the autoscaler has no samples", zap.Error(err))
		return missing("the samples in Redis cannot be read")
	}
	s.series = series
	job := input.Observed.Cluster(state.Current.Cluster).Flink.Job(state.Current.Job.ID)
	switch {
	case state.Current.Job.Mode == model.Batch:
		return missing("a batch job is not autoscaled")
	case job == nil || job.Status != model.JobRunning || job.Tasks.Running == 0 || job.Tasks.Running+job.Tasks.Finished < job.Tasks.Total:
		return missing("not all of the job's tasks are known to run")
	}
	if series.Follow(fmt.Sprint(job.ID, job.ChangedAt.UnixMilli(), job.Tasks), input.Now); series.Graph == nil {
		if s.Object == nil {
			return false
		}
		if err := s.observer.ReadGraph(ctx, series, job); err != nil {
			return missing(err.Error())
		}
	}
	settings := samples.Settings{Policy: spec.Autoscaler, Poll: spec.Timing.Poll, ScaleDownDelay: state.Autoscaler.ScaleDownDelay(spec.Autoscaler)}
	if series.Due(settings, input.Now) {
		if sample, err := s.observer.Sample(ctx, series, job.ID, input.Now); err != nil {
			series.Fail(err.Error(), input.Now)
		} else {
			series.Add(settings, sample)
		}
	}
	load := series.Evaluate(settings, input.Now)
	input.Observed.Load = load
	// A step by upgrade would otherwise meet a quota only after the job has stopped.
	busy := func(v model.VertexLoad) bool {
		return max(v.Utilization, v.Soon, v.Busy) > spec.Autoscaler.Utilization.Max
	}
	if s.Object != nil && slices.ContainsFunc(load.Vertices, busy) {
		load.MostTaskManagers = s.observer.Children.MostTaskManagers(ctx, state.Current.Cluster)
	}
	return true
}

// saveSamples stores what observeLoad has added, with the advice that came of it. A failure costs only that sample.
func (s *step) saveSamples(ctx context.Context, input model.Input, decision model.Decision) {
	if s.series == nil {
		return
	}
	report := samples.Report{At: input.Now, Load: *input.Observed.Load, Advice: model.Advice{Verdict: model.InProgress, Reason: decision.State.Reason}}
	if decision.Advice != nil {
		report.Advice = *decision.Advice
	}
	if point := s.series.Chart(input.Observed.Load, input.Now); point != nil {
		report.Chart = []samples.Point{*point}
	}
	if err := s.Samples.Save(ctx, s.Ref, s.series, report); err != nil {
		s.log().Warn("a sample was not stored", zap.Error(err))
	}
	s.series = nil
}
