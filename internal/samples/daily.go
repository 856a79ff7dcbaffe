package samples

import (
	"math"
	"slices"
	"time"
)

const (
	quarter     = 15 * time.Minute
	quartersDay = int(24 * time.Hour / quarter)
	// agreeingDays is how many days in a row have to show a rise for it to be expected.
	agreeingDays = 2
	// soon and later are numbers of quarters of an hour, from the present one on.
	soon, later = 2, 6
	unsampled   = -1
)

// daily holds a vertex's average load, in busy subtasks, for each quarter of an hour of the last days.
type daily struct {
	// Newest is the number of the last quarter since 1970, and Samples is how many make up its average so far.
	Newest   int64
	Samples  int
	Quarters []float32
}

func quarterOf(at time.Time) int64 { return at.Unix() / int64(quarter.Seconds()) }

func (d *daily) add(now time.Time, load float64) {
	const kept = agreeingDays*quartersDay + 2
	if passed := quarterOf(now) - d.Newest; passed > 0 || len(d.Quarters) == 0 {
		if passed >= int64(kept) || passed <= 0 {
			d.Quarters, passed = nil, 1
		}
		d.Quarters = append(d.Quarters, slices.Repeat([]float32{unsampled}, int(passed))...)
		d.Newest, d.Samples, d.Quarters = quarterOf(now), 0, d.Quarters[max(len(d.Quarters)-kept, 0):]
	}
	d.Samples++
	average := &d.Quarters[len(d.Quarters)-1]
	*average += (float32(load) - *average) / float32(d.Samples)
}

// forecast returns the highest load to be expected within some quarters, or zero.
// Each past day is scaled to the level that today had in the last quarter, and the day that predicts least counts.
func (d *daily) forecast(now time.Time, ahead int) float64 {
	present := len(d.Quarters) - 1
	if d.Newest != quarterOf(now) || present < agreeingDays*quartersDay+1 {
		return 0
	}
	// A level near zero says little of the day, so that a job which is idle at night is still ready in the morning.
	expected, today, floor := math.Inf(1), float64(d.Quarters[present-1]), float64(slices.Max(d.Quarters))/20+leastBusy
	for day := 1; day <= agreeingDays; day++ {
		then := present - day*quartersDay
		level := float64(d.Quarters[then-1])
		if level == unsampled || today == unsampled {
			return 0
		}
		expected = min(expected, float64(slices.Max(d.Quarters[then:then+ahead]))*min((today+floor)/(level+floor), 2))
	}
	return max(expected, 0)
}
