package requests

import (
	"context"

	"github.com/sluice-operator/sluice/dispatcher/resource"
	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// checkAllowed refuses a request that the resource cannot take in its present state.
func (s *submission) checkAllowed(ctx context.Context, kind kube.Kind, live *resource.Resource) error {
	if live == nil {
		return s.require(ctx, kind, verbCreate)
	}
	if err := s.require(ctx, kind, verbPatch); err != nil {
		return err
	}
	switch owner, owned := render.OwnerOf(live.Object); {
	case !s.Resources.Scope.Selects(live.Object):
		return refuse("the resource's labels put it outside what this Sluice operates")
	case live.Spec.Intent.Deleting:
		return refuse("the resource is being deleted")
	// The other operator may treat any annotation as an edit, and adoption ignores earlier restart and restore requests. Only a deploy or a restore can end a stall.
	case live.Spec.Intent.NeedsAdoption && (live.State.Stall == "" || s.Type != events.Deploy && s.Type != Restore):
		return refuse("the resource belongs to another operator, and has not been adopted yet: `sluice status` shows the progress")
	case live.State.Phase == model.DualRunning && s.Type != events.Savepoint && s.Data.Manifest == nil:
		return refuse("two versions are running, and Sluice acts on no other change until %s names one of them", live.Spec.Intent.Fields.TearDown)
	case owned && live.Spec.Intent.Machine != model.SnapshotMachine && s.Type != events.Savepoint:
		return refuse("the resource is owned by %s %s, which would undo the change: send the request to the owner", owner.Kind, owner.Name)
	default:
		return nil
	}
}

// check refuses a change that the engine would not act on as the request means it.
func (s *submission) check(ctx context.Context, live, preview *resource.Resource) error {
	intent := preview.Spec.Intent
	switch {
	case s.Type == events.Savepoint:
		return nil
	case intent.Invalid != "" && !s.operatorAccepts(live, intent.Invalid):
		return refuse("the manifest would be invalid: %s", preview.ConcealAll(ctx, intent.Invalid))
	case !s.Resources.Scope.Selects(preview.Object):
		return refuse("the resource's labels would put it outside what this Sluice operates")
	case s.Type == Restore && intent.Nonces.RestoreRequest == "":
		return refuse("the path has a control character, or is too long")
	case s.Type == events.Resume && intent.Suspend:
		return refuse("a setting of the resource or of its session cluster keeps it suspended")
	case s.Type == events.Rollback && (intent.Nonces != live.Spec.Intent.Nonces || intent.Restore.From != live.Spec.Intent.Restore.From):
		return refuse("the earlier manifest would change the state that the job starts from: deploy it as a manifest, if that is meant")
	default:
		return nil
	}
}

// operatorAccepts reports a problem that the manifest had before the request, and that only a command sees, for want of the fleet's defaults.
func (s *submission) operatorAccepts(live *resource.Resource, problem string) bool {
	return s.resolver != nil && live != nil && live.Spec.Intent.Invalid == problem && live.State.Describes(live.Spec.Intent) && live.State.Invalid == ""
}
