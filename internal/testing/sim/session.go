package sim

import (
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/dialects/apache"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// A run about a session job has two more resources: its cluster, and a second job that nobody edits.
const hostName, bystanderName = "host", "bystander"

// host is what the user has asked of the session cluster.
type host struct {
	hostSpec
	before   hostSpec
	edits    int
	replicas int32
}

type hostSpec struct {
	version int
	broken  bool
}

func (u *user) openSession() {
	u.host.replicas = 3
	u.applyHost()
	job := &apache.JobSpec{JarURI: jarURL, Args: []string{"--note", bystanderName}, Parallelism: 1, UpgradeMode: apache.Savepoint}
	u.add(guestKind, bystanderName, encode(apache.SessionJobSpec{DeploymentName: hostName, Job: job, FlinkConfiguration: apache.Configuration{
		"execution.checkpointing.interval": "5s", "execution.checkpointing.externalized-checkpoint-retention": "RETAIN_ON_CANCELLATION",
		checkpointFolderKey:     checkpointFolder,
		"restart-strategy.type": "exponential-delay", operatorKey + "periodic.savepoint.interval": "", operatorKey + "periodic.checkpoint.interval": "",
		operatorKey + "job.upgrade.last-state-fallback.enabled": true, operatorKey + "deployment.rollback.enabled": false,
		autoscalerKey + "enabled": false,
	}}))
}

func (u *user) add(kind, name string, spec []byte) *kube.Resource {
	created, _ := u.cluster.resources.add(&kube.Resource{ // Callers see to it that the name is free.
		TypeMeta:   metav1.TypeMeta{APIVersion: u.bus.dispatcher.Dialects.For(kind).Kind().GroupVersion().String(), Kind: kind},
		ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec,
	})
	return created
}

func (u *user) applyHost() {
	spec := u.deployment(u.host.broken)
	spec.FlinkConfiguration["version"], spec.TaskManager.Replicas = strconv.Itoa(u.host.version), &u.host.replicas
	u.tell("manifest", "the session cluster is %+v × %d", u.host.hostSpec, u.host.replicas)
	if u.cluster.resources.named(hostName) == nil {
		u.add(deploymentKind, hostName, encode(spec))
		return
	}
	u.cluster.resources.changeNamed(hostName, func(r *kube.Resource) { r.Spec, r.Generation = encode(spec), r.Generation+1 })
}

func editingHost(edit func(*user)) func(*user) bool {
	return func(u *user) bool {
		if u.kind != guestKind || u.sessionAwaitsAdoption() {
			return false
		}
		edit(u)
		u.applyHost()
		return true
	}
}

func (u *user) deleteHost() bool { return !u.sessionAwaitsAdoption() && u.deleteNamed(hostName) }

// sessionAwaitsAdoption reports a session cluster that its user leaves alone, as Sluice has yet to take it or one of its jobs over.
func (u *user) sessionAwaitsAdoption() bool {
	return slices.ContainsFunc([]string{appName, hostName, bystanderName}, func(name string) bool {
		r := u.cluster.resources.named(name)
		return r != nil && len(u.blankTimes) > 0 && u.stateOf(r).Attempt == 0
	})
}

func (u *user) editHost(broken bool) {
	u.host.edits++
	u.host.before, u.host.hostSpec = u.host.hostSpec, hostSpec{version: u.host.edits, broken: broken}
}

func (u *user) revertHost() { u.host.before, u.host.hostSpec = u.host.hostSpec, u.host.before }

// mendHost leaves a sound session cluster, in place of any that is being deleted.
func (u *user) mendHost() {
	if r := u.cluster.resources.named(hostName); r != nil && r.DeletionTimestamp != nil {
		u.settings[operatorKey+"session.deletion.block-on-session-jobs"] = "false"
		u.applyHost()
		u.settle()
		if u.cluster.resources.named(hostName) != nil {
			return // A job cannot leave it yet.
		}
	}
	u.host.broken = false
	u.applyHost()
}

// ownerOf names the resource that a job belongs to.
func ownerOf(run flink.Run) string {
	if run.Args[1] == bystanderName {
		return bystanderName
	}
	return appName
}

// noteForsaken keeps the time at which Sluice gave up waiting for each submission.
func (w *world) noteForsaken(state model.State) {
	for _, forsaken := range state.Abandoned {
		w.forsaken[forsaken.JobID] = forsaken.At
	}
}

// cameLate reports a submission that reached a shared cluster after that, which is a stated limit.
func (w *world) cameLate(run flink.Run) bool {
	since, forsaken := w.forsaken[run.JobID]
	if w.user.kind == guestKind && slices.Contains(run.Args, "--life") {
		// So is one whose resource was removed by force, and has a successor by now.
		if next := slices.Index(w.user.lives, w.lifeOf(run)) + 1; next < len(w.user.lives) && w.user.lives[next].since.Before(run.Submitted) {
			return true
		}
	}
	return forsaken && !run.Submitted.Before(since)
}

// cancelStrays plays the user who finds such a job, or any other, after its resource has gone.
func (w *world) cancelStrays() {
	for _, run := range w.flink.Runs() {
		switch {
		case run.Outcome != "":
		case w.cameLate(run) && !w.forsook(run):
			w.cancelByHand(run)
		case ownerOf(run) == appName && w.lifeOf(run).abandoned:
			w.user.endedByHand = append(w.user.endedByHand, run.JobID)
			w.cancelByHand(run)
		}
	}
	w.after(2*time.Second, w.cancelStrays)
}

// giveUpOnAdoption plays the owners of the session cluster and of its other job, who delete what was lost before it could be adopted.
func (w *world) giveUpOnAdoption() {
	resources := &w.cluster.resources
	runs := slices.ContainsFunc(w.flink.Runs(), func(run flink.Run) bool { return run.Outcome == "" && ownerOf(run) == bystanderName })
	if w.stateOf(resources.named(bystanderName)).Stall == model.StallNotAdopted && !runs {
		resources.deleteByForce(bystanderName)
	}
	if w.stateOf(resources.named(hostName)).Stall == model.StallNotAdopted {
		w.losses = append(w.losses, w.now)
		resources.deleteByForce(hostName)
	}
	w.after(2*time.Second, w.giveUpOnAdoption)
}

func (w *world) forsook(run flink.Run) bool {
	owner := w.stateOf(w.cluster.resources.named(ownerOf(run)))
	return owner.HasAbandoned(run.JobID)
}

// hostIsAway reports that the user has not asked for a session cluster that can run, or that a job holds it up.
func (w *world) hostIsAway() bool {
	r := w.cluster.resources.named(hostName)
	return r == nil || w.stateOf(r).Stall != ""
}

// objectionToSession says why the session cluster and its other job cannot stay as they are.
func (w *world) objectionToSession() string {
	if r := w.cluster.resources.named(hostName); r != nil {
		state := w.stateOf(r)
		held := r.DeletionTimestamp != nil && w.user.settings[operatorKey+"session.deletion.block-on-session-jobs"] != "false"
		switch {
		case state.Generation != r.Generation:
			return "the last edit of the session cluster is not heard"
		case state.Stall == model.StallClusterNotReady && w.pullsInVain():
		case state.Stall == model.StallJobsRemain && (held || slices.Contains([]model.Stall{model.StallSavepointFailed, model.StallNotAdopted, model.StallUnknownHistory}, w.state().Stall)):
		case state.Stall != "", !state.Phase.Settled(), state.Unsettled, state.Draining, len(state.Retired) > 0:
			return "the session cluster is in " + string(state.Phase) + ": " + state.Reason
		case (state.Phase == model.DeployFailed) != w.user.host.broken && !strings.Contains(state.Reason, "not ready within"):
			return "the session cluster is not as was asked: " + state.Reason
		}
	}
	r := w.cluster.resources.named(bystanderName)
	if r == nil {
		return ""
	}
	switch state := w.stateOf(r); {
	case (state.Stall == model.StallSessionClusterNotReady || state.Stall == model.StallStateNotFound) && w.hostIsAway():
	case state.Stall == model.StallStateNotFound && slices.ContainsFunc(state.Jobs(), ranUndescribed):
	case state.Stall == model.StallJobNotRunning && w.pullsInVain():
	case state.Phase != model.Running || state.Unsettled || !slices.ContainsFunc(w.flink.Runs(), func(run flink.Run) bool {
		return run.JobID == state.Current.Job.ID && run.Outcome == "" && run.Processing()
	}):
		return "the other job is in " + string(state.Phase) + ": " + state.Reason
	}
	return ""
}

// checkBystander holds the job that nobody edits to the first two promises.
func (w *world) checkBystander() {
	ran := w.ranFor(bystanderName)
	for i := 1; i < len(ran); i++ {
		before, run := ran[i-1], ran[i]
		w.checkApart(before, run)
		newest := newestOf(before)
		if run.JobID != before.JobID && newest != nil && (run.From == nil || run.From.Count < newest.Count) {
			w.violate("state was lost: %s follows %s, whose newest is %v", describe(run), describe(before), newest)
		}
	}
}
