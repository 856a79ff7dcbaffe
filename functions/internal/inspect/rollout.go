package inspect

import (
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
)

// Superseded reports whether the manifest no longer asks for the target.
func Superseded(c *engine.Context) bool {
	target := c.State.Target
	if target.Autoscaling && Declined(c) {
		return false
	}
	other := target.Revision != c.Spec().Revision || target.Nonces != c.Spec().Nonces
	return c.Spec().Invalid == "" && (target.Suspend != c.Spec().Suspend || !target.Suspend && other)
}

// Declined reports whether the manifest asks for a deploy that has already failed or been torn down.
func Declined(c *engine.Context) bool {
	d := c.State.Declined
	if d == nil {
		return false
	}
	tornDown := d.Key == "" && d.Revision == c.Spec().Revision && d.Nonces == c.Spec().Nonces && !c.Spec().Suspend
	samePreflight := d.Preflight == "" || d.Preflight == c.Spec().PreflightPod
	return c.Spec().Invalid != "" || tornDown || d.Key == c.Spec().Key() && samePreflight
}

// KeepsOld reports whether the old job keeps running beside the target, as it does in BlueGreen mode.
func KeepsOld(c *engine.Context) bool {
	s := c.State
	return s.Target.Rollout == model.BlueGreen && !s.Target.Suspend && s.Current != nil && s.Current.Job.Live()
}

// CanGoBack reports whether the current version has a job, or is due to get one, so that giving up the target leaves a job running.
func CanGoBack(c *engine.Context) bool {
	old := Job(c, c.State.Current)
	return old.Live() || old.Interrupted()
}

// TookOver reports whether the previous version, if there is one, has handed over to this version.
func TookOver(c *engine.Context, v *model.Version) bool {
	if s := c.State; s.Machine == model.SessionMachine {
		return v == s.Current || s.Current == nil || s.Current.Cluster.Retired
	}
	return v.Job != nil
}

// WaitsForOld reports whether the version's cluster is not to be created yet, because the old one is still in use.
func WaitsForOld(c *engine.Context, v *model.Version) bool {
	return v.Rollout == model.Replace && !TookOver(c, v) && !ShareCluster(c)
}

// ShareCluster reports whether the current version and the target use the same cluster, as they do in a rescale.
func ShareCluster(c *engine.Context) bool {
	s := c.State
	return s.Current != nil && s.Target != nil && s.Current.Cluster.Incarnation == s.Target.Cluster.Incarnation
}

// SinksConflict reports whether a job with these sinks could lose records if a second job ran beside it.
func SinksConflict(c *engine.Context, sinks model.Sinks) bool {
	return sinks.MayCommit() && !c.Spec().ConcurrentSinks
}
