package autoscale

import (
	"testing"

	"github.com/sluice-operator/sluice/internal/model"
)

func TestMemoryTuning(t *testing.T) {
	manifest := model.TaskManagerMemory{Process: 8000 << 20, Managed: 3000 << 20, Network: 700 << 20, OffHeap: 128 << 20, Metaspace: 256 << 20, Overhead: 800 << 20}
	tuned := func(heap, managed int64) model.TaskManagerMemory {
		return model.TaskManagerMemory{
			Process: (heap + managed + 64 + 128 + 120 + 800) << 20, Managed: managed << 20, Network: 64 << 20, OffHeap: 128 << 20, Metaspace: 120 << 20, Overhead: 800 << 20,
		}
	}
	for name, c := range map[string]struct {
		keys          keys
		demand        float64
		heap, managed int64
		want          model.TaskManagerMemory
	}{
		"managed memory that is unused goes": {nil, 1200, 1000, 0, tuned(1200, 0)},
		"one that is used stays":             {nil, 1200, 1000, 1, tuned(1200, 3000)},
		"or gets the rest":                   {keys{"memory.tuning.maximize-managed-memory": "true"}, 1200, 1000, 1, tuned(1200, 5688)},
		"half the TaskManagers":              {nil, 300, 1000, 0, tuned(2400, 0)},
		"the same, without compensation":     {keys{"memory.tuning.scale-down-compensation.enabled": "false"}, 300, 1000, 0, tuned(1200, 0)},
		"a job that needs it all":            {nil, 1200, 5500, 1, model.TaskManagerMemory{}},
		"no figures":                         {nil, 1200, 0, 0, model.TaskManagerMemory{}},
	} {
		f := factsOf(t, keys{"memory.tuning.enabled": "true"}.with(c.keys), loaded("a", 8, c.demand, 800))
		f.Policy.MemoryTuning.Manifest, f.Load.Memory = manifest, model.MemoryUse{Heap: c.heap << 20, Metaspace: 100 << 20, Managed: c.managed << 20}
		plan := Advise(f)
		equal(t, name+" makes a step", true, plan.Step.Kind != "")
		equal(t, name, c.want, plan.Wanted.Memory.TaskManagerMemory)
	}
}

func TestNetworkMemoryCoversEachChannel(t *testing.T) {
	f := factsOf(t, nil, loaded("a", 100, 1, 1), loaded("b", 200, 1, 1, after("a", model.ShipHash)), loaded("c", 200, 1, 1, after("b", model.ShipForward)))
	f.Policy.MemoryTuning, f.Policy.TaskManagers.Slots = model.MemoryTuning{BufferBytes: 32 << 10, BuffersPerChannel: 2, BuffersPerGate: 8}, 4
	equal(t, "the bytes", (300*2+16+2*2+16)*(32<<10)*4, newGraph(f).networkBytes())
}
