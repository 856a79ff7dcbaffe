package sim

import (
	"slices"

	"github.com/sluice-operator/sluice/internal/model"
)

// A leaning brings together settings, deeds and strikes that do harm only in company, and that chance would seldom join.
// It fixes no order and no timing.
type leaning struct {
	adjust         func(*user)
	deeds, strikes []string
}

// fullFolder counts twice, since each kind has its own words for a fallback.
var fullFolder = leaning{func(u *user) { u.folderFull, u.settings[intervalKey] = true, pick(u.world, []string{"20s", "1h"}) }, []string{goodEdit}, nil}

var leanings = []leaning{
	{func(u *user) { u.settings[intervalKey] = never }, []string{snapshotOrdered, savepointRequested, goodEdit}, []string{jobManagerCrashes, stopFailsJob}},
	{func(u *user) { u.settings[checkpointFolderKey], u.settings[intervalKey] = podLocalFolder, "20s" }, nil, []string{sluiceDown}},
	{func(u *user) { u.settings[intervalKey] = "20s" }, nil, []string{restartAfterSavepoint, oldFiles, jobManagerCrashes}},
	{func(u *user) { u.newVersion(batch); u.records, u.idle = u.records+1000, u.chance(0.6) }, nil, []string{sluiceDown}},
	{
		func(u *user) {
			u.settings[intervalKey], u.AllowNonRestoredState, u.flaws = "500ms", u.chance(0.6), []flaw{brittle}
			if u.rollback = true; u.kind != lyftKind && u.kind != clusterKind {
				u.settings[operatorKey+"deployment.rollback.enabled"] = "true"
			}
		},
		[]string{badEdit}, nil,
	},
	fullFolder, fullFolder,
	{func(*user) {}, []string{rewindAsked, rewindAsked, commitReverted, requestTakenBack, suspension, savepointRequested}, nil},
	{func(*user) {}, []string{pruned, finalizerForced, recreated, statusDropped, adviceFollowed}, nil},
	{func(*user) {}, []string{goodEdit, goodEdit, scaling}, []string{taskManagerFreezes, jobsUnlisted}},
	{(*user).overlapSlowPods, []string{goodEdit}, []string{jobManagerCrashes}},
	{(*user).overlapUnderQuota, []string{goodEdit, goodEdit, badEdit}, nil},
	{(*user).dwellInRollouts, []string{goodEdit, scaling, scaling, teardown, teardown, rollbackForced, endedByHand, deletion}, []string{jobManagerCrashes}},
	{
		(*user).regretEdits,
		[]string{badEdit, commitReverted, commitReverted, hostEdited, hostEdited, hostReverted, hostReverted, hostDeleted, statelessToggled, endedByHand},
		[]string{jobManagerCrashes},
	},
}

// overlapSlowPods has the next cluster stand ready while tasks that have lost their JobManager still run.
func (u *user) overlapSlowPods() {
	delete(u.settings, "high-availability.type")
	u.overlap, u.likelyFaults, u.hasty = u.mayOverlap(), []string{slowExit}, []model.Phase{model.Savepointing}
}

// overlapUnderQuota has overlapping rollouts fall back on replacing the cluster.
func (u *user) overlapUnderQuota() {
	u.overlap, u.cluster.tightQuota = u.mayOverlap(), u.mayOverlap()
}

// dwellInRollouts chooses the rollouts that have phases of their own.
func (u *user) dwellInRollouts() {
	if u.kind == lyftKind {
		u.ScaleMode, u.DeploymentMode = "InPlace", pick(u.world, []string{"Dual", "Single", "BlueGreen"})
	}
	u.hasty = []model.Phase{model.Rescaling, model.DualRunning, model.Preflight}
}

// regretEdits has deploys fail soon, and the user change their mind as Sluice begins to act.
func (u *user) regretEdits() {
	if u.kind != lyftKind && u.kind != clusterKind {
		u.settings[operatorKey+"deployment.rollback.enabled"], u.settings[operatorKey+"deployment.readiness.timeout"] = "true", "15s"
	}
	u.flaws, u.hasty = []flaw{noImage, noClass, poisoned, finite}, []model.Phase{model.Updating, model.RollingBackJob, model.DeployFailed, model.Cancelling}
}

// rewinds reports a user who is given to that.
func (u *user) rewinds() bool {
	return slices.ContainsFunc(u.habits, func(i int) bool { return deeds[i].name == rewindAsked })
}

// lean gives some runs a leaning, and some users a few deeds that they keep doing.
func (u *user) lean() {
	if u.chance(0.7) {
		for range pick(u.world, []int{0, 3, 5}) {
			u.habits = append(u.habits, u.random.IntN(len(deeds)))
		}
		return
	}
	chosen := pick(u.world, leanings)
	u.leans = true
	chosen.adjust(u)
	for _, name := range chosen.deeds {
		u.habits = append(u.habits, slices.IndexFunc(deeds, func(d deed) bool { return d.name == name }))
	}
	for _, name := range chosen.strikes {
		u.likelyStrikes = append(u.likelyStrikes, strikes[slices.IndexFunc(strikes, func(s strike) bool { return s.name == name })])
	}
}
