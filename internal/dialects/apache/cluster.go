package apache

import (
	"cmp"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// cluster is a FlinkDeployment's spec once it is checked, has its defaults, and says each thing in one way.
type cluster struct {
	DeploymentSpec
	f *dialects.Findings
	// root is the field that holds the spec.
	root  string
	owner *kube.Resource
	// options has the operator's flags.
	options dialects.Options

	version    flinkconf.Version
	config     *config
	policy     policy
	autoscaler *model.AutoscalerPolicy
	// overlaps lets the cluster of a new revision start beside the old one.
	overlaps bool
	// overREST runs the job of such a revision on a standalone session cluster of its own. Mode is then Standalone.
	overREST bool
	// job is nil for a session cluster.
	job *job
	// script is nil unless Sluice's runner takes the place of the job's jar.
	script                  *dialects.Script
	jar                     jar
	slots                   int32
	ports                   ports
	services                services
	ingress                 *ingress
	jobManager, taskManager *role
}

// readCluster reads the owner's spec, and reports its problems as those of the given field.
func readCluster(f *dialects.Findings, root string, owner *kube.Resource, options dialects.Options) *cluster {
	return dialects.ReadWithDefaultRollout(f, root+".flinkConfiguration", func() *cluster {
		return (&cluster{f: f, root: root, owner: owner, options: options}).read()
	})
}

func (c *cluster) read() *cluster {
	f, owner := c.f, c.owner
	c.DeploymentSpec = dialects.Decode[DeploymentSpec](f, c.root, owner.Spec)
	c.version = readVersion(f, c.field("flinkVersion"), c.FlinkVersion)
	dialects.OneOf(f, c.field("mode"), c.Mode, Native, Standalone)
	c.Mode = cmp.Or(c.Mode, Native)

	c.config = readConfig(f, c.field("flinkConfiguration"), c.FlinkConfiguration, c.fleetDefaults())
	c.readRollout()
	c.policy = defaultPolicy.under(c.config)
	c.policy.validate(c.config)
	c.slots = dialects.NumberSetting(f, c.config.field, c.config.flink, flinkconf.SlotsKey, 1, flinkconf.MaxParallelism)
	c.ports, c.services = readPorts(c.config), readServices(c.config)
	c.ingress = readIngress(f, c.field("ingress"), c.Ingress, owner)

	c.readIdentity()
	c.readRoles()
	c.readJob()
	c.validate()
	c.dropImposedSettings()
	c.checkAgainstFlink()
	c.readAutoscaler()
	return c
}

// fleetDefaults leaves out those for rollouts where the cluster has no choice of them.
func (c *cluster) fleetDefaults() dialects.Defaults {
	defaults := dialects.DefaultsOf(c.owner, c.version)
	if c.Job == nil || c.owner.Labels[colourLabel] != "" {
		return defaults.Without(dialects.IsRolloutKey)
	}
	return defaults
}

func (c *cluster) field(name string) string { return c.root + "." + name }

// readIdentity settles image and account. What stays empty is left to the pod templates.
func (c *cluster) readIdentity() {
	image := c.config.take(fieldValue{c.field("image"), c.Image}, imageRef.Key, imageRef.OldKey)
	c.Image = image.text
	dialects.CheckImage(c.f, image.field, c.Image)

	pullPolicy := c.config.take(fieldValue{c.field("imagePullPolicy"), string(c.ImagePullPolicy)}, pullPolicyKey)
	c.ImagePullPolicy = corev1.PullPolicy(pullPolicy.text)
	dialects.CheckPullPolicy(c.f, pullPolicy.field, c.ImagePullPolicy)

	c.f.Require(c.field("serviceAccount"), c.ServiceAccount)
	dialects.CheckObjectName(c.f, c.field("serviceAccount"), c.ServiceAccount)
}

func (c *cluster) readJob() {
	if c.Job == nil {
		c.Job = decodeInvalidJob(c.owner.Spec)
	}
	if c.Job == nil {
		const needsJob = "is ignored, as a session cluster has no job of its own"
		if path := c.config.take(fieldValue{}, flinkconf.RestorePath.Key, flinkconf.RestorePath.OldKey); path.text != "" {
			c.f.Warn(path.field, needsJob)
		}
		if c.config.directives.Suspend {
			c.config.warn(dialects.SuspendKey, needsJob)
		}
		c.readScript(nil)
		return
	}

	c.job = readJob(c.root, *c.Job, c.config)
	if replicas := c.TaskManager.Replicas; replicas == nil {
		dialects.CheckParallelism(c.f, c.job.field("parallelism"), c.job.Parallelism)
	} else {
		dialects.Between(c.f, c.field("taskManager.replicas"), replicas, 1, flinkconf.MaxParallelism/c.slots)
		written := c.job.Parallelism
		if c.job.Parallelism = min(max(*replicas, 1), flinkconf.MaxParallelism) * c.slots; written != 0 && written != c.job.Parallelism {
			c.f.Warn(c.job.field("parallelism"), "is ignored, as %s sets the parallelism to %d; `kubectl scale` writes that field", c.field("taskManager.replicas"), c.job.Parallelism)
		}
	}
	c.job.validateSnapshots(c.config, &c.policy, c.config.flink, c.version)
	dialects.CheckClaimMode(c.f, c.config.field, c.config.flink, c.claimObstacle())
	if c.readScript(c.jobFields()); c.script == nil {
		c.readJar()
	} else if c.overREST {
		c.refuseArtifacts()
	}
}

func (c *cluster) checkAgainstFlink() {
	dialects.CheckOptions(c.f, c.config.field, c.config.flink, c.version)
	if c.job != nil {
		dialects.CheckMaxParallelism(c.f, c.config.field, c.config.flink, c.job.Parallelism)
		c.job.checkUpgradeMode(c.f, c.config.flink)
	}
	dialects.CheckCluster(c.f, dialects.ClusterFields{
		Settings: c.config.field, Version: c.field("flinkVersion"),
		JobManagerMemory: c.field("jobManager.resource.memory"), TaskManagerMemory: c.field("taskManager.resource.memory"),
	}, c.version, c.layout)
}

func (c *cluster) claimObstacle() string {
	switch {
	case c.owner.Labels[colourLabel] != "":
		return dialects.BlueGreenCannotClaim
	case c.applicationMode() && c.Mode != Native:
		return dialects.StandaloneCannotClaim
	default:
		return ""
	}
}

func (c *cluster) validate() {
	settings := c.config.flink
	dialects.Between(c.f, c.field("taskManager.replicas"), c.TaskManager.Replicas, 1, math.MaxInt32)
	dialects.CheckJobManagers(c.f, c.field("jobManager.replicas"), c.JobManager.Replicas, c.config.field, settings)
	dialects.CheckHAFolder(c.f, c.config.field, settings)
	if c.Mode == Native && settings.Enabled(hostNetworkKey) {
		c.config.refuse(hostNetworkKey, "has a native JobManager pick its ports at random, where Sluice cannot find it; use standalone mode")
	}
	for _, key := range []string{flinkconf.NamespaceKey, flinkconf.ClusterIDKey, flinkconf.HAClusterIDKey} {
		if _, set := settings[key]; set {
			c.config.refuse(key, "cannot be set, as it follows from the resource's name and namespace")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.LogConfiguration)) {
		if _, known := dialects.LogFiles()[name]; !known {
			c.f.Refuse(c.field("logConfiguration")+dialects.Step(name), "is not a file that Flink reads, which are %s and %s", dialects.Log4jFile, dialects.LogbackFile)
		}
	}
}

// applicationMode reports application mode.
func (c *cluster) applicationMode() bool { return c.job != nil && !c.overREST }

func (c *cluster) jobManagers() int32 { return *cmp.Or(c.JobManager.Replicas, new(int32(1))) }

// taskManagers counts those that Sluice has to start.
func (c *cluster) taskManagers() int32 {
	switch {
	case c.Mode == Native:
		return 0
	case c.TaskManager.Replicas != nil:
		return *c.TaskManager.Replicas
	case c.job == nil:
		return 1
	default:
		return (c.slotsNeeded()-1)/c.slots + 1
	}
}
