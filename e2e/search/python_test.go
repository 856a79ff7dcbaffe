//go:build e2e

package search_test

import (
	"path/filepath"
	"testing"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/runner"
	"github.com/sluice-operator/sluice/internal/search"
)

const pythonJob = `from pyflink.datastream import StreamExecutionEnvironment
env = StreamExecutionEnvironment.get_execution_environment()
env.from_collection([1]).print()
`

func TestPreflightOfAPythonScript(t *testing.T) {
	onEveryFlink(t, func(t *testing.T, f flink) {
		prefix, err := f.lab.PyFlink(t.Context(), f.version)
		must(t, err)
		f.env = append(f.env, "DB_PASSWORD=open sesame", "OLDPWD=/usr")
		for name, c := range map[string]struct {
			kind   model.PreflightKind
			script string
			want   model.PreflightVerdict
			words  string
		}{
			"a job":                     {model.PreflightPlan, pythonJob + "env.execute()", model.PreflightPassed, ""},
			"a script that catches all": {model.PreflightPlan, pythonJob + "try:\n  env.execute()\nexcept:\n  pass", model.PreflightPassed, ""},
			"no job":                    {model.PreflightPlan, pythonJob, model.PreflightFailed, "without starting a job"},
			"an error of several lines that quotes a secret": {
				model.PreflightPlan, "import os\nprint('starting')\nraise ValueError('no login:\\n' + os.environ['DB_PASSWORD'] + ' is wrong in ' + os.environ['OLDPWD'])",
				model.PreflightFailed, `File "job.py", line 3, in <module>: ValueError: no login: ${DB_PASSWORD} is wrong in /usr`,
			},
			"a syntax error, and -py among the arguments": {model.PreflightPod, "def main(:", model.PreflightFailed, `"job.py", line 1: SyntaxError`},
		} {
			t.Run(name, func(t *testing.T) {
				jar := writeJar(t, runner.Job{Python: &runner.Python{Script: c.script, SecretNames: dialects.SensitiveWords}})
				f.expectVerdict(t, preflight{
					Preflight: search.Preflight{Kind: c.kind, Job: &model.PreflightJob{Jar: jar, EntryClass: runner.Class}, Parallelism: 1},
					args:      runner.Args(dialects.PythonArgs([]string{"-py", "other.py"})),
					settings:  []string{"python.client.executable=" + filepath.Join(prefix, "bin", "python")},
				}, c.want, c.words)
			})
		}
	})
}
