package model

import "time"

// Load is what the samples of a running job's metrics show. Its rates are in records a second.
type Load struct {
	// Missing says why the samples allow no decision yet. The vertices may then be unmeasured, or absent.
	Missing string `json:"missing,omitempty"`
	// Covered is how long the job has been sampled at its present size without a gap. Period is the latest part of that, which the figures are from.
	Covered time.Duration `json:"covered,omitempty"`
	Period  time.Duration `json:"period,omitempty"`
	// Vertices have each vertex after its inputs.
	Vertices []VertexLoad `json:"vertices,omitempty"`
	// FreeSlots have been free in every recent sample. They are read only if nobody adds TaskManagers.
	FreeSlots int32 `json:"freeSlots,omitempty"`
	// MostTaskManagers is how many the namespace's ResourceQuotas admit, or zero. It is read only for a job that may have to grow.
	MostTaskManagers int32     `json:"mostTaskManagers,omitempty"`
	Memory           MemoryUse `json:"memory,omitzero"`
}

// Vertex is one vertex of a job's graph.
type Vertex struct {
	ID string `json:"id"`
	// Name is cut short. NameDigest is of the whole name.
	Name             string `json:"name"`
	NameDigest       string `json:"nameDigest"`
	Parallelism      int32  `json:"parallelism"`
	MaxParallelism   int32  `json:"maxParallelism"`
	SlotSharingGroup string `json:"slotSharingGroup,omitempty"`
	// Inputs is empty for a source.
	Inputs []Edge `json:"inputs,omitempty"`
	// Partitions is how many a source reads, or zero if that is unknown.
	Partitions int32 `json:"partitions,omitempty"`
}

// Edge leads into a vertex.
type Edge struct {
	Sender   string       `json:"sender"`
	Strategy ShipStrategy `json:"strategy"`
}

// ShipStrategy is how an edge spreads records over subtasks.
type ShipStrategy string

// The strategies that the autoscaler tells apart.
const (
	ShipForward ShipStrategy = "FORWARD"
	ShipHash    ShipStrategy = "HASH"
	ShipRescale ShipStrategy = "RESCALE"
	ShipOther   ShipStrategy = "OTHER"
)

// Shards returns the number of partitions or key groups that the vertex's subtasks share, or zero if its work can be split at will.
func (v Vertex) Shards() int32 {
	for _, input := range v.Inputs {
		if input.Strategy == ShipHash {
			return v.MaxParallelism
		}
	}
	return v.Partitions
}

// VertexLoad is the load of one vertex.
type VertexLoad struct {
	Vertex
	// Measured is false for a vertex that has finished, or that reports no busy time, as a legacy source does.
	Measured bool `json:"measured,omitempty"`
	// Rate is what the vertex processes. Demand is what would reach it if no vertex held records back, and Trend is how much that gains in a second.
	Rate   float64 `json:"rate"`
	Demand float64 `json:"demand"`
	Trend  float64 `json:"trend,omitempty"`
	// Capacity is the rate at which the vertex would be busy all the time. It is zero if the vertex has never processed a record.
	Capacity float64 `json:"capacity"`
	// Lag counts the records that will reach the vertex for those that wait in front of the sources.
	Lag float64 `json:"lag"`
	// Busy is a share of time. Skew is the busy time of the busiest subtask over the average.
	Busy float64 `json:"busy"`
	Skew float64 `json:"skew,omitempty"`
	// Warming is set while the capacity is still rising, as it does while caches fill.
	Warming bool `json:"warming,omitempty"`

	// Utilization is Demand over Capacity, and Margin is how much of that may be noise.
	Utilization float64 `json:"utilization"`
	Margin      float64 `json:"margin,omitempty"`
	// Peak is the highest utilization within [Autoscaler.ScaleDownDelay].
	Peak float64 `json:"peak"`
	// Soon and Later are the highest that the daily pattern predicts for the next half hour, and for the next hour and a half.
	Soon  float64 `json:"soon,omitempty"`
	Later float64 `json:"later,omitempty"`
}

// MemoryUse is that of the TaskManager that uses the most. The sizes are averages, in bytes.
type MemoryUse struct {
	Heap      int64 `json:"heap"`
	Metaspace int64 `json:"metaspace"`
	Managed   int64 `json:"managed"`
	// HeapUsage is a share of the largest heap, and GCPressure is the latest share of time.
	HeapUsage  float64 `json:"heapUsage"`
	GCPressure float64 `json:"gcPressure"`
}
