package apache

import (
	"strconv"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// The keys that Flink and Apache's operator put on children, and that users' tools select by.
const (
	appLabel             = "app"
	componentLabel       = "component"
	typeLabel            = "type"
	generationAnnotation = "flinkdeployment.flink.apache.org/generation"
)

func (c *cluster) layout(instance model.Cluster) model.Layout {
	if instance.NamedByID && instance.Launch == model.LaunchByREST {
		c = c.onSessionCluster()
	}
	c = c.withRunner()
	settings, file := c.settings(instance), c.version.SettingsFile()
	layout := model.Layout{
		JobManager:    c.workload(c.jobManager, c.nameOf(instance), c.jobManagers(), c.jobManagerPod(instance)),
		TaskManagers:  c.workload(c.taskManager, c.nameOf(instance)+"-taskmanager", c.taskManagers(), c.taskManagerPod(instance)),
		SearchPod:     c.searchPod(),
		Service:       c.internalService(instance),
		StableService: c.restService(),
		Config:        &model.ConfigMap{Name: c.configName(instance), Labels: c.commonLabels(), Files: labels.Merge(dialects.LogFiles(), c.LogConfiguration)},
		SharedLabels:  true,
		RESTPort:      c.ports.restBind,
		RESTOverTLS:   c.config.flink.RESTOverTLS(),
	}
	if c.overlaps && c.applicationMode() {
		layout.Launcher, layout.EntryClass = true, c.job.EntryClass
	}
	if c.Mode == Native {
		layout.PodTemplate = &model.ConfigMap{Name: c.templateName(instance), Labels: c.commonLabels()}
	}
	for _, pod := range []*model.Pod{&layout.JobManager.Pod, &layout.TaskManagers.Pod, &layout.SearchPod} {
		pod.Settings, pod.SettingsFile, pod.FlatFile = settings, file, c.version.Before(flinkconf.Flink1_19)
	}
	searchPod := layout.SearchPod
	layout.Preflight = func() (model.Pod, *model.PreflightJob) { return c.preflight(searchPod) }
	generation := strconv.FormatInt(c.owner.Generation, 10)
	layout.JobManager.Annotations[generationAnnotation] = generation
	layout.JobManager.Pod.Template.Annotations[generationAnnotation] = generation
	return layout
}

// nameOf returns the name of a cluster's JobManagers, Service and HA data.
func (c *cluster) nameOf(instance model.Cluster) string {
	return dialects.ClusterName(c.owner.Name, instance)
}

// A native JobManager finds these two by their names.
func (c *cluster) configName(instance model.Cluster) string {
	return "flink-config-" + c.nameOf(instance)
}
func (c *cluster) templateName(instance model.Cluster) string {
	return "pod-template-" + c.nameOf(instance)
}

// commonLabels returns the labels of all the resource's children.
func (c *cluster) commonLabels() labels.Set {
	return labels.Set{appLabel: c.owner.Name, typeLabel: "flink-" + string(c.Mode) + "-kubernetes"}
}

// identity returns the labels that select the pods of one role.
func (c *cluster) identity(r component) labels.Set {
	return labels.Merge(c.commonLabels(), labels.Set{componentLabel: string(r)})
}

func (c *cluster) workload(r *role, name string, replicas int32, pod model.Pod) model.Workload {
	return model.Workload{
		Name: name, Replicas: replicas, Pod: pod, Selector: c.identity(r.component),
		Labels: labels.Merge(r.keys.labels, c.identity(r.component)), Annotations: labels.Merge(r.keys.annotations, nil),
	}
}
