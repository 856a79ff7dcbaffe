package children

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// ApplyCluster creates the objects that the cluster lacks, and sizes the cluster for the revision that it serves.
// A workload is created with no replicas, so that a late creation starts nothing. The next step scales it up, if it is still wanted.
func (s *Set) ApplyCluster(ctx context.Context, c render.Cluster, serving string, taskManagers int32) error {
	if c.Adopted {
		return s.applyAdopted(ctx, c, serving, taskManagers)
	}
	if c.HighAvailability && len(of(s.workloads, c.Cluster, render.RoleJobManager)) == 0 {
		data, err := s.readHAData(ctx, c.Cluster)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(data, s.predatesOwner) {
			return fmt.Errorf("%w: delete %s", ErrUnmanagedHAData, strings.Join(names("ConfigMap", data), ", "))
		}
	}
	// The Service owns the Secret, so a missing Service means a missing Secret.
	hadService := len(of(s.services, c.Cluster, render.RoleService)) > 0
	if err := s.applyService(ctx, c, serving); err != nil {
		return err
	}
	if !hadService || len(of(s.workloads, c.Cluster, render.RoleJobManager)) == 0 || !c.Native && len(of(s.workloads, c.Cluster, render.RoleTaskManager)) == 0 {
		if err := s.ProvideSecret(ctx, c); err != nil {
			return err
		}
	}
	for _, config := range c.ConfigMaps() {
		if slices.ContainsFunc(of(s.configs, c.Cluster, render.RoleConfig), func(seen *corev1.ConfigMap) bool { return seen.Name == config.Name }) {
			continue
		}
		if err := createAnchored(ctx, s, s.api.ConfigMaps, config); err != nil {
			return err
		}
	}
	if err := s.applyWorkload(ctx, c, render.RoleJobManager, serving, c.Layout.JobManager.Replicas); err != nil || c.Native {
		return err
	}
	return s.applyWorkload(ctx, c, render.RoleTaskManager, serving, taskManagers)
}

func (s *Set) applyService(ctx context.Context, c render.Cluster, serving string) error {
	seen := of(s.services, c.Cluster, render.RoleService)
	if len(seen) == 0 {
		service := c.Service()
		service.Labels = labels.Merge(service.Labels, c.RevisionLabels(serving))
		created, err := anchored(ctx, s, s.api.Services, service)
		if err == nil {
			s.services = append(s.services, created)
		}
		return err
	}
	if seen[0].Labels[render.RevisionLabel] == serving {
		return nil
	}
	changed := seen[0].DeepCopy()
	changed.Labels = labels.Merge(changed.Labels, c.RevisionLabels(serving))
	return kube.IgnoreOvertaken(s.api.Services.Update(ctx, seen[0], changed))
}

func (s *Set) applyWorkload(ctx context.Context, c render.Cluster, role, serving string, replicas int32) error {
	seen := of(s.workloads, c.Cluster, role)
	if len(seen) == 0 {
		return s.createWorkload(ctx, c.Workload(role, 0))
	}
	w := seen[0]
	if w.GetDeletionTimestamp() != nil || w.replicas == replicas && w.GetLabels()[render.RevisionLabel] == serving {
		return nil
	}
	return w.resize(ctx, labels.Merge(w.GetLabels(), c.RevisionLabels(serving)), replicas)
}

// DeleteTaskManagers removes a cluster's TaskManagers.
func (s *Set) DeleteTaskManagers(ctx context.Context, c model.Cluster) error {
	return removeWorkloads(ctx, of(s.workloads, c, render.RoleTaskManager))
}

// DeleteCluster removes a cluster's workloads and, once their pods are gone, the rest.
func (s *Set) DeleteCluster(ctx context.Context, c model.Cluster) error {
	workloads, submitters := of(s.workloads, c, render.RoleJobManager, render.RoleTaskManager), of(s.submitters, c, render.RoleSubmitter)
	if len(workloads)+len(submitters) > 0 {
		return errors.Join(remove(ctx, s.api.Jobs, submitters), removeWorkloads(ctx, workloads), s.removeEndedPods(ctx, c))
	}
	// These pods have lost their workload, as after a deletion with --cascade=orphan.
	if pods := slices.DeleteFunc(of(s.pods, c, render.RoleJobManager, render.RoleTaskManager, render.RoleSubmitter), kube.PodEnded); len(pods) > 0 {
		return remove(ctx, s.api.Pods, pods)
	}
	if err := remove(ctx, s.api.ConfigMaps, slices.Concat(s.haData[c.Incarnation], of(s.configs, c, render.RoleConfig))); err != nil {
		return err
	}
	return remove(ctx, s.api.Services, of(s.services, c, render.RoleService))
}

// removeEndedPods completes the deletion of pods that have ended. The kubelet would take another second, and their workload waits for them.
func (s *Set) removeEndedPods(ctx context.Context, c model.Cluster) (err error) {
	for _, pod := range of(s.pods, c, render.RoleJobManager, render.RoleTaskManager) {
		if grace := pod.DeletionGracePeriodSeconds; grace != nil && *grace > 0 && kube.PodEnded(pod) {
			err = errors.Join(err, kube.IgnoreOvertaken(s.api.Pods.Delete(ctx, pod)))
		}
	}
	return err
}
