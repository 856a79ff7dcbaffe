package flinkcluster

import (
	"encoding/json"

	"github.com/sluice-operator/sluice/internal/artifact"
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// cluster is a spec once it is checked, has its defaults, and says each thing in one way.
type cluster struct {
	Spec
	owner *kube.Resource
	f     *dialects.Findings
	jars  artifact.Policy

	// google is set for a manifest that has Google's defaults and rules, and not Spotify's.
	google bool
	// explicitMaxAge is set if maxStateAgeToRestoreSeconds is the manifest's own. Google's default is nobody's consent to older state.
	explicitMaxAge bool
	version        flinkconf.Version
	// flink holds the manifest's own settings that reach Flink.
	flink          flinkconf.Settings
	directives     dialects.Directives
	slots          int32
	autoscalerKeys flinkconf.Settings
	// script is nil unless Sluice's runner takes the place of the job's jar.
	script *dialects.Script
	// withoutLauncher is set by [cluster.onSessionCluster].
	withoutLauncher bool
	// instance is the cluster that children are named after. See [cluster.forInstance].
	instance model.Cluster
}

func (d Dialect) read(r *kube.Resource) *cluster {
	f := &dialects.Findings{}
	return dialects.ReadWithDefaultRollout(f, propertiesField, func() *cluster { return (&cluster{f: f, owner: r, jars: d.Jars}).read() })
}

func (c *cluster) read() *cluster {
	f, r := c.f, c.owner
	c.Spec = dialects.Decode[Spec](f, "spec", r.Spec)
	c.readUndecodedFields()
	c.readVersion()
	defaults := dialects.DefaultsOf(r, c.version).Without(func(key string) bool { return dialects.IsApacheKey(key) || c.Job == nil && dialects.IsRolloutKey(key) })
	c.FlinkProperties = defaults.Under(f, propertiesField, c.FlinkProperties)
	c.flink, c.directives = dialects.SplitSettings(f, propertiesField, c.FlinkProperties, dialects.RollbackKey, dialects.AllowEmptyKey, dialects.AwaitJobsKey)
	c.autoscalerKeys = dialects.TakeAutoscalerKeys(c.flink)
	c.dropIgnoredFields()
	c.applyDefaults()
	c.readScript()
	c.validate()
	c.validateRollout()
	c.readSettings()
	dialects.CheckOptions(f, propertiesField, c.flink, c.version)
	if c.Job != nil {
		dialects.CheckMaxParallelism(f, propertiesField, c.flink, *c.Job.Parallelism)
	}
	dialects.CheckCluster(f, dialects.ClusterFields{
		Settings: propertiesField, Version: "spec.flinkVersion", JobManagerMemory: "spec.jobManager.resources", TaskManagerMemory: "spec.taskManager.resources",
	}, c.version, func(instance model.Cluster) model.Layout { return c.forInstance(instance).layout() })
	return c
}

// forInstance returns a copy that names the children of one cluster, and has the job as that cluster starts it.
func (c cluster) forInstance(instance model.Cluster) *cluster {
	if c.instance = instance; c.script != nil {
		c.Job = c.Job.withRunner(c.script)
	}
	return &c
}

// readUndecodedFields settles whose defaults apply and whether there is a job, even if the fields that decide them did not decode.
func (c *cluster) readUndecodedFields() {
	c.google = c.FlinkVersion == ""
	if len(c.f.Problems) == 0 {
		return
	}
	var raw struct {
		FlinkVersion *json.RawMessage `json:"flinkVersion"`
		Job          *json.RawMessage `json:"job"`
	}
	_ = json.Unmarshal(c.owner.Spec, &raw) // What is no object has neither.
	if c.google = raw.FlinkVersion == nil; c.Job == nil && raw.Job != nil {
		c.Job = new(dialects.Decode[JobSpec](&dialects.Findings{}, "job", *raw.Job))
	}
}

func (c *cluster) applicationMode() bool {
	return c.Job != nil && c.Job.Mode == Application && !c.overREST()
}

func (c *cluster) hasSubmitter() bool { return c.Job != nil && !c.applicationMode() && !c.overlaps() }

// role is JobManager or TaskManagers. Its name is also that of their container, and the first word of their settings.
type role struct {
	*RoleSpec
	name, field string
	ports       []NamedPort
}

const (
	jobManagerName  = "jobmanager"
	taskManagerName = "taskmanager"
)

// The names of ports, which users' probes and monitors refer to. They are also those of the spec's fields.
const (
	rpcPort   = "rpc"
	blobPort  = "blob"
	queryPort = "query"
	uiPort    = "ui"
	dataPort  = "data"
)

func (c *cluster) jobManager() role {
	p := c.JobManager.Ports
	return role{&c.JobManager.RoleSpec, jobManagerName, "spec.jobManager", []NamedPort{
		named(rpcPort, p.RPC, 6123), named(blobPort, p.Blob, 6124), named(queryPort, p.Query, 6125), named(uiPort, p.UI, 8081),
	}}
}

func (c *cluster) taskManager() role {
	p := c.TaskManager.Ports
	return role{&c.TaskManager.RoleSpec, taskManagerName, "spec.taskManager", []NamedPort{
		named(dataPort, p.Data, 6121), named(rpcPort, p.RPC, 6122), named(queryPort, p.Query, 6125),
	}}
}

func (c *cluster) roles() []role { return []role{c.jobManager(), c.taskManager()} }

func named(name string, given *Port, fallback Port) NamedPort {
	if given != nil {
		fallback = *given
	}
	return NamedPort{Name: name, ContainerPort: fallback}
}

func (r role) port(name string) int32 {
	for _, port := range r.ports {
		if port.Name == name {
			return int32(port.ContainerPort)
		}
	}
	return 0
}
