package observe

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/children"
	"github.com/sluice-operator/sluice/internal/model"
)

// statisticsGrace is how long a session cluster keeps its JobManager after a session job has ended, so that the job's final checkpoint
// statistics can be read.
const statisticsGrace = 30 * time.Second

// observeBindings observes the session clusters that a session job's versions are bound to, and those on which it has abandoned a submission.
func (o *Observer) observeBindings(ctx context.Context, now time.Time) (all []model.ObservedCluster, err error) {
	versions := slices.DeleteFunc(o.State.Versions(), func(v *model.Version) bool { return !v.Cluster.OnSessionCluster() })
	for _, abandoned := range o.State.Abandoned {
		i := slices.IndexFunc(versions, func(v *model.Version) bool { return v.Cluster.Incarnation == abandoned.Cluster.Incarnation })
		if placeholder := (&model.Version{Cluster: abandoned.Cluster}); i < 0 {
			versions = append(versions, placeholder)
		} else if versions[i].Cluster.Retired {
			versions[i] = placeholder
		}
	}
	for _, v := range versions {
		bound, err := o.observeBinding(ctx, v, now)
		if err != nil {
			return nil, err
		}
		all = append(all, bound)
	}
	return all, nil
}

// observeBinding describes the session cluster that a version is bound to, as if that were the version's own cluster.
func (o *Observer) observeBinding(ctx context.Context, v *model.Version, now time.Time) (model.ObservedCluster, error) {
	bound := v.Cluster.Session
	session, err := o.Related(ctx, o.Spec.SessionClusterKind, bound.Name)
	if err != nil {
		return model.ObservedCluster{}, err
	}
	status := session.AsSessionCluster()
	if bound.UID == "" || v.Cluster.Retired {
		return model.ObservedCluster{ID: v.Cluster.ID, Incarnation: v.Cluster.Incarnation, Session: &status}, nil
	}

	pods, err := children.ReadSessionCluster(ctx, o.Kubernetes, o.Sibling(o.Spec.SessionClusterKind, bound.Name).Ref, bound.UID)
	if err != nil {
		return model.ObservedCluster{}, err
	}
	pods.Explain(ctx, now)
	o.secrets[v.Cluster.Incarnation] = secretsOfCluster(pods, bound.Cluster(), now)
	seen := pods.Cluster(bound.Cluster(), now)
	seen.ID, seen.Incarnation, seen.Session = v.Cluster.ID, v.Cluster.Incarnation, &status
	// The session cluster's resource was read before its pods, so a cluster that it had retired by then gets no more pods.
	status.Gone, status.Draining = !session.Serves(bound) && !seen.Running(), session.Evicts(bound)
	status.Deleting = session == nil || session.Spec.Intent.Deleting && session.State.Draining

	o.ObserveFlink(ctx, &seen, []*model.Version{v}, pods.JobManagers(bound.Cluster()), func(ctx context.Context, process string) error {
		// The submission is in the job's status by now.
		// So either the session cluster sees the submission, or this read sees that the cluster is draining.
		fresh := o.Sibling(o.Spec.SessionClusterKind, bound.Name)
		if err := fresh.Reread(ctx); err != nil {
			return err
		}
		if fresh.Evicts(bound) {
			return errors.New("the session cluster takes no more jobs")
		}
		return pods.CheckStillRuns(ctx, bound.Cluster(), process)
	}, now)
	return seen, nil
}

// leavesAdoptedCluster reports a session cluster that another operator has made, and whose manifest asks for another.
func (o *Observer) leavesAdoptedCluster() bool {
	v, intent := o.State.Current, o.Spec.Intent
	return v != nil && v.Cluster.Adopted && (v.Revision != intent.Revision || model.IsNewNonce(intent.Nonces.Restart, v.Nonces.Restart))
}

func (o *Observer) observeSessionJobs(ctx context.Context, now time.Time) ([]model.ObservedSessionJob, error) {
	sessionJobs, err := o.SessionJobs(ctx)
	var all []model.ObservedSessionJob
	for _, sessionJob := range sessionJobs {
		seen := model.ObservedSessionJob{Name: sessionJob.Ref.Name, Deleting: sessionJob.Spec.Intent.Deleting, Adopting: sessionJob.Spec.Intent.NeedsAdoption}
		for _, v := range sessionJob.State.Versions() {
			if job := v.Job; job.Launched() && !v.Cluster.Retired && o.Serves(v.Cluster.Session) {
				awaitsStatistics := job.End != "" && job.FinalState == nil && !job.HasFinalStatistics && now.Sub(job.EndedAt) < statisticsGrace
				seen.Jobs, seen.Busy = append(seen.Jobs, job.ID), seen.Busy || job.Live() && job.Seen() || awaitsStatistics
				seen.Running = seen.Running || job.Live() && job.Seen() && !job.CancelRequested()
			}
		}
		for _, abandoned := range sessionJob.State.Abandoned {
			seen.Jobs = append(seen.Jobs, abandoned.JobID)
		}
		if candidate := sessionJob.AdoptionCandidate(); candidate.JobID != "" && candidate.End == "" {
			seen.Jobs, seen.Busy, seen.Running = append(seen.Jobs, candidate.JobID), true, true
			seen.Obstacle = "it is not adopted, so Sluice cannot stop its job. Revert the edit until the session job is adopted, or delete its resource and remove the finalizer"
		}
		if sessionJob.State.Stall == model.StallSavepointFailed {
			seen.Obstacle = sessionJob.State.Reason
		}
		all = append(all, seen)
	}
	return all, err
}

// JarPrefix starts the name of every jar that this resource uploads.
func (o *Observer) JarPrefix() string { return "sluice-" + model.Digest(16, o.Spec.Intent.UID) + "-" }

// JarName returns the name under which a session job uploads the jar of a revision.
func (o *Observer) JarName(revision string) string { return o.JarPrefix() + revision + ".jar" }
