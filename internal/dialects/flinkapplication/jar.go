package flinkapplication

import (
	"cmp"
	"path"
	"strings"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/runner"
)

// layoutWithoutUploads is the layout with a JobManager that takes no upload, and runs its jar for Sluice alone.
func (a *application) layoutWithoutUploads(c model.Cluster) model.Layout {
	layout, folder := a.layout(c), a.FlinkConfig.First(flinkconf.UploadFolderKey)
	jar := path.Join(folder, "flink-web-upload", a.JarName)
	switch {
	case a.script != nil:
		jar = runner.Path
	// A manifest can ask for uploads. And where only the image knows its upload folder, Sluice cannot find the jar.
	case a.FlinkConfig.Enabled(flinkconf.SubmitKey) || !path.IsAbs(folder) || strings.Contains(folder, "$"):
		return layout
	}
	pod := &layout.JobManager.Pod
	pod.Template, pod.Settings[flinkconf.UploadFolderKey] = *pod.Template.DeepCopy(), dialects.UploadFolder
	dialects.LinkJarAt(&pod.Template, jar)
	return layout
}

func (a *application) readScript(f *dialects.Findings, r *kube.Resource) {
	a.script = dialects.ScriptReader{
		Field: "spec.flinkConfig", Keys: a.directives.ScriptKeys, Settings: a.FlinkConfig, Resource: r, Jars: a.options.Jars, Flink: a.version,
		Job: &dialects.JobFields{
			Program: map[string]string{"spec.jarName": a.JarName, "spec.entryClass": *cmp.Or(a.EntryClass, new(""))}, ArgsField: "spec.programArgs", Args: a.args,
		},
	}.Read(f)
	if a.script != nil {
		a.JarName, a.EntryClass = dialects.LinkedJar, new(runner.Class)
	}
}

// mainArgs returns what the job's main class gets.
func (a *application) mainArgs() []string {
	if a.script != nil {
		return a.script.Args
	}
	return a.args
}
