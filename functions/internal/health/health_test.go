package health_test

import (
	"testing"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

const tooManyFailedCheckpoints = "org.apache.flink.util.FlinkRuntimeException: Exceeded checkpoint tolerable failure threshold."

func shows(health string) scenario.Status { return scenario.Status{Health: health} }

func all(changes ...func(*scenario.Scene)) func(*scenario.Scene) {
	return func(s *scenario.Scene) {
		for _, change := range changes {
			change(s)
		}
	}
}

// restarted has Flink restart the job a second ago.
func restarted(cause string) func(*scenario.Scene) {
	return func(s *scenario.Scene) {
		listed := s.Job(s.State.Foremost())
		listed.ChangedAt = s.Now.Add(-time.Second)
		listed.Failures = []model.Failure{{At: listed.ChangedAt, Cause: cause}}
	}
}

func answers(answer model.ObservedSavepoint) func(*scenario.Scene) {
	return func(s *scenario.Scene) { s.Job(s.State.Foremost()).RequestedCheckpoint = &answer }
}

func TestH1AJobThatCannotCheckpoint(t *testing.T) {
	const cause = "java.io.IOException: Mkdirs failed to create file:/checkpoints/chk-8"
	fails, threshold := answers(model.ObservedSavepoint{Failure: cause}), restarted(tooManyFailedCheckpoints)
	scenario.Run(t, model.Running, []scenario.Row{
		{
			Name: "it is unhealthy with the root cause until a checkpoint completes, and stalls meanwhile", Scene: scenario.Steady, Given: threshold,
			Ready: true, Does: "TakeCheckpoint old-job", Shows: shows("Degraded CheckpointPending"),
			Then: []scenario.Step{
				{After: time.Second, Given: fails, Shows: shows("Unhealthy CheckpointsFailing"), Quotes: []string{cause}},
				{After: 30 * time.Second, Shows: shows("Unhealthy CheckpointsFailing")},
				{After: 6 * time.Minute, Stall: model.StallCheckpointsFailing, Does: "TakeCheckpoint old-job", Quotes: []string{cause}},
				{After: time.Second, Given: scenario.Checkpointed, Ready: true, Shows: shows("Healthy")},
			},
		},
		{
			Name: "the restarts that failed checkpoints cause have the root cause too", Scene: scenario.Steady, Given: threshold,
			Ready: true, Does: "TakeCheckpoint old-job",
			Then: []scenario.Step{
				{After: 10 * time.Second, Given: all(fails, threshold)},
				{After: 10 * time.Second, Given: threshold, Shows: shows("Unhealthy CheckpointsFailing"), Quotes: []string{cause}},
			},
		},
		{
			Name: "a request that meets a restart is made again at once, and is not the cause", Scene: scenario.Steady, Given: threshold,
			Ready: true, Does: "TakeCheckpoint old-job",
			Then: []scenario.Step{
				{
					After: time.Second, Given: answers(model.ObservedSavepoint{Failure: "Aborting checkpoint. Failure reason: Not all required tasks are currently running."}),
					Ready: true, Shows: shows("Degraded CheckpointPending"),
				},
				{After: time.Second, Ready: true, Does: "TakeCheckpoint old-job"},
			},
		},
		{
			Name: "an overdue checkpoint is asked for, and makes the job unhealthy if it never comes", Scene: scenario.Steady, Ready: true, Shows: shows("Healthy"),
			Then: []scenario.Step{
				{After: 90 * time.Second, Ready: true, Shows: shows("Healthy")},
				{After: 2 * time.Second, Ready: true, Shows: shows("Degraded CheckpointOverdue")},
				{After: 15 * time.Second, Ready: true, Does: "TakeCheckpoint old-job"},
				{After: 5 * time.Minute, Given: answers(model.ObservedSavepoint{}), Shows: shows("Unhealthy CheckpointOverdue")},
			},
		},
		{
			Name: "a checkpoint that takes long is not overdue", Scene: scenario.Steady, After: 10 * time.Minute,
			Given: func(s *scenario.Scene) { s.Current().Job.Counters.CheckpointDuration = 5 * time.Minute },
			Ready: true, Shows: shows("Healthy"),
		},
		{
			Name: "a Flink that takes no request is not asked again, and its refusal is no failure", Scene: scenario.Steady, Given: threshold,
			Ready: true, Does: "TakeCheckpoint old-job",
			Then: []scenario.Step{
				{Given: func(s *scenario.Scene) {
					request := model.Effect{Action: model.TakeCheckpoint, Cluster: s.Current().Cluster, JobID: "old-job", ID: s.Current().Job.RequestedCheckpoint.ID}
					s.Answer(request, model.Outcome{Error: "not found", Refused: true})
				}, Ready: true},
				{After: time.Minute, Ready: true, Shows: shows("Degraded CheckpointPending")},
			},
		},
	})
}

func TestH2AJobThatKeepsRestarting(t *testing.T) {
	const cause = "java.sql.SQLException: connection pool exhausted"
	crashesAndCheckpoints := all(restarted(cause), scenario.Checkpointed)
	evicted := all(restarted("org.apache.flink.util.FlinkExpectedException: The TaskExecutor is shutting down."), scenario.Checkpointed)
	deployed := scenario.Vary(scenario.Steady, func(s *scenario.Scene) { s.State.Previous, s.Current().Since = "older", s.Now })
	scenario.Run(t, model.Running, []scenario.Row{
		{
			Name: "a crash every minute stays unhealthy between the crashes, and names the way back", Scene: deployed, Given: crashesAndCheckpoints,
			Ready: true, Shows: shows("Healthy"),
			Then: []scenario.Step{
				{After: time.Minute, Given: crashesAndCheckpoints, Ready: true, Shows: shows("Degraded RestartLoop"), Quotes: []string{cause, "sluice rollback"}},
				{After: time.Minute, Given: crashesAndCheckpoints, Shows: shows("Unhealthy RestartLoop"), Quotes: []string{cause, "sluice rollback"}},
				{After: 110 * time.Second, Given: scenario.Checkpointed, Shows: shows("Unhealthy RestartLoop")},
				{After: 10 * time.Second, Given: scenario.Checkpointed, Ready: true, Shows: shows("Healthy")},
			},
		},
		{
			Name: "the evictions of a node upgrade only degrade a job", Scene: scenario.Steady, Given: evicted, Ready: true,
			Then: []scenario.Step{
				{After: time.Minute, Given: evicted, Ready: true},
				{After: time.Minute, Given: evicted, Ready: true, Shows: shows("Degraded RestartLoop")},
			},
		},
		{
			Name: "so do crashes that lie far apart", Scene: scenario.Steady, Given: crashesAndCheckpoints, Ready: true,
			Then: []scenario.Step{
				{After: 5 * time.Minute, Given: crashesAndCheckpoints, Ready: true},
				{After: 5 * time.Minute, Given: crashesAndCheckpoints, Ready: true, Shows: shows("Degraded RestartLoop")},
			},
		},
		{
			Name: "the failures of one incident are one restart", Scene: scenario.Steady, Ready: true, Shows: shows("Healthy"),
			Given: func(s *scenario.Scene) {
				s.Job(s.Current()).Failures = []model.Failure{{At: scenario.Ago(3 * time.Second)}, {At: scenario.Ago(4 * time.Second)}, {At: scenario.Ago(5 * time.Second)}}
			},
		},
		{
			Name: "a job with a long interval is asked for a checkpoint once it is stable", Scene: scenario.Steady, After: time.Second,
			Given: all(restarted(cause), func(s *scenario.Scene) { s.Current().Job.Checkpointing.Interval = time.Hour }),
			Ready: true, Shows: shows("Degraded CheckpointPending"), Quotes: []string{cause},
			Then: []scenario.Step{
				{After: 15 * time.Second, Ready: true, Does: "TakeCheckpoint old-job"},
				{After: time.Second, Given: answers(model.ObservedSavepoint{Pathless: true}), Ready: true},
				{After: time.Second, Given: scenario.Checkpointed, Ready: true, Shows: shows("Healthy")},
			},
		},
	})
}

func TestH2AVersionProvesItself(t *testing.T) {
	const cause = "java.io.IOException: Mkdirs failed"
	stable := scenario.Vary(scenario.Stabilizing, func(s *scenario.Scene) { s.Target().Job.StableSince = scenario.Ago(time.Minute) })
	baking := scenario.Vary(stable, scenario.Checkpointed, func(s *scenario.Scene) { s.Spec.BakeTime = 5 * time.Minute })
	crashes := all(restarted("java.sql.SQLException"), scenario.Checkpointed)
	fails := scenario.Step{Given: answers(model.ObservedSavepoint{Failure: cause})}
	deployed, bakes, rollsBack := []string{engine.ReasonJobRunning}, []string{engine.ReasonBaking}, []string{engine.ReasonRollingBack}
	scenario.Run(t, model.SubmittingJob, []scenario.Row{
		{
			Name: "it is deployed once the checkpoint that Sluice asks for is complete", Scene: stable, Does: "TakeCheckpoint new-job", Shows: shows("Progressing"),
			Then: []scenario.Step{{Given: scenario.Checkpointed, Next: model.Running, Ready: true, Does: "DeleteCluster old", Informs: deployed, Shows: shows("Healthy")}},
		},
		{
			Name: "it is rolled back if its checkpoints fail", Scene: stable, Does: "TakeCheckpoint new-job",
			Then: []scenario.Step{
				fails, {After: 2 * time.Second, Does: "TakeCheckpoint new-job"},
				fails, {After: 4 * time.Second, Does: "TakeCheckpoint new-job"},
				{Given: fails.Given, Next: model.RollingBackJob, Warns: rollsBack, Quotes: []string{cause}},
			},
		},
		{
			Name: "one that takes no checkpoints needs none", Scene: stable, Given: func(s *scenario.Scene) { s.Target().Job.Checkpointing.Interval = 0 },
			Next: model.Running, Ready: true, Does: "DeleteCluster old", Informs: deployed,
		},
		{
			Name: "the old cluster goes as the bake time begins", Scene: baking, Does: "DeleteCluster old", Informs: bakes, Polls: scenario.Rarely,
			Then: []scenario.Step{
				{After: 5*time.Minute - time.Second, Given: scenario.Checkpointed, Does: "DeleteCluster old"},
				{After: time.Second, Next: model.Running, Ready: true, Does: "DeleteCluster old", Informs: deployed},
			},
		},
		{
			Name: "one restart begins the bake time again, and a second rolls back", Scene: baking, Does: "DeleteCluster old", Informs: bakes,
			Then: []scenario.Step{
				{After: 4 * time.Minute, Given: crashes, Does: "DeleteCluster old"},
				{After: 2 * time.Minute, Given: scenario.Checkpointed, Does: "DeleteCluster old"},
				{After: time.Minute, Given: crashes, Next: model.RollingBackJob, Does: "DeleteCluster old", Warns: rollsBack, Quotes: []string{"SQLException", "5m0s"}},
			},
		},
		{
			Name: "without rollback, a failed bake time stalls", Scene: baking, Given: func(s *scenario.Scene) { s.Spec.NoRollback = true }, Does: "DeleteCluster old", Informs: bakes,
			Then: []scenario.Step{
				{After: time.Minute, Given: crashes, Does: "DeleteCluster old"},
				{After: time.Minute, Given: crashes, Stall: model.StallJobNotRunning, Does: "DeleteCluster old", Quotes: []string{"SQLException", "sluice rollback"}},
			},
		},
		{
			Name: "a later edit does not wait for the bake time", Scene: baking, Does: "DeleteCluster old", Informs: bakes,
			Then: []scenario.Step{{Given: func(s *scenario.Scene) { s.Spec.Revision = "newer" }, Next: model.Running, Does: "DeleteCluster old", Informs: deployed}},
		},
		{
			Name: "a rescale has no bake time", Scene: baking, Given: func(s *scenario.Scene) { s.Current().TemplateHash, s.Target().TemplateHash = "same", "same" },
			Next: model.Running, Ready: true, Does: "DeleteCluster old", Informs: deployed,
		},
	})
}

func TestH3ASinkThatCommitsNothing(t *testing.T) {
	sinks := func(kind model.Sinks) func(*scenario.Scene) {
		return func(s *scenario.Scene) { s.Current().Job.Checkpointing.Interval, s.Current().Job.Sinks = 0, kind }
	}
	scenario.Run(t, model.Running, []scenario.Row{
		{Name: "a committer needs checkpoints", Scene: scenario.Steady, Given: sinks(model.CommittingSinks), Ready: true, Shows: shows("Degraded CheckpointsDisabled")},
		{Name: "other sinks do not", Scene: scenario.Steady, Given: sinks(model.SinkFunctions), Ready: true, Shows: shows("Healthy")},
	})
}

func TestH4ATaskManagerThatHangs(t *testing.T) {
	registered := scenario.Vary(scenario.Steady, func(s *scenario.Scene) { s.Current().Registration.UpTo = scenario.Ago(time.Minute) })
	unregistered := func(age time.Duration) func(*scenario.Scene) {
		return func(s *scenario.Scene) {
			s.Cluster(s.Current()).Unregistered = []model.ObservedTaskManager{{Pod: "tm-1", Process: "uid/0", StartedAt: scenario.Ago(age)}}
		}
	}
	replaced := scenario.Step{
		After: 30 * time.Second, Given: scenario.Checkpointed, Ready: true, Does: "DeleteTaskManagerPod old", Warns: []string{engine.ReasonTaskManagerReplaced},
		With: func(e model.Effect) bool { return e.ID == "uid/0" },
	}
	scenario.Run(t, model.Running, []scenario.Row{
		{
			Name: "one that was registered is named, and then replaced", Scene: registered, Given: unregistered(time.Minute),
			Ready: true, Shows: shows("Degraded PodsNotReady"), Quotes: []string{"tm-1"}, Then: []scenario.Step{replaced},
		},
		{
			Name: "one that keeps the job down is named before earlier restarts", Scene: registered,
			Given: func(s *scenario.Scene) {
				unregistered(time.Minute)(s)
				s.Current().RestartSeries = model.RestartSeries{Count: 4, Faults: 4, First: scenario.Ago(time.Minute), Last: model.Failure{At: scenario.Now}, Gap: time.Second}
				s.Job(s.Current()).Tasks.Running = 0
			},
			Shows: shows("Unhealthy TasksNotRunning"), Quotes: []string{"tm-1"},
		},
		{
			Name: "one that registers again stays", Scene: registered, Given: unregistered(time.Minute), Ready: true,
			Then: []scenario.Step{{After: 30 * time.Second, Given: func(s *scenario.Scene) { s.Cluster(s.Current()).Unregistered = nil }, Ready: true, Shows: shows("Healthy")}},
		},
		{
			Name: "one that is starting has the progress timeout", Scene: registered, Given: unregistered(time.Second), Ready: true,
			Then: []scenario.Step{
				{After: 4 * time.Minute, Given: scenario.Checkpointed, Ready: true, Shows: shows("Healthy")},
				{After: time.Minute, Given: scenario.Checkpointed, Ready: true},
				replaced,
			},
		},
		{
			Name: "none is replaced during a pause", Scene: registered, Given: all(unregistered(time.Minute), func(s *scenario.Scene) { s.Spec.Paused = true }),
			Warns: []string{engine.ReasonPaused}, Shows: shows("Degraded PodsNotReady"), Then: []scenario.Step{{After: time.Minute}},
		},
	})
}

func TestH5AndH8TheCluster(t *testing.T) {
	const evicted = "the jobmanager pod a-1 was evicted: The node was low on resource: memory"
	scenario.Run(t, model.Running, []scenario.Row{
		{
			Name: "a job whose JobManager is silent is of unknown health", Scene: scenario.Steady, Given: func(s *scenario.Scene) { s.Silence(s.Current(), 0) },
			Shows: shows("Unknown JobManagerUnreachable"), Quotes: []string{scenario.Unreachable},
		},
		{
			Name: "a lost job is down with its first cause until its successor runs", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { s.ReplaceJobManager(s.Current()); s.Cluster(s.Current()).Eviction = evicted },
			Next:  model.Recovering, Warns: []string{engine.ReasonPodEvicted, engine.ReasonRecovering}, Shows: shows("Unhealthy JobDown"), Quotes: []string{evicted},
			Then: []scenario.Step{{Given: func(s *scenario.Scene) { s.Cluster(s.Current()).Eviction = "" }, Does: "DeleteCluster old", Quotes: []string{evicted}}},
		},
		{
			Name: "an eviction is reported once", Scene: scenario.Steady, Given: func(s *scenario.Scene) { s.Cluster(s.Current()).Eviction = evicted },
			Ready: true, Warns: []string{engine.ReasonPodEvicted}, Then: []scenario.Step{{Ready: true}},
		},
		{
			Name: "a pod that cannot run degrades a job that does not need it", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { s.Cluster(s.Current()).Blocker = "a jobmanager pod cannot be scheduled" },
			Ready: true, Shows: shows("Degraded PodsNotReady"), Quotes: []string{"cannot be scheduled"},
		},
		{
			Name: "a job with too few slots for its size is degraded", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { s.Current().Parallelism, s.Job(s.Current()).Sizes.Required = 4, "a:1,b:4" },
			Ready: true, Shows: shows("Degraded WrongParallelism"),
		},
		{
			Name: "in reactive mode, the manifest's parallelism is enough", Scene: scenario.Steady,
			Given: func(s *scenario.Scene) { s.Job(s.Current()).Sizes.Required = "a:1,b:128" },
			Ready: true, Shows: shows("Healthy"),
		},
	})
}

func TestGoodHealthExpires(t *testing.T) {
	after := func(age time.Duration, want model.Health) func(model.State) bool {
		return func(s model.State) bool {
			s.ExpireHealth(scenario.Now.Add(age))
			return s.Health.Health == want
		}
	}
	unchanging := scenario.Vary(scenario.Steady, func(s *scenario.Scene) { s.Current().Job.Checkpointing.Interval = 0 })
	scenario.Run(t, model.Running, []scenario.Row{
		{Name: "unless it is renewed", Scene: unchanging, Ready: true, Inspect: after(3*time.Minute, model.Unknown)},
		{
			Name: "it is renewed although nothing changes", Scene: unchanging, Ready: true,
			Then: []scenario.Step{{After: time.Minute, Ready: true, Inspect: after(3*time.Minute, model.Healthy)}},
		},
	})
}
