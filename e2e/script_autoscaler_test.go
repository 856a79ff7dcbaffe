//go:build e2e

package e2e

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/apache"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/kafkajob"
	"github.com/sluice-operator/sluice/internal/testing/lab"
	"github.com/sluice-operator/sluice/internal/view"
)

func (s scripted) grow(rate float64, width int) {
	s.input.SetRate(rate)
	s.awaitEdit("a step is made", func(s model.Status) bool { return s.Sluice.Autoscaler.LastStep().Took > 0 })
	s.awaitJob("")
	s.expectWidth(width)
}

// TestScriptsSQLInProduction has what the other stories of SQL leave out: S3, RocksDB, high availability and the autoscaler.
func TestScriptsSQLInProduction(t *testing.T) {
	functions, err := theLab.LedgerTablesJar(t.Context(), lab.Flink1)
	must(t, err)
	script := "CREATE TEMPORARY FUNCTION sleep AS 'LedgerTables$Sleep';\n" + strings.Replace(kafkajob.SQL, "MAX(place)", "sleep(MAX(place), 50)", 1)
	s := newScripted(t, lab.Flink1, dialects.SQLConfigMapKey, script, apache.Configuration{autoscalerKey + "enabled": true, autoscalerKey + "vertex.max-parallelism": 3}, functions)
	s.configure(&s.spec, lab.Flink1)
	s.addVariablesOf("kafka")
	s.spec.Job = &apache.JobSpec{Parallelism: 1, UpgradeMode: apache.LastState}
	maps.Copy(s.spec.FlinkConfiguration, apache.Configuration{"high-availability.type": "kubernetes", "high-availability.storageDir": s.folder("ha")})
	s.input.SetRate(3)

	s.step("the job starts", startKafkaJob)
	s.stopRepository()
	s.step("it grows with its load", func(kafkaDeployment) { s.grow(22, 3); s.input.SetRate(10) })
	s.step("the JobManager is lost, and Flink recovers the job", loseJobManagerUnderHA)
	good := goodSQLChange.Replace(script)
	s.step("a good change keeps the size", func(kafkaDeployment) { s.expectVersion("v2", func() { s.edit(good) }); s.expectWidth(3) })
	s.step("a refused change", func(kafkaDeployment) {
		s.expectRefusal(strings.Replace(good, "MAX(place)", "MIN(place)", 1), "MAX(place), COUNT(*) of input GROUP BY name")
	})
}

func TestScriptsPythonIsAutoscaled(t *testing.T) {
	// One subtask takes under 200 records a second.
	script := strings.Replace(kafkajob.Python, "        self.count.update", "        time.sleep(0.005)\n        self.count.update", 1)
	s := newPythonJob(t, lab.Flink1, script, apache.Configuration{
		"jobmanager.scheduler": "adaptive", "taskmanager.numberOfTaskSlots": 2,
		autoscalerKey + "enabled": true, autoscalerKey + "vertex.max-parallelism": 2,
	})
	s.step("the job starts", startKafkaJob)
	s.step("it grows with its load", func(kafkaDeployment) { s.grow(240, 2) })
	s.step("its busy time shows the work in Python", func(kafkaDeployment) {
		const rate = 170
		s.input.SetRate(rate)
		var count model.VertexLoad
		s.eventually("the figures are all from after the lag", func() bool {
			var shown view.Autoscaler
			output, _ := s.sluice("autoscale", s.name, "-o", "json")
			if json.Unmarshal([]byte(output), &shown) != nil || len(shown.Vertices) != 2 {
				return false
			}
			count = shown.Vertices[1].VertexLoad
			return shown.Period >= 110*time.Second && count.Rate < 1.05*rate
		})
		if s.t.Logf("%+v", count); count.Capacity > 3*200 {
			s.t.Error("the capacity is far above what two subtasks can do")
		}
	})
}
