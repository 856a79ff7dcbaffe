package children

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/search"
)

// observeSearch goes by the container, since an injected sidecar keeps the pod running.
func observeSearch(pod *corev1.Pod, now time.Time) model.ObservedSearch {
	var seen model.ObservedSearch
	switch exit := flinkContainer(pod).State.Terminated; {
	case exit != nil:
		var err error
		if seen, err = search.Parse(exit.Message, func(path string) bool { return outlives(pod, path) }); err != nil {
			seen.Problem = fmt.Sprintf("%v (%s)", err, describeExit(exit))
		}
		seen.Done = true
	case ended(pod):
		seen.Done, seen.Problem = true, "the pod to search with did not run: "+pod.Status.Reason
	default:
		seen.Problem, _ = podBlocker(pod, now)
	}
	seen.ID = pod.Labels[render.SearchLabel]
	return seen
}
