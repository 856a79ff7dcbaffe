package resource

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// longestRestoreRequest is far above the length of any real restore path.
const longestRestoreRequest = 2048

// readAnnotations adds the requests that every kind takes by annotation.
func readAnnotations(spec *model.Spec, annotations map[string]string) {
	intent := &spec.Intent
	intent.SavepointToken = fmt.Sprintf("%.253s", annotations[model.SavepointAnnotation])
	intent.Nonces.Token = fmt.Sprintf("%.253s", annotations[model.RestartAnnotation])
	intent.HandedOver = annotations[render.DeletedByParentAnnotation] != ""
	intent.IsChild, intent.KeptSuspended = annotations[render.TemplateAnnotation] != "", annotations[render.SuspendedChildAnnotation] == "true"
	if sizes := annotations[render.AutoscaledAnnotation]; intent.IsChild && sizes != "" {
		_ = json.Unmarshal([]byte(sizes), &intent.InheritedSizes) // Without them, the job starts at the manifest's size.
	}
	intent.UsedByParent = fmt.Sprintf("%.2048s", annotations[render.HandledRequestsAnnotation])
	intent.Paused, intent.AdoptAsIs = annotations[model.PauseAnnotation] == "true", annotations[model.AdoptAnnotation] == "true"

	ignore := func(why string) {
		spec.Warnings = append(spec.Warnings, model.Problem{Field: "the annotation " + model.RestoreAnnotation, Message: "is ignored, as " + why})
	}
	request := strings.TrimSpace(annotations[model.RestoreAnnotation])
	switch token, path, _ := strings.Cut(request, " "); {
	case request == "":
	case intent.Machine != model.ApplicationMachine && intent.Machine != model.BlueGreenMachine && (intent.Machine != model.SessionMachine || path != ""):
		ignore("the resource has no job")
	case strings.ContainsAny(token, "/:"):
		// A path that was mistaken for the token would request an empty start.
		ignore("it has to begin with a token that has no '/' or ':', and then a space")
	case len(request) > longestRestoreRequest || strings.ContainsFunc(request, unicode.IsControl):
		ignore(fmt.Sprintf("it has a control character, or more than %d bytes", longestRestoreRequest))
	default:
		intent.Nonces.RestoreRequest = request
	}
}
