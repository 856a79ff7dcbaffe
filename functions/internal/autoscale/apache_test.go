package autoscale

import (
	"testing"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// The figures in this file are those of the unit tests of Apache's autoscaler: JobVertexScalerTest, AlignmentModeTest and BacklogBasedScalingTest.

// plain sizes a vertex for its demand and nothing else.
var plain = keys{
	"utilization.target": "1", "target.utilization.boundary": "0", "catch-up.duration": "0", "scale-down.interval": "0",
	"scale-down.max-factor": "1", "scale-up.max-factor": "100000", "metrics.window": "1 min",
}

const alignment, olderAlignment = "scaling.parallelism-alignment.mode", "scaling.key-group.partitions.adjust.mode"

func TestApachesSizes(t *testing.T) {
	limits := keys{"vertex.min-parallelism": "20", "vertex.max-parallelism": "30"}
	for name, c := range map[string]struct {
		keys   keys
		vertex model.VertexLoad
		want   int32
	}{
		"a divisor of the key groups": {keys{"utilization.target": "0.8", alignment: "EVENLY_SPREAD"}, loaded("a", 10, 50, 100, keyGroups(720)), 8},
		"no alignment":                {keys{"utilization.target": "0.8", alignment: "OFF"}, loaded("a", 10, 50, 100, keyGroups(720)), 7},
		"the limit of a step down":    {keys{"scale-down.max-factor": "0.6"}, loaded("a", 10, 10, 100), 4},
		"the limit of a step up":      {keys{"scale-up.max-factor": "0.5"}, loaded("a", 10, 200, 10), 15},
		"balanced key groups":         {keys{alignment: "BALANCED"}, loaded("a", 16, 24, 16, keyGroups(128)), 26},
		"evenly spread key groups":    {keys{alignment: "EVENLY_SPREAD"}, loaded("a", 16, 24, 16, keyGroups(128)), 32},
		"no divisor, by the new key":  {limits.with(keys{alignment: "EVENLY_SPREAD"}), loaded("a", 22, 25, 22, partitions(35)), 25},
		"no divisor, by the old key":  {limits.with(keys{olderAlignment: "EVENLY_SPREAD"}), loaded("a", 22, 25, 22, partitions(35)), 22},
		"the new key beats the old":   {limits.with(keys{alignment: "OFF", olderAlignment: "EVENLY_SPREAD"}), loaded("a", 22, 25, 22, partitions(35)), 25},
	} {
		g := newGraph(factsOf(t, plain.with(c.keys), c.vertex))
		g.size()
		equal(t, name, c.want, g.vertices[0].size)
	}
}

func TestAVertexInsideApachesBandKeepsItsSize(t *testing.T) {
	band := plain.with(keys{"utilization.target": "0.8", "target.utilization.boundary": "0.3"})
	advises(t, factsOf(t, band, loaded("a", 10, 50, 100)), model.Balanced, "a:10", "50%")
	advises(t, factsOf(t, band, loaded("a", 10, 49, 100)), model.ScaleDown, "a:7", "49%")
}

func TestApachesDelayedScaleDownTakesTheLargestAdvice(t *testing.T) {
	f := factsOf(t, plain.with(keys{"scale-down.interval": "60 s"}), loaded("a", 100, 700, 1000, func(v *model.VertexLoad) { v.Peak = 0.9 }))
	f.Load.Covered = 59 * time.Second
	advises(t, f, model.ScaleDownDelayed, "a:100", "1m0s")
	f.Load.Covered = time.Minute
	advises(t, f, model.ScaleDown, "a:90", "90%")
}

func TestApachesIneffectiveGrowth(t *testing.T) {
	const detection = "scaling.effectiveness.detection.enabled"
	for _, c := range []struct {
		detection string
		capacity  float64
		found     bool
		want      model.Vertices
	}{{"true", 98, true, "a:20"}, {"true", 100, false, "a:36"}, {"false", 98, true, "a:37"}} {
		f := factsOf(t, plain.with(keys{detection: c.detection}), loaded("a", 20, 180, c.capacity))
		f.State.Steps = []model.ScalingStep{{Kind: model.StepUp, Result: model.StepChecking, Changes: []model.VertexChange{{ID: "a", From: 10, To: 20, Capacity: 90}}}}
		equal(t, "a finding", c.found, Review(f) != "")
		equal(t, "the size", c.want, Advise(f).Sizes)
	}
}

func TestApachesBacklog(t *testing.T) {
	f := factsOf(t, plain.with(keys{"utilization.target": "0.8", "catch-up.duration": "2 s", "restart.time": "1 s"}),
		loaded("a", 1, 500, 500/0.85, lagging(2000)), loaded("b", 1, 500, 500/0.85, lagging(2000), after("a", model.ShipOther)))
	advises(t, f, model.ScaleUp, "a:4,b:4", "")
}

func TestObservedScalability(t *testing.T) {
	f := factsOf(t, plain.with(keys{"observed-scalability.enabled": "true"}), loaded("a", 8, 1000, 500))
	for _, change := range []model.VertexChange{{From: 1, Capacity: 100}, {From: 2, Capacity: 160}, {From: 4, Capacity: 280}} {
		equal(t, "with too few steps", "a:16", Advise(f).Sizes)
		change.ID = "a"
		f.State.Steps = append(f.State.Steps, model.ScalingStep{Result: model.StepDone, Changes: []model.VertexChange{change}})
	}
	// The coefficient is (100 + 320 + 1120) / 2100, rounded up to 0.74.
	equal(t, "with three", "a:22", Advise(f).Sizes)
}
