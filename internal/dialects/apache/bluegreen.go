package apache

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// BlueGreen reads and writes FlinkBlueGreenDeployments.
type BlueGreen struct{ dialects.Options }

const colourLabel = "flink/blue-green-deployment-type"

// Kind implements [dialects.Dialect]. It has no finalizer, since each child has its own.
func (BlueGreen) Kind() kube.Kind {
	return kube.Kind{GroupVersionKind: GroupVersion.WithKind(BlueGreenKind), Plural: "flinkbluegreendeployments", Short: "flinkbgdep"}
}

// rawBlueGreenSpec is [BlueGreenSpec] with the template's spec as it was written, which is how the children get it.
type rawBlueGreenSpec struct {
	Template struct {
		Metadata json.RawMessage `json:"metadata"`
		Spec     json.RawMessage `json:"spec"`
	} `json:"template"`
	Ingress       *IngressSpec       `json:"ingress"`
	Configuration flinkconf.Settings `json:"configuration"`
}

func readBlueGreen(f *dialects.Findings, r *kube.Resource) (rawBlueGreenSpec, blueGreenPolicy) {
	spec, policy := dialects.Decode[rawBlueGreenSpec](f, "spec", r.Spec), defaultBlueGreenPolicy
	applyKeys(f, "spec.configuration", spec.Configuration, policy.keys())
	return spec, policy
}

func childName(parent string, colour model.Colour) string { return parent + "-" + string(colour) }

// Translate implements [dialects.Dialect].
func (d BlueGreen) Translate(r *kube.Resource) model.Spec {
	const root = "spec.template.spec"
	var f dialects.Findings
	dialects.CheckName(&f, r.Name, maxNameLength-len(childName("", model.Green)))
	spec, policy := readBlueGreen(&f, r)
	ingress := readIngress(&f, "spec.ingress", spec.Ingress, r)

	child := &kube.Resource{Spec: spec.Template.Spec, Defaults: r.Defaults, Script: r.Script}
	child.Namespace, child.Name, child.Labels = r.Namespace, childName(r.Name, model.Green), map[string]string{colourLabel: upper(model.Green)}
	c := readCluster(&f, root, child, d.Options)
	if c.job == nil {
		f.Refuse(root+".job", "is required")
	}

	c.config.refuseOverlap("a blue/green deployment already starts its new child before the old child stops")

	childIntent, timing := c.intent(), d.Timing
	timing.Poll = min(timing.Poll, max(policy.poll, time.Second))
	mode := childIntent.Restore.Mode
	if mode == model.UpgradeByLastState {
		mode = model.UpgradeBySavepoint // The old child runs on, and so deletes its checkpoints.
	}
	// A child must not follow the ConfigMap by itself.
	if c.script.IsFromConfigMap() {
		child.Spec = inlineIn(child.Spec)(c.script)
	}
	template, _ := dialects.Fingerprint(child.Spec) // It has been decoded once.
	return complete(r, &f, c.script.AddTo(model.Spec{
		Intent: model.Intent{
			Machine:  model.BlueGreenMachine,
			Revision: childIntent.Revision, InPlaceHash: childIntent.InPlaceHash, TemplateHash: childIntent.TemplateHash, Nonces: childIntent.Nonces, Suspend: childIntent.Suspend,
			Policy: model.Policy{Restore: model.RestorePolicy{
				Mode: mode, From: childIntent.Restore.From, FromNeedsNonce: true, NoStorage: childIntent.Restore.NoStorage, OnRecreate: childIntent.Restore.OnRecreate,
			}},
			BlueGreen: model.BlueGreenPolicy{Template: template, Grace: policy.grace + childIntent.BakeTime, Overlap: policy.overlap},
			Timing:    timing, Fields: childIntent.Fields, ConcurrentSinks: c.config.directives.ConcurrentSinks,
		},
		Secrets: c.secrets(), Private: c.private(), FirstFormatRevision: c.firstFormatRevision,
		Ingress: func(colour model.Colour) *model.Ingress {
			return ingress.leadingTo(childName(r.Name, cmp.Or(colour, model.Blue)), c.ports.rest)
		},
		Relations: model.Relations{
			ChildKind: DeploymentKind,
			ChildManifest: func(child model.Child, suspended bool) model.Manifest {
				return model.Manifest{
					Name: childName(r.Name, child.Colour), Labels: map[string]string{colourLabel: upper(child.Colour)}, Spec: c.childSpec(child, suspended),
				}
			},
		},
	}, func(*dialects.Script) json.RawMessage { return dialects.With(r.Spec, templatePath, child.Spec) }))
}

// childSpec returns the spec as it was written, but for what the blue/green deployment decides in the user's place.
func (c *cluster) childSpec(child model.Child, suspended bool) json.RawMessage {
	spec := members(c.owner.Spec)
	job := members(spec["job"])
	delete(job, "savepointRedeployNonce")
	if delete(job, "initialSavepointPath"); child.From != "" {
		job["initialSavepointPath"] = dialects.Encode(child.From)
	}
	if suspended {
		job["state"] = dialects.Encode(Suspended)
	}
	spec["job"] = dialects.Encode(job)

	// A child that is to start empty would fall back on a path among Flink's keys.
	if flat := flatten(c.FlinkConfiguration); flinkconf.RestorePath.In(flat) != "" {
		delete(flat, flinkconf.RestorePath.Key)
		delete(flat, flinkconf.RestorePath.OldKey)
		spec["flinkConfiguration"] = dialects.Encode(flat)
	}

	if c.Ingress != nil {
		ingress := members(spec["ingress"])
		ingress["template"] = dialects.Encode(colouredTemplate(c.Ingress.Template, child.Colour))
		spec["ingress"] = dialects.Encode(ingress)
	}
	return dialects.Encode(spec)
}
