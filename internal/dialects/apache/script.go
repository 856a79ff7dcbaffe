package apache

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/sluice-operator/sluice/internal/artifact"
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/runner"
)

func (j *job) fields() *dialects.JobFields {
	fields := &dialects.JobFields{
		Program: map[string]string{j.field("jarURI"): j.JarURI, j.field("entryClass"): j.EntryClass}, ArgsField: j.field("args"), Args: j.Args,
	}
	if dialects.AsksForPython(j.EntryClass, j.Args) {
		fields.DriverArgs = append([]string{}, j.Args...)
	}
	return fields
}

// jobFields passes the jar of a Python job on only where Flink would load it. Mostly it is a placeholder.
func (c *cluster) jobFields() *dialects.JobFields {
	fields := c.job.fields()
	_, file, local := strings.Cut(strings.Replace(c.job.JarURI, "file://", "local://", 1), "local://")
	if local && c.Mode == Standalone && !strings.HasPrefix(path.Base(file), "flink-python") && !strings.HasPrefix(file, dialects.UserLibFolder+"/") {
		fields.Jars = []string{"local://" + file}
	}
	return fields
}

func (c *cluster) readScript(job *dialects.JobFields) {
	c.script = dialects.ScriptReader{
		Field: c.config.field, Keys: c.config.directives.ScriptKeys, Settings: c.config.flink, Resource: c.owner, Jars: c.options.Jars, Flink: c.version, Job: job,
	}.Read(c.f)
}

// withRunner returns the cluster with its job as Flink starts it. The revision is that of the job as it is written.
func (c *cluster) withRunner() *cluster {
	if c.script == nil {
		return c
	}
	own, job := *c, *c.job
	job.JarURI, job.EntryClass, job.Args = "local://"+runner.Path, runner.Class, c.script.Args
	classPath, _ := flinkconf.ParseList(c.config.flink[flinkconf.ClassPathKey]) // Without one, the setting is left to Flink.
	own.job, own.jar = &job, jar{link: dialects.JarLink{Path: runner.Path, Library: dialects.UserLibFolder, ClassPath: classPath}}
	return &own
}

func (j *sessionJob) readScript(r *kube.Resource, jars artifact.Policy) {
	reader := dialects.ScriptReader{
		Field: j.config.field, Keys: j.config.directives.ScriptKeys, InheritedRepository: j.session.config.directives.ScriptKeys.First(dialects.MavenRepositoryKey),
		Resource: r, Jars: jars, Flink: j.session.version, Job: j.job.fields(),
	}
	if j.session.known {
		reader.Settings = j.settings
	} else {
		reader.Flink = flinkconf.Flink1_18 // The revision must not depend on the session cluster.
	}
	// Sluice uploads such a jar, which may have more in it than Flink's driver.
	if j.job.JarURI != "" {
		reader.Job.DriverArgs = nil
	}
	j.script = reader.Read(j.f)
}

func inlineIn(spec json.RawMessage) func(*dialects.Script) json.RawMessage {
	return func(s *dialects.Script) json.RawMessage {
		return nestedAs(jobEditPaths.Inline(flattened(spec), s), spec)
	}
}
