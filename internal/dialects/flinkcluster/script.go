package flinkcluster

import (
	"net/url"
	"slices"
	"strings"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/runner"
)

func (c *cluster) readScript() {
	reader := dialects.ScriptReader{Field: propertiesField, Keys: c.directives.ScriptKeys, Settings: c.flink, Resource: c.owner, Jars: c.jars, Flink: c.version}
	if job := c.Job; job != nil {
		reader.Job = &dialects.JobFields{ArgsField: "spec.job.args", Args: job.Args, DriverArgs: job.driverArgs(), Program: map[string]string{
			"spec.job.jarFile": job.JarFile, "spec.job.className": job.ClassName,
			"spec.job.pyFile": job.PyFile, "spec.job.pyModule": job.PyModule, "spec.job.pyFiles": job.PyFiles,
		}}
		switch jar := c.localJar(); {
		case jar == "" || job.Mode == Application:
		// Only Flink's command line takes such a jar.
		case !strings.HasPrefix(jar, "/") || jar != job.JarFile && !strings.HasPrefix(job.JarFile, "file:"):
			reader.Job.DriverArgs = nil
		default:
			reader.Job.Jars = []string{(&url.URL{Scheme: "local", Path: jar}).String()}
		}
	}
	c.script = reader.Read(c.f)
}

// driverArgs returns the arguments of Flink's PythonDriver, or nil for a job that is not written in Python.
func (job *JobSpec) driverArgs() []string {
	switch {
	case job.python() && job.Mode != Application:
		options := appendOption(appendOption(appendOption(nil, "--python", job.PyFile), "--pyModule", job.PyModule), "--pyFiles", job.PyFiles)
		return slices.Concat(options, dialects.PythonArgs(job.Args))
	case dialects.AsksForPython(job.ClassName, job.Args):
		return append([]string{}, job.Args...)
	default:
		return nil
	}
}

// withRunner returns the job as Flink starts it. The revision is that of the job as it is written.
func (job JobSpec) withRunner(script *dialects.Script) *JobSpec {
	job.JarFile, job.ClassName, job.Args, job.PyFile, job.PyModule, job.PyFiles = runner.Path, runner.Class, script.Args, "", "", ""
	return &job
}
