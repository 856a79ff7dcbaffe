package render

import (
	"path"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/runner"
)

// mountRunner gives a pod that runs main() the jar of a SQL or Python job. The jar is in the Secret, since a script may hold credentials.
func (c Cluster) mountRunner(b *secretBuilder, template *corev1.PodTemplateSpec) {
	if c.Layout.Runner == nil {
		return
	}
	const volume = "sluice-job"
	folder, file := path.Split(runner.Path)
	b.data[file] = c.Layout.Runner()
	template.Spec.Volumes = append(template.Spec.Volumes, corev1.Volume{Name: volume, VolumeSource: corev1.VolumeSource{
		Secret: &corev1.SecretVolumeSource{SecretName: b.name, Items: []corev1.KeyToPath{{Key: file, Path: file}}},
	}})
	flink := &template.Spec.Containers[0]
	flink.VolumeMounts = append(flink.VolumeMounts, corev1.VolumeMount{Name: volume, MountPath: path.Clean(folder), ReadOnly: true})
}
