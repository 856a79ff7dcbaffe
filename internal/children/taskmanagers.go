package children

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// runsAt reports whether a TaskManager that has registered under this address or host name is the pod's.
func runsAt(pod *corev1.Pod, host string) bool {
	name, _, _ := strings.Cut(host, ".")
	return host == pod.Status.PodIP || name == pod.Name
}

// Unregistered returns the cluster's running TaskManagers that are not among the registered ones.
// It returns none if it cannot tell the pod of each registered one, as behind address translation.
func (s *Set) Unregistered(c model.Cluster, registered []flinkclient.TaskManager) (missing []model.ObservedTaskManager) {
	pods := of(s.pods, c, render.RoleTaskManager)
	for _, taskManager := range registered {
		before := len(pods)
		if pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return taskManager.ID == pod.Name || runsAt(pod, taskManager.Host) }); len(pods) == before {
			return nil
		}
	}
	for _, pod := range pods {
		if running := FlinkContainer(pod).State.Running; running != nil && pod.DeletionTimestamp == nil && !kube.PodEnded(pod) {
			missing = append(missing, model.ObservedTaskManager{Pod: pod.Name, Process: processID(pod), StartedAt: running.StartedAt.UTC()})
		}
	}
	return missing
}

// DeleteTaskManagerPod deletes the pod of a TaskManager, if that is still the same process.
func (s *Set) DeleteTaskManagerPod(ctx context.Context, c model.Cluster, process string) error {
	return remove(ctx, s.api.Pods, slices.DeleteFunc(of(s.pods, c, render.RoleTaskManager), func(pod *corev1.Pod) bool { return processID(pod) != process }))
}
