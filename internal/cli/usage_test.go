package cli

import (
	"errors"
	"os/exec"
	"strings"
	"testing"
)

func TestAMistakeInTheCommandLineIsNoFinding(t *testing.T) {
	for line, want := range map[string]int{
		"diff -f orders.yaml --namespce shop": 2, "diff -f orders.yaml -o wide": 2, "wait": 2, "wait orders --timeout 5": 2, "migrate --check shop": 2, "dif": 2,
		"restore orders --from relative": 1,
	} {
		command := exec.CommandContext(t.Context(), "sluice", strings.Fields(line)...)
		command.Env = []string{}
		output, err := command.CombinedOutput()
		if exit, failed := errors.AsType[*exec.ExitError](err); !failed || exit.ExitCode() != want {
			t.Errorf("sluice %s: %v, want exit code %d\n%s", line, err, want, output)
		}
	}
}
