//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/apache"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/lab"
	"github.com/sluice-operator/sluice/internal/testing/ledger"
)

func TestStateUnderRequestsToRewind(t *testing.T) {
	t.Parallel()
	d := newDeployment(t, apache.Standalone, lab.Flink1, ledgerJob(appName))
	d.operate(false)
	d.deploy(unchanged)
	d.attempt("S1 a request that is taken back while the job is suspended does nothing", withdrawnRewind)
	d.attempt("S4 a mistyped path leaves the job alone", mistypedRewind)
	d.attempt("S4 a rewind can be undone", undoneRewind)
	d.attempt("S4 a rewind that never runs costs no state", rewindThatNeverRuns)
	d.attempt("S21 a restore path that main() sets is noticed", ownRestorePath)
}

// rewindTo returns an edit that asks for a rewind. Applying it again repeats the nonce.
func rewindTo(path string) func(*deploymentSpec) {
	nonce := nextNonce()
	return func(s *deploymentSpec) { s.Job.SavepointRedeployNonce, s.Job.InitialSavepointPath = nonce, path }
}

func noRewind(s *deploymentSpec) { s.Job.SavepointRedeployNonce, s.Job.InitialSavepointPath = nil, "" }

func withdrawnRewind(d deployment) {
	early := d.takeSavepoint()
	d.expect(1, exactly, func() {
		for _, edit := range []func(*deploymentSpec){func(s *deploymentSpec) { s.Job.State = apache.Suspended }, rewindTo(early.path), noRewind} {
			d.apply(edit)
			d.awaitLifecycle(apache.LifecycleSuspended)
		}
		d.deploy(func(s *deploymentSpec) { s.Job.State = apache.Running })
	})
}

func mistypedRewind(d deployment) {
	const mistyped = "file:/data/savepoints/savepoint-mistyped"
	d.expectUndisturbed(func() {
		d.apply(rewindTo(mistyped))
		d.expectOutput(d.awaitStall(deployFailed), mistyped)
		d.awaitRecords(d.lastWriter())
		d.deploy(noRewind)
	})
}

func undoneRewind(d deployment) {
	early := d.takeSavepoint()
	reached := d.expectReturnTo(early, func() { d.deploy(rewindTo(early.path)) })
	last := savepoint{d.newestSavepoint(), reached, reached}
	if last.path == early.path {
		d.t.Fatal("the job was stopped without a savepoint")
	}
	d.expectOutput(d.command("restore"), last.path)
	d.expectReturnTo(last, func() { d.restore("--from", last.path, "--yes") })
	d.deploy(noRewind)
}

func rewindThatNeverRuns(d deployment) {
	early := d.takeSavepoint()
	d.expect(1, exactly, func() {
		old := d.lastWriter()
		d.spec.Job.EntryClass, d.spec.FlinkConfiguration[dialects.PreflightKey] = "NoSuchJob", model.PreflightNone
		d.apply(rewindTo(early.path))
		d.await("the class is missed", func(s apacheStatus) bool { return strings.Contains(s.Error, "NoSuchJob") })
		d.spec.Job.EntryClass = ledger.Class
		d.apply(noRewind)
		d.eventually("a job writes again", func() bool { return d.lastWriter() != old })
		d.awaitRunning()
	})
}

func ownRestorePath(d deployment) {
	early, start := d.takeSavepoint(), len(d.ledger())-1
	d.apply(func(s *deploymentSpec) { s.Job = ledgerJob(appName, "--restore-from", early.path) })
	d.eventually("it stalls", func() bool { return d.stall() != nil })
	if stall := d.stall(); stall.Reason != stateMismatch || !strings.Contains(stall.Message, early.path) {
		d.t.Fatalf("it stalled as %s: %s", stall.Reason, stall.Message)
	}

	// The corrected version goes on from the hand-over, whatever the other wrote before it was noticed.
	corrected := d.deploy(func(s *deploymentSpec) { s.Job = ledgerJob(appName) }).JobStatus.JobID
	records := d.ledger()[start:]
	d.t.Log(records.HandOvers())
	old := records[0].JobID
	must(d.t, slices.DeleteFunc(records, func(r ledger.Record) bool { return r.JobID != old && r.JobID != corrected }).Verify(exactly))
}

func revertedCommit(d deployment) {
	var commits []func(*deploymentSpec)
	for range 2 {
		target := d.takeSavepoint()
		commit := rewindTo(target.path)
		d.expectReturnTo(target, func() { d.deploy(commit) })
		commits = append(commits, commit)
	}
	d.awaitLossReported()
	d.expectUndisturbed(func() {
		warnings := d.deploy(commits[0]).Warnings
		if !slices.ContainsFunc(warnings, func(w string) bool { return strings.Contains(w, "ignored") }) {
			d.t.Errorf("the status does not say that the nonce was ignored: %q", warnings)
		}
	})
}

func deletedAndApplied(d deployment) {
	d.expect(1, exactly, func() {
		d.deploy(func(s *deploymentSpec) { s.FlinkConfiguration[operatorKey+"job.savepoint-on-deletion"] = true })
		d.startDeletion(metav1.DeletePropagationBackground)
		d.awaitGone()
		d.awaitEmpty()

		d.apply(unchanged)
		d.expectOutput(d.awaitStall(unknownHistory), "sluice restore")
		d.awaitPods("", 0)
		d.expectOutput(d.command("restore"), d.newestSavepoint())
		d.restore("--from", d.newestSavepoint())
	})
}

func TestStateUnderNeglect(t *testing.T) {
	t.Parallel()
	d := newDeployment(t, apache.Standalone, lab.Flink2, ledgerJob(appName, "--fail-if", "/data/poison"))
	d.spec.FlinkConfiguration["restart-strategy.type"] = "none"
	sluice := d.operate(true)
	d.deploy(unchanged)
	d.attempt("S12 an upgrade waits until its mode is named", unnamedMode)
	d.attempt("S12 so does that of a job that has failed", unnamedModeAfterFailure)
	d.attempt("S38 the present spec starts when the revisions are gone", func(d deployment) { lostRevisions(d, sluice) })
	d.attempt("S5 a manifest can say that its successor resumes", resumedOnRecreation)
}

func unnamedMode(d deployment) {
	d.expectUndisturbed(func() {
		d.deploy(func(s *deploymentSpec) { s.Job.UpgradeMode = "" })
		d.apply(restartDeployment)
		d.expectOutput(d.awaitStall(upgradeModeRequired), "upgradeMode")
	})
	d.expect(1, exactly, func() { d.deploy(func(s *deploymentSpec) { s.Job.UpgradeMode = apache.Savepoint }) })
}

func unnamedModeAfterFailure(d deployment) {
	d.deploy(func(s *deploymentSpec) { s.Job.UpgradeMode = "" })
	d.expectResumption(func() {
		d.touch("poison")
		d.awaitStall("Failed")
		d.mendFolder()
		d.apply(restartDeployment)
		d.awaitStall(upgradeModeRequired)
		d.apply(func(s *deploymentSpec) { s.Job.UpgradeMode = apache.LastState })
	})
}

func lostRevisions(d deployment, sluice *operator) {
	d.expectResumption(func() {
		sluice.without(func() {
			revisions := resources.Resource(appsv1.SchemeGroupVersion.WithResource("controllerrevisions")).Namespace(d.namespace)
			must(d.t, revisions.DeleteCollection(d.t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
			d.deleteJobManagerDeployment()
			d.awaitPods(apacheJobManagers, 0)
			d.apply(func(s *deploymentSpec) { s.Job = ledgerJob(appName, "--note", "edited") })
		})
	})
	d.expectNote("edited")
}

func resumedOnRecreation(d deployment) {
	d.deploy(func(s *deploymentSpec) { s.FlinkConfiguration[onRecreate] = "resume" })
	d.expectResumption(func() {
		d.startDeletion(metav1.DeletePropagationBackground)
		d.awaitGone()
		d.apply(unchanged)
	})
}
