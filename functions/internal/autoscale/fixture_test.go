package autoscale

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// keys are those of a manifest, without their prefix.
type keys map[string]string

func (k keys) with(more keys) keys {
	all := maps.Clone(k)
	maps.Copy(all, more)
	return all
}

// factsOf describes a job that has been sampled for a day, on native TaskManagers with one slot each.
func factsOf(t *testing.T, own keys, vertices ...model.VertexLoad) Facts {
	t.Helper()
	settings := flinkconf.Settings{dialects.AutoscalerPrefix + "enabled": "true"}
	for key, value := range own {
		settings[dialects.AutoscalerPrefix+key] = value
	}
	var findings dialects.Findings
	policy := dialects.Autoscaler{Keys: settings, Pool: model.TaskManagerPool{AddedBy: model.ByFlink}}.Read(&findings)
	if len(findings.Problems)+len(findings.Warnings) > 0 {
		t.Fatal(findings.Problems, findings.Warnings)
	}
	return Facts{Policy: policy, State: &model.Autoscaler{}, Load: &model.Load{Covered: 24 * time.Hour, Vertices: vertices}, Now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
}

// loaded returns a source whose demand has been steady.
func loaded(id string, parallelism int32, demand, capacity float64, edits ...func(*model.VertexLoad)) model.VertexLoad {
	v := model.VertexLoad{
		Vertex:   model.Vertex{ID: id, Name: id, NameDigest: id, Parallelism: parallelism, MaxParallelism: 720},
		Measured: true, Rate: min(demand, capacity), Demand: demand, Capacity: capacity, Skew: 1, Utilization: demand / capacity, Peak: demand / capacity,
	}
	for _, edit := range edits {
		edit(&v)
	}
	return v
}

func after(sender string, strategy model.ShipStrategy) func(*model.VertexLoad) {
	return func(v *model.VertexLoad) { v.Inputs = append(v.Inputs, model.Edge{Sender: sender, Strategy: strategy}) }
}

func keyGroups(count int32) func(*model.VertexLoad) {
	return func(v *model.VertexLoad) {
		after("elsewhere", model.ShipHash)(v)
		v.MaxParallelism = count
	}
}

func partitions(count int32) func(*model.VertexLoad) {
	return func(v *model.VertexLoad) { v.Partitions = count }
}

func lagging(records float64) func(*model.VertexLoad) {
	return func(v *model.VertexLoad) { v.Lag = records }
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// advises checks the verdict, the sizes, and that the reason has the given words.
func advises(t *testing.T, f Facts, verdict model.Verdict, sizes model.Vertices, words string) Plan {
	t.Helper()
	plan := Advise(f)
	if plan.Verdict != verdict || plan.Sizes != sizes || !strings.Contains(plan.Reason, words) {
		t.Errorf("got %s to %q, as %s; want %s to %q, with %q", plan.Verdict, plan.Sizes, plan.Reason, verdict, sizes, words)
	}
	if steps := verdict == model.ScaleUp || verdict == model.ScaleDown; steps != (plan.Step.Kind != "") {
		t.Errorf("the verdict %s has the step %+v", verdict, plan.Step)
	}
	return plan
}
