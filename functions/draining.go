package functions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sluice-operator/sluice/internal/model"
)

// draining holds a session cluster until each of its jobs has made its state safe.
func draining(t *turn) verdict {
	s := t.state
	if t.superseded() {
		t.dropTarget()
		return t.update()
	}
	if pending := t.awaitGuests(s.Current); pending != nil {
		return *pending
	}
	t.retire(s.Current.Cluster)
	s.Target.Since = t.now
	return t.startCluster()
}

// awaitGuests is done when removing the cluster costs no job its state, or it can do no more for them.
func (t *turn) awaitGuests(v *model.Version) *verdict {
	flink, seen := t.flink(v), t.seen.Cluster(v.Cluster)
	switch {
	case t.sessionLost(v), t.spec.Deleting && (!seen.JobManager.Exists || seen.JobManager.Terminating):
		return nil
	case !t.before.Draining:
		// A guest reads this before it submits, so only the guests as read afterwards are final.
		return hurry("closing cluster %s to new jobs", v.Cluster.ID)
	case flink == nil:
		return t.awaitSilentHost(v)
	}

	var strangers []string
	for _, job := range flink.Jobs {
		if !job.Status.Terminal() {
			strangers = append(strangers, job.ID)
		}
	}
	var busy []model.ObservedGuest
	for _, guest := range t.seen.Guests {
		running := len(strangers)
		strangers = slices.DeleteFunc(strangers, func(id string) bool { return slices.Contains(guest.Jobs, id) })
		// Of a job that it does not list, the JobManager has nothing to tell.
		if len(strangers) < running || guest.Busy && slices.ContainsFunc(guest.Jobs, func(id string) bool { return flink.Job(id) != nil }) {
			busy = append(busy, guest)
		}
	}

	switch {
	case len(busy) > 0:
		return t.waitFor(busy)
	case len(strangers) > 0 && t.spec.Session.AwaitStrangers:
		slices.Sort(strangers)
		return stall(model.StallUnknownJob, "the cluster runs jobs that have no resource: "+some(strangers),
			fmt.Sprintf("Stop them, or set %s to false to end them with the cluster", t.spec.Fields.AwaitStrangers))
	default:
		return nil
	}
}

// waitFor says what holds the cluster while these guests use it.
func (t *turn) waitFor(guests []model.ObservedGuest) *verdict {
	switch i := slices.IndexFunc(guests, func(g model.ObservedGuest) bool { return g.Obstacle != "" }); {
	case i >= 0:
		return stall(model.StallJobsRemain, guests[i].Name+" cannot leave the cluster", "Its status says: "+guests[i].Obstacle)
	case t.elapsed(t.state.Since, slowSavepoint*t.spec.Timing.Progress):
		return stall(model.StallJobsRemain, "the cluster is still in use by "+guestNames(guests), "See their status; Sluice keeps waiting")
	default:
		return hurry("waiting for %s to stop", guestNames(guests))
	}
}

// awaitSilentHost is done when the jobs are better off finding their state in the storage than waiting for their JobManager.
func (t *turn) awaitSilentHost(v *model.Version) *verdict {
	silent := wait("the JobManager of cluster %s does not answer, so its jobs cannot be stopped", v.Cluster.ID)
	busy := slices.ContainsFunc(t.seen.Guests, func(g model.ObservedGuest) bool { return g.Busy })
	running := slices.DeleteFunc(slices.Clone(t.seen.Guests), func(g model.ObservedGuest) bool { return !g.Running })
	switch {
	case v.JobManager == model.Broken && t.elapsed(v.DownSince, cancelGrace):
		return nil
	case !t.elapsed(v.DownSince, t.spec.Timing.Progress):
		return silent
	case busy && v.Process != "":
		// It is the one that they were given to, so they may be at work with more state than any checkpoint has.
		return stall(model.StallJobsRemain, silent.reason, "Make it reachable, or delete its pod to have them resume from stored state")
	case len(running) > 0:
		// Under HA any of its pods may run them. Each job asks the gate whether a checkpoint can stand in for its savepoint.
		pending := t.waitFor(running)
		pending.urgent = false
		return pending
	default:
		return nil
	}
}

func guestNames(guests []model.ObservedGuest) string {
	var names []string
	for _, guest := range guests {
		names = append(names, guest.Name)
	}
	return some(names)
}

func some(names []string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
