package requests

import (
	"context"
	"errors"
	"slices"

	"github.com/sluice-operator/sluice/dispatcher"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/store"
)

// aligner makes up for the operator's flags, which are part of a revision, and which a command does not know.
// Two manifests that have one digest here have one there too, so a stored revision tells what the operator calls it.
type aligner struct {
	engine *dispatcher.Dispatcher
	// stored holds the intents of revisions as they are read here.
	stored map[storedRevision]model.Intent
	// These are of the last alignment: the revision as it was read here and as it was named, and why a stored one could not be compared with it.
	digest, name string
	obstacle     error
}

type storedRevision struct{ uid, name string }

// align gives the view's intent the operator's digests, as far as the state or the others name them. A nil aligner is the operator's own.
func (a *aligner) align(ctx context.Context, view *dispatcher.View, others ...string) {
	if a == nil {
		return
	}
	a.digest, a.obstacle = view.Spec.Intent.Revision, view.OverlookMetadata(ctx)
	a.name = view.Spec.Intent.Revision
	intent, names := &view.Spec.Intent, append(revisionsIn(&view.State), others...)
	if slices.Contains(names, intent.Revision) {
		return
	}
	if v := view.State.Current; v != nil {
		if running, known := a.load(ctx, view, v.Revision); known {
			if intent.Shape == running.Shape {
				intent.Shape = v.Shape
			}
			if intent.Outline != "" && intent.Outline == running.Outline && v.Outline != "" {
				intent.Outline = v.Outline
			}
		}
	}
	for _, name := range names {
		if then, known := a.load(ctx, view, name); known && then.Revision == intent.Revision {
			intent.Revision, a.name = name, name
			return
		}
	}
}

// revisionsIn begins with the one that was asked for last.
func revisionsIn(state *model.State) (names []string) {
	if state.Target != nil {
		names = append(names, state.Target.Revision)
	}
	if state.Declined != nil {
		names = append(names, state.Declined.Revision)
	}
	if state.Current != nil {
		names = append(names, state.Current.Revision)
	}
	for _, side := range state.Pair.Sides() {
		names = append(names, side.Revision)
	}
	return append(names, state.Previous)
}

func (a *aligner) load(ctx context.Context, view *dispatcher.View, name string) (intent model.Intent, known bool) {
	key := storedRevision{string(view.Resource.UID), name}
	if intent, known = a.stored[key]; known || name == "" {
		return intent, known
	}
	manifest, err := store.Revisions{Objects: a.engine.Kubernetes.Revisions}.Load(ctx, view.Resource, name)
	var then *dispatcher.View
	if err == nil {
		then, err = a.engine.Preview(ctx, manifest)
	}
	if err != nil {
		if !errors.Is(err, store.ErrNoRevision) {
			a.obstacle = err
		}
		return intent, false
	}
	a.stored[key] = then.Spec.Intent
	return then.Spec.Intent, true
}
