package flinkclient_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/sluice-operator/sluice/flinkclient"
)

const (
	rest        = "org.apache.flink.runtime.rest.handler.RestHandlerException: "
	completion  = "java.util.concurrent.CompletionException: "
	invocation  = "org.apache.flink.client.program.ProgramInvocationException: "
	notExecuted = "org.apache.flink.util.FlinkException: Failed to execute job 'ledger'."
	notStarted  = "org.apache.flink.runtime.client.JobInitializationException: Could not start the JobMaster."
	noSuchJob   = "org.apache.flink.runtime.messages.FlinkJobNotFoundException: Could not find Flink job (" + jobID + ")"
	timeout     = "java.util.concurrent.TimeoutException"
)

// failure is a reply whose last exception is its root cause.
type failure struct {
	name       string
	status     int
	shape      func(...string) string
	exceptions []string
	kind       error
}

func inRun(exceptions ...string) []string {
	return append([]string{
		rest + "Could not execute application.",
		"org.apache.flink.util.FlinkRuntimeException: Could not execute application.",
		invocation + "The main method caused an error",
	}, exceptions...)
}

// recorded are replies of Flink 1.20.0 and 2.1.0, cut short.
var recorded = []failure{
	{"unknown job", 404, handled, []string{"org.apache.flink.runtime.rest.NotFoundException: Job " + jobID + " not found", noSuchJob}, flinkclient.ErrNotFound},
	{"cancel of an unknown job", 404, handled, []string{rest + "Job could not be found.", noSuchJob}, flinkclient.ErrNotFound},
	{"unknown trigger", 404, handled, []string{rest + "There is no savepoint operation with triggerId=" + triggerID + " for job " + jobID + "."}, flinkclient.ErrNotFound},
	{"statistics of a batch job", 404, handled, []string{rest + "Checkpointing has not been enabled."}, flinkclient.ErrNoCheckpointing},
	{"checkpoint settings of a batch job", 404, handled, []string{rest + "Checkpointing is not enabled for this job (" + jobID + ")."}, flinkclient.ErrNoCheckpointing},
	{"cancel of an ended job", 409, handled, []string{rest + "Job cancellation failed because the job has already reached another terminal state (FINISHED)."}, flinkclient.ErrJobEnded},
	{"duplicate", 400, handled, inRun(notExecuted, "org.apache.flink.runtime.client.DuplicateJobSubmissionException: Job has already been submitted."), flinkclient.ErrDuplicateJob},
	{"duplicate on Flink 2.3", 400, handled, inRun("org.apache.flink.runtime.client.DuplicateApplicationSubmissionException: Application has already been submitted."), flinkclient.ErrDuplicateJob},
	{"failed restore", 400, handled, inRun(notExecuted, notStarted, "java.io.FileNotFoundException: Cannot find checkpoint or savepoint file/directory 'file:/data/chk-40' on file system 'file'."), flinkclient.ErrRefused},
	{"run of a main() that throws", 400, handled, inRun(`java.lang.NumberFormatException: For input string: "many"`), flinkclient.ErrRefused},
	{"plan of a main() that throws", 500, unhandled, []string{invocation + "The main method caused an error", `java.lang.NumberFormatException: For input string: "many"`}, flinkclient.ErrRefused},
	{"plan with a malformed setting", 500, unhandled, []string{"java.lang.IllegalArgumentException: Could not parse value 'often' for key 'execution.checkpointing.interval'.", "java.lang.NumberFormatException: text does not start with a number"}, flinkclient.ErrRefused},
	{"missing jar", 500, unhandled, []string{completion + rest + "Jar file /jars/missing.jar does not exist", rest + "Jar file /jars/missing.jar does not exist"}, flinkclient.ErrRefused},
	{"missing class", 500, unhandled, []string{invocation + "The program's entry point class 'Missing' was not found in the jar file.", "java.lang.ClassNotFoundException: Missing"}, flinkclient.ErrRefused},
	{"no savepoint folder", 400, handled, []string{rest + "Config key [execution.checkpointing.savepoint-dir] is not set. Property [targetDirectory] must be provided."}, flinkclient.ErrRefused},
	{"leader election", 503, handled, []string{"Service temporarily unavailable due to an ongoing leader election. Please refresh."}, flinkclient.ErrUnavailable},
}

// composed are failures that cannot be had on demand, in the same shapes.
var composed = []failure{
	{"a path that is not served", 404, handled, []string{"Not found: /jars"}, flinkclient.ErrUnavailable},
	{"a missing file is not a missing job", 404, handled, []string{"java.io.FileNotFoundException: index.html"}, flinkclient.ErrUnavailable},
	{"another conflict", 409, handled, []string{rest + "Another operation is under way."}, flinkclient.ErrRefused},
	{"no savepoint folder, as a 500", 500, unhandled, []string{rest + "Config key [state.savepoints.dir] is not set."}, flinkclient.ErrRefused},
	{"an unexplained 500", 500, unhandled, []string{"java.lang.NullPointerException"}, flinkclient.ErrUnavailable},
	{"an unknown job in a 500", 500, unhandled, []string{noSuchJob}, flinkclient.ErrUnavailable},
	{"a submission that timed out", 400, handled, inRun(notExecuted, timeout), flinkclient.ErrUnavailable},
	{"a submission that got no answer", 400, handled, inRun(notExecuted, "org.apache.pekko.pattern.AskTimeoutException: Ask timed out"), flinkclient.ErrUnavailable},
	{"a submission to a deposed leader", 400, handled, inRun(notExecuted, "org.apache.flink.runtime.rpc.exceptions.FencingTokenException: Fencing token mismatch"), flinkclient.ErrUnavailable},
	{"a timeout of the program's own", 400, handled, inRun(timeout + ": the schema registry"), flinkclient.ErrRefused},
	{"a restore that timed out", 400, handled, inRun(notExecuted, notStarted, timeout), flinkclient.ErrRefused},
	{"a timeout outside any program", 400, handled, []string{rest + "Failed.", timeout}, flinkclient.ErrUnavailable},
	{"another status", 408, handled, []string{rest + "Job cancellation timed out."}, flinkclient.ErrUnavailable},
}

func TestErrorKinds(t *testing.T) {
	for _, f := range slices.Concat(recorded, composed) {
		t.Run(f.name, func(t *testing.T) {
			client, _ := serve(t, f.status, f.shape(f.exceptions...))
			err := client.Cancel(t.Context(), jobID)
			wantKind(t, err, f.kind)

			cause := f.exceptions[len(f.exceptions)-1]
			reply, ok := errors.AsType[*flinkclient.Error](err)
			if !ok || reply.Status != f.status || reply.Cause != cause || !strings.HasSuffix(err.Error(), cause) {
				t.Errorf("got %#v, want status %d and cause %q", err, f.status, cause)
			}
		})
	}
}

// longestCause is the limit that [flinkclient.Error] documents.
const longestCause = 1024

func TestRootCause(t *testing.T) {
	for _, c := range []struct{ name, trace, want string }{
		{"no cause", "Outer: a\n\tat B.c(B.java:1)\n", "Outer: a"},
		{"a message of several lines", "Outer\nCaused by: Inner: one\ntwo\n", "Inner: one"},
		{"the cause of a suppressed exception", "Outer\nCaused by: Inner\n\tSuppressed: Other\n\tCaused by: Hidden\n", "Inner"},
		{"a Python function", "Outer\nCaused by: Inner: Traceback (most recent call last):\n  File \"/job.py\", line 8, in share\n    return 1 // n\n" +
			"  File \"/lib/site-packages/a.py\", line 1, in b\nValueError: no\n\n\tat B.c(B.java:1)\n", `File "/job.py", line 8, in share: ValueError: no`},
		{"a Python error of several lines", "Outer\n  File \"/tmp/sluice/" + strings.Repeat("a", 32) + "/job.py\", line 8, in f\nValueError: no:\n  a is missing\n\tat B.c(B.java:1)\nmore\n",
			`File "job.py", line 8, in f: ValueError: no: a is missing`},
		{"carriage returns", "Outer\r\nCaused by: Inner\r\n", "Inner"},
		{"terminal escapes", "Outer: \x1b[2Ja\tb", "Outer:  [2Ja b"},
		{"just short enough", strings.Repeat("x", longestCause), strings.Repeat("x", longestCause)},
		{"too long", strings.Repeat("x", longestCause+1), strings.Repeat("x", longestCause-3) + "…"},
		{"cut inside a character", strings.Repeat("é", longestCause), strings.Repeat("é", (longestCause-3)/2) + "…"},
	} {
		t.Run(c.name, func(t *testing.T) {
			client, _ := serve(t, 500, `{"errors":[`+quote(c.trace)+`]}`)
			reply, ok := errors.AsType[*flinkclient.Error](client.Cancel(t.Context(), jobID))
			if !ok || reply.Cause != c.want {
				t.Errorf("got %v, want the cause %q", reply, c.want)
			}
		})
	}
}
