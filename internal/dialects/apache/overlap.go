package apache

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// readRollout comes before all that depends on the mode.
func (c *cluster) readRollout() {
	hasJob := c.Job != nil || decodeInvalidJob(c.owner.Spec) != nil
	if !hasJob {
		c.config.refuseOverlap("a session cluster has no job to hand over, and its own jobs move when it is replaced")
	}
	if c.overlaps = hasJob && c.config.directives.Rollout == model.Overlap; !c.overlaps {
		return
	}
	if c.config.flink.Enabled(hostNetworkKey) {
		c.f.RefuseOverlap(c.config.path(hostNetworkKey), dialects.PortClash)
	}
	if c.overREST = c.overREST || c.needsSessionCluster(); !c.overREST {
		return
	}
	if c.Mode == Native {
		c.checkNativeKeys()
	}
	c.Mode = Standalone
	dialects.CheckOverlap(c.f, c.config.field, c.config.flink)
}

// needsSessionCluster reports a job that cannot overlap in application mode.
func (c *cluster) needsSessionCluster() bool {
	idTooLong := c.Mode == Native && len(c.owner.Name)+len("-")+dialects.RevisionDigits > maxNameLength // Flink refuses it.
	return idTooLong || !dialects.LauncherFits(c.config.flink, c.version, c.Mode == Native)
}

// checkNativeKeys refuses what only Flink would give to the TaskManagers that it starts.
func (c *cluster) checkNativeKeys() {
	for _, key := range slices.Sorted(maps.Keys(c.config.flink)) {
		if strings.HasPrefix(key, "external-resource.") && strings.HasSuffix(key, ".kubernetes.config-key") {
			c.f.RefuseOverlap(c.config.path(key), "as Flink no longer makes the pods; ask for the resource in "+c.field("taskManager.resources"))
		}
	}
}

// onSessionCluster returns the manifest as it reads for a cluster that gets its job over REST.
// In state format 1, every overlapping cluster is of that kind, and it stays so until its job's next deploy.
func (c *cluster) onSessionCluster() *cluster {
	if !c.overlaps || c.overREST {
		return c
	}
	return (&cluster{f: &dialects.Findings{}, root: c.root, owner: c.owner, options: c.options, overREST: true}).read()
}

func (c *config) refuseOverlap(reason string) {
	if c.directives.Rollout == model.Overlap {
		c.refuse(dialects.RolloutKey, "can only be %s here, as %s", model.Replace, reason)
	}
}

// checkOverlap refuses a pod that cannot run beside its successor.
func (t template) checkOverlap(f *dialects.Findings) {
	pod := t.decoded()
	if pod.Spec.HostNetwork {
		f.RefuseOverlap(t.field+".spec.hostNetwork", dialects.PortClash)
	}
	dialects.CheckHostPorts(f, t.field+".spec.containers", pod.Spec.Containers)
	dialects.CheckHostPorts(f, t.field+".spec.initContainers", pod.Spec.InitContainers)
}

// linkJar gives the job the classes that it would have in application mode.
func (c *cluster) linkJar(uri *url.URL) {
	link := dialects.JarLink{Path: uri.Path, Library: dialects.UserLibFolder, ClassPath: c.config.list(flinkconf.ClassPathKey)}
	switch remote := c.job.JarURI != "" && uri.Scheme != "local" && uri.Scheme != "file"; {
	case remote && c.version.Before(flinkconf.Flink1_19):
		c.f.Refuse(c.job.field("jarURI"), localJarsOnly)
	case remote:
		link.Path, link.Remote = c.job.JarURI, true
	case c.job.JarURI == "" && c.config.flink.First(jarsKey) != "":
		c.f.RefuseOverlap(c.config.path(jarsKey), "unless "+c.job.field("jarURI")+" names the jar")
	}
	c.refuseArtifacts()
	c.jar.link = link
}

func (c *cluster) refuseArtifacts() {
	if c.config.flink.First(artifactsKey) != "" {
		c.f.RefuseOverlap(c.config.path(artifactsKey), "as only application mode downloads jars; have an init container fetch them into "+dialects.UserLibFolder)
	}
}

// slotsNeeded counts on one slot sharing group.
func (c *cluster) slotsNeeded() int32 {
	slots := max(c.job.Parallelism, 1)
	for _, parallelism := range c.job.vertices.Map() {
		slots = max(slots, parallelism)
	}
	return slots
}
