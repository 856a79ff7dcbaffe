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
	meaning  string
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

// table is also that of docs/autoscaler.md.
func (k *autoscalerKeys) table() []autoscalerKey {
	unbounded := func(target *float64) Setter { return number(target, math.MaxFloat64) }
	return []autoscalerKey{
		{"scaling.enabled", nil, "true", "With `false`, the autoscaler only gives advice", Either(&k.AdviceOnly, "true", "false")},
		{"utilization.target", []string{"target.utilization"}, "", "The share of its capacity that a vertex is sized to use. By default 0.75, or 0.7 if the manifest sets a bound", optional(&k.target, share)},
		{"utilization.min", nil, "", "A vertex shrinks below this share. By default a fifth below the target", optional(&k.least, share)},
		{"utilization.max", nil, "", "A vertex grows above this share. By default a fifth above the target", optional(&k.most, share)},
		{"target.utilization.boundary", nil, "", "Sets both bounds at this distance from the target", optional(&k.boundary, unbounded)},
		{"stabilization.interval", nil, "15 s", "How long the metrics are ignored after a restart", Duration(&k.Stabilization)},
		{"metrics.window", nil, "", "Has the averages over a full window of this length decide. It turns off the test for noise, the trend and the daily pattern", Limit(&k.Window)},
		{"metrics.busy-time.aggregator", nil, "MAX", "Whose busy time stands for a vertex: `MAX`, `AVG` or `MIN` of its subtasks",
			word(&k.Aggregator, map[string]model.BusyTimeAggregator{"MAX": model.BusiestSubtask, "AVG": model.AverageSubtask, "MIN": model.LeastBusySubtask})},
		{"catch-up.duration", nil, "", "Adds capacity on top of the target, to work off the lag in this time; 0 adds none. By default the reserve below the target counts toward that", optional(&k.CatchUp, Duration)},
		{"restart.time", nil, "", "How long a rescale is taken to last. By default the longest that was measured, and 1 min until then", optional(&k.restartTime, Duration)},
		{"restart.time-tracking.enabled", nil, "", "Uses the measured time although `restart.time` is set. With this key, `restart.time` is 5 min by default", optional(&k.trackRestarts, Boolean)},
		{"restart.time-tracking.limit", nil, "15 min", "The longest measured time that is used", Duration(&k.RestartTimeLimit)},
		{"backlog-processing.lag-threshold", nil, "5 min", "While a source lags by more than this, no vertex shrinks, and a vertex grows only above its whole capacity", Duration(&k.BacklogThreshold)},
		{"observed-true-processing-rate.lag-threshold", nil, "30 s", "While a source lags by this much, its rate without back pressure shows its capacity", Duration(&k.ObservedRate.LagThreshold)},
		{"observed-true-processing-rate.switch-threshold", nil, "0.15", "That rate counts if the busy time suggests a capacity that is higher by this share", share(&k.ObservedRate.SwitchThreshold)},
		{"observed-true-processing-rate.min-observations", nil, "2", "How many samples it takes", Count(&k.ObservedRate.MinObservations)},
		{"scale-down.interval", []string{"scale-up.grace-period"}, "", "How long a vertex has to be too large before it shrinks. [By default](#shrinking) 5 min or more", optional(&k.ScaleDownInterval, Duration)},
		{"scale-down.max-factor", nil, "0.6", "The largest share of its subtasks that a vertex loses in one step", unbounded(&k.MaxScaleDown)},
		{"scale-up.max-factor", nil, "7", "The most that a vertex gains in one step, as a multiple of its subtasks", unbounded(&k.MaxScaleUp)},
		{"vertex.min-parallelism", nil, "1", "No vertex shrinks below this", parallelism(&k.MinParallelism)},
		{"vertex.max-parallelism", nil, "200", "No vertex grows above this", parallelism(&k.MaxParallelism)},
		{"vertex.exclude.ids", nil, "", "Vertices that keep their size, or have that of `pipeline.jobvertex-parallelism-overrides`", vertexIDs(&k.ExcludedVertices)},
		{"scaling.parallelism-alignment.mode", nil, "", "Rounds a size up to spread partitions or key groups: `BALANCED`, `EVENLY_SPREAD` or `OFF`. By default a vertex gets the lowest size at which its busiest subtask keeps up",
			word(&k.Alignment, map[string]model.Alignment{"BALANCED": model.AlignBalanced, "EVENLY_SPREAD": model.AlignEvenly, "OFF": model.AlignOff})},
		{"scaling.key-group.partitions.adjust.mode", nil, "", "The older form of that key, which also rounds down: `EVENLY_SPREAD` or `MAXIMIZE_UTILISATION`",
			word(&k.olderAlignment, map[string]model.Alignment{"EVENLY_SPREAD": model.AdjustEvenly, "MAXIMIZE_UTILISATION": model.AdjustBalanced})},
		{"observed-scalability.enabled", nil, "false", "Expects of new subtasks only what those of past steps have brought", Boolean(&k.Scalability.Enabled)},
		{"observed-scalability.min-observations", nil, "3", "How many past steps that takes", Count(&k.Scalability.MinObservations)},
		{"observed-scalability.coefficient-min", nil, "0.5", "The lowest share of a linear gain that is expected", share(&k.Scalability.MinCoefficient)},
		{"scaling.effectiveness.detection.enabled", nil, "", "With `true`, a vertex that has grown in vain grows no more. With `false`, it may. By default the step is [undone](#checking-a-step)",
			word(&k.OnIneffective, map[string]model.OnIneffective{"true": model.BlockIneffective, "false": model.ReportIneffective})},
		{"scaling.effectiveness.threshold", nil, "0.1", "Growth was in vain below this share of the expected gain", share(&k.EffectivenessThreshold)},
		{"excluded.periods", nil, "", "Times of advice only, in UTC: a Quartz cron expression, `9:30:00-10:50:00`, or both joined by `&&`", periods(&k.ExcludedPeriods)},
		{"quota.cpu", nil, "", "The most CPU that all TaskManagers together may request", milliCPU(&k.Quota.MilliCPU)},
		{"quota.memory", nil, "", "The same for memory", bytesOf(&k.Quota.MemoryBytes)},
		{"memory.gc-pressure.threshold", nil, "1", "Holds a rescale back while a TaskManager collects garbage for more than this share of its time", share(&k.MaxGCPressure)},
		{"memory.heap-usage.threshold", nil, "1", "The same for the share of its heap that it uses", share(&k.MaxHeapUsage)},
		{memoryTuningKey, nil, "false", "[Fits the TaskManagers' memory](#memory-tuning) to their use, along with a rescale", Boolean(&k.MemoryTuning.Enabled)},
		{"memory.tuning.overhead", nil, "0.2", "The share that is added to the heap and the metaspace in use", unbounded(&k.MemoryTuning.Overhead)},
		{"memory.tuning.maximize-managed-memory", nil, "false", "Gives all memory that is left to managed memory", Boolean(&k.MemoryTuning.MaximizeManaged)},
		{"memory.tuning.scale-down-compensation.enabled", nil, "true", "Enlarges the heap in proportion when TaskManagers are removed", Boolean(&k.MemoryTuning.CompensateScaleDown)},
		{"history.max.count", nil, "3", "How many steps are kept for each vertex, up to 20 in all", Count(&k.HistoryCount)},
		{"history.max.age", nil, "24 h", "How long they are kept", Duration(&k.HistoryAge)},
		{"scaling.event.interval", nil, "30 min", "The time between two Events with the same reason, while the job keeps its size", Duration(&k.EventInterval)},
		{"flink.rest-client.timeout", nil, "10 s", "How long the queries for one sample may take, up to 15 s", Limit(&k.Timeout)},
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
