package functions

import (
	"cmp"
	"fmt"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// hear notes what has changed in the manifest, whatever the phase.
func (t *turn) hear() {
	s, nonces := t.state, &t.spec.Nonces
	nonces.Restart, nonces.Redeploy = cmp.Or(nonces.Restart, s.Nonces.Restart), cmp.Or(nonces.Redeploy, s.Nonces.Redeploy)
	// Until Sluice has begun, a choice of state can be taken back.
	if nonces.Token = cmp.Or(nonces.Token, s.Nonces.Token); s.Attempt > 0 {
		nonces.Choice = cmp.Or(nonces.Choice, s.Nonces.Choice)
	}
	if s.Machine == model.Session && s.Attempt > 0 {
		// A session cluster has no state, so a choice can only give it leave to begin.
		nonces.Choice, s.Restore = s.Nonces.Choice, nil
	}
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

// hearRestoreFrom honours a new restore path before the first deploy has
// succeeded, and when no job runs properly and none can be started. A path that is merely
// left in the manifest never rewinds a job.
func (t *turn) hearRestoreFrom() {
	s, path := t.state, t.spec.Restore.From
	s.RestoreFrom = path
	requested := &model.RestorePoint{Kind: model.FromManifest, Path: path}

	if t.spec.Restore.FirstOnly {
		if path == "" {
			requested = &model.RestorePoint{}
		}
		if !s.Ran && !t.chosen() {
			s.Restore = requested
		}
		return
	}
	if s.Restore != nil && s.Restore.Kind == model.FromManifest {
		s.Restore = nil
	}
	stuck := s.Stall != "" || s.Phase == model.Failed || s.Phase == model.DeployFailed
	if path != "" && !t.chosen() && (s.Current == nil || stuck && !working(s.Current) || s.Target == nil && t.troubled(s.Current.Job)) {
		s.Restore = requested
	}
}

// hearNonces takes the values that a resource is created with for no request.
func (t *turn) hearNonces() {
	s, spec := t.state, t.spec
	if s.Attempt == 0 {
		s.Savepoints.Nonce, s.Checkpoints.Nonce = spec.Snapshots.Savepoints.Nonce, spec.Snapshots.Checkpoints.Nonce
	} else if spec.Nonces.Redeploy != s.Nonces.Redeploy {
		s.Restore = &model.RestorePoint{Kind: model.FromRedeploy, Path: spec.Restore.From}
	}
	switch choice := spec.Nonces.Choice; {
	case choice != "" && choice != s.Nonces.Choice:
		s.Restore, s.ChoiceLapsed = new(model.ChosenState(choice)), false
	case choice == "":
		t.forgetChoice()
	}
	s.Nonces = spec.Nonces
}

// rewinding reports that the next job is to start from requested state, whatever the last one left.
func (t *turn) rewinding() bool {
	return t.state.Restore != nil && t.state.Restore.Overrides()
}

// restoreField names what a user sets to choose other state.
func (t *turn) restoreField() string {
	if f := t.spec.Fields; t.spec.Restore.FirstOnly && t.state.Ran && f.Redeploy != f.RestoreFrom {
		return "a new " + f.Redeploy + " and " + f.RestoreFrom
	}
	return t.spec.Fields.RestoreFrom
}
