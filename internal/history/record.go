// Package history keeps each decision with its input, tells a resource's story from them, and makes them again.
package history

import (
	"encoding/json"
	"slices"

	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/functions"
	"github.com/sluice-operator/sluice/internal/envelope"
	"github.com/sluice-operator/sluice/internal/model"
)

// recordType is the type of the CloudEvent that holds a [Record].
const recordType events.Type = "sluice.decision.recorded.v1"

// Record is one call of a phase function.
type Record struct {
	// Format is filled in on encoding.
	Format   int            `json:"format"`
	Resource events.Ref     `json:"resource"`
	Cause    Cause          `json:"cause"`
	Input    model.Input    `json:"input"`
	Decision model.Decision `json:"decision"`

	// unknown names the fields that were read, and that this Sluice does not have.
	unknown []string
}

// Cause is the event for which a step was made. It comes again for every poll.
type Cause struct {
	ID    string      `json:"id"`
	Type  events.Type `json:"type"`
	Child string      `json:"child,omitempty"`
}

// Encode returns the record as a CloudEvent. One that asks for the same effects in the same state has the same id.
func (r Record) Encode() (id string, encoded []byte, err error) {
	r.Format = events.Format
	identity, err := json.Marshal(model.Decision{State: r.Decision.State, Effects: r.Decision.Effects})
	if err != nil {
		return "", nil, err
	}
	id = model.Digest(24, r.Input.Spec.UID, string(identity))
	encoded, err = envelope.Of[Record]{
		ID: id, Type: string(recordType), Source: events.SourceDispatcher, Subject: r.Resource.String(), Time: r.Input.Now, Data: r,
	}.Encode()
	return id, encoded, err
}

// Scrub passes the free texts of the input through prose, and its other strings through plain. Where that changes one,
// the decision is made again from the result, so that it quotes nothing either, and still follows from its input.
func (r *Record) Scrub(plain, prose func(string) string) error {
	s := scrubber{plain: plain, prose: prose}
	scrubbed, err := rewriteStrings(r.Input, s.scrub)
	if err != nil || !s.changed {
		return err
	}
	// The reason is put together anew in each step, and must not seem to have changed for being scrubbed in another way.
	if r.Input.State.Reason == r.Decision.State.Reason {
		scrubbed.State.Reason = functions.Decide(scrubbed).State.Reason
	}
	r.Input, r.Decision = scrubbed, functions.Decide(scrubbed)
	return nil
}

// proseKeys are those of the fields whose text comes from a job, from Flink, from Kubernetes or from a manifest's checks.
var proseKeys = []string{
	"blocker", "cause", "crash", "difference", "error", "failure", "fault", "invalid", "obstacle", "problem", "reason", "refusal", "unchecked", "unreachable",
}

// jobKeys are those of the objects whose "name" a job has chosen.
var jobKeys = []string{"job", "jobs"}

type scrubber struct {
	plain, prose func(string) string
	changed      bool
}

func (s *scrubber) scrub(parent, key, text string) string {
	clean := s.plain
	switch {
	case slices.Contains(proseKeys, key), key == "name" && slices.Contains(jobKeys, parent):
		clean = s.prose
	case !slices.Contains(placeKeys, key):
		// The rest are ids and the model's own words, which a secret such as "savepoint" must not deface.
		return text
	}
	cleaned := clean(text)
	s.changed = s.changed || cleaned != text
	return cleaned
}

// placeKeys are those of the fields that hold the URL of state, which may have credentials in it.
var placeKeys = []string{
	"checkpointFolder", "choice", "folder", "folders", "from", "lastSavepoint", "loss", "origin", "path", "redeploy", "restoreFrom", "restorePath", "savepointPath",
	"wrongRestore",
}
