package dialects

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

const (
	// AutoscalerPrefix begins the autoscaler's keys. Each is also read under the longer prefix, which gives way to this one.
	AutoscalerPrefix = "job.autoscaler."
	longerPrefix     = "kubernetes.operator." + AutoscalerPrefix
)

// IsAutoscalerKey reports a key that Sluice reads in Flink's place.
func IsAutoscalerKey(key string) bool {
	return strings.HasPrefix(key, AutoscalerPrefix) || strings.HasPrefix(key, longerPrefix)
}

// TakeAutoscalerKeys moves those keys out of the settings.
func TakeAutoscalerKeys(s flinkconf.Settings) flinkconf.Settings {
	taken := maps.Clone(s)
	maps.DeleteFunc(taken, func(key, _ string) bool { return !IsAutoscalerKey(key) })
	maps.DeleteFunc(s, func(key, _ string) bool { return IsAutoscalerKey(key) })
	return taken
}

// Autoscaler is what a kind knows of the autoscaler of one job.
type Autoscaler struct {
	// Keys stand at Field. Inherited are those of a session cluster, and give way to them.
	Keys, Inherited flinkconf.Settings
	Field           string
	ResetNonce      string
	Timing          model.Timing
	Flink           flinkconf.Version
	// Pool lacks what follows from Layout, which is that of the cluster that the job runs on. Layout may be nil.
	Pool   model.TaskManagerPool
	Layout func(model.Cluster) model.Layout
}

// Read returns the policy, or nil if the autoscaler is off. It is called once all other problems are known.
func (a Autoscaler) Read(f *Findings) *model.AutoscalerPolicy {
	var enabled bool
	enabledKey, value := a.find("enabled")
	if value != "" {
		a.check(f, enabledKey, Boolean(&enabled)(value))
	}
	if !enabled {
		return nil
	}
	keys := newAutoscalerKeys()
	table := keys.table()
	for _, key := range table {
		if name, value := a.find(append([]string{key.name}, key.older...)...); value != "" {
			a.check(f, name, key.set(value))
		}
	}
	a.warnOfOthers(f, table)
	policy := &keys.AutoscalerPolicy
	keys.complete(func(name, format string, args ...any) {
		key, _ := a.find(name)
		f.Refuse(a.Field+Step(key), format, args...)
	}, a.Timing.Poll)
	policy.ResetNonce, policy.TaskManagers = a.ResetNonce, a.Pool
	if policy.TaskManagers.Slots = 1; len(f.Problems) > 0 || a.Layout == nil {
		return policy
	}
	if why := a.fit(f, policy); why != "" {
		f.Warn(a.Field+Step(enabledKey), "has no effect, as %s", why)
		return nil
	}
	if policy.Overrides == model.OverridesImpossible && !policy.AdviceOnly {
		f.Warn(a.Field+Step(enabledKey), "gives only advice, as Flink 2 takes a parallelism for each vertex only with jobmanager.scheduler: adaptive (FLINK-38770)")
	}
	return policy
}

// find returns the first of the names that is set, under either prefix.
func (a Autoscaler) find(names ...string) (key, value string) {
	for _, settings := range []flinkconf.Settings{a.Keys, a.Inherited} {
		for _, name := range names {
			for _, prefix := range []string{AutoscalerPrefix, longerPrefix} {
				if value := settings.First(prefix + name); value != "" {
					return prefix + name, value
				}
			}
		}
	}
	return AutoscalerPrefix + names[0], ""
}

func (a Autoscaler) check(f *Findings, key string, err error) {
	switch _, own := a.Keys[key]; {
	case err == nil:
	case own:
		f.Refuse(a.Field+Step(key), "%v", err)
	default:
		f.Refuse(a.Field+Step(key), "is inherited from the session cluster, and %v", err)
	}
}

// pluginKeys begin the keys that name or set up a Java class.
var pluginKeys = []string{"metrics.custom-evaluator", "scaling.custom-executor", "scaling.parallelism-alignment.mode."}

func (a Autoscaler) warnOfOthers(f *Findings, table []autoscalerKey) {
	known := []string{"enabled"}
	for _, key := range table {
		known = append(append(known, key.name), key.older...)
	}
	for _, key := range slices.Sorted(maps.Keys(a.Keys)) {
		name := strings.TrimPrefix(strings.TrimPrefix(key, longerPrefix), AutoscalerPrefix)
		switch path := a.Field + Step(key); {
		case slices.Contains(known, name):
		case slices.ContainsFunc(pluginKeys, func(prefix string) bool { return strings.HasPrefix(name, prefix) }):
			f.Warn(path, "is ignored, as Sluice cannot run the autoscaler's Java plugins")
		case Nearest(name, known) != "":
			f.Warn(path, "is not a key of the autoscaler; did you mean %s?", AutoscalerPrefix+Nearest(name, known))
		default:
			f.Warn(path, "is not a key of the autoscaler")
		}
	}
}

// fit completes the policy with what the cluster's layout says. It returns why no job on such a cluster can be autoscaled, or "".
func (a Autoscaler) fit(f *Findings, policy *model.AutoscalerPolicy) string {
	pod := a.Layout(model.Cluster{}).TaskManagers.Pod
	settings, requests := flinkconf.Settings(pod.Settings), pod.Template.Spec.Containers[0].Resources
	switch {
	case a.Flink.Before(flinkconf.Flink1_17):
		return "the autoscaler needs Flink 1.17 or later"
	case settings.Reactive():
		return "in reactive mode the number of TaskManagers sets the parallelism"
	case a.Flink < flinkconf.Flink2_0 || settings.AdaptiveScheduler():
	case settings.First(flinkconf.SchedulerKey) == "" && !a.Pool.Shared:
		policy.Overrides = model.OverridesAddScheduler
	default:
		policy.Overrides = model.OverridesImpossible
	}
	pool := &policy.TaskManagers
	_ = Count(&pool.Slots)(settings.First(flinkconf.SlotsKey)) // Flink's default is one.
	pool.Slots = max(pool.Slots, 1)
	pool.Requests = model.Requests{
		MilliCPU:    cmp.Or(requests.Requests.Cpu().MilliValue(), requests.Limits.Cpu().MilliValue()),
		MemoryBytes: cmp.Or(requests.Requests.Memory().Value(), requests.Limits.Memory().Value()),
	}
	if tuning := &policy.MemoryTuning; tuning.Enabled {
		memory, known := settings.TaskManagerMemory(a.Flink)
		if tuning.Manifest = model.TaskManagerMemory(memory); !known || pool.Shared {
			key, _ := a.find(memoryTuningKey)
			f.Warn(a.Field+Step(key), "has no effect, as the manifest does not give the job TaskManagers of its own with a known size")
			*tuning = model.MemoryTuning{}
			return ""
		}
		tuning.BufferBytes, tuning.BuffersPerChannel, tuning.BuffersPerGate = settings.NetworkBuffers()
	}
	return ""
}

// complete works out the utilization band, and checks the keys against each other.
func (k *autoscalerKeys) complete(refuse func(name, format string, args ...any), poll time.Duration) {
	band := &k.Utilization
	// A band that the manifest gives is around Apache's target.
	if band.Target = defaultTarget; k.least != nil || k.most != nil || k.boundary != nil {
		band.Target = 0.7
	}
	band.Target = *cmp.Or(k.target, &band.Target)
	boundary := *cmp.Or(k.boundary, new(band.Target/5))
	band.Min, band.Max = *cmp.Or(k.least, new(max(band.Target-boundary, 0))), *cmp.Or(k.most, new(min(band.Target+boundary, 1)))
	k.MeasureRestarts = *cmp.Or(k.trackRestarts, new(k.restartTime == nil))
	if k.RestartTime = time.Minute; k.restartTime != nil || k.trackRestarts != nil {
		k.RestartTime = *cmp.Or(k.restartTime, new(5*time.Minute))
	}
	if k.Alignment == model.AlignToBusiest {
		k.Alignment = k.olderAlignment
	}
	switch {
	case band.Target == 0:
		refuse("utilization.target", "must be above 0")
	case band.Min > band.Target:
		refuse("utilization.min", "is above the target of %v", band.Target)
	case band.Max < band.Target:
		refuse("utilization.max", "is below the target of %v", band.Target)
	}
	if k.Window > 0 && k.Window < poll {
		refuse("metrics.window", "must be at least %s, which is the interval at which Sluice polls jobs", poll)
	}
	if k.MinParallelism > k.MaxParallelism {
		refuse("vertex.min-parallelism", "is above the highest parallelism of %d", k.MaxParallelism)
	}
}
