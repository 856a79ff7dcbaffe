package sim

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/sluice-operator/sluice/dispatcher"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// idleTaskManager is how long Flink keeps a native TaskManager that a job has left, by default. The simulated Flink keeps it for ever.
const idleTaskManager = 80 * time.Second

// Trace is a load for a native FlinkDeployment with the adaptive scheduler, and with the autoscaler's defaults.
type Trace struct {
	// The job has SettlingRate for Settling, and then Rate for Length. The rates are in records a second.
	Settling, Length time.Duration
	SettlingRate     float64
	Rate             func(time.Duration) float64
	// Cost and HotKey are those of [flink.Load].
	Cost                             time.Duration
	HotKey                           float64
	Parallelism, SlotsPerTaskManager int32
	// TaskManagerStart is how long a new TaskManager takes.
	TaskManagerStart time.Duration
}

// Moment is an autoscaled job at one time of a trace.
type Moment struct {
	At        time.Duration
	Rate, Lag float64
	// Slots are those that are paid for, and Sizes are those that the job has been told to have.
	Slots int32
	Sizes model.Vertices
}

// PlayTrace plays it in a world without faults, whose promises are checked as in any run. The cause is the last that the status names.
func PlayTrace(trace Trace) (moments []Moment, cause string, _ error) {
	w := newWorld(0, deploymentKind, nil)
	defer w.close()
	w.bus.sluggishness, w.bus.dispatcher.Memory = 0, dispatcher.NewMemory()
	w.user.manifest = manifest{apacheOptions: apacheOptions{kind: deploymentKind}, flaw: sound, operator: "count", parallelism: trace.Parallelism, settings: flinkconf.Settings{
		savepointFolderKey: savepointFolder, checkpointFolderKey: checkpointFolder, intervalKey: "10 min", schedulerKey: "adaptive",
		flinkconf.SlotsKey: strconv.Itoa(int(trace.SlotsPerTaskManager)), autoscalerKey + "enabled": "true",
	}}
	w.user.begin()
	w.settle()
	load := flink.Load{Rate: func(time.Time) float64 { return trace.SettlingRate }, Cost: trace.Cost}
	w.flink.SetLoad(load)
	w.cluster.taskManagerDelay = trace.TaskManagerStart
	w.runFor(trace.Settling)
	began, lastNeeded, paid := w.now, w.now, int32(0)
	load.Rate, load.HotKey = func(at time.Time) float64 { return trace.Rate(at.Sub(began)) }, trace.HotKey
	for w.flink.SetLoad(load); w.violation == nil && w.now.Sub(began) <= trace.Length; w.runFor(5 * time.Second) {
		state := w.state()
		needed := model.TaskManagerPool{Slots: trace.SlotsPerTaskManager}.For(cmp.Or(state.Foremost().Autoscaled.Slots, trace.Parallelism))
		if needed >= paid || w.now.Sub(lastNeeded) > idleTaskManager {
			paid, lastNeeded = needed, w.now
		}
		moments = append(moments, Moment{
			At: w.now.Sub(began), Rate: load.Rate(w.now), Lag: w.flink.Lag(state.Current.Job.ID), Slots: paid * trace.SlotsPerTaskManager, Sizes: state.Current.Autoscaled.Vertices,
		})
	}
	if w.checkRuns(); w.violation != nil {
		return nil, "", fmt.Errorf("the simulation has found a broken promise: %w", w.violation)
	}
	return moments, w.state().Autoscaler.Cause, nil
}

// WithNoise multiplies a rate by a factor that is drawn anew for each period, evenly from within the given share of 1.
func WithNoise(rate func(time.Duration) float64, share float64, period time.Duration, seed uint64) func(time.Duration) float64 {
	return func(at time.Duration) float64 {
		return rate(at) * (1 + share*(2*rand.New(rand.NewPCG(seed, uint64(at/period))).Float64()-1))
	}
}
