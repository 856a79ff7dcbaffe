package store

import (
	"crypto/rand"
	"encoding/json"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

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

// indexPath is where a status has the index. A step reads it several times, so the rest is not decoded for that.
const indexPath = "sluice.revisions"

// ReadRevisionIndex returns one without a secret if the status has none yet.
func ReadRevisionIndex(r *kube.Resource) RevisionIndex {
	var index RevisionIndex
	_ = json.Unmarshal([]byte(gjson.GetBytes(r.Status, indexPath).Raw), &index) // ReadState reports a status that cannot be read.
	index.Unencrypted = index.Unencrypted || index.Secret == "" && gjson.GetBytes(r.Status, "sluice.format").Int() > 0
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
	return sjson.SetBytes(status, indexPath, i)
}
