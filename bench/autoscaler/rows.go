package main

import (
	"math"
	"time"

	"github.com/sluice-operator/sluice/internal/testing/sim"
)

const (
	// cost lets a subtask take 20 records a second, so that baseRate loads the job's first four subtasks to three quarters.
	// At higher rates, Kafka and the TaskManagers would run out of two cores.
	cost        = 50 * time.Millisecond
	baseRate    = 60
	parallelism = 4
	slotsEach   = 4
)

// load is what a row plays, once the scaler has had time to settle at baseRate.
type load struct {
	name   string
	length time.Duration
	// factor multiplies baseRate.
	factor func(time.Duration) float64
	// hotKey is the share of the records that have one key, and sinkRate is the most that the sink takes in a second.
	hotKey   float64
	sinkRate int
}

func constant(factor float64) func(time.Duration) float64 {
	return func(time.Duration) float64 { return factor }
}

// wave goes from 1 to the given factor and back.
func wave(top float64, period time.Duration) func(time.Duration) float64 {
	return func(at time.Duration) float64 {
		return 1 + (top-1)*(1-math.Cos(2*math.Pi*at.Seconds()/period.Seconds()))/2
	}
}

var (
	step      = load{name: "step", length: 20 * time.Minute, factor: constant(4)}
	oneWave   = load{name: "wave", length: 30 * time.Minute, factor: wave(4, 30*time.Minute)}
	noise     = load{name: "noise", length: 20 * time.Minute, factor: sim.WithNoise(constant(1), 0.2, 20*time.Second, 1)}
	hotKey    = load{name: "hot-key", length: 10 * time.Minute, factor: constant(1), hotKey: 0.4}
	throttled = load{name: "throttled", length: 10 * time.Minute, factor: constant(1), sinkRate: 50}
	week      = load{name: "week", length: 7 * 24 * time.Hour, factor: sim.WithNoise(wave(8, 24*time.Hour), 0.1, time.Minute, 1)}
)

// scaler is who sizes the job.
type scaler string

const (
	sluice      scaler = "sluice"
	simulated   scaler = "simulated"
	apache      scaler = "apache"
	apacheTuned scaler = "apache-tuned"
)

func (s scaler) isApache() bool { return s == apache || s == apacheTuned }

// settings are the autoscaler's keys, apart from the one that turns it on.
func (s scaler) settings() map[string]string {
	if s != apacheTuned {
		return nil
	}
	return map[string]string{
		"stabilization.interval": "30 s", "metrics.window": "1 min", "scale-down.interval": "5 min", "catch-up.duration": "5 min", "restart.time": "30 s",
	}
}

// settling is how long the scaler takes to be ready for a decision.
func (s scaler) settling() time.Duration {
	if s == apache {
		return 21 * time.Minute
	}
	return 3 * time.Minute
}

type row struct {
	load
	scaler scaler
}

func (r row) name() string { return r.load.name + "/" + string(r.scaler) }

// allRows has the longest first.
func allRows() []row {
	longStep := step
	longStep.length = time.Hour
	return []row{
		{longStep, apache}, {oneWave, sluice}, {oneWave, apacheTuned}, {step, sluice}, {step, apacheTuned}, {noise, sluice}, {hotKey, sluice}, {throttled, sluice},
		{step, simulated}, {oneWave, simulated}, {noise, simulated}, {hotKey, simulated}, {week, simulated},
	}
}
