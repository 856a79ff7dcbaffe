package apache

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

var _ = []dialects.Adopter{Deployment{}, SessionJob{}, BlueGreen{}}

// lastStateMarker stands for HA data where the status would have a path.
const lastStateMarker = "KUBERNETES_OPERATOR_LAST_STATE"

// RecordsDeploy is for [dialects.NeedsAdoption]. Until the resource is adopted, such a status is the only record of the job.
func (status CommonStatus) RecordsDeploy() bool {
	return status.ReconciliationStatus.LastReconciledSpec != ""
}

// RecordsDeploy is for [dialects.NeedsAdoption].
func (status BlueGreenStatus) RecordsDeploy() bool {
	return cmp.Or(status.BlueGreenState, initializing) != initializing
}

// AdoptionCandidate implements [dialects.Adopter].
func (d Deployment) AdoptionCandidate(r *kube.Resource, _ dialects.ExistingChildren) model.AdoptionCandidate {
	return adoptionCandidate(d, r, d.Translate)
}

// AdoptionCandidate implements [dialects.Adopter].
func (d SessionJob) AdoptionCandidate(r *kube.Resource, existing dialects.ExistingChildren) model.AdoptionCandidate {
	return adoptionCandidate(d, r, func(r *kube.Resource) model.Spec { return d.TranslateOn(r, existing.SessionCluster) })
}

func adoptionCandidate(d dialects.Dialect, r *kube.Resource, withInherited func(*kube.Resource) model.Spec) model.AdoptionCandidate {
	status, intent := dialects.ReadStatus[CommonStatus](r.Status), d.Translate(r).Intent
	specs, job := status.ReconciliationStatus, status.JobStatus
	deployed := specs.LastReconciledSpec
	switch {
	case specs.State == LifecycleRolledBack:
		deployed = specs.LastStableSpec
	case specs.State != LifecycleDeployed:
		return model.AdoptionCandidate{JobID: job.JobID, Obstacle: "Apache's operator left it " + string(cmp.Or(specs.State, LifecycleUpgrading))}
	}
	spec, autoscaled := splitAutoscaled(withInherited, r, dialects.Member(json.RawMessage(deployed), "spec"))
	candidate := model.AdoptionCandidate{JobID: job.JobID, Autoscaled: autoscaled}
	dialects.CompareWithDeployed(&candidate, d, r, spec)
	if specs.State == LifecycleRolledBack || candidate.Deployed != nil && d.Translate(r.WithSpec(spec)).Intent.Vertices != intent.Vertices {
		// The difference is a spec that has failed, or it has the sizes of an autoscaler that is now off. Nobody has asked for that upgrade.
		candidate.Deployed = nil
	}
	if intent.Machine == model.SessionMachine {
		return candidate
	}

	state := model.SavepointAt(job.UpgradeSavepointPath)
	suspended := string(dialects.Member(spec, "job.state")) == string(dialects.Encode(Suspended))
	switch {
	case job.JobID == "":
		candidate.Obstacle = "its status names no job"
	case !suspended && job.State == model.JobFinished:
		candidate.End = model.EndFinished
	case !suspended:
	case !intent.Suspend:
		candidate.Obstacle = "its job is about to be resumed"
	case intent.Restore.Mode == model.UpgradeStateless, intent.Restore.Mode == model.UpgradeModeUnset:
		// Apache's operator has kept no state of it.
		candidate.End, candidate.FinalState = model.EndSuspended, &model.RestorePoint{}
	case !state.Exists() || state.Path == lastStateMarker:
		candidate.Obstacle = "it is suspended, and its state is known only to its HA data"
	default:
		candidate.End, candidate.FinalState = model.EndSuspended, &state
	}
	if candidate.End == model.EndFinished && state.Path != lastStateMarker {
		candidate.From = state
	}
	return candidate
}

// AdoptionCandidate implements [dialects.Adopter]. The child is adopted as a resource of its own.
func (d BlueGreen) AdoptionCandidate(r *kube.Resource, _ dialects.ExistingChildren) model.AdoptionCandidate {
	status := dialects.ReadStatus[BlueGreenStatus](r.Status)
	colour, active := strings.CutPrefix(status.BlueGreenState, "ACTIVE_")
	if !active {
		return model.AdoptionCandidate{Obstacle: "Apache's operator left it " + status.BlueGreenState}
	}
	candidate := model.AdoptionCandidate{Cluster: model.Cluster{Colour: model.Colour(strings.ToLower(colour))}}
	dialects.CompareWithDeployed(&candidate, d, r, dialects.Member(json.RawMessage(status.LastReconciledSpec), "spec"))
	return candidate
}

// BehaviourChanges implements [dialects.Adopter].
func (d Deployment) BehaviourChanges(r *kube.Resource, _ dialects.ExistingChildren) []model.Problem {
	return behaviourChanges(r, d.Translate(r).Intent)
}

// BehaviourChanges implements [dialects.Adopter].
func (d SessionJob) BehaviourChanges(r *kube.Resource, _ dialects.ExistingChildren) []model.Problem {
	return behaviourChanges(r, d.Translate(r).Intent)
}

// BehaviourChanges implements [dialects.Adopter]. Its child reports them.
func (BlueGreen) BehaviourChanges(*kube.Resource, dialects.ExistingChildren) []model.Problem {
	return nil
}

func behaviourChanges(r *kube.Resource, intent model.Intent) []model.Problem {
	var f dialects.Findings
	if intent.SessionCluster == "" && len(r.Defaults) == 0 {
		f.Warn("spec.flinkConfiguration", "does not get the defaults from the old operator's own configuration after the next upgrade; give Sluice that file with --defaults")
	}
	if intent.Machine == model.SessionMachine {
		f.Warn("spec", "an edit stops the cluster's jobs with savepoints first, and resumes them")
	}
	if intent.Restore.Mode == model.UpgradeByLastState {
		f.Warn("spec.job.upgradeMode", "is last-state, so an upgrade restores the last checkpoint by its path, and the job gets a new id")
	}
	return f.Warnings
}
