package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func targetNames() []string {
	var names []string
	for _, t := range targets() {
		names = append(names, t.name)
	}
	return names
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestMakefileOffersEveryTarget(t *testing.T) {
	var offered []string
	for _, line := range regexp.MustCompile(`(?m)^TARGETS \+= (.*)$`).FindAllSubmatch(readFile(t, "../Makefile"), -1) {
		offered = append(offered, string(line[1]))
	}
	if diff := cmp.Diff(targetNames(), offered); diff != "" {
		t.Errorf("targets (-hack +Makefile):\n%s", diff)
	}
}

func TestMakefileOnlyDelegates(t *testing.T) {
	if _, err := exec.LookPath("make"); err != nil {
		t.Skip("make is not installed")
	}
	commands := map[string]string{
		"":                                "help",
		"help CONTEXT=kind":               "help -context 'kind'",
		"dist VERSION=1 PLATFORMS=a/b":    "dist -version '1' -platforms 'a/b'",
		"help RUNS=7":                     "help -runs '7'",
		"test-full PARTS=state,demo":      "test-full -parts 'state,demo'",
		"bench ROWS=floor LYFT=peer":      "bench -rows 'floor' -lyft 'peer'",
		"image IMAGE=sluice:1 ARCH=arm64": "image -image 'sluice:1' -arch 'arm64'",
	}
	for _, name := range targetNames() {
		commands[name] = name
	}
	for args, want := range commands {
		cmd := exec.CommandContext(t.Context(), "make", append([]string{"-n"}, strings.Fields(args)...)...)
		cmd.Dir, cmd.Env = "..", []string{"CONTEXT=stray"}
		output, err := cmd.CombinedOutput()
		if got := strings.Join(strings.Fields(string(output)), " "); err != nil || got != "go run -trimpath ./hack "+want {
			t.Errorf("make %s runs %q (%v), want hack's %q", args, got, err, want)
		}
	}
}

func TestTaskfileDelegatesEveryTarget(t *testing.T) {
	var taskfile struct {
		Tasks map[string]string `json:"tasks"`
	}
	if err := yaml.Unmarshal(readFile(t, "../Taskfile.yml"), &taskfile); err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"default": "go run -trimpath ./hack help"}
	for _, name := range targetNames() {
		want[name] = "go run -trimpath ./hack " + name
	}
	for name, command := range taskfile.Tasks {
		taskfile.Tasks[name], _, _ = strings.Cut(command, " {{with ") // optional flags
	}
	if diff := cmp.Diff(want, taskfile.Tasks); diff != "" {
		t.Errorf("targets (-hack +Taskfile):\n%s", diff)
	}
}

func TestBadCommandLinesAreRefused(t *testing.T) {
	for args, want := range map[string]string{
		"tset":                        `no target "tset"`,
		"help build":                  "one target at a time",
		"image -image Sluice":         "name of an image",
		"dist -platforms arm64":       "not a platform",
		"dist -version ../1":          "not a version",
		"test-full -parts state,dmeo": `no part "dmeo"`,
		"image-push":                  "begins with a registry",
	} {
		if err := runTarget(t.Context(), strings.Fields(args)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("hack %s: got %v, want an error with %q", args, err, want)
		}
	}
}
