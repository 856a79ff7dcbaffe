package requests

import (
	"bytes"
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/dispatcher/resource"
	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/functions"
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/manifest"
	"github.com/sluice-operator/sluice/internal/model"
)

// change returns the resource as the request would leave it. live is nil only if the request's manifest creates the resource.
func (s *submission) change(ctx context.Context, live *resource.Resource) (*kube.Resource, error) {
	if s.Data.Manifest != nil {
		return s.replace(live)
	}
	changed, intent, state := *live.Object, live.Spec.Intent, &live.State
	editor := s.Resources.Dialects.For(changed.Kind)
	if intent.Machine == model.SnapshotMachine || intent.Machine == model.CanaryMachine {
		return nil, refuse("this %s runs nothing, and takes only a whole manifest", changed.Kind)
	}

	edit := dialects.Edit{Image: s.Data.Image, Jar: s.Data.Jar, Args: s.Data.Args, Parallelism: s.Data.Parallelism}
	switch s.Type {
	case events.Savepoint:
		if state.Machine == model.SessionMachine || hasNoJob(state) {
			return nil, refuse("the resource has no running job")
		}
		annotate(&changed, model.SavepointAnnotation, s.Key())
		return &changed, nil
	case events.Restart:
		if intent.Suspend {
			return nil, refuse("the resource is suspended: resume it instead")
		}
		annotate(&changed, model.RestartAnnotation, s.Key())
		return &changed, nil
	case Retry:
		// The write itself adds the annotation that retries a failed deploy.
		if !functions.GivenUp(intent, *state) {
			return nil, refuse("the last deploy has not failed, so there is nothing to try again: a restart redeploys the spec")
		}
		if state.Restore == nil && state.Declined != nil && state.Declined.RestoreRequested {
			return nil, refuse("the restore request for %s failed and was discarded: restore again, or restart to continue from the job's own state", model.RequestedState(state.Nonces.RestoreRequest))
		}
		return &changed, nil
	case Restore:
		if err := s.mayRestore(intent, state); err != nil {
			return nil, err
		}
		annotate(&changed, model.RestoreAnnotation, model.RestoreRequest(s.Key(), s.from))
		return &changed, nil
	case events.Rollback:
		return s.revert(ctx, live, editor)
	case events.Suspend, events.Resume:
		edit.Suspend = new(s.Type == events.Suspend)
		// A job that was suspended by a command has no field in its spec to reset, so it needs a restart.
		if s.Type == events.Resume && state.CommandSuspension != (model.CommandSuspension{}) {
			annotate(&changed, model.RestartAnnotation, s.Key())
		}
	}
	var err error
	if changed.Spec, err = editor.Edit(live.Object, edit); err != nil {
		return nil, refuse("%v", err)
	}
	return &changed, nil
}

func (s *submission) mayRestore(intent model.Intent, state *model.State) error {
	switch {
	case state.Phase == "":
		return refuse("Sluice has not observed the resource yet, and ignores a restore request that was made before then: start Sluice first")
	case intent.Machine == model.SessionMachine && state.Attempt > 0:
		return refuse("a session cluster has no job of its own")
	case intent.Machine == model.SessionMachine && s.from != "":
		return refuse("a session cluster has no job of its own: --empty recreates the cluster")
	// The operator refuses more than can be known here. For a suspended job, other state may be the remedy.
	case state.Invalid != "" && state.Describes(intent) && state.Phase != model.Suspended:
		return refuse("the spec has to be corrected first: %s", state.Invalid)
	default:
		return nil
	}
}

// replace takes the spec of the request's manifest, and adds its labels and annotations. It ignores the rest of the manifest.
func (s *submission) replace(live *resource.Resource) (*kube.Resource, error) {
	objects, err := manifest.Read(bytes.NewReader(s.Data.Manifest))
	if err != nil || len(objects) != 1 || objects[0].Err != nil || objects[0].Kind != s.Data.Kind {
		return nil, refuse("data.manifest is not one resource")
	}
	checked := objects[0].Check(manifest.Rules{Dialects: s.Resources.Dialects})
	if checked == nil {
		return nil, refuse("the apiVersion of a %s is %s", s.Data.Kind, s.Resources.Dialects.For(s.Data.Kind).Kind().GroupVersion())
	}
	// Problems in the spec may quote a secret, so they are left to a later check, which redacts them.
	for _, problem := range checked.Problems {
		if !strings.HasPrefix(problem.Field, "spec") {
			return nil, refuse("the manifest is invalid: %s", problem)
		}
	}

	// Nobody reads a warning in a pipeline, and a misspelt restore path would be an empty start.
	if i := slices.IndexFunc(checked.Warnings, func(w model.Problem) bool { return w.Message == dialects.UnknownField }); i >= 0 {
		return nil, refuse("the manifest has the unknown field %s", checked.Warnings[i].Field)
	}

	sent := checked.Resource
	changed := kube.Resource{TypeMeta: sent.TypeMeta, ObjectMeta: metav1.ObjectMeta{Namespace: s.Data.Namespace, Name: s.Data.Name}}
	if live != nil {
		changed = *live.Object
	}
	changed.Spec = sent.Spec
	changed.Labels, changed.Annotations = labels.Merge(changed.Labels, sent.Labels), labels.Merge(changed.Annotations, dialects.OwnAnnotations(sent.Annotations))
	return &changed, nil
}
