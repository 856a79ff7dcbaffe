package sim

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/sim/flink"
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
	case resource == nil:
		return w.objectionToDeleted()
	case resource.Kind == pairKind:
		return w.objectionToPair(resource)
	default:
		return w.objectionToApplication(resource, false)
	}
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
		return strings.Contains(name, hostName) && w.cluster.resources.named(hostName) != nil ||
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
	if v.Job.Final && (w.cannotRun(v) || !known && slices.Contains(w.cluster.givenUp, v.Job.ID)) {
		return true
	}
	return known && (run.Outcome == flink.Finished || run.Outcome == flink.Failed ||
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
	if len(running) > len(state.Versions()) || w.cluster.workloads() > 2*len(state.Versions()) && w.user.ownsPods() {
		return "more is running than the status says"
	}

	switch tornDown := state.Declined != nil && state.Declined.Key == ""; {
	case state.Phase == model.DualRunning, state.Phase == model.DeployFailed, asked.flaw == invalid, declined:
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
	return w.user.versionOf(run).version == w.user.version && run.Parallelism == int(w.user.parallelism) && !w.cameLate(run)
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

// objectionToStall accepts a stall only if the world holds its cause.
func (w *world) objectionToStall(state model.State) string {
	var justified bool
	switch state.Stall {
	case model.StallInvalidSpec:
		justified = w.user.flaw == invalid
	case model.StallUnknownHistory:
		justified = w.user.amnesia || w.user.forced && slices.ContainsFunc(w.cluster.leftovers(), isHAData)
	case model.StallClusterNotReady:
		justified = slices.ContainsFunc(state.Versions(), w.lacksJar) || len(w.runningJobs()) == 0 && (w.pullsInVain() || w.user.forced && slices.ContainsFunc(w.cluster.leftovers(), isHAData))
	case model.StallJobNotRunning, model.StallSavepointFailed:
		folderless := state.Stall == model.StallSavepointFailed && w.user.settings[savepointFolderKey] == ""
		justified = folderless || slices.ContainsFunc(state.Versions(), w.cannotRun)
	case model.StallStateNotFound:
		justified = slices.ContainsFunc(state.Versions(), w.stateIsGone)
	case model.StallHostNotReady:
		justified = w.hostIsAway()
	case model.StallUnknownJob, model.StallPodsRemain, model.StallActionFailed, model.StallJobsRemain:
	}
	if justified {
		return ""
	}
	return "nothing justifies the stall " + string(state.Stall)
}

func (w *world) pullsInVain() bool {
	for _, pod := range w.cluster.pods.items {
		if pod.Spec.Containers[0].Image == missingImage {
			return true
		}
	}
	return false
}

func (w *world) manifestOf(v *model.Version) manifest {
	return w.user.history[slices.IndexFunc(w.user.history, func(m manifest) bool { return m.revision == v.Revision })]
}

func (w *world) lacksJar(v *model.Version) bool {
	return v.Cluster.Borrowed() && w.manifestOf(v).flaw == noImage
}

// cannotRun reports a version that fails on every record, or whose code cannot start from the state that is due.
func (w *world) cannotRun(v *model.Version) bool {
	if v.Job == nil {
		return false
	}
	version := w.manifestOf(v)
	from, stored := w.flink.Storage().Lookup(v.Job.From.Path)
	unfit := v.Job.From.Exists() && (!stored || from.Operator != version.operator && !v.AllowUnclaimed)
	return version.flaw == poisoned || version.flaw == endlessMain || version.flaw == noClass && version.kind != lyftKind || unfit
}

// stateIsGone is false if Sluice itself destroyed the state, by cancelling a job that could have saved it.
func (w *world) stateIsGone(v *model.Version) bool {
	for _, run := range slices.Backward(w.flink.Runs()) {
		if v.Job == nil || run.JobID != v.Job.ID || newestOf(run) == nil {
			continue
		}
		atWork := len(run.Executions) == 1 && run.Executions[0].End.Equal(run.Ended) && run.Ended.Sub(run.Executions[0].Start) > timing.Poll
		careless := run.Outcome == flink.Canceled && atWork && !w.hindered() && !slices.Contains(w.user.endedByHand, run.JobID) &&
			!w.user.asked(run.Submitted, run.Ended, func(m manifest) bool { return m.SavepointDisabled })
		return w.leftNothing(run) && !careless
	}
	return false
}
