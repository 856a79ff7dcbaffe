package functions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice-operator/sluice/internal/model"
)

// Adoptable returns why a resource that another operator ran would not be adopted now, or nothing if it would.
func Adoptable(in model.Input) (objection string) {
	t := begin(in)
	if pending := t.examine(in.Observed.Heritage); pending != nil {
		return strings.TrimSuffix(pending.reason+". "+pending.wayOut, ". ")
	}
	return ""
}

// AsAdopted returns the state that such a resource's job would have, were it adopted now.
func AsAdopted(in model.Input) model.State {
	t, h := begin(in), in.Observed.Heritage
	switch {
	case t.examine(h) != nil && t.spec.Machine != model.Switcher, t.spec.Machine == model.Session:
	case t.spec.Machine == model.Switcher:
		t.state.Pair.Active = &model.Side{Colour: h.Cluster.Colour}
	default:
		t.state.Current = t.newVersion()
		t.state.Current.Cluster = h.Cluster
		t.adoptJob(t.state.Current, h)
	}
	return *t.state
}

// adopt takes over what another operator has left, and changes nothing that runs.
func (t *turn) adopt(h *model.Heritage) verdict {
	if pending := t.examine(h); pending != nil {
		return *pending
	}
	// The first write of this state left a gap in the status. An operator that still runs fills it, and drops the state.
	if !t.elapsed(t.state.Since, t.spec.Timing.Quiet) {
		waiting := wait("it is adopted once no other operator has written its status for %s", t.spec.Timing.Quiet)
		waiting.woken = true
		return *waiting
	}
	switch {
	case !t.seen.Recorded || !t.seen.Held && t.spec.Machine != model.Switcher && !t.spec.Deleting:
		t.do(model.Effect{Action: model.Hold})
		return *wait("recording revision %s", t.spec.Revision)
	case t.seen.Unmarked:
		t.do(model.Effect{Action: model.Mark})
		return *wait("marking its children as Sluice's")
	}

	s := t.state
	// A path that was left in the manifest has been used long ago.
	s.Attempt, s.Ran, s.Restore, s.Predecessor = h.Cluster.Incarnation, s.Machine != model.Session, nil, nil
	if s.Machine == model.Switcher {
		s.Pair.Active = &model.Side{
			Colour: h.Cluster.Colour, Attempt: s.Attempt, Revision: t.spec.Revision, Nonces: t.spec.Nonces, UID: t.seen.Sides[0].UID, Ran: true, Since: t.now,
		}
		return adopted("the %s side is adopted", h.Cluster.Colour)
	}
	s.Current = t.newVersion()
	v := s.Current
	v.Cluster, v.Cluster.Since, v.Suspend = h.Cluster, t.now, false
	if seen := t.seen.Cluster(v.Cluster).TaskManagers; seen.Exists && v.Cluster.Adopted {
		v.TaskManagers = seen.Replicas
	}
	if s.Machine == model.Session {
		t.track(v)
		t.vouch(v)
		return adopted("cluster %s is adopted as revision %s", v.Cluster.ID, v.Revision)
	}
	t.adoptJob(v, h)
	return adopted("job %s is adopted as revision %s", v.Job.ID, v.Revision)
}

// adopted leads to Running, which finds out at once if the job has ended.
func adopted(format string, args ...any) verdict {
	v := move(model.Running, reasonAdopted, format, args...)
	v.unsettled = true
	return v
}

func (t *turn) adoptJob(v *model.Version, h *model.Heritage) {
	job := &model.Job{ID: h.JobID, From: h.From, JobManager: model.UnknownJobManager, LaunchedAt: t.now, Ran: true, Status: model.JobRunning}
	v.Job, v.AllowUnclaimed = job, t.spec.Restore.AllowUnclaimed
	if h.End == "" {
		job.JobManager = t.flink(v).Process
		t.track(v)
		job.From = cmp.Or(job.From, model.SavepointAt(job.Counters.RestorePath))
		job.LaunchedAt = cmp.Or(job.StartedAt, job.LaunchedAt)
		return
	}
	job.Status, job.End, job.EndedAt, job.Left, job.Audited = model.JobFinished, h.End, t.now, h.Left, true
	if h.End == model.EndSuspended && !t.spec.Suspend {
		// It was stopped by a command, and stays so until the manifest changes.
		t.state.Halt = model.Halt{Shape: t.spec.Shape, Nonces: t.spec.Nonces}
	}
}

// examine is done when it is certain what runs, and that the manifest describes it.
func (t *turn) examine(h *model.Heritage) *verdict {
	switch {
	case t.spec.Invalid != "":
		return new(t.stallOnInvalid())
	case h.Obstacle != "":
		return leaveAlone(h.Obstacle)
	case h.Difference != "" && !t.spec.AdoptAsIs:
		return stall(model.StallNotAdopted, "an edit is pending, as what runs differs from the manifest in "+h.Difference,
			fmt.Sprintf("Undo it, or let the old operator roll it out; or set the annotation %s to true, and then ask for a restart", model.AdoptAnnotation))
	case t.spec.Machine == model.Switcher:
		return t.examineSide(h.Cluster.Colour)
	}

	seen := t.seen.Cluster(h.Cluster)
	switch {
	case h.End != "" && h.Cluster.Retired:
		return nil
	case seen.Host != nil && seen.Host.Closed != "":
		return t.awaitAnswer("its session cluster " + seen.Host.Closed)
	case h.Cluster.Retired:
		return leaveAlone("it has no JobManager")
	case seen.Flink == nil:
		return t.awaitAnswer(strings.TrimSuffix("its JobManager does not answer: "+cmp.Or(seen.Blocker, seen.Unreachable), ": "))
	case t.dismembered(h.Cluster) && (t.spec.Machine == model.Session || slices.ContainsFunc(seen.Flink.Jobs, active)):
		return leaveAlone("the workload of its TaskManagers is missing")
	case t.spec.Machine == model.Session:
		return nil
	}
	return t.examineJobs(h, seen.Flink)
}

func active(job model.ObservedJob) bool { return !job.Status.Terminal() }

func (t *turn) examineJobs(h *model.Heritage, flink *model.ObservedFlink) *verdict {
	var others []string
	for _, job := range flink.Jobs {
		if active(job) && (job.ID != h.JobID || h.End != "") {
			others = append(others, job.ID)
		}
	}
	slices.Sort(others)
	switch job := flink.Job(h.JobID); {
	case len(others) > 0:
		return leaveAlone("its cluster runs " + strings.Join(others, ", ") + ", which its status does not account for")
	case h.End != "":
		return nil
	case job == nil:
		return leaveAlone("Flink does not know of its job " + h.JobID)
	case job.Checkpoints == nil || !job.Checkpointing.Known:
		// Were the job lost now, a search that found nothing could not be told from one for a job without state.
		return t.awaitAnswer("Flink has not described the checkpoints of job " + h.JobID)
	default:
		return nil
	}
}

func (t *turn) examineSide(colour model.Colour) *verdict {
	if len(t.seen.Sides) != 1 || t.seen.Sides[0].Colour != colour {
		return leaveAlone(fmt.Sprintf("the %s side is not its only one", colour))
	}
	if side := t.seen.Sides[0]; !side.Phase.Settled() {
		return t.awaitAnswer(fmt.Sprintf("the %s side has to be adopted first: %s", colour, reasonOf(&side)))
	}
	return nil
}

func (t *turn) awaitAnswer(lack string) *verdict {
	if t.elapsed(t.state.Since, t.spec.Timing.Progress) {
		return stall(model.StallNotAdopted, lack, "Remove the cause; Sluice keeps looking")
	}
	return wait("%s", lack)
}

func leaveAlone(obstacle string) *verdict {
	return stall(model.StallNotAdopted, "Sluice leaves it alone, as "+obstacle,
		"Let the old operator settle it; or stop any job, delete its cluster, and choose its state with `sluice restore`")
}

// adopting reports a resource that is on its way to being adopted. Its deletion waits for that, as a savepoint may be owed.
func (t *turn) adopting() bool {
	if t.seen.Heritage == nil || !t.seen.Held || t.state.Phase != model.New || t.chosen() {
		return false
	}
	pending := t.examine(t.seen.Heritage)
	return pending == nil || pending.stall == ""
}

// dismembered reports a cluster that has lost a workload which cannot be restored: it was adopted, or its revision is gone.
// Only a new cluster can make up for that.
func (t *turn) dismembered(c model.Cluster) bool {
	seen := t.seen.Cluster(c)
	if seen.JobManager.Exists && (c.Style.Native || seen.TaskManagers.Exists) {
		return false
	}
	return c.Adopted || t.state.Current != nil && t.state.Current.Cluster == c && t.outcome(provision(t.state.Current)).Refused
}
