package adopt

import (
	"cmp"

	"github.com/sluice-operator/sluice/functions/internal/autoscale"
	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/jobs"
	"github.com/sluice-operator/sluice/internal/model"
)

// adopt takes over another operator's job or cluster, without changing anything that runs.
func adopt(c *engine.Context, candidate *model.AdoptionCandidate) engine.Result {
	if pending := Examine(c, candidate); pending != nil {
		return *pending
	}
	// Sluice's first status write left one of the other operator's fields empty.
	// If that operator still runs, it fills the field in and so drops Sluice's state.
	if !c.WaitOut(c.State.Since, c.Spec().Timing.Quiet) {
		waiting := engine.Wait("the resource is adopted once no other operator has written its status for %s", c.Spec().Timing.Quiet)
		waiting.Poll = engine.PollRarely
		return *waiting
	}
	switch {
	case !c.Observed.RevisionStored || !c.Observed.HasFinalizer && c.Spec().Machine != model.BlueGreenMachine && !c.Spec().Deleting:
		c.Do(model.Effect{Action: model.AddFinalizer})
		return *engine.Wait("recording revision %s", c.Spec().Revision)
	case c.Observed.Unlabelled:
		c.Do(model.Effect{Action: model.LabelAdoptedChildren})
		return *engine.Wait("labelling the adopted children")
	}

	s := c.State
	// The adopted job will already have used any restore path in the manifest.
	s.Attempt, s.Ran, s.Restore, s.Predecessor = candidate.Cluster.Incarnation, s.Machine != model.SessionMachine, nil, nil
	s.Used = s.Used.With(model.FromRedeploy, c.Spec().Nonces.Redeploy)
	if s.Machine == model.BlueGreenMachine {
		s.BlueGreen.Active = &model.Child{
			Colour: candidate.Cluster.Colour, Attempt: s.Attempt, Revision: c.Spec().Revision, Nonces: c.Spec().Nonces, UID: c.Observed.Children[0].UID, Ran: true, Since: c.Now,
		}
		return adopted("the %s child is adopted", candidate.Cluster.Colour)
	}
	s.Current = inspect.NewVersion(c)
	v := s.Current
	v.Cluster, v.Cluster.Since, v.Suspend = candidate.Cluster, c.Now, false
	if policy := c.Spec().Autoscaler; policy != nil {
		v.Autoscaled, s.Autoscaler.Steps = candidate.Autoscaled, autoscale.Recent(candidate.Steps, policy, c.Now)
	}
	if observed := c.Observed.Cluster(v.Cluster).TaskManagers; observed.Exists && v.Cluster.Adopted {
		v.TaskManagers = observed.Replicas
	}
	if s.Machine == model.SessionMachine {
		jobs.Track(c, v)
		clusters.RecordJobManager(c, v)
		return adopted("cluster %s is adopted as revision %s", v.Cluster.ID, v.Revision)
	}
	Job(c, v, candidate)
	return adopted("job %s is adopted as revision %s", v.Job.ID, v.Revision)
}

// adopted moves to Running, which notices at once if the job has ended.
func adopted(format string, args ...any) engine.Result {
	result := engine.Move(model.Running, engine.ReasonAdopted, format, args...)
	result.Unsettled = true
	return result
}

// Job makes the candidate's job the version's job.
func Job(c *engine.Context, v *model.Version, candidate *model.AdoptionCandidate) {
	job := &model.Job{ID: candidate.JobID, From: candidate.From, JobManager: model.UnknownJobManager, LaunchedAt: c.Now, Ran: true, Status: model.JobRunning}
	v.Job, v.AllowUnclaimed = job, c.Spec().Restore.AllowUnclaimed
	if candidate.End == "" {
		job.JobManager = inspect.Flink(c, v).Process
		jobs.Track(c, v)
		job.From = cmp.Or(job.From, model.SavepointAt(job.Counters.RestorePath))
		job.LaunchedAt = cmp.Or(job.StartedAt, job.LaunchedAt)
		return
	}
	job.Status, job.End, job.EndedAt, job.FinalState, job.HasFinalStatistics = model.JobFinished, candidate.End, c.Now, candidate.FinalState, true
	if candidate.End == model.EndSuspended && !c.Spec().Suspend {
		// A command stopped the job, so it stays suspended until the manifest changes.
		c.State.CommandSuspension = model.CommandSuspension{InPlaceHash: c.Spec().InPlaceHash, Nonces: c.Spec().Nonces}
	}
}

// InProgress reports whether the resource is about to be adopted.
// Its deletion waits for the adoption, because the job may need a final savepoint.
func InProgress(c *engine.Context) bool {
	if c.Observed.Adoption == nil || !c.Observed.HasFinalizer || c.State.Phase != model.New || inspect.RestoreRequested(c) {
		return false
	}
	pending := Examine(c, c.Observed.Adoption)
	return pending == nil || pending.Stall == ""
}
