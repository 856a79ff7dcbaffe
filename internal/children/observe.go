package children

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// Observe describes the objects in the model's terms. The caller adds what Flink reports.
func (s *Set) Observe(retired []model.Cluster, now time.Time) model.Observed {
	observed := model.Observed{StableServices: s.stableServices(), Unlabelled: s.Unlabelled()}
	if s.spec.Intent.Inventory {
		observed.Service, observed.Ingress = s.endpoints()
	}
	for _, c := range s.clusters(retired) {
		observed.Clusters = append(observed.Clusters, s.Cluster(c, now))
	}
	for _, pod := range s.pods {
		switch role := pod.Labels[render.RoleLabel]; {
		case pod.DeletionTimestamp != nil:
		case role == render.RoleSearch:
			observed.Searches = append(observed.Searches, observeSearch(pod, now))
		case role == render.RolePreflight:
			observed.Preflights = append(observed.Preflights, observePreflight(pod, now))
		}
	}
	return observed
}

// Cluster describes what exists of one cluster.
func (s *Set) Cluster(c model.Cluster, now time.Time) model.ObservedCluster {
	configs := of(s.configs, c, render.RoleConfig)
	seen := model.ObservedCluster{
		ID: c.ID, Incarnation: c.Incarnation,
		JobManager: s.workload(c, render.RoleJobManager), TaskManagers: s.workload(c, render.RoleTaskManager),
		Service: len(of(s.services, c, render.RoleService)) > 0,
		HAData:  len(s.haData[c.Incarnation]) > 0, ConfigMaps: len(configs), Unconfigured: s.unconfigured(c), Submitter: s.submitter(c, now),
	}
	seen.Blocker, seen.Broken = s.blocker(c, now)
	seen.Eviction, seen.Requests = s.eviction(c, now), s.requests(c)
	for _, pod := range of(s.pods, c, render.RoleJobManager) {
		seen.EndedProcesses = append(seen.EndedProcesses, endedProcesses(pod)...)
		if cause := crash(new(FlinkContainer(pod)), now); cause != "" {
			exit := recentCrashOf(new(FlinkContainer(pod)), now)
			seen.Crash, seen.Killed = "a "+render.RoleJobManager+" pod "+cause, exit.ExitCode == terminated || exit.ExitCode == killed && exit.Reason != "OOMKilled"
		}
	}
	for _, config := range configs {
		seen.RecoverableJob = cmp.Or(seen.RecoverableJob, config.Annotations[render.JobAnnotation])
	}
	for _, process := range s.JobManagers(c) {
		seen.Processes = append(seen.Processes, process.ID)
	}
	for _, process := range s.pendingJobManagers(c) {
		seen.PendingProcesses = append(seen.PendingProcesses, process.ID)
	}
	return seen
}

// unconfigured reports whether a ConfigMap that the cluster's pods mount is missing.
func (s *Set) unconfigured(c model.Cluster) bool {
	return slices.ContainsFunc(of(s.workloads, c, render.RoleJobManager), func(w workload) bool {
		needed, _ := strconv.Atoi(w.GetAnnotations()[render.ConfigMapsAnnotation]) // A workload that needs none has no annotation.
		return len(of(s.configs, c, render.RoleConfig)) < needed
	})
}

// outsideClusters are the roles of the objects that have a cluster's labels, but are no part of it.
var outsideClusters = []string{render.RoleStableService, render.RoleSearch, render.RolePreflight, render.RolePrune}

// clusters lists the clusters of which any object exists.
func (s *Set) clusters(retired []model.Cluster) []model.Cluster {
	var all []model.Cluster
	add := func(c model.Cluster) {
		if !slices.Contains(all, c) {
			all = append(all, c)
		}
	}
	note := func(child metav1.Object) {
		if childLabels := child.GetLabels(); !slices.Contains(outsideClusters, childLabels[render.RoleLabel]) {
			add(model.Cluster{ID: childLabels[render.ClusterLabel], Incarnation: render.IncarnationOf(child)})
		}
	}
	for _, workload := range s.workloads {
		note(workload)
	}
	for _, submitter := range s.submitters {
		note(submitter)
	}
	for _, pod := range s.pods {
		if !kube.PodEnded(pod) {
			note(pod)
		}
	}
	for _, service := range s.services {
		note(service)
	}
	for _, config := range s.configs {
		note(config)
	}
	for _, c := range retired {
		if len(s.haData[c.Incarnation]) > 0 {
			add(model.Cluster{ID: c.ID, Incarnation: c.Incarnation})
		}
	}
	return all
}

func (s *Set) workload(c model.Cluster, role string) model.ObservedWorkload {
	var seen model.ObservedWorkload
	for _, workload := range of(s.workloads, c, role) {
		seen.Exists, seen.Terminating = true, workload.GetDeletionTimestamp() != nil
		seen.Revision, seen.Replicas, seen.Ready = workload.GetLabels()[render.RevisionLabel], workload.replicas, workload.ready
	}
	for _, pod := range of(s.pods, c, role) {
		if !kube.PodEnded(pod) {
			seen.Pods++
		}
		if running := FlinkContainer(pod).State.Running; !kube.PodEnded(pod) && running != nil {
			if seen.Running++; running.StartedAt.After(seen.NewestStart) {
				seen.NewestStart = running.StartedAt.UTC()
			}
		}
	}
	return seen
}

func (s *Set) requests(c model.Cluster) (sum model.Requests) {
	for _, pod := range slices.DeleteFunc(of(s.pods, c, render.RoleJobManager, render.RoleTaskManager), kube.PodEnded) {
		for _, container := range pod.Spec.Containers {
			sum.MilliCPU += container.Resources.Requests.Cpu().MilliValue()
			sum.MemoryBytes += container.Resources.Requests.Memory().Value()
		}
	}
	return sum
}

// FlinkContainer returns the zero value for a pod that has not started.
func FlinkContainer(pod *corev1.Pod) corev1.ContainerStatus {
	for _, container := range pod.Status.ContainerStatuses {
		if container.Name == pod.Annotations[render.ContainerAnnotation] {
			return container
		}
	}
	return corev1.ContainerStatus{}
}
