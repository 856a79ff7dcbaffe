package dispatcher

import (
	"context"
	"time"

	"github.com/sluice-operator/sluice/dispatcher/observe"
	"github.com/sluice-operator/sluice/internal/idle"
	"github.com/sluice-operator/sluice/internal/model"
)

const (
	// quickStop is the time within which a job with little state stops. For a job that takes longer, one more step adds little.
	quickStop = time.Second
	// stopPoll is the pause between two polls of such a stop.
	stopPoll = 5 * time.Millisecond
)

// awaitQuickStop is the only wait within a step.
// No records are processed from the end of a stop until the next submission, so a step polls a stop in progress for a moment.
// If the stop ends, the input is updated for one more decision.
func (s *step) awaitQuickStop(ctx context.Context, input *model.Input) (stopped bool) {
	if !s.State.StopsForSuccessor() {
		return false
	}
	old := s.State.Current
	asked, seen := old.Job.Savepoint, input.Observed.Cluster(old.Cluster).Flink.Job(old.Job.ID)
	if asked.ID == "" || seen == nil {
		return false
	}
	if s.StandIn != nil {
		defer s.StandIn()()
	}
	ctx, cancel := context.WithTimeout(ctx, observe.FlinkTimeout)
	defer cancel()
	// The difference can be negative, if the clock of the replica that requested the stop is ahead.
	for s.Now().Sub(asked.At).Abs() < quickStop {
		savepoint, err := s.observer.JobManagers[old.Cluster.Incarnation].Savepoint(ctx, old.Job.ID, s.State.TriggerID(asked.Try))
		switch {
		case err == nil && savepoint.Path != "":
			seen.Savepoint, input.State, input.Now = observe.SavepointOf(savepoint, nil), s.State, s.now()
			return true
		case err != nil || savepoint.Done:
			return false // The next step also asks what has become of the job.
		}
		s.pause(ctx, stopPoll)
	}
	return false
}

func (s *step) pause(ctx context.Context, duration time.Duration) {
	if s.Pause == nil {
		idle.For(ctx, duration)
	} else {
		s.Pause(ctx, duration)
	}
}
