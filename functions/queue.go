package functions

import (
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// Queues reports whether a resource is about to replace what it runs, and so needs its turn where upgrades are capped.
func Queues(s *model.State) bool {
	return s.Phase == model.Updating && !s.Paused && s.Stall == "" && (s.Machine == model.Application && s.Current != nil || s.Pair.Active != nil)
}

// Upgrades reports whether it has its turn, as it does until the old cluster is gone.
// One that waits for a person does not count, nor a removal that began before overdue: either could hold a whole fleet up.
func Upgrades(s *model.State, overdue time.Time) bool {
	switch {
	case s.Stall != "", s.Paused, s.Phase == model.DualRunning, s.Phase == model.Deleting:
		return false
	case s.Machine == model.Switcher:
		return s.Pair.Active != nil && (s.Pair.Next != nil || s.Phase == model.Savepointing || s.Phase == model.Running && s.Unsettled && s.Since.After(overdue))
	default:
		removing := slices.ContainsFunc(s.Retired, func(c model.Cluster) bool { return c.Since.After(overdue) })
		return s.Machine == model.Application && s.Current != nil && (s.Target != nil || removing)
	}
}

// presumedAtWork reports a job that is at work, or was until its JobManager fell silent a moment ago.
func (t *turn) presumedAtWork(v *model.Version) bool {
	if !working(v) || t.interrupted(v) {
		return false
	}
	return v.Job.TroubledSince.IsZero() || t.listed(v) == nil && !t.elapsed(v.Job.TroubledSince, recentFailure)
}

// awaitTurn is done unless too many others are being upgraded. A job that is not at work does not wait for its repair.
func (t *turn) awaitTurn(atWork bool) *verdict {
	if !t.seen.Queued || !atWork || t.spec.Suspend {
		return nil
	}
	v := wait("revision %s waits for other upgrades to end; the job runs on", t.spec.Revision)
	v.woken = Queues(&t.before)
	return v
}
