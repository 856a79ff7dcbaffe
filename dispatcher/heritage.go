package dispatcher

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// observeHeritage looks at what another operator has left, as if that were Sluice's already.
func (s *step) observeHeritage(ctx context.Context, observed *model.Observed, now time.Time) error {
	if !s.spec.Intent.Inherited {
		return nil
	}
	heir, reads := s.dialect.(dialects.Heir)
	// A guest has no children by which its job would show, so that is looked for whatever else is wrong.
	guest := s.spec.Intent.Host != ""
	if observed.Heritage = (&model.Heritage{Obstacle: "its status cannot be read"}); !reads || s.spec.Intent.Invalid != "" && !guest {
		return nil
	}
	estate, err := s.children.ReadEstate(ctx)
	if err != nil {
		return err
	}
	s.remains = dialects.Remains{Deployments: estate.Deployments, Revisions: estate.Revisions}
	for _, ingress := range estate.Ingresses {
		s.remains.Ingresses = append(s.remains.Ingresses, ingress.Name)
	}
	h, intent := observed.Heritage, s.spec.Intent
	if *h = heir.Inherit(s.resource, s.remains); intent.NamedByID {
		h.Obstacle = "its manifest has " + dialects.RolloutKey + ": overlap, and no other operator makes such a cluster; add that key afterwards"
	}
	if h.Obstacle != "" && !guest {
		return nil
	}

	c := &h.Cluster
	c.ID, c.Incarnation = s.children.Life(cmp.Or(c.ID, intent.Revision))
	c.Revision, c.HighAvailability, c.Style, s.jobManagers = intent.Revision, intent.HighAvailability, intent.Style, map[int]jobManager{}
	heirloom := &model.Version{Job: &model.Job{ID: h.JobID, JobManager: model.UnknownJobManager}}
	switch {
	case intent.Machine == model.Switcher:
		s.children.InheritIngress(estate, "")
		err = s.inheritSides(ctx, observed)
	case guest:
		err = s.inheritSeat(ctx, observed, heirloom, now)
	default:
		c.Adopted = true
		if h.Obstacle, err = s.children.Inherit(ctx, estate, render.Cluster{Owner: s.resource, Cluster: *c, Layout: s.spec.Layout(*c)}); err == nil {
			s.inheritCluster(ctx, observed, heirloom, now)
		}
	}
	if observed.Unmarked = s.children.Unmarked(); err == nil {
		observed.Recorded, err = s.recorded(ctx)
	}
	return err
}

func (s *step) inheritCluster(ctx context.Context, observed *model.Observed, heirloom *model.Version, now time.Time) {
	c, seen := &observed.Heritage.Cluster, s.children.Observe(nil, now)
	observed.Clusters, observed.Routes, observed.Service, observed.Ingress = seen.Clusters, seen.Routes, seen.Service, seen.Ingress
	c.Retired = !observed.Cluster(*c).JobManager.Exists
	if heirloom.Cluster = *c; observed.Heritage.JobID == "" {
		heirloom.Job = nil
	}
	for i := range observed.Clusters {
		if observed.Clusters[i].Is(*c) {
			s.observeFlink(ctx, &observed.Clusters[i], []*model.Version{heirloom}, s.children.JobManagers(*c), nil, now)
		}
	}
	// What runs under its name and is not its own could be the job.
	if h := observed.Heritage; c.Retired && len(observed.Foreign) > 0 {
		h.Obstacle = cmp.Or(h.Obstacle, "it has no JobManager of its own, but there is "+strings.Join(observed.Foreign, ", "))
	}
}

func (s *step) inheritSeat(ctx context.Context, observed *model.Observed, heirloom *model.Version, now time.Time) error {
	// The job is where it was deployed, whatever the manifest names now.
	c := &observed.Heritage.Cluster
	c.Seat.Host = cmp.Or(c.Seat.Host, s.spec.Intent.Host)
	host, err := s.neighbour(ctx, s.spec.HostKind, c.Seat.Host)
	if err != nil {
		return err
	}
	offer := host.offer()
	// One that is being deleted has to see its job end, also on a cluster that takes no more.
	if s.spec.Intent.Deleting && host != nil && host.state.Current != nil && host.serves(host.seat()) {
		offer = model.ObservedHost{Offer: host.seat(), HighAvailability: host.state.Current.Cluster.HighAvailability}
	}
	if c.Retired = true; offer.Closed == "" && observed.Heritage.End == "" {
		c.Seat, c.HighAvailability, c.Retired = offer.Offer, offer.HighAvailability, false
	}
	heirloom.Cluster = *c
	seat, err := s.observeSeat(ctx, heirloom, now)
	observed.Clusters = []model.ObservedCluster{seat}
	h := observed.Heritage
	if job := seat.Flink.Job(h.JobID); host != nil && h.JobID != "" && h.End == "" && (seat.Flink == nil || job != nil && !job.Status.Terminal()) {
		observed.Foreign = append(observed.Foreign, "job "+h.JobID+" on session cluster "+c.Seat.Host)
	}
	return err
}

// legacy is what another operator has left of a guest, as far as its status tells.
func (s *step) legacy() model.Heritage {
	if heir, reads := s.dialect.(dialects.Heir); reads && s.spec.Intent.Inherited {
		return heir.Inherit(s.resource, dialects.Remains{})
	}
	return model.Heritage{}
}

// inheritSides takes the children that the pair owns for what it would have made of the present template.
func (s *step) inheritSides(ctx context.Context, observed *model.Observed) error {
	for _, colour := range []model.Colour{model.Blue, model.Green} {
		wanted := render.Side(s.resource, &s.spec, model.Side{Colour: colour, Attempt: 1}, false)
		child, err := s.neighbour(ctx, s.spec.SideKind, wanted.Name)
		if err != nil {
			return err
		}
		if child == nil || !slices.ContainsFunc(child.resource.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID == s.resource.UID }) {
			continue
		}
		if child.resource.Labels[render.UIDLabel] == "" || render.IncarnationOf(child.resource) != 1 {
			s.children.ClaimResource(child.dialect.Kind(), child.resource, wanted.ObjectMeta)
		}
		observed.Sides = append(observed.Sides, child.asSide(colour))
	}
	return nil
}
