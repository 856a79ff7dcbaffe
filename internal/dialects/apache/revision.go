package apache

import (
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// revisionInput is all that takes a new job or cluster to change. A change to its JSON form would restart every job.
type revisionInput struct {
	Program  *program           `json:"program,omitempty"`
	Settings flinkconf.Settings `json:"settings,omitempty"`
	Size     size               `json:"size,omitzero"`

	// SessionCluster is set for a session job, and the remaining fields for a cluster.
	SessionCluster string            `json:"host,omitempty"`
	Flink          string            `json:"flink,omitempty"`
	Mode           Mode              `json:"mode,omitempty"`
	Overlap        bool              `json:"overlap,omitempty"`
	LogFiles       map[string]string `json:"logFiles,omitempty"`
	JobManagers    int32             `json:"jobManagers,omitempty"`
	StartupProbe   bool              `json:"startupProbe,omitempty"`
	JobManager     *podRevisionInput `json:"jobManager,omitempty"`
	TaskManager    *podRevisionInput `json:"taskManager,omitempty"`
}

// size is the part of a revisionInput that some clusters can change in place.
type size struct {
	Parallelism  int32          `json:"parallelism,omitempty"`
	TaskManagers int32          `json:"taskManagers,omitempty"`
	Vertices     model.Vertices `json:"vertices,omitempty"`
}

type podRevisionInput struct {
	Template  *corev1.PodTemplateSpec `json:"template"`
	Resources processResources        `json:"share"`
}

// digests returns the revision, and the same digest without what the given kind of scaling changes.
func (b revisionInput) digests(scaling model.Scaling) (revision, inPlaceHash string) {
	whole := b.Size
	switch scaling {
	case model.ScaleReactively:
		b.Size.Parallelism, b.Size.TaskManagers = 0, 0
	case model.ScaleAdaptively:
		b.Size.Vertices = ""
	}
	inPlaceHash, _ = dialects.Fingerprint(b) // A revisionInput always encodes.
	return model.Digest(dialects.RevisionDigits, inPlaceHash, string(dialects.Encode(whole))), inPlaceHash
}

// templateHash returns the digest without any size.
func (b revisionInput) templateHash() string {
	b.Size = size{}
	templateHash, _ := dialects.Fingerprint(b) // A revisionInput always encodes.
	return templateHash
}

// nonDefaultSettings returns the settings that make a difference to a revision.
func nonDefaultSettings(settings, defaults flinkconf.Settings) flinkconf.Settings {
	own := maps.Clone(settings)
	maps.DeleteFunc(own, func(key, value string) bool {
		fallback, defaulted := defaults[key]
		return key == flinkconf.ParallelismKey || defaulted && value == fallback
	})
	return own
}

func (c *cluster) revisionInput() revisionInput {
	b := revisionInput{
		Settings: nonDefaultSettings(c.config.flink, c.defaultSettings()),
		Size:     size{TaskManagers: c.taskManagers()},
		Flink:    c.FlinkVersion, Mode: c.Mode, Overlap: c.overlaps, LogFiles: c.LogConfiguration,
		JobManagers: c.jobManagers(), StartupProbe: c.addsStartupProbe(),
		JobManager:  &podRevisionInput{&c.jobManager.template, c.jobManager.resources},
		TaskManager: &podRevisionInput{&c.taskManager.template, c.taskManager.resources},
	}
	if c.job != nil {
		b.Program, b.Size.Parallelism, b.Size.Vertices = c.job.program(), c.job.Parallelism, c.job.vertices
	}
	return b
}

// scaling says what the InPlaceHash leaves out. Revisions depend on that, so it cannot follow what Sluice learns to scale.
func (c *cluster) scaling() model.Scaling {
	switch {
	case c.Mode == Standalone && (c.job == nil || c.config.flink.Reactive()):
		return model.ScaleReactively
	case c.job != nil && c.Mode != Standalone && c.version >= flinkconf.Flink1_18 &&
		strings.EqualFold(c.config.flink.First(flinkconf.SchedulerKey), "adaptive"):
		return model.ScaleAdaptively
	default:
		return ""
	}
}

// firstFormatRevision returns the name that revision format 1 gave to the manifest. It left out
// the JobManager's entrypoint arguments, counted no TaskManagers for the vertex overrides of a standalone cluster, and had overlap only on a session cluster.
func (c *cluster) firstFormatRevision() string {
	c = c.onSessionCluster()
	input := c.revisionInput()
	delete(input.Settings, entryArgsKey)
	if c.job != nil && c.Mode == Standalone && !c.overlaps && c.TaskManager.Replicas == nil {
		input.Size.TaskManagers = (max(c.job.Parallelism, 1)-1)/c.slots + 1
	}
	revision, _ := input.digests(c.scaling())
	return revision
}
