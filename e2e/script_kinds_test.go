//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/apache"
	fc "github.com/sluice-operator/sluice/internal/dialects/flinkcluster"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/lab"
)

const countsScript = `CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '5', 'fields.n.min' = '1', 'fields.n.max' = '3');
CREATE TABLE counts (n INT, total BIGINT) WITH ('connector' = 'blackhole');
INSERT INTO counts SELECT n, COUNT(*) FROM numbers GROUP BY n;`

// awaitReady waits for a job other than the given one, with a checkpoint.
func (r *resident) awaitReady(other string) *model.Job {
	r.t.Helper()
	return r.awaitEdit("a new job is ready", func(s model.Status) bool {
		if s.Sluice.Phase == model.DeployFailed {
			r.t.Fatalf("the deploy has failed: %s", s.Sluice.Reason)
		}
		return hasJob(s) && s.Sluice.Current.Job.ID != other && s.Sluice.Current.Job.Newest().Path != "" && meta.IsStatusConditionTrue(s.Conditions, model.ConditionReady)
	}).Current.Job
}

func (r *resident) awaitCause(words string) {
	r.t.Helper()
	r.t.Log(r.awaitEdit("the status says "+words, func(s model.Status) bool { return strings.Contains(s.Sluice.Reason, words) }).Reason)
}

// changeQuery has the resource run a script, take a change that keeps its state, and refuse one that does not.
func (r *resident) changeQuery(deploy func(script string)) {
	deploy(countsScript)
	first := r.awaitReady("")
	deploy(strings.Replace(countsScript, "GROUP", "WHERE n > 1 GROUP", 1))
	second := r.awaitReady(first.ID)
	if second.From.Path == "" {
		r.t.Error("the changed query has started without state")
	}
	deploy(strings.Replace(countsScript, "COUNT(*)", "SUM(n)", 1))
	r.awaitCause("of numbers GROUP BY n")
	if now := r.awaitEdit("it has a job", hasJob).Current.Job; now.ID != second.ID || now.End != "" {
		r.t.Errorf("job %s has given way to %+v", second.ID, now)
	}
}

func TestScriptsOfEveryKind(t *testing.T) {
	t.Run("a standalone FlinkDeployment", func(t *testing.T) {
		d := newDeployment(t, apache.Standalone, lab.Flink1, &apache.JobSpec{Parallelism: 1, UpgradeMode: apache.LastState})
		d.spec.FlinkConfiguration[dialects.RolloutKey] = model.Overlap
		d.operate(true)
		d.changeQuery(func(script string) { d.apply(withSettings(apache.Configuration{dialects.SQLKey: script})) })
	})
	t.Run("a FlinkSessionJob", func(t *testing.T) {
		s := prepareSession(t, lab.Flink2)
		s.operate(true)
		s.apply(unchanged)
		s.first.spec.Job = &apache.JobSpec{Parallelism: 1, UpgradeMode: apache.Savepoint}
		s.first.changeQuery(func(script string) {
			s.first.apply(func(spec *sessionJobSpec) { spec.FlinkConfiguration = apache.Configuration{dialects.SQLKey: script} })
		})
	})
	t.Run("a FlinkCluster", func(t *testing.T) {
		c := prepareFlinkCluster(t, fc.Detached, lab.Flink2)
		c.spec.Job.JarFile, c.spec.Job.ClassName, c.spec.Job.Args = "", "", nil
		c.operate(true)
		c.changeQuery(func(script string) { c.apply(func(s *fc.Spec) { s.FlinkProperties[dialects.SQLKey] = script }) })
	})
	t.Run("a FlinkBlueGreenDeployment", func(t *testing.T) {
		p := preparePair(t)
		p.spec.Template.Spec.Job = &apache.JobSpec{Parallelism: 1, UpgradeMode: apache.Savepoint}
		p.operate(true)
		deploy := func(script string, outcome func(apache.BlueGreenStatus) bool) apache.BlueGreenStatus {
			p.apply(func(s *apache.BlueGreenSpec) { s.Template.Spec.FlinkConfiguration[dialects.SQLKey] = script })
			return p.await("the deploy is over", outcome)
		}
		deploy(countsScript, func(s apache.BlueGreenStatus) bool { return s.BlueGreenState == "ACTIVE_BLUE" })
		deploy(strings.Replace(countsScript, "GROUP", "WHERE n > 1 GROUP", 1), func(s apache.BlueGreenStatus) bool { return s.BlueGreenState == "ACTIVE_GREEN" })
		refused := deploy(strings.Replace(countsScript, "COUNT(*)", "SUM(n)", 1), func(s apache.BlueGreenStatus) bool { return s.Error != "" })
		if t.Log(refused.Error); refused.BlueGreenState != "ACTIVE_GREEN" || !strings.Contains(refused.Error, "Cannot map checkpoint/savepoint state") {
			t.Errorf("the pair is %s, with the error %q", refused.BlueGreenState, refused.Error)
		}
	})
	t.Run("a FlinkApplication", func(t *testing.T) {
		a := prepareApp(t, lab.Flink1)
		a.spec.JarName, a.spec.EntryClass, a.spec.ProgramArgs = "", nil, ""
		a.operate(true)
		a.changeQuery(func(script string) { a.apply(func(s *spec) { s.FlinkConfig[dialects.SQLKey] = script }) })
	})
}

// tableScript has a Python function on the TaskManagers, which divides by the script's argument.
const tableScript = `import sys
from pyflink.table import EnvironmentSettings, TableEnvironment
from pyflink.table.udf import udf

divisor = int(sys.argv[-1])

def share(n: int) -> int:
    return n // divisor

tables = TableEnvironment.create(EnvironmentSettings.in_streaming_mode())
tables.create_temporary_function("share", udf(share, result_type="INT"))
tables.execute_sql("CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '5', 'fields.n.min' = '1', 'fields.n.max' = '9')")
tables.execute_sql("CREATE TABLE counts (n INT, total BIGINT) WITH ('connector' = 'blackhole')")
tables.execute_sql("INSERT INTO counts SELECT share(n), COUNT(*) FROM numbers GROUP BY share(n)")
`

func (s *site) savePython(flinkVersion string) {
	s.t.Helper()
	must(s.t, theLab.LoadPythonImage(s.t.Context(), node, flinkVersion))
	must(s.t, os.WriteFile(s.path("table.py"), []byte(tableScript), 0o644))
	must(s.t, os.WriteFile(s.path("broken.py"), []byte("def main(:\n"), 0o644))
}

func TestScriptsAsWrittenForOtherOperators(t *testing.T) {
	script := filepath.Join(dataMount.MountPath, "table.py")
	t.Run("Apache's", func(t *testing.T) {
		d := newDeployment(t, apache.Native, lab.Flink1, &apache.JobSpec{
			JarURI: "local:///opt/flink/opt/flink-python-1.16.0.jar", EntryClass: "org.apache.flink.client.python.PythonDriver",
			Args: []string{"-pyclientexec", "/usr/bin/python3", "-py", script, "2"}, Parallelism: 1, UpgradeMode: apache.Savepoint,
		})
		d.savePython(lab.Flink1)
		d.spec.Image, d.spec.TaskManager.Resource.Memory = lab.PythonImage(lab.Flink1), "2g"
		d.operate(true)
		d.apply(unchanged)
		job := d.awaitReady("")
		d.apply(func(s *deploymentSpec) { s.Job.Args[3] = "/data/broken.py" })
		d.awaitCause(`broken.py", line 1: SyntaxError`)
		if now := d.awaitEdit("it has a job", hasJob).Current.Job; now.ID != job.ID || now.End != "" {
			t.Errorf("job %s has given way to %+v", job.ID, now)
		}
		d.apply(func(s *deploymentSpec) { s.Job.Args[3], s.Job.Args[4] = script, "0" })
		d.awaitCause(`table.py", line 8, in share: ZeroDivisionError`)
	})
	t.Run("Spotify's", func(t *testing.T) {
		c := prepareFlinkCluster(t, fc.Detached, lab.Flink2)
		c.savePython(lab.Flink2)
		c.spec.Image.Name, c.spec.Job.JarFile, c.spec.Job.ClassName, c.spec.Job.PyFile, c.spec.Job.Args = lab.PythonImage(lab.Flink2), "", "", script, []string{"--divisor", "2"}
		c.operate(true)
		c.apply(unchanged)
		first := c.awaitReady("")
		c.apply(func(s *fc.Spec) { s.Job.Args[1], s.FlinkProperties[dialects.RolloutKey] = "3", string(model.Overlap) })
		if c.awaitReady(first.ID).From.Path == "" {
			t.Error("the new version has started without state")
		}
	})
}
