package observe

import (
	"context"
	"errors"
	"slices"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/store"
)

// redactObserved removes secrets from the texts that come from a job's own code, which may quote its settings and its Secrets.
func (o *Observer) redactObserved(ctx context.Context, observed *model.Observed) error {
	// The job's code has no part in the other texts. They come with every start, which should not wait for Secrets to be read.
	var causes, others []*string
	note := func(text *string) { causes = append(causes, text) }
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
		others = append(others, &cluster.Eviction, &cluster.Unreachable)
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
	empty := func(text *string) bool { return *text == "" }
	if causes, others = slices.DeleteFunc(causes, empty), slices.DeleteFunc(others, empty); len(causes)+len(others) == 0 {
		return nil
	}

	for _, v := range o.State.Versions() {
		if _, err := o.Revision(ctx, v.Revision); err != nil && !errors.Is(err, store.ErrNoRevision) {
			return err
		}
	}
	if len(causes) > 0 {
		o.noteTaskManagerSecrets(ctx)
		o.RedactCauses(ctx, causes...)
	}
	for _, text := range others {
		*text = o.Redact(*text)
	}
	return nil
}
