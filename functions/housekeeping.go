package functions

import (
	"slices"

	"github.com/sluice-operator/sluice/internal/model"
)

// keepHouse makes the children match the state that the phase's function has
// decided on: the functions say which clusters exist, and this brings it about.
func (t *turn) keepHouse(next model.Phase) {
	s := t.state
	// Until the first attempt, nothing out there is known to be Sluice's.
	if s.Attempt == 0 {
		return
	}
	if t.seen.Unmarked {
		t.do(model.Effect{Action: model.Mark})
	}
	t.removeClusters()
	if next != "" && next != model.Updating && !s.Check.Passed {
		s.Check = model.Check{} // Only Updating reads the answer.
	}
	t.endSearches()
	if t.spec.Inventory {
		t.takeInventory()
	}
	if !t.spec.Deleting {
		t.furnish()
	}
	for _, v := range s.Versions() {
		if t.wantsPods(v) && t.sizedFor(v) == v && !t.provisioned(v) {
			t.do(provision(v))
		}
		if seen := t.seen.Cluster(v.Cluster).TaskManagers; v.Swept == model.SweepTaskManagers && seen.Exists && !seen.Terminating {
			t.do(model.Effect{Action: model.Trim, Cluster: v.Cluster})
		}
		t.entrust(v)
	}
	t.cancelLateJobs()
	t.cancelRevenant()
	t.keepSnapshots(next)
	t.obey(next)
	if t.going() || len(s.Versions()) == 0 {
		return
	}

	if !t.seen.Held && s.Phase != model.Updating && next != model.Updating && !t.spec.Deleting {
		t.do(model.Effect{Action: model.Hold})
	}
	t.route()

	// A choice of state lapses once it is clear that the job runs on without it.
	if next.Settled() && working(s.Current) && (!t.rewinding() || t.chosen() && t.declined()) {
		s.Restore = nil
	}
}

// going reports a resource that is being deleted. A session cluster whose deletion is held back goes on as before.
func (t *turn) going() bool {
	return t.spec.Deleting && (t.state.Machine != model.Session || t.state.Draining)
}

func (t *turn) removeClusters() {
	s := t.state
	for _, seen := range t.seen.Clusters {
		inUse := slices.ContainsFunc(s.Versions(), func(v *model.Version) bool { return seen.Is(v.Cluster) && !v.Cluster.Retired })
		// A worker that paused may create a cluster long after it was removed.
		if !inUse && seen.Host == nil && !slices.ContainsFunc(s.Retired, seen.Is) {
			s.Retired = append(s.Retired, model.Cluster{ID: seen.ID, Incarnation: seen.Incarnation, Since: t.now, Retired: true})
		}
	}
	s.Retired = prune(s.Retired, func(c model.Cluster) bool {
		seen := t.seen.Cluster(c)
		if seen.Running() || seen.Service || seen.HAData || seen.ConfigMaps > 0 {
			t.do(model.Effect{Action: model.Dismantle, Cluster: c})
			return false
		}
		// HA data is looked up for retired clusters only, so this turn may not have seen it.
		if !slices.Contains(t.before.Retired, c) {
			return false
		}
		t.tell(reasonToreDownCluster, "cluster %s is removed", c.ID)
		return true
	})
}

func (t *turn) endSearches() {
	for _, search := range t.seen.Searches {
		wanted := slices.ContainsFunc(t.state.Jobs(), func(job *model.Job) bool {
			// Nothing reads the answer once the resource has come to rest.
			return job.Search.ID == search.ID && job.Left == nil && !t.elapsed(job.Search.At, 2*t.spec.Timing.Progress)
		})
		if !wanted && search.ID != t.state.Check.ID || t.spec.Deleting {
			t.do(model.Effect{Action: model.EndSearch, ID: search.ID})
		}
	}
}

func (t *turn) wantsPods(v *model.Version) bool {
	// An embedded job that has ended has no use for another JobManager.
	if v.Cluster.Borrowed() || v.Swept != "" || t.leftMissing(v) || v.Cluster.Style.Embedded && v.Job != nil && v.Job.End != "" {
		return false
	}
	if t.going() {
		// A job that still owes its final savepoint needs its TaskManagers for that.
		return !v.Cluster.Retired && t.seen.Cluster(v.Cluster).JobManager.Exists
	}
	waitsItsTurn := v.Rollout == model.Replace && !t.hasItsTurn(v) && !t.shareCluster()
	started := t.seen.Cluster(v.Cluster).JobManager.Exists || v.Job.Launched()
	return !v.Cluster.Retired && !waitsItsTurn && (started || len(t.predecessors(v)) == 0)
}

// hasItsTurn reports that any version before this one has made way for it.
func (t *turn) hasItsTurn(v *model.Version) bool {
	if s := t.state; s.Machine == model.Session {
		return v == s.Current || s.Current == nil || s.Current.Cluster.Retired
	}
	return v.Job != nil
}

// entrust leaves the recovery of an embedded job to HA, once there is HA data of it.
func (t *turn) entrust(v *model.Version) {
	c, seen := v.Cluster, t.seen.Cluster(v.Cluster)
	if c.Style.Embedded && c.HighAvailability && !c.Retired && !c.Adopted && v.Job.Live() && v.Job.Seen() && seen.ConfigMaps > 0 && seen.Entrusted != v.Job.ID {
		t.do(model.Effect{Action: model.Entrust, Cluster: c, JobID: v.Job.ID})
	}
}

func (t *turn) provisioned(v *model.Version) bool {
	seen := t.seen.Cluster(v.Cluster)
	fits := func(w model.ObservedWorkload, sized bool) bool {
		return w.Terminating || w.Exists && sized && w.Revision == v.Revision
	}
	if v.Cluster.Adopted {
		return !seen.TaskManagers.Exists || seen.TaskManagers.Revision == v.Revision && seen.TaskManagers.Replicas == taskManagers(v)
	}
	return seen.Service && !seen.Unconfigured && fits(seen.JobManager, seen.JobManager.Replicas > 0) &&
		(v.Cluster.Style.Native || fits(seen.TaskManagers, seen.TaskManagers.Replicas == taskManagers(v)))
}

// route has the stable Service of each colour follow the version that runs.
func (t *turn) route() {
	s := t.state
	serving := s.Versions()
	if len(serving) == 2 && s.Current.Cluster.Colour == s.Target.Cluster.Colour {
		serving = []*model.Version{s.Current}
		if t.hasItsTurn(s.Target) {
			serving[0] = s.Target
		}
	}
	if t.sweptAway() {
		serving = nil
	}
	for _, v := range serving {
		want := model.ObservedRoute{Colour: v.Cluster.Colour, ID: v.Cluster.ID, Incarnation: v.Cluster.Incarnation}
		if !v.Cluster.Retired && !v.Cluster.Borrowed() && !slices.Contains(t.seen.Routes, want) {
			t.do(model.Effect{Action: model.Route, Cluster: v.Cluster})
		}
	}
	for _, route := range t.seen.Routes {
		if !slices.ContainsFunc(serving, func(v *model.Version) bool { return v.Cluster.Colour == route.Colour }) {
			t.do(model.Effect{Action: model.Unroute, Cluster: model.Cluster{Colour: route.Colour}})
		}
	}
}
