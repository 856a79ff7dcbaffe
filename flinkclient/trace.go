package flinkclient

import (
	"slices"
	"strings"
	"unicode"
)

// maxCauseBytes is the length of the longest root cause that a Client returns.
const maxCauseBytes = 1024

// A trace holds the first line of each exception in a Java stack trace,
// outermost first.
type trace []string

func parseTrace(text string) trace {
	var t trace
	for line := range strings.Lines(text) {
		// The causes of suppressed exceptions are indented, and so left out.
		if cause, ok := strings.CutPrefix(line, "Caused by: "); ok {
			t = append(t, strings.TrimSpace(cause))
		} else if line = strings.TrimSpace(line); len(t) == 0 && !isPreamble(line) {
			t = append(t, line)
		}
	}
	return t
}

// isPreamble matches what Flink puts before a trace that it did not expect.
func isPreamble(line string) bool {
	return line == "" || line == "Internal server error." || line == "<Exception on server side:"
}

func (t trace) mentions(signs ...string) bool {
	return slices.ContainsFunc(t, func(header string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(header, sign) })
	})
}

// rootCause returns the innermost exception, fit for a status or a terminal.
func (t trace) rootCause() string {
	if len(t) == 0 {
		return ""
	}
	cause := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, t[len(t)-1])

	const ellipsis = "…"
	if len(cause) > maxCauseBytes {
		cause = strings.ToValidUTF8(cause[:maxCauseBytes-len(ellipsis)], "") + ellipsis
	}
	return cause
}

// rootCause is never empty, so that a failure cannot pass for a success.
func rootCause(stackTrace string) string {
	if cause := parseTrace(stackTrace).rootCause(); cause != "" {
		return cause
	}
	return "Flink gave no cause"
}
