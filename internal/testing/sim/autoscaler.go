package sim

import (
	"context"
	"strconv"
	"time"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/samples"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

const (
	autoscalerKey = dialects.AutoscalerPrefix
	// recordCost gives a subtask 100 records a second.
	recordCost = 10 * time.Millisecond
	// mostSubtasks is the most that the autoscaler of a seeded run may choose.
	mostSubtasks = 6
)

// autoscales reports the seeds whose job has the autoscaler.
func autoscales(seed uint64) bool { return seed%7 == 6 }

func (m manifest) autoscaled() bool { return m.settings[autoscalerKey+"enabled"] == "true" }

// turnAutoscalerOn gives it windows so short that its steps fall into the turmoil, among the edits and the faults.
func (u *user) turnAutoscalerOn() {
	for key, value := range map[string]string{
		"enabled": "true", "stabilization.interval": "0s", "metrics.window": "15s", "scale-down.interval": "0s", "catch-up.duration": "0s", "vertex.max-parallelism": strconv.Itoa(mostSubtasks),
	} {
		u.settings[autoscalerKey+key] = value
	}
	u.hasty = append(u.hasty, model.Rescaling)
	u.changeLoad()
	u.happen(groupUser, "autoscaler turned on")
}

// changeLoad goes on until the calm.
func (w *world) changeLoad() {
	rate := pick(w, []float64{30, 140, 280, 420})
	w.flink.SetLoad(flink.Load{Rate: func(time.Time) float64 { return rate }, Cost: recordCost})
	w.after(w.between(25*time.Second, time.Minute), func() {
		if w.calmAt.IsZero() {
			w.changeLoad()
		}
	})
}

// Series serves as the dispatcher's Samples.
func (b *bus) Series(_ context.Context, ref model.Ref, owner string) (series *samples.Series, err error) {
	err = b.call(false, func() error {
		series = samples.Decode(b.series[ref], owner)
		return nil
	})
	return series, err
}

// Save serves as the dispatcher's Samples.
func (b *bus) Save(_ context.Context, ref model.Ref, series *samples.Series, report samples.Report) error {
	return b.call(false, func() (err error) {
		b.series[ref], err = series.Encode()
		b.reports[ref] = report
		return err
	})
}
