//go:build e2e

package search_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/runner"
	"github.com/sluice-operator/sluice/internal/search"
	"github.com/sluice-operator/sluice/internal/sql"
	"github.com/sluice-operator/sluice/internal/testing/lab"
)

// secret would end its string, and the statement, if it were taken for SQL.
const secret = `it's a "secret"'); -- \`

const shopScript = `-- Totals; by customer.
SET 'pipeline.name' = 'shop; totals';
CREATE TABLE orders (customer INT, amount BIGINT, note STRING) WITH (
  'connector' = 'datagen', 'rows-per-second' = '50', 'fields.customer.min' = '1', 'fields.customer.max' = '5');
CREATE TABLE customers (id INT, region INT) WITH ('connector' = 'datagen', 'rows-per-second' = '1', 'fields.id.min' = '1', 'fields.id.max' = '5');
CREATE TABLE totals (customer INT, total BIGINT) WITH ('connector' = 'print', 'print-identifier' = '${SECRET}');
CREATE TABLE regions (customer INT, region INT) WITH ('connector' = 'blackhole');
/* Both are one job. */ INSERT INTO totals
  SELECT customer, COUNT(amount) AS total FROM orders GROUP BY customer;
EXECUTE STATEMENT SET BEGIN
  INSERT INTO regions SELECT customer, region FROM orders JOIN customers ON customer = id;
END;
`

// sqlJob is a script on one Flink, with a folder for its checkpoints.
type sqlJob struct {
	flink
	runner.Job
	checkpoints string
}

func (f flink) sqlJob(t *testing.T, checkpoints, text string, jars ...runner.Jar) sqlJob {
	t.Helper()
	script, err := sql.Read(text)
	must(t, err)
	f.env = append(slices.Clone(f.env), "SECRET="+secret)
	return sqlJob{f, runner.Job{SQL: script, Jars: jars, MaxJarBytes: 1 << 20}, checkpoints}
}

func (j sqlJob) settings() []string {
	return []string{"state.checkpoints.dir=file://" + j.checkpoints, "execution.checkpointing.externalized-checkpoint-retention=RETAIN_ON_CANCELLATION"}
}

func writeJar(t *testing.T, job runner.Job) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "job.jar")
	write(t, file, job.Jar())
	return file
}

// runUntilCheckpoint returns the path of the job's last checkpoint, and the cluster that has ended.
func (j sqlJob) runUntilCheckpoint(t *testing.T, args ...string) (string, application) {
	t.Helper()
	j.env = append(slices.Clone(j.env), "YARN_CONF_DIR="+writeJar(t, j.Job))
	cluster := j.startApplication(t, t.TempDir(), j.settings(), append([]string{"--job-classname", runner.Class}, args...)...)
	await(t, "checkpoints", func() bool {
		if !cluster.jobManager.Running() {
			t.Fatal("the JobManager has ended")
		}
		stats, _ := cluster.Checkpoints(t.Context(), jobID)
		return stats.Completed >= 3
	})
	cluster.jobManager.Kill()
	cluster.taskManager.Kill()
	return "file://" + filepath.Join(j.checkpoints, jobID, fmt.Sprint("chk-", lastCheckpoint(t, j.checkpoints))), cluster
}

func (j sqlJob) preflight(t *testing.T, from string) preflight {
	t.Helper()
	job := &model.PreflightJob{Jar: writeJar(t, j.Job), EntryClass: runner.Class}
	return preflight{Preflight: search.Preflight{Kind: model.PreflightRestore, Job: job, Parallelism: 3, From: from}, settings: j.settings()}
}

func expectNoSecretIn(t *testing.T, folder string) {
	t.Helper()
	must(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), `a "secret"`) || strings.Contains(string(content), `a \"secret\"`) {
			t.Errorf("%s has the variable's value", path)
		}
		return err
	}))
}

func TestAChangedQueryIsTriedOnTheState(t *testing.T) {
	onEveryFlink(t, func(t *testing.T, f flink) {
		checkpoints := t.TempDir()
		from, cluster := f.sqlJob(t, checkpoints, shopScript).runUntilCheckpoint(t)
		if !strings.Contains(cluster.taskManager.Output(), secret+"> +I") {
			t.Error("the sink has not got the variable's value whole")
		}
		expectNoSecretIn(t, checkpoints)

		const aggregation = "the aggregation customer, COUNT(amount) AS total of orders GROUP BY customer"
		for _, c := range []struct {
			name, old, now string
			want           model.PreflightVerdict
			words          string
		}{
			{"a filter", "FROM orders GROUP", "FROM orders WHERE note <> '' GROUP", model.PreflightPassed, ""},
			{"another INSERT", "BEGIN\n", "BEGIN INSERT INTO regions SELECT id, MAX(region) FROM customers GROUP BY id;", model.PreflightPassed, ""},
			{"another function with the same accumulator", "COUNT(amount)", "MAX(amount)", model.PreflightFailed, "the state of " + aggregation + ". To drop just that state"},
			{"another join", "customer = id", "customer = region", model.PreflightFailed, "the state of the join of orders and customers ON (customer = id). To"},
			{"a time to live", "SET 'pipeline", "SET 'table.exec.state.ttl' = '1 d'; SET 'pipeline", model.PreflightFailed, aggregation},
			{"a syntax error", "/ INSERT INTO", "/ INSERT ONTO", model.PreflightFailed, `line 8, column 32: Encountered "ONTO"`},
			{"an unknown column", "COUNT(amount)", "COUNT(price)", model.PreflightFailed, "line 9, column 26: Column 'price' not found"},
			{"a missing variable", "${SECRET}", "${OTHER}", model.PreflightFailed, "line 6, column 1: the pod has no environment variable OTHER"},
			{"a value that Flink quotes", "'rows-per-second' = '50'", "'rows-per-second' = ${SECRET}", model.PreflightFailed, "${SECRET}"},
			{"a missing connector", "'blackhole'", "'kafka'", model.PreflightFailed, "sluice.jars"},
		} {
			t.Run(c.name, func(t *testing.T) {
				changed := f.sqlJob(t, checkpoints, strings.Replace(shopScript, c.old, c.now, 1))
				if log := changed.expectVerdict(t, changed.preflight(t, from), c.want, c.words); strings.Contains(log, `a "secret"`) {
					t.Errorf("the log has the variable's value:\n%s", log)
				}
			})
		}
		t.Run("state that may be dropped", func(t *testing.T) {
			changed := f.sqlJob(t, checkpoints, strings.Replace(shopScript, "COUNT(amount)", "MAX(amount)", 1))
			allowed := changed.preflight(t, from)
			allowed.AllowNonRestoredState = true
			changed.expectVerdict(t, allowed, model.PreflightDropsState, aggregation)
		})
	})
}

// releasedIDs are those under which users' checkpoints have the state of such a script. They must never change.
var releasedIDs = map[string]string{
	"6f5a6887cf87e1f804baf02b65736644": "the position in the table orders",
	"00a28ee2222f99f3ce1a2d92520cb123": "the aggregation",
	"723e10df2944734d3a3c5dd19c1eb4aa": "the join",
	"d50bd269b929acb8a36f72a125a89aa7": "the sink totals",
}

func TestTheNextFlinkKeepsThePlanAndTheState(t *testing.T) {
	t.Parallel()
	for _, versions := range [][2]string{{"1.18.1", lab.Flink1}, {lab.Flink2, "2.3.0"}} {
		t.Run(versions[0], func(t *testing.T) {
			checkpoints := t.TempDir()
			from, _ := newFlink(t, versions[0]).sqlJob(t, checkpoints, shopScript).runUntilCheckpoint(t)
			for id, want := range releasedIDs {
				if described, _ := os.ReadFile(filepath.Join(checkpoints, "sluice/operators", id)); !strings.HasPrefix(string(described), want) {
					t.Errorf("%s no longer has the id %s", want, id)
				}
			}
			first := keptPlan(t, checkpoints)
			newFlink(t, versions[1]).sqlJob(t, checkpoints, shopScript).runUntilCheckpoint(t, "--fromSavepoint", from)
			if keptPlan(t, checkpoints) != first {
				t.Error("the script has been planned anew")
			}
		})
	}
}

func keptPlan(t *testing.T, checkpoints string) string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(checkpoints, "sluice/plans/*.json"))
	if err != nil || len(files) != 1 {
		t.Fatalf("the plans are %v: %v", files, err)
	}
	plan, err := os.ReadFile(files[0])
	must(t, err)
	return string(plan)
}

// libraryJar compiles a function, and a catalog whose tables are the files of a folder.
func (f flink) libraryJar(t *testing.T) string {
	t.Helper()
	classes, jar := t.TempDir(), filepath.Join(t.TempDir(), "library.jar")
	write(t, filepath.Join(classes, "META-INF/services/org.apache.flink.table.factories.Factory"), []byte("SqlLibrary"))
	f.compile(t, "testdata/SqlLibrary.java", classes, jar)
	return jar
}

func TestJarsAndOutsideCatalogs(t *testing.T) {
	onEveryFlink(t, func(t *testing.T, f flink) {
		content, err := os.ReadFile(f.libraryJar(t))
		must(t, err)
		repository := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, password, _ := r.BasicAuth(); password != "hunter2" {
				http.Error(w, "", http.StatusUnauthorized)
				return
			}
			_, _ = w.Write(content)
		}))
		defer repository.Close()
		library := runner.Jar{Name: "library", URL: strings.Replace(repository.URL, "//", "//user:hunter2@", 1) + "/a.jar", SHA256: fmt.Sprintf("%x", sha256.Sum256(content))}
		checkpoints, catalog := t.TempDir(), t.TempDir()
		script := `CREATE CATALOG outside WITH ('type' = 'folder', 'path' = '` + catalog + `');
			CREATE TEMPORARY FUNCTION twice AS 'SqlLibrary$Twice';
			CREATE TABLE IF NOT EXISTS outside.db.numbers (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '5', 'fields.n.min' = '21', 'fields.n.max' = '21');
			CREATE TABLE doubled WITH ('connector' = 'print') AS SELECT twice(n) AS n FROM outside.db.numbers`
		tables := func() int {
			files, err := os.ReadDir(catalog)
			must(t, err)
			return len(files)
		}

		wrong := library
		wrong.SHA256 = strings.Repeat("0", 64)
		job := f.sqlJob(t, checkpoints, script, wrong)
		job.expectVerdict(t, job.preflight(t, ""), model.PreflightErrored, "the jar library cannot be fetched: its SHA-256 is "+library.SHA256)

		job = f.sqlJob(t, checkpoints, script, library)
		if job.expectVerdict(t, job.preflight(t, ""), model.PreflightPassed, ""); tables() != 0 {
			t.Error("the preflight has created a table in the outside catalog")
		}
		repository.Close()
		if _, cluster := job.runUntilCheckpoint(t); !strings.Contains(cluster.taskManager.Output(), "+I[42]") || tables() != 1 {
			t.Errorf("without its repository, the job has not run the function, or has created %d tables", tables())
		}
	})
}
