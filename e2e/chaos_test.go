//go:build e2e

package e2e

import (
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/lab"
	"github.com/sluice-operator/sluice/internal/model"
)

var (
	chaosUpgrades = flag.Int("chaos.upgrades", 4, "how many upgrades TestChaos has to get through")
	chaosSeed     = flag.Uint64("chaos.seed", 1, "the seed that chooses the faults of TestChaos")
)

// fullChaos is the number of upgrades from which a run has to have met every fault, in every phase.
const fullChaos = 30

// TestChaos upgrades the ledger job again and again, while everything around it is killed in turn.
// It runs alone, since it restarts the API server.
func TestChaos(t *testing.T) {
	a := prepareApp(t, lab.Flink1)
	a.touch("poison")
	havoc := newHavoc(t, a, *chaosUpgrades >= fullChaos)
	t.Cleanup(a.cleanUp)
	havoc.begin()
	if havoc.thorough {
		prologue(a, havoc)
	}

	random := rand.New(rand.NewPCG(*chaosSeed, 0))
	a.awaitNewCheckpoint(a.deploy(func(s *spec) { s.ScaleMode = "InPlace" }).JobStatus.JobID)
	var upgrades, rolledBack int
	for round := 0; upgrades < *chaosUpgrades; round++ {
		if rolledBack > 3+*chaosUpgrades/2 {
			t.Fatalf("%d sound versions were rolled back", rolledBack)
		}
		detour(a, round)

		start := len(a.ledger()) - 1
		edit := restart
		if round%4 == 1 {
			edit = func(s *spec) { s.Parallelism = 3 - s.Parallelism }
		}
		a.apply(edit)
		disaster := havoc.disasters[round%len(havoc.disasters)]
		havoc.unleash(disaster, random)

		settled := awaitWork(a)
		if settled.Phase == string(model.Running) {
			upgrades++
		} else {
			rolledBack++
		}
		records := a.ledger()[start:]
		t.Logf("round %d, %s: %s; %v", round+1, disaster.name, settled.Phase, records.HandOvers())
		if !disaster.hitsFlink {
			must(t, records.Verify(exactly))
		} else if breaks := records.HandOvers(); len(breaks) > 0 {
			if last := breaks[len(breaks)-1]; last.OldJob != last.NewJob && last.Repeated() > 0 && len(a.checkpoints(last.OldJob)) > 0 {
				a.expectResumedFromLastCheckpoint(last.OldJob)
			}
		}
	}
	a.delete(metav1.DeletePropagationBackground)
	judge(a)
	havoc.end()
	t.Logf("%d upgrades, and %d more that a fault in Flink rolled back; no state lost, no job doubled, none stuck", upgrades, rolledBack)
}

// detour takes the application, now and then, through the phases that a good upgrade does not have.
func detour(a *app, round int) {
	a.t.Helper()
	switch args := a.spec.ProgramArgs; round % 9 {
	case 2:
		a.apply(func(s *spec) { s.ProgramArgs += " --fail-if /data/poison" })
		if failed := awaitWork(a); !strings.Contains(failed.Reason, "poison") {
			a.t.Fatalf("the broken version is %s: %s", failed.Phase, failed.Reason)
		}
		a.spec.ProgramArgs = args
		restart(&a.spec)
	case 5:
		a.apply(func(s *spec) { s.FlinkConfig[dialects.SuspendKey] = "true" })
		a.awaitPhase(model.Suspended)
		delete(a.spec.FlinkConfig, dialects.SuspendKey)
	case 7:
		a.delete(metav1.DeletePropagationBackground)
		a.deploy(func(s *spec) { s.SavepointPath = a.newestSavepoint() })
	}
}

// prologue goes through the phases in which the count does not carry on, and then clears the ledger.
func prologue(a *app, havoc *havoc) {
	original := a.spec
	a.spec.FlinkConfig = maps.Clone(original.FlinkConfig)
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
	must(a.t, os.Remove(a.path("ledger")))
	a.t.Logf("prologue: %v", havoc.tally())
}

// awaitWork waits until the application has settled, and its job has written a record since.
func awaitWork(a *app) status {
	a.t.Helper()
	var job string
	var seen int
	return a.await("it has settled with a job at work", func(s status) bool {
		settled := s.Sluice.Phase.Settled() && s.Sluice.Stall == "" && !s.Sluice.Unsettled &&
			!meta.IsStatusConditionTrue(s.Conditions, model.ConditionReconciling)
		records := a.ledger()
		if !settled || s.JobStatus.JobID != job {
			if job, seen = "", len(records); settled {
				job = s.JobStatus.JobID
			}
			return false
		}
		// A TaskManager can outlive its JobManager for a while, so this takes a checkpoint too.
		return len(records) > seen && records[len(records)-1].JobID == job && a.checkpointedSince(job, records[seen].Time)
	})
}

// judge reads the whole ledger.
func judge(a *app) {
	records := a.ledger()
	must(a.t, records.Verify(fromCheckpoint))
	var resumed int64
	for _, handOver := range records.HandOvers() {
		if handOver.Resumed < resumed {
			a.t.Errorf("the count went back beyond %d, where an earlier job began: %s", resumed, handOver)
		}
		resumed = handOver.Resumed
	}
	a.t.Logf("the ledger has %d records of %d jobs", len(records), len(records.Jobs()))
}
