package kube

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Mounts are the volumes in a container's file system.
type Mounts []mount

type mount struct {
	path   string
	shared bool
}

// MountsOf returns the mounts of a container. An empty name stands for any container.
func MountsOf(pod *corev1.PodSpec, container string) (mounts Mounts) {
	for _, candidate := range pod.Containers {
		if container != "" && candidate.Name != container {
			continue
		}
		for _, m := range candidate.VolumeMounts {
			mounts = append(mounts, mount{m.MountPath, slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool {
				return v.Name == m.Name && v.EmptyDir == nil && v.Ephemeral == nil
			})})
		}
	}
	return mounts
}

// OnSharedVolume reports whether a path is on a volume that other pods see too.
func (mounts Mounts) OnSharedVolume(path string) bool {
	var innermost mount
	for _, m := range mounts {
		if strings.HasPrefix(path+"/", strings.TrimSuffix(m.path, "/")+"/") && len(m.path) > len(innermost.path) {
			innermost = m
		}
	}
	return innermost.shared
}
