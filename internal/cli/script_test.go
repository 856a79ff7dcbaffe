package cli

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"sluice": func() { os.Exit(Main()) }})
}

// Scripts get no KUBECONFIG and no home, so none of them can reach a cluster.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"resave": resave, "pad": pad},
	})
}

// resave FORM FROM TO writes a file as another editor would.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	text := strings.ReplaceAll(ts.ReadFile(args[1]), "\n", "\r\n")
	var err error
	switch args[0] {
	case "bom":
		text = "\ufeff" + text
	case "utf16le", "utf16be":
		text, err = unicode.UTF16(args[0] == "utf16le", unicode.UseBOM).NewEncoder().String(text)
	}
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(text), 0o644))
}

// pad FILE MIB lengthens a file's last line.
func pad(ts *testscript.TestScript, _ bool, args []string) {
	size, err := strconv.Atoi(args[1])
	ts.Check(err)
	text := strings.TrimSpace(ts.ReadFile(args[0])) + strings.Repeat("x", size<<20)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o644))
}

func execute(t *testing.T, args ...string) (out, warnings string) {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := Command()
	cmd.SetArgs(args)
	cmd.SetOut(&stdout)
	cmd.SetErr(&stderr)
	if err := cmd.Execute(); err != nil {
		t.Fatalf("%v: %v\n%s", args, err, &stderr)
	}
	return stdout.String(), stderr.String()
}

func checkFolder(t *testing.T, folder string) (warnings string) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(folder, "*.yaml"))
	valid, warnings := execute(t, "validate", "-f", folder)
	rendered, _ := execute(t, "render", "-f", folder)
	if strings.Count(valid, " is valid") != len(files) || strings.Count(rendered, "\nkind: Deployment\n") != 2*len(files) {
		t.Errorf("want one application in each of %v, got:\n%s", files, valid)
	}
	return warnings
}

func TestExamples(t *testing.T) {
	if warnings := checkFolder(t, "../../examples"); warnings != "" {
		t.Error(warnings)
	}
}

func TestLyftsManifests(t *testing.T) {
	const folder = "../../../shared/manifests/lyft"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("Lyft's manifests are not beside the repository")
	}
	if warnings := checkFolder(t, folder); strings.Contains(warnings, "not a known field") {
		t.Error(warnings)
	}
}
