package dialects

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// Defaults are those of the fleet's defaults that hold for one resource.
type Defaults []flinkconf.Default

// DefaultsOf returns the defaults of a resource that runs the given version of Flink.
func DefaultsOf(r *kube.Resource, v flinkconf.Version) Defaults {
	return slices.DeleteFunc(r.Defaults.For(r.Namespace, v), func(d flinkconf.Default) bool {
		switch d.Key {
		case flinkconf.NamespaceKey, flinkconf.ClusterIDKey, flinkconf.HAClusterIDKey:
			return true // No two resources can share these.
		case flinkconf.SlotsKey, flinkconf.ParallelismKey:
			return d.Value == "1" // Apache's chart repeats Flink's own defaults, which must not replace what a kind works out.
		default:
			return false
		}
	})
}

// Without returns the defaults whose keys do not match.
func (d Defaults) Without(matches func(key string) bool) Defaults {
	return slices.DeleteFunc(slices.Clone(d), func(one flinkconf.Default) bool { return matches(one.Key) })
}

// IsRolloutKey reports a key that only a job with a cluster of its own can follow.
func IsRolloutKey(key string) bool { return key == RolloutKey }

// IsApacheKey reports a key that means something only for the kinds of Apache's operator.
func IsApacheKey(key string) bool {
	return strings.HasPrefix(key, "kubernetes.") || strings.HasPrefix(key, AutoscalerPrefix)
}

// Under returns a manifest's settings, which stand at the given field, with a default for each key that they lack.
func (d Defaults) Under(f *Findings, field string, own flinkconf.Settings) flinkconf.Settings {
	if d == nil {
		return own
	}
	all := flinkconf.Settings{}
	maps.Copy(all, own)
	f.defaults = map[string]flinkconf.Default{}
	for _, one := range d {
		if _, set := own[one.Key]; !set && (one.Key != RolloutKey || f.againstOverlap == "") {
			all[one.Key], f.defaults[field+Step(one.Key)] = one.Value, one
		}
	}
	for _, setting := range []flinkconf.Renamed{flinkconf.CheckpointFolder, flinkconf.SavepointFolder, flinkconf.HAType} {
		if one, found := f.defaults[field+Step(setting.Key)]; found && own.First(setting.OldKey) != "" && own.First(setting.OldKey) != one.Value {
			f.Warn(field+Step(setting.OldKey), "is ignored, as Flink prefers %s: write that key instead", defaultName(one))
		}
	}
	return all
}

// IsDefault reports whether the setting at a path has come from the fleet's defaults.
func (f *Findings) IsDefault(path string) bool {
	_, found := f.defaults[path]
	return found
}

// completeDefaults lists the defaults that a manifest has got, and blames them for their own problems.
// They are a part of its revision, so that one revision always means the same settings.
func (f *Findings) completeDefaults(r *kube.Resource, spec *model.Spec) {
	if f.defaults == nil {
		return
	}
	for _, path := range slices.Sorted(maps.Keys(f.defaults)) {
		one := f.defaults[path]
		spec.Defaults = append(spec.Defaults, model.Default{Key: one.Key, Value: one.Value, Scope: one.Scope()})
	}
	for _, problems := range [][]model.Problem{f.Problems, f.Warnings} {
		for i, problem := range problems {
			if one, found := f.defaults[problem.Field]; found {
				problems[i].Field = defaultName(one)
			}
		}
	}
	addToRevision(&spec.Intent, string(Encode(r.Defaults.In(r.Namespace))))
}

func defaultName(one flinkconf.Default) string {
	return fmt.Sprintf("the default %.200s %s", one.Key, one.Scope())
}

// CheckDefaults refuses the defaults that no resource could take, or that would speak for a job's owner about its state.
func CheckDefaults(defaults flinkconf.Defaults) error {
	var problems []model.Problem
	for _, one := range defaults.List() {
		var f Findings
		switch {
		case strings.HasPrefix(one.Key, flinkconf.ScopePrefix):
			f.Refuse("", "must go on with namespace.NAME.KEY, flink-version.v1_20.KEY or flink-version.v1_20+.KEY")
		case flinkconf.RestorePath.Is(one.Key), flinkconf.IgnoreUnclaimed.Is(one.Key) && strings.EqualFold(one.Value, "true"),
			one.Key == SuspendKey, one.Key == AllowEmptyKey, one.Key == RecreateKey && one.Value == string(model.RecreateEmpty):
			f.Refuse("", "stops a job or discards its state, so only the job's own manifest can ask for it")
		case inlineKeys[one.Key] != "":
			f.Refuse("", "says what a job runs, so only the job's own manifest can set it")
		default:
			SplitSettings(&f, "", flinkconf.Settings{one.Key: one.Value}, RollbackKey, AwaitJobsKey)
			f.checkKey("", one.Key, Encode(one.Value), maxKeyDepth)
		}
		for _, problem := range f.Problems {
			problems = append(problems, model.Problem{Field: defaultName(one), Message: problem.Message})
		}
	}
	if len(problems) > 0 {
		return errors.New(strings.Join(Lines(problems), "; "))
	}
	return nil
}
