package sim

import (
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

const (
	namespace = "sim"
	appName   = "app"
	// The sides of a pair.
	blueName, greenName = appName + "-blue", appName + "-green"
)

// cluster is Kubernetes: one namespace of an API server, with the workloads' controllers, the garbage collector and a kubelet.
type cluster struct {
	*world
	resources    resources
	deployments  table[appsv1.Deployment, *appsv1.Deployment]
	statefulSets table[appsv1.StatefulSet, *appsv1.StatefulSet]
	jobs         table[batchv1.Job, *batchv1.Job]
	accessories  table[kube.Resource, *kube.Resource]
	pods         table[corev1.Pod, *corev1.Pod]
	services     table[corev1.Service, *corev1.Service]
	ingresses    table[networkingv1.Ingress, *networkingv1.Ingress]
	configMaps   table[corev1.ConfigMap, *corev1.ConfigMap]
	secrets      table[corev1.Secret, *corev1.Secret]
	revisions    table[appsv1.ControllerRevision, *appsv1.ControllerRevision]
	version      int
	reconciling  bool
	// podsRefused keeps the workloads from making any, as a missing service account does.
	podsRefused bool
	// tightQuota has no room for a resource's second JobManager Deployment.
	tightQuota bool
	// taskManagerDelay is how much longer a TaskManager takes to start than other containers do.
	taskManagerDelay time.Duration

	kubelet
	// statusWrites and actions count what Sluice has changed, or tried to.
	statusWrites, actions int
}

func newCluster(w *world) *cluster {
	c := &cluster{world: w, kubelet: kubelet{
		containers: map[types.UID]*container{}, processes: map[string]*process{}, parsed: map[string]map[string]string{},
	}}
	c.resources = resources{newTable(c, "resource", c.resources.remember), map[string][]*kube.Resource{}}
	c.deployments = newTable[appsv1.Deployment](c, "Deployment", nil)
	c.statefulSets = newTable[appsv1.StatefulSet](c, "StatefulSet", nil)
	c.jobs = newTable[batchv1.Job](c, "Job", nil)
	c.accessories = newTable[kube.Resource](c, model.DisruptionBudget, nil)
	c.pods = newTable(c, "Pod", c.podChanged)
	c.services = newTable[corev1.Service](c, "Service", nil)
	c.ingresses = newTable[networkingv1.Ingress](c, "Ingress", nil)
	c.configMaps = newTable(c, "ConfigMap", c.configMapChanged)
	c.secrets = newTable[corev1.Secret](c, "Secret", nil)
	c.revisions = newTable[appsv1.ControllerRevision](c, "ControllerRevision", nil)
	c.deployments.lingers, c.statefulSets.lingers, c.jobs.lingers, c.pods.lingers = true, true, true, true
	return c
}

func newTable[T any, P object[T]](c *cluster, kind string, react func(P)) table[T, P] {
	watched := slices.Contains([]string{"Deployment", "StatefulSet", "Job", "Pod", "Service", "ConfigMap"}, kind)
	return table[T, P]{cluster: c, kind: kind, changed: func(item P) {
		if react != nil {
			react(item)
		}
		if owner, owned := render.OwnerOf(item); watched && owned {
			c.bus.watch(events.ChildChanged, owner)
		}
		c.reconcileSoon()
	}}
}

func (c *cluster) api() kube.API {
	return kube.API{
		Resources: &c.resources, Deployments: &c.deployments, StatefulSets: &c.statefulSets, Jobs: &c.jobs, Pods: &c.pods,
		Services: &c.services, Ingresses: &c.ingresses, ConfigMaps: &c.configMaps, Revisions: &c.revisions, Secrets: &c.secrets,
	}
}

func (c *cluster) reconcileSoon() {
	if c.reconciling {
		return
	}
	c.reconciling = true
	c.after(c.between(10*time.Millisecond, 300*time.Millisecond), func() {
		c.reconciling = false
		c.collectGarbage()
		for _, deployment := range slices.Clone(c.deployments.items) {
			c.reconcileDeployment(deployment)
		}
		for _, set := range slices.Clone(c.statefulSets.items) {
			c.reconcileStatefulSet(set)
		}
		for _, job := range slices.Clone(c.jobs.items) {
			c.reconcileJob(job)
		}
		c.connectTaskManagers()
	})
}

// collectGarbage deletes what has no owner left but one that is being deleted in the foreground.
func (c *cluster) collectGarbage() {
	var solid []types.UID
	var foreground []string
	c.user.noteLateWorkloads()
	for _, resource := range c.resources.items {
		if resource.HasFinalizer(metav1.FinalizerDeleteDependents) {
			foreground = append(foreground, resource.Name)
		} else {
			solid = append(solid, resource.UID)
		}
	}
	solid = slices.Concat(solid, uidsIn(&c.configMaps), uidsIn(&c.deployments), uidsIn(&c.statefulSets), uidsIn(&c.jobs))

	collected := collect(&c.deployments, solid) + collect(&c.statefulSets, solid) + collect(&c.jobs, solid) +
		collect(&c.accessories, solid) + collect(&c.pods, solid) + collect(&c.services, solid) +
		collect(&c.ingresses, solid) + collect(&c.revisions, solid) + collect(&c.configMaps, solid)
	collect(&c.secrets, slices.Concat(uidsIn(&c.services), uidsIn(&c.pods)))
	ownsResources := false
	for _, side := range slices.Clone(c.resources.items) {
		if len(side.OwnerReferences) > 0 && !ownedBy(side, solid...) {
			c.resources.deleteNamed(side.Name)
			ownsResources = true
		}
	}
	if collected > 0 {
		return
	}
	for _, name := range foreground {
		if name == appName && ownsResources {
			continue
		}
		c.resources.changeNamed(name, func(r *kube.Resource) {
			r.Finalizers = slices.DeleteFunc(slices.Clone(r.Finalizers), func(name string) bool { return name == metav1.FinalizerDeleteDependents })
		})
	}
}

func collect[T any, P object[T]](t *table[T, P], solid []types.UID) (collected int) {
	for _, item := range slices.Clone(t.items) {
		if len(item.GetOwnerReferences()) > 0 && !ownedBy(item, solid...) {
			t.delete(item)
			collected++
		}
	}
	return collected
}

func ownedBy(item metav1.Object, anyOf ...types.UID) bool {
	return slices.ContainsFunc(item.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return slices.Contains(anyOf, owner.UID) })
}

// configMapChanged makes Flink forget what a deleted ConfigMap held.
func (c *cluster) configMapChanged(configMap *corev1.ConfigMap) {
	if still, _ := c.configMaps.find(configMap.Name); still == nil && isHAData(configMap.Name) {
		c.flink.DeleteHAData(configMap.Labels["app"])
	}
}

// leftovers names all that is in the namespace but the resources.
func (c *cluster) leftovers() []string {
	return slices.Concat(namesIn(&c.deployments), namesIn(&c.statefulSets), namesIn(&c.jobs), namesIn(&c.accessories),
		namesIn(&c.pods), namesIn(&c.services),
		namesIn(&c.ingresses), namesIn(&c.configMaps), namesIn(&c.revisions), namesIn(&c.secrets))
}

// isRecord reports a leftover that is meant to outlive its resource: the record of its last state.
func (c *cluster) isRecord(leftover string) bool {
	configMap, _ := c.configMaps.find(strings.TrimPrefix(leftover, "ConfigMap "))
	return configMap != nil && configMap.Labels[render.RoleLabel] == render.RoleLastState
}

func uidsIn[T any, P object[T]](t *table[T, P]) []types.UID {
	var uids []types.UID
	for _, item := range t.items {
		uids = append(uids, item.GetUID())
	}
	return uids
}

func namesIn[T any, P object[T]](t *table[T, P]) []string {
	var names []string
	for _, item := range t.items {
		names = append(names, t.kind+" "+item.GetName())
	}
	return names
}

func (c *cluster) setFlinkFaults(faults flink.Faults) {
	c.flinkFaults = faults
	c.eachJobManager(func(jm *flink.JobManager) { jm.SetFaults(faults) })
}
