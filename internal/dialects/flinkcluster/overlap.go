package flinkcluster

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

const overlapSetting = dialects.RolloutKey + ": " + string(model.Overlap)

// overlaps reports that each revision has a cluster of its own, which starts while the old job runs.
func (c *cluster) overlaps() bool { return c.Job != nil && c.directives.Rollout == model.Overlap }

// overREST reports that such a cluster is a session cluster, whose JobManager runs main() when Sluice submits the job.
func (c *cluster) overREST() bool {
	return c.overlaps() && (c.withoutLauncher || c.Job.Mode != Application || !dialects.LauncherFits(c.flink, c.version, false))
}

// onSessionCluster returns the manifest as it reads for a cluster that gets its job over REST.
// In state format 1, every overlapping cluster is of that kind, and it stays so until its job's next deploy.
func (c *cluster) onSessionCluster() *cluster {
	if !c.overlaps() || c.overREST() {
		return c
	}
	return (&cluster{f: &dialects.Findings{}, owner: c.owner, jars: c.jars, withoutLauncher: true}).read()
}

func (c *cluster) validateRollout() {
	if c.Job == nil && c.directives.Rollout == model.Overlap {
		c.f.Refuse(property(dialects.RolloutKey), "can only be %s here, as a session cluster has no job to hand over", model.Replace)
	}
	if !c.overlaps() {
		return
	}
	if c.overREST() {
		dialects.CheckOverlap(c.f, propertiesField, c.flink)
		c.refuseVariablesInArgs()
	}
	const longestID = validation.LabelValueMaxLength - len("-") - dialects.RevisionDigits
	if c.flink.HighAvailability() && len(c.flink.First(flinkconf.ClusterIDKey)) > longestID {
		c.f.RefuseOverlap(property(flinkconf.ClusterIDKey), fmt.Sprintf("as it has more than %d characters, and each cluster adds its own id", longestID))
	}
	if field := "spec.batchScheduler"; c.BatchScheduler != nil {
		if c.BatchSchedulerName != "" {
			field += "Name"
		}
		c.f.RefuseOverlap(field, "as two clusters would be in one PodGroup")
	}
	for _, r := range c.roles() {
		dialects.CheckHostPorts(c.f, r.field+".sidecars", r.Sidecars)
		dialects.CheckHostPorts(c.f, r.field+".initContainers", r.InitContainers)
		if ephemeral := r.name == taskManagerName && c.TaskManager.DeploymentType == Deployment; len(r.VolumeClaimTemplates) > 0 && !ephemeral {
			c.f.RefuseOverlap(r.field+".volumeClaimTemplates", "as a StatefulSet's claims would not pass to the next cluster; use an ephemeral volume, or a claim that both can mount")
		}
	}
	if c.Job.Mode != Application {
		c.validateOverlapProgram(c.Job)
		c.validateSubmitterFits(c.Job)
	}
}

func (c *cluster) validateOverlapProgram(job *JobSpec) {
	const python = "as a Python job needs Flink 1.18 for that, and an absolute path if it has a jarFile"
	switch {
	case c.script != nil:
	case job.PyFile != "":
		c.f.RefuseOverlap("spec.job.pyFile", python)
	case job.PyModule != "":
		c.f.RefuseOverlap("spec.job.pyModule", python)
	case job.PyFiles != "":
		c.f.RefuseOverlap("spec.job.pyFiles", python)
	case strings.Contains(c.localJar(), "://"):
		c.f.RefuseOverlap("spec.job.jarFile", "as nothing would download it; have an init container fetch it into a volume, and give its path")
	}
}

// validateSubmitterFits refuses what cannot move from the submitter's pod to the JobManager's.
func (c *cluster) validateSubmitterFits(job *JobSpec) {
	own := &c.JobManager
	refuseClashes(c.f, "volumes", job.Volumes, own.Volumes, func(v corev1.Volume) string { return v.Name })
	refuseClashes(c.f, "volumeMounts", job.VolumeMounts, own.VolumeMounts, func(m corev1.VolumeMount) string { return path.Clean(m.MountPath) })
	refuseClashes(c.f, "initContainers", job.InitContainers, slices.Concat(own.InitContainers, own.Sidecars, []corev1.Container{{Name: jobManagerName}}),
		func(c corev1.Container) string { return c.Name })
	dialects.CheckHostPorts(c.f, "spec.job.initContainers", job.InitContainers)
}

func refuseClashes[T any](f *dialects.Findings, list string, moved, there []T, key func(T) string) {
	for i, item := range moved {
		if slices.ContainsFunc(there, func(other T) bool { return key(other) == key(item) && !equality.Semantic.DeepEqual(other, item) }) {
			f.RefuseOverlap(fmt.Sprintf("spec.job.%s[%d]", list, i), fmt.Sprintf("as it moves to the JobManager's pod, where %.70q is defined differently", key(item)))
		}
	}
}

// localJar returns the jar's path in the pod, or a URL if it has none.
func (c *cluster) localJar() string {
	if uri, err := url.Parse(c.Job.JarFile); err == nil && uri.Scheme == "file" {
		return uri.Path
	}
	jar, _ := c.jar()
	return jar
}

// linkJar gives the JobManager's pod what main() would have had where the mode runs it.
func (c *cluster) linkJar(pod *corev1.PodTemplateSpec) {
	job := c.Job
	link := dialects.JarLink{Path: c.localJar(), ClassPath: job.ClassPath}
	if len(link.ClassPath) == 0 {
		link.ClassPath, _ = flinkconf.ParseList(c.flink[flinkconf.ClassPathKey]) // Without one, the setting is left to Flink.
	}
	if job.Mode == Application {
		link.Library = dialects.UserLibFolder
	}
	c.addSubmitterFiles(pod)
	link.AddTo(pod)
}

// addSubmitterFiles gives a pod the volumes and the init containers of the submitter, and the variable that downloads the jar.
func (c *cluster) addSubmitterFiles(pod *corev1.PodTemplateSpec) {
	job := c.Job
	submitter := c.basePod(&job.PodSpec, submitterContainer).Spec
	for _, volume := range submitter.Volumes {
		if !hasVolume(pod.Spec.Volumes, volume.Name) {
			pod.Spec.Volumes = append(pod.Spec.Volumes, volume)
		}
	}
	for _, init := range submitter.InitContainers {
		if i := slices.IndexFunc(pod.Spec.InitContainers, func(own corev1.Container) bool { return own.Name == init.Name }); i >= 0 {
			addMounts(&pod.Spec.InitContainers[i], init.VolumeMounts...)
		} else {
			pod.Spec.InitContainers = append(pod.Spec.InitContainers, init)
		}
	}
	flink := &pod.Spec.Containers[0]
	addMounts(flink, job.VolumeMounts...)
	if jar, download := c.jar(); jar == c.localJar() {
		addVariables(flink, download...)
	}
}
