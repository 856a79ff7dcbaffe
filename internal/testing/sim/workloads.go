package sim

import (
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/render"
)

func (c *cluster) podsOf(owner metav1.Object) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(c.pods.items), func(pod *corev1.Pod) bool { return !ownedBy(pod, owner.GetUID()) })
}

// dissolve plays a deletion in the foreground, and reports whether the workload is in one.
func dissolve[T any, P object[T]](t *table[T, P], workload P) bool {
	if workload.GetDeletionTimestamp() == nil {
		return false
	}
	// Its dependents include the pods that a native JobManager has made.
	dependents := t.podsOf(workload)
	for _, pod := range dependents {
		t.pods.delete(pod)
	}
	if len(dependents) == 0 {
		t.remove(workload.GetName())
	}
	return true
}

// createPod does nothing while the name is taken.
func (c *cluster) createPod(owner metav1.Object, suffix string, template corev1.PodTemplateSpec) {
	if c.podsRefused {
		return
	}
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Name, pod.Namespace = owner.GetName()+"-"+suffix, namespace
	pod.OwnerReferences = []metav1.OwnerReference{{UID: owner.GetUID(), Controller: new(true)}}
	pod.Spec.NodeName = "node"
	mountStorage(&pod.Spec)
	_, _ = c.pods.create(pod)
}

// mountStorage does what a manifest's volumes would: every folder is shared, but for those that are [flink.PodLocal].
func mountStorage(pod *corev1.PodSpec) {
	pod.Volumes = append(slices.Clip(pod.Volumes),
		corev1.Volume{Name: "storage"}, corev1.Volume{Name: "scratch", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})
	pod.Containers = slices.Clone(pod.Containers)
	for i, container := range pod.Containers {
		pod.Containers[i].VolumeMounts = append(slices.Clip(container.VolumeMounts),
			corev1.VolumeMount{Name: "storage", MountPath: "/"}, corev1.VolumeMount{Name: "scratch", MountPath: "/tmp"})
	}
}

func (c *cluster) reconcileDeployment(deployment *appsv1.Deployment) {
	if dissolve(&c.deployments, deployment) {
		return
	}
	// A pod that is ending is replaced at once.
	active := slices.DeleteFunc(c.podsOf(deployment), func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp != nil || !metav1.IsControlledBy(pod, deployment)
	})
	slices.SortStableFunc(active, func(a, b *corev1.Pod) int { return deletionCost(b) - deletionCost(a) })
	replicas := int(*deployment.Spec.Replicas)
	for _, surplus := range active[min(replicas, len(active)):] {
		c.pods.delete(surplus)
	}
	if replicas > len(active) && !c.passesQuota(deployment) {
		return
	}
	for range replicas - len(active) {
		c.createPod(deployment, c.nextVersion(), deployment.Spec.Template)
	}
}

// passesQuota also keeps the Deployment's condition up to date.
func (c *cluster) passesQuota(deployment *appsv1.Deployment) bool {
	owner, _ := render.OwnerOf(deployment)
	refused := c.tightQuota && deployment.Labels[render.RoleLabel] == jobManagerRole && slices.ContainsFunc(c.pods.items, func(pod *corev1.Pod) bool {
		other, _ := render.OwnerOf(pod)
		return other == owner && pod.Labels[render.RoleLabel] == jobManagerRole && render.IncarnationOf(pod) != render.IncarnationOf(deployment)
	})
	if refused != (len(deployment.Status.Conditions) > 0) {
		c.deployments.edit(deployment.Name, func(d *appsv1.Deployment) {
			if d.Status.Conditions = nil; refused {
				c.happen(groupFault, "quota refuses a second cluster")
				d.Status.Conditions = []appsv1.DeploymentCondition{{Type: appsv1.DeploymentReplicaFailure, Status: corev1.ConditionTrue, Message: "exceeded quota: small"}}
			}
		})
	}
	return !refused
}

func deletionCost(pod *corev1.Pod) int {
	cost, _ := strconv.Atoi(pod.Annotations[corev1.PodDeletionCost]) // None is 0.
	return cost
}

// reconcileStatefulSet replaces a pod only once it is gone, since the next has its name.
func (c *cluster) reconcileStatefulSet(set *appsv1.StatefulSet) {
	if dissolve(&c.statefulSets, set) {
		return
	}
	var wanted []string
	for i := range int(*set.Spec.Replicas) {
		wanted = append(wanted, set.Name+"-"+strconv.Itoa(i))
		c.createPod(set, strconv.Itoa(i), set.Spec.Template)
	}
	for _, pod := range c.podsOf(set) {
		if !slices.Contains(wanted, pod.Name) {
			c.pods.delete(pod)
		}
	}
}

// reconcileJob plays one with a backoffLimit of 0, for which a pod that is deleted has failed.
func (c *cluster) reconcileJob(job *batchv1.Job) {
	if dissolve(&c.jobs, job) || *job.Spec.Suspend || len(job.Status.Conditions) > 0 {
		return
	}
	end := func(how batchv1.JobConditionType) {
		c.jobs.edit(job.Name, func(job *batchv1.Job) {
			job.Status.Active, job.Status.Conditions = 0, []batchv1.JobCondition{{Type: how, Status: corev1.ConditionTrue}}
		})
	}
	switch pods := c.podsOf(job); {
	case job.Status.Active == 0:
		c.createPod(job, c.nextVersion(), job.Spec.Template)
		c.jobs.edit(job.Name, func(job *batchv1.Job) { job.Status.Active = 1 })
	case len(pods) == 0, pods[0].DeletionTimestamp != nil, pods[0].Status.Phase == corev1.PodFailed:
		end(batchv1.JobFailed)
	case pods[0].Status.Phase == corev1.PodSucceeded:
		end(batchv1.JobComplete)
	}
}

// workloads counts those of JobManagers and TaskManagers.
func (c *cluster) workloads() int { return len(c.deployments.items) + len(c.statefulSets.items) }

func deleteAll[T any, P object[T]](t *table[T, P]) {
	for _, item := range slices.Clone(t.items) {
		t.delete(item)
	}
}
