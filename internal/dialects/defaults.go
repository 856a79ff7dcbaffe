package dialects

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

const (
	// IntervalKey turns periodic checkpoints on.
	IntervalKey = "execution.checkpointing.interval"
	// DefaultInterval is that of a job whose manifest names a folder for checkpoints, and no interval.
	DefaultInterval = "1 min"

	archiveKey           = "jobmanager.archive.fs.dir"
	retentionKey         = "execution.checkpointing.externalized-checkpoint-retention"
	retainOnCancellation = "RETAIN_ON_CANCELLATION"
)

// DefaultSettings returns the defaults that Sluice's guarantees rest on, for a manifest with the given settings.
func DefaultSettings(s flinkconf.Settings, applicationMode bool) flinkconf.Settings {
	all := flinkconf.Settings{
		// The newest checkpoint has to outlive a job that is fenced.
		retentionKey: retainOnCancellation,
		// A job that Flink has forgotten cannot be told from one that was lost. This is 200 days; Flink does not start with over 248.
		"jobstore.expiration-time": "17280000",
		// A TaskManager that is up before its JobManager would otherwise idle for 10 s.
		"cluster.registration.error-delay": "500",
		// A job would otherwise wait 50 ms for slots that are free.
		"slotmanager.requirement-check.delay": "5",
	}
	if s.HighAvailability() {
		// Without its result, an ended job would be run again by a submission that comes late.
		all["job-result-store.delete-on-commit"] = "false"
	}
	if applicationMode {
		// An error in main() then shows as a failed job, not as a JobManager that crashes.
		all["execution.submit-failed-job-on-application-error"] = "true"
	}
	return all
}

// AddLateDefaults adds the defaults that depend on all other settings. It is for the settings that
// Flink gets: among the defaults that a revision leaves out, these would change revisions.
func AddLateDefaults(s flinkconf.Settings, c model.Cluster, v flinkconf.Version, hasJob bool) {
	addAutoscaled(s, c.Autoscaled, v)
	if hasJob && LacksInterval(s) {
		s[IntervalKey] = DefaultInterval
	}
	if mode := ClaimMode(s); hasJob && mode != flinkconf.ClaimMode.In(s) {
		setClaimMode(s, mode)
	}
	// Flink deletes the checkpoints of a job that finishes, so only the job archive tells
	// it from one that was lost. Flink ignores an archive folder without a scheme.
	folder := cmp.Or(s.CheckpointStorage(), flinkconf.SavepointFolder.In(s))
	if c.Archives && s.First(archiveKey) == "" && folder != "" && !strings.HasPrefix(folder, "/") {
		s[archiveKey] = strings.TrimSuffix(folder, "/") + "/completed-jobs"
	}
	// Sluice otherwise has to wait for the cache before it can trust the last checkpoint of a cancelled job.
	if s.First(flinkconf.StatisticsCacheKey) == "" {
		s[flinkconf.StatisticsCacheKey] = "0ms"
	}
	shortenSchedulerDelays(s)
	s.UnfoldBlocks()
}

// LacksInterval reports a stream that has a folder for checkpoints, and would take none.
func LacksInterval(s flinkconf.Settings) bool {
	return s.CheckpointStorage() != "" && s.First(IntervalKey) == "" && !strings.EqualFold(s.First("execution.runtime-mode"), "BATCH")
}

// variableReference is how the kubelet, a shell or envsubst is asked for a variable.
var variableReference = regexp.MustCompile(`\$[({A-Za-z_]`)

// MayArchive reports whether no credential can reach the job archive, into which Flink copies the JobManager's settings and arguments.
// A variable from a Secret gets into those only if it holds the settings, or if something refers to a variable.
func MayArchive(r *kube.Resource, secrets []string, env []corev1.EnvVar, envFrom []corev1.EnvFromSource) bool {
	refers := variableReference.Match(r.Spec) || slices.ContainsFunc(slices.Collect(maps.Values(r.Defaults)), variableReference.MatchString)
	return len(secrets) == 0 &&
		!slices.ContainsFunc(env, func(v corev1.EnvVar) bool {
			return v.ValueFrom != nil && v.ValueFrom.SecretKeyRef != nil && (refers || v.Name == "FLINK_PROPERTIES")
		}) &&
		!slices.ContainsFunc(envFrom, func(from corev1.EnvFromSource) bool { return from.SecretRef != nil && refers })
}
