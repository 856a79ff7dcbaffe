package apache

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

const operatorPrefix = "kubernetes.operator."

// operatorKey is a key that a resource may set, without [operatorPrefix].
type operatorKey struct {
	name, fallback, meaning string
	set                     dialects.Setter
}

// policy is what the operator's keys in a flinkConfiguration say.
type policy struct {
	savepoints, checkpoints                                   model.Schedule
	maxCount                                                  int32
	maxAge                                                    time.Duration
	cleanUp, disposeOnDelete, snapshotResources               bool
	nativeFormat, incremental                                 bool
	rollback, fallBack, ignorePendingSavepoint, scaleInPlace  bool
	readiness, maxCheckpointAge, shutdownTTL                  time.Duration
	restartFailed, recoverJobManager                          bool
	savepointOnDeletion, drain                                bool
	healthCheck, checkProgress                                bool
	maxRestarts                                               int32
	restartWindow, checkpointWindow                           time.Duration
	session                                                   model.SessionPolicy
	startupProbe, mergeByName                                 bool
	readinessIsExplicit, fallBackIsExplicit, formatIsExplicit bool
	headers                                                   map[string]string
}

// The keys that messages name.
const (
	periodicSavepointKey    = "periodic.savepoint.interval"
	periodicCheckpointKey   = "periodic.checkpoint.interval"
	readinessKey            = "deployment.readiness.timeout"
	formatKey               = "savepoint.format.type"
	fallbackKey             = "job.upgrade.last-state-fallback.enabled"
	maxCheckpointAgeKey     = "job.upgrade.last-state.max.allowed.checkpoint.age"
	savepointOnDeletionKey  = "job.savepoint-on-deletion"
	recoveryKey             = "jm-deployment-recovery.enabled"
	healthCheckKey          = "cluster.health-check.enabled"
	blockOnSessionJobsKey   = "session.deletion.block-on-session-jobs"
	blockOnUnmanagedJobsKey = "session.deletion.block-on-unmanaged-jobs"
	headersKey              = "user.artifacts.http.header"
)

// keys is also the table in docs/flinkdeployment.md.
func (p *policy) keys() []operatorKey {
	return []operatorKey{
		{periodicSavepointKey, "", "Takes savepoints on a schedule, which is a duration or a Quartz cron expression in UTC", schedule(&p.savepoints)},
		{periodicCheckpointKey, "", "Triggers checkpoints on such a schedule. This needs Flink 1.17 or later", schedule(&p.checkpoints)},
		{"savepoint.history.max.count", "10", "How many savepoints, and how many checkpoints, Sluice keeps", dialects.Count(&p.maxCount)},
		{"savepoint.history.max.age", "24 h", "How long Sluice keeps them. It always keeps the newest snapshot, and the last savepoint that was requested with `sluice/savepoint`", dialects.Limit(&p.maxAge)},
		{"savepoint.cleanup.enabled", "true", "Deletes the snapshots that exceed the maximum count or age", dialects.Boolean(&p.cleanUp)},
		{"savepoint.dispose-on-delete", "false", "Sets `disposeOnDelete` in the FlinkStateSnapshots that Sluice creates", dialects.Boolean(&p.disposeOnDelete)},
		{formatKey, "CANONICAL", "The format of savepoints: `CANONICAL` or `NATIVE`. With ForSt it is always `NATIVE`. Unless you set this key, the savepoint of an upgrade [may be native](upgrades.md#the-hand-over)", dialects.Either(&p.nativeFormat, canonicalFormat, nativeFormat)},
		{"checkpoint.type", "FULL", "The type of triggered checkpoints: `FULL` or `INCREMENTAL`", dialects.Either(&p.incremental, fullCheckpoint, incrementalCheckpoint)},
		{"savepoint.trigger.grace-period", "1 min", "How long Flink may leave a request for a savepoint unacknowledged", dialects.Limit(&p.savepoints.Grace)},
		{"checkpoint.trigger.grace-period", "1 min", "How long Flink may leave a request for a checkpoint unacknowledged", dialects.Limit(&p.checkpoints.Grace)},
		{"snapshot.resource.enabled", "true", "Records snapshots as FlinkStateSnapshots, instead of listing them in the status", dialects.Boolean(&p.snapshotResources)},

		{"deployment.rollback.enabled", "false", "Returns to the last stable spec when a new one fails", dialects.Boolean(&p.rollback)},
		{readinessKey, "5 min", "How long a new spec has to get its tasks running before it is rolled back", dialects.Limit(&p.readiness)},
		{fallbackKey, "true", "In `savepoint` mode, upgrades an unhealthy job from its last checkpoint instead of a savepoint. If you set `true` explicitly, a healthy job whose savepoint fails is upgraded from a new checkpoint too", dialects.Boolean(&p.fallBack)},
		{maxCheckpointAgeKey, "", "In `last-state` mode, takes a savepoint if the last checkpoint is older than this", dialects.Limit(&p.maxCheckpointAge)},
		{"job.upgrade.last-state.job-cancel.enabled", "false", "Has no effect, because a `last-state` upgrade always cancels the job", dialects.Boolean(new(bool))},
		{"job.upgrade.ignore-pending-savepoint", "false", "Begins an upgrade while a savepoint is in progress", dialects.Boolean(&p.ignorePendingSavepoint)},
		{"job.upgrade.inplace-scaling.enabled", "true", "Rescales the job without a redeploy, if Flink's scheduler supports that", dialects.Boolean(&p.scaleInPlace)},

		{"job.restart.failed", "false", "Starts a failed job again. If the job ran for less than a minute, Sluice waits longer before each new try", dialects.Boolean(&p.restartFailed)},
		{recoveryKey, "true", "Restores a JobManager's Deployment that was deleted", dialects.Boolean(&p.recoverJobManager)},
		{healthCheckKey, "false", "Replaces a job that is unhealthy, as the next four keys define it", dialects.Boolean(&p.healthCheck)},
		{"cluster.health-check.restarts.threshold", "64", "A job is unhealthy if it restarts more often than this within the window", dialects.Count(&p.maxRestarts)},
		{"cluster.health-check.restarts.window", "2 min", "The window in which restarts are counted", dialects.Limit(&p.restartWindow)},
		{"cluster.health-check.checkpoint-progress.enabled", "true", "A job is also unhealthy if it completes no checkpoint within the checkpoint window", dialects.Boolean(&p.checkProgress)},
		{"cluster.health-check.checkpoint-progress.window", "", "The window in which a checkpoint has to complete. If a checkpoint interval is set, the default is (tolerable failures + 2) × the longer of the interval and the checkpoint timeout", dialects.Limit(&p.checkpointWindow)},

		{savepointOnDeletionKey, "false", "Stops the job with a savepoint when its resource is deleted", dialects.Boolean(&p.savepointOnDeletion)},
		{"job.drain-on-savepoint-deletion", "false", "Drains the job at that final savepoint, which fires its timers and closes its windows", dialects.Boolean(&p.drain)},
		{"jm-deployment.shutdown-ttl", "1 d", "How long a cluster is kept after its job has finished or failed", dialects.Limit(&p.shutdownTTL)},
		{blockOnSessionJobsKey, "true", "Delays the deletion of a session cluster until its FlinkSessionJobs are deleted", dialects.Boolean(&p.session.AwaitSessionJobs)},
		{blockOnUnmanagedJobsKey, "true", "Delays the deletion and the upgrade of a session cluster until its unmanaged jobs, which have no FlinkSessionJob, have ended", dialects.Boolean(&p.session.AwaitUnmanagedJobs)},

		{"jm-deployment.startup.probe.enabled", "true", "Gives the JobManager a startup probe, unless its template has one", dialects.Boolean(&p.startupProbe)},
		{"pod-template.merge-arrays-by-name", "false", "Merges the lists in pod templates by name instead of by position", dialects.Boolean(&p.mergeByName)},
		{headersKey, "", "Headers for the download of a session job's jar, as `name:value,name:value`", headers(&p.headers)},
	}
}

// blueGreenPolicy is what the configuration of a blue/green deployment says.
type blueGreenPolicy struct{ grace, overlap, poll time.Duration }

func (p *blueGreenPolicy) keys() []operatorKey {
	return []operatorKey{
		{"bluegreen.abort.grace-period", "10 min", "How long the new child has to become ready. Sluice adds any `sluice.bake-time` to it", dialects.Limit(&p.grace)},
		{"bluegreen.deployment-deletion.delay", "0", "How long both children keep running after the new child is ready", dialects.Duration(&p.overlap)},
		{"bluegreen.reconciliation.reschedule-interval", "15 s", "How often Sluice checks the blue/green deployment, if that is more often than its own poll interval", dialects.Limit(&p.poll)},
	}
}

var (
	defaultPolicy          = withFallbacks((*policy).keys)
	defaultBlueGreenPolicy = withFallbacks((*blueGreenPolicy).keys)
)

func withFallbacks[P any](keys func(*P) []operatorKey) P {
	var p P
	for _, key := range keys(&p) {
		if key.fallback != "" && key.set(key.fallback) != nil {
			panic("the default of " + key.name + " cannot be read")
		}
	}
	return p
}

// under returns the policy with a configuration's keys laid over it.
func (p policy) under(c *config) policy {
	settings := maps.Clone(c.operator)
	if nested := settings.Below(operatorPrefix + headersKey); len(nested) > 0 {
		settings.DeleteMap(operatorPrefix + headersKey)
		settings[operatorPrefix+headersKey] = string(dialects.Encode(nested))
	}
	applyKeys(c.f, c.field, settings, p.keys())
	p.readinessIsExplicit = p.readinessIsExplicit || settings.First(operatorPrefix+readinessKey) != ""
	p.formatIsExplicit = p.formatIsExplicit || settings.First(operatorPrefix+formatKey) != ""
	p.fallBackIsExplicit = p.fallBackIsExplicit || settings.First(operatorPrefix+fallbackKey) != "" && !c.f.IsDefault(c.path(operatorPrefix+fallbackKey))
	return p
}

func applyKeys(f *dialects.Findings, field string, settings flinkconf.Settings, known []operatorKey) {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		name, prefixed := strings.CutPrefix(key, operatorPrefix)
		i := slices.IndexFunc(known, func(k operatorKey) bool { return k.name == name })
		if !prefixed || i < 0 {
			f.Warn(field+dialects.Step(key), "is ignored: it is unknown, or a setting of the whole operator")
		} else if err := known[i].set(settings.First(key)); err != nil {
			f.Refuse(field+dialects.Step(key), "%v", err)
		}
	}
}
