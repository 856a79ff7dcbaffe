package samples

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

const poll = 15 * time.Second

// job is a source that feeds an operator, which takes 100 records a second and gets two for each that the source reads.
type job struct {
	*testing.T
	series   *Series
	settings Settings
	last     Sample
	// hidden is the share of the operator's work that its busy time leaves out.
	hidden float64
}

func newJob(t *testing.T) *job {
	j := &job{T: t, series: &Series{Owner: "uid"}, last: Sample{At: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}}
	j.settings = Settings{Poll: poll, ScaleDownDelay: 5 * time.Minute, Policy: &model.AutoscalerPolicy{
		Aggregator: model.BusiestSubtask, Utilization: model.UtilizationBand{Target: 0.75, Max: 0.9}, ObservedRate: model.ObservedRate{LagThreshold: 30 * time.Second, SwitchThreshold: 0.15, MinObservations: 2},
	}}
	j.restart("first")
	return j
}

func (j *job) restart(run string) {
	j.last.Vertices = []Counters{{Most: 1, Least: 1}, {Most: 1, Least: 1}}
	j.series.Follow(run, j.last.At)
	j.series.SetGraph([]model.Vertex{{ID: "source", Parallelism: 1}, {ID: "count", Parallelism: 1, Inputs: []model.Edge{{Sender: "source"}}}})
}

// play evaluates the series as it comes back from the store.
func (j *job) play(length time.Duration, input float64) *model.Load {
	for range length / poll {
		source, count, seconds := j.last.Vertices[0], j.last.Vertices[1], poll.Seconds()
		read := min(input*seconds+source.Lag, 50*seconds)
		source.Age, source.In, source.Out, source.Busy, source.Lag = source.Age+seconds, source.In+read, source.Out+2*read, source.Busy+read/1000, source.Lag+input*seconds-read
		if source.Lag > 0 {
			source.BackPressured += seconds - read/1000
		}
		count.Age, count.In, count.Busy = source.Age, source.Out, count.Busy+2*read/100*(1-j.hidden)
		j.last.At, j.last.Vertices = j.last.At.Add(poll), []Counters{source, count}
		j.series.Add(j.settings, j.last)
	}
	data, err := j.series.Encode()
	if err != nil {
		j.Fatal(err)
	}
	j.series = Decode(data, j.series.Owner)
	return j.series.Evaluate(j.settings, j.last.At)
}

func (j *job) near(what string, want, got float64) {
	j.Helper()
	if !(math.Abs(got-want) <= 0.01*want) {
		j.Errorf("%s is %v, not %v", what, got, want)
	}
}

func (j *job) missing(load *model.Load, words string) {
	j.Helper()
	if !strings.Contains(load.Missing, words) || (load.Missing == "") != (words == "") {
		j.Fatalf("what is missing is %q, not %q", load.Missing, words)
	}
}

func TestAStepInLoadIsNotDilutedByWhatCameBefore(t *testing.T) {
	j := newJob(t)
	count := j.play(10*time.Minute, 30).Vertices[1]
	j.near("the capacity", 100, count.Capacity)
	j.near("the utilization", 0.6, count.Utilization)
	count = j.play(3*poll, 200).Vertices[1]
	j.near("the demand behind back pressure", 400, count.Demand)
	j.near("the utilization beyond doubt", 4, count.Utilization-count.Margin)
	j.near("the lag", 2*150*45, count.Lag)
}

func TestAWindowIsFilledAndAveraged(t *testing.T) {
	j := newJob(t)
	j.settings.Policy.Window, j.settings.Policy.Stabilization = 4*time.Minute, time.Minute
	j.missing(j.play(4*time.Minute, 10), "too few samples")
	j.missing(j.play(time.Minute, 10), "")
	j.near("the average", 40, j.play(2*time.Minute, 30).Vertices[1].Demand)
}

func TestAPeakIsRememberedForTheDelay(t *testing.T) {
	j := newJob(t)
	j.play(3*time.Minute, 45)
	j.near("the peak", 0.9, j.play(4*time.Minute, 10).Vertices[1].Peak)
	j.near("the peak, later", 0.2, j.play(3*time.Minute, 10).Vertices[1].Peak)
}

func TestWhatBreaksASeries(t *testing.T) {
	for name, interrupt := range map[string]func(*job){
		"a restart":             func(j *job) { j.restart("second") },
		"counters that restart": func(j *job) { j.restart("first") },
		"a long gap":            func(j *job) { j.last.At = j.last.At.Add(3 * time.Minute) },
		"another owner":         func(j *job) { data, _ := j.series.Encode(); j.series = Decode(data, "other"); j.restart("first") },
		"data that is not whole": func(j *job) {
			data, _ := j.series.Encode()
			j.series = Decode(data[:len(data)/2], "uid")
			j.restart("first")
		},
	} {
		t.Run(name, func(t *testing.T) {
			j := newJob(t)
			j.play(10*time.Minute, 30)
			interrupt(j)
			j.missing(j.play(poll, 30), "too few samples")
			if load := j.play(2*time.Minute, 30); load.Missing != "" || load.Covered > 2*time.Minute {
				t.Errorf("the load covers %s, and misses %q", load.Covered, load.Missing)
			}
		})
	}
}

func TestStaleMetricsAreNoIdleJob(t *testing.T) {
	j := newJob(t)
	j.play(5*time.Minute, 40)
	for range 9 {
		j.near("the utilization", 0.8, j.series.Evaluate(j.settings, j.last.At).Vertices[1].Utilization)
		j.last.At = j.last.At.Add(poll)
		j.series.Add(j.settings, j.last)
	}
	j.missing(j.series.Evaluate(j.settings, j.last.At), "has not collected")
	j.series.Fail("no answer", j.last.At)
	j.missing(j.series.Evaluate(j.settings, j.last.At), "no answer")
}

func TestCapacityOutlastsARestart(t *testing.T) {
	j := newJob(t)
	j.play(5*time.Minute, 40)
	j.restart("second")
	j.near("the capacity of an idle vertex", 100, j.play(5*time.Minute, 0).Vertices[1].Capacity)
}

func TestAnOverloadAfterShrinkingCorrectsTheCapacity(t *testing.T) {
	for before, want := range map[int32]float64{2: 100, 1: 1000} {
		j := newJob(t)
		j.hidden = 0.9
		j.series.SetGraph([]model.Vertex{j.series.Graph[0], {ID: "count", Parallelism: before, Inputs: j.series.Graph[1].Inputs}})
		j.play(2*time.Minute, 20)
		j.restart("second")
		j.hidden = 0
		j.play(time.Minute+poll, 100)
		j.restart("third")
		j.hidden = 0.9
		j.near("the capacity", want, j.play(10*time.Minute, 20).Vertices[1].Capacity)
		if utilization := j.play(10*time.Minute, 49).Vertices[1].Utilization; utilization > 0.751 {
			t.Errorf("memory alone has taken the utilization to %v", utilization)
		}
		j.near("the capacity after a day", 1000, j.play(24*time.Hour, 20).Vertices[1].Capacity)
	}
}

func TestSlotsThatWereTakenLatelyAreNotFree(t *testing.T) {
	j := newJob(t)
	j.last.FreeSlots = 1
	j.play(5*time.Minute, 40)
	j.last.FreeSlots = 5
	j.near("the free slots", 1, float64(j.play(5*time.Minute, 40).FreeSlots))
	j.near("the free slots, later", 5, float64(j.play(6*time.Minute, 40).FreeSlots))
}

func TestARiseIsExpectedOnlyAfterTwoDaysHaveShownIt(t *testing.T) {
	j := newJob(t)
	for _, expected := range []float64{0, 0, 0.78} {
		j.near("what is expected before noon", expected, j.play(11*time.Hour+50*time.Minute, 10).Vertices[1].Soon)
		j.play(10*time.Minute, 10)
		j.play(time.Hour, 40)
		j.play(11*time.Hour, 10)
	}
}

func TestASourceThatLagsWhileIdleIsSlowUnlessAHotKeyHoldsItBack(t *testing.T) {
	j := newJob(t)
	for receiver, want := range map[rates]float64{
		{Seconds: 15, In: 240, Busy: 0.3, Scaling: 1.1, Skew: 1.1}:  320,
		{Seconds: 15, In: 240, Busy: 0.35, Scaling: 2.5, Skew: 2.5}: 2400,
	} {
		source := rates{Seconds: 15, In: 240, Busy: 0.1, Scaling: 1, Skew: 1, BackPressured: 0.25, Lag: 20_000}
		stretch := []interval{{Vertices: []rates{source, receiver}}, {Vertices: []rates{source, receiver}}}
		j.near("the source's capacity", want, observedCapacity(j.settings.Policy.ObservedRate, stretch, 0, 2400))
	}
}
