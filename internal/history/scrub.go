package history

import (
	"slices"

	"github.com/sluice-operator/sluice/functions"
)

// Scrub passes the free texts of the input through prose, and its paths through plain.
// If that changes a string, the decision is made again from the scrubbed input.
// The decision then quotes no secret either, and can still be replayed.
func (r *Record) Scrub(plain, prose func(string) string) error {
	s := scrubber{plain: plain, prose: prose}
	scrubbed, err := rewriteStrings(r.Input, s.scrub)
	if err != nil || !s.changed {
		return err
	}
	// Each step builds the reason anew. A reason that has not changed must not seem to have, only because it was scrubbed differently.
	if r.Input.State.Reason == r.Decision.State.Reason {
		scrubbed.State.Reason = functions.Decide(scrubbed).State.Reason
	}
	r.Input, r.Decision = scrubbed, functions.Decide(scrubbed)
	return nil
}

// proseKeys are the JSON keys of the fields whose text comes from a job, from Flink, from Kubernetes or from the validation of a manifest.
var proseKeys = []string{
	"blocker", "cause", "crash", "difference", "error", "eviction", "failure", "fault", "invalid", "obstacle", "problem", "reason", "refusal", "unchecked", "unreachable",
	"whyDiscarded",
}

// jobKeys are the JSON keys of the objects whose "name" a job has chosen.
var jobKeys = []string{"job", "jobs", "vertices"}

// pathKeys are the JSON keys of the fields that hold the URL of some state, which may contain credentials.
var pathKeys = []string{
	"checkpointFolder", "choice", "folder", "folders", "from", "lastSavepoint", "loss", "origin", "path", "redeploy", "restoreFrom", "restorePath", "savepointPath",
	"wrongRestore",
}

type scrubber struct {
	plain, prose func(string) string
	changed      bool
}

func (s *scrubber) scrub(parent, key, text string) string {
	clean := s.plain
	switch {
	case slices.Contains(proseKeys, key), key == "name" && slices.Contains(jobKeys, parent):
		clean = s.prose
	case !slices.Contains(pathKeys, key):
		// The other strings are ids and constants of the model, which a secret such as "savepoint" must not corrupt.
		return text
	}
	cleaned := clean(text)
	s.changed = s.changed || cleaned != text
	return cleaned
}
