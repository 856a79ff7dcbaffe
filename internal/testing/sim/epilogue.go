package sim

import (
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// checkQuiet fails if an application that has settled is written to, beyond its counters, or keeps more than one message.
func (w *world) checkQuiet() {
	const watched = 2 * time.Minute
	// Its health clears a minute after its last failure, and a job that is to finish does so before that.
	// The pod of a search whose answer nobody reads is kept for longer.
	w.runFor(max(time.Minute, 2*timing.Progress) + timing.Poll)
	if w.user.autoscaled() {
		// A job shrinks only once it has worked off its lag.
		w.runUntil(30*time.Minute, func() bool {
			return !slices.ContainsFunc(w.flink.Runs(), func(run flink.Run) bool { return run.Outcome == "" && w.flink.Lag(run.JobID) >= 1 })
		})
		w.runFor(5 * time.Minute)
	}
	// Restarts that lay further apart count for longer, and so does the crash of a container.
	w.runUntil(model.RestartMemory, func() bool {
		return !slices.ContainsFunc(w.cluster.resources.items, func(r *kube.Resource) bool {
			state := w.stateOf(r)
			return (state.Health.Reason == model.RestartLoop || state.Health.Reason == model.PodsNotReady) && state.Stall == ""
		})
	})
	w.settle()
	w.runFor(timing.Poll)
	if w.violation != nil || w.user.scheduled() || w.state().Autoscaler.Retry.Failures > 0 {
		return
	}
	writes, actions, published := w.cluster.statusWrites, w.cluster.actions, w.bus.published
	stalledBefore, trialsBefore := w.stalled(), w.passedTrials()
	// A job's first checkpoint goes into the record of the last state, and a deleted ConfigMap is restored when it is noticed.
	firstCheckpoints := len(slices.DeleteFunc(w.flink.Runs(), func(run flink.Run) bool {
		return run.Outcome != "" || slices.ContainsFunc(run.Snapshots, func(s flink.Snapshot) bool { return s.Kind == flink.Checkpoint && w.now.Sub(s.Time) > timing.Poll })
	}))
	if w.runFor(watched); w.passedTrials() > trialsBefore {
		w.checkQuiet() // The one trial search of a deploy has fallen into that time.
		return
	}
	writes, actions, published = w.cluster.statusWrites-writes, w.cluster.actions-actions, w.bus.published-published

	// Some stalls try again from time to time, so that they end by themselves when their cause does. An embedded job takes a new cluster for that.
	retrying := 30
	if w.user.kind != lyftKind && w.user.kind != guestKind {
		retrying = 120
	}
	resources := w.cluster.resources.items
	allowedActions := max(stalledBefore, w.stalled())*retrying + firstCheckpoints + w.coverage[Item{groupFault, configDeleted}]
	allowedWrites := len(resources)*(int(watched/timing.Refresh)+1) + allowedActions
	allowedMessages := max(len(resources), 1) + allowedActions/5
	// A displaced message is acknowledged when it returns, which takes five minutes if its resource was suspended or invalid.
	if len(w.bus.unacked) > allowedMessages && slices.ContainsFunc(w.writes, awaitedEdit) {
		w.runFor(5 * time.Minute)
	}
	switch {
	case writes > allowedWrites || actions > allowedActions || published > allowedActions:
		w.violate("in %s at rest, Sluice wrote the status %d times, acted %d times and published %d events", watched, writes, actions, published)
	case len(w.bus.unacked) > allowedMessages:
		w.violate("%d messages wait for an application at rest", len(w.bus.unacked))
	}
	w.coverage[Item{groupCheck, "at rest, only counters are written"}]++
}

func (w *world) passedTrials() (count int) {
	for _, r := range w.cluster.resources.items {
		if v := w.stateOf(r).Current; v != nil && v.SearchTrial.Passed {
			count++
		}
	}
	return count
}

func awaitedEdit(write *statusWrite) bool {
	return write.state().Phase == model.Suspended || write.state().Stall == model.StallInvalidSpec
}

// stalled counts the resources whose stall may be tried again.
func (w *world) stalled() (count int) {
	for _, r := range w.cluster.resources.items {
		if stall := w.stateOf(r).Stall; stall != "" && stall != model.StallInvalidSpec {
			count++
		}
	}
	return count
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
	// What has not been adopted is not edited.
	if u.awaitsAdoption() && u.followAdvice() {
		w.settle()
	}
	u.suspend, u.ForceRollback, u.AllowNonRestoredState = false, false, true
	u.correct()
	u.apply()

	// Each round is a way out that the status names.
	const waysOut = 6
	for round := 0; ; round++ {
		if u.kind == guestKind {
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
		if round == waysOut || !u.followWayOut(state) {
			break
		}
		w.runFor(time.Duration(round+1) * 5 * time.Second)
	}
	state := w.state()
	w.violate("a sound version does not come to run: %s: %s", state.Phase, state.Reason)
}

// correct leaves a manifest that is valid, with a sound version.
func (u *user) correct() {
	if u.newVersion(sound); u.refused() {
		delete(u.settings, claimKey)
	}
}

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
		if u.DeleteMode = "ForceCancel"; u.refused() {
			u.correct()
		}
		// A pair that is being deleted tells its sides nothing more.
		if u.apply(); u.kind == pairKind {
			u.deleteWorkloads()
		}
		if u.kind == guestKind && w.state().Stall == model.StallUnknownHistory {
			u.cancelJobs()
		}
		w.runUntil(settleBound, func() bool { return u.resource() == nil })
		w.settle()
	}
	if u.resource() != nil {
		w.violate("the deletion does not end: %s", w.state().Reason)
	}
	w.coverage[Item{groupCheck, "deletion leaves nothing behind"}]++
}
