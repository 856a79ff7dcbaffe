// Package observe gathers the input of a decision from Kubernetes and from Flink.
package observe

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/dispatcher/resource"
	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/children"
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/store"
)

// Observer observes one resource in one step. It keeps what it has seen, since the effects are conditional on that.
type Observer struct {
	*resource.Resource
	// Flink returns a client for the JobManager in exactly that pod.
	Flink func(pod *corev1.Pod, port int) *flinkclient.Client
	// StandIn, unless nil, is called when the step starts to wait for Flink, and back when the wait ends.
	StandIn func() (back func())

	Children *children.Set
	Existing dialects.ExistingChildren
	// PendingEdit names a field by which the manifest differs from the spec that is being adopted in its place.
	PendingEdit string
	LastState   *store.LastState
	// JobManagers holds the JobManagers that answered, keyed by the incarnation of their cluster.
	JobManagers map[int]JobManager
	// Members are an application's snapshot resources, or the children of a blue/green deployment.
	Members []*resource.Resource

	// secrets is keyed by the incarnation of the cluster.
	secrets map[int]*podSecrets
	// snapshotCluster is the incarnation of the cluster that was asked about a snapshot.
	snapshotCluster int
}

// Observe fails if Kubernetes does not answer. If Flink does not answer, that is part of the observation.
func (o *Observer) Observe(ctx context.Context, now time.Time) (observed model.Observed, err error) {
	machine := o.State.Machine
	if o.State.Attempt == 0 {
		machine = o.Spec.Intent.Machine
	}
	switch machine {
	case model.SnapshotMachine:
		err = o.observeApplication(ctx, &observed, now)
	case model.BlueGreenMachine:
		if o.Children, err = children.Read(ctx, o.Kubernetes, o.Object, &o.Spec, nil); err == nil {
			err = o.observeChildren(ctx, &observed)
		}
		if err == nil && o.State.Phase == model.Updating {
			observed.RevisionStored, err = o.RevisionStored(ctx)
		}
	case model.ApplicationMachine, model.SessionMachine:
		if observed, err = o.observeClusters(ctx, now); err == nil {
			err = o.observeBesideClusters(ctx, &observed, now)
		}
	case model.CanaryMachine:
	}
	if err == nil {
		err = o.observeAdoption(ctx, &observed, now)
	}
	if err == nil && observed.Adoption == nil {
		err = o.observeLastState(ctx, &observed, now)
	}
	if err == nil {
		observed.RestorePointUses, err = o.observeRestorePointUses(ctx)
	}
	if err != nil {
		return observed, err
	}
	observed.HasFinalizer = o.Object.HasFinalizer(o.Dialect.Kind().Finalizer)
	return observed, o.redactObserved(ctx, &observed, now)
}

// observeClusters reads the resource's Kubernetes objects, and queries the JobManagers of the clusters in use.
func (o *Observer) observeClusters(ctx context.Context, now time.Time) (observed model.Observed, err error) {
	o.secrets = map[int]*podSecrets{}
	if o.Children, err = children.Read(ctx, o.Kubernetes, o.Object, &o.Spec, o.State.Clusters()); err != nil || o.State.Attempt == 0 {
		return observed, err
	}
	o.Children.Explain(ctx, now)
	observed, o.JobManagers = o.Children.Observe(o.State.Retired, now), map[int]JobManager{}
	o.noteSecrets(observed.Clusters, now)
	for i := range observed.Clusters {
		seen, own := &observed.Clusters[i], o.Children
		if users := o.VersionsOn(seen); len(users) > 0 {
			c := users[0].Cluster
			o.ObserveFlink(ctx, seen, users, own.JobManagers(c), func(ctx context.Context, process string) error {
				return own.CheckStillRuns(ctx, c, process)
			}, now)
			o.explainMissingTaskManagers(ctx, seen, users[0], now)
		}
	}
	bindings, err := o.observeBindings(ctx, now)
	observed.Clusters = append(observed.Clusters, bindings...)
	return observed, err
}

// VersionsOn returns the versions that use an observed cluster.
func (o *Observer) VersionsOn(seen *model.ObservedCluster) []*model.Version {
	return slices.DeleteFunc(o.State.Versions(), func(v *model.Version) bool { return v.Cluster.Retired || !seen.Is(v.Cluster) })
}

// observeBesideClusters adds what an application or a session cluster has besides its clusters, such as revisions and snapshots.
func (o *Observer) observeBesideClusters(ctx context.Context, observed *model.Observed, now time.Time) (err error) {
	if o.Children.Orphans && !o.Spec.Intent.NeedsAdoption {
		err = o.DeleteOrphanedAnchors(ctx)
	}
	switch {
	case err != nil:
	case o.State.Attempt == 0:
		observed.Unmanaged, err = o.Children.Unmanaged(ctx)
	case o.State.Phase == model.Updating:
		observed.RevisionStored, err = o.RevisionStored(ctx)
	case o.State.Draining || o.State.Phase == model.Deleting:
		observed.SessionJobs, err = o.observeSessionJobs(ctx, now)
		o.confirmSessionJobs(ctx, observed)
	case o.leavesAdoptedCluster():
		observed.SessionJobs, err = o.observeSessionJobs(ctx, now)
	}
	if err == nil && o.State.Attempt > 0 {
		observed.AuxiliaryObjects, err = o.Children.ObserveAuxiliaryObjects(ctx, o.State.AuxiliaryKinds)
	}
	if err == nil {
		observed.Snapshot = o.askAboutSnapshot(ctx, &o.State)
		observed.Snapshots, err = o.observeSnapshots(ctx)
	}
	return err
}

// DeleteOrphanedAnchors calls [children.DeleteOrphanedAnchors] for the resource's name.
func (o *Observer) DeleteOrphanedAnchors(ctx context.Context) error {
	return children.DeleteOrphanedAnchors(ctx, o.Kubernetes, o.Dialect.Kind(), o.Ref)
}
