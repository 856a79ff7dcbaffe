//go:build e2e

package e2e

import (
	"flag"
	"math/rand/v2"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/model"
)

var (
	chaosUpgrades = flag.Int("chaos.upgrades", 8, "how many upgrades TestChaos has to get each kind through; 8 meet every disaster and detour")
	chaosSeed     = flag.Uint64("chaos.seed", 1, "the seed that chooses the faults of TestChaos")
)

// fullChaos is the number of upgrades from which a run has to have met every fault, in every phase.
const fullChaos = 30

// subject is the resource of a chaos run, of any kind.
type subject struct {
	*resident
	// These select its pods.
	jobManagers, taskManagers string
	// upgrade has the phases of a good one, in their order.
	upgrade      []model.Phase
	applyVersion func(version)
}

// version is what a chaos run varies in a manifest.
type version struct {
	restarts          int64
	parallelism       int32
	broken, suspended bool
	// savepoint is the state for a first deploy.
	savepoint string
}

func (v version) args(ledger string) []string {
	if v.broken {
		return []string{"--ledger", "/data/" + ledger, "--fail-if", "/data/poison"}
	}
	return []string{"--ledger", "/data/" + ledger}
}

// endure deploys the subject, gets it through the upgrades, deletes it, and judges its ledger.
func (s subject) endure(havoc *havoc) {
	t, random, v := s.t, rand.New(rand.NewPCG(*chaosSeed, 0)), version{parallelism: 1}
	s.touch("poison")
	s.applyVersion(v)
	s.awaitWork()
	var upgrades, rolledBack int
	for round := 0; upgrades < *chaosUpgrades; round++ {
		if rolledBack > 3+*chaosUpgrades/2 {
			t.Fatalf("%d sound versions were rolled back", rolledBack)
		}
		v = s.detour(v, round)

		start := len(s.ledger()) - 1
		if round%4 == 1 {
			v.parallelism = 3 - v.parallelism
		} else {
			v.restarts++
		}
		s.applyVersion(v)
		disaster := havoc.disasters[round%len(havoc.disasters)]
		havoc.unleash(disaster, random)

		settled := s.awaitWork()
		if settled.Phase == model.Running {
			upgrades++
		} else {
			rolledBack++
		}
		records := s.ledger()[start:]
		t.Logf("round %d, %s: %s; %v", round+1, disaster.name, settled.Phase, records.HandOvers())
		if !disaster.hitsFlink {
			must(t, records.Verify(exactly))
		} else if breaks := records.HandOvers(); len(breaks) > 0 {
			if last := breaks[len(breaks)-1]; last.OldJob != last.NewJob && last.Repeated() > 0 && len(s.checkpoints(last.OldJob)) > 0 {
				s.expectResumedFromLastCheckpoint(last.OldJob)
			}
		}
	}
	s.remove()
	s.judge()
	t.Logf("%d upgrades, and %d more that a fault in Flink rolled back; no state lost, no job doubled, none stuck", upgrades, rolledBack)
}

// detour takes the subject, now and then, through the phases that a good upgrade does not have. It returns the version to go on from.
func (s subject) detour(v version, round int) version {
	s.t.Helper()
	switch other := v; round % 9 {
	case 2:
		other.broken = true
		s.applyVersion(other)
		s.expectOutput(s.awaitWork().Reason, "poison")
		v.restarts++
	case 5:
		other.suspended = true
		s.applyVersion(other)
		s.awaitEdit("it is suspended", func(status model.Status) bool {
			return status.Sluice.Phase == model.Suspended && meta.IsStatusConditionTrue(status.Conditions, model.ConditionReady)
		})
	case 7:
		s.remove()
		v.savepoint = s.newestSavepoint()
		s.applyVersion(v)
		s.awaitWork()
	}
	return v
}

// remove deletes the subject. One that has the site to itself must leave nothing.
func (s subject) remove() {
	s.t.Helper()
	s.startDeletion(metav1.DeletePropagationBackground)
	if s.awaitGone(); len(s.residents) == 1 {
		s.awaitEmpty()
	}
}

// awaitWork waits until the resource has settled, and its job has written a record since.
func (r *resident) awaitWork() *model.State {
	r.t.Helper()
	var job string
	var seen int
	return r.awaitEdit("it has settled with a job at work", func(s model.Status) bool {
		settled := hasJob(s) && s.Sluice.Phase.Settled() && s.Sluice.Stall == "" && !s.Sluice.Unsettled &&
			!meta.IsStatusConditionTrue(s.Conditions, model.ConditionReconciling)
		records := r.ledger()
		if !settled || s.Sluice.Current.Job.ID != job {
			if job, seen = "", len(records); settled {
				job = s.Sluice.Current.Job.ID
			}
			return false
		}
		// A TaskManager can outlive its JobManager for a while, so this takes a checkpoint too.
		return len(records) > seen && records[len(records)-1].JobID == job && r.checkpointedSince(job, records[seen].Time)
	})
}

// judge reads the whole ledger.
func (r *resident) judge() {
	records := r.ledger()
	must(r.t, records.Verify(fromCheckpoint))
	var resumed int64
	for _, handOver := range records.HandOvers() {
		if handOver.Resumed < resumed {
			r.t.Errorf("the count went back beyond %d, where an earlier job began: %s", resumed, handOver)
		}
		resumed = handOver.Resumed
	}
	r.t.Logf("the ledger of %s has %d records of %d jobs", r.name, len(records), len(records.Jobs()))
}
