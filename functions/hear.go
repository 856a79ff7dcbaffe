package functions

import (
	"cmp"
	"fmt"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// hear notes what has changed in the manifest, whatever the phase.
func (t *turn) hear() {
	s := t.state
	t.passOverOldValues()
	t.spec.Invalid = cmp.Or(t.spec.Invalid, t.inadmissible())
	if v := s.Current; v != nil && v.Cluster.Adopted && v.Rollout == model.Replace && t.spec.Rollout == model.Overlap {
		// The Services of an adopted cluster would lead to the next one's pods too.
		t.spec.Rollout = model.Replace
	}
	if t.spec.Invalid != s.Invalid && t.spec.Invalid != "" {
		t.warn(reasonInvalidSpec, "%s", t.spec.Invalid)
	}
	s.Invalid = t.spec.Invalid

	if t.spec.Generation != s.Generation {
		// An edit may be the remedy, so it does not wait out a backoff.
		for _, v := range s.Versions() {
			v.Relaunch.At = time.Time{}
			if v.Job != nil {
				hasten(&v.Job.Search)
				hasten(&v.Job.Savepoint.Try)
			}
		}
	}
	s.Generation = t.spec.Generation

	if t.spec.Invalid != "" {
		t.spec = t.spec.Under(s.Policy)
		t.refuseChoice()
	} else {
		s.Policy = t.spec.Policy()
		t.hearTearDown()
		if v := s.Current; v != nil && v.Revision == t.spec.Revision {
			// Whether a job may be rescaled is no part of its revision.
			v.Outline = cmp.Or(t.spec.Outline, v.Outline)
		}
		if t.spec.Restore.From != s.RestoreFrom {
			t.hearRestoreFrom()
		}
		t.hearNonces()
	}
	t.hearCommand()
}

// inadmissible refuses a manifest that is sound by itself, but cannot follow what runs.
func (t *turn) inadmissible() string {
	s, spec := t.state, t.spec
	redeploys := spec.Nonces.Redeploy != s.Nonces.Redeploy
	switch old := s.Current; {
	case s.Attempt == 0:
		return ""
	case spec.Machine != s.Machine:
		return cmp.Or(spec.Fields.Job, "spec") + ": cannot be added or removed; make another resource instead"
	case redeploys && spec.Restore.From == "":
		return fmt.Sprintf("%s: a new value needs %s", spec.Fields.Redeploy, spec.Fields.RestoreFrom)
	case old == nil || old.Job == nil || old.Flink == spec.Flink || spec.Restore.Stateless || redeploys || spec.Nonces.Choice != s.Nonces.Choice || t.rewinding():
		return ""
	case old.Job.End == model.EndSuspended && old.Job.Newest().Kind == model.FromCheckpoint:
		return fmt.Sprintf("%s: cannot change while the job is suspended to a checkpoint; resume it on %s first", spec.Fields.Flink, old.Flink)
	default:
		return ""
	}
}
