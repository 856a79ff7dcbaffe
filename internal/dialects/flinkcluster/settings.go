package flinkcluster

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
)

const propertiesField = "spec.flinkProperties"

func property(key string) string { return propertiesField + dialects.Step(key) }

func number(n int32) string { return strconv.Itoa(int(n)) }

// settings returns all that Flink is told. They take the place of the image's own file.
func (c *cluster) settings() flinkconf.Settings {
	settings := c.defaultSettings()
	maps.Copy(settings, c.flink)
	maps.Copy(settings, c.imposedSettings())
	if c.overlaps() {
		settings[flinkconf.ClusterIDKey] = c.haIdentity(c.instance)
	}
	dialects.AddLateDefaults(settings, c.instance, c.version, c.Job != nil)
	settings.Backport(c.version)
	return settings
}

// defaultSettings give way to the manifest's. One that a manifest spells out is no part of its revision.
func (c *cluster) defaultSettings() flinkconf.Settings {
	defaults := dialects.DefaultSettings(c.flink, c.applicationMode())
	maps.Copy(defaults, flinkconf.ModuleOptions(c.version, c.flink))
	maps.Copy(defaults, flinkconf.Settings{
		flinkconf.SlotsKey:           number(c.defaultSlots()),
		flinkconf.TaskManagerPortKey: number(c.taskManager().port(rpcPort)),
		flinkconf.ClusterIDKey:       c.owner.Name,
		flinkconf.NamespaceKey:       c.owner.Namespace,
	})
	for _, r := range c.roles() {
		if key, size := c.memorySetting(r); !c.sizedOtherwise(r) {
			defaults[key] = size
		}
	}
	if c.flink.HighAvailability() {
		// Flink would pick this port at random, where no probe finds it.
		defaults[flinkconf.HAPortKey] = number(c.jobManager().port(rpcPort))
	}
	maps.DeleteFunc(defaults, func(_, value string) bool { return value == "" })
	return defaults
}

// imposedSettings follow from other fields, and win over the manifest's.
func (c *cluster) imposedSettings() flinkconf.Settings {
	jobManager := c.jobManager()
	imposed := flinkconf.Settings{
		flinkconf.RPCAddressKey: c.workloadName(jobManager),
		flinkconf.RPCPortKey:    number(jobManager.port(rpcPort)),
		flinkconf.BlobPortKey:   number(jobManager.port(blobPort)),
		flinkconf.QueryPortKey:  number(jobManager.port(queryPort)),
		flinkconf.RESTPortKey:   number(jobManager.port(uiPort)),
	}
	if _, set := c.FlinkProperties[flinkconf.RESTBindPortKey]; set {
		imposed[flinkconf.RESTBindPortKey] = imposed[flinkconf.RESTPortKey]
	}
	if c.flink.HighAvailability() {
		imposed[flinkconf.HAClusterIDKey] = c.owner.Name + "-" + dialects.HASuffix(string(c.owner.UID), c.instance)
	}
	if c.Job != nil {
		imposed[flinkconf.ParallelismKey] = number(*c.Job.Parallelism)
		if c.Job.SavepointsDir != "" {
			imposed[flinkconf.SavepointFolder.KeyFor(c.version)] = c.Job.SavepointsDir
		}
	}
	if c.overREST() {
		imposed[flinkconf.UploadFolderKey] = dialects.UploadFolder
	}
	if c.applicationMode() {
		// The JobManager has to outlive the job, to say how it ended.
		imposed["execution.shutdown-on-application-finish"] = "false"
	}
	return imposed
}

// readSettings checks the manifest's own, and takes from them what a field says too, or what would have no effect.
func (c *cluster) readSettings() {
	if job := c.Job; job != nil {
		c.take(&job.SavepointsDir, "spec.job.savepointsDir", flinkconf.SavepointFolder)
		// Left among the settings, this would rewind every job.
		c.take(&job.FromSavepoint, fromSavepointField, flinkconf.RestorePath)
		c.validateSavepoints(job)
		if job.SavepointFormatType == Native {
			dialects.CheckNativeFormat(c.f, propertiesField, c.flink)
		}
		dialects.CheckClaimMode(c.f, propertiesField, c.flink, c.claimObstacle())
	}

	dialects.CheckSettingsSize(c.f, propertiesField, c.flink)
	dialects.CheckJobFolders(c.f, propertiesField, c.flink)
	imposed := c.imposedSettings()
	for _, key := range slices.Sorted(maps.Keys(c.flink)) {
		if value, isImposed := imposed[key]; isImposed {
			if value != c.flink.First(key) {
				c.f.Warn(property(key), dialects.SetBySluice)
			}
			delete(c.flink, key)
		} else if c.flink.First(key) == "" {
			// Flink skips such a line, so it must not take the place of a default.
			delete(c.flink, key)
		}
	}
	if c.flink.HighAvailability() {
		c.validateHighAvailability()
	}
	if c.flink.Reactive() && !c.applicationMode() && !c.overlaps() {
		c.f.Warn(property(flinkconf.SchedulerModeKey), "is reactive, with which Flink starts only in Application mode")
	}
}

// take moves a setting into the field that says the same, unless that is set.
func (c *cluster) take(value *string, field string, setting flinkconf.Renamed) {
	for _, key := range []string{setting.Key, setting.OldKey} {
		own := c.flink.First(key)
		if *value = cmp.Or(*value, own); own != "" && own != *value {
			c.f.Warn(property(key), "is ignored, as %s is set", field)
		}
		delete(c.flink, key)
	}
	dialects.CheckStatePath(c.f, field, *value)
}

func (c *cluster) validateHighAvailability() {
	dialects.CheckHAFolder(c.f, propertiesField, c.flink)
	if id := c.flink.First(flinkconf.ClusterIDKey); len(validation.IsValidLabelValue(id)) > 0 {
		c.f.Refuse(property(flinkconf.ClusterIDKey), "must be a valid label value, as Flink puts it in a label")
	}
	if own := c.flink.First(flinkconf.NamespaceKey); own != "" && c.owner.Namespace != "" && own != c.owner.Namespace {
		c.f.Refuse(property(flinkconf.NamespaceKey), "must be the resource's own namespace, where Sluice looks for HA data")
	}
}

func (c *cluster) claimObstacle() string {
	if c.applicationMode() {
		return dialects.StandaloneCannotClaim
	}
	return ""
}
