package main

import "fmt"

// leastRounds is how many a verdict needs.
const leastRounds = 5

// longestPause is the time between two records, normally 0.02 s, from which a stream counts as interrupted.
const longestPause = 0.25

// target is a promise, and how a run compares with it.
type target struct {
	claim, found string
	holds        bool
	// rounds is the fewest of any row that it rests on.
	rounds int
}

func (t target) verdict() string {
	switch {
	case t.rounds == 0:
		return "not run"
	case t.rounds < leastRounds:
		return "too few rounds"
	case t.holds:
		return "holds"
	default:
		return "MISSED"
	}
}

func (r results) targets() []target {
	kinds := []string{"application", "deployment", "cluster"}
	var all []target
	for _, row := range []string{"application", "cluster"} {
		all = append(all, r.atMost("gap", gapOf, row, 2, "floor"))
	}
	for _, row := range kinds {
		all = append(all, r.shorter(row, 3, "lyft-1s"))
	}
	all = append(all, r.atMost("gap", gapOf, "defaults", 1.1, "cold"), r.atMost("gap", gapOf, "native", 1, "apache"))
	for _, row := range append(kinds, "defaults") {
		share := r.spread(row, shareOf)
		all = append(all, target{row + ": hand-over under 10% of the gap", fmt.Sprintf("%.1f%%", share.median), share.median < 10, share.count})
	}
	return append(all,
		r.atMost("time to first record", waitOf, "defaults", 1.3, "cold"),
		r.atMost("gap", gapOf, "deployment", 1.5, "floor"), r.shorter("deployment", 20, "apache"), r.atMost("gap", gapOf, "sql", 1.5, "deployment"),
		r.besideStart("native", 1.15), r.besideStart("native-lost", 1.5),
		r.atMost("gap", gapOf, "deployment-1gib", 1.25, "floor-1gib"), r.shorter("deployment-1gib", 5, "apache-1gib"),
		r.atMost("gap", gapOf, "deployment-s3", 1.25, "floor-s3"), r.shorter("deployment-s3", 5, "apache-s3"),
		r.atMost("Sluice's memory", memoryOf, "forst-4gib", 1.1, "forst-128mib"),
		r.atMost("gap", gapOf, "last-state-1gib", 1.25, "floor-last-state"), r.littleRepeated("last-state-1gib"),
		r.atMost("gap", gapOf, "forst-4gib", 1.5, "forst-128mib"),
		r.nothingRepeated(), r.refusalUnfelt("refused"), r.refusalUnfelt("native-refused"))
}

// besideStart compares a gap with the time that a bare native cluster takes to its first record.
func (r results) besideStart(row string, factor float64) target {
	ours, start := r.spread(row, gapOf), r.spread("cold-native", waitOf)
	ratio := ours.median / start.median
	return target{fmt.Sprintf("%s: gap at most %g x the start of cold-native", row, factor), fmt.Sprintf("%.2f x", ratio), ratio <= factor, min(ours.count, start.count)}
}

func (r results) littleRepeated(row string) target {
	const halfASecond = 25
	repeated := r.spread(row, repeatedOf)
	return target{row + ": repeats under half a second's records", fmt.Sprintf("at most %.0f", repeated.most), repeated.most < halfASecond, repeated.count}
}

func (r results) atMost(what string, figure func(sample) float64, row string, factor float64, yardstick string) target {
	ours, theirs := r.spread(row, figure), r.spread(yardstick, figure)
	ratio := ours.median / theirs.median
	claim := fmt.Sprintf("%s: %s at most %g x %s", row, what, factor, yardstick)
	return target{claim, fmt.Sprintf("%.2f x", ratio), ratio <= factor, min(ours.count, theirs.count)}
}

func (r results) shorter(row string, factor float64, peer string) target {
	ours, theirs := r.spread(row, gapOf), r.spread(peer, gapOf)
	ratio := theirs.median / ours.median
	claim := fmt.Sprintf("%s: gap at least %g x shorter than %s", row, factor, peer)
	return target{claim, fmt.Sprintf("%.2f x", ratio), ratio >= factor, min(ours.count, theirs.count)}
}

func (r results) nothingRepeated() target {
	var rounds int
	var most float64
	for _, row := range allRows() {
		if row.way.isSluice() && row.change == upgrade && row.handOver != byCheckpoint {
			repeated := r.spread(row.name, repeatedOf)
			rounds, most = rounds+repeated.count, max(most, repeated.most)
		}
	}
	return target{"Sluice repeats no record", fmt.Sprintf("at most %.0f in %d upgrades", most, rounds), most == 0, rounds}
}

func (r results) refusalUnfelt(row string) target {
	breaks, pause := r.spread(row, handOversOf), r.spread(row, gapOf)
	found := fmt.Sprintf("at most %.0f restarts, longest pause %.2f s", breaks.most, pause.most)
	return target{row + ": no gap", found, breaks.most == 0 && pause.most < longestPause, pause.count}
}
