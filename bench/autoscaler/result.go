package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/sluice-operator/sluice/internal/testing/sim"
)

// lagging is the lag, in time of input, above which a job counts as behind.
const lagging = 10 * time.Second

// result sums a row's moments up.
type result struct {
	rescales    int
	slotSeconds float64
	// behind is the time with lag, and caughtUp is the end of the last lag. It is the whole length if the job is behind at the end.
	behind, caughtUp, length time.Duration
	firstRescale             time.Duration
	// cause is what the status names at the end.
	cause string
	// records counts those that were committed, each once. It is zero in the simulation, which checks its own.
	records int64
}

func summarise(moments []sim.Moment) (r result) {
	for i, m := range moments[1:] {
		before := moments[i]
		r.slotSeconds += float64(m.Slots) * (m.At - before.At).Seconds()
		if m.Lag > m.Rate*lagging.Seconds() {
			r.behind, r.caughtUp = r.behind+m.At-before.At, m.At
		}
		if m.Sizes != before.Sizes {
			if r.rescales++; r.rescales == 1 {
				r.firstRescale = m.At
			}
		}
		r.length = m.At
	}
	return r
}

func csv(moments []sim.Moment) []byte {
	var text strings.Builder
	text.WriteString("seconds,rate,lag,slots,sizes\n")
	for _, m := range moments {
		fmt.Fprintf(&text, "%.0f,%.0f,%.0f,%d,%q\n", m.At.Seconds(), m.Rate, m.Lag, m.Slots, m.Sizes)
	}
	return []byte(text.String())
}

func report(out io.Writer, rows []row, measured map[string]result) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ROW\tLENGTH\tRESCALES\tFIRST AFTER\tTIME WITH LAG\tLAG GONE AFTER\tSLOT-SECONDS\tOF THE IDEAL\tRECORDS, EACH ONCE\tCAUSE")
	for _, row := range rows {
		r, done := measured[row.name()]
		if !done {
			continue
		}
		gone := r.caughtUp.Round(time.Second).String()
		if r.caughtUp == r.length {
			gone = "never"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s (%.2f%%)\t%s\t%.0f\t%.2f\t%d\t%s\n", row.name(), r.length.Round(time.Second), r.rescales, r.firstRescale.Round(time.Second),
			r.behind.Round(time.Second), 100*r.behind.Seconds()/r.length.Seconds(), gone, r.slotSeconds, r.slotSeconds/idealSlotSeconds(row.load, r.length), r.records, r.cause)
	}
	return table.Flush()
}
