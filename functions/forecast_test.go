package functions_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sluice-operator/sluice/functions"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

func TestForecast(t *testing.T) {
	for _, row := range []struct {
		name         string
		scene        *scenario.Scene
		change       func(*scenario.Scene)
		action, from string
	}{
		{"the same manifest", scenario.Steady(model.Running), func(*scenario.Scene) {}, "nothing", ""},
		{"a new resource", scenario.Blank(""), func(s *scenario.Scene) { s.Spec.Restore.From = scenario.Requested.Path }, "create", scenario.Requested.Path},
		{"an edit", scenario.Steady(model.Running), scenario.Edited, "upgrade", "a new savepoint"},
		{"an edit, by replacement", scenario.Steady(model.Running), func(s *scenario.Scene) { scenario.Edited(s); s.Spec.Rollout = model.Replace }, "upgrade", "a new savepoint"},
		{"an edit, stateless", scenario.Steady(model.Running), func(s *scenario.Scene) { scenario.Edited(s); s.Spec.Restore.Mode = model.UpgradeStateless }, "upgrade", "empty state"},
		{"an edit, by checkpoint", scenario.Steady(model.Running), func(s *scenario.Scene) { scenario.Edited(s); s.Spec.Restore.Mode = model.UpgradeByLastState }, "upgrade", "a new checkpoint"},
		{"an edit, on RocksDB", scenario.Steady(model.Running), func(s *scenario.Scene) {
			scenario.Edited(s)
			s.Spec.Snapshots.NativeForUpgrades, s.Spec.StateBackend, s.Current().StateBackend, s.Current().Job.Checkpointing.RocksDB = true, "rocksdb", "rocksdb", true
		}, "upgrade", "in the native format"},
		{"a redeploy", scenario.Steady(model.Running), func(s *scenario.Scene) { s.Spec.Nonces.Redeploy, s.Spec.Restore.From = "1", scenario.Requested.Path }, "upgrade", scenario.Requested.Path},
		{"a size, reactively", scenario.Steady(model.Running), func(s *scenario.Scene) { s.Spec.Revision, s.Spec.Scaling = "new", model.ScaleReactively }, "rescale", ""},
		{"a size, with a new job", scenario.Steady(model.Running), func(s *scenario.Scene) { s.Spec.Revision, s.Spec.RescaleInPlace = "new", true }, "rescale", "a new savepoint"},
		{"a suspension", scenario.Steady(model.Running), func(s *scenario.Scene) { s.Spec.Suspend = true }, "suspend", "a new savepoint"},
		{"what has failed", scenario.Steady(model.DeployFailed), func(s *scenario.Scene) { scenario.Edited(s); scenario.Declined(s) }, "nothing", ""},
		{"what is under way", scenario.Upgrading(model.ClusterStarting), func(*scenario.Scene) {}, "nothing", ""},
		{"another policy during a rollout", scenario.Upgrading(model.Savepointing), func(s *scenario.Scene) { s.State.Policy = s.Spec.Policy; s.Spec.Restore.Mode = model.UpgradeStateless }, "upgrade", "empty state"},
		{"an edit during the first rollout", scenario.FirstDeploy(model.ClusterStarting), func(s *scenario.Scene) { s.Spec.Revision = "newer" }, "upgrade", "empty state"},
		{"another edit during a rollout", scenario.Upgrading(model.ClusterStarting), func(s *scenario.Scene) { s.Spec.Revision = "newer" }, "upgrade", "a new savepoint"},
		{"going back during a rollout", scenario.Upgrading(model.ClusterStarting), func(s *scenario.Scene) { s.Spec.Revision = "old" }, "revert", ""},
		{"an edit of a session cluster", scenario.SessionCluster(model.Running), scenario.Edited, "upgrade", ""},
		{"the size of a session cluster", scenario.SessionCluster(model.Running), func(s *scenario.Scene) { s.Spec.Revision, s.Spec.Scaling = "new", model.ScaleReactively }, "rescale", ""},
		{"a blue/green deployment as it is", scenario.BlueActive(model.Running), func(*scenario.Scene) {}, "nothing", ""},
		{"an edit of a blue/green deployment", scenario.BlueActive(model.Running), func(s *scenario.Scene) { scenario.TemplateEdited(s); s.State.BlueGreen.Job.Status = model.JobRunning }, "upgrade", "a new savepoint"},
		{"an edit of a stateless blue/green deployment with a committer", scenario.BlueActive(model.Running), func(s *scenario.Scene) {
			scenario.TemplateEdited(s)
			s.Spec.Restore.Mode, s.State.BlueGreen.Job.Status, s.State.BlueGreen.Job.Sinks = model.UpgradeStateless, model.JobRunning, model.CommittingSinks
		}, "upgrade", "empty state"},
		{"another sort of resource", scenario.Steady(model.Running), func(s *scenario.Scene) { s.Spec.Machine = model.SessionMachine }, "refuse", ""},
		{"a change to blue/green", scenario.Steady(model.Running), func(s *scenario.Scene) { scenario.Edited(s); s.Spec.Rollout = model.BlueGreen }, "refuse", ""},
	} {
		row.change(row.scene)
		got := functions.ForecastOf(row.scene.Spec, row.scene.State, nil)
		if got.Action != row.action || !strings.Contains(got.From, row.from) || row.from == "" && got.From != "" {
			t.Errorf("%s: got %+v, want %s from %q", row.name, got, row.action, row.from)
		}
	}
}

func TestForecastOfTheWay(t *testing.T) {
	for want, change := range map[string]func(*scenario.Scene){
		"while the old job runs; then stopping the old job": func(*scenario.Scene) {},
		"in the canonical format":                           func(*scenario.Scene) {},
		"the records after it are repeated":                 func(s *scenario.Scene) { s.Spec.Restore.Mode = model.UpgradeByLastState },
		"went on without the whole check: no room": func(s *scenario.Scene) {
			s.Spec.PreflightPod, s.Spec.Rollout, s.Current().PreflightPod.Unchecked = model.PreflightPod, model.Replace, "no room"
		},
	} {
		s := scenario.Vary(scenario.Steady, scenario.Edited, change)(model.Running)
		if got := functions.ForecastOf(s.Spec, s.State, nil); !strings.Contains(got.How+got.From, want) {
			t.Errorf("%+v does not say %q", got, want)
		}
	}
}

func TestForecastOfWhatAnEndedJobHasLeft(t *testing.T) {
	finished := scenario.Steady(model.Finished)
	job := finished.Current().Job
	job.Status, job.End, job.HasFinalStatistics = model.JobFinished, model.EndFinished, true
	scenario.Edited(finished)
	if got := functions.ForecastOf(finished.Spec, finished.State, nil); got.Action != "wait" || !strings.Contains(got.How, "--empty") {
		t.Errorf("after a finished stream: got %+v, want a wait for a restore request", got)
	}

	running := scenario.Steady(model.Running)
	running.State.CheckpointFolder = "s3://c"
	record := functions.Decide(running.Input).Effects[0].LastState
	for onRecreate, action := range map[model.RecreatePolicy]string{"": "wait", model.RecreateResume: "create"} {
		successor := scenario.Blank("")
		successor.Spec.Restore.OnRecreate = onRecreate
		if got := functions.ForecastOf(successor.Spec, successor.State, record); got.Action != action || !strings.Contains(got.How+got.From, "s3://c/old-job/chk-*") {
			t.Errorf("after a job whose end nobody saw: got %+v, want %s with its checkpoints", got, action)
		}
	}
}

func TestAForecastEstimatesTheDowntimeFromTheLastUpgrade(t *testing.T) {
	s := scenario.Vary(scenario.Steady, scenario.Edited)(model.Running)
	s.Current().Downtime = 1234 * time.Millisecond
	if got := functions.ForecastOf(s.Spec, s.State, nil).Downtime; !strings.Contains(got, "1.2s") {
		t.Errorf("got %q", got)
	}
	s.Spec.Rollout = model.Replace
	if got := functions.ForecastOf(s.Spec, s.State, nil).Downtime; got != "" {
		t.Errorf("for another kind of rollout, got %q", got)
	}
}
