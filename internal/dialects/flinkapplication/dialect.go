// Package flinkapplication is the dialect of Lyft's FlinkApplication.
//
// +groupName=flink.k8s.io
// +versionName=v1beta1
// +kubebuilder:validation:Optional
package flinkapplication

import (
	"cmp"
	"encoding/json"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// Dialect reads and writes FlinkApplications.
type Dialect struct{ dialects.Options }

// Kind implements [dialects.Dialect].
func (Dialect) Kind() kube.Kind {
	return kube.Kind{
		GroupVersionKind: schema.GroupVersionKind{Group: "flink.k8s.io", Version: "v1beta1", Kind: "FlinkApplication"},
		Plural:           "flinkapplications",
		Short:            "flinkapp",
		Finalizer:        "job.finalizers.flink.k8s.io",
	}
}

// application is a manifest with its defaults applied. Spec.FlinkConfig holds Flink's settings only.
type application struct {
	Spec
	options    dialects.Options
	directives dialects.Directives

	uid, namespace, name string
	labels, annotations  map[string]string
	args                 []string
	autoscalerKeys       flinkconf.Settings
	// script is nil unless Sluice's runner takes the place of the job's jar.
	script *dialects.Script
	// version is zero if the manifest names none.
	version flinkconf.Version
	// processMemory is set for a Flink that is told its process size rather than its heap size.
	processMemory bool
	// fallsBack is set if the manifest itself gives the age of a checkpoint that may stand in for a savepoint.
	fallsBack bool
}

func (d Dialect) read(f *dialects.Findings, r *kube.Resource) *application {
	a := &application{
		Spec: dialects.Decode[Spec](f, "spec", r.Spec), options: d.Options,
		uid: string(r.UID), namespace: r.Namespace, name: r.Name, labels: r.Labels, annotations: dialects.OwnAnnotations(r.Annotations),
	}
	if version := flinkconf.ParseVersion(a.FlinkVersion); version >= flinkconf.Flink1_0 {
		a.version = version
	}
	defaults := dialects.DefaultsOf(r, a.version).Without(func(key string) bool {
		return dialects.IsApacheKey(key) || key == dialects.RolloutKey && a.DeploymentMode != ""
	})
	a.FlinkConfig, a.directives = dialects.SplitSettings(f, "spec.flinkConfig", defaults.Under(f, "spec.flinkConfig", a.FlinkConfig))
	a.autoscalerKeys = dialects.TakeAutoscalerKeys(a.FlinkConfig)
	a.processMemory = a.version >= flinkconf.Flink1_11
	var err error
	if a.args, err = splitArgs(a.ProgramArgs); err != nil {
		f.Refuse("spec.programArgs", "%v", err)
	}
	a.readScript(f, r)
	a.validate(f)
	a.readRollout(f)
	dialects.CheckClaimMode(f, "spec.flinkConfig", a.FlinkConfig, a.claimObstacle())
	a.fallsBack = a.MaxCheckpointRestoreAgeSeconds != nil
	a.applyDefaults()
	a.validateWithDefaults(f)
	dialects.CheckOptions(f, "spec.flinkConfig", a.FlinkConfig, a.version)
	dialects.CheckMaxParallelism(f, "spec.flinkConfig", a.FlinkConfig, a.Parallelism)
	dialects.CheckCluster(f, dialects.ClusterFields{
		Settings: "spec.flinkConfig", Version: "spec.flinkVersion",
		JobManagerMemory: "spec.jobManagerConfig.resources", TaskManagerMemory: "spec.taskManagerConfig.resources",
	}, a.version, a.layoutWithoutUploads)
	return a
}

// Translate implements [dialects.Dialect].
func (d Dialect) Translate(r *kube.Resource) model.Spec {
	var f dialects.Findings
	var err error
	a := d.read(&f, r)
	intent := a.intent()
	intent.Archives = dialects.MayArchive(r, a.secrets(), a.JobManagerConfig.EnvConfig.Env, a.JobManagerConfig.EnvConfig.EnvFrom)
	intent.NeedsAdoption, intent.Snapshots.Native = dialects.NeedsAdoption[Status](r), a.FlinkConfig.NativeSavepointsOnly()
	// This kind sets no Intent.Flink, since it carries checkpoints from one Flink to another.
	intent.StateBackend = a.FlinkConfig.StateBackend() + " on Flink " + a.version.String()
	intent.Snapshots.NativeForUpgrades = dialects.MayUpgradeNatively(a.FlinkConfig, a.version)
	if intent.InPlaceHash, err = a.inPlaceHash(); err != nil {
		f.Refuse("spec", "%v", err)
	}
	intent.Revision = a.revision(intent.InPlaceHash)
	intent.Autoscaler = dialects.Autoscaler{
		Keys: a.autoscalerKeys, Field: "spec.flinkConfig", Timing: intent.Timing, Flink: a.version,
		Pool: model.TaskManagerPool{AddedBy: model.BySluice}, Layout: a.layoutWithoutUploads,
	}.Read(&f)
	intent.TemplateHash, intent.Adaptive = intent.InPlaceHash, a.FlinkConfig.Adaptive(a.version) && a.ScaleMode != "NewCluster"
	return dialects.Complete(r, &f, a.script.AddTo(model.Spec{
		Intent:              intent,
		Program:             model.Program{Jar: a.JarName, EntryClass: *a.EntryClass, Args: a.args},
		Secrets:             a.secrets(),
		Private:             dialects.PrivateValues(a.FlinkConfig, a.args),
		Layout:              a.layoutWithoutUploads,
		ChildLabels:         map[string]string{appLabel: a.name},
		Ingress:             a.ingress,
		HAIdentity:          a.clusterName,
		FirstFormatRevision: a.firstFormatRevision,
	}, func(s *dialects.Script) json.RawMessage { return editPaths.Inline(r.Spec, s) }))
}

var (
	rollouts       = map[string]model.Rollout{modeDual: model.Overlap, modeSingle: model.Replace, modeBlueGreen: model.BlueGreen}
	deletePolicies = map[string]model.DeletePolicy{"ForceCancel": model.DeleteWithCancel, "None": model.DeleteAbruptly}
)

const (
	modeDual      = "Dual"
	modeSingle    = "Single"
	modeBlueGreen = "BlueGreen"
)

// readRollout lets the key that every kind has stand in for this kind's own field.
func (a *application) readRollout(f *dialects.Findings) {
	mode := map[model.Rollout]string{model.Overlap: modeDual, model.Replace: modeSingle}[a.directives.Rollout]
	if a.DeploymentMode = cmp.Or(a.DeploymentMode, mode); mode != "" && mode != a.DeploymentMode {
		f.Refuse("spec.flinkConfig"+dialects.Step(dialects.RolloutKey), "is %s, which means %s, and spec.deploymentMode says otherwise", a.directives.Rollout, mode)
	}
}

func (a *application) intent() model.Intent {
	timing := a.options.Timing
	timing.StatisticsLag = a.FlinkConfig.StatisticsLag(timing.StatisticsLag)
	return model.Intent{
		Size:              model.Size{Parallelism: a.Parallelism, TaskManagers: a.taskManagers()},
		HighAvailability:  a.FlinkConfig.HighAvailability(),
		Rollout:           cmp.Or(rollouts[a.DeploymentMode], model.Overlap),
		RescaleInPlace:    a.ScaleMode == "InPlace",
		Preflight:         cmp.Or(a.directives.Preflight, model.PreflightPlan),
		PreflightPod:      a.directives.PreflightPod(true),
		AdaptiveScheduler: a.FlinkConfig.AdaptiveScheduler(),
		Policy:            model.Policy{Restore: a.restorePolicy(), OnDelete: cmp.Or(deletePolicies[a.DeleteMode], model.DeleteWithSavepoint), BakeTime: a.directives.BakeTime},
		Suspend:           a.directives.Suspend,
		ConcurrentSinks:   a.directives.ConcurrentSinks,
		Abort:             a.ForceRollback,
		TearDown:          a.TearDownVersionHash,
		Timing:            timing,
		Fields: model.Fields{
			RestoreFrom:      "spec.savepointPath",
			AllowEmpty:       "spec.fallbackWithoutState",
			MaxCheckpointAge: "spec.maxCheckpointRestoreAgeSeconds",
			Fallback:         "spec.maxCheckpointRestoreAgeSeconds",
			DeleteWithCancel: "spec.deleteMode to ForceCancel",
			Rollout:          "spec.deploymentMode",
			Abort:            "spec.forceRollback",
			TearDown:         "spec.tearDownVersionHash",
		},
	}
}

func (a *application) restorePolicy() model.RestorePolicy {
	policy := model.RestorePolicy{
		From:             cmp.Or(a.SavepointPath, a.SavepointInfo.SavepointLocation),
		AllowEmpty:       a.FallbackWithoutState,
		NoStorage:        !a.FlinkConfig.NamesStorage(),
		OnRecreate:       a.directives.Recreate,
		AllowUnclaimed:   a.AllowNonRestoredState,
		MaxCheckpointAge: time.Duration(*a.MaxCheckpointRestoreAgeSeconds) * time.Second,
	}
	if a.SavepointDisabled {
		policy.Mode = model.UpgradeStateless
	}
	if a.fallsBack {
		policy.Fallback = model.FallbackAlways
	}
	return policy
}

func (a *application) taskManagers() int32 {
	return (max(a.Parallelism, 1)-1)/max(*a.TaskManagerConfig.TaskSlots, 1) + 1
}

func (a *application) secrets() []string {
	return append(dialects.Secrets(a.FlinkConfig, a.JobManagerConfig.EnvConfig.Env, a.args),
		dialects.Secrets(nil, a.TaskManagerConfig.EnvConfig.Env, nil)...)
}

func (a *application) claimObstacle() string {
	if a.DeploymentMode == modeBlueGreen {
		return dialects.BlueGreenCannotClaim
	}
	return ""
}
