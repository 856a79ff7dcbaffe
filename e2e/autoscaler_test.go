//go:build e2e

package e2e

import (
	"maps"
	"regexp"
	"slices"
	"testing"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/apache"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/lab"
)

const autoscalerKey = dialects.AutoscalerPrefix

func TestKafkaAutoscaler(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		flink    string
		settings apache.Configuration
		inPlace  bool
	}{
		"in place on Flink 1":      {lab.Flink1, apache.Configuration{"jobmanager.scheduler": "adaptive"}, true},
		"by an upgrade on Flink 2": {lab.Flink2, nil, false},
	} {
		t.Run(name, func(t *testing.T) {
			k := newKafkaDeployment(t, c.flink)
			maps.Copy(k.spec.FlinkConfiguration, c.settings)
			maps.Copy(k.spec.FlinkConfiguration, apache.Configuration{autoscalerKey + "enabled": true, autoscalerKey + "vertex.max-parallelism": 3})
			// One subtask takes 20 records a second.
			k.spec.Job.Parallelism, k.spec.Job.Args = 1, k.args("--cost-micros", "50000")
			k.input.SetRate(5)
			k.operate(false)
			k.step("the job starts", startKafkaJob)
			k.step("it grows with its load", func(k kafkaDeployment) {
				first := k.jobID()
				k.input.SetRate(22)
				k.awaitEdit("a step is made", func(s model.Status) bool { return s.Sluice.Autoscaler.LastStep().Took > 0 })
				if inPlace := k.awaitJob("").ID == first; inPlace != c.inPlace {
					t.Errorf("the job was rescaled in place: %t", inPlace)
				}
				k.expectWidth(3)
				k.eventually("the command shows the new size", func() bool {
					output, _ := k.sluice("autoscale", k.name)
					return regexp.MustCompile(`(?m)count +3 +3 .*bottleneck`).MatchString(output)
				})
			})
			k.step("an upgrade keeps the size", func(k kafkaDeployment) { upgradeBySavepoint(k); k.expectWidth(3) })
			k.step("a recovery keeps the size", func(k kafkaDeployment) { loseJobManager(k); k.expectWidth(3) })
			k.step("a reset returns to the manifest's size", func(k kafkaDeployment) {
				k.input.SetRate(5)
				k.upgrade("savepoints", func(s *deploymentSpec) { s.Job.AutoscalerResetNonce = nextNonce() })
				k.expectWidth(1)
			})
		})
	}
}

func TestKafkaAutoscalerUnderAQuota(t *testing.T) {
	t.Parallel()
	k := newKafkaDeployment(t, lab.Flink1)
	maps.Copy(k.spec.FlinkConfiguration, apache.Configuration{autoscalerKey + "enabled": true, "taskmanager.numberOfTaskSlots": 1})
	k.spec.Job.Parallelism, k.spec.Job.Args = 1, k.args("--cost-micros", "200000")
	k.input.SetRate(1)
	k.kubectl("create", "quota", "two-taskmanagers", "--hard=pods=3")
	k.operate(true)
	k.step("the job starts", startKafkaJob)
	k.step("a step by upgrade is cut down before the job stops", func(k kafkaDeployment) {
		first := k.jobID()
		k.input.SetRate(14)
		step := k.awaitEdit("a step begins", func(s model.Status) bool { return len(s.Sluice.Autoscaler.Steps) > 0 }).Autoscaler.Steps[0]
		if k.input.SetRate(1); step.ToSlots != 2 {
			t.Errorf("the first step is %+v", step)
		}
		k.awaitJob(first)
		k.expectWidth(2)
	})
}

// expectWidth waits until the highest parallelism in the job is the given one.
func (k kafkaDeployment) expectWidth(want int) {
	k.t.Helper()
	k.eventually("the job has its size", func() bool {
		vertices := ask[struct{ Vertices []vertex }](k.deployment.site, k.restService(), "/jobs/"+k.jobID()).Vertices
		return len(vertices) > 0 && slices.MaxFunc(vertices, func(a, b vertex) int { return a.Parallelism - b.Parallelism }).Parallelism == want
	})
}
