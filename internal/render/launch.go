package render

import (
	_ "embed" // for the script
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/launcher"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/runner"
)

// In application mode a JobManager runs its job as it starts, so one that Kubernetes restarts
// or replaces would run it again from its first state. Here it waits for its launch options instead.
//
// The first process gets those options from an annotation of its pod. Under HA, every later one gets
// the recovery options from the cluster's ConfigMap, and so recovers the job without Sluice.

//go:embed launch.sh
var launchScript string

// RecoveryOptionsKey is the key of the recovery options in the ConfigMap.
const RecoveryOptionsKey = "sluice-standing-order"

const optionsFolder, releaseFile = "/sluice/orders", "release"

// Launch is a job for a JobManager that waits, or for a submitter.
type Launch struct {
	JobID          string
	Path           string
	AllowUnclaimed bool
}

// LaunchOptions returns the options that start the job, one a line.
func (c Cluster) LaunchOptions(launch Launch) string {
	options := c.options(launch)
	if c.Layout.Launcher && c.Layout.EntryClass != "" {
		options = append(options, c.mainClass(c.Layout.EntryClass)...)
	}
	return strings.Join(options, "\n")
}

// LauncherOptions returns the options that start the launcher in place of the job, one a line.
func (c Cluster) LauncherOptions(l model.Launcher, slots int32) string {
	hold := launcher.Hold{EntryClass: c.Layout.EntryClass, BeforeMain: l.BeforeMain, WarmUpJob: model.WarmUpJob, Slots: slots, File: optionsFolder + "/" + releaseFile}
	if c.Native {
		hold.Annotation = ReleaseAnnotation // Only its service account is known to be allowed to watch pods.
	}
	return strings.Join(slices.Concat(c.options(Launch{JobID: l.JobID}), c.mainClass(launcher.Class), hold.Options()), "\n")
}

func (c Cluster) mainClass(name string) []string {
	if c.Native {
		return []string{"-D", "$internal.application.main=" + name}
	}
	return []string{"--job-classname", name}
}

func (c Cluster) options(launch Launch) []string {
	var options []string
	add := func(flag, value string, keys ...string) {
		// Flink's command line has no flag for the job id, and a native JobManager has none at all.
		if !c.Native && (c.Launch != model.LaunchBySubmitter || flag != "--job-id") {
			options = append(options, flag)
			if value != "true" {
				options = append(options, value)
			}
			return
		}
		for _, key := range keys {
			options = append(options, "-D", key+"="+value)
		}
	}
	add("--job-id", launch.JobID, "$internal.pipeline.job-id")
	if launch.Path != "" {
		add("--fromSavepoint", launch.Path, flinkconf.RestorePath.OldKey, flinkconf.RestorePath.Key)
	}
	if launch.AllowUnclaimed {
		add("--allowNonRestoredState", "true", flinkconf.IgnoreUnclaimed.OldKey, flinkconf.IgnoreUnclaimed.Key)
	}
	return options
}

// awaitLaunchOptions wraps the command of a JobManager, whose Args end where the launch options go.
func (c Cluster) awaitLaunchOptions(template *corev1.PodTemplateSpec) {
	const optionsVolume, usedVolume = "sluice-orders", "sluice-used"
	flink, files := &template.Spec.Containers[0], annotationFile("own", LaunchOptionsAnnotation)
	if c.Layout.Launcher {
		files = append(files, annotationFile(releaseFile, ReleaseAnnotation)...)
		flink.Env = append(flink.Env, corev1.EnvVar{Name: "SLUICE_LAUNCHER_CLASS", Value: launcher.EncodedClass()},
			corev1.EnvVar{Name: launcher.PodNameVariable, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.name"}}})
	}
	if c.Layout.Runner != nil && !c.Native {
		// A standalone JobManager looks for its main class on the class path. See launch.sh for the variable.
		flink.Env = append(flink.Env, corev1.EnvVar{Name: "YARN_CONF_DIR", Value: runner.Path})
	}
	template.Spec.Volumes = append(template.Spec.Volumes,
		corev1.Volume{Name: optionsVolume, VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{
			{DownwardAPI: &corev1.DownwardAPIProjection{Items: files}},
			{ConfigMap: &corev1.ConfigMapProjection{
				LocalObjectReference: corev1.LocalObjectReference{Name: c.Layout.Config.Name},
				Items:                []corev1.KeyToPath{{Key: RecoveryOptionsKey, Path: "standing"}}, Optional: new(true),
			}},
		}}}},
		corev1.Volume{Name: usedVolume, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
	)
	flink.VolumeMounts = append(flink.VolumeMounts,
		corev1.VolumeMount{Name: optionsVolume, MountPath: optionsFolder}, corev1.VolumeMount{Name: usedVolume, MountPath: "/sluice/used"})
	command := slices.Concat(flink.Command, flink.Args)
	wrapper := []string{"bash", "-c", launchScript, "sluice-launch", strconv.Itoa(len(command))}
	if flink.Command == nil {
		flink.Args = slices.Concat(wrapper, command)
	} else {
		flink.Command, flink.Args = wrapper, command
	}
}
