// Package functions holds one pure function for each phase of an application.
//
// A function is given the manifest's intent, the stored state and what was
// observed, and answers with the next state and the effects to perform. It does
// no I/O and reads no clock, so any decision can be repeated from its input.
package functions

import (
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

var phases = map[model.Phase]func(*turn) verdict{
	model.New:             fresh,
	model.Updating:        updating,
	model.ClusterStarting: clusterStarting,
	model.Rescaling:       rescaling,
	model.Preflight:       preflight,
	model.Savepointing:    savepointing,
	model.Cancelling:      cancelling,
	model.Recovering:      recovering,
	model.SubmittingJob:   submittingJob,
	model.Running:         running,
	model.DualRunning:     dualRunning,
	model.RollingBackJob:  rollingBackJob,
	model.DeployFailed:    deployFailed,
	model.Suspended:       suspended,
	model.Finished:        finished,
	model.Failed:          failed,
	model.Deleting:        deleting,
}

// Decide makes at most one transition. It does not change its input.
func Decide(in model.Input) model.Decision {
	t := begin(in)
	for _, v := range t.state.Versions() {
		t.track(v)
	}
	t.hear()

	var v verdict
	if t.spec.Deleting && t.state.Phase != model.Deleting {
		v = startDeleting(t)
	} else {
		v = phases[t.state.Phase](t)
	}
	t.keepHouse(v.next)
	v = t.backOff(v)
	return t.conclude(v)
}

// hear notes what has changed in the manifest, whatever the phase.
func (t *turn) hear() {
	s := t.state
	if t.spec.Invalid != s.Invalid && t.spec.Invalid != "" {
		t.warn(reasonInvalidSpec, "%s", t.spec.Invalid)
	}
	s.Invalid = t.spec.Invalid

	if t.spec.Generation != s.Generation {
		// An edit may be the remedy, so it does not wait out a backoff.
		for _, v := range s.Versions() {
			v.Relaunch.At = time.Time{}
			if v.Job != nil {
				hasten(&v.Job.Search)
				hasten(&v.Job.Savepoint.Try)
			}
		}
	}
	s.Generation = t.spec.Generation

	if t.spec.Invalid == "" && t.spec.Restore.From != s.RestoreFrom {
		t.hearRestoreFrom()
	}
}

// hearRestoreFrom honours a new restore path before the first deploy has
// succeeded, and when no job runs properly and none can be started. A path that is merely
// left in the manifest never rewinds a job.
func (t *turn) hearRestoreFrom() {
	s, path := t.state, t.spec.Restore.From
	if s.Restore != nil && s.Restore.Kind == model.FromManifest {
		s.Restore = nil
	}
	s.RestoreFrom = path

	stuck := s.Stall != "" || s.Phase == model.Failed || s.Phase == model.DeployFailed
	if path != "" && (s.Current == nil || stuck && !working(s.Current) || s.Target == nil && t.troubled(s.Current.Job)) {
		s.Restore = &model.RestorePoint{Kind: model.FromManifest, Path: path}
	}
}

func (t *turn) conclude(v verdict) model.Decision {
	s := t.state
	if v.next != "" {
		s.Phase, s.Since = v.next, t.now
		t.notices = append(t.notices, model.Notice{Reason: v.event, Message: v.reason, Warning: v.warning})
	}
	s.Reason, s.Stall, s.Unsettled = v.reason, v.stall, v.unsettled
	if v.stall != "" {
		s.Reason += ". " + v.wayOut
		if v.stall != t.before.Stall && v.stall != model.StallInvalidSpec {
			t.warn(string(v.stall), "%s", s.Reason)
		}
	}

	due := t.since(t.before.UpdatedAt) >= t.spec.Timing.Refresh
	switch {
	case !withoutCounters(s).Equal(withoutCounters(&t.before)), due && !s.Equal(&t.before):
		s.UpdatedAt = t.now
	default:
		*s = t.before.Clone()
	}
	return model.Decision{State: *s, Effects: t.effects, Notices: t.notices, After: t.pace(v)}
}

// withoutCounters strips what is not worth a write of its own. That a job has
// a checkpoint at all is worth one: it rules out a start from older state.
func withoutCounters(s *model.State) *model.State {
	bare := s.Clone()
	for _, v := range bare.Versions() {
		v.Counters = model.ClusterCounters{}
		if v.Job != nil {
			v.Job.Counters = model.JobCounters{Checkpoint: model.RestorePoint{Kind: v.Job.Counters.Checkpoint.Kind}}
		}
	}
	return &bare
}

// pace polls quickly after a change, and slower as the wait grows.
func (t *turn) pace(v verdict) time.Duration {
	quiet, slowest := t.since(t.state.UpdatedAt), t.spec.Timing.Poll
	var after time.Duration
	switch {
	case v.next != "":
		return 0
	case v.stall != "":
		after = slowest
	case t.state.Phase.Settled() && !v.busy && len(t.effects) == 0:
		after = max(t.since(t.state.Since)/4, time.Second)
	case v.urgent:
		after = min(max(quiet/16, 20*time.Millisecond), time.Second)
	default:
		after = min(max(quiet/16, 200*time.Millisecond), 2*time.Second)
	}
	if t.alarm > 0 {
		after = min(after, t.alarm)
	}
	return min(after, slowest)
}
