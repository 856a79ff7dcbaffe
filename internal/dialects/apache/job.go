package apache

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

const (
	jobNameKey = "pipeline.name"
)

// job is the job of a deployment or of a session job, with what Flink's keys add to it.
type job struct {
	JobSpec
	// root is the field that holds the job.
	root     string
	vertices model.Vertices
	recreate model.RecreatePolicy
	bakeTime time.Duration
}

// decodeInvalidJob returns what can be read of a job that did not decode, or nil if the spec has none.
func decodeInvalidJob(spec json.RawMessage) *JobSpec {
	raw, present := members(spec)["job"]
	if !present {
		return nil
	}
	var f dialects.Findings
	j := dialects.Decode[JobSpec](&f, "job", raw)
	// Only a job that is known to be stateless may lose its state.
	if slices.ContainsFunc(f.Problems, func(p model.Problem) bool { return p.Field == "job" || p.Field == "job.upgradeMode" }) {
		j.UpgradeMode = Savepoint
	}
	return &j
}

// readJob takes from the configuration the keys that Sluice acts on in Flink's place.
func readJob(root string, spec JobSpec, c *config) *job {
	j := &job{JobSpec: spec, root: root, vertices: takeVertices(c), recreate: c.directives.Recreate, bakeTime: c.directives.BakeTime}
	from := c.take(fieldValue{j.field("initialSavepointPath"), strings.TrimSpace(j.InitialSavepointPath)}, flinkconf.RestorePath.Key, flinkconf.RestorePath.OldKey)
	j.InitialSavepointPath = from.text
	dialects.CheckStatePath(c.f, from.field, from.text)

	unclaimed := fieldValue{field: j.field("allowNonRestoredState")}
	if j.AllowNonRestoredState != nil {
		unclaimed.text = strconv.FormatBool(*j.AllowNonRestoredState)
	}
	if unclaimed = c.take(unclaimed, flinkconf.IgnoreUnclaimed.Key, flinkconf.IgnoreUnclaimed.OldKey); unclaimed.text != "" {
		j.AllowNonRestoredState = new(false)
		if err := dialects.Boolean(j.AllowNonRestoredState)(unclaimed.text); err != nil {
			c.f.Refuse(unclaimed.field, "%v", err)
		}
	}
	j.validate(c.f)
	return j
}

func (j *job) field(name string) string { return j.root + ".job." + name }

func takeVertices(c *config) model.Vertices {
	parallelism := map[string]int32{}
	for id, text := range c.mapping(flinkconf.VertexOverridesKey) {
		number, err := strconv.ParseInt(text, 10, 32)
		if err != nil || number < 1 || number > flinkconf.MaxParallelism || !dialects.VertexID.MatchString(id) {
			c.refuse(flinkconf.VertexOverridesKey, "must map vertex ids of 32 hexadecimal digits to numbers from 1 to %d", flinkconf.MaxParallelism)
			continue
		}
		parallelism[id] = int32(number)
	}
	c.flink.DeleteMap(flinkconf.VertexOverridesKey)
	return model.VerticesOf(parallelism)
}

func (j *job) validate(f *dialects.Findings) {
	dialects.OneOf(f, j.field("state"), j.State, Running, Suspended)
	dialects.OneOf(f, j.field("upgradeMode"), j.UpgradeMode, Stateless, Savepoint, LastState)
	if strings.HasPrefix(j.EntryClass, "-") || strings.ContainsFunc(j.EntryClass, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		f.Refuse(j.field("entryClass"), "is not the name of a class")
	}
	dialects.CheckArgs(f, j.field("args"), j.Args)
}

// validateSnapshots checks that the job's snapshots can be taken, given all the settings and the Flink that it runs with.
func (j *job) validateSnapshots(c *config, p *policy, settings flinkconf.Settings, flink flinkconf.Version) {
	mode := j.field("upgradeMode")
	if (j.UpgradeMode == Savepoint || j.UpgradeMode == LastState) && flinkconf.CheckpointFolder.In(settings) == "" {
		c.f.Refuse(mode, "%s needs a folder for checkpoints: set %s in %s", j.UpgradeMode, flinkconf.CheckpointFolder.KeyFor(flink), c.field)
	}

	need := func(field string, asked bool) {
		if asked && flinkconf.SavepointFolder.In(settings) == "" {
			c.f.Refuse(field, "needs a folder for savepoints: set %s in %s", flinkconf.SavepointFolder.KeyFor(flink), c.field)
		}
	}
	if p.nativeFormat {
		dialects.CheckNativeFormat(c.f, c.field, settings)
	}
	need(mode, j.UpgradeMode == Savepoint)
	need(j.field("savepointTriggerNonce"), j.SavepointTriggerNonce != nil)
	need(c.path(operatorPrefix+periodicSavepointKey), scheduled(p.savepoints))
	need(c.path(operatorPrefix+maxCheckpointAgeKey), p.maxCheckpointAge > 0)

	if j.vertices != "" && flink >= flinkconf.Flink2_0 && !settings.Adaptive(flink) {
		c.warn(flinkconf.VertexOverridesKey, "is ignored by Flink 2 when a job starts (FLINK-38770); with jobmanager.scheduler: adaptive, Sluice applies it afterwards")
	}

	const tooOld = "is ignored, as Flink takes checkpoints on request from 1.17 on"
	if flink.Before(flinkconf.Flink1_17) && j.CheckpointTriggerNonce != nil {
		c.f.Warn(j.field("checkpointTriggerNonce"), tooOld)
	}
	if flink.Before(flinkconf.Flink1_17) && scheduled(p.checkpoints) {
		c.warn(operatorPrefix+periodicCheckpointKey, tooOld)
	}
}

func scheduled(s model.Schedule) bool { return s.Every > 0 || s.Cron != "" }

// defaults returns the settings that a job has unless its manifest says otherwise.
func (j *job) defaults(name string) flinkconf.Settings {
	defaults := flinkconf.Settings{jobNameKey: name}
	if j.UpgradeMode == LastState {
		defaults[dialects.IntervalKey] = "5 min"
	}
	return defaults
}

// program is the part of a job that goes into its revision.
type program struct {
	Jar        string   `json:"jar,omitempty"`
	EntryClass string   `json:"entryClass,omitempty"`
	Args       []string `json:"args,omitempty"`
}

func (j *job) program() *program { return &program{j.JarURI, j.EntryClass, j.Args} }

// checkUpgradeMode warns now of the stall that the job's first upgrade would meet.
func (j *job) checkUpgradeMode(f *dialects.Findings, settings flinkconf.Settings) {
	if j.UpgradeMode == "" && settings.NamesStorage() {
		f.Warn(j.field("upgradeMode"), "is not set, so an upgrade waits until it says what becomes of the job's state: savepoint, last-state or stateless")
	}
}
