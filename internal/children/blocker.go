package children

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

const (
	// recentCrash is longer than the kubelet's longest pause between restarts, so that a crash loop is reported without gaps.
	recentCrash = 6 * time.Minute
	// singleCrash is how long the only crash of a container that is ready again is reported.
	singleCrash = time.Minute
	// slowCreation is how long a pod may be pending before the status mentions it.
	slowCreation = 20 * time.Second
	// slowReadiness is how long a running pod may fail its readiness probe before the status mentions it.
	slowReadiness = 2 * time.Minute
	// signalled is the lowest exit code of a process that a signal has ended.
	signalled = 129
	// killed is the exit code after SIGKILL. Any exception in the log is then an older one.
	killed = 137
	// terminated is the exit code after SIGTERM.
	terminated = 143
)

// exception matches the first line of each exception in the log of a Java program. The last match is the root cause.
var exception = regexp.MustCompile(`(?m)^(?:Caused by: |Exception in thread "\w+" )?((?:[a-z]\w*\.)+\w*(?:Exception|Error)\b\PC*)`)

// startError matches the complaints of a JVM or a shell that cannot start a program.
var startError = regexp.MustCompile(`(?m)^(?:Unrecognized (?:VM )?option|Invalid \w+ heap size|Conflicting collector|Multiple garbage collectors|Error: VM option|Error: Could not find or load main class|exec\b\PC*: ).*|^\S+: line \d+: \PC*: (?:command not found|No such file or directory|Permission denied)$`)

// rootCause returns the line of a log that says why its program has ended, or "".
func rootCause(log string) string {
	if thrown := exception.FindAllStringSubmatch(log, -1); len(thrown) > 0 {
		return thrown[len(thrown)-1][1]
	}
	return startError.FindString(log)
}

// blocker says what keeps a cluster's pods from running.
// The text stays the same for as long as the cause does, since each change is a status write. broken is set if the pod is a JobManager, and
// waiting is unlikely to help.
func (s *Set) blocker(c model.Cluster, now time.Time) (cause string, broken bool) {
	for _, role := range []string{render.RoleJobManager, render.RoleTaskManager} {
		for _, workload := range of(s.workloads, c, role) {
			if workload.failure != "" {
				return "no " + role + " pod can be created: " + workload.failure, role == render.RoleJobManager
			}
		}
		for _, pod := range of(s.pods, c, role) {
			if cause, lasting := podBlocker(pod, now); cause != "" && pod.DeletionTimestamp == nil && !kube.PodEnded(pod) {
				return "a " + role + " pod " + cause, lasting && role == render.RoleJobManager
			}
		}
	}
	return "", false
}

func creationFailure(workload *appsv1.Deployment) string {
	for _, condition := range workload.Status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			return withoutPodName(condition.Message)
		}
	}
	return ""
}

func podBlocker(pod *corev1.Pod, now time.Time) (cause string, lasting bool) {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			cause, _, _ := strings.Cut(condition.Message, " preemption:")
			return "cannot be scheduled: " + strings.TrimSuffix(cause, "."), false
		}
	}
	for _, container := range containersOf(pod) {
		if cause := containerBlocker(container, now); cause != "" {
			// A single crash is not a crash loop, and a volume may only be late.
			return cause, container.State.Waiting != nil && !isBeingCreated(container) || container.RestartCount > 1
		}
	}
	for _, condition := range pod.Status.Conditions {
		if pod.Status.Phase == corev1.PodRunning && condition.Type == corev1.PodReady && condition.Status == corev1.ConditionFalse && now.Sub(condition.LastTransitionTime.Time) > slowReadiness {
			return strings.TrimSuffix("is not ready: "+condition.Message, ": "), false
		}
	}
	if pod.Status.Phase == corev1.PodPending && now.Sub(pod.CreationTimestamp.Time) > slowCreation {
		return "is still being set up; its Events say whether for an image, a volume or the network", false
	}
	return "", false
}

func containerBlocker(container *corev1.ContainerStatus, now time.Time) string {
	if waiting := container.State.Waiting; waiting != nil {
		switch waiting.Reason {
		case "ErrImagePull", "ImagePullBackOff":
			return "cannot pull the image " + container.Image + " (ImagePullBackOff)"
		case "ErrImageNeverPull", "InvalidImageName":
			return "cannot pull the image " + container.Image + " (" + waiting.Reason + ")"
		case "CreateContainerConfigError", "CreateContainerError":
			return "cannot start: " + waiting.Message
		}
	}
	if isBeingCreated(container) && container.State.Waiting.Message != "" {
		return "cannot start: " + container.State.Waiting.Message
	}
	if waiting := container.State.Waiting; waiting != nil && waiting.Reason == "CrashLoopBackOff" {
		return cmp.Or(crash(container, now), "crashes: container "+container.Name+" keeps ending")
	}
	if exit := container.LastTerminationState.Terminated; container.Ready && container.RestartCount == 1 && exit != nil && now.Sub(exit.FinishedAt.Time) > singleCrash {
		return ""
	}
	return crash(container, now)
}

func crash(container *corev1.ContainerStatus, now time.Time) string {
	if exit := recentCrashOf(container, now); exit != nil {
		return "crashes: " + describeEnd(container.Name, exit)
	}
	return ""
}

func recentCrashOf(container *corev1.ContainerStatus, now time.Time) *corev1.ContainerStateTerminated {
	for _, exit := range []*corev1.ContainerStateTerminated{container.State.Terminated, container.LastTerminationState.Terminated} {
		if exit != nil && exit.ExitCode != 0 && now.Sub(exit.FinishedAt.Time) < recentCrash {
			return exit
		}
	}
	return nil
}

// QuoteStart comes before the words from a container's own log, which end the description of its crash.
const QuoteStart = ", after "

func describeEnd(container string, exit *corev1.ContainerStateTerminated) string {
	end := "container " + container + " ends with " + describeExit(exit)
	if cause := rootCause(exit.Message); cause != "" && exit.ExitCode != killed {
		end += QuoteStart + cause
	}
	return end
}

// eviction describes the latest eviction of one of the cluster's pods, if that was recent.
func (s *Set) eviction(c model.Cluster, now time.Time) (description string) {
	latest := now.Add(-recentCrash)
	for _, pod := range of(s.pods, c, render.RoleJobManager, render.RoleTaskManager) {
		for _, condition := range pod.Status.Conditions {
			if condition.Type == corev1.DisruptionTarget && condition.Status == corev1.ConditionTrue && condition.LastTransitionTime.After(latest) {
				latest = condition.LastTransitionTime.Time
				description = fmt.Sprintf("the %s pod %s was evicted: %s", pod.Labels[render.RoleLabel], pod.Name, cmp.Or(condition.Message, condition.Reason))
			}
		}
	}
	return description
}

func describeExit(exit *corev1.ContainerStateTerminated) string {
	if exit.Reason == "" || exit.Reason == "Error" || exit.Reason == "Completed" {
		return fmt.Sprintf("exit code %d", exit.ExitCode)
	}
	return fmt.Sprintf("exit code %d, %s", exit.ExitCode, exit.Reason)
}
