package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// report prints the rows, the stages of their gaps, and the targets.
func report(out io.Writer, rows []row, r results) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	line := func(cells ...string) { _, _ = fmt.Fprintln(table, strings.Join(cells, "\t")) } // Flush reports the error.

	line("\nMedians, with their range. The load is that of the second before a round.\n")
	line("row", "rounds", "gap, s", "change to first record, s", "records repeated", "load, cores", "operator, MB")
	for _, row := range rows {
		line(row.name, fmt.Sprint(len(r[row.name])), r.spread(row.name, gapOf).format(2), r.spread(row.name, waitOf).format(1),
			r.spread(row.name, repeatedOf).format(0), r.spread(row.name, busyOf).format(2), r.spread(row.name, memoryOf).format(0))
	}

	line("\nWhere the gap goes, in ms. The hand-over lasts from the old job's end until the new main() is entered.\n")
	line(append([]string{"row"}, stageNames[:]...)...)
	for _, row := range rows {
		cells := []string{row.name}
		for stage := range stageCount {
			cells = append(cells, r.spread(row.name, func(s sample) float64 { return 1000 * s.stages[stage] }).format(0))
		}
		line(cells...)
	}

	line()
	line("target", "found", "verdict")
	for _, t := range r.targets() {
		if t.rounds == 0 {
			t.found = "-"
		}
		line(t.claim, t.found, t.verdict())
	}
	return table.Flush()
}
