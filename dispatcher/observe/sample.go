package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/samples"
)

// The metrics that every task has.
const (
	busyTime, idleTime, backPressuredTime = "accumulateBusyTimeMs", "accumulateIdleTimeMs", "accumulateBackPressuredTimeMs"
	busyLately                            = "busyTimeMsPerSecond"
	recordsIn, recordsOut                 = "numRecordsIn", "numRecordsOut"
)

const (
	// longestSample leaves a step time for its other work.
	longestSample = 15 * time.Second
	// A source's metrics are listed again after these times. It reports its lag only once it has read a record, and may gain partitions.
	relistWithoutLag, relist = time.Minute, 10 * time.Minute
)

// partitionMetric matches one metric for each partition of a Kafka or Pulsar source. The submatch names the partition.
var partitionMetric = regexp.MustCompile(`((?:\.kafkaCluster\..+)?\.KafkaSourceReader\.topic\..+\.partition\.\d+)\.currentOffset$|(\.PulsarConsumer\..+-partition-\d+)\..+\.numMsgsReceived$`)

// Sample reads the metrics of the current job, whose graph the series has.
func (o *Observer) Sample(ctx context.Context, series *samples.Series, jobID string, now time.Time) (samples.Sample, error) {
	policy, client := o.Spec.Intent.Autoscaler, o.JobManagers[o.State.Current.Cluster.Incarnation].Client
	ctx, cancel := context.WithTimeout(ctx, longestSample)
	defer cancel()
	if o.StandIn != nil {
		defer o.StandIn()()
	}
	sample := samples.Sample{At: now}
	for i, vertex := range series.Graph {
		counters, complete := samples.Counters{Age: now.Sub(series.Since).Seconds(), Unmeasured: true}, true
		if running := series.Running(vertex); len(running) > 0 {
			ctx, cancel := context.WithTimeout(ctx, policy.Timeout)
			if len(vertex.Inputs) == 0 {
				listSourceMetrics(ctx, client, series, jobID, i, now)
			}
			complete = readCounters(ctx, client, jobID, vertex, running, series.Sources[vertex.ID], &counters)
			cancel()
		}
		if !complete {
			delete(series.Sources, vertex.ID)
			return sample, fmt.Errorf("the JobManager has not reported the metrics of every subtask of vertex %.8s", vertex.ID)
		}
		sample.Vertices = append(sample.Vertices, counters)
	}
	if policy.TaskManagers.AddedBy == model.ByNobody {
		taskManagers, err := client.TaskManagers(ctx)
		if err != nil {
			return sample, errors.New("the JobManager has not listed its TaskManagers")
		}
		sample.FreeSlots = capacity(taskManagers, now).FreeSlots
	}
	if policy.ReadsMemory() {
		if sample.Memory = readMemory(ctx, client); sample.Memory.Heap == 0 {
			return sample, errors.New("the JobManager has not reported the memory of its TaskManagers")
		}
	}
	return sample, nil
}

// listSourceMetrics finds the metrics whose names begin with that of the source operator. Asking for a wrong name would empty the answer.
func listSourceMetrics(ctx context.Context, client *flinkclient.Client, series *samples.Series, jobID string, index int, now time.Time) {
	vertex := &series.Graph[index]
	known := series.Sources[vertex.ID]
	if age := now.Sub(known.ListedAt); known.Lag != "" && age < relist || age < relistWithoutLag && now.Sub(series.Since) > relistWithoutLag {
		return
	}
	names, err := client.SubtaskMetricNames(ctx, jobID, vertex.ID)
	if err != nil || len(names) == 0 {
		return
	}
	source, partitions := samples.Source{ListedAt: now}, map[string]bool{}
	for _, name := range names {
		switch operator, metric, _ := strings.Cut(name, "."); {
		case metric == "pendingRecords" && strings.HasPrefix(operator, "Source"), strings.HasSuffix(name, ".pendingRecords") && source.Lag == "":
			source.Lag = name
		case metric == recordsIn && strings.HasPrefix(operator, "Source__"):
			source.In = name
		case metric == recordsOut && strings.HasPrefix(operator, "Source__"):
			source.Out = name
		default:
			if match := partitionMetric.FindStringSubmatch(name); match != nil {
				partitions[match[1]+match[2]] = true
			}
		}
	}
	// A lag that appears would pass for a burst of demand.
	if source.Lag != known.Lag && !known.ListedAt.IsZero() {
		series.Break()
	}
	series.Sources[vertex.ID], vertex.Partitions = source, int32(len(partitions))
}

// readCounters leaves the age as it is for tasks that report none.
func readCounters(ctx context.Context, client *flinkclient.Client, jobID string, vertex model.Vertex, running []int32, source samples.Source, counters *samples.Counters) (complete bool) {
	names := []string{busyTime, idleTime, backPressuredTime, busyLately, recordsIn, recordsOut, source.In, source.Out, source.Lag}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	metrics, err := client.SubtaskMetrics(ctx, jobID, vertex.ID, running, names)
	if err != nil || len(metrics) < len(names) || len(vertex.Inputs) == 0 && source.ListedAt.IsZero() {
		return false
	}
	busy, idle, backPressured, lately := metrics[busyTime], metrics[idleTime], metrics[backPressuredTime], metrics[busyLately]
	counters.In, counters.Out, counters.Lag = metrics[recordsIn].Sum, metrics[recordsOut].Sum, max(metrics[source.Lag].Sum, 0)
	if len(vertex.Inputs) == 0 {
		// Not every connector counts what it reads.
		counters.In = cmp.Or(metrics[source.In].Sum, metrics[cmp.Or(source.Out, recordsOut)].Sum)
	}
	if !finite(counters.In, counters.Out, counters.Lag) {
		return false
	}
	if !finite(busy.Sum, idle.Sum, backPressured.Sum, lately.Sum) {
		return true
	}
	age := busy.Avg + idle.Avg + backPressured.Avg
	counters.Age, counters.Busy, counters.BackPressured, counters.Unmeasured = age/1000, busy.Avg/1000, backPressured.Avg/1000, false
	if counters.Most, counters.Least = 1, 1; lately.Avg > 0 {
		counters.Most, counters.Least = lately.Max/lately.Avg, lately.Min/lately.Avg
	}
	// A subtask that has finished, as one does that gets no split of a bounded source, counts as idle.
	if share := float64(len(running)) / float64(vertex.Parallelism); share < 1 {
		counters.Busy, counters.Most, counters.Least = counters.Busy*share, counters.Most/share, 0
	}
	// The sum over the average tells how many subtasks have reported.
	return age > 0 && math.Round((busy.Sum+idle.Sum+backPressured.Sum)/age) == float64(len(running))
}

func finite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(value float64) bool { return math.IsNaN(value) || math.Abs(value) > math.MaxInt64 })
}

// readMemory returns the zero value if Flink does not tell.
func readMemory(ctx context.Context, client *flinkclient.Client) model.MemoryUse {
	const (
		largestHeap, heap  = "Status.JVM.Memory.Heap.Max", "Status.JVM.Memory.Heap.Used"
		metaspace, managed = "Status.JVM.Memory.Metaspace.Used", "Status.Flink.Memory.Managed.Used"
		collecting         = "Status.JVM.GarbageCollector.All.TimeMsPerSecond"
	)
	names := []string{largestHeap, heap, metaspace, managed, collecting}
	metrics, _ := client.TaskManagerMetrics(ctx, names)
	if len(metrics) == 0 {
		metrics, _ = client.TaskManagerMetrics(ctx, names[:len(names)-1]) // Flink has the last from 1.19 on.
	}
	if metrics[largestHeap].Max <= 0 || slices.ContainsFunc(names, func(name string) bool { return !finite(metrics[name].Max) }) {
		return model.MemoryUse{}
	}
	return model.MemoryUse{
		Heap: int64(metrics[heap].Max), Metaspace: int64(metrics[metaspace].Max), Managed: int64(metrics[managed].Max),
		HeapUsage: metrics[heap].Max / metrics[largestHeap].Max, GCPressure: min(metrics[collecting].Max/1000, 1),
	}
}
