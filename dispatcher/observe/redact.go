package observe

import (
	"context"
	"errors"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/store"
)

// redactObserved removes secrets from the texts that come from a job's own code, which may quote its settings.
func (o *Observer) redactObserved(ctx context.Context, observed *model.Observed) error {
	var texts []*string
	note := func(text *string) {
		if *text != "" {
			texts = append(texts, text)
		}
	}
	if observed.Snapshot != nil {
		note(&observed.Snapshot.Failure)
	}
	for i := range observed.Searches {
		note(&observed.Searches[i].Problem)
	}
	for i := range observed.Preflights {
		note(&observed.Preflights[i].Cause)
	}
	for i := range observed.Clusters {
		cluster := &observed.Clusters[i]
		note(&cluster.Blocker)
		note(&cluster.Crash)
		note(&cluster.Eviction)
		note(&cluster.Unreachable)
		if cluster.Submitter != nil {
			note(&cluster.Submitter.Problem)
		}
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
			if job.RequestedCheckpoint != nil {
				note(&job.RequestedCheckpoint.Failure)
			}
			if job.Sizes.Checkpoint != nil {
				note(&job.Sizes.Checkpoint.Failure)
			}
		}
	}
	if len(texts) == 0 {
		return nil
	}

	for _, v := range o.State.Versions() {
		if _, err := o.Revision(ctx, v.Revision); err != nil && !errors.Is(err, store.ErrNoRevision) {
			return err
		}
	}
	for _, text := range texts {
		*text = o.Redact(*text)
	}
	return nil
}
