//go:build e2e

package e2e

import (
	"maps"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/functions"
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/apache"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/lab"
)

// TestChaos upgrades a job again and again, while everything around it is killed in turn.
// It runs alone, and one kind at a time, since it restarts the API server.
func TestChaos(t *testing.T) {
	t.Run("FlinkApplication", chaosOfAnApplication)
	t.Run("FlinkDeployment", func(t *testing.T) { chaosOfANativeDeployment(t, nil) })
	t.Run("Overlap", func(t *testing.T) {
		chaosOfANativeDeployment(t, apache.Configuration{dialects.RolloutKey: model.Overlap, "state.backend.type": "rocksdb", flinkconf.TimerServiceKey: "ROCKSDB"})
	})
	t.Run("FlinkSessionJob", chaosOfASessionJob)
	t.Run("Kafka", chaosOfTheKafkaJob)
}

func chaosOfAnApplication(t *testing.T) {
	a := prepareApp(t, lab.Flink1)
	s := subject{
		resident: a.resident, jobManagers: jobManagers, taskManagers: taskManagers,
		upgrade: []model.Phase{model.ClusterStarting, model.Preflight, model.Savepointing, model.SubmittingJob},
		applyVersion: func(v version) {
			a.apply(func(s *spec) {
				s.ProgramArgs, s.Parallelism, s.SavepointPath = strings.Join(v.args(a.name), " "), v.parallelism, v.savepoint
				s.RestartNonce, s.ScaleMode = strings.Repeat("x", int(v.restarts)), "InPlace"
				if delete(s.FlinkConfig, dialects.SuspendKey); v.suspended {
					s.FlinkConfig[dialects.SuspendKey] = "true"
				}
			})
		},
	}
	havoc := newHavoc(s)
	t.Cleanup(a.cleanUp)
	havoc.begin()
	phases := []model.Phase{model.Deleting}
	for _, edge := range functions.Edges(model.ApplicationMachine) {
		phases = append(phases, edge.From)
	}
	if havoc.thorough {
		prologue(a, havoc)
	}
	s.endure(havoc)
	havoc.end(phases)
}

// prologue goes through the phases in which the count does not carry on, and then clears the ledger.
func prologue(a *app, havoc *havoc) {
	original := a.spec
	a.spec.FlinkConfig = maps.Clone(original.FlinkConfig)
	a.spec.FlinkConfig[onRecreate] = "empty"
	havoc.spare(true)
	a.deploy(func(s *spec) { s.SavepointDisabled, s.FlinkConfig["restart-strategy.type"] = true, "none" })
	a.deploy(func(s *spec) { s.ProgramArgs += " --fail-if /data/later" })
	havoc.spare(true)
	a.touch("later")
	a.awaitPhase(model.Failed)
	havoc.spare(true)
	a.apply(func(s *spec) { s.ProgramArgs = "--ledger /data/ledger --batch true --records 5" })
	a.awaitPhase(model.Finished)
	a.delete(metav1.DeletePropagationBackground)
	if _, doubled := a.ledger().Interleaving(); doubled || len(a.ledger().Jobs()) != 3 {
		a.t.Errorf("three jobs should have run in turn: %v", a.ledger().HandOvers())
	}

	havoc.spare(true)
	a.deploy(func(s *spec) { s.DeploymentMode, s.ProgramArgs = "BlueGreen", "--ledger /data/ledger" })
	a.apply(restart)
	for _, side := range a.awaitPhase(model.DualRunning).VersionStatuses {
		a.awaitRecords(side.JobStatus.JobID)
	}
	a.delete(metav1.DeletePropagationBackground)
	if jobs := a.ledger().Jobs(); len(jobs) != 5 {
		a.t.Errorf("the pair should have added two jobs: %v", jobs)
	}

	havoc.spare(false)
	a.spec = original
	a.kubectl("delete", "configmaps", "--selector", "sluice/role=last-state")
	must(a.t, os.Remove(a.path("ledger")))
	a.t.Logf("prologue: %v", havoc.tally())
}

// safeguards are the operator's keys that give Apache's kinds what a FlinkApplication has by default.
var safeguards = apache.Configuration{operatorKey + "deployment.rollback.enabled": true, operatorKey + "job.savepoint-on-deletion": true}

// editJob makes an Apache job that of the version.
func (v version) editJob(job *apache.JobSpec, name string) {
	job.Args, job.Parallelism, job.InitialSavepointPath, job.State = v.args(name), v.parallelism, v.savepoint, apache.Running
	if v.suspended {
		job.State = apache.Suspended
	}
}

func chaosOfANativeDeployment(t *testing.T, settings apache.Configuration) {
	d := newDeployment(t, apache.Native, lab.Flink1, ledgerJob(appName))
	maps.Copy(d.spec.FlinkConfiguration, safeguards)
	maps.Copy(d.spec.FlinkConfiguration, settings)
	phases := []model.Phase{model.Preflight, model.Savepointing, model.ClusterStarting, model.SubmittingJob}
	if settings[dialects.RolloutKey] == model.Overlap {
		phases = []model.Phase{model.Preflight, model.ClusterStarting, model.Savepointing, model.SubmittingJob}
	}
	s := subject{
		resident: d.resident, jobManagers: apacheJobManagers, taskManagers: apacheTaskManagers, upgrade: phases,
		applyVersion: func(v version) {
			d.apply(func(s *deploymentSpec) { v.editJob(s.Job, d.name); s.RestartNonce = &v.restarts })
		},
	}
	havoc := newHavoc(s)
	t.Cleanup(d.vacateAll)
	havoc.begin()
	s.endure(havoc)
	havoc.end(append(s.upgrade, model.Running))
}

// chaosOfASessionJob also judges a second job, which is never edited and shares the cluster's fate.
func chaosOfASessionJob(t *testing.T) {
	cluster := prepareSession(t, lab.Flink2)
	j, bystander := cluster.first, cluster.second
	j.spec.FlinkConfiguration = maps.Clone(safeguards)
	s := subject{
		resident: j.resident, jobManagers: apacheJobManagers, taskManagers: apacheTaskManagers,
		upgrade: []model.Phase{model.Savepointing, model.SubmittingJob},
		applyVersion: func(v version) {
			j.apply(func(s *sessionJobSpec) { v.editJob(s.Job, j.name); s.RestartNonce = &v.restarts })
		},
	}
	havoc := newHavoc(s, localJars...)
	t.Cleanup(cluster.vacateAll)
	havoc.begin()
	cluster.apply(func(s *deploymentSpec) { s.FlinkConfiguration["taskmanager.numberOfTaskSlots"] = 3 })
	bystander.apply(unchanged)
	bystander.awaitWork()
	s.endure(havoc)
	bystander.awaitWork()
	bystander.judge()
	havoc.end(append(s.upgrade, model.Running))
}

// chaosOfTheKafkaJob judges by committed output, in which no record may repeat even if a Flink pod was deleted.
func chaosOfTheKafkaJob(t *testing.T) {
	k, random := newKafkaDeployment(t, lab.Flink1), rand.New(rand.NewPCG(*chaosSeed, 0))
	maps.Copy(k.spec.FlinkConfiguration, safeguards)
	s := subject{
		resident: k.resident, jobManagers: apacheJobManagers, taskManagers: apacheTaskManagers,
		upgrade: []model.Phase{model.Savepointing, model.ClusterStarting, model.SubmittingJob},
	}
	havoc := newHavoc(s)
	t.Cleanup(k.vacateAll)
	havoc.begin()
	startKafkaJob(k)
	for round := range *chaosUpgrades {
		mode := apache.Savepoint
		if round%2 == 1 {
			mode = apache.LastState
		}
		k.apply(func(s *deploymentSpec) {
			s.Job.UpgradeMode, s.RestartNonce = mode, nextNonce()
			s.FlinkConfiguration[dialects.RolloutKey] = []model.Rollout{model.Replace, model.Overlap}[round/2%2]
		})
		disaster := havoc.disasters[round%len(havoc.disasters)]
		havoc.unleash(disaster, random)
		settled := k.awaitEdit("it has settled with a job at work", func(s model.Status) bool {
			return hasJob(s) && s.Sluice.Phase.Settled() && s.Sluice.Current.Job.TasksRun() && !meta.IsStatusConditionTrue(s.Conditions, model.ConditionReconciling)
		})
		t.Logf("round %d, by %s, %s: %s", round+1, mode, disaster.name, settled.Phase)
		k.expectExactlyOnce()
	}
	havoc.end(append(s.upgrade, model.Running))
}
