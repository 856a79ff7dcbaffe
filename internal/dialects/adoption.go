package dialects

import (
	"cmp"
	"encoding/json"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// Adopter is a dialect that can read what its original operator has left. It is asked where [model.Intent.NeedsAdoption] is set.
type Adopter interface {
	// AdoptionCandidate reads what that operator runs. Of the cluster it fills in only the id and the colour, where they are part of the children's names.
	AdoptionCandidate(*kube.Resource, ExistingChildren) model.AdoptionCandidate
	// BehaviourChanges lists what Sluice does otherwise than that operator with this manifest.
	BehaviourChanges(*kube.Resource, ExistingChildren) []model.Problem
}

// AutoscalerAdopter is an [Adopter] whose original operator has an autoscaler, which keeps its history in a ConfigMap.
type AutoscalerAdopter interface {
	AutoscalerConfigMap(*kube.Resource) string
	// ScalingSteps reads the data of that ConfigMap, and returns the oldest step first.
	ScalingSteps(data map[string]string) []model.ScalingStep
}

// ExistingChildren are the children from which a dialect can tell what another operator deployed.
type ExistingChildren struct {
	Deployments []*appsv1.Deployment
	Revisions   []*appsv1.ControllerRevision
	// Ingresses has only the names of the Ingresses.
	Ingresses []string
	// SessionCluster is the resource that a session job inherits from, if that exists.
	SessionCluster *kube.Resource
}

// NeedsAdoption reports a resource whose status records a deploy that Sluice did not make.
func NeedsAdoption[Status interface{ RecordsDeploy() bool }](r *kube.Resource) bool {
	own := ReadStatus[struct{ Sluice struct{ Attempt int } }](r.Status)
	return own.Sluice.Attempt == 0 && ReadStatus[Status](r.Status).RecordsDeploy()
}

// UnsafePendingEdit is an obstacle that sluice/adopt-as-is cannot override, because Sluice would misjudge a lost JobManager.
const UnsafePendingEdit = "a pending edit changes its high availability, or how its job is launched"

// CompareWithDeployed notes in an adoption candidate how a resource differs from the spec that was deployed.
func CompareWithDeployed(candidate *model.AdoptionCandidate, d Dialect, r *kube.Resource, deployed json.RawMessage) {
	now, before := d.Translate(r).Intent, d.Translate(r.WithSpec(deployed)).Intent
	if candidate.Cluster.Session.Name = before.SessionCluster; now.HighAvailability != before.HighAvailability || now.Launch != before.Launch || now.Native != before.Native || now.SessionCluster != before.SessionCluster {
		candidate.Obstacle = cmp.Or(candidate.Obstacle, UnsafePendingEdit)
	}
	if candidate.Difference = difference(d, r, deployed); candidate.Difference != "" && before.Invalid == "" && before.Machine == now.Machine {
		candidate.Deployed = deployed
	}
}

// difference names a field by which a resource asks for another job than it would with an earlier spec, if there is one.
func difference(d Dialect, r *kube.Resource, deployed json.RawMessage) string {
	then := r.WithSpec(deployed)
	revision := d.Translate(r).Intent
	differs := func() bool {
		other := d.Translate(then).Intent
		return other.Revision != revision.Revision || other.Suspend != revision.Suspend ||
			model.IsNewNonce(revision.Nonces.Restart, other.Nonces.Restart) || model.IsNewNonce(revision.Nonces.Redeploy, other.Nonces.Redeploy)
	}
	if !differs() {
		return ""
	}
	// Field after field is brought up to date, and the one that ends the difference is a part of it.
	now, before := Members(r.Spec), Members(deployed)
	for _, field := range sets.List(sets.KeySet(now).Union(sets.KeySet(before))) {
		if then.Spec = replace(then.Spec, []string{field}, now[field]); !differs() {
			return "spec" + Step(field)
		}
	}
	return "spec"
}
