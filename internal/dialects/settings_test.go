package dialects

import (
	"testing"
	"time"
)

// durations has zero for a text that is refused.
var durations = map[string]time.Duration{
	"500": 500 * time.Millisecond, "3 s": 3 * time.Second, " 2MIN ": 2 * time.Minute, "1h": time.Hour,
	"999999999 hours": 24 * time.Hour, "": 0, "-1s": 0, "1.5s": 0, "1 week": 0,
}

func TestParseDuration(t *testing.T) {
	for text, want := range durations {
		if got, ok := parseDuration(text); got != want || ok != (want != 0) {
			t.Errorf("%q: got %v, %v; want %v", text, got, ok, want)
		}
	}
}

func FuzzParseDuration(f *testing.F) {
	for text := range durations {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, ok := parseDuration(text); got < 0 || got > 24*time.Hour || !ok && got != 0 {
			t.Errorf("%q: got %v, %v", text, got, ok)
		}
	})
}
