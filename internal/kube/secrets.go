package kube

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// SecretsOf names the Secrets that a pod's containers get as variables or files. A name may repeat.
func SecretsOf(pod *corev1.PodSpec) (names []string) {
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, variable := range container.Env {
			if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
				names = append(names, from.SecretKeyRef.Name)
			}
		}
		for _, from := range container.EnvFrom {
			if from.SecretRef != nil {
				names = append(names, from.SecretRef.Name)
			}
		}
	}
	for _, volume := range pod.Volumes {
		switch {
		case volume.Secret != nil:
			names = append(names, volume.Secret.SecretName)
		case volume.Projected != nil:
			for _, source := range volume.Projected.Sources {
				if source.Secret != nil {
					names = append(names, source.Secret.Name)
				}
			}
		}
	}
	return names
}
