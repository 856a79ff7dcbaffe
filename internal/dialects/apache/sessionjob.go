package apache

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// SessionJob reads and writes FlinkSessionJobs.
type SessionJob struct{ dialects.Options }

var _ dialects.SessionJobDialect = SessionJob{}

const sessionClusterLabel = "target.session"

// Kind implements [dialects.Dialect].
func (SessionJob) Kind() kube.Kind {
	return finalizedKind(SessionJobKind, "flinksessionjobs", "sessionjob")
}

// Translate implements [dialects.Dialect]. It leaves out the rules that need the session cluster.
func (d SessionJob) Translate(r *kube.Resource) model.Spec { return d.TranslateOn(r, nil) }

// sessionJob is a FlinkSessionJob's spec, with what it inherits.
type sessionJob struct {
	SessionJobSpec
	f       *dialects.Findings
	name    string
	config  *config
	job     *job
	script  *dialects.Script
	session sessionCluster
	policy  policy
	// settings are all that the job runs with, as far as the two manifests say.
	settings flinkconf.Settings
}

// session is what a job inherits from its session cluster, whose problems are not the job's.
type sessionCluster struct {
	DeploymentSpec
	known, isSession bool
	version          flinkconf.Version
	config           *config
	secrets          []string
	// layout is nil unless the cluster is valid.
	layout func(model.Cluster) model.Layout
}

func (d SessionJob) readSessionCluster(r *kube.Resource) sessionCluster {
	var session sessionCluster
	var ignored dialects.Findings
	var defaults dialects.Defaults
	if session.known = r != nil; session.known {
		session.DeploymentSpec = dialects.Decode[DeploymentSpec](&ignored, "spec", r.Spec)
		session.isSession, session.version = members(r.Spec)["job"] == nil && !isCanary(r), supportedVersion(session.FlinkVersion)
		spec := Deployment(d).Translate(r)
		if session.secrets, defaults = spec.Secrets, dialects.DefaultsOf(r, session.version); spec.Intent.Invalid == "" {
			session.layout = spec.Layout
		}
	}
	session.config = readConfig(&dialects.Findings{}, "spec.flinkConfiguration", session.FlinkConfiguration, defaults)
	return session
}

// TranslateOn implements [dialects.SessionJobDialect].
func (d SessionJob) TranslateOn(r, on *kube.Resource) model.Spec {
	if isCanary(r) {
		// One that had a job before still has to watch it.
		spec := canary(r, d.Options)
		spec.SessionClusterKind = DeploymentKind
		return spec
	}
	var f dialects.Findings
	j := d.read(&f, r, d.readSessionCluster(on))
	intent := j.intent(d.Timing)
	intent.SessionClusterMissing = on == nil
	return complete(r, &f, j.script.AddTo(model.Spec{
		Intent: intent,
		Program: model.Program{
			Jar: j.job.JarURI, EntryClass: j.job.EntryClass, Args: j.job.Args,
			Headers: j.policy.headers, Settings: j.sentSettings(), SavepointFolder: j.savepointFolder(), Claims: j.settings.Changelog(),
		},
		Secrets: slices.Compact(slices.Sorted(slices.Values(slices.Concat(
			dialects.Secrets(j.config.flink, nil, j.job.Args), j.session.secrets, dialects.RequestSecrets(j.job.JarURI, j.policy.headers))))),
		Private: dialects.PrivateValues(j.settings, j.job.Args),
		Relations: model.Relations{
			SessionClusterKind: DeploymentKind,
			SnapshotKind:       SnapshotKind, SnapshotManifest: snapshotMaker(JobReference{SessionJobKind, r.Name}, j.policy.disposeOnDelete),
			Labels: func(*model.State) map[string]string {
				return validLabels(labels.Set{sessionClusterLabel: j.DeploymentName})
			},
		},
	}, inlineIn(r.Spec)))
}

func (d SessionJob) read(f *dialects.Findings, r *kube.Resource, session sessionCluster) *sessionJob {
	j := &sessionJob{SessionJobSpec: dialects.Decode[SessionJobSpec](f, "spec", r.Spec), f: f, name: r.Name, session: session}
	f.Require("spec.deploymentName", j.DeploymentName)
	dialects.CheckObjectName(f, "spec.deploymentName", j.DeploymentName)
	if j.Job == nil {
		j.Job = decodeInvalidJob(r.Spec)
	}
	if j.Job == nil {
		f.Refuse("spec.job", "is required")
		// Only a job that is known to be stateless may lose its state.
		j.Job = &JobSpec{UpgradeMode: Savepoint}
	}

	// The job has the fleet's defaults through its cluster.
	j.config = readConfig(f, "spec.flinkConfiguration", j.FlinkConfiguration, nil)
	j.config.refuseOverlap("a session job has no cluster of its own, and its next version starts on one that is already warm")
	ownProblems := len(session.config.f.Problems)
	j.policy = defaultPolicy.under(session.config).under(j.config)
	for _, inherited := range session.config.f.Problems[ownProblems:] {
		f.Refuse("spec.deploymentName", "names a session cluster with a setting that this job would inherit, and that is refused: %s", inherited)
	}
	j.job = readJob("spec", *j.Job, j.config)
	dialects.CheckParallelism(f, "spec.job.parallelism", j.job.Parallelism)
	j.config.take(fieldValue{"spec.job.parallelism", strconv.Itoa(int(j.job.Parallelism))}, flinkconf.ParallelismKey)
	if j.job.JarURI != "" {
		if err := d.Jars.Check(j.job.JarURI); err != nil {
			f.Refuse("spec.job.jarURI", "%v", err)
		}
	}

	j.settings = maps.Clone(session.config.flink)
	if !session.version.Before(flinkconf.Flink1_17) {
		maps.Copy(j.settings, j.config.flink)
	}
	dialects.CheckOptions(f, j.config.field, j.config.flink, session.version)
	dialects.CheckMaxParallelism(f, j.config.field, j.settings, j.job.Parallelism)
	j.job.checkUpgradeMode(f, j.settings)
	j.readScript(r, d.Jars)
	if session.known {
		j.validateOnSessionCluster()
	}
	return j
}

func (j *sessionJob) validateOnSessionCluster() {
	if !j.session.isSession {
		j.f.Refuse("spec.deploymentName", "names a FlinkDeployment that is not a session cluster")
		return
	}
	j.policy.validate(j.config)
	if j.settings.Changelog() {
		dialects.CheckClaimMode(j.f, j.config.field, j.settings, "")
	}
	j.job.validateSnapshots(j.config, &j.policy, j.settings, j.session.version)
	if j.session.version.Before(flinkconf.Flink1_17) && (len(j.config.flink) > 0 || j.job.vertices != "") {
		j.f.Warn(j.config.field, "does not reach Flink, which takes settings with a job from 1.17 on")
	}

}

func (j *sessionJob) intent(timing model.Timing) model.Intent {
	intent := j.policy.intent("spec", timing, j.session.config.flink, j.RestartNonce)
	intent.SessionCluster, intent.Rollout, intent.Suspend = j.DeploymentName, model.Overlap, j.config.directives.Suspend
	intent.PreflightPod = cmp.Or(j.config.directives.Preflight, j.session.config.directives.PreflightPod(true))
	intent.Fields.Reference, intent.Autoscaler = "spec.deploymentName", j.readAutoscaler(timing)
	// The JobManager is the session cluster's to restore.
	intent.Recovery.LeaveMissing = false
	j.job.addTo(&intent, &j.policy, j.settings, j.session.version)
	// The folders may be the session cluster's.
	intent.Restore.NoStorage = intent.Restore.NoStorage && j.session.known

	// The digests must not depend on the session cluster, so the InPlaceHash is that of a job on a cluster that can scale it.
	input := revisionInput{
		SessionCluster: j.DeploymentName, Program: j.job.program(), Settings: nonDefaultSettings(j.config.flink, flinkconf.Settings{jobNameKey: j.name}),
		Size: size{Parallelism: j.job.Parallelism, Vertices: j.job.vertices},
	}
	intent.Revision, intent.InPlaceHash = input.digests(model.ScaleAdaptively)
	intent.TemplateHash, intent.Adaptive = input.templateHash(), j.policy.scaleInPlace && j.session.config.flink.Adaptive(j.session.version)
	return intent
}

// savepointFolder is empty for that of the session cluster. With none, the checkpoints' folder serves.
func (j *sessionJob) savepointFolder() string {
	if flinkconf.SavepointFolder.In(j.settings) != "" {
		return flinkconf.SavepointFolder.In(j.config.flink)
	}
	return cmp.Or(flinkconf.SavepointFolder.In(j.config.flink), flinkconf.CheckpointFolder.In(j.config.flink))
}

// sentSettings are those that go to the session cluster with the job.
func (j *sessionJob) sentSettings() flinkconf.Settings {
	if j.session.version.Before(flinkconf.Flink1_17) {
		return nil
	}
	sent := maps.Clone(j.config.flink)
	for key, value := range j.job.defaults(j.name) {
		if j.settings.First(key) == "" {
			sent[key] = value
		}
	}
	if dialects.LacksInterval(j.settings) && sent[dialects.IntervalKey] == "" {
		sent[dialects.IntervalKey] = dialects.DefaultInterval
	}
	if j.job.vertices != "" {
		sent[flinkconf.VertexOverridesKey] = string(j.job.vertices)
	}
	// Flink prefers the new key to the old, even if the cluster has the one and the job the other.
	for _, folder := range []flinkconf.Renamed{flinkconf.CheckpointFolder, flinkconf.SavepointFolder} {
		if own := folder.In(sent); own != "" && j.session.config.flink.First(folder.Key) != "" {
			sent[folder.Key] = own
		}
	}
	sent.Backport(j.session.version)
	return sent
}
