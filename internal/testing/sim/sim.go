// Package sim runs the real step, functions, dialect and renderer in a simulated
// world, with users who do anything at any moment and faults in every part.
//
// A seed fixes the whole run. Workers are coroutines that give way at each call,
// so one goroutine plays every interleaving that the seed chooses. The promises
// are checked against what the simulated Flink and Kubernetes recorded, never
// against what Sluice believes.
package sim

import (
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// epoch is when every run begins.
var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// timing is shorter than the defaults, so that a run meets its timeouts in few steps.
var timing = model.Timing{
	Progress: 40 * time.Second, TasksStart: 20 * time.Second, Stability: 2 * time.Second,
	Poll: 15 * time.Second, Refresh: time.Minute,
	BaseBackoff: 100 * time.Millisecond, MaxBackoff: 10 * time.Second, StatisticsLag: 3 * time.Second,
}

// Result is what one run found.
type Result struct {
	// Violation is the first broken promise, or nil.
	Violation error
	Coverage  Coverage
}

// world is one run.
type world struct {
	agenda
	record
	random   *rand.Rand
	timeline io.Writer
	coverage Coverage
	// violation ends the run.
	violation error

	faults  faults
	flink   *flink.World
	cluster *cluster
	bus     *bus
	user    *user
	// jarsAway is above zero while no jar can be fetched.
	jarsAway int
	forsaken map[string]time.Time
	// losses holds the times at which a JobManager was taken away by others than Sluice, and struckAt that of the last strike.
	losses   []time.Time
	struckAt time.Time
	// haunted holds the ids of the jobs under whose name old files lie.
	haunted []string
	// likelyStrikes and likelyFaults are those of the run's leaning.
	likelyStrikes []strike
	likelyFaults  []string
	// folderFull has savepoints fail for all of the turmoil.
	folderFull bool

	// calmAt is when the turmoil ended.
	calmAt time.Time
	// lastRead saves decoding a status that has not changed.
	lastRead map[string]reading
}

type reading struct {
	resource *kube.Resource
	state    model.State
}

// Run plays one seed. If timeline is not nil, it is told what happens.
func Run(seed uint64, timeline io.Writer) Result {
	w := newWorld(seed, kindOf(seed), timeline)
	defer w.close()
	w.play(autoscales(seed))
	return Result{Violation: w.violation, Coverage: w.coverage}
}

func newWorld(seed uint64, kind string, timeline io.Writer) *world {
	w := &world{agenda: agenda{now: epoch}, random: rand.New(rand.NewPCG(seed, 0x51)), timeline: timeline, coverage: Coverage{}}
	w.forsaken, w.lastRead = map[string]time.Time{}, map[string]reading{}
	w.told, w.warnings = map[sideSpec]*kube.Resource{}, map[string][]time.Time{}
	w.flink = flink.NewWorld(flink.Options{Now: func() time.Time { return w.now }, Wait: w.awaitFlink, Seed: seed})
	w.cluster = newCluster(w)
	w.bus = newBus(w)
	w.user = newUser(w, kind)
	return w
}

// play tells the story of every run: turmoil, then calm, then a user who puts things right.
func (w *world) play(autoscaled bool) {
	if w.chance(0.3) {
		w.bus.dispatcher.Upgrades = &queue{world: w}
	}
	if w.user.lean(); autoscaled {
		w.user.turnAutoscalerOn()
	}
	w.user.begin()
	if autoscaled {
		w.runFor(w.between(0, time.Minute))
	}
	// Most of what can go wrong takes a job that has state.
	if w.chance(0.7) || w.user.leans {
		w.runFor(w.between(10*time.Second, 25*time.Second))
		// A rewind takes a savepoint to go back to.
		if (w.chance(0.4) || w.user.rewinds()) && (w.user.requestSavepoint() || w.user.orderSnapshot()) {
			w.runFor(w.between(3*time.Second, 10*time.Second))
		}
	}
	w.faults = w.chooseFaults()
	turmoil := w.between(30*time.Second, 100*time.Second)
	for range 2 + w.random.IntN(6) {
		w.after(w.between(0, turmoil), w.user.act)
	}
	for range max(w.random.IntN(5), len(w.likelyStrikes)) {
		w.after(w.between(0, turmoil), w.strike)
	}
	if w.chance(0.2) || w.folderFull {
		w.cluster.setFlinkFaults(flink.Faults{SavepointsFail: true, CheckpointsFail: w.chance(0.3), StopsFailJob: w.chance(0.3)})
		w.after(turmoil, func() { w.cluster.setFlinkFaults(flink.Faults{}) })
		w.happen(groupFault, "savepoints fail")
	}
	w.runFor(turmoil)
	w.calmDown()
	w.calmAt = w.now

	w.settle()
	if w.violation == nil && w.chance(0.5) && w.user.followAdvice() {
		w.settle()
	}
	if w.violation == nil && w.user.regret() {
		w.happen(groupUser, "edit that is regretted at once")
		w.settle()
	}
	if w.chance(0.25) {
		w.checkQuiet()
	}
	if w.chance(0.7) {
		w.checkRepair()
	}
	if w.chance(0.5) {
		w.checkDeletion()
	}
	w.checkRuns()
}

func (w *world) runFor(duration time.Duration) {
	end := w.now.Add(duration)
	for more := true; more && w.violation == nil; {
		more = w.next(end)
	}
}

// runUntil reports whether the condition came to hold within the bound.
func (w *world) runUntil(bound time.Duration, holds func() bool) bool {
	for end := w.now.Add(bound); w.violation == nil && !holds(); w.runFor(time.Second) {
		if w.now.After(end) {
			return false
		}
	}
	return w.violation == nil
}

func (w *world) violate(format string, args ...any) {
	if w.violation == nil {
		w.violation = fmt.Errorf(format, args...)
		w.tell("VIOLATION", "%v", w.violation)
	}
}

func (w *world) tell(who, format string, args ...any) {
	if w.timeline != nil {
		fmt.Fprintf(w.timeline, "%8.3f  %-9s %s\n", w.now.Sub(epoch).Seconds(), who, fmt.Sprintf(format, args...))
	}
}

// happen counts something and puts it on the timeline.
func (w *world) happen(group, name string) {
	w.coverage[Item{group, name}]++
	w.tell(group, "%s", name)
}

func (w *world) chance(probability float64) bool {
	return probability > 0 && w.random.Float64() < probability
}

func (w *world) between(least, most time.Duration) time.Duration {
	return least + time.Duration(w.random.Int64N(int64(most-least)+1))
}

func pick[T any](w *world, choices []T) T { return choices[w.random.IntN(len(choices))] }
