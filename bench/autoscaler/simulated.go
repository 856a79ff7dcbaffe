package main

import (
	"time"

	"github.com/sluice-operator/sluice/internal/testing/sim"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// taskManagerStart is what it takes in the lab, where five start at once on two cores.
const taskManagerStart = 35 * time.Second

func simulate(l load) (result, error) {
	moments, cause, err := sim.PlayTrace(sim.Trace{
		Rate: func(at time.Duration) float64 { return baseRate * l.factor(at) }, Settling: simulated.settling(), SettlingRate: baseRate, Length: l.length,
		Cost: cost, HotKey: l.hotKey, Parallelism: parallelism, SlotsPerTaskManager: slotsEach, TaskManagerStart: taskManagerStart,
	})
	if err != nil {
		return result{}, err
	}
	r := summarise(moments)
	r.cause = cause
	return r, nil
}

// idealSlotSeconds is what a scaler takes that knows the future and rescales for nothing. In each quarter of an hour of a long load,
// and in each minute of a short one, it has the fewest TaskManagers that the average load fills to no more than Sluice's default target.
func idealSlotSeconds(l load, length time.Duration) (sum float64) {
	const target, sample = 0.75, 5 * time.Second
	period := min(max(length/100, time.Minute), 15*time.Minute).Truncate(sample)
	for start := time.Duration(0); start < length; start += period {
		var average float64
		for at := start; at < start+period; at += sample {
			average += baseRate * l.factor(at) * sample.Seconds() / period.Seconds()
		}
		slots := slotsEach
		for slots < 128 && (flink.Load{Cost: cost}).Capacity(slots)*target < average-1e-6 {
			slots += slotsEach
		}
		sum += float64(slots) * min(period, length-start).Seconds()
	}
	return sum
}
