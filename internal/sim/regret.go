package sim

import (
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// regret has a user whose deploy has failed try another edit, and change their mind the moment that Sluice acts on it.
// Chance alone would hardly ever bring the three together.
func (u *user) regret() bool {
	failed := func(name string) bool {
		r := u.cluster.resources.named(name)
		return r != nil && r.DeletionTimestamp == nil && u.stateOf(r).Phase == model.DeployFailed
	}
	switch {
	case failed(hostName):
		u.editHost(true)
		u.applyHost()
		if u.chance(0.5) {
			u.awaitPhase(hostName, model.RollingBackJob)
			return u.deleteHost()
		}
		u.awaitPhase(hostName, model.Updating)
		u.revertHost()
		u.applyHost()
	case failed(appName):
		declined := len(u.history) - 1
		u.newVersion(sound)
		u.apply()
		u.awaitPhase(appName, model.Updating)
		u.revertTo(declined)
	default:
		return false
	}
	return true
}

// awaitPhase returns in the very moment that a resource enters the phase, or when it seems that it will not.
func (w *world) awaitPhase(name string, phase model.Phase) {
	for end := w.now.Add(2 * time.Minute); w.violation == nil && w.next(end); {
		if r := w.cluster.resources.named(name); r == nil || phaseIn(r.Status) == phase {
			return
		}
	}
}
