// Package flinkcluster is the dialect of Google's operator, and of Spotify's fork of it. The two
// share a kind but not their defaults. Only Spotify's has flinkVersion, which so tells them apart.
//
// +groupName=flinkoperator.k8s.io
// +versionName=v1beta1
// +kubebuilder:validation:Optional
package flinkcluster

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// Kind is the name of the kind.
const Kind = "FlinkCluster"

// GroupVersion is that of the kind.
var GroupVersion = schema.GroupVersion{Group: "flinkoperator.k8s.io", Version: "v1beta1"}

// Dialect reads and writes FlinkClusters.
type Dialect struct{ dialects.Options }

var _ interface {
	dialects.Dialect
	dialects.EventReporter
} = Dialect{}

// Kind implements [dialects.Dialect].
func (Dialect) Kind() kube.Kind {
	return kube.Kind{GroupVersionKind: GroupVersion.WithKind(Kind), Plural: "flinkclusters", Short: "fc fcs", Finalizer: GroupVersion.Group + "/finalizer"}
}

// Translate implements [dialects.Dialect].
func (d Dialect) Translate(r *kube.Resource) model.Spec {
	c := d.read(r)
	intent := c.intent(d.Timing)
	var program model.Program
	var args []string
	if c.Job != nil {
		args = unescaped(c.Job.Args)
	}
	if c.overlaps() {
		program.Jar, program.EntryClass, program.Args = dialects.LinkedJar, c.Job.ClassName, c.Job.Args
	}
	secrets := c.secrets()
	intent.Archives = dialects.MayArchive(r, secrets, c.EnvVars, c.EnvFrom)
	spec := dialects.Complete(r, c.f, c.script.AddTo(model.Spec{
		Intent:            intent,
		Program:           program,
		Secrets:           secrets,
		Private:           dialects.PrivateValues(c.flink, args),
		Layout:            c.layoutOf,
		Ingress:           func(model.Colour) *model.Ingress { return c.ingress() },
		AuxiliaryObjects:  c.auxiliaryObjects,
		RequestAnnotation: ControlAnnotation,
		StatefulSets:      true,
		ChildLabels:       c.commonLabels(),
		HAIdentity:        c.haIdentity,

		FirstFormatRevision: func() string {
			first := *c.onSessionCluster()
			first.flink = flinkconf.Settings(labels.Merge(labels.Set(first.flink), labels.Set(c.autoscalerKeys)))
			revision, _, _ := first.digests()
			return revision
		},
	}, func(s *dialects.Script) json.RawMessage { return editPaths.Inline(r.Spec, s) }))
	spec.Program.Args = unescaped(spec.Program.Args)
	spec.History = model.History{
		Limit:  cmp.Or(c.RevisionHistoryLimit, new(int32(10))),
		Labels: map[string]string{hashLabel: spec.Intent.Revision, managedByLabel: r.Name},
	}
	// What follows depends on whether the manifest is valid, which the size check was the last to decide.
	spec.Intent.Request = c.request()
	if spec.Intent.Invalid != "" {
		protectState(&spec.Intent)
	} else if c.Job != nil {
		// The job that runs may have been started without a savepoint folder.
		spec.Program.SavepointFolder = c.Job.SavepointsDir
	}
	return spec
}

func (c *cluster) haIdentity(instance model.Cluster) string {
	return dialects.ClusterName(cmp.Or(c.flink.First(flinkconf.ClusterIDKey), c.owner.Name), instance)
}

func (c *cluster) secrets() []string {
	secrets := dialects.Secrets(c.flink, c.EnvVars, nil)
	containers := slices.Concat(c.JobManager.InitContainers, c.JobManager.Sidecars, c.TaskManager.InitContainers, c.TaskManager.Sidecars)
	var urls []string
	if job := c.Job; job != nil {
		secrets = slices.Concat(secrets, dialects.Secrets(nil, nil, job.Args), dialects.Secrets(nil, nil, unescaped(job.Args)))
		urls = slices.Concat([]string{job.JarFile, job.PyFile}, strings.Split(job.PyFiles, ","), job.ClassPath)
		containers = append(containers, job.InitContainers...)
	}
	for _, container := range containers {
		secrets = append(secrets, dialects.Secrets(nil, container.Env, container.Args)...)
		urls = slices.Concat(urls, container.Command, container.Args)
	}
	for _, url := range urls {
		if strings.Contains(url, "://") {
			secrets = append(secrets, dialects.RequestSecrets(url, nil)...)
		}
	}
	slices.Sort(secrets)
	return slices.Compact(secrets)
}
