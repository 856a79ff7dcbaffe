package sim

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

const jobManagerRole, taskManagerRole = render.RoleJobManager, render.RoleTaskManager

// missingImage cannot be pulled. Its tag names the same Flink as any other.
const missingImage = "missing:1-flink-1.20"

type kubelet struct {
	containers map[types.UID]*container
	// processes holds every one that has ever run, by its name.
	processes map[string]*process
	// parsed holds settings by their text.
	parsed      map[string]map[string]string
	flinkFaults flink.Faults
	// unsearchable is above zero while search pods fail.
	unsearchable int
}

// container is the truth about a pod's container. The pod's status trails it.
type container struct {
	pod      *corev1.Pod
	restarts int32
	lastExit *corev1.ContainerStateTerminated
	// process is nil while nothing is running, or Flink is still starting.
	process   *process
	submitter *submitter
	// ending is set once the pod is deleted, and ended once nothing can start in it.
	ending, ended bool
	// orderUsed outlasts a restart.
	orderUsed bool
}

func (c *container) role() string { return c.pod.Labels[render.RoleLabel] }

func (c *cluster) podChanged(pod *corev1.Pod) {
	ct := c.containers[pod.UID]
	switch {
	case ct == nil:
		ct = &container{pod: pod}
		c.containers[pod.UID] = ct
		c.after(c.between(50*time.Millisecond, 600*time.Millisecond), func() { c.startContainer(ct) })
	case pod.DeletionTimestamp != nil && !ct.ending:
		ct.ending = true
		grace := c.between(10*time.Millisecond, time.Second)
		if c.suffers(slowExit, 1) {
			grace = c.lasting()
		}
		c.after(grace, func() {
			ct.ended = true
			c.endProcess(ct, false)
			c.after(c.between(10*time.Millisecond, 300*time.Millisecond), func() { c.pods.remove(pod.Name) })
		})
	case pod.Annotations[render.ReleaseAnnotation] != "":
		c.after(c.between(time.Millisecond, tick), func() { c.release(ct) })
	}
}

func (c *cluster) startContainer(ct *container) {
	if ct.ending {
		return
	}
	if ct.pod.Spec.Containers[0].Image == missingImage {
		c.report(ct, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}})
		return
	}
	if c.lacksFiles(ct.pod) {
		if pod, _ := c.pods.find(ct.pod.Name); pod != nil && !slices.ContainsFunc(pod.Status.ContainerStatuses, isBeingCreated) {
			c.report(ct, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: containerCreating}})
		}
		c.after(2*time.Second, func() { c.startContainer(ct) })
		return
	}
	c.report(ct, corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(c.now)}})
	delay := c.between(300*time.Millisecond, 1200*time.Millisecond)
	if ct.role() == taskManagerRole {
		delay += c.taskManagerDelay
	}
	c.after(delay, func() {
		switch {
		case ct.ended:
		case ct.role() == jobManagerRole || ct.role() == taskManagerRole:
			c.startProcess(ct)
		case ct.role() == render.RoleSubmitter:
			c.startSubmitter(ct)
		case c.lacksFiles(ct.pod):
			c.startContainer(ct)
		case ct.role() == render.RolePreflight:
			c.report(ct, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Message: c.preflight(ct.pod)}})
		default:
			c.report(ct, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Message: c.search(ct.pod)}})
		}
	})
}

const containerCreating = "ContainerCreating"

func isBeingCreated(status corev1.ContainerStatus) bool {
	return status.State.Waiting != nil && status.State.Waiting.Reason == containerCreating
}

func (c *cluster) report(ct *container, state corev1.ContainerState) {
	if pod, _ := c.pods.find(ct.pod.Name); pod == nil || pod.UID != ct.pod.UID {
		return
	}
	c.pods.edit(ct.pod.Name, func(pod *corev1.Pod) {
		flink := pod.Spec.Containers[0]
		pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, PodIP: "192.0.2.1", ContainerStatuses: []corev1.ContainerStatus{
			{Name: flink.Name, Image: flink.Image, State: state, LastTerminationState: corev1.ContainerState{Terminated: ct.lastExit}, RestartCount: ct.restarts},
		}}
		if exit := state.Terminated; exit != nil && ct.submitter != nil {
			if pod.Status.Phase = corev1.PodSucceeded; exit.ExitCode != 0 {
				pod.Status.Phase = corev1.PodFailed
			}
		}
	})
}

// running returns the containers of a role in which Flink runs.
func (c *cluster) running(role string) []*container {
	var running []*container
	for _, pod := range c.pods.items {
		if ct := c.containers[pod.UID]; ct.process != nil && ct.role() == role {
			running = append(running, ct)
		}
	}
	return running
}

func (c *cluster) victim(role string) *container {
	candidates := slices.DeleteFunc(c.running(role), func(ct *container) bool { return ct.ending })
	if len(candidates) == 0 {
		return nil
	}
	return pick(c.world, candidates)
}

func (c *cluster) evict(role string) bool {
	ct := c.victim(role)
	if ct != nil {
		c.noteLoss(ct)
		c.pods.delete(ct.pod)
	}
	return ct != nil
}

func (c *cluster) crashContainer(role string) bool {
	ct := c.victim(role)
	if ct != nil {
		c.crash(ct)
	}
	return ct != nil
}

// freezeTaskManager stops one for longer than its JobManager waits for a heartbeat.
func (c *cluster) freezeTaskManager() bool {
	ct := c.victim(taskManagerRole)
	if ct == nil || ct.process.frozen {
		return false
	}
	timeout, _ := time.ParseDuration(ct.process.settings["heartbeat.timeout"]) // Every seed's manifest has it in that form.
	c.freeze(ct, c.last(timeout+2*time.Second+c.lasting())-time.Second)
	return true
}

func (c *cluster) freeze(ct *container, during time.Duration) {
	p := ct.process
	var thaws []func() (end func())
	for _, jm := range p.joined {
		thaws = append(thaws, jm.FreezeTaskManager(p.name))
	}
	p.frozen = true
	c.after(during, func() {
		if ct.process != p {
			return
		}
		c.tell("cluster", "%s thaws", p.name)
		for _, thaw := range thaws {
			p.endThawed = append(p.endThawed, thaw())
		}
		// It registers anew once it has cancelled its tasks.
		c.after(time.Second, func() {
			p.frozen, p.joined = false, nil
			c.connectTaskManagers()
		})
	})
}

// crash ends a process without a word. The kubelet notices a moment later, and starts it again in the same pod.
func (c *cluster) crash(ct *container) {
	c.noteLoss(ct)
	c.exit(ct, 137)
}

func (c *cluster) exit(ct *container, code int32) {
	c.endProcess(ct, true)
	c.after(c.between(0, time.Second), func() {
		ct.lastExit = &corev1.ContainerStateTerminated{ExitCode: code, FinishedAt: metav1.NewTime(c.now)}
		c.report(ct, corev1.ContainerState{Terminated: ct.lastExit})
		c.after(c.between(0, 3*time.Second)*time.Duration(min(ct.restarts+1, 10)), func() {
			ct.restarts++
			c.startContainer(ct)
		})
	})
}

func (c *cluster) noteLoss(ct *container) {
	if ct.role() != jobManagerRole {
		return
	}
	if c.losses = append(c.losses, c.now); ct.process.haID() == "" {
		c.happen(groupFault, "JobManager lost without HA")
	} else {
		c.happen(groupFault, "JobManager lost with HA")
	}
}
