package observe

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// observeAdoption observes what another operator has deployed, as if Sluice had already adopted it.
func (o *Observer) observeAdoption(ctx context.Context, observed *model.Observed, now time.Time) error {
	if !o.Spec.Intent.NeedsAdoption {
		return nil
	}
	adopter, canAdopt := o.Dialect.(dialects.Adopter)
	// A session job has no Kubernetes objects that would reveal its job, so Sluice looks for the job even if there is an obstacle.
	sessionJob := o.Spec.Intent.SessionCluster != ""
	if observed.Adoption = (&model.AdoptionCandidate{Obstacle: "its status cannot be read"}); !canAdopt || o.Spec.Intent.Invalid != "" && !sessionJob {
		return nil
	}
	existing, err := o.Children.ReadExisting(ctx)
	if err != nil {
		return err
	}
	o.Existing = dialects.ExistingChildren{Deployments: existing.Deployments, Revisions: existing.Revisions}
	for _, ingress := range existing.Ingresses {
		o.Existing.Ingresses = append(o.Existing.Ingresses, ingress.Name)
	}
	if sessionJob {
		if session, err := o.Related(ctx, o.Spec.SessionClusterKind, o.Spec.Intent.SessionCluster); err != nil {
			return err
		} else if session != nil {
			o.Existing.SessionCluster = session.Object
		}
	}
	candidate := observed.Adoption
	// What runs is adopted, and a pending edit is then an ordinary upgrade. A restore request starts from the manifest instead.
	if *candidate = adopter.AdoptionCandidate(o.Object, o.Existing); candidate.Deployed != nil && !o.Spec.Intent.AdoptAsIs && o.Spec.Intent.Nonces.RestoreRequest == "" && o.Spec.Intent.Invalid == "" {
		o.PendingEdit = candidate.Difference
		if err := o.AssumeSpec(ctx, candidate.Deployed); err != nil {
			return err
		}
		autoscaled := candidate.Autoscaled // The assumed spec is without them.
		*candidate = adopter.AdoptionCandidate(o.Object, o.Existing)
		candidate.Autoscaled = autoscaled
	}
	if candidate.Steps, err = o.adoptedScalingSteps(ctx); err != nil {
		return err
	}
	intent := o.Spec.Intent
	if intent.NamedByID {
		candidate.Obstacle = "its manifest has " + dialects.RolloutKey + ": overlap, and no other operator makes such a cluster; add that key afterwards"
	}
	if candidate.Obstacle != "" && !sessionJob {
		return nil
	}

	c := &candidate.Cluster
	c.ID, c.Incarnation = o.Children.Incarnation(cmp.Or(c.ID, intent.Revision))
	c.Revision, c.HighAvailability, c.Launch, c.Native = intent.Revision, intent.HighAvailability, intent.Launch, intent.Native
	o.JobManagers = map[int]JobManager{}
	version := &model.Version{Job: &model.Job{ID: candidate.JobID, JobManager: model.UnknownJobManager}}
	switch {
	case intent.Machine == model.BlueGreenMachine:
		o.Children.AdoptIngress(existing, "")
		err = o.observeAdoptedChildren(ctx, observed)
	case sessionJob:
		err = o.observeAdoptedSessionJob(ctx, observed, version, now)
	default:
		c.Adopted = true
		if candidate.Obstacle, err = o.Children.Adopt(ctx, existing, render.Cluster{Owner: o.Object, Cluster: *c, Layout: o.Spec.Layout(*c)}); err == nil {
			o.observeAdoptedCluster(ctx, observed, version, now)
		}
	}
	if observed.Unlabelled = o.Children.Unlabelled(); err == nil {
		observed.RevisionStored, err = o.RevisionStored(ctx)
	}
	return err
}

func (o *Observer) observeAdoptedCluster(ctx context.Context, observed *model.Observed, version *model.Version, now time.Time) {
	c, seen := &observed.Adoption.Cluster, o.Children.Observe(nil, now)
	observed.Clusters, observed.StableServices, observed.Service, observed.Ingress = seen.Clusters, seen.StableServices, seen.Service, seen.Ingress
	o.noteSecrets(observed.Clusters, now)
	c.Retired = !observed.Cluster(*c).JobManager.Exists
	if version.Cluster = *c; observed.Adoption.JobID == "" {
		version.Job = nil
	}
	for i := range observed.Clusters {
		if observed.Clusters[i].Is(*c) {
			o.ObserveFlink(ctx, &observed.Clusters[i], []*model.Version{version}, o.Children.JobManagers(*c), nil, now)
		}
	}
	// Unmanaged workloads under the resource's name could be running the job.
	if candidate := observed.Adoption; c.Retired && len(observed.Unmanaged) > 0 {
		candidate.Obstacle = cmp.Or(candidate.Obstacle, "it has no JobManager of its own, but there is "+strings.Join(observed.Unmanaged, ", "))
	}
}

func (o *Observer) observeAdoptedSessionJob(ctx context.Context, observed *model.Observed, version *model.Version, now time.Time) error {
	// The job is on the cluster that it was deployed to, whichever cluster the manifest names now.
	c := &observed.Adoption.Cluster
	c.Session.Name = cmp.Or(c.Session.Name, o.Spec.Intent.SessionCluster)
	session, err := o.Related(ctx, o.Spec.SessionClusterKind, c.Session.Name)
	if err != nil {
		return err
	}
	status := session.AsSessionCluster()
	// A session job that is being deleted has to see its job end, even on a cluster that takes no new jobs.
	if o.Spec.Intent.Deleting && session != nil && session.State.Current != nil && session.Serves(session.Binding()) {
		status = model.ObservedSessionCluster{Binding: session.Binding(), HighAvailability: session.State.Current.Cluster.HighAvailability}
	}
	if c.Retired = true; status.Unavailable == "" && observed.Adoption.End == "" {
		c.Session, c.HighAvailability, c.Retired = status.Binding, status.HighAvailability, false
	}
	version.Cluster = *c
	bound, err := o.observeBinding(ctx, version, now)
	observed.Clusters = []model.ObservedCluster{bound}
	candidate := observed.Adoption
	if job := bound.Flink.Job(candidate.JobID); session != nil && candidate.JobID != "" && candidate.End == "" && (bound.Flink == nil || job != nil && !job.Status.Terminal()) {
		observed.Unmanaged = append(observed.Unmanaged, "job "+candidate.JobID+" on session cluster "+c.Session.Name)
	}
	return err
}

// observeAdoptedChildren treats the children that a blue/green deployment owns as if Sluice had created them from the present template.
func (o *Observer) observeAdoptedChildren(ctx context.Context, observed *model.Observed) error {
	for _, colour := range []model.Colour{model.Blue, model.Green} {
		wanted := render.BlueGreenChild(o.Object, &o.Spec, model.Child{Colour: colour, Attempt: 1}, false)
		child, err := o.Related(ctx, o.Spec.ChildKind, wanted.Name)
		if err != nil {
			return err
		}
		if child == nil || !slices.ContainsFunc(child.Object.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID == o.Object.UID }) {
			continue
		}
		if child.Object.Labels[render.UIDLabel] == "" || render.IncarnationOf(child.Object) != 1 {
			o.Children.AdoptResource(child.Dialect.Kind(), child.Object, wanted.ObjectMeta)
		}
		observed.Children = append(observed.Children, asChild(child, colour))
	}
	return nil
}

func (o *Observer) adoptedScalingSteps(ctx context.Context) ([]model.ScalingStep, error) {
	adopter, hasAutoscaler := o.Dialect.(dialects.AutoscalerAdopter)
	if !hasAutoscaler || o.Spec.Intent.Autoscaler == nil {
		return nil, nil
	}
	stored, err := o.Kubernetes.ConfigMaps.Get(ctx, o.Ref.Namespace, adopter.AutoscalerConfigMap(o.Object))
	if err != nil {
		return nil, kube.IgnoreOvertaken(err)
	}
	return adopter.ScalingSteps(stored.Data), nil
}
