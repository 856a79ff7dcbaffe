package operator

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/samples"
)

func TestApplicationMetrics(t *testing.T) {
	const (
		checkpointed = `{"revision": "a", "job": {"jobManager": "jm", "status": "RUNNING", "checkpointing": {"interval": 1},
			"counters": {"failures": 2, "checkpoint": {"at": "2030-01-01T00:00:30Z"}}}}`
		fresh          = `{"revision": "b", "job": {"jobManager": "jm", "status": "RUNNING", "checkpointing": {"interval": 1}, "startedAt": "2030-01-01T00:00:55Z"}}`
		uncheckpointed = `{"revision": "a", "parallelism": 2, "jobManager": "serving", "downtime": 2000000000,
			"counters": {"taskManagers": 1, "requests": {"milliCPU": 1500, "memoryBytes": 1024}},
			"job": {"jobManager": "jm", "status": "RUNNING", "startedAt": "2030-01-01T00:00:00Z", "counters": {"tasks": {"total": 4, "running": 3}}}}`
	)
	for _, c := range []struct {
		name, state string
		want        []string
	}{
		{"not looked at yet", `null`, nil},
		{"stalled", `{"phase": "Recovering", "stall": "StateNotFound"}`, []string{"phase[Recovering] 1", "stalled[StateNotFound] 1"}},
		{"newer", `{"format": 1000, "phase": "Running"}`, []string{"stalled[UnreadableState] 1"}},
		{"not renewed", `{"phase": "Running", "health": {"health": "Healthy", "expires": "2030-01-01T00:00:59Z"}}`,
			[]string{"health[Unknown StatusExpired] 1", "phase[Running] 1", "stalled[] 0"}},
		{"no job yet", `{"phase": "ClusterStarting", "target": {"revision": "a"}}`,
			[]string{"cpu_requests_cores[a] 0", "memory_requests_bytes[a] 0", "phase[ClusterStarting] 1", "stalled[] 0", "task_managers[a] 0"}},
		{"H3: without checkpoints", `{"phase": "Running", "current": ` + uncheckpointed + `}`, []string{
			"checkpoint_age_seconds[a] 60", "checkpoint_interval_seconds[a] 0", "cpu_requests_cores[a] 1.5", "job_restarts[a] 0", "job_state[a RUNNING] 1",
			"memory_requests_bytes[a] 1024", "parallelism[a] 2", "phase[Running] 1", "stalled[] 0", "state_bytes[a] 0", "task_managers[a] 1",
			"tasks[a desired] 4", "tasks[a running] 3", "upgrade_downtime_seconds[a] 2",
		}},
		{"autoscaled", `{"phase": "Running", "autoscaler": {"on": true, "count": 2}}`, []string{
			"autoscaler_steps[] 2", "autoscaler_verdict[Held] 1", "phase[Running] 1", "stalled[] 0", "vertex_capacity_records_per_second[v] 100",
			"vertex_demand_records_per_second[v] 150", "vertex_lag_records[v] 7", "vertex_parallelism[legacy] 1", "vertex_parallelism[v] 4",
			"vertex_recommended_parallelism[v] 8", "vertex_utilization_ratio[v] 1.5",
		}},
		{"two jobs", `{"phase": "DualRunning", "current": ` + checkpointed + `, "target": ` + fresh + `}`,
			[]string{"checkpoint_age_seconds[a] 30", "checkpoint_age_seconds[b] 5", "job_restarts[a] 2", "job_restarts[b] 0"}},
		{"two jobs of one revision", `{"phase": "DualRunning", "current": ` + checkpointed + `, "target": ` + checkpointed + `}`,
			[]string{"checkpoint_age_seconds[a] 30", "job_restarts[a] 2"}},
	} {
		resource := &kube.Resource{ObjectMeta: metav1.ObjectMeta{Name: "ledger"}, Status: []byte(`{"sluice": ` + c.state + `}`)}
		registry := prometheus.NewPedanticRegistry()
		registry.MustRegister(applicationCollector{
			resources: func() []*kube.Resource { return []*kube.Resource{resource} },
			now:       func() time.Time { return time.Date(2030, 1, 1, 0, 1, 0, 0, time.UTC) },
			reports: func(context.Context, ...model.Ref) ([]*samples.Report, error) {
				return []*samples.Report{{Advice: model.Advice{Verdict: model.Held, Sizes: "v:8"}, Load: model.Load{Vertices: []model.VertexLoad{
					{Vertex: model.Vertex{ID: "legacy", Parallelism: 1}},
					{Vertex: model.Vertex{ID: "v", Parallelism: 4}, Measured: true, Demand: 150, Capacity: 100, Utilization: 1.5, Lag: 7},
				}}}}, nil
			},
		})
		families, err := registry.Gather()

		var got []string
		for _, family := range families {
			name := strings.TrimPrefix(family.GetName(), "sluice_application_")
			if strings.HasPrefix(c.name, "two jobs") && name != "checkpoint_age_seconds" && name != "job_restarts" {
				continue
			}
			for _, metric := range family.GetMetric() {
				var labels []string
				for _, label := range metric.GetLabel() {
					if !slices.Contains([]string{"kind", "namespace", "name"}, label.GetName()) {
						labels = append(labels, label.GetValue())
					}
				}
				got = append(got, fmt.Sprintf("%s%s %v", name, labels, metric.GetGauge().GetValue()))
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" || err != nil {
			t.Errorf("%s: error %v (-want +got)\n%s", c.name, err, diff)
		}
	}
}
