package resource

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// A script in a ConfigMap is part of a revision. It is read whenever the resource is, and a stored revision has the script itself.

// ReadScript returns the script that a manifest of the namespace names.
func (r *Reader) ReadScript(ctx context.Context, namespace string, source model.ScriptSource) (*kube.Script, error) {
	config, err := r.Kubernetes.ConfigMaps.Get(ctx, namespace, source.ConfigMap)
	if apierrors.IsNotFound(err) {
		return &kube.Script{Problem: "names the ConfigMap " + source.ConfigMap + ", which does not exist"}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading the job's script: %w", err)
	}
	return ScriptIn(config, source.Key), nil
}

// ScriptIn returns the script under a key of a ConfigMap.
func ScriptIn(config *corev1.ConfigMap, key string) *kube.Script {
	if text, found := config.Data[key]; found {
		return &kube.Script{Text: text}
	}
	// That is where kubectl puts a file in another encoding.
	if _, found := config.BinaryData[key]; found {
		return &kube.Script{Problem: fmt.Sprintf("names the key %s, which the ConfigMap %s has among its binaryData: save the script as UTF-8", key, config.Name)}
	}
	return &kube.Script{Problem: fmt.Sprintf("names the key %s, which the ConfigMap %s does not have", key, config.Name)}
}

// Manifest returns the resource as its revision is stored.
func (r *Resource) Manifest() *kube.Resource {
	if r.Spec.Inlined == nil {
		return r.Object
	}
	return r.Object.WithSpec(r.Spec.Inlined())
}
