package dialects

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

const (
	// maxReported bounds the problems that go into a status.
	maxReported = 10
	// maxKept bounds the problems that are noted, since each is compared with all before it.
	maxKept = 100
)

// Findings collects what is wrong with a manifest.
type Findings struct {
	Problems, Warnings []model.Problem
	// defaults holds the settings that have come from the fleet's defaults, by their paths. It is nil if the resource has none.
	defaults map[string]flinkconf.Default
	// againstOverlap is the first field that rules out an overlapping rollout.
	againstOverlap string
}

// Refuse notes a problem, unless the field or one around it already has one.
func (f *Findings) Refuse(field, format string, args ...any) {
	if len(f.Problems) >= maxKept {
		return
	}
	known := slices.ContainsFunc(f.Problems, func(p model.Problem) bool {
		return p.Field == field || strings.HasPrefix(field, p.Field+".") || strings.HasPrefix(field, p.Field+"[")
	})
	if !known {
		f.Problems = append(f.Problems, model.Problem{Field: field, Message: fmt.Sprintf(format, args...)})
	}
}

// Warn notes something that does not keep the manifest from being deployed.
func (f *Findings) Warn(field, format string, args ...any) {
	f.Warnings = append(f.Warnings, model.Problem{Field: field, Message: fmt.Sprintf(format, args...)})
}

// Require refuses an empty value.
func (f *Findings) Require(field, value string) {
	if strings.TrimSpace(value) == "" {
		f.Refuse(field, "is required")
	}
}

// OneOf refuses a value that is neither empty nor allowed.
func OneOf[T ~string](f *Findings, field string, value T, allowed ...T) {
	if value != "" && !slices.Contains(allowed, value) {
		f.Refuse(field, "is %.40q, and must be one of %q", value, allowed)
	}
}

// Between refuses a value that is set and out of range.
func Between[T int32 | float64](f *Findings, field string, value *T, least, most T) {
	switch {
	case value == nil:
	case *value < least:
		f.Refuse(field, "is %v, and must be at least %v", *value, least)
	case *value > most:
		f.Refuse(field, "is %v, and must be at most %v", *value, most)
	}
}

// Summary puts the problems in one line of bounded length. It is empty if there are none.
func (f *Findings) Summary() string { return strings.Join(Lines(f.Problems), "; ") }

// Lines words the first few problems, and counts the rest.
func Lines(problems []model.Problem) []string {
	var lines []string
	for _, problem := range problems[:min(len(problems), maxReported)] {
		lines = append(lines, fmt.Sprintf("%.500s", problem))
	}
	if rest := len(problems) - len(lines); len(problems) >= maxKept {
		lines = append(lines, "and many more")
	} else if rest > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", rest))
	}
	return lines
}
