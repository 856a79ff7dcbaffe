package flinkclient

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// maxCauseBytes is the length of the longest root cause that a Client returns.
const maxCauseBytes = 1024

// A trace holds the first line of each exception in a Java stack trace,
// outermost first. A Python error comes after the exception that quotes it.
type trace []string

func parseTrace(text string) trace {
	var t trace
	var python traceback
	for line := range strings.Lines(text) {
		// The causes of suppressed exceptions are indented, and so left out.
		if cause, ok := strings.CutPrefix(line, "Caused by: "); ok {
			t, python = append(t, strings.TrimSpace(cause)), traceback{}
		} else if len(t) == 0 && !isPreamble(strings.TrimSpace(line)) {
			t = append(t, strings.TrimSpace(line))
		} else if cause := python.read(line); cause != "" {
			t = append(t, cause)
		} else if python.stage == inMessage && len(t[len(t)-1]) < maxCauseBytes {
			t[len(t)-1] += " " + strings.TrimSpace(line)
		}
	}
	return t
}

// traceback follows that of a Python function, which a TaskManager reports as the message of a Java exception.
type traceback struct {
	// place is the last frame in the user's code.
	place string
	stage tracebackStage
}

type tracebackStage int

const (
	outside tracebackStage = iota
	inFrames
	// inMessage lasts from the line that names the error until an empty line, or Java's next frame.
	inMessage
)

var (
	libraryFrame = regexp.MustCompile(`pyflink/|-packages/|apache_beam/|"<`)
	// runnersFolder is where Sluice's runner saves a script from a manifest.
	runnersFolder = regexp.MustCompile(`[^"]*/sluice/[0-9a-f]{32}/`)
)

// read returns the error, with its place, at the line that follows the frames.
func (t *traceback) read(line string) (cause string) {
	switch {
	case strings.HasPrefix(line, `  File "`):
		if t.stage = inFrames; !libraryFrame.MatchString(line) {
			t.place = runnersFolder.ReplaceAllString(strings.TrimSpace(line), "") + ": "
		}
	case t.stage == inFrames && !strings.HasPrefix(line, " "):
		cause, *t = t.place+strings.TrimSpace(line), traceback{stage: inMessage}
	case t.stage == inMessage && (strings.TrimSpace(line) == "" || strings.HasPrefix(line, "\t")):
		t.stage = outside
	}
	return cause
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
