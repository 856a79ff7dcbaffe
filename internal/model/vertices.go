package model

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Vertices sets the parallelism of single vertices, as "id:parallelism,id:parallelism" in the order of the ids.
type Vertices string

// VerticesOf converts a map from vertex id to parallelism.
func VerticesOf(parallelism map[string]int32) Vertices {
	var entries []string
	for _, id := range slices.Sorted(maps.Keys(parallelism)) {
		entries = append(entries, fmt.Sprintf("%s:%d", id, parallelism[id]))
	}
	return Vertices(strings.Join(entries, ","))
}

// Map is the inverse of [VerticesOf].
func (v Vertices) Map() map[string]int32 {
	parallelism := map[string]int32{}
	for entry := range strings.SplitSeq(string(v), ",") {
		id, number, _ := strings.Cut(entry, ":")
		if n, err := strconv.ParseInt(number, 10, 32); err == nil {
			parallelism[id] = int32(n)
		}
	}
	return parallelism
}

// With returns v with the other's entries laid over it.
func (v Vertices) With(other Vertices) Vertices {
	if other == "" {
		return v
	}
	parallelism := v.Map()
	maps.Copy(parallelism, other.Map())
	return VerticesOf(parallelism)
}

// Tasks returns the sum of the parallelisms.
func (v Vertices) Tasks() (tasks int32) {
	for _, parallelism := range v.Map() {
		tasks += parallelism
	}
	return tasks
}

// Covers reports whether v sets every vertex that the other does.
func (v Vertices) Covers(other Vertices) bool {
	own := v.Map()
	for id := range other.Map() {
		if _, set := own[id]; !set {
			return false
		}
	}
	return true
}
