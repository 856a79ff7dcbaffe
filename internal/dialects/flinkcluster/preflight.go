package flinkcluster

import (
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// preflight turns a pod that is like the JobManager's into one that is like the pod in which main() runs.
func (c *cluster) preflight(pod model.Pod) (model.Pod, *model.PreflightJob) {
	job := c.Job
	if job == nil || job.python() {
		return pod, nil
	}
	pod.Template, pod.Arguments, pod.ExpandsArguments = *pod.Template.DeepCopy(), job.Args, true
	if c.hasSubmitter() {
		pod.Template = c.submitterPod(job).Template
		pod.Template.Spec.Containers[0].Args = nil
	} else if c.overREST() {
		c.addSubmitterFiles(&pod.Template)
	}
	unmountConfig(&pod.Template)
	if c.applicationMode() {
		return pod, &model.PreflightJob{EntryClass: job.ClassName, UserLib: true}
	}
	if len(job.ClassPath) > 0 {
		pod.Settings = labels.Merge(pod.Settings, labels.Set{flinkconf.ClassPathKey: c.version.FormatList(job.ClassPath...)})
	}
	return pod, &model.PreflightJob{Jar: c.localJar(), EntryClass: job.ClassName, UserLib: job.Mode == Application}
}
