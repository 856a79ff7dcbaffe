//go:build e2e

package e2e

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/testing/lab"
	"github.com/sluice-operator/sluice/internal/testing/ledger"
)

// TestExamples does with each file of examples/ what its comments say, with kubectl and the commands, and with the ledger
// job for Flink's example. It is not parallel: the files ask for real amounts of CPU, and an upgrade fills the node.
func TestExamples(t *testing.T) {
	must(t, theLab.LoadExampleImage(t.Context(), node))
	stories := map[string]func(example){
		"apache/basic.yaml":         func(e example) { e.start("basic") },
		"apache/application.yaml":   tryNativeExample,
		"apache/autoscaler.yaml":    tryAutoscalerExample,
		"apache/kafka.yaml":         tryKafkaExample,
		"apache/python.yaml":        tryPythonExample,
		"apache/sql.yaml":           trySQLExample,
		"apache/savepoint.yaml":     nil, // It needs the job of application.yaml.
		"apache/session.yaml":       trySessionJobExample,
		"stateful.yaml":             func(e example) { e.startAndUpgrade("state-machine") },
		"high-availability.yaml":    func(e example) { e.startAndUpgrade("resilient") },
		"blue-green.yaml":           tryBlueGreenExample,
		"flinkcluster/job.yaml":     func(e example) { e.startAndUpgrade("overlapping") },
		"flinkcluster/session.yaml": tryScalingExample,
	}
	files := os.DirFS("../examples")
	must(t, fs.WalkDir(files, ".", func(file string, _ fs.DirEntry, err error) error {
		if story, known := stories[file]; story != nil {
			t.Run(file, func(t *testing.T) { story(newExample(t, file)) })
		} else if !known && filepath.Ext(file) == ".yaml" {
			t.Errorf("%s has no story", file)
		}
		return err
	}))
}

func tryNativeExample(e example) {
	e.startAndUpgrade("native")
	e.file = "apache/savepoint.yaml"
	e.apply()
	e.eventually("kubectl shows the savepoint's path", func() bool {
		return strings.Contains(e.kubectl("get", "flinksnp", "before-migration"), "file:/state/savepoints/savepoint-")
	})
}

func tryAutoscalerExample(e example) {
	e.start("autoscaled")
	e.awaitEvent("ScalingReport")
	// The ledger job's source is always busy with its one split, so a second subtask finishes at once.
	for _, shown := range []string{`Source: numbers.* HotKey`, `Undo .* 2 -> 1`, `Done .* 4 -> [12]`} {
		e.eventually("the command shows "+shown, func() bool {
			output, _ := e.sluice("autoscale", "autoscaled")
			return regexp.MustCompile(shown).MatchString(output)
		})
	}
}

func trySQLExample(e example) {
	e.start("totals")
	for customer := range 5 {
		e.awaitOutput(fmt.Sprint("+U[", customer+1))
	}
	e.start("totals", "FROM orders", "FROM orders WHERE amount > 10")
	e.awaitOutput("+U[")
	if log := e.kubectl("logs", "--selector", apacheTaskManagers, "--tail=-1"); strings.Contains(log, "+I[") {
		e.t.Errorf("the totals have begun anew:\n%s", log)
	}
	e.apply("SUM(", "MAX(")
	if output, err := e.sluice("wait", "totals"); err == nil || !strings.Contains(output, "SUM(amount)") {
		e.t.Errorf("sluice wait: %v\n%s", err, output)
	}
}

func tryPythonExample(e example) {
	must(e.t, theLab.LoadPythonImage(e.t.Context(), node, lab.Flink1))
	e.start("words")
	e.awaitOutput("!]")
}

func (e example) awaitOutput(words string) {
	e.t.Helper()
	e.eventually("a TaskManager prints "+words, func() bool {
		return strings.Contains(e.kubectl("logs", "--selector", apacheTaskManagers, "--tail=50"), words)
	})
}

func tryKafkaExample(e example) {
	must(e.t, theLab.LoadKafkaJobImage(e.t.Context(), node, lab.Flink1))
	p := e.startPipelineOn(endpoints{input: "orders", output: "order-counts", bucket: "flink", files: "counts/output"})
	e.start("counts")
	p.expectExactlyOnce()
	// A job that outlived its topics would have Kafka create them again.
	e.kubectl("delete", "flinkdeployment", "counts")
}

func trySessionJobExample(e example) {
	jar, err := theLab.LedgerJar(e.t.Context(), lab.Flink2)
	must(e.t, err)
	repository := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, jar) }))
	defer repository.Close()
	e.start("orders", "https://example.com", repository.URL, "flink:2.1", lab.Image(lab.Flink2))
}

func tryBlueGreenExample(e example) {
	const name = "two-sides"
	versions := func() []string {
		return strings.Fields(e.kubectl("get", "flinkapp", name, "-o", "jsonpath={.status.versionStatuses[*].versionHash}"))
	}
	e.start(name)
	old := versions()[0]
	e.start(name, newArguments...)
	if both := versions(); len(both) != 2 {
		e.t.Fatalf("the versions are %q", both)
	}
	e.kubectl("patch", "flinkapp", name, "--type=merge", "-p", `{"spec": {"tearDownVersionHash": "`+old+`"}}`)
	e.eventually("the new version is left", func() bool { left := versions(); return len(left) == 1 && left[0] != old })
}

func tryScalingExample(e example) {
	e.start("session")
	before := e.podIdentities()
	e.kubectl("scale", "fc/session", "--replicas", "4")
	e.awaitPods("component=taskmanager", 4)
	after := e.podIdentities()
	for pod, restarts := range before {
		if now, there := after[pod]; !there || now != restarts {
			e.t.Errorf("scaling has restarted pod %s", pod)
		}
	}
}

// example is a file of examples/ at a site.
type example struct {
	*site
	file string
}

func newExample(t *testing.T, file string) example {
	t.Helper()
	e := example{newSite(t), file}
	e.provision(e.data, "", corev1.ReadWriteMany)
	startOperator(t, e.namespace, false, localJars...)
	t.Cleanup(func() {
		if t.Failed() {
			e.dumpPods()
		}
		e.kubectl("delete", "--filename", filepath.Join("../examples", file), "--ignore-not-found", "--timeout", patience.String())
		e.awaitEmpty()
	})
	return e
}

// These turn the arguments of Flink's example into the ledger job's, and into others than those.
var (
	ledgerArguments = []string{"--error-rate 0.01", "--ledger /state/ledger", `--error-rate, "0.01"`, "--ledger, /state/ledger"}
	newArguments    = []string{"--error-rate 0.01", "--ledger /state/ledger --note new", `--error-rate, "0.01"`, "--ledger, /state/ledger, --note, new"}
)

// apply applies the file, with pairs of old and new text replaced.
func (e example) apply(edits ...string) {
	e.t.Helper()
	text, err := os.ReadFile(filepath.Join("../examples", e.file))
	must(e.t, err)
	edits = append(edits, "org.apache.flink.streaming.examples.statemachine.StateMachineExample", ledger.Class)
	edited := filepath.Join(e.t.TempDir(), "example.yaml")
	must(e.t, os.WriteFile(edited, []byte(strings.NewReplacer(append(edits, ledgerArguments...)...).Replace(string(text))), 0o600))
	e.kubectl("apply", "--filename", edited)
}

func (e example) start(name string, edits ...string) {
	e.t.Helper()
	e.apply(edits...)
	if output, err := e.sluice("wait", name, "--timeout", patience.String()); err != nil {
		e.t.Fatalf("sluice wait: %v\n%s", err, output)
	}
}

func (e example) startAndUpgrade(name string) {
	e.t.Helper()
	e.start(name)
	writer := &resident{site: e.site, name: "ledger"}
	e.eventually("the job writes", func() bool { return len(writer.ledger()) > 0 })
	writer.expect(1, exactly, func() {
		old := writer.lastWriter()
		e.start(name, newArguments...)
		e.eventually("the new job writes", func() bool { return writer.lastWriter() != old })
	})
}
