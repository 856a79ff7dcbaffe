package flink

import (
	"slices"
	"time"
)

// Load is the input that each job of a World has to keep up with. It shows only in the metrics: the records that the
// promises are checked by come at their own pace.
type Load struct {
	// Rate is in records a second. It must not call back into the World.
	Rate func(time.Time) float64
	// Cost is the time that a subtask of the counters takes over a record.
	Cost time.Duration
	// HotKey is the share of the records that have one key.
	HotKey float64
	// Throttle, unless zero, is the most records a second that all subtasks together get through.
	Throttle float64
	// Asynchronous puts the work beside the task's thread, whose busy time then shows it only while records wait.
	Asynchronous bool
}

// keyGroups is Flink's default for a small job.
const keyGroups = 128

// busiestShare returns the share of the records that the busiest subtask gets.
func (l Load) busiestShare(parallelism int) float64 {
	return l.HotKey + (1-l.HotKey)*float64((keyGroups+parallelism-1)/parallelism)/keyGroups
}

// Capacity returns the records a second that the counters get through at a parallelism.
func (l Load) Capacity(parallelism int) float64 {
	capacity := 1 / l.Cost.Seconds() / l.busiestShare(parallelism)
	if l.Throttle > 0 {
		return min(capacity, l.Throttle)
	}
	return capacity
}

// SetLoad applies from now on.
func (w *World) SetLoad(load Load) {
	w.lock()
	defer w.unlock()
	for _, j := range w.jobs {
		j.work()
	}
	w.load = load
}

// Lag returns how many records wait for a job.
func (w *World) Lag(jobID string) float64 {
	w.lock()
	defer w.unlock()
	for _, j := range slices.Backward(w.jobs) {
		if j.id == jobID {
			j.work()
			return j.meter.lag
		}
	}
	return 0
}

// meter is how far a job has got with its load. All but the lag count from the start of its tasks.
type meter struct {
	at           time.Time
	lag, records float64
	// age and backPressured are the source's seconds, and busy is the average of the counters.
	age, backPressured, busy float64
	// skew is the busiest counter over their average.
	skew        float64
	parallelism int
}

// work brings the meter up to date, in steps that are short beside any change of the load.
func (j *job) work() {
	m, load := &j.meter, j.world.load
	for load.Rate != nil && !m.at.IsZero() && m.at.Before(j.world.now) {
		step := min(j.world.now.Sub(m.at), 5*time.Second)
		m.lag, m.at = m.lag+load.Rate(m.at)*step.Seconds(), m.at.Add(step)
		if !j.run.Processing() {
			continue
		}
		capacity := load.Capacity(m.parallelism)
		done := min(m.lag, capacity*step.Seconds())
		m.skew = load.busiestShare(m.parallelism) * float64(m.parallelism)
		busy := done / capacity / m.skew
		if load.Asynchronous && done == m.lag {
			busy /= 20
		}
		m.lag, m.records, m.age, m.busy = m.lag-done, m.records+done, m.age+step.Seconds(), m.busy+busy
		if m.lag > 0 {
			m.backPressured += step.Seconds() * (1 - sourceCost.Seconds()*capacity)
		}
	}
	if !m.at.IsZero() {
		m.at = j.world.now
	}
}

// sourceCost is the time that the source takes over a record.
const sourceCost = 20 * time.Microsecond

// startMeter is called just before the job's tasks start. A job that restores another's state takes over its lag.
func (j *job) startMeter() {
	before := j
	for _, other := range j.world.jobs {
		if from := j.run.From; j.meter.at.IsZero() && from != nil && other != j && other.id == from.JobID && !other.meter.at.IsZero() {
			before = other
		}
	}
	before.work()
	j.meter = meter{at: j.world.now, lag: before.meter.lag, skew: 1, parallelism: j.parallelism}
}
