package sim

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// autoscaling returns the settings with the autoscaler on, and with more of its keys in pairs.
func autoscaling(settings flinkconf.Settings, keys ...string) flinkconf.Settings {
	all := flinkconf.Settings{autoscalerKey + "enabled": "true", intervalKey: "1 min"}
	maps.Copy(all, settings)
	for i := 0; i < len(keys); i += 2 {
		all[autoscalerKey+keys[i]] = keys[i+1]
	}
	return all
}

func steady(rate float64) flink.Load {
	return flink.Load{Rate: func(time.Time) float64 { return rate }, Cost: recordCost}
}

func (s story) parallelism() int { return s.ran()[len(s.ran())-1].Parallelism }

func (s story) lag() float64 { return s.flink.Lag(s.state().Current.Job.ID) }

func (s story) steps() int32 { return s.state().Autoscaler.Count }

// growTo4 plays a load that takes four subtasks, with the lag that builds up until the job has them.
func (s story) growTo4() {
	s.flink.SetLoad(steady(70))
	s.runFor(3 * time.Minute)
	s.flink.SetLoad(steady(240))
	s.runFor(6 * time.Minute)
	s.rests(model.Running)
	s.expect(s.parallelism() == 4 && s.steps() == 1 && s.lag() < 240, "after %d steps it has %d subtasks and a lag of %.0f", s.steps(), s.parallelism(), s.lag())
}

func TestEveryKindIsAutoscaledAndKeepsItsSize(t *testing.T) {
	styles := everyStyle()
	styles["FlinkSessionJob"] = manifest{apacheOptions: apacheOptions{kind: guestKind}} // A standalone session cluster has no slots to spare.
	for name, options := range styles {
		for scheduler, settings := range map[string]flinkconf.Settings{"default": nil, "adaptive": {schedulerKey: "adaptive"}} {
			t.Run(name+", "+scheduler, func(t *testing.T) {
				tellFrom(t, options, autoscaling(settings), func(s story) {
					generation := s.user.resource().Generation
					s.growTo4()
					s.expect(s.user.resource().Generation == generation, "the spec was written")
					s.expect((len(s.ran()) == 1) == (settings != nil), "%d jobs have run", len(s.ran()))
					for _, event := range []func(){
						func() { s.upgrade(sound) },
						func() { s.crashJobManagerOf(s.ran()[len(s.ran())-1]) },
						func() {
							s.edit(func(u *user) { u.suspend = true })
							s.rests(model.Suspended)
							s.edit(func(u *user) { u.suspend = false })
						},
					} {
						jobs := len(s.ran())
						event()
						s.until("another job runs", func() bool { return len(s.ran()) > jobs })
						s.rests(model.Running)
						s.expect(s.parallelism() == 4 && s.steps() == 1, "job %d has %d subtasks after %d steps", jobs+1, s.parallelism(), s.steps())
					}
					s.flink.SetLoad(steady(120))
					s.runFor(20 * time.Minute)
					s.expect(s.parallelism() == 2 && s.steps() == 2, "it has %d subtasks after %d steps", s.parallelism(), s.steps())
				})
			})
		}
	}
}

var nativeDeployment = everyStyle()["native FlinkDeployment"]

func TestAStepInLoadIsMetWithinTwoMinutes(t *testing.T) {
	tellFrom(t, nativeDeployment, autoscaling(adaptive), func(s story) {
		s.flink.SetLoad(steady(75))
		s.runFor(10*time.Minute + s.between(0, time.Minute))
		s.flink.SetLoad(steady(300))
		s.runFor(2 * time.Minute)
		s.expect(s.parallelism() >= 4, "it has %d subtasks", s.parallelism())
		s.runFor(4 * time.Minute)
		s.expect(s.steps() == 1 && s.lag() < 300, "after %d steps it has a lag of %.0f", s.steps(), s.lag())
	})
}

func TestNoiseCausesNoRescale(t *testing.T) {
	for _, period := range []time.Duration{5 * time.Second, time.Minute} {
		tellFrom(t, nativeDeployment, autoscaling(adaptive), func(s story) {
			s.scale(4)
			noisy := WithNoise(func(time.Duration) float64 { return 300 }, 0.2, period, s.random.Uint64())
			s.flink.SetLoad(flink.Load{Rate: func(at time.Time) float64 { return noisy(at.Sub(epoch)) }, Cost: recordCost})
			s.runFor(3 * time.Hour)
			s.expect(s.steps() == 0, "it has made %d steps: %+v", s.steps(), s.state().Autoscaler.Steps)
		})
	}
}

func TestAVertexThatLooksIdleUntilItIsOverloadedFlapsOnlyOnce(t *testing.T) {
	tellFrom(t, nativeDeployment, autoscaling(adaptive), func(s story) {
		load := steady(240)
		load.Asynchronous = true
		s.flink.SetLoad(load)
		s.runFor(time.Hour)
		steps := s.steps()
		s.runFor(2 * time.Hour)
		s.expect(steps <= 3 && s.steps() == steps && s.lag() < 240, "after %d steps in the first hour, it has %+v", steps, s.state().Autoscaler)
		load.Rate = steady(60).Rate
		s.flink.SetLoad(load)
		s.runFor(time.Hour)
		s.expect(s.parallelism() == 2, "with a quarter of the load it has %d subtasks", s.parallelism())
	})
}

func TestGrowthThatCannotHelpIsUndoneAndNamed(t *testing.T) {
	hot, throttled := steady(300), steady(300)
	hot.HotKey, throttled.Throttle = 0.9, 90
	for cause, load := range map[string]flink.Load{"hot key": hot, "throttled": throttled} {
		tellFrom(t, nativeDeployment, autoscaling(adaptive), func(s story) {
			s.flink.SetLoad(load)
			s.runFor(45 * time.Minute)
			autoscaler := s.state().Autoscaler
			s.expect(s.parallelism() == 1 && s.steps() == 2 && strings.Contains(autoscaler.Cause, cause), "it has %d subtasks: %+v", s.parallelism(), autoscaler)
			s.flink.SetLoad(steady(300))
			s.runFor(30 * time.Minute)
			s.expect(s.parallelism() >= 4 && s.state().Autoscaler.Cause == "", "with the cause gone it has %d subtasks: %+v", s.parallelism(), s.state().Autoscaler)
		})
	}
}

func TestAdviceOnlyChangesNothing(t *testing.T) {
	tellFrom(t, nativeDeployment, autoscaling(adaptive, "scaling.enabled", "false"), func(s story) {
		s.flink.SetLoad(steady(240))
		s.runFor(10 * time.Minute)
		advice := s.bus.reports[s.user.resource().Ref()].Advice
		s.expect(s.parallelism() == 1 && advice.Verdict == model.Held && advice.Slots >= 4, "it has %d subtasks, and the advice is %+v", s.parallelism(), advice)
	})
}

func TestTurningTheAutoscalerOffReturnsToTheManifestsSize(t *testing.T) {
	tellFrom(t, nativeDeployment, autoscaling(adaptive), func(s story) {
		s.growTo4()
		s.edit(func(u *user) { u.settings[autoscalerKey+"enabled"] = "false" })
		s.rests(model.Running)
		s.resumed(2, flink.StopSavepoint)
	})
}

func TestAJobIsAutoscaledAfterAFailedDeploy(t *testing.T) {
	tellFrom(t, nativeDeployment, autoscaling(adaptive), func(s story) {
		s.upgrade(noClass)
		s.rests(model.DeployFailed)
		s.flink.SetLoad(steady(240))
		s.runFor(4 * time.Minute)
		s.rests(model.DeployFailed)
		s.expect(s.jobs(1).Parallelism >= 4, "it has %d subtasks", s.parallelism())
	})
}

func TestNoUpgradeModeMeansNoUpgradeForTheAutoscaler(t *testing.T) {
	options := nativeDeployment
	options.modeLeftOut = true
	tellFrom(t, options, autoscaling(nil), func(s story) {
		s.flink.SetLoad(steady(240))
		s.runFor(10 * time.Minute)
		s.rests(model.Running)
		advice := s.bus.reports[s.user.resource().Ref()].Advice
		s.expect(s.jobs(1).Parallelism == 1 && strings.Contains(advice.Reason, "upgradeMode"), "the advice is %+v", advice)
	})
}

func TestAFailingSavepointLeavesAnAutoscaledJobRunning(t *testing.T) {
	tellFrom(t, nativeDeployment, autoscaling(nil), func(s story) {
		s.cluster.setFlinkFaults(flink.Faults{SavepointsFail: true})
		s.flink.SetLoad(steady(240))
		s.lookEvery(time.Second, "the step is given up", func() bool { return s.state().Autoscaler.Retry.Failures > 0 })
		s.rests(model.Running)
		s.jobs(1)
		s.cluster.setFlinkFaults(flink.Faults{})
		s.runFor(5 * time.Minute)
		s.expect(s.parallelism() >= 4, "it has %d subtasks", s.parallelism())
	})
}

func TestWipingRedisOnlyDelaysTheAutoscaler(t *testing.T) {
	tellFrom(t, nativeDeployment, autoscaling(adaptive), func(s story) {
		s.growTo4()
		s.flink.SetLoad(steady(60))
		for range 10 {
			s.runFor(3 * time.Minute)
			s.bus.flushRedis()
		}
		s.expect(s.parallelism() == 4, "it has %d subtasks without a whole interval of samples", s.parallelism())
		s.runFor(10 * time.Minute)
		s.expect(s.parallelism() == 2, "it has %d subtasks", s.parallelism())
	})
}

func TestTheNextBlueGreenChildKeepsTheSize(t *testing.T) {
	tellFrom(t, manifest{apacheOptions: apacheOptions{kind: pairKind}}, autoscaling(adaptive), func(s story) {
		s.flink.SetLoad(steady(240))
		s.runFor(6 * time.Minute)
		grown := s.jobs(1).Parallelism
		s.upgrade(sound)
		s.rests(model.Running)
		s.expect(grown > 1 && s.jobs(2).Parallelism == grown, "%d subtasks have become %d", grown, s.parallelism())
	})
}

func TestAJobThatAStepMakesFailRunsAgainAtItsOldSize(t *testing.T) {
	for name, moment := range map[string]func(story) bool{
		"during the step": func(s story) bool { return s.state().Phase == model.Rescaling && s.parallelism() > 1 },
		"soon after it":   func(s story) bool { return new(s.state().Autoscaler).LastStep().Result == model.StepChecking },
	} {
		t.Run(name, func(t *testing.T) {
			settings := autoscaling(adaptive)
			maps.Copy(settings, noRestarts)
			tellFrom(t, nativeDeployment, settings, func(s story) {
				s.flink.SetLoad(steady(240))
				s.lookEvery(100*time.Millisecond, "the larger job fails", func() bool { return moment(s) && s.throwInJob() })
				s.runFor(30 * time.Minute)
				s.rests(model.Running)
				s.expect(s.resumed(2, flink.Checkpoint).Parallelism == 1 && strings.Contains(s.state().Autoscaler.Cause, "failed"), "it has %+v", s.state().Autoscaler)
			})
		})
	}
}

func TestAStepThatWasRolledBackIsNotRepeatedSoon(t *testing.T) {
	tellFrom(t, nativeDeployment, autoscaling(noRestarts), func(s story) {
		s.flink.SetLoad(steady(240))
		s.lookEvery(100*time.Millisecond, "the larger job fails", func() bool { return s.parallelism() > 1 && s.throwInJob() })
		s.runFor(5 * time.Hour)
		s.rests(model.Running)
		s.expect(s.jobs(3).Parallelism == 1 && s.steps() == 1, "it has %+v", s.state().Autoscaler)
	})
}
