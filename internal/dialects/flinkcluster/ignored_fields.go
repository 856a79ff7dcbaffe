package flinkcluster

import (
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
)

// dropIgnoredFields warns of what has no effect, and clears it, so that it is no part of the revision.
func (c *cluster) dropIgnoredFields() {
	if c.RecreateOnUpdate != nil && !*c.RecreateOnUpdate {
		c.f.Warn("spec.recreateOnUpdate", "has no effect: an update replaces the cluster, unless it only scales it")
	}
	if c.BatchSchedulerName != "" {
		drop(c.f, "spec.batchScheduler", &c.BatchScheduler, "beside batchSchedulerName")
	}
	if ingress := c.JobManager.Ingress; ingress != nil && !ingress.UseTLS {
		drop(c.f, "spec.jobManager.ingress.tlsSecretName", &ingress.TLSSecretName, "without useTls")
	}

	if c.Job == nil {
		drop(c.f, property(dialects.SuspendKey), &c.directives.Suspend, "on a session cluster")
		drop(c.f, property(dialects.BakeTimeKey), &c.directives.BakeTime, "on a session cluster")
		drop(c.f, property(dialects.AllowEmptyKey), &c.directives.AllowEmpty, "on a session cluster")
		return
	}
	drop(c.f, property(dialects.AwaitJobsKey), &c.directives.AbandonJobs, "on a cluster that has a job")
	switch {
	case c.Job.Mode == Application:
		c.dropSubmitter(c.Job)
	case c.overlaps():
		c.dropSubmitterPod(c.Job, "with "+overlapSetting+", where the JobManager runs main()")
		if c.Job.Mode == Blocking {
			c.f.Warn("spec.job.mode", "is taken for Detached with %s: main() cannot wait for the job", overlapSetting)
			c.Job.Mode = Detached
		}
	case !c.version.Before(flinkconf.Flink1_10):
		drop(c.f, "spec.job.noLoggingToStdout", &c.Job.NoLoggingToStdout, "from Flink 1.10 on")
	}
}

func (c *cluster) dropSubmitter(job *JobSpec) {
	const why = "in Application mode, which has no submitter"
	drop(c.f, "spec.job.jarFile", &job.JarFile, why+"; put the jar in the image's lib or usrlib folder")
	drop(c.f, "spec.job.classPath", &job.ClassPath, why)
	drop(c.f, "spec.job.pyFile", &job.PyFile, why)
	drop(c.f, "spec.job.pyFiles", &job.PyFiles, why)
	drop(c.f, "spec.job.pyModule", &job.PyModule, why)
	drop(c.f, "spec.job.volumes", &job.Volumes, why)
	drop(c.f, "spec.job.volumeMounts", &job.VolumeMounts, why)
	drop(c.f, "spec.job.initContainers", &job.InitContainers, why)
	c.dropSubmitterPod(job, why)
}

// dropSubmitterPod leaves what may bring the jar.
func (c *cluster) dropSubmitterPod(job *JobSpec, why string) {
	if equality.Semantic.DeepEqual(job.Resources, spotifyResources) {
		// Spotify's schema wrote these into every job.
		job.Resources.Requests, job.Resources.Limits = nil, nil
	}
	drop(c.f, "spec.job.noLoggingToStdout", &job.NoLoggingToStdout, why)
	drop(c.f, "spec.job.resources", &job.Resources, why)
	drop(c.f, "spec.job.nodeSelector", &job.NodeSelector, why)
	drop(c.f, "spec.job.tolerations", &job.Tolerations, why)
	drop(c.f, "spec.job.affinity", &job.Affinity, why)
	drop(c.f, "spec.job.hostAliases", &job.HostAliases, why)
	drop(c.f, "spec.job.securityContext", &job.SecurityContext, why)
	drop(c.f, "spec.job.podLabels", &job.PodLabels, why)
	drop(c.f, "spec.job.podAnnotations", &job.PodAnnotations, why)
}

func drop[T any](f *dialects.Findings, field string, value *T, why string) {
	var zero T
	if !equality.Semantic.DeepEqual(*value, zero) {
		f.Warn(field, "has no effect %s", why)
	}
	*value = zero
}
