package autoscale

import (
	"math"

	"github.com/sluice-operator/sluice/internal/model"
)

const (
	mebibyte = 1 << 20
	// leastHeap is Flink's default for its own heap, and half as much for the job. leastNetwork is Flink's default minimum.
	leastHeap, leastNetwork = 192 * mebibyte, 64 * mebibyte
	// sameMemory is the difference within which tuned memory is left as it is, so that the job can be rescaled in place.
	sameMemory = 0.1
)

// tuneMemory divides the manifest's memory by what the job has used, and by the channels that it will have.
func (g graph) tuneMemory() model.TunedMemory {
	policy, used := g.Policy.MemoryTuning, g.Load.Memory
	if used.Heap == 0 || policy.Manifest.Process == 0 {
		return g.Running.Memory
	}
	tuned := model.TaskManagerMemory{OffHeap: policy.Manifest.OffHeap, Overhead: policy.Manifest.Overhead}
	left := policy.Manifest.Process - tuned.OffHeap - tuned.Overhead
	take := func(bytes float64) int64 {
		taken := min(int64(math.Ceil(min(bytes, float64(left))/mebibyte))*mebibyte, left)
		left -= taken
		return taken
	}
	tuned.Network = take(max(g.networkBytes(), leastNetwork))
	tuned.Metaspace = take(float64(used.Metaspace) * (1 + policy.Overhead))
	heap := take(max(float64(used.Heap)*(1+policy.Overhead), leastHeap))
	switch {
	case used.Managed == 0:
	case policy.MaximizeManaged:
		tuned.Managed = take(float64(left))
	default:
		tuned.Managed = take(float64(policy.Manifest.Managed))
	}
	if pool := g.Policy.TaskManagers; policy.CompensateScaleDown {
		take(float64(heap) * max(float64(pool.For(g.slots(parallelismOf)))/float64(pool.For(g.slots(sizeOf)))-1, 0))
	}
	tuned.Process = policy.Manifest.Process - left
	switch running := g.Running.Memory; {
	case heap < leastHeap, used.Managed > 0 && tuned.Managed < policy.Manifest.Managed/2:
		return model.TunedMemory{} // The job has outgrown any tuning.
	case running.Network >= tuned.Network && near(running.Process, tuned.Process) && near(running.Managed, tuned.Managed):
		return running
	default:
		return model.TunedMemory{TaskManagerMemory: tuned, From: policy.Manifest}
	}
}

func near(a, b int64) bool { return math.Abs(float64(a-b)) <= sameMemory*float64(b) }

// networkBytes returns what the buffers of a TaskManager take if each of its slots has a subtask of every vertex.
func (g graph) networkBytes() float64 {
	policy := g.Policy.MemoryTuning
	var buffers int64
	for _, receiver := range g.vertices {
		for _, edge := range receiver.Inputs {
			sender := g.byID[edge.Sender]
			if sender == nil {
				continue
			}
			channels := sender.size + receiver.size
			if edge.Strategy == model.ShipRescale || edge.Strategy == model.ShipForward && sender.size == receiver.size {
				channels = busiest(sender.size, receiver.size) + busiest(receiver.size, sender.size)
			}
			buffers += int64(channels)*policy.BuffersPerChannel + 2*policy.BuffersPerGate
		}
	}
	return float64(buffers) * float64(policy.BufferBytes) * float64(g.Policy.TaskManagers.Slots)
}
