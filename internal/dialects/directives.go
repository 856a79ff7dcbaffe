package dialects

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

const directivePrefix = "sluice."

// longestBake leaves time to report the outcome of a request, which Sluice follows for a day.
const longestBake = 12 * time.Hour

// The keys that ask something of Sluice. They do not reach Flink. Their comments go into docs/keys.md.
const (
	// PreflightKey sets the check that a new revision must pass before the old job stops: `none`, `pod`, `plan` or `restore`.
	// The default is `restore` for a SQL job. For other jobs it is `plan` where the new cluster starts before the old job stops, and otherwise `pod`.
	PreflightKey = "sluice.preflight"
	// RolloutKey sets how an upgrade changes clusters. `overlap` has the new cluster ready before the old job stops,
	// and `replace` removes the old cluster first. The default depends on the kind.
	RolloutKey = "sluice.rollout"
	// SuspendKey stops the job as an upgrade would, and keeps the job stopped, while the value is `true`.
	SuspendKey = "sluice.suspend"
	// RecreateKey sets how the job starts if a deleted resource of the same name has left state: `resume` or `empty`.
	// By default the resource waits for `sluice restore`.
	RecreateKey = "sluice.on-recreate"
	// BakeTimeKey sets how long a new version has to stay healthy before its deploy has succeeded, such as `10 min`.
	// A version that does not is rolled back, if rollback is on.
	BakeTimeKey = "sluice.bake-time"
	// ConcurrentSinksKey lets both jobs of a blue/green rollout run at once although they have a sink that may use transactions, if the value is `true`.
	// Set it only if the sink is not exactly-once, or if the two jobs use different transactional ids.
	ConcurrentSinksKey = "sluice.concurrent-sinks"

	// SQLKey holds a [script of Flink SQL](sql.md), which the job runs in place of a jar.
	SQLKey = "sluice.sql"
	// SQLConfigMapKey takes that script from a ConfigMap of the resource's namespace, as `NAME/KEY`.
	SQLConfigMapKey = "sluice.sql.config-map"
	// PythonKey holds a [PyFlink script](python.md), which the job runs in place of a jar.
	PythonKey = "sluice.python"
	// PythonConfigMapKey takes that script from a ConfigMap of the resource's namespace, as `NAME/KEY`.
	PythonConfigMapKey = "sluice.python.config-map"
	// JarsKey lists the [connectors and functions](sql.md#connectors-and-functions) of a SQL or Python job, by Maven coordinates or by URL.
	JarsKey = "sluice.jars"
	// MavenRepositoryKey sets the URL of the repository for those coordinates. The default is Maven Central.
	MavenRepositoryKey = "sluice.maven-repository"

	// The remaining keys are for a kind that has no field for the same purpose.

	// RollbackKey returns to the old revision when a new revision fails, if the value is `true`. FlinkCluster only.
	RollbackKey = "sluice.rollback"
	// AllowEmptyKey starts the job without state when no state is available, if the value is `true`.
	// A stateless job needs this key to be updated without savepoints. FlinkCluster only.
	AllowEmptyKey = "sluice.allow-empty"
	// AwaitJobsKey replaces a session cluster without waiting for its jobs to end, if the value is `false`. FlinkCluster only.
	AwaitJobsKey = "sluice.await-jobs"
)

// Directives are what the sluice.* keys ask for.
type Directives struct {
	Preflight       model.PreflightKind
	Rollout         model.Rollout
	Suspend         bool
	Recreate        model.RecreatePolicy
	BakeTime        time.Duration
	ConcurrentSinks bool
	// ScriptKeys are for a [ScriptReader].
	ScriptKeys flinkconf.Settings

	Rollback, AllowEmpty bool
	// AbandonJobs is the opposite of [AwaitJobsKey], which is true by default.
	AbandonJobs bool
}

// PreflightPod returns the check that a pod makes. Without a job, there is no main() to run and no state to restore.
func (d Directives) PreflightPod(hasJob bool) model.PreflightKind {
	if d.Preflight == "" || !hasJob && d.Preflight != model.PreflightNone {
		return model.PreflightPod
	}
	return d.Preflight
}

// SplitSettings checks the settings, which stand at the given field, and separates Flink's from Sluice's.
// Every kind takes [PreflightKey], [RolloutKey], [RecreateKey], [BakeTimeKey], [ConcurrentSinksKey], [SuspendKey] and the keys of a script, and more lists the others that this one does.
func SplitSettings(f *Findings, field string, s flinkconf.Settings, more ...string) (flinkconf.Settings, Directives) {
	flink, switches := flinkconf.Settings{}, append([]string{SuspendKey, ConcurrentSinksKey}, more...)
	var preflight model.PreflightKind
	var bakeTime time.Duration
	script := flinkconf.Settings{}
	for _, key := range slices.Sorted(maps.Keys(s)) {
		value := s[key]
		switch path := field + Step(key); {
		case key == "" || strings.ContainsFunc(key, breaksKey):
			f.Refuse(path, "a key cannot be empty, or contain spaces, ':', '=' or '$'")
		case strings.ContainsRune(value, 0):
			f.Refuse(path, "cannot hold a NUL character")
		case key == PreflightKey:
			preflight = model.PreflightKind(value)
			OneOf(f, path, preflight, model.PreflightRestore, model.PreflightPlan, model.PreflightPod, model.PreflightNone)
		case key == RolloutKey:
			OneOf(f, path, model.Rollout(value), model.Overlap, model.Replace)
		case key == RecreateKey:
			OneOf(f, path, model.RecreatePolicy(value), model.RecreateResume, model.RecreateEmpty)
		case key == BakeTimeKey:
			var valid bool
			if bakeTime, valid = flinkconf.ParseDuration(value); !valid || bakeTime > longestBake {
				f.Refuse(path, "must be a duration with a unit, such as 10 min, of at most %.0f hours", longestBake.Hours())
			}
		case slices.Contains(scriptKeys, key):
			script[key] = value
		case slices.Contains(switches, key):
			OneOf(f, path, value, "true", "false")
		case strings.HasPrefix(key, directivePrefix) && f.IsDefault(path): // It is for another kind.
		case strings.HasPrefix(key, directivePrefix):
			f.Refuse(path, "is not a key of Sluice's, which are %s and %s", strings.Join(slices.Concat([]string{PreflightKey, RolloutKey, RecreateKey, BakeTimeKey, ConcurrentSinksKey}, scriptKeys, more), ", "), SuspendKey)
		default:
			flink[key] = value
		}
	}
	is := func(key, value string) bool { return slices.Contains(switches, key) && s[key] == value }
	return flink, Directives{
		ScriptKeys: script, Preflight: cmp.Or(preflight, defaultPreflight(script)), BakeTime: bakeTime, Rollout: model.Rollout(s[RolloutKey]), Suspend: is(SuspendKey, "true"), Recreate: model.RecreatePolicy(s[RecreateKey]),
		ConcurrentSinks: is(ConcurrentSinksKey, "true"), Rollback: is(RollbackKey, "true"), AllowEmpty: is(AllowEmptyKey, "true"), AbandonJobs: is(AwaitJobsKey, "false"),
	}
}

func breaksKey(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(":=$", r)
}
