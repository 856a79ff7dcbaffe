package flinkapplication

import (
	"maps"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// validate repeats the rules of the schema, which a file has not been through, and adds those it cannot express.
func (a *application) validate(f *dialects.Findings) {
	dialects.CheckName(f, a.name, validation.DNS1035LabelMaxLength-len("-")-dialects.RevisionDigits)
	f.Require("spec.image", a.Image)
	dialects.CheckImage(f, "spec.image", a.Image)
	f.Require("spec.jarName", a.JarName)
	if strings.Contains(a.JarName, "/") {
		f.Refuse("spec.jarName", "must be a file name in the JobManager's upload folder, not a path")
	}
	if a.EntryClass == nil {
		f.Refuse("spec.entryClass", "is required")
	}
	dialects.CheckParallelism(f, "spec.parallelism", a.Parallelism)
	dialects.Between(f, "spec.maxCheckpointRestoreAgeSeconds", a.MaxCheckpointRestoreAgeSeconds, 1, math.MaxInt32)

	dialects.CheckPullPolicy(f, "spec.imagePullPolicy", a.ImagePullPolicy)
	dialects.OneOf(f, "spec.deploymentMode", a.DeploymentMode, modeDual, modeSingle, modeBlueGreen)
	dialects.OneOf(f, "spec.scaleMode", a.ScaleMode, "NewCluster", "InPlace")
	dialects.OneOf(f, "spec.deleteMode", a.DeleteMode, "Savepoint", "ForceCancel", "None")

	dialects.CheckSettingsSize(f, "spec.flinkConfig", a.FlinkConfig)
	dialects.CheckJobFolders(f, "spec.flinkConfig", a.FlinkConfig)

	dialects.CheckVolumes(f, "spec.volumes", a.Volumes, "spec.volumeMounts", a.VolumeMounts)
	a.JobManagerConfig.validate(f, "spec.jobManagerConfig", a.processMemory)
	a.TaskManagerConfig.validate(f, "spec.taskManagerConfig", a.processMemory)
	dialects.Between(f, "spec.taskManagerConfig.taskSlots", a.TaskManagerConfig.TaskSlots, 1, math.MaxInt32)

	dialects.CheckJobManagers(f, "spec.jobManagerConfig.replicas", a.JobManagerConfig.Replicas, "spec.flinkConfig", a.FlinkConfig)
}

func (c *PodConfig) validate(f *dialects.Findings, field string, processMemory bool) {
	if c.Resources != nil {
		dialects.CheckResources(f, field+".resources", c.Resources)
	}
	dialects.CheckEnv(f, field+".envConfig.env", c.EnvConfig.Env)
	dialects.Between(f, field+".offHeapMemoryFraction", c.OffHeapMemoryFraction, 0, 1)
	dialects.Between(f, field+".systemMemoryFraction", c.SystemMemoryFraction, 0, 1)
	switch {
	case processMemory && c.OffHeapMemoryFraction != nil:
		f.Warn(field+".offHeapMemoryFraction", "is ignored from Flink 1.11 on; use systemMemoryFraction")
	case !processMemory && c.SystemMemoryFraction != nil:
		f.Warn(field+".systemMemoryFraction", "is ignored unless spec.flinkVersion is 1.11 or later")
	}
}

// validateMemory catches 1500m, which is megabytes to Flink and a byte and a half to Kubernetes.
func (c *PodConfig) validateMemory(f *dialects.Findings, field string) {
	if size, sized := c.flinkMemory(); sized && size >= 0 && size < 1024 {
		f.Refuse(field+".resources", "leaves Flink under 1 MiB of memory: write sizes as 1500Mi, not 1500m, and keep the memory fraction below 1")
	}
}

// validateWithDefaults makes the checks that need the defaults to be in place.
func (a *application) validateWithDefaults(f *dialects.Findings) {
	taken := map[Port]string{}
	for _, port := range a.ports() {
		dialects.Between(f, port.field, new(int32(port.number)), 1, math.MaxUint16)
		if other, clash := taken[port.number]; clash {
			f.Refuse(port.field, "is %d, which %s already uses", port.number, other)
		}
		taken[port.number] = port.field
	}

	a.JobManagerConfig.validateMemory(f, "spec.jobManagerConfig")
	a.TaskManagerConfig.validateMemory(f, "spec.taskManagerConfig")
	if other := a.FlinkConfig[flinkconf.NamespaceKey]; a.FlinkConfig.HighAvailability() && other != "" && a.namespace != "" && other != a.namespace {
		f.Warn("spec.flinkConfig"+dialects.Step(flinkconf.NamespaceKey), "is not the resource's namespace, so Sluice neither sees nor removes the HA data")
	}

	if a.version == 0 {
		f.Warn("spec.flinkVersion", "names no version, so memory is set as for Flink before 1.11")
	}
	if a.ScaleMode == "InPlace" && a.DeploymentMode == modeBlueGreen {
		f.Warn("spec.scaleMode", "is ignored in BlueGreen mode")
	}

	imposed := a.imposedSettings(model.Cluster{}, jobManager)
	maps.Copy(imposed, a.imposedSettings(model.Cluster{}, taskManager))
	for _, key := range slices.Sorted(maps.Keys(imposed)) {
		if value, set := a.FlinkConfig[key]; set && value != imposed[key] {
			f.Warn("spec.flinkConfig"+dialects.Step(key), dialects.SetBySluice)
		}
	}
}
