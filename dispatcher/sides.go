package dispatcher

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/functions"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// observeSides looks at a pair's two children. One that the pair did not make is foreign.
func (s *step) observeSides(ctx context.Context, observed *model.Observed) error {
	if s.Dialects.For(s.spec.SideKind) == nil {
		return fmt.Errorf("the cluster lacks the CRD of kind %s", s.spec.SideKind)
	}
	for _, colour := range []model.Colour{model.Blue, model.Green} {
		child, err := s.neighbour(ctx, s.spec.SideKind, s.spec.SideManifest(model.Side{Colour: colour}, true).Name)
		if err != nil {
			return err
		}
		if s.children.IngressLeads("", colour) {
			observed.Routes = append(observed.Routes, model.ObservedRoute{Colour: colour})
		}
		switch {
		case child == nil:
		case s.state.Attempt == 0 || child.resource.Labels[render.UIDLabel] != string(s.resource.UID):
			observed.Foreign = append(observed.Foreign, child.ref.Kind+" "+child.ref.Name)
		default:
			s.members, observed.Sides = append(s.members, child), append(observed.Sides, child.asSide(colour))
		}
	}
	return nil
}

func (s *step) asSide(colour model.Colour) model.ObservedSide {
	r, state := s.resource, &s.state
	side := model.ObservedSide{
		Colour: colour, Attempt: render.IncarnationOf(r), UID: string(r.UID), Deleting: r.DeletionTimestamp != nil,
		Template: r.Annotations[render.TemplateAnnotation], Held: r.Annotations[render.HeldAnnotation] == "true",
		Token: r.Annotations[model.SavepointAnnotation], Restart: r.Annotations[model.RestartAnnotation],
		Request: state.Request, Ran: state.Ran,
		// Its status is stale until it has heard that the pause is over.
		Paused: s.spec.Intent.Paused || state.Paused,
	}
	for _, v := range state.Versions() {
		if job := v.Job; job != nil {
			side.Job = model.SideJob{ID: job.ID, Name: job.Name, Status: job.Status, Mode: job.Mode, StartedAt: job.StartedAt}
			if job.End != "" && !job.Status.Terminal() {
				side.Job.Status = model.JobFailed // It was lost, and so never seen to end.
			}
			side.HoldsState = job.Newest().Path != "" || job.LastSavepoint != ""
		}
	}
	if functions.Hears(s.spec.Intent, state) {
		side.Phase, side.Stall, side.Reason = state.Phase, state.Stall, state.Reason
		side.Ready = meta.IsStatusConditionTrue(state.Conditions(), model.ConditionReady)
	}
	return side
}

// editSide creates, changes or deletes a pair's child.
func (s *step) editSide(ctx context.Context, effect model.Effect) error {
	coloured := func(r *kube.Resource) bool { return r.Labels[render.ColourLabel] == string(effect.Side.Colour) }
	kind := s.Dialects.For(s.spec.SideKind).Kind()
	wanted := render.Side(s.resource, &s.spec, effect.Side, effect.Action == model.Park || effect.Side.UID == "")
	if len(s.state.Spent) > 0 {
		wanted.Annotations[render.SpentAnnotation] = strings.Join(s.state.Spent, " ")
	}
	for _, member := range s.members {
		if !coloured(member.resource) {
			continue
		}
		changed := *member.resource
		switch {
		case effect.Action == model.Dismiss && member.spec.Intent.Dismissed:
			return s.removeMember(ctx, coloured)
		case effect.Action == model.Dismiss:
			// The next step deletes it.
			changed.Annotations = labels.Merge(changed.Annotations, labels.Set{render.DismissedAnnotation: "true"})
		case effect.Action == model.Ask:
			changed.Annotations = labels.Merge(changed.Annotations, labels.Set{model.SavepointAnnotation: effect.ID})
		default:
			changed.Annotations, changed.Spec = labels.Merge(changed.Annotations, wanted.Annotations), wanted.Spec
		}
		return kube.IgnoreOvertaken(s.Kubernetes.Resources.Update(ctx, kind, member.resource, &changed))
	}
	if effect.Action == model.Dismiss {
		return nil
	}
	return s.Kubernetes.Resources.Create(ctx, kind, wanted)
}
