package model

import "encoding/json"

// UnknownJobManager is the [Job.JobManager] of a job that Sluice did not launch.
const UnknownJobManager = "unknown"

// AdoptionCandidate describes what another operator has deployed for a resource that Sluice has yet to adopt.
type AdoptionCandidate struct {
	// Obstacle says why the resource cannot be adopted as it is. If it is set, only JobID counts, since that job may be running.
	Obstacle string `json:"obstacle,omitempty"`
	// Difference names what was edited in the manifest since the other operator's last deploy.
	Difference string `json:"difference,omitempty"`
	// Deployed is the spec that runs, if it differs and can be adopted in the manifest's place. It stays out of the history, as it may hold secrets.
	Deployed json.RawMessage `json:"-"`

	// Cluster is the cluster that runs the job, and is retired if it has no JobManager.
	// For a blue/green deployment it has the colour of the active child.
	Cluster Cluster `json:"cluster,omitzero"`
	JobID   string  `json:"jobID,omitempty"`
	// Autoscaled holds the sizes that the other operator's autoscaler has given the job, and Steps are that autoscaler's latest.
	Autoscaled Autoscaled    `json:"autoscaled,omitzero"`
	Steps      []ScalingStep `json:"steps,omitempty"`
	// From is the state that the job started from, if the other operator's status names it.
	From RestorePoint `json:"from,omitzero"`

	// End is set for a job that has ended, and that only the status still records.
	End EndReason `json:"end,omitempty"`
	// FinalState is the newest state of such a job, if that is certain.
	FinalState *RestorePoint `json:"left,omitempty"`
}
