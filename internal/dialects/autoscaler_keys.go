package dialects

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

const (
	// defaultTarget is above Apache's, since a job that is rescaled within two minutes needs less in reserve.
	defaultTarget   = 0.75
	memoryTuningKey = "memory.tuning.enabled"
)

// autoscalerKey is one key, without its prefix. Sluice works out the value of a key that has no fallback, or does without.
type autoscalerKey struct {
	name     string
	older    []string
	fallback string
	set      Setter
}

// autoscalerKeys is a policy, with the values from which some of its fields follow. Those are nil if their keys are not set.
type autoscalerKeys struct {
	model.AutoscalerPolicy
	target, least, most, boundary *float64
	restartTime                   *time.Duration
	trackRestarts                 *bool
	olderAlignment                model.Alignment
}

var defaultAutoscalerKeys = func() (keys autoscalerKeys) {
	for _, key := range keys.table() {
		if key.fallback != "" && key.set(key.fallback) != nil {
			panic("the default of " + key.name + " cannot be read")
		}
	}
	return keys
}()

func newAutoscalerKeys() *autoscalerKeys { return new(defaultAutoscalerKeys) }

// table has the order of that in docs/autoscaler.md, which says what each key means.
func (k *autoscalerKeys) table() []autoscalerKey {
	unbounded := func(target *float64) Setter { return number(target, math.MaxFloat64) }
	return []autoscalerKey{
		{"scaling.enabled", nil, "true", Either(&k.AdviceOnly, "true", "false")},
		{"utilization.target", []string{"target.utilization"}, "", optional(&k.target, share)},
		{"utilization.min", nil, "", optional(&k.least, share)},
		{"utilization.max", nil, "", optional(&k.most, share)},
		{"target.utilization.boundary", nil, "", optional(&k.boundary, unbounded)},
		{"stabilization.interval", nil, "15 s", Duration(&k.Stabilization)},
		{"metrics.window", nil, "", Limit(&k.Window)},
		{"metrics.busy-time.aggregator", nil, "MAX", word(&k.Aggregator, map[string]model.BusyTimeAggregator{"MAX": model.BusiestSubtask, "AVG": model.AverageSubtask, "MIN": model.LeastBusySubtask})},
		{"catch-up.duration", nil, "", optional(&k.CatchUp, Duration)},
		{"restart.time", nil, "", optional(&k.restartTime, Duration)},
		{"restart.time-tracking.enabled", nil, "", optional(&k.trackRestarts, Boolean)},
		{"restart.time-tracking.limit", nil, "15 min", Duration(&k.RestartTimeLimit)},
		{"backlog-processing.lag-threshold", nil, "5 min", Duration(&k.BacklogThreshold)},
		{"observed-true-processing-rate.lag-threshold", nil, "30 s", Duration(&k.ObservedRate.LagThreshold)},
		{"observed-true-processing-rate.switch-threshold", nil, "0.15", share(&k.ObservedRate.SwitchThreshold)},
		{"observed-true-processing-rate.min-observations", nil, "2", Count(&k.ObservedRate.MinObservations)},
		{"scale-down.interval", []string{"scale-up.grace-period"}, "", optional(&k.ScaleDownInterval, Duration)},
		{"scale-down.max-factor", nil, "0.6", unbounded(&k.MaxScaleDown)},
		{"scale-up.max-factor", nil, "7", unbounded(&k.MaxScaleUp)},
		{"vertex.min-parallelism", nil, "1", parallelism(&k.MinParallelism)},
		{"vertex.max-parallelism", nil, "200", parallelism(&k.MaxParallelism)},
		{"vertex.exclude.ids", nil, "", vertexIDs(&k.ExcludedVertices)},
		{"scaling.parallelism-alignment.mode", nil, "", word(&k.Alignment, map[string]model.Alignment{"BALANCED": model.AlignBalanced, "EVENLY_SPREAD": model.AlignEvenly, "OFF": model.AlignOff})},
		{"scaling.key-group.partitions.adjust.mode", nil, "", word(&k.olderAlignment, map[string]model.Alignment{"EVENLY_SPREAD": model.AdjustEvenly, "MAXIMIZE_UTILISATION": model.AdjustBalanced})},
		{"observed-scalability.enabled", nil, "false", Boolean(&k.Scalability.Enabled)},
		{"observed-scalability.min-observations", nil, "3", Count(&k.Scalability.MinObservations)},
		{"observed-scalability.coefficient-min", nil, "0.5", share(&k.Scalability.MinCoefficient)},
		{"scaling.effectiveness.detection.enabled", nil, "", word(&k.OnIneffective, map[string]model.OnIneffective{"true": model.BlockIneffective, "false": model.ReportIneffective})},
		{"scaling.effectiveness.threshold", nil, "0.1", share(&k.EffectivenessThreshold)},
		{"excluded.periods", nil, "", periods(&k.ExcludedPeriods)},
		{"quota.cpu", nil, "", milliCPU(&k.Quota.MilliCPU)},
		{"quota.memory", nil, "", bytesOf(&k.Quota.MemoryBytes)},
		{"memory.gc-pressure.threshold", nil, "1", share(&k.MaxGCPressure)},
		{"memory.heap-usage.threshold", nil, "1", share(&k.MaxHeapUsage)},
		{memoryTuningKey, nil, "false", Boolean(&k.MemoryTuning.Enabled)},
		{"memory.tuning.overhead", nil, "0.2", unbounded(&k.MemoryTuning.Overhead)},
		{"memory.tuning.maximize-managed-memory", nil, "false", Boolean(&k.MemoryTuning.MaximizeManaged)},
		{"memory.tuning.scale-down-compensation.enabled", nil, "true", Boolean(&k.MemoryTuning.CompensateScaleDown)},
		{"history.max.count", nil, "3", Count(&k.HistoryCount)},
		{"history.max.age", nil, "24 h", Duration(&k.HistoryAge)},
		{"scaling.event.interval", nil, "30 min", Duration(&k.EventInterval)},
		{"flink.rest-client.timeout", nil, "10 s", Limit(&k.Timeout)},
	}
}

// optional is for a value whose absence means something.
func optional[T any](target **T, setter func(*T) Setter) Setter {
	return func(text string) error {
		value := new(T)
		err := setter(value)(text)
		if err == nil {
			*target = value
		}
		return err
	}
}

func share(target *float64) Setter { return number(target, 1) }

func number(target *float64, most float64) Setter {
	return func(text string) error {
		switch value, err := strconv.ParseFloat(text, 64); {
		case err == nil && value >= 0 && value <= most:
			*target = value
			return nil
		case most == 1:
			return errors.New("must be a number from 0 to 1")
		default:
			return errors.New("must be a number that is not negative")
		}
	}
}

func word[T ~string](target *T, values map[string]T) Setter {
	return func(text string) error {
		for name, value := range values {
			if strings.EqualFold(name, text) {
				*target = value
				return nil
			}
		}
		return fmt.Errorf("must be one of %s", strings.Join(slices.Sorted(maps.Keys(values)), ", "))
	}
}

func parallelism(target *int32) Setter {
	return func(text string) error {
		var count int32
		if Count(&count)(text) != nil || count == 0 {
			return errors.New("must be a whole number above 0")
		}
		*target = min(count, flinkconf.MaxParallelism)
		return nil
	}
}

func milliCPU(target *int64) Setter {
	return func(text string) error {
		amount, valid := flinkconf.ParseQuantity(text)
		if !valid || amount.IsZero() {
			return errors.New("must be a number of CPUs above 0")
		}
		*target = amount.MilliValue()
		return nil
	}
}

func bytesOf(target *int64) Setter {
	return func(text string) error {
		size, valid := flinkconf.ParseMemory(text)
		if !valid || size == 0 {
			return errors.New("must be a size such as 16g")
		}
		*target = size
		return nil
	}
}

// VertexID matches the id of a vertex.
var VertexID = regexp.MustCompile(`^[0-9a-fA-F]{32}$`)

func vertexIDs(target *[]string) Setter {
	return func(text string) error {
		ids, err := flinkconf.ParseList(strings.ToLower(text))
		if err != nil || slices.ContainsFunc(ids, func(id string) bool { return !VertexID.MatchString(id) }) {
			return errors.New("must list vertex ids of 32 hexadecimal digits, separated by ';'")
		}
		*target = ids
		return nil
	}
}

func periods(target *[]model.Period) Setter {
	return func(text string) error {
		entries, err := flinkconf.ParseList(text)
		all := make([]model.Period, len(entries))
		for i := 0; i < len(entries) && err == nil; i++ {
			all[i], err = parsePeriod(entries[i])
		}
		if err != nil {
			return errors.New(`must list periods such as "9:30:00-10:50:00", "* * 14-16 ? * MON-FRI" or both joined by "&&", separated by ';'`)
		}
		*target = all
		return nil
	}
}

func parsePeriod(text string) (period model.Period, _ error) {
	for part := range strings.SplitSeq(text, "&&") {
		part = strings.TrimSpace(part)
		from, to, _ := strings.Cut(part, "-")
		start, startErr := time.Parse("15:4:5", strings.TrimSpace(from))
		end, endErr := time.Parse("15:4:5", strings.TrimSpace(to))
		_, cronErr := model.Schedule{Cron: part}.Next(time.Unix(0, 0))
		switch midnight := start.Truncate(24 * time.Hour); {
		case startErr == nil && endErr == nil && end.After(start) && period.To == 0:
			period.From, period.To = start.Sub(midnight), end.Sub(midnight)
		case part != "" && cronErr == nil && period.Cron == "":
			period.Cron = part
		default:
			return period, errors.New("not a period")
		}
	}
	return period, nil
}
