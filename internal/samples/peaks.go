package samples

import (
	"slices"
	"time"
)

// samePeak is the share within which a value prolongs the peak before it. That bounds their number.
const samePeak = 0.02

// peaks holds each value that no later one has reached, so the oldest is the highest.
type peaks []peak

type peak struct {
	_ struct{} `cbor:",toarray"`
	// At is in milliseconds of Unix time.
	At    int64
	Value float64
}

func (p *peaks) add(now time.Time, value float64, keep time.Duration) {
	oldest := now.Add(-keep).UnixMilli()
	*p = slices.DeleteFunc(*p, func(earlier peak) bool { return earlier.Value <= value || earlier.At < oldest })
	if last := len(*p) - 1; last >= 0 && value >= (1-samePeak)*(*p)[last].Value-leastBusy {
		(*p)[last].At = now.UnixMilli()
	} else {
		*p = append(*p, peak{At: now.UnixMilli(), Value: value})
	}
}

// since returns the highest value from the given time on.
func (p peaks) since(start time.Time) float64 {
	for _, peak := range p {
		if peak.At >= start.UnixMilli() {
			return peak.Value
		}
	}
	return 0
}
