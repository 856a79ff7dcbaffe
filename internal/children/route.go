package children

import (
	"context"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// Route points the stable Service of the cluster's colour, and its Ingress, at the cluster.
// What others have added to them, such as a type or TLS, stays.
func (s *Set) Route(ctx context.Context, c render.Cluster) error {
	if err := s.routeService(ctx, c); err != nil {
		return err
	}
	wanted := c.Ingress()
	if wanted == nil {
		return nil
	}
	seen := labelled(s.ingresses, render.RoleRoute, render.ColourLabel, string(c.Colour))
	if len(seen) == 0 {
		_, err := s.api.Ingresses.Create(ctx, wanted)
		return err
	}
	changed := seen[0].DeepCopy()
	changed.Labels, changed.Spec.Rules = labels.Merge(changed.Labels, wanted.Labels), wanted.Spec.Rules
	return kube.IgnoreOvertaken(s.api.Ingresses.Update(ctx, seen[0], changed))
}

func (s *Set) routeService(ctx context.Context, c render.Cluster) error {
	wanted := c.Route()
	seen := labelled(s.services, render.RoleRoute, render.ColourLabel, string(c.Colour))
	if len(seen) == 0 {
		_, err := s.api.Services.Create(ctx, wanted)
		return err
	}
	if len(of(seen, c.Cluster, render.RoleRoute)) > 0 {
		return nil
	}
	changed := seen[0].DeepCopy()
	changed.Labels = labels.Merge(changed.Labels, wanted.Labels)
	changed.Spec.Selector, changed.Spec.Ports = wanted.Spec.Selector, wanted.Spec.Ports
	return kube.IgnoreOvertaken(s.api.Services.Update(ctx, seen[0], changed))
}

// Unroute removes the stable Service of a colour, and its Ingress.
func (s *Set) Unroute(ctx context.Context, colour model.Colour) error {
	if err := remove(ctx, s.api.Ingresses, labelled(s.ingresses, render.RoleRoute, render.ColourLabel, string(colour))); err != nil {
		return err
	}
	return remove(ctx, s.api.Services, labelled(s.services, render.RoleRoute, render.ColourLabel, string(colour)))
}

func hostOf(ingress *networkingv1.Ingress) string {
	if len(ingress.Spec.Rules) == 0 {
		return ""
	}
	return ingress.Spec.Rules[0].Host
}
