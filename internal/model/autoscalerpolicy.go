package model

import "time"

// AutoscalerPolicy is what the keys under job.autoscaler ask for, with what the autoscaler has to know of the cluster.
// docs/autoscaler.md explains the keys.
type AutoscalerPolicy struct {
	AdviceOnly bool   `json:"adviceOnly,omitempty"`
	ResetNonce string `json:"resetNonce,omitempty"`

	// Stabilization is how long the metrics of a job that has just started are ignored.
	Stabilization time.Duration `json:"stabilization"`
	// Window is the period whose averages decide. If it is zero, Sluice decides as soon as the evidence is enough, and looks ahead.
	Window     time.Duration      `json:"window,omitempty"`
	Aggregator BusyTimeAggregator `json:"aggregator"`
	// Timeout bounds the queries for one vertex.
	Timeout      time.Duration `json:"timeout"`
	ObservedRate ObservedRate  `json:"observedRate"`

	Utilization UtilizationBand `json:"utilization"`
	// CatchUp is the time in which a job is to work off its lag. If it is nil, that time depends on the lag.
	CatchUp *time.Duration `json:"catchUp,omitempty"`
	// RestartTime is how long a rescale is taken to last. With MeasureRestarts, it holds only until one has been measured.
	RestartTime      time.Duration `json:"restartTime"`
	MeasureRestarts  bool          `json:"measureRestarts,omitempty"`
	RestartTimeLimit time.Duration `json:"restartTimeLimit"`
	// BacklogThreshold is the lag, in time, from which a job counts as working off a backlog.
	BacklogThreshold time.Duration `json:"backlogThreshold"`

	// MaxScaleDown and MaxScaleUp are the largest shares of its parallelism that a vertex loses or gains in one step.
	MaxScaleDown   float64             `json:"maxScaleDown"`
	MaxScaleUp     float64             `json:"maxScaleUp"`
	MinParallelism int32               `json:"minParallelism"`
	MaxParallelism int32               `json:"maxParallelism"`
	Scalability    ObservedScalability `json:"scalability"`
	Alignment      Alignment           `json:"alignment,omitempty"`
	// ScaleDownInterval is nil if it depends on the job's past. See [Autoscaler.ScaleDownDelay].
	ScaleDownInterval *time.Duration `json:"scaleDownInterval,omitempty"`

	OnIneffective OnIneffective `json:"onIneffective,omitempty"`
	// EffectivenessThreshold is the share of the expected gain below which a step counts as ineffective.
	EffectivenessThreshold float64 `json:"effectivenessThreshold"`

	ExcludedVertices []string `json:"excludedVertices,omitempty"`
	ExcludedPeriods  []Period `json:"excludedPeriods,omitempty"`
	// MaxGCPressure and MaxHeapUsage are shares of time and of the heap. No job is rescaled above either.
	MaxGCPressure float64      `json:"maxGCPressure"`
	MaxHeapUsage  float64      `json:"maxHeapUsage"`
	Quota         Requests     `json:"quota,omitzero"`
	MemoryTuning  MemoryTuning `json:"memoryTuning,omitzero"`

	HistoryCount  int32         `json:"historyCount"`
	HistoryAge    time.Duration `json:"historyAge"`
	EventInterval time.Duration `json:"eventInterval"`

	TaskManagers TaskManagerPool `json:"taskManagers"`
	Overrides    OverrideSupport `json:"overrides,omitempty"`
}

// ReadsMemory reports whether a decision needs the TaskManagers' use of memory.
func (p *AutoscalerPolicy) ReadsMemory() bool {
	return p.MemoryTuning.Enabled || p.MaxGCPressure < 1 || p.MaxHeapUsage < 1
}

// UtilizationBand holds shares of a vertex's capacity. A vertex that is outside Min and Max is rescaled to Target.
type UtilizationBand struct {
	Min    float64 `json:"min"`
	Target float64 `json:"target"`
	Max    float64 `json:"max"`
}

// BusyTimeAggregator says which subtasks stand for their vertex.
type BusyTimeAggregator string

// The aggregators.
const (
	BusiestSubtask   BusyTimeAggregator = "MAX"
	AverageSubtask   BusyTimeAggregator = "AVG"
	LeastBusySubtask BusyTimeAggregator = "MIN"
)

// ObservedRate says when the rate of a source that lags replaces the capacity that its busy time suggests.
type ObservedRate struct {
	LagThreshold    time.Duration `json:"lagThreshold"`
	SwitchThreshold float64       `json:"switchThreshold"`
	MinObservations int32         `json:"minObservations"`
}

// ObservedScalability lets past steps show that a vertex does not scale in proportion to its parallelism.
type ObservedScalability struct {
	Enabled         bool    `json:"enabled,omitempty"`
	MinObservations int32   `json:"minObservations"`
	MinCoefficient  float64 `json:"minCoefficient"`
}

// Alignment says how a parallelism is fitted to the number of partitions or key groups.
type Alignment string

const (
	// AlignToBusiest chooses the lowest parallelism at which the subtask with the most partitions or key groups keeps up.
	AlignToBusiest Alignment = ""
	// AlignBalanced rounds up to a divisor, or to a parallelism that spreads them better.
	AlignBalanced Alignment = "BALANCED"
	// AlignEvenly rounds up to a divisor.
	AlignEvenly Alignment = "EVENLY_SPREAD"
	// AlignOff does not round.
	AlignOff Alignment = "OFF"
	// AdjustBalanced is like AlignBalanced, but rounds down if it cannot round up. It comes from the older key.
	AdjustBalanced Alignment = "ADJUST_MAXIMIZE_UTILISATION"
	// AdjustEvenly is the same for AlignEvenly.
	AdjustEvenly Alignment = "ADJUST_EVENLY_SPREAD"
)

// OnIneffective is what becomes of a vertex whose last growth bought nothing.
type OnIneffective string

const (
	// UndoIneffective returns the vertex to its earlier size, and keeps it there for a time.
	UndoIneffective OnIneffective = ""
	// BlockIneffective keeps the vertex from growing further.
	BlockIneffective OnIneffective = "block"
	// ReportIneffective only raises an Event.
	ReportIneffective OnIneffective = "report"
)

// Period is a part of the calendar, in UTC. It holds when both its cron expression and its time of day do, as far as they are set.
type Period struct {
	Cron string `json:"cron,omitempty"`
	// From and To count from midnight. To is zero for the whole day.
	From time.Duration `json:"from,omitempty"`
	To   time.Duration `json:"to,omitempty"`
}

// Includes reports whether the second of the given time is in the period.
func (p Period) Includes(at time.Time) bool {
	at = at.UTC().Truncate(time.Second)
	if ofDay := at.Sub(at.Truncate(24 * time.Hour)); p.To > 0 && (ofDay < p.From || ofDay > p.To) {
		return false
	}
	next, err := Schedule{Cron: p.Cron}.Next(at.Add(-time.Second))
	return p.Cron == "" || err == nil && next.Equal(at)
}

// TaskManagerPool describes the TaskManagers that a job gets its slots from.
type TaskManagerPool struct {
	AddedBy Provisioner `json:"addedBy,omitempty"`
	// Shared is set for those of a session cluster.
	Shared bool `json:"shared,omitempty"`
	// Slots and Requests are those of one TaskManager.
	Slots    int32    `json:"slots"`
	Requests Requests `json:"requests,omitzero"`
}

// For returns how many TaskManagers have the given number of slots.
func (p TaskManagerPool) For(slots int32) int32 { return (slots + p.Slots - 1) / p.Slots }

// Provisioner is who adds and removes TaskManagers for the autoscaler.
type Provisioner string

const (
	// ByNobody means that the manifest fixes their number.
	ByNobody Provisioner = ""
	// ByFlink is Flink's native mode.
	ByFlink Provisioner = "flink"
	// BySluice means that Sluice resizes their workload.
	BySluice Provisioner = "sluice"
)

// OverrideSupport says whether a job can be given a parallelism for each vertex.
// Flink 2 ignores the overrides when a job starts (FLINK-38770), so only its adaptive scheduler takes them.
type OverrideSupport string

const (
	// OverridesWork means that the job takes them as its manifest stands.
	OverridesWork OverrideSupport = ""
	// OverridesAddScheduler means that a cluster with the autoscaler's sizes gets the adaptive scheduler, as its manifest names none.
	OverridesAddScheduler OverrideSupport = "addScheduler"
	// OverridesImpossible means that the autoscaler can only give advice.
	OverridesImpossible OverrideSupport = "impossible"
)

// MemoryTuning fits the memory of TaskManagers to their use, along with a rescale.
type MemoryTuning struct {
	Enabled bool `json:"enabled,omitempty"`
	// Overhead is the share that is added to the memory in use.
	Overhead            float64 `json:"overhead,omitempty"`
	MaximizeManaged     bool    `json:"maximizeManaged,omitempty"`
	CompensateScaleDown bool    `json:"compensateScaleDown,omitempty"`
	// Manifest is how the manifest divides a TaskManager's memory. Its Process is the most that tuning may use.
	Manifest TaskManagerMemory `json:"manifest,omitzero"`
	// BufferBytes is the size of a network buffer, of which each channel and each gate has a fixed number.
	BufferBytes       int64 `json:"bufferBytes,omitempty"`
	BuffersPerChannel int64 `json:"buffersPerChannel,omitempty"`
	BuffersPerGate    int64 `json:"buffersPerGate,omitempty"`
}

// TaskManagerMemory is in bytes. The heap is what the parts leave of Process.
type TaskManagerMemory struct {
	Process   int64 `json:"process"`
	Managed   int64 `json:"managed"`
	Network   int64 `json:"network"`
	OffHeap   int64 `json:"offHeap"`
	Metaspace int64 `json:"metaspace"`
	Overhead  int64 `json:"overhead"`
}
