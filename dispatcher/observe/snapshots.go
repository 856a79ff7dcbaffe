package observe

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/dispatcher/resource"
	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// observeApplication observes the application that a snapshot is taken of, unless the snapshot no longer needs it.
func (o *Observer) observeApplication(ctx context.Context, observed *model.Observed, now time.Time) error {
	if len(o.State.Snapshots) == 0 || o.State.Snapshots[0].Done() && !o.Spec.Intent.Deleting {
		return nil
	}
	ref := o.Spec.SnapshotOf
	observed.Application.Name = ref.Kind + " " + ref.Name
	owner, err := o.Related(ctx, ref.Kind, ref.Name)
	if owner == nil {
		return err
	}
	application := Observer{Resource: owner, Flink: o.Flink, StandIn: o.StandIn}
	seen, err := application.observeClusters(ctx, now)
	if err != nil {
		return err
	}
	observed.Application = model.DescribeApplication(observed.Application.Name, &owner.State, seen, owner.Policy().Snapshots)
	o.JobManagers, o.secrets = application.JobManagers, application.secrets
	o.Spec.Secrets, o.Spec.Program = owner.Spec.Secrets, owner.Spec.Program
	observed.Snapshot = o.askAboutSnapshot(ctx, &owner.State)
	return nil
}

// askAboutSnapshot asks the JobManager of an application about the snapshot that this resource has in flight.
func (o *Observer) askAboutSnapshot(ctx context.Context, application *model.State) *model.ObservedSavepoint {
	i := slices.IndexFunc(o.State.Snapshots, model.Snapshot.InFlight)
	if i < 0 {
		return nil
	}
	snap := o.State.Snapshots[i]
	for _, v := range application.Versions() {
		jobManager, answers := o.JobManagers[v.Cluster.Incarnation]
		if !answers || v.Job == nil || v.Job.ID != snap.JobID {
			continue
		}
		o.snapshotCluster = v.Cluster.Incarnation
		ctx, cancel := context.WithTimeout(ctx, FlinkTimeout)
		defer cancel()
		if snap.Kind == model.FromCheckpoint {
			return SavepointOf(jobManager.TriggeredCheckpoint(ctx, snap.JobID, snap.Request.ID))
		}
		return SavepointOf(jobManager.Savepoint(ctx, snap.JobID, o.State.TriggerID(snap.Request)))
	}
	return nil
}

// SavepointOf converts Flink's reply about a trigger. It returns nil if Flink did not answer.
func SavepointOf(answer flinkclient.Savepoint, err error) *model.ObservedSavepoint {
	unknown := errors.Is(err, flinkclient.ErrNotFound)
	if err != nil && !unknown {
		return nil
	}
	return &model.ObservedSavepoint{
		Unknown: unknown, Path: answer.Path, Failure: answer.Failure, Pathless: answer.Done && answer.Path+answer.Failure == "",
	}
}

// observeSnapshots lists the snapshot resources of an application.
func (o *Observer) observeSnapshots(ctx context.Context) (all []model.ObservedSnapshot, err error) {
	if o.Spec.SnapshotKind == "" || o.State.Current == nil {
		return nil, nil
	}
	o.Members, err = o.ListRelated(ctx, o.Spec.SnapshotKind, render.SnapshotLabels(o.Ref))
	if errors.Is(err, resource.ErrUnreadable) {
		err = nil // An unreadable snapshot is left alone, and must not hold up its application.
	}
	for _, member := range o.Members {
		intent := member.Spec.Intent
		seen := model.ObservedSnapshot{Name: member.Ref.Name, Deleting: intent.Deleting}
		switch {
		case len(member.State.Snapshots) > 0:
			seen.Snapshot = member.State.Snapshots[0]
		case member.State.Stall != "":
			continue
		case !intent.Snapshot.Exists:
			seen.Kind, seen.Trigger = intent.Snapshot.Kind, intent.Snapshot.Trigger
		}
		all = append(all, seen)
	}
	return all, err
}

// observeRestorePointUses lists the resources in the namespace that may still restore from a savepoint that is about to be deleted.
func (o *Observer) observeRestorePointUses(ctx context.Context) ([]model.RestorePointUse, error) {
	if !slices.ContainsFunc(o.State.Snapshots, func(snap model.Snapshot) bool { return snap.Expired }) {
		return nil, nil
	}
	var uses []model.RestorePointUse
	for _, kind := range o.Dialects.Kinds() {
		others, err := o.ListRelated(ctx, kind.Kind, nil)
		if err != nil {
			return nil, err
		}
		for _, other := range others {
			for _, path := range other.State.RestorePointsInUse(other.Spec.Intent) {
				use := model.RestorePointUse{By: kind.Kind + " " + other.Ref.Name, Path: path}
				if slices.ContainsFunc(o.State.Snapshots, func(snap model.Snapshot) bool { return snap.Expired && use.Covers(snap.Path) }) {
					uses = append(uses, use)
				}
			}
		}
	}
	return uses, nil
}
