//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/sluice-operator/sluice/internal/dialects/apache"
	fc "github.com/sluice-operator/sluice/internal/dialects/flinkcluster"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/lab"
)

// The stories of this file are those that CI runs: one for each kind, with the steps that show each promise.
// Every start of a cluster adds about half a minute to CI, so a new step belongs in another file unless it needs none.

func TestCoreFlinkApplication(t *testing.T) {
	t.Parallel()
	a := prepareApp(t, lab.Flink1)
	a.spec.ProgramArgs += " --fail-if /data/poison"
	a.operate(false)
	t.Cleanup(a.cleanUp)
	a.step("arguments and settings arrive unchanged", firstDeploy)
	a.step("an upgrade overlaps, and continues the count exactly", func(a *app) {
		a.expectOverlap(a.name, taskManagers, func() string { return a.deploy(restart).JobStatus.JobID })
	})
	a.step("a bad upgrade leaves the old job alone, and the corrected spec is heard", missingClass)
	a.step("a killed JobManager loses no state", killedJobManager)
	a.step("the history explains all that, and replays", explainedHistory)
	a.step("a job that keeps failing is not called healthy", func(a *app) {
		a.eventually("it is healthy, having taken a checkpoint since its recovery", func() bool { return strings.Contains(a.command("status"), "Healthy") })
		a.touch("poison")
		a.eventually("the status says Unhealthy, and why", func() bool {
			status := a.command("status")
			return strings.Contains(status, "Unhealthy") && strings.Contains(status, "/data/poison exists")
		})
	})
}

func explainedHistory(a *app) {
	told := a.command("history")
	for _, words := range []string{"Savepointing → SubmittingJob", "ClassNotFoundException", "→ " + string(model.Recovering)} {
		a.expectOutput(told, words)
	}
	a.command("replay")
}

func TestCoreFlinkDeployment(t *testing.T) {
	t.Parallel()
	d := newDeployment(t, apache.Native, lab.Flink2, ledgerJob(appName, "--note", awkward))
	d.operate(true)
	d.step("the job starts, and its argument arrives unchanged", firstStart)
	d.step("an invalid spec leaves the job alone", invalidSpec)
	d.step("a missing class leaves the job alone", refusedClass)
	d.step("FlinkStateSnapshots take a savepoint and a checkpoint", requestedSnapshots)
	d.step("S3 a Git revert does not rewind the job", revertedCommit)
	d.step("S5 after a delete and an apply it waits for a state to be chosen", deletedAndApplied)
}

func TestCoreFlinkSessionJob(t *testing.T) {
	t.Parallel()
	s := newSession(t, lab.Flink2)
	s.step("jobs that come before their cluster wait for it", startSession)
	s.step("a job is upgraded alone", func(s session) { s.second.expectUndisturbed(func() { upgradeSessionJob(s.first) }) })
	s.step("a job is deleted alone", deleteSessionJob)
}

func TestCoreFlinkCluster(t *testing.T) {
	t.Parallel()
	c := newFlinkCluster(t, fc.Detached, lab.Flink1)
	c.step("a submitter is killed, and there is one job", killedSubmitter)
	c.step("an update continues the count exactly", func(c flinkCluster) {
		c.expect(1, exactly, func() {
			c.apply(unchanged)
			c.awaitRunning()
		})
	})
}

func TestCoreFlinkBlueGreenDeployment(t *testing.T) {
	t.Parallel()
	p := preparePair(t)
	p.operate(false)
	p.step("blue starts", startBlue)
	p.step("green takes over from blue's savepoint, and the Ingress follows", switchSides)
	p.step("a side that does not get ready is given up", abortSwitch)
}
