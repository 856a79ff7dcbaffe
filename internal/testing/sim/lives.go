package sim

import (
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// The deeds by which a resource ends, comes back, or loses its past.

// life is one resource of the name.
type life struct {
	uid   string
	since time.Time
	// abandoned is set once the user has found out that it has left a job on the session cluster.
	abandoned bool
	// crowded is set if it was created while its predecessor's workloads or job were still there.
	crowded bool
}

// past says what has become of the status of the present resource.
type past string

const (
	remembered past = ""
	// dropped lasts from a restore from backup until the user has cleared its workloads away.
	dropped past = "dropped"
	// foreign is a status that another operator has written.
	foreign  past = "foreign"
	clearing past = "clearing"
)

func (u *user) create() {
	u.past, u.life, u.blanks = remembered, len(u.lives), append(u.blanks, len(u.history))
	u.blankAt = u.now
	crowded := len(u.own()) > 0 || u.kind != guestKind && u.cluster.workloads()+len(u.cluster.pods.items) > 0 ||
		slices.ContainsFunc(u.flink.Runs(), func(run flink.Run) bool { return run.Outcome == "" && ownerOf(run) == appName })
	u.lives = append(u.lives, &life{uid: string(u.add(u.kind, appName, u.encode()).UID), since: u.now, crowded: crowded})
	u.apply()
}

// noteLateWorkloads finds those that a worker has made for an earlier resource, after that was gone.
func (u *user) noteLateWorkloads() {
	earlier := func(workload metav1.Object) bool {
		return slices.ContainsFunc(u.lives[:u.life], func(l *life) bool { return l.uid == workload.GetLabels()[render.UIDLabel] })
	}
	if slices.ContainsFunc(u.cluster.deployments.items, func(d *appsv1.Deployment) bool { return earlier(d) }) ||
		slices.ContainsFunc(u.cluster.statefulSets.items, func(s *appsv1.StatefulSet) bool { return earlier(s) }) {
		u.lives[u.life].crowded = true
	}
}

// lifeOf goes by the pod that the job ran in, since a job can start after its resource has gone.
func (w *world) lifeOf(run flink.Run) *life {
	if i := slices.Index(run.Args, "--life"); i >= 0 {
		n, _ := strconv.Atoi(run.Args[i+1])
		return w.user.lives[n]
	}
	uid := w.cluster.processes[run.JobManager].pod.Labels[render.UIDLabel]
	return w.user.lives[slices.IndexFunc(w.user.lives, func(l *life) bool { return l.uid == uid })]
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
	return u.deleteNamed(appName)
}

// deleteNamed often deletes in the foreground, as Argo CD does.
func (u *user) deleteNamed(name string) bool {
	if r := u.cluster.resources.named(name); r == nil || r.DeletionTimestamp != nil {
		return false
	}
	u.cluster.resources.changeNamed(name, func(r *kube.Resource) {
		r.DeletionTimestamp, r.Generation = &metav1.Time{Time: u.now}, r.Generation+1
		if u.chance(0.4) {
			r.Finalizers = append(slices.Clone(r.Finalizers), metav1.FinalizerDeleteDependents)
		}
	})
	return true
}

// prune deletes the resource and applies the same manifest again, as Argo CD and Helm do. Nobody means the state to go.
func (u *user) prune() bool {
	if !u.delete() {
		return false
	}
	u.once(func() bool { return u.resource() == nil || u.faults.rates == nil }, func() {
		if u.resource() == nil && u.faults.rates != nil {
			u.create()
		}
	})
	return true
}

// once does something when the condition has come to hold.
func (u *user) once(holds func() bool, do func()) {
	u.after(time.Second, func() {
		if holds() {
			do()
		} else {
			u.once(holds, do)
		}
	})
}

// recreate is on purpose, and mostly says what the job is to start from.
func (u *user) recreate() bool {
	if u.resource() != nil {
		return false
	}
	switch u.SavepointPath, u.redeploys = "", 0; u.random.IntN(5) {
	case 0:
		u.onRecreate = recreateResume
	case 1:
		u.onRecreate = recreateEmpty
	case 2, 3:
		u.SavepointPath, u.named = u.newestStored().Path, u.nextValue()
	}
	u.create()
	return true
}

func (u *user) forceDeletion() bool {
	if u.kind == pairKind {
		return false // It has no finalizer.
	}
	if u.delete(); u.resource() == nil {
		return false
	}
	u.forced, u.owed = true, nil
	u.losses = append(u.losses, u.now)
	u.cluster.resources.change(func(r *kube.Resource) { r.Finalizers = nil })
	if u.kind == guestKind {
		life := u.lives[u.life]
		u.after(u.last(10*time.Second+u.lasting()), func() { life.abandoned = true })
	}
	if u.chance(0.7) {
		u.create()
	}
	return true
}

// own returns the resource, with the sides of a pair.
func (u *user) own() []*kube.Resource {
	return slices.DeleteFunc(slices.Clone(u.cluster.resources.items), func(r *kube.Resource) bool {
		return r.Name != appName && r.Name != blueName && r.Name != greenName
	})
}

func (u *user) dropStatus() bool {
	r := u.resource()
	if r == nil || len(r.Finalizers) == 0 && (u.kind != pairKind || u.application() == nil) || r.DeletionTimestamp != nil || u.kind == guestKind || u.past == clearing {
		return false
	}
	u.forget(dropped)
	for _, r := range u.own() {
		u.cluster.resources.changeNamed(r.Name, func(r *kube.Resource) { r.Status = nil })
	}
	return true
}

func (u *user) forget(now past) {
	u.past, u.forced, u.owed, u.blanks = now, true, nil, append(u.blanks, len(u.history)-1)
	u.blankAt, u.blankTimes = u.now, append(u.blankTimes, u.now)
}

// handOver has Sluice meet a job at rest as another operator's.
func (u *user) handOver() bool {
	running := u.runningJobs()
	if state := u.state(); state.Phase != model.Running || state.Stall != "" || len(running) != 1 || !u.runsAsAsked(running[0]) || u.objection() != "" ||
		(u.DeploymentMode == "BlueGreen") != (state.Current != nil && state.Current.Rollout == model.BlueGreen) ||
		slices.ContainsFunc(state.Snapshots, func(snap model.Snapshot) bool { return !snap.Done() }) ||
		// Sluice restores no file of an adopted cluster.
		slices.ContainsFunc(u.cluster.pods.items, u.cluster.lacksFiles) ||
		u.refused() || u.overlap || u.past != remembered || u.resource().Annotations[model.RestoreAnnotation] != "" {
		return false
	}
	met := u.own()
	if host := u.cluster.resources.named(hostName); host != nil && host.DeletionTimestamp == nil && u.stateOf(host).Phase == model.Running && u.chance(0.5) {
		met = slices.DeleteFunc(slices.Clone(u.cluster.resources.items), func(r *kube.Resource) bool { return r.Kind == snapshotKind })
		u.after(2*time.Second, u.giveUpOnAdoption)
	}
	u.disinherit(met)
	return true
}

// disinherit drops Sluice's state from each status, as another operator does that writes one.
func (u *user) disinherit(resources []*kube.Resource) {
	u.forget(foreign)
	// A translation now depends on the status, so none can be remembered.
	u.bus.dispatcher.Dialects = allDialects(u.bus.options)
	for _, r := range resources {
		u.cluster.resources.changeNamed(r.Name, func(r *kube.Resource) { r.Status = dialects.With[*struct{}](r.Status, "sluice", nil) })
	}
	if u.kind == lyftKind || u.kind == clusterKind {
		// Sluice has made these clusters, and not quite as their own operators would have.
		u.annotate(model.AdoptAnnotation, "true")
	}
}

// awaitsAdoption reports a resource whose manifest would be taken for what runs, so that its user leaves it alone.
func (u *user) awaitsAdoption() bool {
	state := u.state()
	return u.past == foreign && u.resource() != nil && (state.Phase == "" || state.Phase == model.New)
}
