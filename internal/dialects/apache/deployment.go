package apache

import (
	"slices"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// Deployment reads and writes FlinkDeployments.
type Deployment struct{ dialects.Options }

// Kind implements [dialects.Dialect].
func (Deployment) Kind() kube.Kind {
	return finalizedKind(DeploymentKind, "flinkdeployments", "flinkdep")
}

// maxNameLength leaves room for what Flink adds to name a TaskManager's pod.
const maxNameLength = 45

// Translate implements [dialects.Dialect].
func (d Deployment) Translate(r *kube.Resource) model.Spec {
	if isCanary(r) {
		return canary(r, d.Options)
	}
	var f dialects.Findings
	dialects.CheckName(&f, r.Name, maxNameLength)
	c := readCluster(&f, "spec", r, d.Options)

	spec := model.Spec{
		Intent:      c.intent(),
		Secrets:     c.secrets(),
		Private:     c.private(),
		Layout:      c.layout,
		Ingress:     func(model.Colour) *model.Ingress { return c.ingress.leadingTo(r.Name, c.ports.rest) },
		ChildLabels: map[string]string{appLabel: r.Name, componentLabel: string(jobManager)},
		HAIdentity:  c.nameOf,

		FirstFormatRevision: c.firstFormatRevision,
	}
	main := c.jobManager.template.Spec.Containers[0]
	spec.Intent.Archives = dialects.MayArchive(r, spec.Secrets, slices.Concat(main.Env, c.jobManager.keys.env), main.EnvFrom)
	if c.overlaps {
		spec.Program = model.Program{Jar: dialects.LinkedJar, EntryClass: c.job.EntryClass, Args: c.job.Args}
	}
	if c.job == nil {
		spec.SessionJobKind = SessionJobKind
	} else {
		spec.SnapshotKind, spec.SnapshotManifest = SnapshotKind, snapshotMaker(JobReference{DeploymentKind, r.Name}, c.policy.disposeOnDelete)
	}
	return complete(r, &f, c.script.AddTo(spec, inlineIn(r.Spec)))
}

func (c *cluster) intent() model.Intent {
	intent := c.policy.intent(c.root, c.options.Timing, c.config.flink, c.RestartNonce)
	intent.Rollout, intent.Flink, intent.TaskManagers = model.Replace, c.FlinkVersion, c.taskManagers()
	intent.HighAvailability, intent.AdaptiveScheduler = c.config.flink.HighAvailability(), c.config.flink.AdaptiveScheduler()
	intent.PreflightPod = c.config.directives.PreflightPod(c.job != nil)
	if intent.Native = c.Mode == Native; c.applicationMode() {
		intent.Launch = model.LaunchAsApplication
	}
	if c.overlaps {
		c.config.directives.Overlap(&intent)
	}
	input, scaling := c.revisionInput(), c.scaling()
	intent.Revision, intent.InPlaceHash = input.digests(scaling)
	intent.TemplateHash = input.templateHash()
	switch {
	case !c.policy.scaleInPlace:
	case scaling == model.ScaleReactively:
		intent.Scaling = scaling
	case c.job != nil && c.config.flink.Adaptive(c.version):
		intent.Adaptive = true
	}
	if c.job == nil {
		intent.Machine, intent.Session = model.SessionMachine, c.policy.session
		return intent
	}
	intent.Suspend, intent.ShutdownTTL, intent.Autoscaler = c.config.directives.Suspend, c.policy.shutdownTTL, c.autoscaler
	c.job.addTo(&intent, &c.policy, c.config.flink, c.version)
	return intent
}

func (c *cluster) private() []string {
	if c.job == nil {
		return dialects.PrivateValues(c.config.flink, nil)
	}
	return dialects.PrivateValues(c.config.flink, c.job.Args)
}

func (c *cluster) secrets() []string {
	secrets := append(dialects.Secrets(c.config.flink, nil, nil), dialects.RequestSecrets("", c.policy.headers)...)
	if c.job != nil {
		secrets = slices.Concat(secrets, dialects.Secrets(nil, nil, c.job.Args), dialects.RequestSecrets(c.job.JarURI, nil))
	}
	for _, r := range c.roles() {
		for _, container := range slices.Concat(r.template.Spec.InitContainers, r.template.Spec.Containers) {
			secrets = append(secrets, dialects.Secrets(nil, container.Env, container.Args)...)
		}
	}
	slices.Sort(secrets)
	return slices.Compact(secrets)
}
