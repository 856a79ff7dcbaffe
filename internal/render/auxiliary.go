package render

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

var auxiliaryKinds = map[string]schema.GroupVersionResource{
	model.DisruptionBudget: {Group: "policy", Version: "v1", Resource: "poddisruptionbudgets"},
	model.PodAutoscaler:    {Group: "autoscaling", Version: "v2", Resource: "horizontalpodautoscalers"},
	model.PodGroup:         {Group: "scheduling.volcano.sh", Version: "v1beta1", Resource: "podgroups"},
}

// AuxiliaryKind says where the API server has the auxiliary objects of a kind.
func AuxiliaryKind(name string) kube.Kind {
	served := auxiliaryKinds[name]
	return kube.Kind{GroupVersionKind: served.GroupVersion().WithKind(name), Plural: served.Resource}
}

// AuxiliaryObjects returns the objects that the manifest asks for beside its clusters, such as a PodDisruptionBudget.
func AuxiliaryObjects(owner *kube.Resource, spec *model.Spec) []*kube.Resource {
	if spec.AuxiliaryObjects == nil {
		return nil
	}
	var all []*kube.Resource
	for _, auxiliary := range spec.AuxiliaryObjects() {
		meta := Meta(owner, auxiliary.Name, RoleAuxiliary)
		meta.Labels = labels.Merge(auxiliary.Labels, meta.Labels)
		meta.Annotations[AppliedAnnotation] = model.Digest(16, string(auxiliary.Spec), labels.Set(auxiliary.Labels).String())
		all = append(all, &kube.Resource{
			TypeMeta:   metav1.TypeMeta{APIVersion: AuxiliaryKind(auxiliary.Kind).GroupVersion().String(), Kind: auxiliary.Kind},
			ObjectMeta: meta, Spec: auxiliary.Spec,
		})
	}
	return all
}
