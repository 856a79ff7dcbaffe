//go:build e2e

package e2e

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/apache"
	fc "github.com/sluice-operator/sluice/internal/dialects/flinkcluster"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/lab"
	"github.com/sluice-operator/sluice/internal/testing/ledger"
)

// expectOverlap checks that the next job goes on exactly, on TaskManagers that were there while the old job wrote.
func (r *resident) expectOverlap(service, taskManagers string, upgrade func() (jobID string)) {
	r.t.Helper()
	var jobID string
	records := r.expect(1, exactly, func() { jobID = upgrade() })
	stopped := records[slices.IndexFunc(records, func(r ledger.Record) bool { return r.JobID == jobID })-1].Time
	r.expectServes(service, jobID)
	if pod := r.awaitPods(taskManagers, 1)[0]; !pod.CreationTimestamp.Time.Before(stopped) {
		r.t.Errorf("pod %s was made at %s, and the old job stopped at %s", pod.Name, pod.CreationTimestamp, stopped)
	}
}

func overlappingDeployment(d deployment) {
	for _, edit := range []func(*deploymentSpec){
		func(s *deploymentSpec) {
			s.Job.UpgradeMode, s.FlinkConfiguration[dialects.RolloutKey] = apache.Savepoint, model.Overlap
			// Flink 2 would start the job without its overrides, and the rescale that follows repeats records.
			delete(s.FlinkConfiguration, flinkconf.VertexOverridesKey)
		},
		restartDeployment,
	} {
		d.expectOverlap(d.restService(), apacheTaskManagers, func() string { return d.deploy(edit).JobStatus.JobID })
		d.expectNote(awkward)
		d.awaitPods(d.current().TaskManager.LabelSelector, 1)
	}
}

func overlappingFlinkCluster(c flinkCluster) {
	for _, edit := range []func(*fc.Spec){
		func(s *fc.Spec) {
			// A job that is submitted over REST takes no variable in its arguments.
			s.FlinkProperties[dialects.RolloutKey], s.Job.Args = string(model.Overlap), s.Job.Args[:slices.Index(s.Job.Args, "--note")]
		},
		func(s *fc.Spec) { s.Job.Args = append(slices.Clone(s.Job.Args), "--note", "overlapping") },
	} {
		c.expectOverlap(c.name+"-jobmanager", "component=taskmanager", func() string {
			c.apply(edit)
			return c.awaitRunning().ID
		})
		status := c.current().Components.TaskManager
		if pod := c.awaitPods(status.Selector, 1)[0]; !strings.HasPrefix(pod.Name, status.Name+"-") {
			c.t.Errorf("the status names %s, and the TaskManager is %s", status.Name, pod.Name)
		}
	}
}

// TestOverlapWithAJarByURL is J6.
func TestOverlapWithAJarByURL(t *testing.T) {
	t.Parallel()
	d := newDeployment(t, apache.Native, lab.Flink1, ledgerJob(appName))
	d.spec.Job.JarURI = serveJarToPods(t, lab.Flink1)
	d.spec.FlinkConfiguration[dialects.RolloutKey], d.spec.FlinkConfiguration["user.artifacts.raw-http-enabled"] = model.Overlap, true
	d.operate(true)
	d.step("the job starts", func(d deployment) { d.deploy(unchanged) })
	d.step("an upgrade overlaps", func(d deployment) {
		d.expectOverlap(d.restService(), apacheTaskManagers, func() string { return d.deploy(restartDeployment).JobStatus.JobID })
	})
	d.step("a jar that is missing leaves the job alone", func(d deployment) {
		d.expect(0, exactly, func() {
			d.apply(func(s *deploymentSpec) { s.Job.JarURI += ".missing" })
			d.awaitEdit("the status names the cause", func(s model.Status) bool { return strings.Contains(s.Sluice.Reason, "FileNotFoundException") })
		})
	})
}

func TestOverlapInApplicationMode(t *testing.T) {
	t.Parallel()
	d := newDeployment(t, apache.Standalone, lab.Flink1, ledgerJob(appName))
	d.spec.Job.UpgradeMode = apache.Savepoint
	maps.Copy(d.spec.FlinkConfiguration, apache.Configuration{dialects.RolloutKey: model.Overlap, "state.backend.type": "rocksdb", flinkconf.TimerServiceKey: "ROCKSDB"})
	d.operate(true)
	upgrade := func(d deployment, edit func(*deploymentSpec)) {
		d.expectOverlap(d.restService(), apacheTaskManagers, func() string { return d.deploy(edit).JobStatus.JobID })
	}
	d.step("the job starts", func(d deployment) { d.deploy(unchanged) })
	d.step("a standalone cluster hands over by a native savepoint", func(d deployment) {
		upgrade(d, restartDeployment)
		d.expectOutput(d.kubectl("get", "flinkstatesnapshots", "-o", "jsonpath={.items[*].spec.savepoint.formatType}"), "NATIVE")
	})
	d.step("a native cluster with high availability takes over", func(d deployment) {
		upgrade(d, func(s *deploymentSpec) {
			s.Mode = apache.Native
			maps.Copy(s.FlinkConfiguration, apache.Configuration{"high-availability.type": "kubernetes", "high-availability.storageDir": "file:///data/ha"})
		})
	})
	d.step("a main() that throws leaves the job alone", func(d deployment) {
		d.expectRefused("--wrong is not a flag", func(s *deploymentSpec) { s.Job.Args = append(s.Job.Args, "--wrong", "flag") })
	})
	d.step("a version that cannot read a native savepoint gets a canonical one", func(d deployment) {
		d.expect(2, exactly, func() { d.deploy(func(s *deploymentSpec) { s.Job.Args = append(s.Job.Args, "--heap", "true") }) })
	})
	d.step("an upgrade replaces the cluster if a quota has no room for two", func(d deployment) {
		d.kubectl("create", "quota", "small", "--hard=pods=3")
		d.expect(1, exactly, func() { d.deploy(restartDeployment) })
		d.expectOutput(d.awaitEventWith("reason=ReplacingCluster"), "exceeded quota: small")
	})
}

// serveJarToPods returns a URL of the ledger job that the node's pods can reach.
func serveJarToPods(t *testing.T, flinkVersion string) string {
	t.Helper()
	jar, err := theLab.LedgerJar(t.Context(), flinkVersion)
	must(t, err)
	address, _ := serveToPods(t, map[string]string{"/shop.jar": jar})
	return address + "/shop.jar"
}

// serveToPods serves files, by their paths in a URL, until it is told to stop.
func serveToPods(t *testing.T, files map[string]string) (address string, stop func()) {
	t.Helper()
	listener, err := node.Listen(t.Context())
	must(t, err)
	routes := http.NewServeMux()
	for route, file := range files {
		routes.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, file) })
	}
	server := &http.Server{Handler: routes}
	go func() { _ = server.Serve(listener) }() // It reports that it was closed.
	stop = func() { must(t, server.Close()) }
	t.Cleanup(stop)
	return "http://" + listener.Addr().String(), stop
}
