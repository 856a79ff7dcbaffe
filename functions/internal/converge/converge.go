package converge

import (
	"cmp"
	"slices"

	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/jobs"
	"github.com/sluice-operator/sluice/functions/internal/snapshots"
	"github.com/sluice-operator/sluice/functions/internal/triggers"
	"github.com/sluice-operator/sluice/internal/model"
)

// Clusters asks for the effects that make the clusters, Services and auxiliary objects match the state.
// It also advances the work that continues in every phase, such as scheduled snapshots and commands.
func Clusters(c *engine.Context, next model.Phase) {
	s := c.State
	// Before the first attempt, no existing object is known to belong to Sluice.
	if s.Attempt == 0 {
		return
	}
	if c.Observed.Unlabelled {
		c.Do(model.Effect{Action: model.LabelAdoptedChildren})
	}
	removeClusters(c)
	if next != "" && next != model.Updating && !s.Check.Passed {
		s.Check = model.Check{} // Only Updating reads the answer.
	}
	if s.Current != nil && (!s.Phase.Settled() || !s.Current.Started()) {
		s.Current.SearchTrial.ID = "" // A trial starts afresh after whatever has interrupted it.
	}
	if s.Current != nil && cmp.Or(next, s.Phase) != model.Savepointing {
		s.Current.TimerSearch = model.Try{}
	}
	deleteSearchPods(c, cmp.Or(next, s.Phase))
	if c.Spec().Inventory {
		takeInventory(c)
	}
	if !c.Spec().Deleting {
		applyAuxiliaryObjects(c)
	}
	for _, v := range s.Versions() {
		applyCluster(c, v)
		if clusters.SizedFor(c, v) == v {
			jobs.ReplaceHungTaskManagers(c, v)
		}
	}
	clusters.CancelAbandonedJobs(c)
	jobs.CancelIfRecoveredAfterStop(c)
	snapshots.Maintain(c, next)
	triggers.FollowCommand(c, next)
	if inspect.BeingDeleted(c) || len(s.Versions()) == 0 {
		return
	}

	if !c.Observed.HasFinalizer && s.Phase != model.Updating && next != model.Updating && !c.Spec().Deleting {
		c.Do(model.Effect{Action: model.AddFinalizer})
	}
	applyStableServices(c)

	// A restore request is discarded once it is clear that the job keeps running without it.
	if next.Settled() && s.Current.Started() && (!inspect.Rewinding(c) || inspect.RestoreRequested(c) && inspect.Declined(c)) {
		s.Restore = nil
	}
}

func deleteSearchPods(c *engine.Context, phase model.Phase) {
	for _, search := range c.Observed.Searches {
		wanted := phase != model.Suspended && slices.ContainsFunc(c.State.Jobs(), func(job *model.Job) bool {
			// The time limit covers a resource that has settled, and will never read the result.
			return job.Search.ID == search.ID && job.FinalState == nil && !c.Elapsed(job.Search.At, 2*c.Spec().Timing.Progress)
		})
		current := c.State.Current
		ofRunningJob := current != nil && (current.SearchTrial.ID == search.ID || current.TimerSearch.ID == search.ID)
		if !wanted && !ofRunningJob && search.ID != c.State.Check.ID || c.Spec().Deleting {
			c.Do(model.Effect{Action: model.DeleteSearchPod, ID: search.ID})
		}
	}
	for _, pod := range c.Observed.Preflights {
		if target := c.State.Target; target == nil || target.PreflightPod.ID != pod.ID || c.Spec().Deleting {
			c.Do(model.Effect{Action: model.DeleteSearchPod, ID: pod.ID})
		}
	}
}

// applyAuxiliaryObjects makes the auxiliary objects match the manifest. Their kinds are recorded before any object is created,
// and are never forgotten, because a delayed worker may create an object long after it was last wanted.
func applyAuxiliaryObjects(c *engine.Context) {
	observed := c.Observed.AuxiliaryObjects
	c.State.AuxiliaryKinds = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.State.AuxiliaryKinds, observed.Wanted, observed.Present))))
	switch {
	case inspect.FullyCleanedUp(c) && len(observed.Present) > 0:
		c.Do(model.Effect{Action: model.DeleteAuxiliaryObjects})
	case !inspect.FullyCleanedUp(c) && observed.Outdated:
		c.Do(model.Effect{Action: model.ApplyAuxiliaryObjects})
	}
}
