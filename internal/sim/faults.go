package sim

import (
	"context"
	"errors"
	"time"

	"github.com/sluice-operator/sluice/functions"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/sim/flink"
)

// The faults that can meet a single call or message.
const (
	crash           = "crash between two calls"
	pause           = "worker pauses before a call"
	callFails       = "call fails"
	replyLost       = "call takes effect, and its reply is lost"
	callLate        = "call times out, and takes effect later"
	staleRead       = "stale read"
	writeConflict   = "write conflict"
	twoHolders      = "two lock holders"
	eventLost       = "event lost"
	eventDoubled    = "event doubled"
	eventLate       = "event late and out of order"
	slowExit        = "pod is slow to end"
	submitterKilled = "submitter killed"
)

var callFaults = []string{
	crash, pause, callFails, replyLost, callLate, staleRead, writeConflict, twoHolders, eventLost, eventDoubled, eventLate, slowExit,
	submitterKilled,
}

// faults holds the probability of each. A run has only some, so that those get deep rather than drown each other.
type faults struct {
	rates map[string]float64
	// ambushed is the phases whose start brings a deed or a strike: left to chance, the short ones would seldom meet one.
	ambushed map[model.Phase]bool
	// over is when the last fault that has begun will have ended.
	over time.Time
	// lastLoss is when a JobManager was last taken away.
	lastLoss time.Time
}

func (w *world) chooseFaults() faults {
	f := faults{rates: map[string]float64{}, ambushed: map[model.Phase]bool{}}
	for _, edge := range functions.Edges(model.Application) {
		f.ambushed[edge.To] = f.ambushed[edge.To] || w.chance(0.04)
	}
	for _, phase := range []model.Phase{model.Rescaling, model.Savepointing, model.Cancelling, model.Recovering, model.DualRunning, model.Draining} {
		f.ambushed[phase] = w.chance(0.5)
	}
	for _, fault := range callFaults {
		if w.chance(0.4) {
			f.rates[fault] = pick(w, []float64{0.03, 0.1, 0.3})
		}
	}
	return f
}

func (w *world) ambush(phase model.Phase) {
	for w.faults.ambushed[phase] && w.chance(0.65) {
		w.after(w.between(0, pick(w, []time.Duration{0, 0, time.Second, 5 * time.Second})), func() {
			if w.faults.rates != nil {
				pick(w, []func(){w.user.surprise, w.strike})()
			}
		})
	}
}

// suffers reports whether the fault happens now. Weight scales its rate.
func (w *world) suffers(fault string, weight float64) bool {
	if w.faults.rates == nil || !w.chance(w.faults.rates[fault]*weight) {
		return false
	}
	w.happen(groupFault, fault)
	return true
}

// lasting returns how long a fault lasts: mostly seconds, sometimes minutes.
func (w *world) lasting() time.Duration {
	duration := w.between(0, pick(w, []time.Duration{3 * time.Second, 10 * time.Second, 30 * time.Second, 3 * time.Minute}))
	if end := w.now.Add(duration); end.After(w.faults.over) {
		w.faults.over = end
	}
	return duration
}

// calmDown lets no new fault begin, and waits for the others to end.
func (w *world) calmDown() {
	w.faults.rates = nil
	w.tell("calm", "no new faults")
	w.runFor(max(w.faults.over.Sub(w.now), 0) + time.Millisecond)
}

var errCrashed = errors.New("the process has ended")

// call surrounds one request of the working task with time, and with faults. No deadline
// protects Sluice here: a worker that pauses goes on as if no time had passed.
func (w *world) call(changes bool, request func() error) error {
	t := w.working
	if !t.crashed {
		w.sleep(w.between(0, w.bus.latency))
	}
	// Reads far outnumber changes, and less can go wrong around them.
	weight := 0.04
	if changes {
		weight = 0.7
	}
	if !t.crashed && w.suffers(pause, weight) {
		t.silent = w.now
		w.sleep(w.lasting())
		t.silent = time.Time{}
	}
	switch {
	case t.crashed:
		return errCrashed
	case w.suffers(crash, weight):
		t.crashed, t.silent = true, w.now
		return errCrashed
	case w.suffers(callFails, max(weight, 0.2)):
		return context.DeadlineExceeded
	case changes && w.suffers(callLate, weight):
		w.after(w.lasting(), func() { _ = request() })
		return context.DeadlineExceeded
	}
	err := request()
	if changes && w.suffers(replyLost, weight) {
		return context.DeadlineExceeded
	}
	return err
}

// awaitFlink holds up a call to a slow main(), unless its caller has given up or is gone.
func (w *world) awaitFlink(_ context.Context, duration time.Duration) error {
	if w.working == nil || w.working.crashed || duration > timing.Progress {
		return context.DeadlineExceeded
	}
	w.sleep(duration)
	return nil
}

// flakyFile fails every job that was given it, for as long as it is there.
const flakyFile = "/flaky"

// strikes are the faults that come out of the blue. Each reports whether it found a victim.
var strikes = []struct {
	name   string
	strike func(*world) bool
}{
	{"NATS wiped", func(w *world) bool { w.bus.wipe(); return true }},
	{"Redis wiped", func(w *world) bool { w.bus.flushRedis(); return true }},
	{"JobManager pod deleted", func(w *world) bool { return w.cluster.evict(jobManagerRole) }},
	{"JobManager pod deleted", func(w *world) bool { return w.cluster.evict(jobManagerRole) }},
	{"JobManager crashes", func(w *world) bool { return w.cluster.crashContainer(jobManagerRole) }},
	{"JobManager crashes", func(w *world) bool { return w.cluster.crashContainer(jobManagerRole) }},
	{"TaskManager pod deleted", func(w *world) bool { return w.cluster.evict(taskManagerRole) }},
	{"TaskManager crashes", func(w *world) bool { return w.cluster.crashContainer(taskManagerRole) }},
	{"Deployment deleted", func(w *world) bool { w.faults.lastLoss = w.now; return w.cluster.deployments.dropAny() }},
	{"StatefulSet deleted", func(w *world) bool { return w.cluster.statefulSets.dropAny() }},
	{submitterKilled, func(w *world) bool { return w.cluster.killSubmitter() }},
	{"Service deleted", func(w *world) bool { return w.cluster.services.dropAny() }},
	{"ConfigMap of settings deleted", func(w *world) bool { return w.cluster.dropConfig() }},
	{"jars cannot be fetched", func(w *world) bool {
		w.jarsAway++
		w.after(w.lasting(), func() { w.jarsAway-- })
		return w.user.kind == guestKind
	}},
	{"savepoints fail", troubling(flink.Faults{SavepointsFail: true})},
	{"savepoints fail", troubling(flink.Faults{SavepointsFail: true})},
	{"savepoints are slow", troubling(flink.Faults{SavepointDelay: 15 * time.Second})},
	{"stops hang after their savepoint", troubling(flink.Faults{StopsHang: true})},
	{"stops hang after their savepoint", troubling(flink.Faults{StopsHang: true})},
	{"checkpoints fail", troubling(flink.Faults{CheckpointsFail: true})},
	{"savepoints and checkpoints fail", troubling(flink.Faults{SavepointsFail: true, CheckpointsFail: true})},
	{"cancelling is slow", troubling(flink.Faults{CancelDelay: 70 * time.Second})},
	{"jobs are slow to initialise", troubling(flink.Faults{InitializationDelay: 8 * time.Second})},
	{"JobManagers do not answer", troubling(flink.Faults{Leaderless: true})},
	{"savepoints are forgotten", func(w *world) bool { return w.repeatedly((*flink.JobManager).ForgetSavepoints) }},
	{"storage cannot be searched", func(w *world) bool {
		w.cluster.unsearchable++
		w.after(w.lasting(), func() { w.cluster.unsearchable-- })
		return true
	}},
	{"job throws", func(w *world) bool {
		return w.toRunningJob(func(jm *flink.JobManager, run flink.Run) { jm.FailJob(run.JobID, "a bad record") })
	}},
	{"job loops", func(w *world) bool {
		w.flink.Storage().Touch(flakyFile)
		w.after(w.lasting(), func() { w.flink.Storage().Remove(flakyFile) })
		return true
	}},
}

func (w *world) strike() {
	if s := pick(w, strikes); s.strike(w) {
		w.happen(groupFault, s.name)
	}
}

// troubling gives every JobManager the faults for a while, also those that start meanwhile.
func troubling(faults flink.Faults) func(*world) bool {
	return func(w *world) bool {
		w.cluster.setFlinkFaults(faults)
		w.after(w.lasting(), func() { w.cluster.setFlinkFaults(flink.Faults{}) })
		// What began under a delay goes on for that long.
		w.faults.over = w.faults.over.Add(faults.SavepointDelay + faults.InitializationDelay)
		return true
	}
}

// repeatedly does something to every JobManager, often enough to come between an effect and its observation.
func (w *world) repeatedly(do func(*flink.JobManager)) bool {
	const interval = 150 * time.Millisecond
	end := w.now.Add(min(w.lasting(), 30*time.Second))
	var again func()
	again = func() {
		w.cluster.eachJobManager(do)
		if w.now.Add(interval).Before(end) {
			w.after(interval, again)
		}
	}
	again()
	return true
}

// toRunningJob does something to one of the jobs that are processing records, if there is one.
func (w *world) toRunningJob(do func(*flink.JobManager, flink.Run)) bool {
	running := w.runningJobs()
	if len(running) == 0 {
		return false
	}
	run := pick(w, running)
	do(w.cluster.processes[run.JobManager].jobManager, run)
	return true
}

func (w *world) runningJobs() []flink.Run {
	var running []flink.Run
	for _, run := range w.flink.Runs() {
		if run.Processing() && run.Outcome == "" && ownerOf(run) == appName {
			running = append(running, run)
		}
	}
	return running
}
