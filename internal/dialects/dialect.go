// Package dialects defines what the engine needs of a kind of resource, and
// holds what the kinds have in common. Each kind is a package below this one.
package dialects

import (
	"encoding/json"
	"slices"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// Dialect translates between one kind of resource and the model.
type Dialect interface {
	Kind() kube.Kind
	// Translate never fails: for a bad manifest it lists the problems, and still reads what it can of the policy.
	Translate(*kube.Resource) model.Spec
	// Project returns the resource's whole status: the common part, and the kind's own view of the state in it.
	Project(*kube.Resource, model.Status, Manifests) (json.RawMessage, error)
	Editor
}

// SessionJobDialect is a dialect whose resources inherit from the session cluster that they run on.
type SessionJobDialect interface {
	// TranslateOn is Translate with the resource that [model.Intent.SessionCluster] names. It gives the same revision.
	TranslateOn(sessionJob, sessionCluster *kube.Resource) model.Spec
}

// EventReporter is a dialect whose users expect Events in the words of its own status.
type EventReporter interface {
	// StatusEvents returns an Event for each change from one status to the next. The first may be empty.
	StatusEvents(before, after json.RawMessage) []model.Notice
}

// Manifests returns a resource as it was at one of its revisions, or nil if that cannot be had.
type Manifests func(revision string) *kube.Resource

// Set is the dialects that one Sluice speaks.
type Set []Dialect

// For returns the dialect of a kind, or nil.
func (s Set) For(kind string) Dialect {
	if i := slices.IndexFunc(s, func(d Dialect) bool { return d.Kind().Kind == kind }); i >= 0 {
		return s[i]
	}
	return nil
}

// Kinds lists the kinds of the set.
func (s Set) Kinds() []kube.Kind {
	kinds := make([]kube.Kind, len(s))
	for i, dialect := range s {
		kinds[i] = dialect.Kind()
	}
	return kinds
}

// Complete adds to a translation what is the same for every kind: the resource's identity, the size check, and the findings.
func Complete(r *kube.Resource, f *Findings, spec model.Spec) model.Spec {
	intent := &spec.Intent
	intent.UID, intent.Generation, intent.Deleting = string(r.UID), r.Generation, r.DeletionTimestamp != nil
	if spec.Layout != nil {
		spec.Layout = withTunedMemory(spec.Layout)
	}
	checkSize(f, r, intent)
	f.completeDefaults(r, &spec)
	intent.Invalid, spec.Problems, spec.Warnings = f.Summary(), f.Problems, f.Warnings
	return spec
}
