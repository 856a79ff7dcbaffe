package observe

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/sluice-operator/sluice/dispatcher/resource"
	"github.com/sluice-operator/sluice/functions"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// observeChildren observes the two children of a blue/green deployment. A child that Sluice did not create for it is unmanaged.
func (o *Observer) observeChildren(ctx context.Context, observed *model.Observed) error {
	if o.Dialects.For(o.Spec.ChildKind) == nil {
		return fmt.Errorf("the cluster lacks the CRD of kind %s", o.Spec.ChildKind)
	}
	for _, colour := range []model.Colour{model.Blue, model.Green} {
		child, err := o.Related(ctx, o.Spec.ChildKind, o.Spec.ChildManifest(model.Child{Colour: colour}, true).Name)
		if err != nil {
			return err
		}
		if o.Children.IngressPointsAt("", colour) {
			observed.StableServices = append(observed.StableServices, model.ObservedStableService{Colour: colour})
		}
		switch {
		case child == nil:
		case o.State.Attempt == 0 || child.Object.Labels[render.UIDLabel] != string(o.Object.UID):
			observed.Unmanaged = append(observed.Unmanaged, child.Ref.Kind+" "+child.Ref.Name)
			observed.UnmanagedChildStays = observed.UnmanagedChildStays || child.Object.DeletionTimestamp == nil
		default:
			o.Members, observed.Children = append(o.Members, child), append(observed.Children, asChild(child, colour))
		}
	}
	return nil
}

func asChild(child *resource.Resource, colour model.Colour) model.ObservedChild {
	r, state := child.Object, &child.State
	status := model.ObservedChild{
		Colour: colour, Attempt: render.IncarnationOf(r), UID: string(r.UID), Deleting: r.DeletionTimestamp != nil,
		Template: r.Annotations[render.TemplateAnnotation], KeptSuspended: r.Annotations[render.SuspendedChildAnnotation] == "true",
		Token: r.Annotations[model.SavepointAnnotation], Restart: r.Annotations[model.RestartAnnotation],
		Request: state.Request, Ran: state.Ran, Health: state.Health.Diagnosis,
		// The child's status is stale until the child has observed that the pause is over.
		Paused: child.Spec.Intent.Paused || state.Paused,
	}
	if state.Current != nil {
		status.Sizes = model.InheritedSizes{Autoscaled: state.Current.Autoscaled, Names: state.Autoscaler.Names}
	}
	for _, v := range state.Versions() {
		if job := v.Job; job != nil {
			status.Job = model.ChildJob{ID: job.ID, Name: job.Name, Status: job.Status, Mode: job.Mode, Sinks: job.Sinks, StartedAt: job.StartedAt}
			if job.End != "" && !job.Status.Terminal() {
				status.Job.Status = model.JobFailed // The job was lost, so Flink never reported its end.
			}
			status.From = job.From
			status.HoldsState = job.Newest().Path != "" || job.LastSavepoint != ""
		}
	}
	if functions.HasObserved(child.Spec.Intent, state) {
		status.Phase, status.Stall, status.Reason = state.Phase, state.Stall, state.Reason
		status.Ready = meta.IsStatusConditionTrue(state.Conditions(), model.ConditionReady)
	}
	return status
}
