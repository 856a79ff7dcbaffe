package flinkapplication

import (
	"cmp"
	"fmt"
	"maps"
	"math"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// podIP is filled in by the image's entrypoint.
const podIP = "$HOST_IP"

// settings returns all that a role's Flink is told.
func (a *application) settings(c model.Cluster, r role) flinkconf.Settings {
	settings := dialects.DefaultSettings(a.FlinkConfig, false)
	maps.Copy(settings, a.FlinkConfig)
	// Flink would keep its HA data in the namespace "default", where Sluice does not look for it.
	if a.FlinkConfig.HighAvailability() && a.namespace != "" && settings[flinkconf.NamespaceKey] == "" {
		settings[flinkconf.NamespaceKey] = a.namespace
	}
	delete(settings, flinkconf.RPCAddressKey)
	maps.Copy(settings, a.imposedSettings(c, r))
	dialects.AddLateDefaults(settings, c, a.version, true)
	return settings
}

// imposedSettings follow from other fields, and win over spec.flinkConfig.
func (a *application) imposedSettings(c model.Cluster, r role) flinkconf.Settings {
	settings := flinkconf.Settings{
		flinkconf.SlotsKey:                    fmt.Sprint(*a.TaskManagerConfig.TaskSlots),
		flinkconf.RPCPortKey:                  fmt.Sprint(*a.RPCPort),
		flinkconf.QueryPortKey:                fmt.Sprint(*a.QueryPort),
		flinkconf.BlobPortKey:                 fmt.Sprint(*a.BlobPort),
		"jobmanager.web.port":                 fmt.Sprint(*a.UIPort),
		flinkconf.RESTPortKey:                 fmt.Sprint(*a.UIPort),
		"metrics.internal.query-service.port": fmt.Sprint(*a.MetricsQueryPort),
	}
	for _, r := range []role{jobManager, taskManager} {
		key := string(r) + ".heap.size"
		if a.processMemory {
			key = string(r) + ".memory.process.size"
		}
		if size, sized := a.config(r).flinkMemory(); sized {
			settings[key] = fmt.Sprintf("%.0fk", size)
		}
	}

	if r == taskManager {
		settings["taskmanager.host"] = podIP
	}
	if !a.FlinkConfig.HighAvailability() {
		settings[flinkconf.RPCAddressKey] = a.clusterName(c)
		return settings
	}
	if r == jobManager {
		settings[flinkconf.RPCAddressKey] = podIP
	}
	settings[flinkconf.ClusterIDKey] = a.clusterName(c)
	settings[flinkconf.HAClusterIDKey] = a.clusterName(c) + "-" + dialects.HASuffix(a.uid, c)
	return settings
}

// flinkMemory returns Flink's share of the container's memory in whole KiB, if that has a size.
func (c *PodConfig) flinkMemory() (kibibytes float64, sized bool) {
	memory := cmp.Or(c.Resources.Requests.Memory().Value(), c.Resources.Limits.Memory().Value())
	reserved := *cmp.Or(c.SystemMemoryFraction, c.OffHeapMemoryFraction)
	return math.Floor((float64(memory) - float64(float64(memory)*reserved)) / 1024), memory != 0
}
