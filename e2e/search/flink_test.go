//go:build e2e

// Package search_test runs the search's own command as a local process, on real Flink distributions.
package search_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/search"
	"github.com/sluice-operator/sluice/internal/testing/lab"
)

const jobID = "abcdef0123456789abcdef0123456789"

// flink is a distribution from the lab, with a config folder of its own.
type flink struct {
	lab           *lab.Lab
	version, home string
	conf          string
	env           []string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func onEveryFlink(t *testing.T, test func(*testing.T, flink)) { onFlinks(t, lab.FlinkVersions(), test) }

func onFlinks(t *testing.T, versions []string, test func(*testing.T, flink)) {
	t.Parallel()
	for _, version := range versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			test(t, newFlink(t, version))
		})
	}
}

func newFlink(t *testing.T, version string) flink {
	t.Helper()
	l, err := lab.Open()
	must(t, err)
	home, err := l.FlinkHome(t.Context(), version)
	must(t, err)
	path, err := l.SearchPath(t.Context(), "java")
	must(t, err)
	conf := t.TempDir()
	must(t, os.CopyFS(conf, os.DirFS(filepath.Join(home, "conf"))))
	return flink{lab: l, version: version, home: home, conf: conf, env: []string{
		"PATH=" + path, "LANG=C.UTF-8", "TMPDIR=" + t.TempDir(),
		"FLINK_HOME=" + home, "FLINK_CONF_DIR=" + conf, "FLINK_LOG_DIR=" + t.TempDir(),
		"JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC", // for a quick start
	}}
}

// configure adds a line to the config file.
func (f flink) configure(t *testing.T, line string) {
	t.Helper()
	file := filepath.Join(f.conf, "config.yaml")
	content, err := os.ReadFile(file)
	must(t, err)
	must(t, os.WriteFile(file, append(content, "\n"+line+"\n"...), 0o644))
}

// withEntropicPlugin compiles the plugin in testdata and installs it.
func (f flink) withEntropicPlugin(t *testing.T) flink {
	t.Helper()
	classes, plugins := t.TempDir(), t.TempDir()
	write(t, filepath.Join(classes, "META-INF/services/org.apache.flink.core.fs.FileSystemFactory"), []byte("EntropicStorage"))
	must(t, os.Mkdir(filepath.Join(plugins, "entropic"), 0o755))
	f.compile(t, "testdata/EntropicStorage.java", classes, filepath.Join(plugins, "entropic/entropic.jar"))
	f.env = append(slices.Clone(f.env), "FLINK_PLUGINS_DIR="+plugins)
	return f
}

// compile adds the classes of a source file to a folder, and packs that.
func (f flink) compile(t *testing.T, source, classes, jar string) {
	t.Helper()
	for _, args := range [][]string{
		{"javac", "-proc:none", "-classpath", filepath.Join(f.home, "lib/*"), "-d", classes, source},
		{"jar", "--create", "--file", jar, "-C", classes, "."},
	} {
		program, err := f.lab.Program(t.Context(), args[0])
		must(t, err)
		cmd := exec.CommandContext(t.Context(), program, args[1:]...)
		cmd.Env = f.env
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", args[0], err, output)
		}
	}
}

// search runs the command, with settings as overrides, and checks what holds for every answer.
func (f flink) search(t *testing.T, request search.Request, settings ...string) model.ObservedSearch {
	t.Helper()
	answerFile := filepath.Join(t.TempDir(), "termination-log")
	f.run(t, request, answerFile, settings)
	message, err := os.ReadFile(answerFile)
	must(t, err)
	if len(message) >= 4096 {
		t.Errorf("Kubernetes would cut off this answer of %d bytes", len(message))
	}
	found, err := search.Parse(string(message), func(string) bool { return true })
	must(t, err)
	return found
}

// run returns the program's log.
func (f flink) run(t *testing.T, program search.Program, answerFile string, settings []string) string {
	t.Helper()
	var overrides []string
	for _, setting := range settings {
		overrides = append(overrides, "-D", setting)
	}
	args, env := program.Command(overrides)
	if os.Geteuid() == 0 {
		// File permissions bind the user of a Flink container, so they have to bind root here.
		args = append([]string{"setpriv", "--bounding-set", "-dac_override,-dac_read_search", "--inh-caps", "-all"}, args...)
	}
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env = f.home, append(slices.Clone(f.env), search.AnswerVariable+"="+answerFile)
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("the program failed: %v\n%s", err, output)
	}
	return string(output)
}

func write(t *testing.T, file string, content []byte) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(file), 0o755))
	must(t, os.WriteFile(file, content, 0o644))
}
