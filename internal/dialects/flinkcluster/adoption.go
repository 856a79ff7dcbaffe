package flinkcluster

import (
	"cmp"
	"strings"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

var _ dialects.Adopter = Dialect{}

// RecordsDeploy is for [dialects.NeedsAdoption]. Nothing else may be left of a job that has ended: the originals have no finalizer.
func (status Status) RecordsDeploy() bool {
	return status.Components.Job != nil || cmp.Or(status.Revision, status.Revisions).CurrentRevision != ""
}

// AdoptionCandidate implements [dialects.Adopter].
func (d Dialect) AdoptionCandidate(r *kube.Resource, existing dialects.ExistingChildren) model.AdoptionCandidate {
	status := dialects.ReadStatus[Status](r.Status)
	revisions, job := cmp.Or(status.Revision, status.Revisions), status.Components.Job
	switch {
	case revisions.CurrentRevision != revisions.NextRevision:
		return model.AdoptionCandidate{Obstacle: "its update to " + revisions.NextRevision + " is under way"}
	case status.Control != nil && status.Control.State != Succeeded && status.Control.State != Failed:
		return model.AdoptionCandidate{Obstacle: "its control " + status.Control.Name + " is under way"}
	case status.Savepoint != nil && status.Savepoint.State == InProgress:
		return model.AdoptionCandidate{Obstacle: "a savepoint of its job is under way"}
	case (job == nil) != (d.read(r).Job == nil):
		return model.AdoptionCandidate{Obstacle: "its status and its spec disagree on whether it has a job"}
	}

	var candidate model.AdoptionCandidate
	if job != nil {
		candidate = job.adoptionCandidate(status.Savepoint)
	}
	candidate.Difference = "an unknown field, because the ControllerRevision of " + revisions.CurrentRevision + " is missing"
	for _, stored := range existing.Revisions {
		if strings.HasPrefix(revisions.CurrentRevision, stored.Name+"-") {
			// The record is a patch, and leaves a request to cancel out.
			fields := dialects.Members(dialects.Member(stored.Data.Raw, "spec"))
			delete(fields, "$patch")
			deployed := dialects.Encode(fields)
			if candidate.End != "" && d.read(r).Job.CancelRequested {
				deployed = dialects.With(deployed, "job.cancelRequested", true)
			}
			dialects.CompareWithDeployed(&candidate, d, r, deployed)
		}
	}
	return candidate
}

func (job *JobStatus) adoptionCandidate(last *SavepointStatus) model.AdoptionCandidate {
	candidate := model.AdoptionCandidate{JobID: job.ID, From: model.SavepointAt(job.FromSavepoint)}
	// Google's operator does not say which savepoint is final.
	final := job.FinalSavepoint || last != nil && last.JobID == job.ID && last.TriggerReason == ForCancel && last.State == Succeeded
	switch {
	case job.ID == "":
		candidate.Obstacle = "its status names no job"
	case final && job.SavepointLocation != "" && (job.State == JobCancelled || job.State == JobSucceeded):
		candidate.End, candidate.FinalState = model.EndSuspended, new(model.SavepointAt(job.SavepointLocation))
	case job.State == JobSucceeded:
		candidate.End = model.EndFinished
	case job.State != JobRunning && job.State != JobFailed && job.State != JobCancelled:
		candidate.Obstacle = "its job is " + string(job.State)
	}
	return candidate
}

// BehaviourChanges implements [dialects.Adopter].
func (d Dialect) BehaviourChanges(r *kube.Resource, _ dialects.ExistingChildren) []model.Problem {
	var f dialects.Findings
	job := d.read(r).Job
	if job == nil {
		f.Warn("spec", "an edit waits for the cluster's jobs to end, unless %s is false", dialects.AwaitJobsKey)
		return f.Warnings
	}
	if job.FromSavepoint != "" {
		f.Warn(fromSavepointField, "no longer rewinds the job on every update; only a new value does")
	}
	if job.RestartPolicy == FromSavepointOnFailure {
		f.Warn("spec.job.restartPolicy", "resumes from the newest checkpoint where there is one, and not from the last savepoint")
	}
	if job.skipsSavepoint() {
		f.Warn("spec.job.takeSavepointOnUpdate", "is false, so an update restores the job from the last checkpoint, and not from the last savepoint")
	}
	return f.Warnings
}
