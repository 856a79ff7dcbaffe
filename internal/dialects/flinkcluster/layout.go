package flinkcluster

import (
	_ "embed" // for the log files
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// The labels that the original operators put on children, and that users' tools select by.
const (
	appLabel       = "app"
	clusterLabel   = "cluster"
	componentLabel = "component"
	revisionLabel  = "flinkoperator.k8s.io/revision-name"
	hashLabel      = "flinkoperator.k8s.io/hash"
	managedByLabel = "flinkoperator.k8s.io/managed-by"
)

func (c *cluster) layoutOf(instance model.Cluster) model.Layout {
	if instance.NamedByID && instance.Launch == model.LaunchByREST {
		c = c.onSessionCluster()
	}
	return c.forInstance(instance).layout()
}

func (c *cluster) layout() model.Layout {
	revision := labels.Set{revisionLabel: c.owner.Name + "-" + c.instance.Revision}
	layout := model.Layout{
		JobManager:    c.workload(c.jobManager(), 1, c.jobManagerPod(), revision),
		TaskManagers:  c.workload(c.taskManager(), c.taskManagers(), c.taskManagerPod(), revision),
		SearchPod:     c.searchPod(),
		Service:       c.ownService(revision),
		StableService: c.jobManagerService(revision),
		Config:        &model.ConfigMap{Name: c.configName(), Labels: labels.Merge(c.commonLabels(), revision), Files: c.logFiles()},
		SharedLabels:  true,
		RESTPort:      c.jobManager().port(uiPort),
		RESTOverTLS:   c.flink.RESTOverTLS(),
	}
	if c.overlaps() && c.applicationMode() {
		layout.Launcher, layout.EntryClass = true, c.Job.ClassName
	}
	if c.TaskManager.DeploymentType == Deployment {
		layout.TaskManagers.Stateful = nil
	}
	pods := []*model.Pod{&layout.JobManager.Pod, &layout.TaskManagers.Pod, &layout.SearchPod}
	if c.hasSubmitter() {
		layout.Submitter = model.Workload{Name: c.submitterName(), Labels: labels.Merge(c.commonLabels(), revision), Pod: c.submitterPod(c.Job)}
		pods = append(pods, &layout.Submitter.Pod)
	}
	settings := c.settings()
	for _, pod := range pods {
		pod.Settings, pod.SettingsFile = settings, c.version.SettingsFile()
	}
	searchPod := layout.SearchPod
	layout.Preflight = func() (model.Pod, *model.PreflightJob) { return c.preflight(searchPod) }
	return layout
}

// workloadName has a short suffix beside a cluster's id, since the name of a StatefulSet has to fit in a label.
func (c *cluster) workloadName(r role) string {
	if !c.instance.NamedByID {
		return c.nameOf(r)
	}
	return c.prefix() + map[string]string{jobManagerName: "-jm", taskManagerName: "-tm"}[r.name]
}

// nameOf returns the name of a role's Service, whichever cluster it leads to.
func (c *cluster) nameOf(r role) string  { return c.owner.Name + "-" + r.name }
func (c *cluster) prefix() string        { return dialects.ClusterName(c.owner.Name, c.instance) }
func (c *cluster) configName() string    { return c.prefix() + "-configmap" }
func (c *cluster) submitterName() string { return c.owner.Name + "-job-submitter" }
func (c *cluster) auxiliaryName() string { return "flink-" + c.owner.Name }

// commonLabels returns the labels of all the resource's children.
func (c *cluster) commonLabels() labels.Set {
	return labels.Set{appLabel: "flink", clusterLabel: c.owner.Name}
}

// identity returns the labels that select the pods of one role.
func (c *cluster) identity(r role) labels.Set {
	return labels.Merge(c.commonLabels(), labels.Set{componentLabel: r.name})
}

func (c *cluster) workload(r role, replicas int32, pod model.Pod, revision labels.Set) model.Workload {
	selector := labels.Merge(r.PodLabels, c.identity(r))
	return model.Workload{
		Name: c.workloadName(r), Labels: labels.Merge(selector, revision), Selector: selector, Replicas: replicas, Pod: pod,
		Stateful: &model.Stateful{Service: c.workloadName(r), Claims: slices.Clone(r.VolumeClaimTemplates)},
	}
}

var (
	//go:embed logging/log4j-cli.properties
	commandLineLog4j string
	//go:embed logging/log4j1.properties
	log4j1 string
)

func (c *cluster) logFiles() map[string]string {
	const commandLineFile = "log4j-cli.properties"
	files := dialects.LogFiles()
	if files[commandLineFile] = commandLineLog4j; c.version.Before(flinkconf.Flink1_11) {
		files[dialects.Log4jFile], files[commandLineFile] = log4j1, log4j1
	}
	return labels.Merge(files, c.LogConfig)
}
