package dispatcher

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/store"
)

// observeLastState looks at the record under the resource's name. One that has not begun learns what a predecessor has left.
func (s *step) observeLastState(ctx context.Context, observed *model.Observed, now time.Time) (err error) {
	if s.state.Attempt > 0 {
		if s.state.Machine != model.Application {
			return nil
		}
		if s.lastState, err = store.ReadLastState(ctx, s.Kubernetes.ConfigMaps, s.ref, now); err == nil && s.lastState.Record != nil {
			observed.LastState = model.ObservedLastState{Digest: s.lastState.Record.Digest(), UID: s.lastState.Record.UID}
		}
		return err
	}

	record, err := s.predecessor(ctx, now)
	if record == nil {
		return err
	}
	observed.LastState = model.ObservedLastState{Digest: record.Digest(), UID: record.UID, Record: record}
	if !record.Cluster.Borrowed() || len(record.Jobs) == 0 || s.spec.HostKind == "" {
		return nil
	}
	return s.observeOrphan(ctx, observed, record, now)
}

// predecessor returns the record of an earlier resource of this name, or nil. That of a pair is kept by the side that ran last.
func (s *step) predecessor(ctx context.Context, now time.Time) (latest *model.LastState, _ error) {
	var refs []model.Ref
	switch s.spec.Intent.Machine {
	case model.Application:
		refs = append(refs, s.ref)
	case model.Switcher:
		for _, colour := range []model.Colour{model.Blue, model.Green} {
			refs = append(refs, s.beside(s.spec.SideKind, s.spec.SideManifest(model.Side{Colour: colour}, true).Name).ref)
		}
	default:
	}
	for _, ref := range refs {
		stored, err := store.ReadLastState(ctx, s.Kubernetes.ConfigMaps, ref, now)
		if err != nil {
			return nil, err
		}
		if record := stored.Record; record != nil && (latest == nil || record.LastRun().After(latest.LastRun())) {
			latest = record
		}
	}
	return latest, nil
}

// observeOrphan looks for the job of a session job whose finalizer was removed by force. Silence is not absence.
func (s *step) observeOrphan(ctx context.Context, observed *model.Observed, record *model.LastState, now time.Time) error {
	s.jobManagers = map[int]jobManager{}
	for _, job := range record.Jobs {
		if !job.Live() {
			continue
		}
		// As one that is accounted for, it is only looked for in the listing, and on TaskManagers that do not answer.
		orphan := &model.Job{ID: job.ID, JobManager: job.JobManager, Audited: true, Orphans: true}
		seat, err := s.observeSeat(ctx, &model.Version{Cluster: record.Cluster, Job: orphan}, now)
		if err != nil {
			return err
		}
		listed := seat.Flink.Job(job.ID)
		mayRun := listed != nil && (!listed.Status.Terminal() || seat.Flink.Responsive != nil && seat.TaskManagers.Running > *seat.Flink.Responsive)
		if !seat.Host.Gone && (seat.Flink == nil || mayRun) {
			observed.Foreign = append(observed.Foreign, "job "+job.ID+" on session cluster "+record.Cluster.Seat.Host)
		}
	}
	return nil
}

// expireLastState is for a resource that is gone. The watcher wakes it again when its record expires.
func (s *step) expireLastState(ctx context.Context) (time.Duration, error) {
	stored, err := store.ReadLastState(ctx, s.Kubernetes.ConfigMaps, s.ref, s.now())
	if err != nil {
		return 0, err
	}
	// Read after the record was, a resource that is not there has not written it since.
	if err := s.read(ctx); !apierrors.IsNotFound(err) {
		return promptly, err
	}
	return 0, stored.Expire(ctx, s.now())
}

// Predecessor returns what an earlier resource of the name has left, if this one has not begun.
func (v *View) Predecessor(ctx context.Context) (*model.LastState, error) {
	if v.State.Attempt > 0 {
		return nil, nil
	}
	return v.step.predecessor(ctx, v.step.now())
}

// recordLastState goes by what the step has read. A resource's first step leaves it to the next.
func (s *step) recordLastState(ctx context.Context, record *model.LastState) error {
	if s.lastState == nil {
		return nil
	}
	return s.lastState.Write(ctx, s.resource, record)
}
