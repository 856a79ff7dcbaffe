//go:build e2e

package e2e

import (
	"maps"
	"os"
	"testing"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/apache"
	fc "github.com/sluice-operator/sluice/internal/dialects/flinkcluster"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/lab"
)

// previousRelease names the variable that holds the path of an earlier release's binary.
const previousRelease = "SLUICE_PREVIOUS"

// TestStateOfAnEarlierRelease starts a job of each kind under that release, and then swaps the binary.
func TestStateOfAnEarlierRelease(t *testing.T) {
	previous := os.Getenv(previousRelease)
	if previous == "" {
		t.Skip(previousRelease + " does not name the binary of an earlier release")
	}
	t.Parallel()
	t.Run("FlinkApplication", func(t *testing.T) {
		t.Parallel()
		a := prepareApp(t, lab.Flink1)
		sluice := a.operateWith(previous, false)
		a.deploy(unchanged)
		a.swapBinary(sluice)
		a.expect(1, exactly, func() { a.deploy(restart) })
	})
	t.Run("FlinkDeployment that names no checkpoint interval", func(t *testing.T) {
		t.Parallel()
		d := newDeployment(t, apache.Native, lab.Flink1, ledgerJob(appName))
		delete(d.spec.FlinkConfiguration, checkpointInterval)
		sluice := d.operateWith(previous, false)
		d.deploy(unchanged)
		d.swapBinary(sluice)
		d.expect(1, exactly, func() { d.deploy(restartDeployment) })
	})
	t.Run("FlinkDeployment that overlaps on a session cluster", func(t *testing.T) {
		t.Parallel()
		d := newDeployment(t, apache.Native, lab.Flink1, ledgerJob(appName))
		d.spec.FlinkConfiguration[dialects.RolloutKey] = model.Overlap
		sluice := d.operateWith(previous, false)
		d.deploy(unchanged)
		d.swapBinary(sluice)
		lost := d.checkpointedJob()
		d.kubectl("delete", "pods", "--selector=component=jobmanager", "--wait=false")
		d.awaitSuccessor(lost)
		d.expectOverlap(d.restService(), apacheTaskManagers, func() string { return d.deploy(restartDeployment).JobStatus.JobID })
	})
	t.Run("FlinkSessionJob", func(t *testing.T) {
		t.Parallel()
		s := prepareSession(t, lab.Flink2)
		sluice := s.operateWith(previous, false, localJars...)
		startSession(s)
		s.second.expectUndisturbed(func() {
			s.first.swapBinary(sluice)
			upgradeSessionJob(s.first)
		})
	})
	t.Run("FlinkCluster", func(t *testing.T) {
		t.Parallel()
		c := prepareFlinkCluster(t, fc.Application, lab.Flink2)
		sluice := c.operateWith(previous, false)
		c.apply(unchanged)
		c.awaitRunning()
		c.swapBinary(sluice)
		c.expect(1, exactly, func() {
			c.apply(func(s *fc.Spec) { s.Job.Args = append(s.Job.Args, "--note", "new") })
			c.awaitRunning()
		})
	})
	t.Run("FlinkBlueGreenDeployment", func(t *testing.T) {
		t.Parallel()
		p := preparePair(t)
		sluice := p.operateWith(previous, false)
		startBlue(p)
		p.swapBinary(sluice)
		switchSides(p)
	})
}

// swapBinary checks that the checkout's binary takes charge of the job, and restarts neither it nor a pod.
func (r *resident) swapBinary(sluice *operator) {
	r.t.Helper()
	pods, job := r.podIdentities(), r.lastWriter()
	r.expect(0, exactly, func() {
		sluice.without(func() { sluice.program = binary })
		// Only an operator that has read the resource, and reached its job, can answer these.
		r.command("savepoint")
		r.command("wait")
		r.awaitRecords(job)
	})
	if now := r.podIdentities(); !maps.Equal(pods, now) {
		r.t.Fatalf("the pods %v became %v", pods, now)
	}
}
