package apache

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
)

// config is a flinkConfiguration, flattened and sorted by who reads each key.
type config struct {
	f     *dialects.Findings
	field string

	// flink loses the keys that are taken: what they say lives on in another form.
	flink                flinkconf.Settings
	operator, autoscaler flinkconf.Settings
	directives           dialects.Directives
}

func readConfig(f *dialects.Findings, field string, tree Configuration, defaults dialects.Defaults) *config {
	c := &config{f: f, field: field, operator: flinkconf.Settings{}, autoscaler: flinkconf.Settings{}}
	flat := flinkconf.Flatten(tree, func(key, problem string) {
		if key == "" {
			f.Refuse(field, "%s", problem)
		} else {
			c.refuse(key, "%s", problem)
		}
	})
	flat = defaults.Without(isOperatorOnly).Under(f, field, flat)
	dialects.CheckSettingsSize(f, field, flat)
	dialects.CheckJobFolders(f, field, flat)
	for _, key := range slices.Sorted(maps.Keys(flat)) {
		switch {
		case dialects.IsAutoscalerKey(key):
			c.autoscaler[key] = flat[key]
		case strings.HasPrefix(key, operatorPrefix):
			c.operator[key] = flat[key]
		case strings.HasPrefix(key, "$internal."):
			c.warn(key, dialects.SetBySluice)
		default:
			continue
		}
		delete(flat, key)
	}
	c.flink, c.directives = dialects.SplitSettings(f, field, flat)
	return c
}

// isOperatorOnly reports a key that configures Apache's operator itself, and no resource.
// A near miss of a resource's key is none, so that it is reported.
func isOperatorOnly(key string) bool {
	name, prefixed := strings.CutPrefix(key, operatorPrefix)
	if !prefixed || dialects.IsAutoscalerKey(key) || strings.HasPrefix(name, headersKey+".") {
		return false
	}
	var names []string
	for _, known := range new(policy).keys() {
		names = append(names, known.name)
	}
	return dialects.Nearest(name, names) == ""
}

// flatten leaves the problems to whoever reads the manifest.
func flatten(tree Configuration) flinkconf.Settings {
	return flinkconf.Flatten(tree, func(string, string) {})
}

func decimal(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

func (c *config) path(key string) string { return c.field + dialects.Step(key) }

func (c *config) refuse(key, format string, args ...any) { c.f.Refuse(c.path(key), format, args...) }

func (c *config) warn(key, format string, args ...any) { c.f.Warn(c.path(key), format, args...) }

// fieldValue is a value, with the field that it came from.
type fieldValue struct{ field, text string }

// take removes Flink's keys for something that a field of the spec can say too. It returns
// that field's value or, if there is none, that of the first key that is set.
func (c *config) take(own fieldValue, keys ...string) fieldValue {
	for _, key := range keys {
		value := fieldValue{c.path(key), c.flink.First(key)}
		delete(c.flink, key)
		if own.text == "" && value.text != "" {
			own = value
		} else if value.text != "" && value.text != own.text {
			c.warn(key, "is ignored, as %s is set", own.field)
		}
	}
	return own
}

// port treats 0 as not set. Flink would pick a random port for it, but a Service has to know the port.
func (c *config) port(key string, fallback int32) int32 {
	if c.flink.First(key) == "0" {
		delete(c.flink, key)
	}
	return dialects.NumberSetting(c.f, c.field, c.flink, key, fallback, math.MaxUint16)
}

func (c *config) mapping(key string) map[string]string {
	entries, err := c.flink.Map(key)
	c.check(key, err)
	return entries
}

func (c *config) mappings(key string) []map[string]string {
	all, err := flinkconf.ParseMaps(c.flink[key])
	c.check(key, err)
	return all
}

func (c *config) list(key string) []string {
	list, err := flinkconf.ParseList(c.flink[key])
	c.check(key, err)
	return list
}

func (c *config) check(key string, err error) {
	if err != nil {
		c.refuse(key, "%v", err)
	}
}
