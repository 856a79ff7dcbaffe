package session

import (
	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/preflight"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/internal/model"
)

var updatingPhase = engine.Phase{
	Name:   model.Updating,
	Handle: updating,
	Next:   []model.Phase{model.Preflight, model.Draining, model.ClusterStarting, model.Running, model.DeployFailed},
}

// updating records the revision, and resizes the cluster or has it replaced.
func updating(c *engine.Context) engine.Result {
	s, spec := c.State, c.Spec()
	switch {
	case spec.Invalid != "" && s.Current == nil:
		return rollout.StallOnInvalidSpec(c)
	case !rolloutDue(c):
		return settle(c)
	}
	if pending := rollout.AwaitFinalizerAndRevision(c); pending != nil {
		return *pending
	}

	old, target := s.Current, inspect.NewVersion(c)
	s.Declined = nil
	if old != nil && spec.Scaling != "" && old.InPlaceHash == spec.InPlaceHash && old.Nonces == spec.Nonces {
		rollout.Resize(c, old, target)
		return settle(c)
	}
	if old != nil {
		rollout.UseUpRestart(c, old.Revision, &old.Nonces)
	}
	s.Target, target.Cluster = target, clusters.New(c)
	if preflight.NeedsPod(c) {
		return preflight.Begin(c)
	}
	return replace(c)
}

// replace has the old cluster drained, if there is one.
func replace(c *engine.Context) engine.Result {
	s, old := c.State, c.State.Current
	if old == nil || old.Cluster.Retired {
		return rollout.StartCluster(c)
	}
	s.Draining = true
	return engine.Move(model.Draining, engine.ReasonDraining, "cluster %s will be replaced once its jobs have stopped and saved their state", old.Cluster.ID)
}

func rolloutDue(c *engine.Context) bool {
	current := c.State.Current
	return c.Spec().Invalid == "" && !inspect.Declined(c) && (current == nil || current.Revision != c.Spec().Revision || current.Nonces != c.Spec().Nonces)
}

// settle ends a rollout by moving to a settled phase.
func settle(c *engine.Context) engine.Result {
	s := c.State
	s.Draining = false
	if inspect.Declined(c) {
		return engine.Move(model.DeployFailed, engine.ReasonDeployFailed, "%s", s.Declined.Cause).AsWarning()
	}
	result := engine.Move(model.Running, engine.ReasonClusterRunning, "revision %s is deployed", s.Current.Revision)
	result.Unsettled = rolloutDue(c) || clusters.SessionLost(c, s.Current)
	if !result.Unsettled {
		rollout.ForgetFailure(c)
	}
	return result
}
