package dispatcher

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/children"
	"github.com/sluice-operator/sluice/internal/model"
)

// accountGrace is how long after a guest's job has ended its JobManager is kept for the final account of it.
const accountGrace = 30 * time.Second

// observeSeats looks at the places that a guest's versions have, and those where it has given up on a submission.
func (s *step) observeSeats(ctx context.Context, now time.Time) (all []model.ObservedCluster, err error) {
	seated := slices.DeleteFunc(s.state.Versions(), func(v *model.Version) bool { return !v.Cluster.Borrowed() })
	for _, forsaken := range s.state.Forsaken {
		i := slices.IndexFunc(seated, func(v *model.Version) bool { return v.Cluster.Incarnation == forsaken.Cluster.Incarnation })
		if standIn := (&model.Version{Cluster: forsaken.Cluster}); i < 0 {
			seated = append(seated, standIn)
		} else if seated[i].Cluster.Retired {
			seated[i] = standIn
		}
	}
	for _, v := range seated {
		seat, err := s.observeSeat(ctx, v, now)
		if err != nil {
			return nil, err
		}
		all = append(all, seat)
	}
	return all, nil
}

// observeSeat describes a guest's place on its session cluster, as if that were a cluster of its own.
func (s *step) observeSeat(ctx context.Context, v *model.Version, now time.Time) (model.ObservedCluster, error) {
	seat := v.Cluster.Seat
	host, err := s.neighbour(ctx, s.spec.HostKind, seat.Host)
	if err != nil {
		return model.ObservedCluster{}, err
	}
	offer := host.offer()
	if seat.UID == "" || v.Cluster.Retired {
		return model.ObservedCluster{ID: v.Cluster.ID, Incarnation: v.Cluster.Incarnation, Host: &offer}, nil
	}

	pods, err := children.ReadHost(ctx, s.Kubernetes, s.beside(s.spec.HostKind, seat.Host).ref, seat.UID)
	if err != nil {
		return model.ObservedCluster{}, err
	}
	seen := pods.Cluster(seat.Cluster(), now)
	seen.ID, seen.Incarnation, seen.Host = v.Cluster.ID, v.Cluster.Incarnation, &offer
	// The host was read first, so a cluster that it had given up by then gets no more pods.
	offer.Gone, offer.Draining = !host.serves(seat) && !seen.Running(), host.evicts(seat)
	offer.Deleting = host == nil || host.spec.Intent.Deleting && host.state.Draining

	s.observeFlink(ctx, &seen, []*model.Version{v}, pods.JobManagers(seat.Cluster()), func(ctx context.Context, process string) error {
		// The submission is on record by now. Either the host sees that, or this sees that the host is draining.
		fresh := s.beside(s.spec.HostKind, seat.Host)
		if err := fresh.read(ctx); err != nil {
			return err
		}
		if fresh.evicts(seat) {
			return errors.New("the session cluster takes no more jobs")
		}
		return pods.CheckStillRuns(ctx, seat.Cluster(), process)
	}, now)
	return seen, nil
}

// offer says whether a session cluster takes jobs. Like the two below, it takes a nil step for one that is not there.
func (s *step) offer() model.ObservedHost {
	switch {
	case s == nil:
		return model.ObservedHost{Closed: "does not exist"}
	case s.state.Machine != model.Session && s.state.Attempt > 0:
		return model.ObservedHost{Closed: "runs a job of its own, and takes no other"}
	case s.state.Draining:
		return model.ObservedHost{Closed: "is to be replaced or deleted"}
	case s.state.Generation != s.resource.Generation, s.state.Current == nil, s.state.Current.Cluster.Retired,
		!s.state.Phase.Settled() && s.state.Phase != model.Deleting, s.state.Current.Process == "" && !s.state.Current.Cluster.HighAvailability:
		return model.ObservedHost{Closed: "is not ready"}
	}
	current := s.state.Current
	return model.ObservedHost{Offer: s.seat(), HighAvailability: current.Cluster.HighAvailability, Archives: current.Cluster.Archives, Process: current.Process}
}

func (s *step) serves(seat model.Seat) bool {
	return s != nil && s.state.Current != nil && !s.state.Current.Cluster.Retired && s.seat() == seat
}

func (s *step) evicts(seat model.Seat) bool { return !s.serves(seat) || s.state.Draining }

func (s *step) seat() model.Seat {
	c := s.state.Current.Cluster
	return model.Seat{Host: s.ref.Name, UID: string(s.resource.UID), ID: c.ID, Incarnation: c.Incarnation}
}

// guests lists the resources that name this session cluster, or still have a place on it.
func (s *step) guests(ctx context.Context) ([]*step, error) {
	if s.state.Machine != model.Session {
		return nil, nil
	}
	// A manifest that has become an application's, which is refused, does not say.
	kind := s.spec.GuestKind
	if kind == "" && s.state.Current != nil {
		revision, err := s.revision(ctx, s.state.Current.Revision)
		if err != nil {
			return nil, err
		}
		kind = revision.spec.GuestKind
	}
	if kind == "" {
		return nil, nil
	}
	all, err := s.neighboursOf(ctx, kind, nil)
	return slices.DeleteFunc(all, func(guest *step) bool {
		return guest.spec.Intent.Host != s.ref.Name && guest.legacy().Cluster.Seat.Host != s.ref.Name &&
			!slices.ContainsFunc(guest.state.Versions(), func(v *model.Version) bool { return v.Cluster.Seat.Host == s.ref.Name })
	}), err
}

func (s *step) observeGuests(ctx context.Context, now time.Time) ([]model.ObservedGuest, error) {
	guests, err := s.guests(ctx)
	var all []model.ObservedGuest
	for _, guest := range guests {
		seen := model.ObservedGuest{Name: guest.ref.Name, Deleting: guest.spec.Intent.Deleting}
		for _, v := range guest.state.Versions() {
			if job := v.Job; job.Launched() && !v.Cluster.Retired && s.serves(v.Cluster.Seat) {
				unaccounted := job.End != "" && job.Left == nil && !job.Audited && now.Sub(job.EndedAt) < accountGrace
				seen.Jobs, seen.Busy = append(seen.Jobs, job.ID), seen.Busy || job.Live() && job.Seen() || unaccounted
				seen.Running = seen.Running || job.Live() && job.Seen() && job.CancelledAt.IsZero()
			}
		}
		for _, forsaken := range guest.state.Forsaken {
			seen.Jobs = append(seen.Jobs, forsaken.JobID)
		}
		if h := guest.legacy(); h.JobID != "" && h.End == "" {
			seen.Jobs, seen.Busy, seen.Running = append(seen.Jobs, h.JobID), true, true
			seen.Obstacle = "it is not adopted, so Sluice cannot stop its job. Take the edit back until it is, or delete its resource and remove the finalizer"
		}
		if guest.state.Stall == model.StallSavepointFailed {
			seen.Obstacle = guest.state.Reason
		}
		all = append(all, seen)
	}
	return all, err
}

// borrowedLayout is that of the session cluster as it is now, with the guest's settings in its tool.
func (s *step) borrowedLayout(ctx context.Context, c model.Cluster, program model.Program) (model.Layout, error) {
	host, err := s.neighbour(ctx, s.spec.HostKind, c.Seat.Host)
	if err != nil {
		return model.Layout{}, err
	}
	if closed := host.offer().Closed; closed != "" {
		return model.Layout{}, errors.New("the session cluster " + closed)
	}
	// The job may have run on an earlier cluster, which kept no archive.
	cluster := host.state.Current.Cluster
	cluster.Archives = c.Archives
	own, err := host.layout(ctx, cluster, cluster.Revision)
	if err != nil {
		return model.Layout{}, err
	}
	tool := &own.Layout.Tool
	tool.Settings = maps.Clone(tool.Settings)
	maps.Copy(tool.Settings, program.Settings)
	return own.Layout, nil
}
