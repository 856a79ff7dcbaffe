package store

import (
	"crypto/rand"
	"encoding/json"
	"errors"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// RevisionIndex is what a status holds about the resource's revisions, under status.sluice.revisions.
// It is no part of [model.State], which goes into the history.
type RevisionIndex struct {
	// Secret is the root of the keys of this resource. Whoever may read the resource knows it, and nobody else.
	Secret string `json:"secret"`
	// Unencrypted is set while ControllerRevisions of format 1 may remain.
	Unencrypted bool  `json:"unencrypted,omitempty"`
	Alias       Alias `json:"alias,omitzero"`
}

// Alias says that the manifest with this digest differs from an earlier revision only in metadata that deploys nothing.
type Alias struct {
	Digest   string `json:"digest"`
	Revision string `json:"revision"`
	// WhileFinished is set if that metadata would deploy, had the job not finished.
	WhileFinished bool `json:"whileFinished,omitempty"`
}

// ReadRevisionIndex returns one without a secret if the status has none yet.
func ReadRevisionIndex(r *kube.Resource) RevisionIndex {
	var status struct {
		Sluice struct {
			Format    int           `json:"format"`
			Revisions RevisionIndex `json:"revisions"`
		} `json:"sluice"`
	}
	_ = json.Unmarshal(r.Status, &status) // ReadState reports a status that cannot be read.
	index := status.Sluice.Revisions
	index.Unencrypted = index.Unencrypted || index.Secret == "" && status.Sluice.Format > 0
	return index
}

// Derive returns 32 hexadecimal digits for one purpose, which tell nothing of the secret or of those for another.
func (i RevisionIndex) Derive(purpose string) string { return model.Digest(32, i.Secret, purpose) }

// On returns a copy of the resource that has this index, for [Status.Write] to keep.
func (i RevisionIndex) On(r *kube.Resource) (_ *kube.Resource, err error) {
	changed := *r
	changed.Status, err = i.addTo(r.Status)
	return &changed, err
}

// addTo makes the secret, if there is none yet.
func (i RevisionIndex) addTo(status json.RawMessage) (json.RawMessage, error) {
	if i.Secret == "" {
		i.Secret = rand.Text()
	}
	var whole, own map[string]json.RawMessage
	if json.Unmarshal(status, &whole) != nil || json.Unmarshal(whole["sluice"], &own) != nil || own == nil {
		return nil, errors.New("status.sluice is missing")
	}
	// Strings, and what has just been decoded, always encode.
	own["revisions"], _ = json.Marshal(i)
	whole["sluice"], _ = json.Marshal(own)
	return json.Marshal(whole)
}
