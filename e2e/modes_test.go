//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/testing/lab"
	"github.com/sluice-operator/sluice/internal/testing/ledger"
)

func TestBlueGreen(t *testing.T) {
	t.Parallel()
	a := newApp(t, lab.Flink1)
	green := a.deploy(func(s *spec) { s.DeploymentMode = "BlueGreen" })
	pair := func(a *app) status {
		a.apply(restart)
		both := a.awaitPhase(model.DualRunning)
		for _, side := range both.VersionStatuses {
			a.awaitRecords(side.JobStatus.JobID)
			a.expectServes(appName+"-"+side.AppVersion, side.JobStatus.JobID)
		}
		return both
	}

	a.step("blue starts from green's state, and outlives it", func(a *app) {
		both := pair(a)
		blue := both.VersionStatuses[1].JobStatus.JobID
		records := a.ledger()
		first := records[slices.IndexFunc(records, func(r ledger.Record) bool { return r.JobID == blue })]
		if both.DeployVersion != "green" || both.UpdatingVersion != "blue" || first.Count == 1 {
			a.t.Errorf("%s runs beside %s, and began at %d", both.UpdatingVersion, both.DeployVersion, first.Count)
		}

		left := a.deploy(func(s *spec) { s.TearDownVersionHash = green.DeployHash })
		a.awaitPods("", 2)
		a.expect(0, exactly, func() { a.awaitRecords(blue) })
		if left.DeployVersion != "blue" || left.TeardownHash != green.DeployHash || len(left.VersionStatuses) != 1 {
			a.t.Errorf("after the teardown: %+v", left)
		}
	})
	a.step("deletion takes a savepoint of each side", func(a *app) {
		pair(a)
		a.awaitKnownCheckpoints()
		before := a.savepoints()
		a.delete(metav1.DeletePropagationBackground)
		if taken := a.savepoints() - before; taken != 2 {
			a.t.Errorf("%d savepoints were taken, want 2", taken)
		}
	})
}

func TestSingleMode(t *testing.T) {
	t.Parallel()
	a := newApp(t, lab.Flink2)
	a.deploy(func(s *spec) { s.DeploymentMode, s.FlinkConfig["restart-strategy.type"] = "Single", "none" })

	a.step("an upgrade never has two clusters", func(a *app) {
		a.expect(1, exactly, func() {
			a.apply(func(s *spec) { s.ProgramArgs += " --fail-if /data/poison" })
			a.await("the upgrade is over", func(s status) bool {
				if pods := a.pods(render.RoleLabel + "!=" + render.RolePreflight); len(pods) > 2 {
					a.t.Fatalf("there are %d pods in phase %s", len(pods), s.Phase)
				}
				return s.Phase == string(model.Running)
			})
			a.awaitRunning()
		})
	})
	a.step("a job that fails rests with its cause, and a new revision resumes it", func(a *app) {
		job := a.awaitRunning().JobStatus.JobID
		a.awaitNewCheckpoint(job)
		a.expect(1, fromCheckpoint, func() {
			a.touch("poison")
			if failed := a.awaitPhase(model.Failed); !strings.Contains(failed.Reason, "failing because /data/poison exists") {
				a.t.Errorf("the reason lacks the root cause: %s", failed.Reason)
			}
			a.deploy(func(s *spec) { s.ProgramArgs = "--ledger /data/ledger" })
		})
		a.expectResumedFromLastCheckpoint(job)
	})
	a.step("ForceCancel takes no savepoint, and keeps the checkpoint", func(a *app) {
		job := a.deploy(func(s *spec) { s.DeleteMode = "ForceCancel" }).JobStatus.JobID
		a.awaitNewCheckpoint(job)
		before := a.savepoints()
		a.delete(metav1.DeletePropagationBackground)
		if a.savepoints() != before || len(a.checkpoints(job)) == 0 {
			a.t.Errorf("%d new savepoints, and the checkpoints %v", a.savepoints()-before, a.checkpoints(job))
		}
	})
}

func TestHighAvailability(t *testing.T) {
	t.Parallel()
	for version, key := range map[string]string{lab.Flink1: "high-availability", lab.Flink2: "high-availability.type"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			a := newApp(t, version)
			a.highlyAvailable(key)
			job := a.deploy(unchanged).JobStatus.JobID

			a.step("Flink recovers the job itself", func(a *app) {
				a.awaitNewCheckpoint(job)
				a.expect(0, fromCheckpoint, func() {
					before := len(a.ledger().HandOvers())
					a.killPods(jobManagers)
					a.eventually("the job restarts", func() bool { return len(a.ledger().HandOvers()) > before })
					a.await("the status says so", func(s status) bool { return s.ClusterStatus.Health == "Green" && !s.Sluice.Unsettled })
				})
			})
			a.step("F17 the next cluster has an identity of its own", func(a *app) {
				a.spec.FlinkConfig["sluice.preflight"] = "restore"
				a.expect(1, exactly, func() { a.deploy(restart) })
			})
			a.step("F11 deleteMode None takes no savepoint, and leaves no HA data", func(a *app) {
				a.deploy(func(s *spec) { s.DeleteMode = "None" })
				if !slices.ContainsFunc(a.leftovers(), func(name string) bool { return strings.HasSuffix(name, "-cluster-config-map") }) {
					a.t.Fatalf("there is no HA data among %v", a.leftovers())
				}
				before := a.savepoints()
				a.delete(metav1.DeletePropagationBackground)
				if a.savepoints() != before {
					a.t.Error("a savepoint was taken")
				}
			})
		})
	}
}

func TestF25BatchJobFinishes(t *testing.T) {
	t.Parallel()
	for _, version := range lab.FlinkVersions() {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			a := newApp(t, version)
			a.apply(func(s *spec) { s.ProgramArgs += " --batch true --records 5" })
			finished := a.awaitPhase(model.Finished)

			a.step("F26 and is not run again when its JobManager is replaced", func(a *app) {
				old := a.awaitPods(jobManagers, 1)[0]
				a.killPods(jobManagers)
				a.eventually("the JobManager is back", func() bool {
					return slices.ContainsFunc(a.pods(jobManagers), func(pod corev1.Pod) bool { return pod.UID != old.UID })
				})
				jobs := ask[struct{ Jobs []struct{ ID string } }](a.site, appName+"-"+finished.DeployHash, "/jobs").Jobs
				a.apply(func(s *spec) { s.DeleteMode = "Savepoint" })
				if now := a.awaitPhase(model.Finished); len(jobs) > 0 || len(a.ledger()) != 5 || now.JobStatus.JobID != finished.JobStatus.JobID {
					a.t.Errorf("the new JobManager has %v, and the ledger %d records", jobs, len(a.ledger()))
				}
				a.delete(metav1.DeletePropagationBackground)
			})
		})
	}
}

func TestBlockedPodsAreNamed(t *testing.T) {
	t.Parallel()
	a := newApp(t, lab.Flink1)
	a.apply(func(s *spec) { s.Image = "no-such-image:1" })
	a.awaitReason("cannot pull the image", "no-such-image:1")

	a.apply(func(s *spec) {
		s.JobManagerConfig.NodeSelector = map[string]string{"no-such": "node"}
	})
	a.awaitReason("jobmanager pod cannot be scheduled", "didn't match")

	a.apply(func(s *spec) {
		s.Image, s.JobManagerConfig.NodeSelector = lab.Image(lab.Flink1), nil
		s.FlinkConfig["jobmanager.memory.jvm-metaspace.size"] = "100g"
		s.TaskManagerConfig.NodeSelector = map[string]string{"no-such": "node"}
	})
	a.awaitReason("jobmanager pod crashes", "exit code 1")

	a.step("F21 and a resource whose job never ran is deleted at once", func(a *app) { a.delete(metav1.DeletePropagationBackground) })
}
