// Package effects carries out what a decision asks for, on Kubernetes and on Flink.
package effects

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/sluice-operator/sluice/dispatcher/observe"
	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/artifact"
	"github.com/sluice-operator/sluice/internal/children"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/store"
)

// Performer acts on exactly the objects and JobManagers that its Observer has seen, so an effect that is performed late does no harm.
type Performer struct {
	*observe.Observer
	Jars Jars
	// Now gives the time of each outcome.
	Now func() time.Time
}

// Apply performs an effect that is not slow. See [IsSlow].
func (p *Performer) Apply(ctx context.Context, effect model.Effect) model.Outcome {
	if effect.Action != model.TakeSavepoint {
		return p.OutcomeOf(ctx, effect, p.apply(ctx, effect))
	}
	triggerID, err := p.takeSavepoint(ctx, effect)
	outcome := p.OutcomeOf(ctx, effect, err)
	outcome.TriggerID = triggerID
	return outcome
}

func (p *Performer) apply(ctx context.Context, effect model.Effect) error {
	switch effect.Action {
	case model.AddFinalizer:
		return p.addFinalizer(ctx)
	case model.RemoveFinalizer:
		return p.removeFinalizer(ctx)
	case model.DeleteCluster:
		return p.Children.DeleteCluster(ctx, effect.Cluster)
	case model.LabelAdoptedChildren:
		return p.Children.LabelAdopted(ctx)
	case model.DeleteTaskManagers:
		return p.Children.DeleteTaskManagers(ctx, effect.Cluster)
	case model.DeleteTaskManagerPod:
		return p.Children.DeleteTaskManagerPod(ctx, effect.Cluster, effect.ID)
	case model.ApplyAuxiliaryObjects:
		return p.Children.ApplyAuxiliaryObjects(ctx)
	case model.DeleteAuxiliaryObjects:
		return p.Children.DeleteAuxiliaryObjects(ctx)
	case model.RemoveCommandAnnotation:
		return p.removeCommandAnnotation(ctx)
	case model.DeleteService:
		return p.Children.DeleteStableService(ctx, effect.Cluster.Colour)
	case model.RecordLastState:
		return p.recordLastState(ctx, effect.LastState)
	case model.StartPreflightPod:
		return p.startPreflightPod(ctx, effect)
	case model.DeleteSearchPod:
		return p.Children.DeleteSearchPod(ctx, effect.ID)
	case model.Cancel, model.TakeCheckpoint, model.Rescale, model.CheckMain:
		return p.callFlink(ctx, effect)
	case model.SetPodDeletionCost:
		return p.setPodDeletionCost(ctx, effect)
	case model.CreateSnapshot:
		return p.createSnapshot(ctx, effect.Snapshot)
	case model.DeleteSnapshot:
		return p.deleteMember(ctx, func(r *kube.Resource) bool { return r.Name == effect.ID })
	case model.ApplyChild, model.RequestChildSavepoint, model.SuspendChild, model.DeleteChild:
		return p.editChild(ctx, effect)
	case model.SwitchIngress:
		return p.Children.SwitchIngress(ctx, "", effect.Child.Colour)
	default:
		return p.applyWithLayout(ctx, effect)
	}
}

// OutcomeOf turns the error of an effect into its outcome, and decides whether repeating the effect can help.
func (p *Performer) OutcomeOf(ctx context.Context, effect model.Effect, err error) model.Outcome {
	outcome := model.Outcome{Key: effect.Key(), Action: effect.Action, At: p.Now()}
	if err == nil {
		return outcome
	}
	outcome.Error = err.Error()
	if reply, replied := errors.AsType[*flinkclient.Error](err); replied {
		if errors.Is(err, flinkclient.ErrRefused) {
			outcome.Error, outcome.InMain = reply.Cause, reply.InMain
		}
		outcome.Error = p.RedactReply(ctx, effect.Cluster, outcome.Error)
	} else {
		outcome.Error = p.Redact(outcome.Error)
	}
	outcome.Refused = errors.Is(err, flinkclient.ErrRefused) || apierrors.IsInvalid(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) ||
		errors.Is(err, store.ErrNoRevision) || errors.Is(err, children.ErrUnmanagedHAData) || errors.Is(err, artifact.ErrRefused) || errors.Is(err, errFolderInPod)
	// A quota or a policy has refused the pod. The search and the preflight have retries of their own.
	outcome.Refused = outcome.Refused || (effect.Action == model.SearchStorage || effect.Action == model.StartPreflightPod) && apierrors.IsForbidden(err)
	return outcome
}
