package sim

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/launcher"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// tick is how often a process looks for what no event tells it: its order, its own end, slots that are missing.
const tick = 400 * time.Millisecond

func awaitsOrder(pod *corev1.Pod) bool {
	return slices.Contains(slices.Concat(pod.Spec.Containers[0].Command, pod.Spec.Containers[0].Args), "sluice-launch")
}

// order plays the script that wraps an embedded JobManager. It returns nothing while that waits.
func (c *cluster) order(ct *container) []string {
	pod, _ := c.pods.find(ct.pod.Name)
	if own := pod.Annotations[render.LaunchOptionsAnnotation]; own != "" && !ct.orderUsed {
		ct.orderUsed = true
		return strings.Split(own, "\n")
	}
	if standing := c.file(configName(pod), render.RecoveryOptionsKey); standing != "" {
		return strings.Split(standing, "\n")
	}
	return nil
}

// applicationOf reads a JobManager's command line and settings as Flink's entry points do.
func applicationOf(p *process, order []string) *flink.Application {
	a := &flink.Application{EntryClass: p.settings["$internal.application.main"]}
	if list := p.settings["$internal.application.program-args"]; list != "" {
		for arg := range strings.SplitSeq(list, ";") {
			a.Args = append(a.Args, strings.Trim(arg, `'"`))
		}
	}
	words := slices.Concat(order, p.pod.Spec.Containers[0].Args)
	if i := slices.Index(words, "--"); i >= 0 {
		words, a.Args = words[:i], words[i+1:]
	}
	var held string
	var hold flink.Hold
	for i, word := range words {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "--job-id":
			a.JobID = words[i+1]
		case "--fromSavepoint":
			a.SavepointPath = words[i+1]
		case "--job-classname":
			a.EntryClass = words[i+1]
		case "$internal.application.main":
			a.EntryClass = value
		case "sluice.launcher.class":
			held = value
		case "sluice.launcher.hold-main":
			hold.BeforeMain = true
		case "sluice.launcher.slots":
			hold.Slots, _ = strconv.Atoi(value)
		case "$internal.pipeline.job-id":
			a.JobID = value
		case "execution.savepoint.path":
			a.SavepointPath = value
		case "--allowNonRestoredState", "execution.savepoint.ignore-unclaimed-state":
			a.AllowNonRestoredState = true
		}
	}
	if a.EntryClass == launcher.Class {
		a.EntryClass, a.Hold = held, &hold
	}
	return a
}

// release plays the launcher, which watches its pod.
func (c *cluster) release(ct *container) {
	pod, _ := c.pods.find(ct.pod.Name)
	if p := ct.process; pod != nil && p != nil && p.jobManager != nil && pod.Annotations[render.ReleaseAnnotation] != "" {
		allowNonRestoredState, path, _ := strings.Cut(pod.Annotations[render.ReleaseAnnotation], "\n")
		p.jobManager.Release(path, allowNonRestoredState == "true")
	}
}

// attend follows a JobManager that can end by itself, or that starts its own TaskManagers.
func (c *cluster) attend(ct *container, p *process) {
	c.after(tick, func() {
		switch {
		case ct.process != p:
		case p.jobManager.Exited():
			c.exit(ct, 1)
		default:
			if p.native() {
				c.spawnTaskManagers(p)
			}
			c.attend(ct, p)
		}
	})
}

func (p *process) native() bool {
	return strings.HasPrefix(p.settings["execution.target"], "kubernetes-")
}

func (c *cluster) spawnTaskManagers(jm *process) {
	missing, name := jm.jobManager.MissingSlots(), jm.settings["kubernetes.cluster-id"]
	owner, _ := c.deployments.find(name)
	if missing == 0 || owner == nil || owner.DeletionTimestamp != nil {
		return
	}
	slots, _ := strconv.Atoi(jm.settings["taskmanager.numberOfTaskSlots"])
	for _, pod := range c.pods.items {
		if ct := c.containers[pod.UID]; ct.role() == taskManagerRole && pod.Labels["app"] == name && ct.process == nil && !ct.ending {
			missing -= slots
		}
	}
	var pod corev1.Pod
	if missing <= 0 || json.Unmarshal([]byte(c.file("pod-template-"+name, render.TaskManagerTemplate)), &pod) != nil {
		return
	}
	pod.Name, pod.Namespace, pod.Labels["app"] = name+"-taskmanager-"+c.nextVersion(), namespace, name
	pod.OwnerReferences = []metav1.OwnerReference{{UID: owner.UID}}
	_, _ = c.pods.create(&pod) // Its name is new.
}

func configName(pod *corev1.Pod) string {
	for _, volume := range pod.Spec.Volumes {
		if volume.Name == "flink-config-volume" && volume.Projected != nil {
			return volume.Projected.Sources[1].ConfigMap.Name
		} else if volume.Name == "flink-config-volume" {
			return volume.ConfigMap.Name
		}
	}
	// Flink adds that volume to the pods that it makes.
	return "flink-config-" + pod.Labels["app"]
}

func (c *cluster) file(configMap, name string) string {
	if found, _ := c.configMaps.find(configMap); found != nil {
		return found.Data[name]
	}
	return ""
}

func (c *cluster) dropConfig() bool {
	i := slices.IndexFunc(c.configMaps.items, func(config *corev1.ConfigMap) bool { return config.Labels[render.RoleLabel] == render.RoleConfig })
	if i >= 0 {
		c.configMaps.remove(c.configMaps.items[i].Name)
	}
	return i >= 0
}
