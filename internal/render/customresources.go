package render

import (
	"encoding/json"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// SnapshotLabels returns the label of all snapshots of an application.
func SnapshotLabels(application model.Ref) labels.Set {
	return labels.Set{SubjectLabel: ApplicationLabels(application)[ApplicationLabel]}
}

// Snapshot returns the resource of an application's snapshot. Nothing owns it, so it outlives the application.
func Snapshot(application *kube.Resource, kind string, manifest model.Manifest) *kube.Resource {
	return &kube.Resource{
		TypeMeta: metav1.TypeMeta{APIVersion: application.APIVersion, Kind: kind},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: application.Namespace, Name: manifest.Name, Labels: labels.Merge(manifest.Labels, SnapshotLabels(application.Ref())),
		},
		Spec: manifest.Spec,
	}
}

// BlueGreenChild returns the child of a blue/green deployment. If suspended is set, it overrides the template.
func BlueGreenChild(parent *kube.Resource, spec *model.Spec, child model.Child, suspended bool) *kube.Resource {
	manifest := spec.ChildManifest(child, suspended)
	meta := Meta(parent, manifest.Name, RoleBlueGreenChild)
	meta.Labels = labels.Merge(manifest.Labels, meta.Labels)
	meta.Labels[ColourLabel], meta.Labels[IncarnationLabel] = string(child.Colour), strconv.Itoa(child.Attempt)
	meta.Annotations[TemplateAnnotation], meta.Annotations[SuspendedChildAnnotation] = spec.Intent.BlueGreen.Template, strconv.FormatBool(suspended)
	if child.Restart != "" {
		meta.Annotations[model.RestartAnnotation] = child.Restart
	}
	if child.Sizes.Vertices != "" {
		encoded, _ := json.Marshal(child.Sizes) // Strings and numbers always encode.
		meta.Annotations[AutoscaledAnnotation] = string(encoded)
	}
	return &kube.Resource{TypeMeta: metav1.TypeMeta{APIVersion: parent.APIVersion, Kind: spec.ChildKind}, ObjectMeta: meta, Spec: manifest.Spec}
}
