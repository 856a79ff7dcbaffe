package dispatcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"go.uber.org/zap"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/artifact"
	"github.com/sluice-operator/sluice/internal/children"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/search"
	"github.com/sluice-operator/sluice/store"
)

// perform carries the effects out, and records how they went for the next step to judge.
func (s *step) perform(ctx context.Context, effects []model.Effect) error {
	var outcomes []model.Outcome
	for _, effect := range effects {
		var err error
		if slow(effect.Action) {
			// The call records its own outcome, once it has one.
			if err = s.startCall(ctx, effect); err == nil {
				continue
			}
		} else {
			err = s.apply(ctx, effect)
		}
		outcomes = append(outcomes, s.classify(effect, err))
	}
	return s.record(ctx, outcomes...)
}

func (s *step) apply(ctx context.Context, effect model.Effect) error {
	switch effect.Action {
	case model.Hold:
		return s.hold(ctx)
	case model.Release:
		return s.release(ctx)
	case model.Dismantle:
		return s.children.Dismantle(ctx, effect.Cluster)
	case model.Mark:
		return s.children.Mark(ctx)
	case model.Trim:
		return s.children.Trim(ctx, effect.Cluster)
	case model.Furnish:
		return s.children.Furnish(ctx)
	case model.Unfurnish:
		return s.children.Unfurnish(ctx)
	case model.Acknowledge:
		return s.acknowledge(ctx)
	case model.Unroute:
		return s.children.Unroute(ctx, effect.Cluster.Colour)
	case model.RecordLastState:
		return s.recordLastState(ctx, effect.LastState)
	case model.EndSearch:
		return s.children.EndSearch(ctx, effect.ID)
	case model.Cancel, model.TakeSavepoint, model.TakeCheckpoint, model.Rescale:
		return s.command(ctx, effect)
	case model.CheckMain:
		ctx, cancel := context.WithTimeout(ctx, flinkTimeout)
		defer cancel()
		return s.jobManagers[effect.Cluster.Incarnation].CheckSingleJob(ctx, effect.JobID)
	case model.Rank:
		return s.rank(ctx, effect)
	case model.Publish:
		return s.publish(ctx, effect.Snapshot)
	case model.Withdraw:
		return s.removeMember(ctx, func(r *kube.Resource) bool { return r.Name == effect.ID })
	case model.Assign, model.Ask, model.Park, model.Dismiss:
		return s.editSide(ctx, effect)
	case model.Lead:
		return s.children.RouteIngress(ctx, "", effect.Side.Colour)
	default:
		return s.build(ctx, effect)
	}
}

// build performs the effects that need a cluster's layout.
func (s *step) build(ctx context.Context, effect model.Effect) error {
	revision := effect.Cluster.Revision
	searches := effect.Action == model.Search || effect.Action == model.CheckState
	if searches {
		revision = effect.Revision
	}
	cluster, err := s.layout(ctx, effect.Cluster, revision)
	if searches && errors.Is(err, store.ErrNoRevision) {
		// The storage is most likely where the manifest has it now, and the job's last known checkpoint shows if it is not.
		cluster, err = s.layout(ctx, effect.Cluster, s.spec.Intent.Revision)
	}
	if err != nil {
		return err
	}
	switch effect.Action {
	case model.Provision:
		return s.children.Provision(ctx, cluster, effect.Revision, effect.TaskManagers)
	case model.Route:
		return s.children.Route(ctx, cluster)
	case model.Start:
		order := render.Order{JobID: effect.JobID, Path: effect.Path, AllowUnclaimed: effect.AllowUnclaimed}
		if cluster.Style.Submitter {
			return s.children.RunSubmitter(ctx, cluster, effect.ID, order)
		}
		return s.children.Start(ctx, cluster, effect.Process, order)
	case model.Entrust:
		return s.children.Entrust(ctx, cluster, effect.JobID)
	case model.Search:
		// The savepoint of an update may have gone to a folder that only the new manifest names.
		return s.children.Search(ctx, cluster, effect.ID, search.Request{
			JobID: effect.JobID, Folder: effect.Path, SavepointFolder: s.manifestFolder(effect.Cluster), NotBefore: effect.NotBefore, FindEnd: effect.FindEnd,
		})
	case model.CheckState:
		return s.children.Search(ctx, cluster, effect.ID, search.Request{Check: effect.Path})
	default:
		return fmt.Errorf("unknown action %s", effect.Action)
	}
}

func (s *step) command(ctx context.Context, effect model.Effect) error {
	spec, err := s.specOf(ctx, effect)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, flinkTimeout)
	defer cancel()
	jobManager := s.jobManagers[effect.Cluster.Incarnation]
	request := flinkclient.SavepointRequest{
		TriggerID: effect.ID, Directory: cmp.Or(effect.Path, spec.Program.SavepointFolder), Native: effect.Native, Drain: effect.Drain,
	}
	if effect.ManifestFolder {
		request.Directory = cmp.Or(s.manifestFolder(effect.Cluster), request.Directory)
	}
	if effect.Action == model.TakeSavepoint {
		if err := jobManager.checkFolder(ctx, request.Directory); err != nil {
			return err
		}
	}
	switch {
	case effect.Action == model.Cancel:
		err := jobManager.Cancel(ctx, effect.JobID)
		if errors.Is(err, flinkclient.ErrJobEnded) || errors.Is(err, flinkclient.ErrNotFound) {
			return nil
		}
		return err
	case effect.Action == model.Rescale:
		return jobManager.Rescale(ctx, effect.JobID, effect.Vertices.Map())
	case effect.Action == model.TakeCheckpoint:
		return jobManager.TriggerCheckpoint(ctx, effect.JobID, flinkclient.CheckpointRequest{TriggerID: effect.ID, Incremental: effect.Incremental})
	case effect.Stop:
		return jobManager.Stop(ctx, effect.JobID, request)
	default:
		return jobManager.TriggerSavepoint(ctx, effect.JobID, request)
	}
}

func (s *step) classify(effect model.Effect, err error) model.Outcome {
	outcome := model.Outcome{Key: effect.Key(), Action: effect.Action, At: s.now()}
	if err == nil {
		return outcome
	}
	text := err.Error()
	if reply, replied := errors.AsType[*flinkclient.Error](err); replied && errors.Is(err, flinkclient.ErrRefused) {
		text, outcome.InMain = reply.Cause, reply.InMain
	}
	outcome.Error = s.redact(text)
	outcome.Refused = errors.Is(err, flinkclient.ErrRefused) || apierrors.IsInvalid(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) ||
		errors.Is(err, store.ErrNoRevision) || errors.Is(err, children.ErrForeignHAData) || errors.Is(err, artifact.ErrRefused) || errors.Is(err, errFolderInPod)

	s.Metrics.effectErrors.WithLabelValues(s.ref.Kind, string(effect.Action)).Inc()
	s.log().Warn("action failed", zap.String("action", string(effect.Action)), zap.String("error", outcome.Error))
	return outcome
}

// record adds outcomes to the stored state, as it is now. One that is no longer wanted does no harm: the next step drops it.
func (s *step) record(ctx context.Context, outcomes ...model.Outcome) error {
	const tries = 5
	life := s.state
	for try := 1; ; try++ {
		state := s.state.Clone()
		news := slices.DeleteFunc(slices.Clone(outcomes), func(outcome model.Outcome) bool { return !state.Record(outcome) })
		if len(news) == 0 {
			return nil
		}
		err := s.write(ctx, state)
		if !apierrors.IsConflict(err) || try == tries {
			return kube.IgnoreOvertaken(err)
		}

		uid := s.resource.UID
		if err := s.read(ctx); err != nil || s.resource.UID != uid || !s.state.StartedAt.Equal(life.StartedAt) {
			return kube.IgnoreOvertaken(err)
		}
	}
}
