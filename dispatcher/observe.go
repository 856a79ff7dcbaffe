package dispatcher

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/children"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/store"
)

// observe fails if Kubernetes does not answer. That Flink does not is itself an observation.
func (s *step) observe(ctx context.Context, now time.Time) (observed model.Observed, err error) {
	machine := s.state.Machine
	if s.state.Attempt == 0 {
		machine = s.spec.Intent.Machine
	}
	switch machine {
	case model.Snapshotter:
		err = s.observeSubject(ctx, &observed, now)
	case model.Switcher:
		if s.children, err = children.Read(ctx, s.Kubernetes, s.resource, &s.spec, nil); err == nil {
			err = s.observeSides(ctx, &observed)
		}
		if err == nil && s.state.Phase == model.Updating {
			observed.Recorded, err = s.recorded(ctx)
		}
	case model.Application, model.Session:
		if observed, err = s.observeClusters(ctx, now); err == nil {
			err = s.observeBookkeeping(ctx, &observed, now)
		}
	case model.Canary:
	}
	if err == nil {
		err = s.observeHeritage(ctx, &observed, now)
	}
	if err == nil && observed.Heritage == nil {
		err = s.observeLastState(ctx, &observed, now)
	}
	if err == nil {
		observed.Claims, err = s.observeClaims(ctx)
	}
	if err == nil {
		observed.Queued, err = s.observeQueue(ctx)
	}
	if err != nil {
		return observed, err
	}
	observed.Held = s.resource.Holds(s.dialect.Kind().Finalizer)
	return observed, s.redactObserved(ctx, &observed)
}

// observeClusters looks at the children, and asks the JobManagers that versions use.
func (s *step) observeClusters(ctx context.Context, now time.Time) (observed model.Observed, err error) {
	if s.children, err = children.Read(ctx, s.Kubernetes, s.resource, &s.spec, s.state.Clusters()); err != nil || s.state.Attempt == 0 {
		return observed, err
	}
	observed, s.jobManagers = s.children.Observe(s.state.Retired, now), map[int]jobManager{}
	for i := range observed.Clusters {
		seen, own := &observed.Clusters[i], s.children
		if users := s.usersOf(seen); len(users) > 0 {
			c := users[0].Cluster
			s.observeFlink(ctx, seen, users, own.JobManagers(c), func(ctx context.Context, process string) error {
				return own.CheckStillRuns(ctx, c, process)
			}, now)
		}
	}
	seats, err := s.observeSeats(ctx, now)
	observed.Clusters = append(observed.Clusters, seats...)
	return observed, err
}

func (s *step) usersOf(seen *model.ObservedCluster) []*model.Version {
	return slices.DeleteFunc(s.state.Versions(), func(v *model.Version) bool { return v.Cluster.Retired || !seen.Is(v.Cluster) })
}

// observeBookkeeping adds what a resource with clusters has beside them.
func (s *step) observeBookkeeping(ctx context.Context, observed *model.Observed, now time.Time) (err error) {
	if s.children.Orphans && !s.spec.Intent.Inherited {
		err = s.sweep(ctx)
	}
	switch {
	case err != nil:
	case s.state.Attempt == 0:
		observed.Foreign, err = s.children.Foreign(ctx)
	case s.state.Phase == model.Updating:
		observed.Recorded, err = s.recorded(ctx)
	case s.state.Draining || s.state.Phase == model.Deleting:
		observed.Guests, err = s.observeGuests(ctx, now)
		s.confirmGuests(ctx, observed)
	}
	if err == nil && s.state.Attempt > 0 {
		observed.Accessories, err = s.children.ObserveAccessories(ctx, s.state.Accessories)
	}
	if err == nil {
		observed.Snapshot = s.askAboutSnapshot(ctx, &s.state)
		observed.Snapshots, err = s.observeSnapshots(ctx)
	}
	return err
}

// redactObserved cleans the texts that come from a job's own code, which may quote its settings.
func (s *step) redactObserved(ctx context.Context, observed *model.Observed) error {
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
	for i := range observed.Clusters {
		cluster := &observed.Clusters[i]
		note(&cluster.Blocker)
		note(&cluster.Crash)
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
			if job.Sizes.Checkpoint != nil {
				note(&job.Sizes.Checkpoint.Failure)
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
