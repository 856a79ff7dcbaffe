package main

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/testing/ledger"
)

// moments are the times of an upgrade that are not in the ledger. One that could not be learnt is zero.
type moments struct {
	changed time.Time
	// saved is when the savepoint's metadata was written.
	saved time.Time
	// ended is when Flink counted the old job as ended. It reports the savepoint of a stop only after that.
	ended time.Time
	// entered is when the new job's main() began, which is after its submission was sent.
	entered time.Time
	// created is when Flink began to initialise the new job.
	created time.Time
}

// The stages of a gap, each of which ends at one of the moments, and the last at the first record.
const (
	saving = iota
	ending
	handingOver
	inMain
	startingTasks
	stageCount
)

var stageNames = [stageCount]string{"savepoint", "old job ends", "hand-over", "main()", "tasks start"}

// sample is one round. Times are in seconds, and NaN where they are not known.
type sample struct {
	// gap is that of the hand-over. Without one, it is the longest time between two records.
	gap float64
	// wait is the time from the change to the new version's first record.
	wait      float64
	stages    [stageCount]float64
	handOvers int
	repeated  int64
	// busy is the machine's load just before, in cores.
	busy float64
	// memory is the most that the operator has had resident so far, in MB.
	memory float64
}

// newSample fails if state or records were lost, or two jobs ran at once: a gap means nothing then.
func newSample(records ledger.Ledger, at moments, busy float64) (sample, error) {
	if err := records.Verify(math.MaxInt64); err != nil {
		return sample{}, err
	}
	handOvers := records.HandOvers()
	s := sample{gap: records.LongestGap().Seconds(), handOvers: len(handOvers), busy: busy}
	var last, first time.Time
	if i := slices.IndexFunc(records, func(r ledger.Record) bool { return r.JobID != records[0].JobID }); i > 0 {
		last, first, s.gap = records[i-1].Time, records[i].Time, 0
		for _, h := range handOvers {
			s.gap += h.Gap.Seconds()
		}
	}
	for _, h := range handOvers {
		s.repeated += h.Repeated()
	}
	s.wait = between(at.changed, first)
	edges := [stageCount + 1]time.Time{last, at.saved, at.ended, at.entered, at.created, first}
	for stage := range s.stages {
		s.stages[stage] = between(edges[stage], edges[stage+1])
	}
	return s, nil
}

func between(from, to time.Time) float64 {
	if from.IsZero() || to.IsZero() {
		return math.NaN()
	}
	return to.Sub(from).Seconds()
}

func (s sample) String() string {
	return fmt.Sprintf("gap %.3f s %.3f, first record after %.1f s, %d repeated, load before %.2f", s.gap, s.stages, s.wait, s.repeated, s.busy)
}

// results are the samples of each row, by its name.
type results map[string][]sample

// spread sums up one figure of a row.
type spread struct {
	count               int
	median, least, most float64
}

// spread leaves out the rounds in which the figure is not known.
func (r results) spread(row string, figure func(sample) float64) spread {
	var values []float64
	for _, s := range r[row] {
		if value := figure(s); !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	n := len(values)
	if n == 0 {
		return spread{}
	}
	slices.Sort(values)
	return spread{count: n, median: (values[(n-1)/2] + values[n/2]) / 2, least: values[0], most: values[n-1]}
}

func (s spread) format(decimals int) string {
	if s.count == 0 {
		return "-"
	}
	return fmt.Sprintf("%.*f (%.*f to %.*f)", decimals, s.median, decimals, s.least, decimals, s.most)
}

// The figures of a sample.
func gapOf(s sample) float64       { return s.gap }
func waitOf(s sample) float64      { return s.wait }
func repeatedOf(s sample) float64  { return float64(s.repeated) }
func handOversOf(s sample) float64 { return float64(s.handOvers) }
func memoryOf(s sample) float64    { return s.memory }
func busyOf(s sample) float64      { return s.busy }
func shareOf(s sample) float64     { return 100 * s.stages[handingOver] / s.gap }
