package children

import (
	"context"
	"regexp"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/search"
)

// occupied matches the scheduler's reasons for passing over a node that would suit a pod if other pods left it.
var occupied = regexp.MustCompile(`Insufficient |Too many pods|anti-affinity rules|topology spread constraints|free ports|max volume count|ReadWriteOncePod`)

func observePreflight(pod *corev1.Pod, now time.Time) model.ObservedPreflight {
	seen := model.ObservedPreflight{ID: pod.Labels[render.SearchLabel]}
	if seen.Verdict, seen.Cause = preflightVerdict(pod); seen.Verdict != "" {
		return seen
	}
	seen.Pending = FlinkContainer(pod).State.Running == nil
	if seen.Cause, seen.Broken = podBlocker(pod, now); seen.Cause != "" {
		seen.Cause, seen.NoRoom = "its pod "+seen.Cause, pod.Spec.NodeName == "" && occupied.MatchString(seen.Cause)
	}
	return seen
}

// preflightVerdict uses the state of the containers, since a sidecar keeps the pod running.
func preflightVerdict(pod *corev1.Pod) (model.PreflightVerdict, string) {
	flink := FlinkContainer(pod)
	if exit := flink.State.Terminated; exit != nil {
		if verdict, cause, answered := search.ParsePreflight(exit.Message); answered {
			return verdict, cause
		}
		if exit.Reason == "StartError" {
			return model.PreflightInDoubt, "its image cannot start: " + exit.Message
		}
		return model.PreflightInDoubt, "its " + describeEnd(flink.Name, exit)
	}
	if !kube.PodEnded(pod) {
		return "", ""
	}
	for _, init := range pod.Status.InitContainerStatuses {
		if exit := init.State.Terminated; exit != nil && exit.ExitCode != 0 {
			return model.PreflightErrored, "its init " + describeEnd(init.Name, exit)
		}
	}
	return model.PreflightInDoubt, "its pod did not run: " + pod.Status.Reason
}

// Preflight starts the pod that checks the revision whose layout the cluster has.
func (s *Set) Preflight(ctx context.Context, c render.Cluster, id string, request search.Preflight) error {
	wanted, secret := c.Preflight(id, request)
	return kube.IgnoreAlreadyExists(s.createStoragePod(ctx, c, wanted, secret))
}
