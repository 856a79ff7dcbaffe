package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// Moment is an entry of the history, in words for a person.
type Moment struct {
	Time time.Time
	// Title is a phase, a transition with the time that the old phase took, or a request.
	Title string
	// Why is the reason for what was decided.
	Why string
	// Saw summarises the observation, and Did names the effects.
	Saw, Did []string
	// Notices are the decision's notices, except one that only repeats Why.
	Notices []model.Notice
}

// Moment puts the entry into words.
func (e Entry) Moment() Moment {
	if e.Outcome != nil {
		data := e.Outcome.Data
		title := fmt.Sprintf("Request to %s (%s %s)", data.Request.Type.Verb(), data.Request.Source, data.Request.ID)
		if data.User != "" {
			title += " by " + data.User
		}
		return Moment{Time: e.Time, Title: title, Why: e.Outcome.String()}
	}

	in, decision := e.Record.Input, e.Record.Decision
	before, after := in.State, decision.State
	m := Moment{Time: e.Time, Title: string(after.Phase), Why: after.Reason, Saw: observations(in)}
	if from := cmp.Or(before.Phase, model.New); from != after.Phase {
		m.Title = fmt.Sprintf("%s → %s", from, after.Phase)
		if !before.Since.IsZero() {
			m.Title += ", after " + round(after.Since.Sub(before.Since)).String()
		}
	}
	if after.Stall != "" {
		m.Title += fmt.Sprintf(", stalled (%s)", after.Stall)
	}
	for _, effect := range decision.Effects {
		m.Did = append(m.Did, describeEffect(effect))
	}
	m.Notices = slices.DeleteFunc(slices.Clone(decision.Notices), func(n model.Notice) bool { return n.Message == m.Why })
	return m
}

// Repeats reports whether a moment adds nothing to the moment before it.
func (m Moment) Repeats(before Moment) bool {
	return m.Title == before.Title && m.Why == before.Why && len(m.Notices) == 0 && slices.Equal(m.Saw, before.Saw) && slices.Equal(m.Did, before.Did)
}

// News returns the observations that the moment before did not have.
func (m Moment) News(before Moment) []string {
	return slices.DeleteFunc(slices.Clone(m.Saw), func(seen string) bool { return slices.Contains(before.Saw, seen) })
}

// round keeps about three digits of a duration.
func round(d time.Duration) time.Duration {
	switch {
	case d < time.Second:
		return d.Round(time.Millisecond)
	case d < time.Minute:
		return d.Round(100 * time.Millisecond)
	default:
		return d.Round(time.Second)
	}
}

func observations(in model.Input) []string {
	var saw []string
	note := func(holds bool, format string, args ...any) {
		if holds {
			saw = append(saw, fmt.Sprintf(format, args...))
		}
	}
	note(in.Spec.Deleting && in.State.Phase != model.Deleting, "the resource is being deleted")
	note(!in.Spec.Deleting && in.Spec.Generation != in.State.Generation, "generation %d of the manifest, with revision %s", in.Spec.Generation, cmp.Or(in.Spec.Revision, "none"))
	note(model.IsNewNonce(in.Spec.Nonces.Token, in.State.Nonces.Token), "a request to restart")
	note(len(in.Observed.Unmanaged) > 0, "unmanaged: %s", strings.Join(in.Observed.Unmanaged, ", "))
	for _, cluster := range in.Observed.Clusters {
		saw = append(saw, describeCluster(cluster)...)
	}
	for _, child := range in.Observed.Children {
		note(true, "the %s child: %s", child.Colour, cmp.Or(string(child.Phase), "no status yet"))
	}
	for _, sessionJob := range in.Observed.SessionJobs {
		note(sessionJob.Busy, "session job %s is still running, or its final state is not known yet", sessionJob.Name)
	}
	for _, search := range in.Observed.Searches {
		var found []string
		for _, point := range search.Found {
			found = append(found, point.String())
		}
		note(search.Done, "the search for state: %s", cmp.Or(search.Problem, strings.Join(found, ", "), "nothing"))
	}
	for _, preflight := range in.Observed.Preflights {
		note(preflight.Verdict != "", "the preflight pod: %s", cmp.Or(preflight.Cause, string(preflight.Verdict)))
	}
	if snapshot := in.Observed.Snapshot; snapshot != nil {
		note(true, "the snapshot: %s", describeSavepoint(snapshot))
	}
	for _, outcome := range in.State.Outcomes {
		note(true, "the result of %s: %s", outcome.Action, cmp.Or(outcome.Error, "done"))
	}
	return saw
}

func describeCluster(c model.ObservedCluster) []string {
	parts := []string{fmt.Sprintf("%d/%d JobManagers and %d/%d TaskManagers ready",
		c.JobManager.Ready, max(c.JobManager.Replicas, c.JobManager.Pods), c.TaskManagers.Ready, max(c.TaskManagers.Replicas, c.TaskManagers.Pods))}
	switch {
	case c.Flink != nil && c.Flink.Capacity != nil:
		parts = append(parts, fmt.Sprintf("%d/%d slots free", c.Flink.Capacity.FreeSlots, c.Flink.Capacity.Slots))
	case c.Unreachable != "":
		parts = append(parts, "no answer from Flink: "+c.Unreachable)
	}
	if c.Session != nil && c.Session.Unavailable != "" {
		parts = []string{"the session cluster " + c.Session.Unavailable}
	}
	if obstacle := cmp.Or(c.Blocker, c.Crash); obstacle != "" {
		parts = append(parts, obstacle)
	}
	lines := []string{fmt.Sprintf("cluster %s: %s", c.ID, strings.Join(parts, ", "))}
	if c.Flink != nil {
		for _, job := range c.Flink.Jobs {
			lines = append(lines, describeJob(job))
		}
	}
	return lines
}

func describeJob(job model.ObservedJob) string {
	line := fmt.Sprintf("job %.8s: %s, %d/%d tasks running", job.ID, job.Status, job.Tasks.Running, job.Tasks.Total)
	if job.Savepoint != nil {
		line += ", savepoint " + describeSavepoint(job.Savepoint)
	}
	if len(job.Failures) > 0 {
		line += ", failed with " + job.Failures[0].Cause
	}
	return line
}

func describeSavepoint(savepoint *model.ObservedSavepoint) string {
	switch {
	case savepoint.Failure != "":
		return "failed: " + savepoint.Failure
	case savepoint.Unknown:
		return "unknown to Flink"
	case savepoint.Path != "" || savepoint.Pathless:
		return "complete"
	default:
		return "in progress"
	}
}

func describeEffect(effect model.Effect) string {
	switch {
	case effect.Stop:
		return fmt.Sprintf("%s and stop job %.8s", effect.Action, effect.JobID)
	case effect.JobID != "":
		return fmt.Sprintf("%s job %.8s", effect.Action, effect.JobID)
	case effect.Cluster.ID != "":
		return fmt.Sprintf("%s cluster %s", effect.Action, effect.Cluster.ID)
	case effect.Child.Colour != "":
		return fmt.Sprintf("%s for the %s child", effect.Action, effect.Child.Colour)
	default:
		return strings.TrimSpace(string(effect.Action) + " " + effect.Path)
	}
}
