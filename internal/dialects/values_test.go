package dialects

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestParseLongDurations(t *testing.T) {
	// Zero stands for a text that is refused.
	for text, want := range map[string]time.Duration{
		"2592000000": 30 * day, "7 Days": 7 * day, "5 ns": 5, "P1DT2H30M": day + 150*time.Minute, "pt10s": 10 * time.Second,
		"999999999999999999 d": MaxDuration, "P999999999DT999999999H999999999M999999999S": MaxDuration, "PT": 0, "-1d": 0, "1 week": 0,
	} {
		if got, ok := ParseDuration(text); got != want || ok != (want != 0) {
			t.Errorf("%q: got %v, %v; want %v", text, got, ok, want)
		}
	}
}

func TestF27ParseMemory(t *testing.T) {
	for text, want := range map[string]int64{
		"2048m": 2 << 30, "2G": 2 << 30, "2 gb": 2 << 30, "2Gi": 2 << 30, "1.5Gi": 3 << 29, "1.5G": 1.5e9, "100": 100,
		"": 0, "-1g": 0, "2 Gi": 0, "999999999999t": 0, "1e999999999": 0,
	} {
		if got, ok := ParseMemory(text); got != want || ok != (want != 0) {
			t.Errorf("%q: got %v, %v; want %v", text, got, ok, want)
		}
	}
}

func TestParseMaps(t *testing.T) {
	type entries = map[string]string
	for text, want := range map[string][]entries{
		`a:b, c : d`:         {{"a": "b", "c": "d"}},
		`a:'b:c';d:e`:        {{"a": "b:c"}, {"d": "e"}},
		`'"a:''b,c''"'`:      {{"a": "b,c"}},
		`{a: 007, b: "c:d"}`: {{"a": "007", "b": "c:d"}},
		`[{a: b}, {c: d}]`:   {{"a": "b"}, {"c": "d"}},
		`a`:                  nil, `a:b:c`: nil, `a:'b`: nil, `a:'b'c`: nil,
	} {
		got, err := ParseMaps(text)
		if (err != nil) != (want == nil) || err == nil && !cmp.Equal(want, got) {
			t.Errorf("%s: got %v, %v; want %v", text, got, err, want)
		}
	}
}

func FuzzAListComesBackUnchanged(f *testing.F) {
	f.Add(`a||'|"b"| c;d |[e]|`)
	f.Fuzz(func(t *testing.T, text string) {
		want := strings.Split(text, "|")
		if got, err := ParseList(JoinList(want)); err != nil || !slices.Equal(want, got) {
			t.Errorf("%q came back as %q, %v", want, got, err)
		}
	})
}
