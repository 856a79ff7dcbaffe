package sql

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sluice-operator/sluice/internal/flinkconf"
)

// stateKey matches the settings by which Sluice finds, keeps and restores a job's state. It knows only those of the manifest.
var stateKey = regexp.MustCompile(`^(\$internal\..*|execution\.(savepoint|state-recovery|savepoint-restore-mode)\b.*|execution\.target|high-availability.*|` +
	`execution\.checkpointing\.(dir|savepoint-dir|storage|create-subdir|externalized-checkpoint-retention)|` +
	`state\.(checkpoints\.(dir|create-subdir)|savepoints\.dir|checkpoint-storage|backend|backend\.type|(backend\.)?changelog\.enabled))$`)

var sizeKeys = []string{flinkconf.ParallelismKey, "table.exec.resource.default-parallelism", flinkconf.VertexOverridesKey}

// readSet checks a statement if it is a SET, and reports whether it is to be left out.
func (s *Script) readSet(code []token) (ignored bool, _ error) {
	equals := slices.IndexFunc(code, func(t token) bool { return t.is("=") })
	if !code[0].is("SET") || equals < 0 {
		return false, nil
	}
	switch key := joined(code[1:equals]); {
	case stateKey.MatchString(key):
		return false, code[0].errorf("only the manifest can set %.100s, which Sluice has to know to keep the job's state safe", key)
	case slices.Contains(sizeKeys, key):
		s.Warnings = append(s.Warnings, code[0].errorf("%s is ignored, as the manifest sets the job's parallelism", key).Error())
		return true, nil
	case key == "execution.runtime-mode":
		s.RuntimeMode = joined(code[equals+1:])
	}
	return false, nil
}

// joined reads a key or a value, which an older form of SET has without quotes.
func joined(tokens []token) string {
	var text strings.Builder
	for _, t := range tokens {
		text.WriteString(t.unquoted())
	}
	return strings.TrimSpace(text.String())
}
