//go:build integration

package integration

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// answerPathChecks stands in for the pods that look whether a requested savepoint is in the storage.
func (s *scene) answerPathChecks() {
	var answering sync.WaitGroup
	s.Cleanup(answering.Wait)
	answering.Go(func() {
		wait.UntilWithContext(s.Context(), func(ctx context.Context) {
			if err := s.answerWaitingChecks(ctx); err != nil && ctx.Err() == nil {
				s.Log("a check will be answered again:", err)
			}
		}, 100*time.Millisecond)
	})
}

func (s *scene) answerWaitingChecks(ctx context.Context) error {
	pods, err := s.kubelet.api.List(ctx, metav1.ListOptions{LabelSelector: render.SearchLabel, FieldSelector: "status.phase=" + string(corev1.PodRunning)})
	if err != nil {
		return err
	}
	for _, pod := range pods.Items {
		const option = "sluice.search.check="
		args := pod.Spec.Containers[0].Args
		i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, option) })
		if i < 0 {
			continue
		}
		path, found := strings.TrimPrefix(args[i], option), ""
		if snapshot, there := s.kubelet.world.Storage().Lookup(path); there {
			found = fmt.Sprintf(`{"kind": %q, "path": %q, "number": %d, "modifiedMillis": %d}`, model.FromSavepoint, snapshot.Path, snapshot.ID, snapshot.Time.UnixMilli())
		}
		if err := s.kubelet.end(ctx, &pod, `{"format": 2, "found": [`+found+`]}`); err != nil {
			return err
		}
	}
	return nil
}

// end gives a pod its termination message.
func (k *kubelet) end(ctx context.Context, pod *corev1.Pod, message string) error {
	status := fmt.Appendf(nil, `{"status": {"phase": "Succeeded", "containerStatuses": [{"name": %q, "state": {"terminated": {"message": %q}}}]}}`,
		pod.Spec.Containers[0].Name, message)
	_, err := k.api.Patch(ctx, pod.Name, types.MergePatchType, status, metav1.PatchOptions{}, "status")
	return err
}
