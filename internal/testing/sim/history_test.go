package sim

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/history"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// export keeps decisions as `sluice history -o json` writes them.
type export struct{ bytes.Buffer }

func (e *export) Record(_ context.Context, record history.Record) error {
	_, encoded, err := record.Encode()
	fmt.Fprintf(e, "%s\n", encoded)
	return err
}

// replays checks that every decision comes out the same, and returns how many there are.
func (e *export) replays(t *testing.T) (count int) {
	t.Helper()
	for entry, err := range history.Read(bytes.NewReader(e.Bytes())) {
		if err != nil {
			t.Fatal(err)
		}
		if differences, err := entry.Record.Replay(); err != nil || differences != nil {
			t.Fatalf("%s: error %v, differences %v", entry.Moment().Title, err, differences)
		}
		count++
	}
	return count
}

func TestEveryRecordedDecisionReplays(t *testing.T) {
	for seed := range uint64(12) {
		var recorded export
		w := newWorld(seed, kindOf(seed), nil)
		w.bus.dispatcher.History = &recorded
		w.play(autoscales(seed))
		w.close()
		if recorded.replays(t) == 0 || w.violation != nil {
			t.Errorf("seed %d has no decisions, or broke a promise: %v", seed, w.violation)
		}
	}
}

func TestAJobAtRestAddsNothingToTheHistory(t *testing.T) {
	tell(t, nil, func(s story) {
		var recorded export
		s.runFor(time.Minute)
		before := s.state().UpdatedAt
		s.bus.dispatcher.History = &recorded
		s.runFor(10 * time.Minute)
		s.expect(s.state().UpdatedAt.After(before) && recorded.Len() == 0, "the counters were not refreshed, or that was recorded: %s", &recorded)
	})
}

func TestTheHistoryQuotesNoSettingAndNoArgument(t *testing.T) {
	settings := flinkconf.Settings{"kafka.brokers": "broker-7:9092", "s3.secret-key": "hunter2"}
	for _, kind := range []apacheOptions{{kind: lyftKind}, native, guest} {
		tellOf(t, kind, settings, func(s story) {
			var recorded export
			s.bus.dispatcher.History = &recorded
			s.toRunningJob(func(jm *flink.JobManager, run flink.Run) {
				jm.FailJob(run.JobID, "no route to broker-7:9092 with hunter2 for "+strings.Join(run.Args, " "))
			})
			s.until("the status has the failure", func() bool { return s.state().Current.Job.Counters.Failures > 0 })
			s.upgrade(sound)
			s.rests(model.Running)

			text := recorded.String()
			s.expect(recorded.replays(t) > 0 && strings.Contains(text, "no route to ******"), "the failure is not in the history")
			for _, private := range []string{"broker-7", "hunter2", "--uid", " count"} {
				s.expect(!strings.Contains(text, private), "the history has %q", private)
			}
		})
	}
}
