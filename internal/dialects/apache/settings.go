package apache

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

const (
	pullPolicyKey = "kubernetes.container.image.pull-policy"
	entryPathKey  = "kubernetes.entry.path"
	entryArgsKey  = "kubernetes.jobmanager.entrypoint.args"
)

// droppedKeys would tie Flink to an address that is not its pod's, or are for a deployer with files of its own.
var droppedKeys = []string{
	"rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host", "taskmanager.host",
	"kubernetes.config.file", "kubernetes.jobmanager.owner.reference",
	"kubernetes.pod-template-file", "kubernetes.pod-template-file.default",
	"kubernetes.pod-template-file.jobmanager", "kubernetes.pod-template-file.taskmanager",
}

// settings returns all that Flink is told. They take the place of the image's own file.
func (c *cluster) settings(instance model.Cluster) flinkconf.Settings {
	settings := c.defaultSettings()
	if c.job != nil {
		maps.Copy(settings, c.job.defaults(c.owner.Name))
	}
	maps.Copy(settings, c.config.flink)
	maps.Copy(settings, c.imposedSettings(instance))

	if folder := flinkconf.CheckpointFolder.In(settings); folder != "" && flinkconf.SavepointFolder.In(settings) == "" {
		settings[flinkconf.SavepointFolder.KeyFor(c.version)] = folder
	}
	if c.jar.classPath != nil {
		settings[flinkconf.ClassPathKey] = c.version.FormatList(c.jar.classPath...)
	}
	if c.job != nil && c.job.vertices != "" {
		settings[flinkconf.VertexOverridesKey] = string(c.job.vertices)
	}
	if c.owner.Labels[colourLabel] != "" {
		dialects.NeverClaim(settings)
	}
	dialects.AddLateDefaults(settings, instance, c.version, c.job != nil)
	settings.Backport(c.version)
	return settings
}

// defaultSettings give way to the manifest's. One that a manifest spells out is no part of its revision.
func (c *cluster) defaultSettings() flinkconf.Settings {
	own := c.config.flink
	defaults := dialects.DefaultSettings(own, c.applicationMode())
	maps.Copy(defaults, c.ports.defaults(own.HighAvailability()))
	maps.Copy(defaults, flinkconf.ModuleOptions(c.version, own))
	maps.Copy(defaults, flinkconf.Settings{
		entryPathKey:                             defaultEntryPath,
		flinkconf.SlotsKey:                       "1",
		flinkconf.ParallelismKey:                 "1",
		serviceTypeKey:                           "ClusterIP",
		"jobmanager.execution.failover-strategy": "region",
		"web.cancel.enable":                      "false",
	})
	if c.job != nil {
		defaults[jobNameKey] = c.owner.Name
	}
	if c.Mode == Native {
		// These would have TaskManagers mount copies of the deployer's files, which Sluice does not make.
		defaults["kubernetes.decorator.kerberos-mount.enabled"] = "false"
		defaults["kubernetes.decorator.hadoop-conf-mount.enabled"] = strconv.FormatBool(own.First(hadoopConfigKey) != "")
	}
	return defaults
}

// imposedSettings follow from other fields, and win over the manifest's.
func (c *cluster) imposedSettings(instance model.Cluster) flinkconf.Settings {
	name := c.owner.Name
	imposed := flinkconf.Settings{
		flinkconf.ClusterIDKey:           c.nameOf(instance),
		flinkconf.NamespaceKey:           c.owner.Namespace,
		flinkconf.RPCAddressKey:          strings.TrimSuffix(c.nameOf(instance)+"."+c.owner.Namespace, "."),
		"execution.target":               c.target(),
		imageRef.KeyFor(c.version):       c.Image,
		pullPolicyKey:                    string(c.ImagePullPolicy),
		"kubernetes.service-account":     c.ServiceAccount,
		"kubernetes.jobmanager.replicas": strconv.Itoa(int(c.jobManagers())),
		"kubernetes.flink.conf.dir":      flinkconf.ConfigFolder,
	}
	for _, r := range c.roles() {
		maps.Copy(imposed, r.resources.settings(r.component, c.version))
	}
	if c.config.flink.HighAvailability() {
		unique := dialects.HASuffix(string(c.owner.UID), instance)
		imposed[flinkconf.HAClusterIDKey] = name + "-" + unique
		imposed["job-result-store.storage-path"] = strings.TrimSuffix(c.config.flink.HAFolder(), "/") + "/job-result-store/" + name + "/" + unique
	}
	if c.job != nil {
		imposed[flinkconf.ParallelismKey] = strconv.Itoa(int(c.job.Parallelism))
	}
	if c.overREST {
		imposed[flinkconf.UploadFolderKey] = dialects.UploadFolder
	}
	if c.applicationMode() {
		// The JobManager has to outlive the job, to say how it ended.
		imposed["execution.shutdown-on-application-finish"] = "false"
	}
	if c.Mode == Native {
		maps.Copy(imposed, c.nativeSettings())
	}
	maps.DeleteFunc(imposed, func(_, value string) bool { return value == "" })
	return imposed
}

// nativeSettings are those that Flink's own client would pass to the JobManager that it starts.
func (c *cluster) nativeSettings() flinkconf.Settings {
	const entrypointKey, entrypoints = "kubernetes.internal.jobmanager.entrypoint.class", "org.apache.flink.kubernetes.entrypoint."
	settings := flinkconf.Settings{"internal.cluster.execution-mode": "NORMAL", entrypointKey: entrypoints + "KubernetesSessionClusterEntrypoint"}
	if c.job == nil {
		return settings
	}
	settings[entrypointKey] = entrypoints + "KubernetesApplicationClusterEntrypoint"
	settings["$internal.application.main"] = c.job.EntryClass
	settings["$internal.application.program-args"] = c.version.FormatList(c.job.Args...)
	if c.job.JarURI != "" {
		settings[jarsKey] = c.version.FormatList(c.job.JarURI)
	}
	return settings
}

func (c *cluster) target() string {
	switch {
	case c.Mode != Native:
		return "remote"
	case c.job == nil:
		return "kubernetes-session"
	default:
		return "kubernetes-application"
	}
}

// dropImposedSettings takes from the configuration what would have no effect, so that it is no part of the revision.
func (c *cluster) dropImposedSettings() {
	own, imposed := c.config.flink, c.imposedSettings(model.Cluster{})
	for _, key := range slices.Sorted(maps.Keys(own)) {
		value, isImposed := imposed[key]
		switch {
		case key == entryArgsKey && c.Mode != Native:
			c.config.warn(key, "is ignored, as only a JobManager in native mode takes it")
		case slices.Contains(droppedKeys, key):
			c.config.warn(key, "is ignored, as it has no use in a pod that Sluice starts")
		case !isImposed:
			continue
		case value != own[key] && key != flinkconf.NamespaceKey && key != flinkconf.ClusterIDKey && key != flinkconf.HAClusterIDKey:
			c.config.warn(key, dialects.SetBySluice)
		}
		delete(own, key)
	}
}
