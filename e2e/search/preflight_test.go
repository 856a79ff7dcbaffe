//go:build e2e

package search_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/search"
	"github.com/sluice-operator/sluice/internal/testing/ledger"
)

// preflight is the program's command with the job's arguments.
type preflight struct {
	search.Preflight
	args, settings []string
}

func (p preflight) Command(overrides []string) ([]string, map[string]string) {
	args, env := p.Preflight.Command(overrides)
	return append(append(args, "--"), p.args...), env
}

func (f flink) expectVerdict(t *testing.T, p preflight, want model.PreflightVerdict, words string) (log string) {
	t.Helper()
	answerFile := filepath.Join(t.TempDir(), "termination-log")
	log = f.run(t, p, answerFile, p.settings)
	message, err := os.ReadFile(answerFile)
	must(t, err)
	if verdict, cause, _ := search.ParsePreflight(string(message)); verdict != want || !strings.Contains(cause, words) {
		t.Errorf("got %s, want %s with %q\n%s", message, want, words, log)
	}
	t.Logf("%s", message)
	return log
}

func TestPreflightOfARealJob(t *testing.T) {
	onEveryFlink(t, func(t *testing.T, f flink) {
		jar, err := f.lab.LedgerJar(t.Context(), f.version)
		must(t, err)
		checkpoints := t.TempDir()
		f.configure(t, "execution.checkpointing.dir: file://"+checkpoints)
		_, kill := f.startLedger(t)
		await(t, "Flink has deleted the first checkpoint", func() bool { return lastCheckpoint(t, checkpoints) >= 5 })
		kill()
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("X-Token") != "a:b, c" {
				http.Error(w, "", http.StatusForbidden)
				return
			}
			http.ServeFile(w, r, jar)
		}))
		defer server.Close()

		restores := func(p *preflight) {
			p.Kind, p.From = model.PreflightRestore, "file://"+filepath.Join(checkpoints, jobID, "chk-1")
		}
		set := func(settings ...string) func(*preflight) { return func(p *preflight) { p.settings = settings } }
		for _, c := range []struct {
			name   string
			change func(*preflight)
			want   model.PreflightVerdict
			words  string
		}{
			{"main() does not run by default", func(p *preflight) { p.args = []string{"--wrong"} }, model.PreflightPassed, ""},
			{"a missing class", func(p *preflight) { p.Job.EntryClass = "NoSuchJob" }, model.PreflightFailed, "ClassNotFoundException: NoSuchJob"},
			{"a missing jar", func(p *preflight) { p.Job.Jar += ".missing" }, model.PreflightFailed, jar + ".missing"},
			{"too little memory", set("jobmanager.memory.process.size=300m"), model.PreflightFailed, "JobManager's memory"},
			{"a misspelt backend", set("state.backend.type=rockdb"), model.PreflightFailed, "rockdb"},
			{"a missing plugin", set("execution.checkpointing.savepoint-dir=s3://b/c"), model.PreflightInDoubt, "scheme 's3'"},
			{"a download that Flink refuses", func(p *preflight) { p.Job.Jar = server.URL + "/job.jar" }, model.PreflightErrored, "http"},
			{"a session job's jar, by its headers", func(p *preflight) {
				p.Job = &model.PreflightJob{Jar: server.URL + "/job.jar", EntryClass: "NoSuchJob", Source: model.JarFromSluice, Headers: map[string]string{"X-Token": "a:b, c"}}
			}, model.PreflightFailed, "NoSuchJob"},
			{"a main() that throws", func(p *preflight) { p.Kind, p.args = model.PreflightPlan, []string{"-D", "x"} }, model.PreflightFailed, "-D is not a flag"},
			{"state that fits", restores, model.PreflightPassed, ""},
			{"a renamed operator", func(p *preflight) { restores(p); p.args = []string{"--uid", "other"} }, model.PreflightFailed, "has no operator"},
			{"a renamed operator whose state may go", func(p *preflight) {
				restores(p)
				p.args, p.AllowNonRestoredState = []string{"--uid", "other"}, true
			}, model.PreflightDropsState, "that of operator"},
			{"a parallelism above the maximum", func(p *preflight) { restores(p); p.Parallelism = 129 }, model.PreflightFailed, "maximum parallelism of 128"},
		} {
			t.Run(c.name, func(t *testing.T) {
				p := preflight{Preflight: search.Preflight{Kind: model.PreflightPod, Parallelism: 1, Job: &model.PreflightJob{Jar: "local://" + jar, EntryClass: ledger.Class}}}
				c.change(&p)
				f.expectVerdict(t, p, c.want, c.words)
			})
		}
	})
}
