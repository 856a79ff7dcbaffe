package main

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sluice-operator/sluice/internal/testing/ledger"
)

var approximately = cmp.Options{cmp.AllowUnexported(sample{}, spread{}), cmpopts.EquateApprox(0, 1e-9), cmpopts.EquateNaNs()}

func TestSample(t *testing.T) {
	nan, at := math.NaN(), time.UnixMilli
	known := moments{changed: at(1000), saved: at(3100), ended: at(3150), entered: at(3180), created: at(3400)}
	unended := known
	unended.ended = time.Time{}
	for name, row := range map[string]struct {
		output string
		at     moments
		want   sample
		fault  string
	}{
		"the gap is the hand-over's, not a longer pause before it": {
			output: "1000 a 1\n3000 a 2\n3800 b 3\n3820 b 4\n", at: known,
			want: sample{gap: 0.8, wait: 2.8, stages: [...]float64{0.1, 0.05, 0.03, 0.22, 0.4}, handOvers: 1},
		},
		"an unknown moment spoils the stages on both its sides": {
			output: "2980 a 7\n3000 a 8\n3800 b 7\n", at: unended,
			want: sample{gap: 0.8, wait: 2.8, stages: [...]float64{0.1, nan, nan, 0.22, 0.4}, handOvers: 1, repeated: 2},
		},
		"a restart of the new job adds to the gap": {
			output: "3000 a 8\n3800 b 9\n4800 b 9\n", at: known,
			want: sample{gap: 1.8, wait: 2.8, stages: [...]float64{0.1, 0.05, 0.03, 0.22, 0.4}, handOvers: 2, repeated: 1},
		},
		"without a new job it is the longest pause": {
			output: "1000 a 1\n1070 a 2\n1090 a 3\n", at: moments{changed: at(1000)},
			want: sample{gap: 0.07, wait: nan, stages: [...]float64{nan, nan, nan, nan, nan}},
		},
		"lost state is no result": {output: "3000 a 8\n3100 b 1\n", fault: "state was lost"},
	} {
		t.Run(name, func(t *testing.T) {
			records, err := ledger.Parse([]byte(row.output))
			if err != nil {
				t.Fatal(err)
			}
			got, err := newSample(records, row.at, 0)
			if (err != nil) != (row.fault != "") || err != nil && !strings.Contains(err.Error(), row.fault) {
				t.Fatalf("got the error %v, want %q", err, row.fault)
			}
			if diff := cmp.Diff(row.want, got, approximately); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestSpread(t *testing.T) {
	for _, row := range []struct {
		gaps []float64
		want spread
	}{
		{nil, spread{}},
		{[]float64{9, 1, 2}, spread{count: 3, median: 2, least: 1, most: 9}},
		{[]float64{9, 1, math.NaN(), 2, 4}, spread{count: 4, median: 3, least: 1, most: 9}},
	} {
		r := results{}
		for _, gap := range row.gaps {
			r["row"] = append(r["row"], sample{gap: gap})
		}
		if diff := cmp.Diff(row.want, r.spread("row", gapOf), approximately); diff != "" {
			t.Errorf("%v (-want +got):\n%s", row.gaps, diff)
		}
	}
}

func TestTargets(t *testing.T) {
	five := func(s sample) []sample { return slices.Repeat([]sample{s}, 5) }
	r := results{
		"floor":           five(sample{gap: 0.5}),
		"lyft-1s":         five(sample{gap: 3, repeated: 2}),
		"application":     five(sample{gap: 1, stages: [stageCount]float64{handingOver: 0.05}}),
		"deployment":      five(sample{gap: 1.25, stages: [stageCount]float64{handingOver: 0.125}}),
		"cluster":         five(sample{gap: 0.5})[:4],
		"cold":            five(sample{gap: 2, wait: 10}),
		"defaults":        five(sample{gap: 2.1, wait: 14}),
		"refused":         five(sample{gap: 0.05}),
		"cold-native":     five(sample{gap: 12, wait: 10}),
		"native-lost":     five(sample{gap: 16, repeated: 99}),
		"last-state-1gib": five(sample{repeated: 24}),
	}
	expect := func(r results, want ...string) {
		t.Helper()
		var text strings.Builder
		if err := report(&text, allRows(), r); err != nil {
			t.Fatal(err)
		}
		for _, line := range want {
			if !strings.Contains(strings.Join(strings.Fields(text.String()), " "), line) {
				t.Errorf("%q is not in:\n%s", line, &text)
			}
		}
	}
	expect(r,
		"defaults 5 2.10 (2.10 to 2.10) 14.0 (14.0 to 14.0) 0 (0 to 0)",
		"application: gap at most 2 x floor 2.00 x holds",
		"deployment: gap at most 1.5 x floor 2.50 x MISSED",
		"native-lost: gap at most 1.5 x the start of cold-native 1.60 x MISSED",
		"last-state-1gib: repeats under half a second's records at most 24 holds",
		"cluster: gap at most 2 x floor 1.00 x too few rounds",
		"application: gap at least 3 x shorter than lyft-1s 3.00 x holds",
		"deployment: gap at least 3 x shorter than lyft-1s 2.40 x MISSED",
		"defaults: gap at most 1.1 x cold 1.05 x holds",
		"application: hand-over under 10% of the gap 5.0% holds",
		"deployment: hand-over under 10% of the gap 10.0% MISSED",
		"defaults: time to first record at most 1.3 x cold 1.40 x MISSED",
		"at most 0 in 19 upgrades holds",
		"longest pause 0.05 s holds")

	delete(r, "floor")
	r["cluster"][0].repeated, r["refused"][0].handOvers = 1, 1
	expect(r, "application: gap at most 2 x floor - not run", "at most 1 in 19 upgrades MISSED", "longest pause 0.05 s MISSED")

	r["refused"][0] = sample{gap: 0.4}
	expect(r, "longest pause 0.40 s MISSED")
}

func TestShares(t *testing.T) {
	for given, want := range map[[2]int][]int{{5, 1}: {5}, {5, 2}: {3, 2}, {7, 3}: {3, 2, 2}, {2, 5}: {1, 1}} {
		if got := shares(given[0], given[1]); !slices.Equal(got, want) {
			t.Errorf("%d rounds in %d passes: got %v, want %v", given[0], given[1], got, want)
		}
	}
}

func TestBusyTicks(t *testing.T) {
	if got, err := busyTicks("cpu  1 2 4 1000 8 16 32 64 0 0\ncpu0 1 1 1 1 1 1 1 1 0 0\n"); got != 127 || err != nil {
		t.Errorf("got %d and %v, want 127", got, err)
	}
}

func TestBadCommandLinesAreRefused(t *testing.T) {
	for args, want := range map[string]string{
		"-rows flor":        `no row "flor"`,
		"-rows cold,cold":   "named twice",
		"-rows lyft-1s":     "needs the binary",
		"-rounds 0":         "at least 1",
		"floor":             "not a flag",
		"-sluice not/there": "not/there",
	} {
		if _, _, err := parse(strings.Fields(args)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", args, err, want)
		}
	}
}
