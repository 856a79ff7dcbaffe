package flinkcluster

import (
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

const submitterContainer = "main"

func (c *cluster) submitterPod(job *JobSpec) model.Pod {
	pod := model.Pod{Template: c.basePod(&job.PodSpec, submitterContainer), ExpandsArguments: true}
	pod.Template.Labels = labels.Merge(pod.Template.Labels, c.commonLabels())
	main := &pod.Template.Spec.Containers[0]
	address := c.nameOf(c.jobManager()) + ":" + number(c.jobManager().port(uiPort))
	addVariables(main, corev1.EnvVar{Name: "FLINK_JM_ADDR", Value: address})

	jar, download := c.jar()
	addVariables(main, download...)

	main.Args = append([]string{"/opt/flink/bin/flink", "run", "--jobmanager", address}, job.options()...)
	// Given a path and no mode, Flink's command line overwrites the setting with NO_CLAIM.
	flag := "--claimMode"
	if c.version.Before(flinkconf.Flink1_20) {
		flag = "--restoreMode"
	}
	main.Args = appendOption(main.Args, flag, dialects.ClaimMode(c.flink))
	if !job.python() {
		// Flink reads no option after the jar.
		pod.Arguments = append([]string{dialects.EscapeVariables(jar)}, job.Args...)
		return pod
	}
	main.Args, pod.Arguments = appendOption(main.Args, "--jarfile", jar), dialects.PythonArgs(job.Args)
	return pod
}

// jar returns what Flink is given, and the variable that has the entrypoint of Google's image download it.
func (c *cluster) jar() (string, []corev1.EnvVar) {
	jar := c.Job.JarFile
	if !c.google || !strings.Contains(jar, "://") {
		return jar, nil
	}
	return "/opt/flink/job/" + path.Base(jar), []corev1.EnvVar{{Name: "FLINK_JOB_JAR_URI", Value: dialects.EscapeVariables(jar)}}
}

func (job *JobSpec) python() bool { return job.PyFile != "" || job.PyModule != "" }

// options are those of `flink run` that every launch of the job has.
func (job *JobSpec) options() []string {
	options := append(appendOption(nil, "--class", job.ClassName), "--parallelism", number(*job.Parallelism))
	if job.NoLoggingToStdout {
		options = append(options, "--sysoutLogging")
	}
	if job.Mode == Detached {
		options = append(options, "--detached")
	}
	for _, entry := range job.ClassPath {
		options = appendOption(options, "-C", entry)
	}
	options = appendOption(options, "--python", job.PyFile)
	options = appendOption(options, "--pyFiles", job.PyFiles)
	return appendOption(options, "--pyModule", job.PyModule)
}

// appendOption adds nothing for an empty value.
func appendOption(args []string, flag, value string) []string {
	if value == "" {
		return args
	}
	return append(args, flag, dialects.EscapeVariables(value))
}
