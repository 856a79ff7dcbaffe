package sim

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/dialects/flinkcluster"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/sim/flink"
)

// user edits the resource, and keeps the record of what was asked for and allowed.
type user struct {
	*world
	manifest
	host host
	// history holds each version that was applied.
	history  []manifest
	versions int
	lives    []*life
	// amnesia is set from a restore that drops the status until the user has followed the way out.
	amnesia bool
	// forced is set once a finalizer has been removed by force, or a status dropped.
	forced bool
	// cancelled is set once the control job-cancel has been given.
	cancelled bool
	// endedByHand holds the ids of the jobs that were ended behind Sluice's back.
	endedByHand []string
	// owed holds the jobs that were at work when a deletion asked for their final savepoint.
	owed []debt
}

type debt struct {
	jobID string
	since time.Time
}

// life is one resource, or one that begins anew after its status was lost.
type life struct {
	uid   string
	since time.Time
	// requested holds each savepointPath, with the last time that it was newly set.
	requested map[string]time.Time
	unheard   bool
	blueGreen bool
}

func newUser(w *world, kind string) *user {
	w.flink.Storage().Touch(poisonFile)
	u := &user{world: w, manifest: firstManifest(w, kind)}
	if w.chance(0.15) {
		u.newVersion(pick(w, flaws))
	}
	u.suspend = w.chance(0.03)
	w.tell("manifest", "%s %v", kind, u.settings)
	return u
}

func (u *user) resource() *kube.Resource { return u.cluster.resources.current() }

// begin creates all that the run starts with.
func (u *user) begin() {
	if u.kind == guestKind {
		u.openSession()
		u.cancelStrays()
	}
	u.create()
}

func (u *user) create() {
	u.amnesia, u.life = false, len(u.lives)
	u.beginLife(u.add(u.kind, appName, u.encode()))
	u.apply()
}

func (u *user) beginLife(r *kube.Resource) {
	u.lives = append(u.lives, &life{uid: string(r.UID), since: u.now, requested: map[string]time.Time{u.SavepointPath: u.now}})
}

// apply writes the manifest, if the resource is there.
func (u *user) apply() {
	if u.resource() == nil {
		return
	}
	life := u.lives[len(u.lives)-1]
	// A request in a manifest that is refused counts from the one that is not.
	last := len(u.history) - 1
	if last < 0 || u.history[last].SavepointPath != u.SavepointPath || u.history[last].redeploys != u.redeploys || life.unheard {
		life.requested[u.SavepointPath], life.unheard = u.now, u.flaw == invalid
	}
	life.blueGreen = life.blueGreen || u.DeploymentMode == "BlueGreen" || u.kind == pairKind

	u.cluster.resources.change(func(r *kube.Resource) { r.Spec, r.Generation = u.encode(), r.Generation+1 })
	u.applied = u.now
	u.revision = u.bus.dispatcher.Dialects.For(u.kind).Translate(u.resource()).Intent.Revision
	if u.history = append(u.history, u.manifest); u.timeline != nil {
		u.tell("manifest", "%s", u.manifest)
	}
}

func (u *user) newVersion(flaw flaw) {
	u.versions++
	u.version, u.flaw, u.operator, u.records = u.versions, flaw, "count", 1+u.random.IntN(1500)
	if flaw == renamed {
		u.operator = "renamed"
	}
}

// deeds are what a user does. Each reports whether it could be done.
var deeds = []struct {
	name   string
	weight int
	do     func(*user) bool
}{
	{"good edit", 24, editing(func(u *user) { u.newVersion(sound) })},
	{"bad edit", 16, editing(func(u *user) { u.newVersion(pick(u.world, flaws)) })},
	{"edit back to an earlier version", 6, editing(func(u *user) {
		earlier := pick(u.world, u.history)
		u.version, u.flaw, u.operator, u.records, u.parallelism = earlier.version, earlier.flaw, earlier.operator, earlier.records, earlier.parallelism
	})},
	{"scaling", 20, editing(func(u *user) { u.parallelism = 1 + (u.parallelism+u.random.Int32N(3))%4 })},
	{"suspension, or its end", 5, editing(func(u *user) { u.suspend = !u.suspend })},
	{"forced rollback, or its end", 4, lyftOnly(editing(func(u *user) { u.ForceRollback = !u.ForceRollback }))},
	{"change of mode", 1, editing(func(u *user) {
		if u.kind == lyftKind {
			u.DeploymentMode = pick(u.world, []string{"Dual", "Single", "BlueGreen"})
		} else if u.kind == clusterKind {
			u.mode = pick(u.world, jobModes)
		} else if u.kind != guestKind {
			u.standalone = !u.standalone
		}
	})},
	{"overlap turned on, or off", 8, func(u *user) bool { return u.mayOverlap() && editing(func(u *user) { u.overlap = !u.overlap })(u) }},
	{"restart nonce", 4, editing(func(u *user) { u.restarts++ })},
	{"snapshot ordered", 10, (*user).orderSnapshot},
	{"snapshot deleted", 8, (*user).deleteSnapshot},
	{"session cluster edited", 24, editingHost(func(u *user) { u.host.version, u.host.broken = u.host.version+1, u.chance(0.25) })},
	{"session cluster and its job edited together", 12, editingHost(func(u *user) {
		u.host.version++
		u.newVersion(sound)
		u.apply()
	})},
	{"session cluster resized", 6, editingHost(func(u *user) { u.host.replicas = 7 - u.host.replicas })},
	{"session cluster deleted", 6, (*user).deleteHost},
	{"upgrades without state, or with", 2, editing(func(u *user) { u.SavepointDisabled = !u.SavepointDisabled && u.kind != clusterKind })},
	{"control: savepoint", 8, controlling(flinkcluster.ControlSavepoint)},
	{"control: job-cancel", 8, controlling(flinkcluster.ControlCancel)},
	{"control that is unknown", 1, controlling("restart")},
	{"savepointGeneration raised", 3, clusterOnly(editing(func(u *user) { u.savepointGeneration++ }))},
	{"new fromSavepoint", 6, clusterOnly((*user).nameOlderState)},
	{"spare TaskManager, or none", 5, clusterOnly(editing(func(u *user) { u.spare = 1 - u.spare }))},
	{"other clean-up policy and budget", 3, clusterOnly(editing(func(u *user) { u.chooseCleanUp(u.world); u.budget = !u.budget }))},
	{"savepointPath set to older state", 2, (*user).nameOlderState},
	{"older state chosen", 5, (*user).chooseOlderState},
	{"teardown", 16, (*user).tearDown},
	{"savepoint request", 4, (*user).requestSavepoint},
	{"job ended by hand", 3, (*user).endJobByHand},
	{"deletion", 3, (*user).delete},
	{"re-creation under the same name", 20, (*user).recreate},
	{"finalizer removed by force", 1, (*user).forceDeletion},
	{"restore that drops the status", 1, (*user).dropStatus},
}

func (u *user) act() {
	// Left to chance, these two would block the rest of most runs in which they are set.
	if (u.suspend || u.ForceRollback) && u.chance(0.5) {
		u.suspend, u.ForceRollback = false, false
		u.apply()
	}
	u.actAmong(func(weight int) int { return weight })
}

// surprise does any deed as likely as any other.
func (u *user) surprise() { u.actAmong(func(weight int) int { return min(weight, 3) }) }

func (u *user) actAmong(weigh func(int) int) {
	var choices []int
	for i, deed := range deeds {
		choices = append(choices, slices.Repeat([]int{i}, weigh(deed.weight))...)
	}
	for range 4 {
		if deed := deeds[pick(u.world, choices)]; deed.do(u) {
			u.happen(groupUser, deed.name)
			break
		}
	}
}

func editing(edit func(*user)) func(*user) bool {
	return func(u *user) bool {
		if u.resource() == nil {
			return false
		}
		edit(u)
		u.apply()
		return true
	}
}

func lyftOnly(deed func(*user) bool) func(*user) bool {
	return func(u *user) bool { return u.kind == lyftKind && deed(u) }
}

// ownsPods is false where removing a finalizer by force leaves a job running, as the docs warn.
func (u *user) ownsPods() bool { return u.kind != guestKind && u.kind != pairKind }

// storedSavepoints lists those of the application.
func (u *user) storedSavepoints() (savepoints []string) {
	for _, run := range u.flink.Runs() {
		for _, snapshot := range run.Snapshots {
			if _, there := u.flink.Storage().Lookup(snapshot.Path); there && snapshot.Kind != flink.Checkpoint && ownerOf(run) == appName {
				savepoints = append(savepoints, snapshot.Path)
			}
		}
	}
	return savepoints
}

// chooseOlderState does as `sluice restore --from`, with only its check that Sluice has seen the resource.
func (u *user) chooseOlderState() bool {
	// A job that starts from there anyway could not be told from the one that was chosen.
	state := u.state()
	savepoints := slices.DeleteFunc(u.storedSavepoints(), func(path string) bool {
		return slices.ContainsFunc(state.Versions(), func(v *model.Version) bool { return v.Job != nil && !v.Job.Ran && v.Job.From.Path == path })
	})
	if len(savepoints) == 0 || state.Phase == "" {
		return false
	}
	path := pick(u.world, savepoints)
	u.lives[len(u.lives)-1].requested[path] = u.now
	u.annotate(model.RestoreAnnotation, model.RestoreRequest(u.cluster.nextVersion(), path))
	return true
}

func (u *user) nameOlderState() bool {
	savepoints := u.storedSavepoints()
	return len(savepoints) > 0 && editing(func(u *user) {
		if u.SavepointPath = pick(u.world, savepoints); u.kind != clusterKind {
			u.redeploys += u.random.Int64N(2)
		}
	})(u)
}

func (u *user) tearDown() bool {
	state := u.state()
	return state.Phase == model.DualRunning && editing(func(u *user) { u.nameSide(state, pick(u.world, state.Versions())) })(u)
}

// nameSide takes the colour where the status says that the revision will not do.
func (u *user) nameSide(state model.State, side *model.Version) {
	if u.TearDownVersionHash == side.Revision || state.Current.Revision == state.Target.Revision {
		u.TearDownVersionHash = string(side.Cluster.Colour)
	} else {
		u.TearDownVersionHash = side.Revision
	}
}

func (u *user) requestSavepoint() bool {
	if u.kind == pairKind {
		return false
	}
	u.annotate(model.SavepointAnnotation, u.cluster.nextVersion())
	return u.resource() != nil
}

func (u *user) endJobByHand() bool {
	return u.toRunningJob(func(jm *flink.JobManager, run flink.Run) {
		client := flinkclient.New("http://pod", &http.Client{Transport: jm})
		u.endedByHand = append(u.endedByHand, run.JobID)
		// A JobManager that does not answer leaves the job as it is, which is as good a run.
		if u.chance(0.5) {
			_ = client.Cancel(context.Background(), run.JobID)
		} else {
			_ = client.Stop(context.Background(), run.JobID, flinkclient.SavepointRequest{})
			u.after(time.Second, func() { jm.FailJob(run.JobID, "the user gives up on a stop that hangs") })
		}
	})
}

func (u *user) delete() bool {
	if r := u.resource(); r == nil || r.DeletionTimestamp != nil {
		return false
	}
	if state := u.state(); u.DeleteMode == "Savepoint" && state.Phase.Settled() && state.TornDown == "" && u.kind != pairKind {
		for _, run := range u.runningJobs() {
			u.owed = append(u.owed, debt{run.JobID, u.now})
		}
	}
	u.cluster.resources.change(func(r *kube.Resource) {
		r.DeletionTimestamp, r.Generation = &metav1.Time{Time: u.now}, r.Generation+1
		if u.chance(0.4) {
			r.Finalizers = append(slices.Clone(r.Finalizers), metav1.FinalizerDeleteDependents)
		}
	})
	return true
}

func (u *user) recreate() bool {
	if u.resource() != nil {
		return false
	}
	u.SavepointPath = ""
	if u.chance(0.7) {
		u.SavepointPath = u.newestStored().Path
	}
	u.create()
	return true
}

func (u *user) forceDeletion() bool {
	if !u.ownsPods() {
		return false
	}
	if u.delete(); u.resource() == nil {
		return false
	}
	u.forced, u.owed = true, nil
	u.cluster.resources.change(func(r *kube.Resource) { r.Finalizers = nil })
	if u.chance(0.7) {
		u.SavepointPath = ""
		u.create()
	}
	return true
}

func (u *user) dropStatus() bool {
	r := u.resource()
	if r == nil || len(r.Finalizers) == 0 || r.DeletionTimestamp != nil || !u.ownsPods() {
		return false
	}
	u.amnesia, u.forced = true, true
	u.cluster.resources.change(func(r *kube.Resource) { r.Status = nil })
	return true
}

// asked reports whether the manifest said something at any time in a period.
func (u *user) asked(from, until time.Time, says func(manifest) bool) bool {
	for i, m := range u.history {
		if superseded := i+1 < len(u.history) && u.history[i+1].applied.Before(from); !superseded && !m.applied.After(until) && says(m) {
			return true
		}
	}
	return false
}

// versionOf returns the manifest whose job the run is.
func (u *user) versionOf(run flink.Run) manifest {
	version, _ := strconv.Atoi(run.Args[1])
	return u.history[slices.IndexFunc(u.history, func(m manifest) bool { return m.version == version })]
}

func describe(run flink.Run) string {
	from := "empty state"
	if run.From != nil {
		from = run.From.Path
	}
	return fmt.Sprintf("job %.8s (version %s on %s, submitted at %.3f from %s)", run.JobID, run.Args[1], run.JobManager, run.Submitted.Sub(epoch).Seconds(), from)
}
