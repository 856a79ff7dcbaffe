package sim

import (
	"slices"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// checkQuiet fails if an application that has settled is written to, beyond its counters, or keeps more than one message.
func (w *world) checkQuiet() {
	const watched = 2 * time.Minute
	// Its health clears a minute after its last failure, and a job that is to finish does so before that.
	w.runFor(time.Minute + timing.Poll)
	w.settle()
	w.runFor(timing.Poll)
	if w.violation != nil || w.user.scheduled() {
		return
	}
	writes, actions, published := w.cluster.statusWrites, w.cluster.actions, w.bus.published
	w.runFor(watched)
	writes, actions, published = w.cluster.statusWrites-writes, w.cluster.actions-actions, w.bus.published-published

	// Some stalls try again from time to time, so that they end by themselves when their cause does. An embedded job takes a new cluster for that.
	retrying := 30
	if w.user.kind != lyftKind && w.user.kind != guestKind {
		retrying = 120
	}
	var allowedWrites, allowedActions int
	resources := w.cluster.resources.items
	for _, r := range resources {
		allowedWrites += int(watched/timing.Refresh) + 1
		if stall := w.stateOf(r).Stall; stall != "" && stall != model.StallInvalidSpec && stall != model.StallUnknownHistory {
			allowedWrites, allowedActions = allowedWrites+retrying, allowedActions+retrying
		}
	}
	switch {
	case writes > allowedWrites || actions > allowedActions || published > allowedActions:
		w.violate("in %s at rest, Sluice wrote the status %d times, acted %d times and published %d events", watched, writes, actions, published)
	case len(w.bus.unacked) > max(len(resources), 1)+allowedActions/5:
		w.violate("%d messages wait for an application at rest", len(w.bus.unacked))
	}
	w.coverage[Item{groupCheck, "at rest, only counters are written"}]++
}

// checkRepair has the user apply a sound version, and follow the way out of any stall. That version then has to run.
func (w *world) checkRepair() {
	u := w.user
	if r := u.resource(); r == nil || r.DeletionTimestamp != nil || w.violation != nil {
		return
	}
	w.tell("calm", "the user puts things right")
	if state := w.state(); u.kind == lyftKind && state.Current != nil && (state.Current.Rollout == model.BlueGreen) != (u.DeploymentMode == "BlueGreen") {
		u.DeploymentMode = map[bool]string{true: "BlueGreen", false: "Dual"}[state.Current.Rollout == model.BlueGreen]
	}
	if u.suspend, u.ForceRollback, u.AllowNonRestoredState = false, false, true; u.kind != clusterKind {
		u.MaxCheckpointRestoreAgeSeconds = nil
	}
	u.newVersion(sound)

	// Each round is a way out that the status names.
	for range 5 {
		if u.apply(); u.kind == guestKind {
			u.mendHost()
		}
		if w.settle(); w.violation != nil {
			return
		}
		state, running := w.state(), w.runningJobs()
		if state.Phase == model.Running && state.Stall == "" && w.runsAsAsked(running[0]) {
			w.coverage[Item{groupCheck, "a corrected spec is heard"}]++
			return
		}
		if !u.followWayOut(state) {
			break
		}
	}
	state := w.state()
	w.violate("a sound version does not come to run: %s: %s", state.Phase, state.Reason)
}

func (u *user) followWayOut(state model.State) bool {
	_, requestedIsThere := u.flink.Storage().Lookup(u.SavepointPath)
	switch {
	case state.Phase == model.DualRunning:
		u.nameSide(state, state.Current)
	case state.Stall == model.StallUnknownHistory, state.Stall == model.StallClusterNotReady && u.forced:
		u.clearAway()
	case u.kind == clusterKind:
		return u.followClusterWayOut(state, requestedIsThere)
	case u.kind != lyftKind:
		return u.followApacheWayOut(state, requestedIsThere)
	case state.Stall == model.StallStateNotFound, strings.Contains(state.Reason, "gives no savepoint") && u.cannotRun(state.Current):
		u.FallbackWithoutState = true
	case strings.Contains(state.Reason, "FileNotFoundException") && u.SavepointPath != "" && !requestedIsThere:
		u.SavepointPath = ""
	case u.DeploymentMode == "BlueGreen" && strings.Contains(state.Reason, "FileNotFoundException"):
		// A side that began from the other's checkpoint, and took none of its own, has outlived that checkpoint.
		u.SavepointPath = u.newestStored().Path
	default:
		return false
	}
	return true
}

func (u *user) followApacheWayOut(state model.State, requestedIsThere bool) bool {
	own := u.stateOf(u.application())
	stuck := slices.ContainsFunc(own.Versions(), u.cannotRun)
	unreadable := slices.ContainsFunc(own.Versions(), func(v *model.Version) bool { return v.Job != nil && v.Job.From.Exists() && u.cannotRun(v) })
	switch {
	case state.Stall == model.StallStateNotFound, stuck && strings.Contains(state.Reason, "gives no savepoint"), unreadable:
		u.SavepointDisabled = true
		if !requestedIsThere {
			u.SavepointPath = ""
		}
	case u.kind == guestKind && u.hostIsAway():
	case own.Current == nil && u.SavepointPath != "" && !requestedIsThere:
		u.SavepointPath = u.newestStored().Path // The checkpoint that it was created with has been subsumed.
	case strings.Contains(state.Reason, "not ready within"): // A slow start may go better the next time.
	default:
		return false
	}
	u.newVersion(sound)
	return true
}

// clearAway follows the way out of an unknown history: remove what runs, name the state, and remove the finalizer.
func (u *user) clearAway() {
	c := u.cluster
	for _, side := range slices.Clone(c.resources.items) {
		if u.kind == pairKind && side.Kind == deploymentKind {
			c.resources.changeNamed(side.Name, func(r *kube.Resource) { r.Finalizers = nil })
			u.forced = true
		}
	}
	deleteAll(&c.deployments)
	deleteAll(&c.statefulSets)
	deleteAll(&c.jobs)
	u.runUntil(time.Minute, func() bool { return len(c.pods.items) == 0 })
	u.annotate(model.RestoreAnnotation, "")
	if u.amnesia {
		u.SavepointPath = u.newestStored().Path
		u.beginLife(u.resource())
		u.apply()
	}
	for _, configMap := range slices.Clone(c.configMaps.items) {
		if isHAData(configMap.Name) {
			c.configMaps.remove(configMap.Name)
		}
	}
	if u.amnesia {
		u.amnesia = false
		c.resources.change(func(r *kube.Resource) { r.Finalizers = nil })
	}
}

func isHAData(name string) bool { return strings.HasSuffix(name, "-cluster-config-map") }

// checkDeletion fails unless a deletion ends and leaves nothing behind.
func (w *world) checkDeletion() {
	u := w.user
	if u.resource() == nil || w.violation != nil {
		return
	}
	w.tell("calm", "the user deletes the resource")
	others := []string{hostName, bystanderName}
	w.random.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	for _, name := range others {
		w.after(w.between(0, 3*time.Second), func() { w.cluster.resources.deleteNamed(name) })
	}
	w.runFor(w.between(0, 3*time.Second))
	u.delete()
	w.runFor(3 * time.Second)
	if w.settle(); u.resource() != nil && w.violation == nil {
		// The policy of a manifest that is refused would not be heard.
		if u.DeleteMode = "ForceCancel"; u.flaw == invalid {
			u.newVersion(sound)
		}
		u.apply()
		w.runUntil(settleBound, func() bool { return u.resource() == nil })
		w.settle()
	}
	if u.resource() != nil {
		w.violate("the deletion does not end: %s", w.state().Reason)
	}
	w.coverage[Item{groupCheck, "deletion leaves nothing behind"}]++
}
