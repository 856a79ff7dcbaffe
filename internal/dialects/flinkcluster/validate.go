package flinkcluster

import (
	"fmt"
	"maps"
	"math"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
)

const (
	maxNameLength = 48
	// maxStatefulSetName leaves room for the hash that Kubernetes adds to make a label for its pods.
	maxStatefulSetName = 52
)

func (c *cluster) validate() {
	f := c.f
	dialects.CheckName(f, c.owner.Name, maxNameLength)
	if room := maxStatefulSetName - len("-"+taskManagerName); len(c.owner.Name) > room {
		f.Warn("metadata.name", "has more than %d characters, so Kubernetes may be unable to label the pods of its StatefulSets", room)
	}
	f.Require("spec.image.name", c.Image.Name)
	dialects.CheckImage(f, "spec.image.name", c.Image.Name)
	dialects.CheckPullPolicy(f, "spec.image.pullPolicy", c.Image.PullPolicy)
	dialects.CheckObjectName(f, "spec.serviceAccountName", c.ServiceAccountName)
	dialects.CheckEnv(f, "spec.envVars", c.EnvVars)
	dialects.Between(f, "spec.revisionHistoryLimit", c.RevisionHistoryLimit, 0, math.MaxInt32)

	c.validateFiles()
	c.validateAuxiliaryObjects()
	c.validateJobManager()
	c.validateTaskManager()
	for _, r := range c.roles() {
		c.validateRole(r)
	}
	if c.Job != nil {
		c.validateJob(c.Job)
	}
}

func (c *cluster) requireObjectName(field, name string) {
	c.f.Require(field, name)
	dialects.CheckObjectName(c.f, field, name)
}

func (c *cluster) validateFiles() {
	for _, name := range slices.Sorted(maps.Keys(c.LogConfig)) {
		field := "spec.logConfig" + dialects.Step(name)
		if len(validation.IsConfigMapKey(name)) > 0 {
			c.f.Refuse(field, "is not the name of a file in a ConfigMap")
		} else if name == flinkconf.LegacyFile || name == path.Base(c.version.SettingsFile()) {
			c.f.Warn(field, "has no effect, as Flink's settings come from %s", propertiesField)
			delete(c.LogConfig, name)
		}
	}
	if hadoop := c.HadoopConfig; hadoop != nil {
		c.requireObjectName("spec.hadoopConfig.configMapName", hadoop.ConfigMapName)
	}
	if account := c.GCPConfig.ServiceAccount; account != nil {
		const field = "spec.gcpConfig.serviceAccount"
		c.requireObjectName(field+".secretName", account.SecretName)
		c.f.Require(field+".keyFile", account.KeyFile)
		c.f.Require(field+".mountPath", account.MountPath)
		if account.KeyFile != "" && strings.HasSuffix(account.MountPath, account.KeyFile) {
			c.f.Refuse(field+".mountPath", "is a folder, and cannot end with keyFile")
		}
	}
}

func (c *cluster) validateAuxiliaryObjects() {
	dialects.OneOf(c.f, "spec.batchSchedulerName", c.BatchSchedulerName, Volcano)
	if scheduler := c.BatchScheduler; scheduler != nil && c.BatchSchedulerName == "" {
		c.f.Require("spec.batchScheduler.name", string(scheduler.Name))
		dialects.OneOf(c.f, "spec.batchScheduler.name", scheduler.Name, Volcano)
	}
	if budget := c.PodDisruptionBudget; budget != nil {
		if budget.MinAvailable != nil && budget.MaxUnavailable != nil {
			c.f.Refuse("spec.podDisruptionBudget", "cannot have both minAvailable and maxUnavailable")
		}
		if _, err := metav1.LabelSelectorAsSelector(budget.Selector); err != nil {
			c.f.Refuse("spec.podDisruptionBudget.selector", "is not a valid selector")
		}
	}
	if scaler := c.TaskManager.HorizontalPodAutoscaler; scaler != nil {
		const field = "spec.taskManager.horizontalPodAutoscaler"
		dialects.Between(c.f, field+".maxReplicas", &scaler.MaxReplicas, 1, math.MaxInt32)
		dialects.Between(c.f, field+".minReplicas", scaler.MinReplicas, 1, max(scaler.MaxReplicas, 1))
		if c.TaskManager.Replicas == nil {
			c.f.Warn(field, "has no effect until spec.taskManager.replicas is set, as it has no number to start from")
		}
	}
}

func (c *cluster) validateJobManager() {
	const field = "spec.jobManager"
	spec := &c.JobManager
	dialects.Between(c.f, field+".replicas", spec.Replicas, 1, 1)
	dialects.OneOf(c.f, field+".accessScope", spec.AccessScope, ScopeCluster, ScopeVPC, ScopeExternal, ScopeNodePort, ScopeHeadless)
	dialects.CheckLabels(c.f, field+".ServiceLabels", spec.ServiceLabels)
	dialects.CheckAnnotations(c.f, field+".ServiceAnnotations", spec.ServiceAnnotations)
	if ingress := c.ingress(); ingress != nil {
		dialects.CheckAnnotations(c.f, field+".ingress.annotations", ingress.Annotations)
		if !dialects.IsIngressHost(ingress.Host) {
			c.f.Refuse(field+".ingress.hostFormat", "gives %.100q, which is not a valid host name", ingress.Host)
		}
	}
}

func (c *cluster) validateTaskManager() {
	const field = "spec.taskManager"
	if c.google && c.TaskManager.Replicas == nil {
		c.f.Refuse(field+".replicas", "is required without spec.flinkVersion")
	}
	dialects.Between(c.f, field+".replicas", c.TaskManager.Replicas, 1, math.MaxInt32)
	dialects.OneOf(c.f, field+".deploymentType", c.TaskManager.DeploymentType, StatefulSet, Deployment)
}

func (c *cluster) validateJob(job *JobSpec) {
	const field = "spec.job"
	f := c.f
	dialects.OneOf(f, field+".mode", job.Mode, Detached, Blocking, Application)
	dialects.OneOf(f, field+".savepointFormatType", job.SavepointFormatType, Canonical, Native)
	dialects.OneOf(f, field+".restartPolicy", job.RestartPolicy, Never, FromSavepointOnFailure)
	actions := []CleanupAction{KeepCluster, DeleteCluster, DeleteTaskManager}
	dialects.OneOf(f, field+".cleanupPolicy.afterJobSucceeds", job.CleanupPolicy.AfterJobSucceeds, actions...)
	dialects.OneOf(f, field+".cleanupPolicy.afterJobFails", job.CleanupPolicy.AfterJobFails, actions...)
	dialects.OneOf(f, field+".cleanupPolicy.afterJobCancelled", job.CleanupPolicy.AfterJobCancelled, actions...)
	dialects.Between(f, field+".parallelism", job.Parallelism, 1, flinkconf.MaxParallelism)
	dialects.Between(f, field+".maxStateAgeToRestoreSeconds", job.MaxStateAgeToRestoreSeconds, 0, math.MaxInt32)
	if job.MaxStateAgeToRestoreSeconds == nil && (job.RestartPolicy == FromSavepointOnFailure || job.skipsSavepoint()) {
		f.Refuse(maxStateAgeField, "is required with restartPolicy FromSavepointOnFailure, and if takeSavepointOnUpdate is false")
	}

	dialects.CheckArgs(f, field+".args", job.Args)
	if c.checkWord(field+".className", job.ClassName); strings.ContainsFunc(job.ClassName, unicode.IsSpace) {
		f.Refuse(field+".className", "is not the name of a class")
	}
	if job.Mode != Application {
		c.validateProgram(job)
		c.validatePod(field, &job.PodSpec, nil, submitterContainer)
	}
}

func (c *cluster) validateProgram(job *JobSpec) {
	const field = "spec.job"
	switch {
	case job.JarFile == "" && !job.python() && c.script == nil:
		c.f.Refuse(field+".jarFile", "is required, unless pyFile, pyModule or %s is set, or the mode is Application", dialects.SQLKey)
	case job.PyFile != "" && job.PyModule != "":
		c.f.Refuse(field+".pyModule", "cannot be set beside pyFile")
	}
	c.checkWord(field+".jarFile", job.JarFile)
	c.checkWord(field+".pyFile", job.PyFile)
	c.checkWord(field+".pyFiles", job.PyFiles)
	c.checkWord(field+".pyModule", job.PyModule)
	for i, entry := range job.ClassPath {
		if address, err := url.Parse(entry); err != nil || address.Scheme == "" {
			c.f.Refuse(fmt.Sprintf("%s.classPath[%d]", field, i), "must be a URL, such as file:///opt/lib/a.jar")
		}
	}
}

// checkWord refuses what Flink's command line would not take for a value.
func (c *cluster) checkWord(field, value string) {
	if strings.HasPrefix(value, "-") || strings.ContainsFunc(value, unicode.IsControl) {
		c.f.Refuse(field, "cannot start with '-', or hold a control character")
	}
}

// validateSavepoints needs the folder to be settled.
func (c *cluster) validateSavepoints(job *JobSpec) {
	if job.SavepointsDir != "" {
		return
	}
	drop(c.f, "spec.job.autoSavepointSeconds", &job.AutoSavepointSeconds, "without spec.job.savepointsDir")
	drop(c.f, "spec.job.savepointGeneration", &job.SavepointGeneration, "without spec.job.savepointsDir")
}
