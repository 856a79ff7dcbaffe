package model

import (
	"maps"
	"testing"
)

func TestVerticesHaveOneForm(t *testing.T) {
	for want, parallelism := range map[Vertices]map[string]int32{
		"":                {},
		"a:1":             {"a": 1},
		"a:3,b:32768,c:2": {"c": 2, "a": 3, "b": 32768},
	} {
		if got := VerticesOf(parallelism); got != want {
			t.Errorf("%v gives %q, want %q", parallelism, got, want)
		}
		if got := want.Map(); !maps.Equal(got, parallelism) {
			t.Errorf("%q gives %v, want %v", want, got, parallelism)
		}
	}
}

func TestVerticesCover(t *testing.T) {
	for _, row := range []struct {
		name     string
		now, old Vertices
		want     bool
	}{
		{"another number", "a:2", "a:1", true},
		{"a vertex more", "a:1,b:1", "a:1", true},
		{"the first override", "a:1", "", true},
		{"not a vertex less", "a:1", "a:1,b:1", false},
		{"nor another in its place", "ab:1", "a:1", false},
		{"nor the removal of the last", "", "a:1", false},
	} {
		if got := row.now.Covers(row.old); got != row.want {
			t.Errorf("%s: %q covers %q: got %t", row.name, row.now, row.old, got)
		}
	}
}
