package triggers

import (
	"cmp"
	"fmt"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/internal/model"
)

// ObserveSpec records in the state what has changed in the manifest. It returns the context with the spec that is in force.
func ObserveSpec(c *engine.Context) *engine.Context {
	s := c.State
	c = c.WithSpec(dropUsedNonces(c))
	c = c.WithSpec(admit(c))
	if c.Spec().Invalid != s.Invalid && c.Spec().Invalid != "" {
		c.Warn(engine.ReasonInvalidSpec, "%s", c.Spec().Invalid)
	}
	s.Invalid = c.Spec().Invalid

	if !s.Describes(c.Spec()) {
		// An edit may be the remedy, so it gets tries of its own, and does not wait out a backoff.
		for _, v := range s.Versions() {
			v.Relaunch = model.Try{}
			if v.Job != nil {
				engine.SkipRetryDelay(&v.Job.Search)
				engine.SkipRetryDelay(&v.Job.Savepoint.Try)
			}
		}
	}
	s.Generation, s.ScriptDigest = c.Spec().Generation, c.Spec().ScriptDigest

	if c.Spec().Invalid != "" {
		spec := c.Spec()
		spec.Policy = cmp.Or(s.Policy, spec.Policy)
		c = c.WithSpec(spec)
		discardUnderInvalidSpec(c)
	} else {
		s.Policy = c.Spec().Policy
		observeTearDown(c)
		if v := s.Current; v != nil && v.Revision == c.Spec().Revision {
			v.TemplateHash = c.Spec().TemplateHash // An earlier state format stored this hash only for the adaptive scheduler.
		}
		if child := s.BlueGreen.Active; child != nil && child.Revision == c.Spec().Revision {
			child.TemplateHash = c.Spec().TemplateHash
		}
		if c.Spec().Restore.From != s.RestoreFrom {
			observeRestoreFrom(c)
		}
		c = c.WithSpec(observeNonces(c))
		c = c.WithSpec(observeAutoscaler(c))
	}
	return c.WithSpec(observeCommand(c))
}

// admit returns the spec, adjusted to the running version or marked invalid if it cannot follow that version.
func admit(c *engine.Context) model.Intent {
	spec := c.Spec()
	spec.Invalid = cmp.Or(spec.Invalid, inadmissible(c))
	if v := c.State.Current; v != nil && v.Cluster.Adopted && v.Rollout == model.Replace && spec.Rollout == model.Overlap {
		// The Services of an adopted cluster would lead to the next cluster's pods too.
		spec.Rollout = model.Replace
	}
	return spec
}

// inadmissible says why a manifest that is valid by itself cannot follow the running version, or returns "".
func inadmissible(c *engine.Context) string {
	s, spec := c.State, c.Spec()
	redeploys := spec.Nonces.Redeploy != s.Nonces.Redeploy
	dropsState := inspect.DropsState(c) || redeploys || spec.Nonces.RestoreRequest != s.Nonces.RestoreRequest
	switch old := s.Current; {
	case s.Attempt == 0:
		return ""
	case spec.Machine != s.Machine:
		return cmp.Or(spec.Fields.Job, "spec") + ": cannot be added or removed; make another resource instead"
	case redeploys && spec.Restore.From == "":
		return fmt.Sprintf("%s: a new value needs %s", spec.Fields.Redeploy, spec.Fields.RestoreFrom)
	case old == nil || old.Job == nil || old.Flink == spec.Flink || dropsState:
		return ""
	case old.Job.End == model.EndSuspended && old.Job.Newest().Kind == model.FromCheckpoint:
		return fmt.Sprintf("%s: cannot change while the job is suspended to a checkpoint; resume it on %s first", spec.Fields.Flink, old.Flink)
	default:
		return ""
	}
}

// observeTearDown ties the name of the version to tear down to the present rollout, so that a later rollout does not obey it.
func observeTearDown(c *engine.Context) {
	s := c.State
	if c.Spec().TearDown != s.UsedTearDown {
		s.UsedTearDown = ""
	}
	if s.Target != nil && !inspect.Superseded(c) {
		s.Target.TearDown = c.Spec().TearDown
	}
}
