package children

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestS10APodHoldsTheFilesThatAreOnNoSharedVolume(t *testing.T) {
	jobManager := Process{mounts: flinkMounts(&corev1.Pod{Spec: corev1.PodSpec{
		Containers: []corev1.Container{{VolumeMounts: []corev1.VolumeMount{{Name: "scratch", MountPath: "/data/tmp"}, {Name: "claim", MountPath: "/data/"}}}},
		Volumes: []corev1.Volume{
			{Name: "claim", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{}}},
			{Name: "scratch", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
		},
	}})}
	for path, want := range map[string]bool{
		"": false, "s3://bucket/chk-1": false, "file:/data/chk-1": false, "file:///data/chk-1": false,
		"file:/data/tmp/chk-1": true, "file:/database/chk-1": true, "file:///tmp/chk-1": true,
	} {
		if got := jobManager.IsLocal(path); got != want {
			t.Errorf("%q: got %t", path, got)
		}
	}
}
