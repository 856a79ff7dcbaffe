//go:build e2e

package e2e

import (
	"maps"
	"os/exec"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// here adds the flags that point a command at the site.
func (s *site) here(args ...string) []string {
	return append(args, "--kubeconfig", node.Kubeconfig(), "--namespace", s.namespace)
}

// sluice runs a command of the binary on the site, and returns all that it prints.
func (s *site) sluice(args ...string) (string, error) {
	output, err := exec.CommandContext(s.t.Context(), binary, s.here(args...)...).CombinedOutput()
	return string(output), err
}

func (r *resident) awaitStatus(what string, holds func(model.Status) bool) (state *model.State) {
	r.t.Helper()
	r.eventually(what, func() bool {
		var status model.Status
		found := r.read(&status) == nil && status.Sluice != nil && holds(status)
		state = status.Sluice
		return found
	})
	return state
}

// expectForecast checks that `sluice migrate --check` says so, and that it writes nothing.
func (r *resident) expectForecast(words string) {
	r.t.Helper()
	output, err := r.sluice("migrate", "--check")
	if refusal := strings.Contains(output, "would not be adopted"); (err != nil) != refusal {
		r.t.Errorf("the check ended with %v", err)
	}
	var status model.Status
	if must(r.t, r.read(&status)); !strings.Contains(output, words) || status.Sluice != nil {
		r.t.Fatalf("the check left the state %+v, and says, instead of %q:\n%s", status.Sluice, words, output)
	}
	r.t.Log(output)
}

// expectAdoption checks that the action has Sluice take the job over, with the same pods and without a gap.
func (r *resident) expectAdoption(jobID string, action func()) {
	r.t.Helper()
	pods := r.podIdentities()
	records := r.expect(0, exactly, func() {
		action()
		state := r.awaitStatus("it is adopted", func(s model.Status) bool {
			return meta.IsStatusConditionTrue(s.Conditions, model.ConditionReady) || s.Sluice.Stall != ""
		})
		if state.Current == nil || state.Current.Job.ID != jobID || !state.Current.Cluster.Adopted {
			r.t.Fatalf("job %s was not adopted: %s", jobID, state.Reason)
		}
		r.awaitRecords(jobID)
	})
	if now := r.podIdentities(); len(records.HandOvers()) > 0 || !maps.Equal(pods, now) {
		r.t.Fatalf("the job restarted %d times, and the pods %v became %v", len(records.HandOvers()), pods, now)
	}
}

// podIdentities has how often each pod's first container has restarted.
func (s *site) podIdentities() map[types.UID]int32 {
	restarts := map[types.UID]int32{}
	for _, pod := range s.pods("") {
		// A pod that has just been created has no status.
		if restarts[pod.UID] = 0; len(pod.Status.ContainerStatuses) > 0 {
			restarts[pod.UID] = pod.Status.ContainerStatuses[0].RestartCount
		}
	}
	return restarts
}

// expectSuccession checks that an edit continues the count exactly, and leaves nothing of the adopted cluster.
func (r *resident) expectSuccession(service string, upgrade func() (jobID string)) {
	r.t.Helper()
	old := r.podIdentities()
	var jobID string
	r.expect(1, exactly, func() { jobID = upgrade() })
	r.expectServes(service, jobID)
	r.awaitStatus("the old cluster is gone", func(s model.Status) bool { return len(s.Sluice.Retired) == 0 })
	r.awaitPods(render.IncarnationLabel+"=1", 0)
	for uid := range r.podIdentities() {
		if _, stayed := old[uid]; stayed {
			r.t.Errorf("pod %s is still there", uid)
		}
	}
	for _, object := range r.owned() {
		if object.GetLabels()[render.IncarnationLabel] == "1" || object.GetLabels()[render.ApplicationLabel] == "" && object.GetKind() != "ControllerRevision" {
			r.t.Errorf("%s %s is still there", object.GetKind(), object.GetName())
		}
	}
}
