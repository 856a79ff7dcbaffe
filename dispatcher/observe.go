package dispatcher

import (
	"context"
	"errors"
	"time"

	"github.com/sluice-operator/sluice/internal/children"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/store"
)

// observe fails if Kubernetes does not answer. That Flink does not is itself an observation.
func (s *step) observe(ctx context.Context, now time.Time) (observed model.Observed, err error) {
	if s.children, err = children.Read(ctx, s.Kubernetes, s.resource, &s.spec, s.state.Retired); err != nil {
		return observed, err
	}
	if s.children.Orphans {
		if err := s.sweep(ctx); err != nil {
			return observed, err
		}
	}
	if s.state.Attempt == 0 {
		observed.Foreign, err = s.children.Foreign(ctx)
	} else {
		observed = s.children.Observe(s.state.Retired, now)
	}
	if err == nil && s.state.Phase == model.Updating {
		observed.Recorded, err = s.recorded(ctx)
	}
	if err != nil {
		return observed, err
	}
	observed.Held = s.resource.Holds(s.dialect.Kind().Finalizer)

	s.jobManagers = map[int]jobManager{}
	for i := range observed.Clusters {
		s.observeFlink(ctx, &observed.Clusters[i], now)
	}
	return observed, s.redactObserved(ctx, &observed)
}

// redactObserved cleans the texts that come from a job's own code, which may quote its settings.
func (s *step) redactObserved(ctx context.Context, observed *model.Observed) error {
	var texts []*string
	note := func(text *string) {
		if *text != "" {
			texts = append(texts, text)
		}
	}
	for i := range observed.Searches {
		note(&observed.Searches[i].Problem)
	}
	for i := range observed.Clusters {
		cluster := &observed.Clusters[i]
		note(&cluster.Blocker)
		note(&cluster.Unreachable)
		if cluster.Flink == nil {
			continue
		}
		for _, job := range cluster.Flink.Jobs {
			for i := range job.Failures {
				note(&job.Failures[i].Cause)
			}
			if job.Savepoint != nil {
				note(&job.Savepoint.Failure)
			}
		}
	}
	if len(texts) == 0 {
		return nil
	}

	for _, v := range s.state.Versions() {
		if _, err := s.revision(ctx, v.Revision); err != nil && !errors.Is(err, store.ErrNoRevision) {
			return err
		}
	}
	for _, text := range texts {
		*text = s.redact(*text)
	}
	return nil
}
