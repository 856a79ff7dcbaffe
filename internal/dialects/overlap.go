package dialects

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// What follows is for a kind whose format has one cluster at a time, and that [RolloutKey] gives a second.
// A job that is not in application mode then runs on a standalone session cluster, and is launched over REST.

const (
	// UploadFolder is the value of [flinkconf.UploadFolderKey] for such a cluster.
	UploadFolder = "/sluice/jars"
	// LinkedJar is what a job's jar is called in messages, and in there on a JobManager without [model.JarNameVariable].
	LinkedJar = "job.jar"

	// UserLibFolder has the jars that application mode puts on the job's class path.
	UserLibFolder = "/opt/flink/usrlib"
)

// Overlap turns the intent of such a kind into one for overlapping rollouts.
func (d Directives) Overlap(intent *model.Intent) {
	intent.Rollout, intent.Preflight = model.Overlap, cmp.Or(d.Preflight, model.PreflightPlan)
	intent.NamedByID = true
	if intent.Launch == model.LaunchAsApplication && intent.PreflightPod == model.PreflightPlan {
		intent.PreflightPod = model.PreflightPod // The launcher runs main().
	}
}

// LauncherFits reports whether a cluster in application mode can overlap as it is.
// The launcher uses classes of Flink 1.18, and a standalone cluster in that mode cannot claim its state.
func LauncherFits(s flinkconf.Settings, v flinkconf.Version, native bool) bool {
	return !v.Before(flinkconf.Flink1_18) && (native || !Claims(s))
}

// ClusterName returns the start of the names of a cluster's children, or its HA identity, given that of the resource.
func ClusterName(base string, c model.Cluster) string {
	if !c.NamedByID {
		return base
	}
	return base + "-" + c.ID
}

// RefuseOverlap notes a field that rules such a rollout out. The reason continues a sentence.
func (f *Findings) RefuseOverlap(field, reason string) {
	f.Refuse(field, "does not go with %s: %s, %s", RolloutKey, model.Overlap, reason)
	f.againstOverlap = cmp.Or(f.againstOverlap, field)
}

// ReadWithDefaultRollout calls read, which reads a manifest whose settings stand at the given field.
// If only the fleet's defaults ask for overlap and the manifest rules it out, it reads the manifest again without that default.
func ReadWithDefaultRollout[T any](f *Findings, field string, read func() T) T {
	before := *f
	result := read()
	if f.againstOverlap == "" || !f.IsDefault(field+Step(RolloutKey)) {
		return result
	}
	before.againstOverlap = f.againstOverlap
	*f = before
	f.Warn(f.againstOverlap, "does not go with the default %s: %s, so an upgrade removes the old cluster first", RolloutKey, model.Overlap)
	return read()
}

// CheckOverlap refuses the settings, which stand at the given field, that such a cluster cannot have.
func CheckOverlap(f *Findings, field string, s flinkconf.Settings) {
	if s.Reactive() {
		f.RefuseOverlap(field+Step(flinkconf.SchedulerModeKey), "as Flink has reactive mode only in application mode; jobmanager.scheduler: adaptive works")
	}
	if strings.EqualFold(s.First(flinkconf.SubmitKey), "false") {
		f.RefuseOverlap(field+Step(flinkconf.SubmitKey), "as the job is submitted over REST")
	}
}

// PortClash is the reason for refusing a pod that takes ports of its node.
const PortClash = "as the pods of two clusters would ask for the same ports of a node"

// CheckHostPorts refuses those of the containers, which stand at the given field.
func CheckHostPorts(f *Findings, field string, containers []corev1.Container) {
	for i, container := range containers {
		for j, port := range container.Ports {
			if port.HostPort != 0 {
				f.RefuseOverlap(fmt.Sprintf("%s[%d].ports[%d].hostPort", field, i, j), PortClash)
			}
		}
	}
}
