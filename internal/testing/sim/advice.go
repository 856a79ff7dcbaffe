package sim

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// followAdvice does what the message of a stall says, and reports whether that is anything.
func (u *user) followAdvice() bool {
	state := u.state()
	if side := u.stateOf(u.application()); state.Stall == "" && side.Stall != "" {
		state = side
	}
	switch {
	case state.Stall == "" || u.past == clearing || u.resource().DeletionTimestamp != nil:
		return false
	case state.Stall == model.StallModeRequired:
		u.modeLeftOut = false
		u.apply()
	case state.Stall == model.StallUnknownHistory && u.past == dropped, state.Stall == model.StallNotAdopted,
		(state.Stall == model.StallUnknownHistory || state.Stall == model.StallClusterNotReady) && u.strayHAData():
		u.clearAway()
	case strings.Contains(state.Reason, "sluice restore"):
		u.chooseNewest()
	default:
		return false
	}
	return true
}

// chooseNewest passes over the checkpoints of a job that runs, which would be gone in a moment.
func (u *user) chooseNewest() {
	path := u.newestStored().Path
	if savepoints := u.storedSavepoints(); len(u.runningJobs()) > 0 {
		path = ""
		if len(savepoints) > 0 {
			path = savepoints[len(savepoints)-1]
		}
	}
	u.choose(path)
}

// choseInVain reports a choice of state that is not there.
func (u *user) choseInVain() bool {
	_, path, _ := strings.Cut(u.resource().Annotations[model.RestoreAnnotation], " ")
	return path != "" && !u.durable(path)
}

// strayHAData is left by a resource that has lost its finalizer or its status.
func (u *user) strayHAData() bool {
	return u.forced && u.kind != guestKind && len(u.runningJobs()) == 0 && slices.ContainsFunc(u.cluster.leftovers(), isHAData)
}

func isHAData(name string) bool { return strings.HasSuffix(name, "-cluster-config-map") }

// clearAway removes what runs, and takes its time to choose the state.
func (u *user) clearAway() {
	c, life := u.cluster, u.life
	u.past = clearing
	u.tell("manifest", "the workloads are deleted")
	gone := func() bool {
		return !slices.ContainsFunc(c.pods.items, func(pod *corev1.Pod) bool { return pod.Labels[render.SearchLabel] == "" })
	}
	if u.kind == guestKind {
		gone = u.cancelJobs
	} else {
		u.deleteWorkloads()
	}
	patience, delay := u.now.Add(time.Minute), u.between(0, 30*time.Second)
	u.once(func() bool { return gone() || u.now.After(patience) }, func() {
		for _, configMap := range slices.Clone(c.configMaps.items) {
			if isHAData(configMap.Name) && u.kind != guestKind && gone() {
				c.configMaps.remove(configMap.Name)
			}
		}
		u.after(delay, func() {
			if u.life == life {
				u.past = dropped
				u.chooseNewest()
			}
		})
	})
}

// deleteWorkloads includes the sides of a pair.
func (u *user) deleteWorkloads() {
	for _, side := range u.own() {
		if side.Name != appName {
			u.forced = true
			u.cluster.resources.deleteByForce(side.Name)
		}
	}
	u.deleteClusters()
}

func (u *user) deleteClusters() {
	u.losses = append(u.losses, u.now)
	deleteAll(&u.cluster.deployments)
	deleteAll(&u.cluster.statefulSets)
	deleteAll(&u.cluster.jobs)
}

// cancelJobs ends those of the application on a session cluster, and reports that none is left.
func (u *user) cancelJobs() bool {
	live := slices.DeleteFunc(u.flink.Runs(), func(run flink.Run) bool { return run.Outcome != "" || ownerOf(run) != appName })
	for _, run := range live {
		u.endedByHand = append(u.endedByHand, run.JobID)
		u.cancelByHand(run)
	}
	return len(live) == 0
}

func (u *user) cannotBeDeleted(r *kube.Resource) bool {
	state := u.stateOf(r)
	return r.DeletionTimestamp != nil && (state.Stall == model.StallUnknownHistory || state.Stall == model.StallSavepointFailed && slices.ContainsFunc(state.Versions(), u.cannotRun))
}

// followWayOut goes beyond the advice of a stall, to what a user would do about a deploy that has failed.
func (u *user) followWayOut(state model.State) bool {
	own := u.stateOf(u.application())
	stuck := slices.ContainsFunc(own.Versions(), u.cannotRun)
	switch {
	case state.Phase == model.DualRunning:
		u.nameSide(state, state.Current)
		u.apply()
		return true
	case u.SavepointPath != "" && !u.durable(u.SavepointPath):
		u.SavepointPath, u.redeploys = "", 0
	case u.kind == clusterKind && u.settings[savepointFolderKey] == "" && state.Stall == model.StallSavepointFailed:
		u.settings[savepointFolderKey] = savepointFolder
	case state.Stall == model.StallUnknownHistory && slices.ContainsFunc(u.cluster.resources.items, u.cannotBeDeleted) && u.past != clearing:
		u.clearAway() // The side of an earlier pair has lost its status or gives no savepoint, and says so.
		return true
	case u.followAdvice():
		return true
	case state.Stall == model.StallUnknownHistory && u.onRecreate == recreateEmpty:
		return true // It goes on by itself once the workloads have gone.
	case stuck, u.lacksForeignFiles(), u.choseInVain(), strings.Contains(state.Reason, "sluice restore"), u.DeploymentMode == "BlueGreen" && strings.Contains(state.Reason, "FileNotFoundException"):
		u.chooseNewest()
		return true
	case u.kind == guestKind && u.hostIsAway():
	case u.halted(state): // The control had waited for the resource to be served.
	case strings.Contains(state.Reason, "not ready within"): // A slow start may go better the next time.
	case strings.Contains(state.Reason, "Heartbeat of TaskManager"), strings.Contains(state.Reason, "Checkpoint expired"): // Flink counted on one that had just died.
	default:
		return false
	}
	u.newVersion(sound)
	u.apply()
	return true
}
