package apache

import (
	"net/url"
	"path"
	"strings"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

const (
	jarsKey            = "pipeline.jars"
	artifactsKey       = "user.artifacts.artifact-list"
	artifactsFolderKey = "user.artifacts.base-dir"
	localJarsOnly      = "must start with local://, as Flink fetches other jars only from 1.19 on"
)

// jar is how the JobManager of an application comes by its jar. The zero value is that it has it on its class path.
type jar struct {
	// remote is set for one that Flink downloads.
	remote bool
	// classPath replaces the user's, to add a jar that a standalone cluster would not find by itself.
	classPath []string
	// link replaces both, for a job that is submitted over REST.
	link dialects.JarLink
}

func (c *cluster) readJar() {
	field, uri := c.job.field("jarURI"), c.job.JarURI
	dialects.CheckSlashes(c.f, field, uri)
	if c.overlaps && c.job.isPython() {
		c.f.RefuseOverlap(c.field("job"), "as a Python job needs Flink 1.18 for that")
	}
	parsed, err := url.Parse(uri)
	switch {
	case uri == "" && !c.overREST:
		if c.Mode == Native && c.version.Before(flinkconf.Flink2_0) && c.config.flink.First(jarsKey) == "" && !c.job.isPython() {
			c.f.Warn(field, "is missing, and in native mode Flink %s does not start without a jar", c.version)
		}
	case err != nil || uri != "" && (strings.ContainsRune(uri, ' ') || parsed.Path == "" || uri[0] == '-'):
		c.f.Refuse(field, "must be a URI such as local://%s/job.jar", dialects.UserLibFolder)
	case c.overREST:
		c.linkJar(parsed)
	case parsed.Scheme != "local" && !c.version.Before(flinkconf.Flink1_19):
		c.jar.remote = true
	case parsed.Scheme != "local" && c.job.isPython(): // Flink does not look at the jar.
	case parsed.Scheme != "local" && (parsed.Scheme != "file" || c.Mode == Native):
		c.f.Refuse(field, localJarsOnly)
	// A second entry for a jar in that folder would leave Flink with two main classes to choose from.
	case c.Mode == Standalone && !strings.HasPrefix(path.Clean(parsed.Path), dialects.UserLibFolder+"/"):
		c.jar.classPath = append(c.config.list(flinkconf.ClassPathKey), "file://"+parsed.EscapedPath())
	}
}

// preflight adds the job to a pod that is like the JobManager's.
func (c *cluster) preflight(pod model.Pod) (model.Pod, *model.PreflightJob) {
	if c.job == nil || c.job.isPython() {
		return pod, nil
	}
	pod.Template, pod.Arguments = *pod.Template.DeepCopy(), c.job.Args
	c.provideUserLib(&pod.Template)
	job := &model.PreflightJob{Jar: c.job.JarURI, EntryClass: c.job.EntryClass, UserLib: true}
	switch jars := c.config.list(jarsKey); {
	case c.applicationMode() && c.Mode == Standalone && !c.jar.remote:
		job.Jar = "" // Such a JobManager finds the job on its class path.
	case c.Mode == Native && job.Jar == "" && len(jars) > 0:
		job.Jar = jars[0]
	}
	return pod, job
}

// downloads reports whether Flink fetches files before it runs main().
func (c *cluster) downloads() bool {
	return c.applicationMode() && (c.jar.remote || c.config.flink.First(artifactsKey) != "")
}

func (j *job) isPython() bool {
	return strings.HasPrefix(j.EntryClass, "org.apache.flink.client.python.") || dialects.AsksForPython(j.EntryClass, j.Args)
}
