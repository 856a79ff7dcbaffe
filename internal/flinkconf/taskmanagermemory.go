package flinkconf

import (
	"cmp"
	"strconv"
)

// TaskManagerMemory is in bytes. The heap is what the parts leave of Process.
type TaskManagerMemory struct {
	Process, Managed, Network, OffHeap, Metaspace, Overhead int64
}

// TaskManagerMemory divides the size of the process as Flink does. It reports false if the settings do not give that size.
func (s Settings) TaskManagerMemory(v Version) (_ TaskManagerMemory, known bool) {
	m := memoryModel{s, TaskManager, v}
	process, metaspace := m.size("process.size", 0), m.size("jvm-metaspace.size", 256*Mebibyte)
	if process == 0 || !m.readable() {
		return TaskManagerMemory{}, false
	}
	flink := cmp.Or(m.size("flink.size", 0), m.sumOfParts(), process-metaspace-m.share(process, m.overhead()))
	return TaskManagerMemory{
		Process: process, Metaspace: metaspace, Overhead: process - metaspace - flink, Network: m.share(flink, m.network()),
		Managed: m.size("managed.size", int64(float64(flink)*m.fraction("managed", 0.4))),
		OffHeap: m.size("framework.off-heap.size", 128*Mebibyte) + m.size("task.off-heap.size", 0),
	}, true
}

// SetTaskManagerMemory fixes each part but the heap, and but the off-heap memory, which stays as the settings have it.
func (s Settings) SetTaskManagerMemory(memory TaskManagerMemory) {
	const prefix = "taskmanager.memory."
	for name, size := range map[string]int64{
		"process.size": memory.Process, "managed.size": memory.Managed, "jvm-metaspace.size": memory.Metaspace, "framework.heap.size": 0,
		"network.min": memory.Network, "network.max": memory.Network, "jvm-overhead.min": memory.Overhead, "jvm-overhead.max": memory.Overhead,
	} {
		s[prefix+name] = strconv.FormatInt(size, 10) + "b"
	}
	delete(s, prefix+"flink.size")
	delete(s, prefix+"task.heap.size")
}

// NetworkBuffers returns the size of a network buffer, and how many of them each channel and each gate has.
func (s Settings) NetworkBuffers() (bytes, perChannel, perGate int64) {
	count := func(name string, fallback int64) int64 {
		if count, err := strconv.ParseUint(s.First("taskmanager.network.memory."+name), 10, 16); err == nil {
			return int64(count)
		}
		return fallback
	}
	return memoryModel{settings: s, role: TaskManager}.size("segment-size", 32<<10), count("buffers-per-channel", 2), count("floating-buffers-per-gate", 8)
}
