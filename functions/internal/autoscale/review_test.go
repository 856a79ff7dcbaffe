package autoscale

import (
	"strings"
	"testing"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// grown describes a job that has gone from 4 subtasks with a capacity of 400 to 16.
func grown(t *testing.T, capacity float64, edits ...func(*model.VertexLoad)) Facts {
	t.Helper()
	f := factsOf(t, nil, loaded("a", 16, 1200, capacity, edits...))
	f.Running = model.Autoscaled{Vertices: "a:16", Slots: 16}
	f.State.Steps = []model.ScalingStep{{
		At: f.Now, Kind: model.StepUp, Result: model.StepChecking, FromSlots: 4, ToSlots: 16, Changes: []model.VertexChange{{ID: "a", From: 4, To: 16, Capacity: 400}},
	}}
	return f
}

func TestWhenAStepIsJudged(t *testing.T) {
	for name, c := range map[string]struct {
		capacity float64
		warming  bool
		covered  time.Duration
		want     model.StepResult
	}{
		"a clear gain, at once":     {1500, false, 0, model.StepDone},
		"no gain, at first":         {410, false, 2 * time.Minute, model.StepChecking},
		"no gain, later":            {410, false, 3 * time.Minute, model.StepIneffective},
		"a small gain, later":       {600, false, 3 * time.Minute, model.StepDone},
		"while caches fill":         {410, true, 14 * time.Minute, model.StepChecking},
		"caches that fill for ever": {410, true, 15 * time.Minute, model.StepIneffective},
	} {
		f := grown(t, c.capacity, func(v *model.VertexLoad) { v.Warming = c.warming })
		f.Load.Covered = c.covered
		Review(f)
		equal(t, name, c.want, f.State.LastStep().Result)
		if c.want == model.StepChecking {
			advises(t, f, model.Measuring, "a:16", "the last step")
		}
	}
}

func TestAStepThatBoughtNothingIsUndoneAndRemembered(t *testing.T) {
	for cause, skew := range map[string]float64{"throttled": 1, "hot key": 1.6} {
		f := grown(t, 410, keyGroups(128), func(v *model.VertexLoad) { v.Skew = skew })
		if finding := Review(f); !strings.Contains(finding, cause) {
			t.Errorf("%q does not say %q", finding, cause)
		}
		undo := advises(t, f, model.ScaleDown, "a:4", "bought nothing")
		if Begin(f, undo); !strings.Contains(undo.Cause, cause) {
			t.Errorf("while the step is undone, the cause is %q, not %q", undo.Cause, cause)
		}
		f.State.LastStep().Result, f.Load.Vertices[0] = model.StepDone, loaded("a", 4, 1200, 400)
		Review(f)
		advises(t, f, model.Limited, "a:4", cause)

		later := f
		later.Now = f.Now.Add(time.Hour)
		advises(t, later, model.ScaleUp, "a:17", "")
		f.Load.Vertices[0] = loaded("a", 4, 1200, 600)
		Review(f)
		advises(t, f, model.ScaleUp, "a:11", "")
	}
}

func TestNoOtherVertexMovesWhileAStepIsChecked(t *testing.T) {
	for _, demand := range []float64{10, 2000} {
		f := grown(t, 410)
		f.Policy.ScaleDownInterval, f.Load.Covered = new(30*time.Second), time.Minute
		f.Load.Vertices = append(f.Load.Vertices, loaded("b", 4, demand, 400, after("a", model.ShipOther)))
		Review(f)
		advises(t, f, model.Measuring, "a:16,b:4", "the last step")
	}
}

func TestASourceWithOneSplitDoesNotGrow(t *testing.T) {
	advises(t, factsOf(t, nil, loaded("a", 2, 100, 100, func(v *model.VertexLoad) { v.Skew = 2 })), model.Limited, "a:2", "hot partition")
}

func TestAHarmfulStepIsUndoneWithoutMetrics(t *testing.T) {
	f := grown(t, 1600)
	f.Load = &model.Load{Missing: "the job is restarting"}
	for _, lasts := range []time.Duration{time.Hour, 2 * time.Hour} {
		Blame(f.State, f.Now)
		equal(t, "the end of the limit", f.Now.Add(lasts), f.State.Limits[0].Until)
	}
	equal(t, "the slots", 4, advises(t, f, model.ScaleDown, "a:4", "the job fails").Wanted.Slots)
}

func TestAStepIsCutToTheSlotsThatExist(t *testing.T) {
	s := grown(t, 400).State
	s.Wanted = &model.Autoscaled{Vertices: "a:16,b:2", Slots: 16}
	equal(t, "a cut to the old size", false, Cut(s, 4))
	equal(t, "a cut to more", true, Cut(s, 12))
	equal(t, "the sizes", model.Autoscaled{Vertices: "a:12,b:2", Slots: 12}, *s.Wanted)
}

func TestTheHistoryIsBounded(t *testing.T) {
	f := factsOf(t, keys{"history.max.count": "2", "history.max.age": "5 h"})
	var steps []model.ScalingStep
	for i, id := range []string{"old", "b", "a", "a", "a", "a"} {
		steps = append(steps, model.ScalingStep{At: f.Now.Add(time.Duration(i-6) * time.Hour), Changes: []model.VertexChange{{ID: id}}})
	}
	equal(t, "the steps", []model.ScalingStep{steps[1], steps[4], steps[5]}, Recent(steps, f.Policy, f.Now))
}
