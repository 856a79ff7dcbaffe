package observe

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/store"
)

// redactObserved removes secrets from the texts that come from a job's own code, which may quote its settings and its Secrets.
func (o *Observer) redactObserved(ctx context.Context, observed *model.Observed, now time.Time) error {
	// The job's code has no part in the other texts. They come with every start, which should not wait for Secrets to be read.
	var others []*string
	for i := range observed.Clusters {
		others = append(others, &observed.Clusters[i].Eviction, &observed.Clusters[i].Unreachable)
	}
	causes := o.causesIn(observed, now)
	if others = slices.DeleteFunc(others, func(text *string) bool { return *text == "" }); len(causes)+len(others) == 0 {
		return nil
	}

	for _, v := range o.State.Versions() {
		if _, err := o.Revision(ctx, v.Revision); err != nil && !errors.Is(err, store.ErrNoRevision) {
			return err
		}
	}
	if len(causes) > 0 {
		o.noteTaskManagerSecrets(ctx)
		o.redactCauses(ctx, causes...)
	}
	for _, text := range others {
		*text = o.Redact(*text)
	}
	return nil
}

// causesIn lists the texts of an observation that a job's own code had a part in.
func (o *Observer) causesIn(observed *model.Observed, now time.Time) (causes []cause) {
	searchPod := func(id string) *podSecrets { return &podSecrets{uses: o.Children.SearchPodSecrets(id, now)} }
	for i, search := range observed.Searches {
		causes = append(causes, cause{text: &observed.Searches[i].Problem, from: searchPod(search.ID)})
	}
	for i, preflight := range observed.Preflights {
		causes = append(causes, cause{text: &observed.Preflights[i].Cause, from: searchPod(preflight.ID)})
	}
	if observed.Snapshot != nil {
		causes = append(causes, cause{text: &observed.Snapshot.Failure, from: o.secretsOf(o.snapshotCluster)})
	}
	for i := range observed.Clusters {
		cluster := &observed.Clusters[i]
		from := o.secretsOf(cluster.Incarnation)
		causes = append(causes, cause{text: &cluster.Blocker, from: from, ofPod: true}, cause{text: &cluster.Crash, from: from, ofPod: true})
		if cluster.Submitter != nil {
			causes = append(causes, cause{text: &cluster.Submitter.Problem, from: from, ofPod: true})
		}
		if cluster.Flink != nil {
			for _, failure := range failuresOf(cluster.Flink.Jobs) {
				causes = append(causes, cause{text: failure, from: from})
			}
		}
	}
	return slices.DeleteFunc(causes, func(c cause) bool { return *c.text == "" })
}

func failuresOf(jobs []model.ObservedJob) (failures []*string) {
	for _, job := range jobs {
		for i := range job.Failures {
			failures = append(failures, &job.Failures[i].Cause)
		}
		for _, snapshot := range []*model.ObservedSavepoint{job.Savepoint, job.RequestedCheckpoint, job.LastCheckpoint, job.Sizes.Checkpoint} {
			if snapshot != nil {
				failures = append(failures, &snapshot.Failure)
			}
		}
	}
	return failures
}
