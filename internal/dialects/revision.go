package dialects

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/sluice-operator/sluice/internal/model"
)

// RevisionDigits is the length of a revision.
const RevisionDigits = 8

// gitOpsDomains are the prefixes of labels and annotations that Helm, Flux, Argo CD and kubectl write for their own use.
var gitOpsDomains = []string{
	"kubectl.kubernetes.io", "helm.sh", "argoproj.io", "fluxcd.io", "sluice", "config.k8s.io", "config.kubernetes.io",
}

// OwnAnnotations returns the annotations that the user wrote. The others are
// no part of a revision, and are not passed on to children.
func OwnAnnotations(annotations map[string]string) map[string]string {
	own := maps.Clone(annotations)
	maps.DeleteFunc(own, func(key, _ string) bool { return key == "kubernetes.io/change-cause" || inGitOpsDomain(key) })
	return own
}

func inGitOpsDomain(key string) bool {
	prefix, _, prefixed := strings.Cut(key, "/")
	return prefixed && slices.ContainsFunc(gitOpsDomains, func(domain string) bool {
		return prefix == domain || strings.HasSuffix(prefix, "."+domain)
	})
}

// Fingerprint digests a value by its JSON form, with keys sorted and nulls
// left out, so that it outlasts changes to the Go types of Kubernetes.
func Fingerprint[T any](value T) (string, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		return "", err
	}
	dropNulls(tree)
	canonical, err := json.Marshal(tree)
	return model.Digest(RevisionDigits, string(canonical)), err
}

// addToRevision makes all of an intent's digests depend on something that is no field of its kind.
func addToRevision(intent *model.Intent, parts ...string) {
	for _, digest := range []*string{&intent.Revision, &intent.InPlaceHash, &intent.TemplateHash} {
		*digest = model.Digest(RevisionDigits, append([]string{*digest}, parts...)...)
	}
}

// DropEmpty clears a field that points to a zero value, so that the two give one revision.
func DropEmpty[T any](field **T) {
	if *field != nil && reflect.ValueOf(**field).IsZero() {
		*field = nil
	}
}

func dropNulls(tree any) {
	switch node := tree.(type) {
	case map[string]any:
		for key, child := range node {
			if child == nil {
				delete(node, key)
			}
			dropNulls(child)
		}
	case []any:
		for _, child := range node {
			dropNulls(child)
		}
	}
}
