package dialects

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// ClusterFields names the fields of a kind that [CheckCluster] blames.
type ClusterFields struct {
	Settings, Version, JobManagerMemory, TaskManagerMemory string
}

// CheckCluster finds the mistakes that show only in the pods that a valid manifest leads to.
func CheckCluster(f *Findings, fields ClusterFields, v flinkconf.Version, layout func(model.Cluster) model.Layout) {
	if len(f.Problems) > 0 {
		return
	}
	cluster := layout(model.Cluster{})
	jobManager := cluster.JobManager.Pod
	checkMemory(f, fields.JobManagerMemory, jobManager, flinkconf.JobManager, v)
	checkMemory(f, fields.TaskManagerMemory, jobManager, flinkconf.TaskManager, v)
	if built := versionOfImage(jobManager.Template.Spec.Containers[0].Image); built != 0 && v != 0 && built != v {
		f.Warn(fields.Version, "is %s, and the image is Flink %s, which may not read the settings that Sluice writes for %[1]s", v, built)
	}
	for _, folder := range []flinkconf.Renamed{flinkconf.CheckpointFolder, flinkconf.SavepointFolder} {
		for _, key := range []string{folder.Key, folder.OldKey} {
			local, isFile := strings.CutPrefix(jobManager.Settings[key], "file:")
			if isFile && !strings.Contains(local, "$") && !kube.MountsOf(&jobManager.Template.Spec, "").OnSharedVolume(path.Clean("/"+local)) {
				f.Warn(fields.Settings+Step(key), "is on no volume that the pods share, so the job's state is lost with its pods")
				return
			}
		}
	}
}

// checkMemory only warns if the image or a variable can add settings that Sluice does not see.
func checkMemory(f *Findings, field string, pod model.Pod, role flinkconf.Role, v flinkconf.Version) {
	err := flinkconf.Settings(pod.Settings).CheckMemory(role, v)
	if err == nil {
		return
	}
	flink := pod.Template.Spec.Containers[0]
	amended := slices.ContainsFunc(flink.Env, func(variable corev1.EnvVar) bool { return variable.Name == "FLINK_PROPERTIES" })
	if pod.SettingsFile == "" || amended {
		f.Warn(field, "is memory with which Flink does not start, unless the image divides it otherwise: %v", err)
	} else {
		f.Refuse(field, "is memory with which Flink does not start: %v", err)
	}
}

var versionTag = regexp.MustCompile(`^\d\.\d+`)

// versionOfImage returns the version in the tag of an image that is named flink, as the official one is, and otherwise zero.
func versionOfImage(image string) flinkconf.Version {
	parsed, _ := reference.Parse(image)
	if tagged, ok := parsed.(reference.NamedTagged); ok && (tagged.Name() == "flink" || strings.HasSuffix(tagged.Name(), "apache/flink") || strings.HasSuffix(tagged.Name(), "library/flink")) {
		return flinkconf.ParseVersion(versionTag.FindString(tagged.Tag()))
	}
	return 0
}
