package flinkapplication

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"strconv"
	"time"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/model"
)

// podIP is filled in by the image's entrypoint.
const podIP = "$HOST_IP"

const namespaceKey = "kubernetes.namespace"

// settings returns all that a role's Flink is told.
func (a *application) settings(c model.Cluster, r role) dialects.Settings {
	settings := a.FlinkConfig.WithDefaults()
	// Flink would keep its HA data in the namespace "default", where Sluice does not look for it.
	if a.FlinkConfig.HighAvailability() && a.namespace != "" && settings[namespaceKey] == "" {
		settings[namespaceKey] = a.namespace
	}
	delete(settings, "jobmanager.rpc.address")
	maps.Copy(settings, a.imposedSettings(c, r))
	settings.CheckpointByDefault()
	settings.ArchiveByDefault(c)
	settings.HastenScheduler()
	return settings
}

// imposedSettings follow from other fields, and win over spec.flinkConfig.
func (a *application) imposedSettings(c model.Cluster, r role) dialects.Settings {
	settings := dialects.Settings{
		"taskmanager.numberOfTaskSlots":       fmt.Sprint(*a.TaskManagerConfig.TaskSlots),
		"jobmanager.rpc.port":                 fmt.Sprint(*a.RPCPort),
		"query.server.port":                   fmt.Sprint(*a.QueryPort),
		"blob.server.port":                    fmt.Sprint(*a.BlobPort),
		"jobmanager.web.port":                 fmt.Sprint(*a.UIPort),
		"rest.port":                           fmt.Sprint(*a.UIPort),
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
		settings["jobmanager.rpc.address"] = a.clusterName(c)
		return settings
	}
	if r == jobManager {
		settings["jobmanager.rpc.address"] = podIP
	}
	settings["kubernetes.cluster-id"] = a.clusterName(c)
	// Sluice cannot clear ZooKeeper or the HA storage, so no two clusters ever share a place there.
	settings["high-availability.cluster-id"] = a.clusterName(c) + "-" + model.Digest(8, a.uid, strconv.Itoa(c.Incarnation), c.Since.Format(time.RFC3339Nano))
	return settings
}

// flinkMemory returns Flink's share of the container's memory in whole KiB, if that has a size.
func (c *PodConfig) flinkMemory() (kibibytes float64, sized bool) {
	memory := cmp.Or(c.Resources.Requests.Memory().Value(), c.Resources.Limits.Memory().Value())
	reserved := *cmp.Or(c.SystemMemoryFraction, c.OffHeapMemoryFraction)
	return math.Floor((float64(memory) - float64(float64(memory)*reserved)) / 1024), memory != 0
}
