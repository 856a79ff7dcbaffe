package children

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// Process is one run of a JobManager's container. A restart of the container makes a new process, with a new ID.
type Process struct {
	ID       string
	Pod      *corev1.Pod
	RESTPort int
	// mounts are kept apart, since a cached Pod has no spec.
	mounts kube.Mounts
}

// JobManagers returns the cluster's running JobManagers.
func (s *Set) JobManagers(c model.Cluster) []Process {
	var running []Process
	for _, pod := range of(s.pods, c, render.RoleJobManager) {
		flink := FlinkContainer(pod)
		port, err := strconv.Atoi(pod.Annotations[render.RESTPortAnnotation])
		if flink.State.Running != nil && pod.DeletionTimestamp == nil && !kube.PodEnded(pod) && pod.Status.PodIP != "" && err == nil {
			running = append(running, Process{ID: processID(pod), Pod: pod, RESTPort: port, mounts: flinkMounts(pod)})
		}
	}
	return running
}

// pendingJobManagers returns the cluster's JobManagers that are about to run for the first time.
func (s *Set) pendingJobManagers(c model.Cluster) (pending []Process) {
	for _, pod := range of(s.pods, c, render.RoleJobManager) {
		flink := FlinkContainer(pod)
		unused := flink.RestartCount == 0 && flink.State.Terminated == nil && flink.LastTerminationState.Terminated == nil
		if unused && (flink.State.Running == nil || pod.Status.PodIP == "") && pod.Spec.NodeName != "" && pod.DeletionTimestamp == nil && !kube.PodEnded(pod) {
			pending = append(pending, Process{ID: processID(pod), Pod: pod})
		}
	}
	return pending
}

// endedProcesses returns the pod's process if that has ended, and the one before it.
func endedProcesses(pod *corev1.Pod) (ids []string) {
	flink := FlinkContainer(pod)
	if flink.RestartCount > 0 {
		ids = append(ids, runID(pod, flink.RestartCount-1))
	}
	if flink.State.Terminated != nil {
		ids = append(ids, processID(pod))
	}
	return ids
}

func runID(pod *corev1.Pod, restarts int32) string { return fmt.Sprintf("%s/%d", pod.UID, restarts) }

func processID(pod *corev1.Pod) string { return runID(pod, FlinkContainer(pod).RestartCount) }

// CheckStillRuns lists the pods again, and fails unless the JobManager is still the same process.
func (s *Set) CheckStillRuns(ctx context.Context, c model.Cluster, process string) error {
	now := Set{api: s.api, owner: s.owner, nameLabels: s.nameLabels}
	if err := errors.Join(listOwn(ctx, &now, "pods", s.api.Pods, &now.pods), now.readAdoptedPods(ctx, s.workloads)); err != nil {
		return err
	}
	if !slices.ContainsFunc(now.JobManagers(c), func(p Process) bool { return p.ID == process }) {
		return errors.New("the JobManager has been replaced")
	}
	return nil
}
