package sim

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/flinkapplication"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/testing/ledger"
)

const (
	checkpointFolderKey = "execution.checkpointing.dir"
	savepointFolderKey  = "execution.checkpointing.savepoint-dir"
	schedulerKey        = "jobmanager.scheduler"
	intervalKey         = "execution.checkpointing.interval"
	retentionKey        = "execution.checkpointing.externalized-checkpoint-retention"
	claimKey            = "execution.state-recovery.claim-mode"
	archiveKey          = "jobmanager.archive.fs.dir"
	backendKey          = "state.backend.type"
	onRecreateKey       = "sluice.on-recreate"

	recreateResume, recreateEmpty = "resume", "empty"
	// never is the interval of a job without checkpoints.
	never = "0s"

	savepointFolder, checkpointFolder = "file:/savepoints", "file:/checkpoints"
	otherFolder, podLocalFolder       = "file:/elsewhere", "file:/tmp/checkpoints"
	// poisonFile is always there, and so is the savepoint at pathInCode.
	poisonFile = "/poison"
	pathInCode = "file:/migration/savepoint-000000-000000000000"
)

// longAgo is the time of the files that no job of the run has written.
var longAgo = epoch.AddDate(0, 0, -90)

// flaw is what is special about a version.
type flaw string

const (
	sound       flaw = "a sound version"
	invalid     flaw = "an invalid spec"
	noImage     flaw = "a missing image"
	noClass     flaw = "a missing class"
	poisoned    flaw = "a version that fails at once"
	renamed     flaw = "a version that the state does not fit"
	slowMain    flaw = "a slow main()"
	endlessMain flaw = "a main() that outlasts every timeout"
	finite      flaw = "a job that finishes"
	batch       flaw = "a batch job"
	brittle     flaw = "a version that adds an operator, and fails after its first checkpoint"
	ownPath     flaw = "a main() that sets its own restore path"
	// Only stories have this one.
	heapBackend flaw = "a main() that chooses another state backend"
)

var flaws = []flaw{invalid, noImage, noClass, poisoned, poisoned, renamed, slowMain, endlessMain, finite, batch, brittle, brittle, ownPath}

// manifest is what the user has asked for, in the terms that the checks need.
type manifest struct {
	flinkapplication.Policy
	apacheOptions
	clusterOptions
	// version is passed to the job, so that the record shows which one ran.
	version  int
	revision string
	applied  time.Time
	// written is the resourceVersion that it was applied as.
	written int
	// named tells apart the times that the user set SavepointPath. A revert brings an old value back.
	named       int64
	onRecreate  string
	flaw        flaw
	operator    string
	records     int
	parallelism int32
	suspend     bool
	// overlap asks for such rollouts, of a kind that has them only by a key.
	overlap  bool
	settings flinkconf.Settings
}

// refused reports a manifest that Sluice must not act on.
func (m manifest) refused() bool {
	return m.flaw == invalid || m.settings[claimKey] != "" && m.settings[retentionKey] != ""
}

func (m manifest) encode() json.RawMessage {
	if m.kind == clusterKind {
		return m.encodeCluster()
	}
	if m.kind != lyftKind {
		return m.encodeApache()
	}
	spec := flinkapplication.Spec{Policy: m.Policy, Parallelism: m.parallelism, FlinkVersion: "1.20"}
	spec.Image, spec.JarName, spec.EntryClass, spec.ProgramArgs = "flink:1.20", ledger.Jar, new(m.class()), strings.Join(m.args(), " ")
	spec.TaskManagerConfig.TaskSlots = new(int32(2))
	spec.FlinkConfig = flinkconf.Settings{dialects.SuspendKey: strconv.FormatBool(m.suspend)}
	maps.Copy(spec.FlinkConfig, m.settings)
	if m.flaw == invalid {
		spec.FlinkConfig["sluice.no-such-key"] = "true"
	}
	if m.onRecreate != "" {
		spec.FlinkConfig[onRecreateKey] = m.onRecreate
	}
	if m.flaw == noImage {
		spec.Image = missingImage
	}
	return encode(spec)
}

func (m manifest) class() string {
	if m.flaw == noClass {
		return "Missing"
	}
	return ledger.Class
}

func (m manifest) args() []string {
	return append([]string{"--note", strconv.Itoa(m.version), "--uid", m.operator, "--fail-if", flakyFile}, map[flaw][]string{
		poisoned:    {"--fail-if", poisonFile},
		brittle:     {"--added", "true", "--brittle", "true"},
		ownPath:     {"--restore-from", pathInCode},
		heapBackend: {"--heap", "true"},
		slowMain:    {"--main-millis", "7000"},
		endlessMain: {"--main-millis", "50000"},
		finite:      {"--records", strconv.Itoa(m.records)},
		batch:       {"--records", strconv.Itoa(m.records), "--batch", "true"},
	}[m.flaw]...)
}

func (m manifest) String() string {
	policy, _ := json.Marshal(m.Policy)
	text := fmt.Sprintf("version %d (%s) × %d is revision %s %s", m.version, m.flaw, m.parallelism, m.revision, policy)
	if m.kind == clusterKind {
		text += fmt.Sprintf(" %+v", m.clusterOptions)
	} else if m.kind != lyftKind {
		text += fmt.Sprintf(" %+v", m.apacheOptions)
	}
	if m.onRecreate != "" {
		text += ", on-recreate: " + m.onRecreate
	}
	if m.overlap {
		text += ", overlapping"
	}
	if m.suspend {
		text += ", suspended"
	}
	return text
}

// firstManifest chooses what stays the same for most of a run.
func firstManifest(w *world, kind string) manifest {
	m := manifest{flaw: sound, operator: "count", parallelism: 1 + w.random.Int32N(3), settings: flinkconf.Settings{
		savepointFolderKey: savepointFolder, checkpointFolderKey: checkpointFolder,
		intervalKey:         pick(w, []string{"1s", "1s", "2s", "2s", "5s", "5s", "20s", "20s", "1h"}),
		"heartbeat.timeout": "20s",
	}}
	m.DeploymentMode = pick(w, []string{"Dual", "Dual", "Dual", "Single", "BlueGreen"})
	m.ScaleMode = pick(w, []string{"InPlace", "InPlace", "NewCluster", ""})
	m.DeleteMode = pick(w, []string{"Savepoint", "Savepoint", "ForceCancel", "None"})
	m.SavepointDisabled, m.FallbackWithoutState, m.AllowNonRestoredState = w.chance(0.1), w.chance(0.12), w.chance(0.2)
	if w.chance(0.3) {
		m.MaxCheckpointRestoreAgeSeconds = new(pick(w, []int32{4, 3600}))
	}
	m.chooseSettings(w, []option{
		{0.3, "high-availability.type", "kubernetes"},
		{0.25, "restart-strategy.type", "none"},
		{0.35, schedulerKey, "adaptive"},
		{0.45, dialects.PreflightKey, "restore"},
		// Without a preflight, bad versions get as far as the rollback.
		{0.35, dialects.PreflightKey, "none"},
		{0.07, intervalKey, never},
		{0.05, retentionKey, "DELETE_ON_CANCELLATION"},
		{0.05, checkpointFolderKey, podLocalFolder},
		{0.1, claimKey, "CLAIM"},
		{0.4, archiveKey, "file:/archive"},
		{0.5, backendKey, "rocksdb"},
		{0.6, flinkconf.StatisticsCacheKey, "3s"},
	})
	if m.settings[backendKey] != "" {
		m.settings[flinkconf.TimerServiceKey] = "ROCKSDB"
	}
	if w.chance(0.1) {
		delete(m.settings, intervalKey)
	}
	if w.chance(0.15) {
		m.onRecreate = pick(w, []string{recreateResume, recreateResume, recreateEmpty})
	}
	if m.kind = kind; kind == clusterKind {
		m.chooseClusterOptions(w)
	} else if kind != lyftKind {
		m.chooseApacheOptions(w, kind)
	}
	m.overlap = m.mayOverlap() && w.chance(0.3)
	return m
}

func (m manifest) mayOverlap() bool {
	return m.kind == deploymentKind || m.kind == clusterKind && m.mode != ""
}

type option struct {
	probability float64
	key, value  string
}

func (m *manifest) chooseSettings(w *world, options []option) {
	for _, option := range options {
		if w.chance(option.probability) {
			m.settings[option.key] = option.value
		}
	}
}
