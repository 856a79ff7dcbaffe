package dialects

import (
	"strconv"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// The keys that say where a cluster keeps its HA data.
const (
	NamespaceKey   = "kubernetes.namespace"
	ClusterIDKey   = "kubernetes.cluster-id"
	HAClusterIDKey = "high-availability.cluster-id"
	HAFolderKey    = "high-availability.storageDir"
)

// HAFolder returns the HA storage, under either of its keys.
func (s Settings) HAFolder() string {
	return s.First(HAFolderKey, "high-availability.zookeeper.storageDir")
}

// HASuffix tells a cluster from all others that a name has had. Sluice cannot clear
// ZooKeeper or the HA storage, so no two clusters may ever share a place there.
func HASuffix(uid string, life model.Cluster) string {
	return model.Digest(8, uid, strconv.Itoa(life.Incarnation), life.Since.Format(time.RFC3339Nano))
}
