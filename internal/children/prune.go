package children

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/search"
)

// LogReader returns the whole log of a container.
type LogReader func(ctx context.Context, pod *corev1.Pod, container string) ([]byte, error)

// RunPrunePod runs one pod of `sluice prune` to its end, and deletes it. It waits, so it is no part of a step.
func RunPrunePod(ctx context.Context, api kube.API, logs LogReader, c render.Cluster, request search.Prune) (answer search.PruneAnswer, err error) {
	s := &Set{api: api, nameLabels: render.ApplicationLabels(c.Owner.Ref())}
	pod, secret := c.Prune(rand.Text(), request)
	if err := s.createStoragePod(ctx, c, pod, secret); err != nil {
		return answer, fmt.Errorf("creating a pod: %w", err)
	}
	defer func() { err = errors.Join(err, s.removeStoragePod(context.WithoutCancel(ctx), pod)) }()

	var blocker string
	err = wait.PollUntilContextCancel(ctx, time.Second/2, false, func(ctx context.Context) (bool, error) {
		pods, err := s.rereadStoragePod(ctx, pod)
		if err != nil || len(pods) == 0 {
			return false, cmp.Or(err, errors.New("it was deleted"))
		}
		blocker, _ = podBlocker(pods[0], time.Now())
		return FlinkContainer(pods[0]).State.Terminated != nil || kube.PodEnded(pods[0]), nil
	})
	if err != nil {
		return answer, fmt.Errorf("pod %s %s: %w", pod.Name, cmp.Or(blocker, "has not ended"), err)
	}
	log, err := logs(ctx, pod, pod.Annotations[render.ContainerAnnotation])
	if err != nil {
		return answer, fmt.Errorf("reading the log of pod %s: %w", pod.Name, err)
	}
	return search.ParsePrune(string(log))
}
