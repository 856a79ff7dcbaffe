package sim

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
	"github.com/sluice-operator/sluice/store"
)

// settleBound is how long an application may take to settle once nothing disturbs it.
const settleBound = 8 * time.Minute

func (w *world) stateOf(r *kube.Resource) model.State {
	if r == nil {
		return model.State{}
	}
	if r != w.lastRead[r.Name].resource {
		state, err := store.ReadState(r)
		if err != nil {
			w.violate("%v", err)
		}
		w.lastRead[r.Name] = reading{r, state}
	}
	return w.lastRead[r.Name].state
}

func (w *world) state() model.State { return w.stateOf(w.cluster.resources.current()) }

// settle waits until Sluice says that it has done all it can, and the world bears that out.
func (w *world) settle() {
	var objection string
	if !w.runUntil(settleBound, func() bool { objection = w.objection(); return objection == "" }) {
		state := w.state()
		w.violate("stuck in %s (%s): %s", state.Phase, state.Reason, objection)
		return
	}
	if state := w.state(); state.Stall != "" {
		w.coverage[Item{groupOutcome, "stalled: " + string(state.Stall)}]++
	} else {
		w.coverage[Item{groupOutcome, "settled: " + string(state.Phase)}]++
	}
}

// objection says why things cannot stay as they are.
func (w *world) objection() string {
	switch resource, others := w.cluster.resources.current(), cmp.Or(w.objectionToSession(), w.objectionToSnapshots()); {
	case others != "":
		return others
	case w.user.past == clearing:
		return "the user is still at work"
	case resource == nil:
		return w.objectionToDeleted()
	case !w.choiceIsHeard(resource):
		return "the choice of state is not heard"
	case resource.Kind == pairKind:
		return w.objectionToPair(resource)
	default:
		return w.objectionToApplication(resource, false)
	}
}

func (w *world) choiceIsHeard(r *kube.Resource) bool {
	choice := r.Annotations[model.RestoreAnnotation]
	return choice == "" || r.DeletionTimestamp != nil || w.user.refused() || slices.ContainsFunc(w.writes, func(write *statusWrite) bool {
		return write.resource.UID == r.UID && write.resource.Annotations[model.RestoreAnnotation] == choice
	})
}

// objectionToApplication takes it as given, if declined is set, that another version runs than was asked for.
func (w *world) objectionToApplication(resource *kube.Resource, declined bool) string {
	switch state := w.stateOf(resource); {
	case state.Generation != resource.Generation:
		return "the last edit is not heard"
	case state.Stall != "":
		return w.objectionToStall(state)
	case resource.DeletionTimestamp != nil:
		return "the deletion does not end"
	case (!state.Phase.Settled() || state.Unsettled) && !w.awaitsTeardown(state):
		return "it is still reconciling"
	case len(state.Retired) > 0:
		return "a cluster is still to be removed"
	case w.awaitsSavepoint(state):
		return "a requested savepoint is not taken"
	default:
		return w.objectionToRest(state, declined)
	}
}

func (w *world) objectionToDeleted() string {
	if w.user.kind == pairKind && w.objectionToOrphans() == "" {
		return ""
	}
	left := slices.DeleteFunc(w.cluster.leftovers(), func(name string) bool {
		return w.cluster.isRecord(name) || strings.Contains(name, hostName) && w.cluster.resources.named(hostName) != nil ||
			strings.Contains(name, bystanderName) && w.cluster.resources.named(bystanderName) != nil
	})
	// Flink's HA data has no owner, so it outlives a resource that has lost its finalizer or its status.
	if w.user.forced {
		left = slices.DeleteFunc(left, isHAData)
	}
	if len(left) > 0 {
		return left[0] + " is left behind"
	}
	return ""
}

// awaitsTeardown reports a blue/green pair, which holds other edits back until the user removes one side.
func (w *world) awaitsTeardown(state model.State) bool {
	return state.Phase == model.DualRunning && state.TornDown == "" &&
		!slices.ContainsFunc(state.Versions(), func(v *model.Version) bool { return v.Job.End == "" && !w.processing(v.Job.ID) })
}

func (w *world) awaitsSavepoint(state model.State) bool {
	token := w.cluster.resources.current().Annotations[model.SavepointAnnotation]
	answered := state.Request.Token == token && state.Request.Path+state.Request.Failure != ""
	return token != "" && !answered && len(w.runningJobs()) > 0
}

func (w *world) processing(jobID string) bool {
	return slices.ContainsFunc(w.runningJobs(), func(run flink.Run) bool { return run.JobID == jobID })
}

// lastRun returns the latest record of a version's job.
func (w *world) lastRun(v *model.Version) (flink.Run, bool) {
	for _, run := range slices.Backward(w.flink.Runs()) {
		if v != nil && v.Job != nil && run.JobID == v.Job.ID {
			return run, true
		}
	}
	return flink.Run{}, false
}

// endedByItself reports a job that Sluice owes no successor.
func (w *world) endedByItself(v *model.Version) bool {
	run, known := w.lastRun(v)
	if v.Job.RefusalIsFinal && w.cannotRun(v) {
		return true
	}
	return known && (run.Outcome == flink.Finished || run.Outcome == flink.Failed || run.Recovered && run.Outcome == flink.Rejected ||
		run.Outcome != "" && slices.Contains(w.user.endedByHand, run.JobID))
}

func (w *world) objectionToRest(state model.State, declined bool) string {
	asked, running := w.user.manifest, w.runningJobs()
	asked.suspend = asked.suspend || w.halted(state)
	for _, v := range state.Versions() {
		if !w.processing(v.Job.ID) && !w.endedByItself(v) && v.Job.End != model.EndSuspended {
			return "revision " + v.Revision + " has no job, and should have"
		}
	}
	if slices.ContainsFunc(running, setsOwnPath) {
		return "a job runs on other state than it was given, and nothing says so"
	}
	if len(running) > len(state.Versions()) || w.cluster.workloads() > 2*len(state.Versions()) && w.user.ownsPods() {
		return "more is running than the status says"
	}

	switch tornDown := state.Declined != nil && state.Declined.Key == ""; {
	case state.Phase == model.DualRunning, state.Phase == model.DeployFailed, asked.refused(), declined:
	case state.Phase == model.Suspended && (!asked.suspend || len(running) > 0 || len(w.cluster.pods.items) > 0 && w.user.ownsPods() && asked.kind != clusterKind):
		return "it is suspended, and the manifest or the pods say otherwise"
	case state.Phase != model.Suspended && asked.suspend && len(running) > 0:
		return "it runs, and should be suspended"
	case state.Phase == model.Running && len(running) != 1:
		return "no job is running"
	case state.Phase == model.Running && !tornDown && !w.runsAsAsked(running[0]):
		return "another version runs than was asked for"
	}
	return cmp.Or(w.objectionToRoutes(running), w.objectionToCluster(state))
}

func (w *world) runsAsAsked(run flink.Run) bool {
	sized := run.Parallelism == int(w.user.parallelism) || w.user.autoscaled() && (run.Parallelism <= mostSubtasks || w.calmAt.IsZero())
	return w.user.versionOf(run).version == w.user.version && sized && !w.cameLate(run)
}

func (w *world) objectionToRoutes(running []flink.Run) string {
	for _, run := range running {
		jobManager, name := w.cluster.processes[run.JobManager], appName
		if app := jobManager.pod.Labels["app"]; w.user.kind == clusterKind {
			name += "-jobmanager"
		} else if app != "" {
			name = app + "-rest"
		} else if colour := jobManager.colour(); colour != "" {
			name += "-" + colour
		}
		if service, _ := w.cluster.services.find(name); service == nil || !hasLabels(jobManager.pod, service.Spec.Selector) {
			return "Service " + name + " does not lead to the job"
		}
	}
	return ""
}
