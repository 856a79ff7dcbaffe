package model

import (
	"slices"
	"time"
)

// NeedsUpgradeSlot reports whether a resource is about to replace what it runs.
// If concurrent upgrades are limited, it needs an upgrade slot for that.
func (s *State) NeedsUpgradeSlot() bool {
	return s.Phase == Updating && !s.Paused && s.Stall == "" && (s.Machine == ApplicationMachine && s.Current != nil || s.BlueGreen.Active != nil)
}

// HoldsUpgradeSlot reports whether a resource occupies an upgrade slot, which it does until the old cluster is gone.
// A resource that waits for a person or is in its bake time gives its slot up, and so does one whose old cluster has been terminating since before overdue.
// Any of them could otherwise hold up all other upgrades.
func (s *State) HoldsUpgradeSlot(overdue time.Time) bool {
	switch {
	case s.Stall != "", s.Paused, s.Phase == DualRunning, s.Phase == Deleting, s.Target.Baking():
		return false
	case s.Machine == BlueGreenMachine:
		return s.BlueGreen.Active != nil && (s.BlueGreen.Next != nil || s.Phase == Savepointing || s.Phase == Running && s.Unsettled && s.Since.After(overdue))
	default:
		removing := slices.ContainsFunc(s.Retired, func(cluster Cluster) bool { return cluster.Since.After(overdue) })
		return s.Machine == ApplicationMachine && s.Current != nil && (s.Target != nil || removing)
	}
}

// StopsForSuccessor reports whether the job is being stopped for a successor on a cluster of its own, so that the downtime has begun.
func (s *State) StopsForSuccessor() bool {
	return s.Phase == Savepointing && s.Current != nil && s.Current.Job.Savepoint.Stop && s.Target != nil && !s.Target.Suspend && !s.Current.Cluster.OnSessionCluster()
}
