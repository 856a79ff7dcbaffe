package autoscale

import (
	"testing"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

func TestDefaultAdvice(t *testing.T) {
	type job = []model.VertexLoad
	skewed := func(v *model.VertexLoad) { v.Skew = 3.4 }
	for name, c := range map[string]struct {
		keys    keys
		job     job
		verdict model.Verdict
		sizes   model.Vertices
		words   string
	}{
		"inside the band":      {nil, job{loaded("a", 4, 340, 400)}, model.Balanced, "a:4", "85%"},
		"above the band":       {nil, job{loaded("a", 4, 600, 400)}, model.ScaleUp, "a:8", "150%"},
		"falling far behind":   {nil, job{loaded("a", 4, 1200, 400)}, model.ScaleUp, "a:17", "300%"},
		"below the band":       {nil, job{loaded("a", 8, 300, 800)}, model.ScaleDown, "a:4", "38%"},
		"far below the band":   {nil, job{loaded("a", 20, 10, 2000)}, model.ScaleDown, "a:8", ""},
		"within the noise":     {nil, job{loaded("a", 4, 380, 400, func(v *model.VertexLoad) { v.Margin = 0.1 })}, model.Measuring, "a:4", "noise"},
		"after a recent peak":  {nil, job{loaded("a", 8, 300, 800, func(v *model.VertexLoad) { v.Peak = 0.7 })}, model.ScaleDownDelayed, "a:8", ""},
		"before a daily rise":  {nil, job{loaded("a", 4, 300, 400, func(v *model.VertexLoad) { v.Soon, v.Later = 1, 1.6 })}, model.ScaleUp, "a:8", "last two days"},
		"a backlog":            {nil, job{loaded("a", 8, 100, 800, lagging(60_000))}, model.Balanced, "a:8", "work off its lag"},
		"a backlog that stays": {nil, job{loaded("a", 4, 300, 400, lagging(1e6))}, model.ScaleUp, "a:10", "lag of 1000000"},

		"only the busy end of a shuffle": {nil, job{loaded("a", 2, 600, 800), loaded("b", 2, 600, 200, after("a", model.ShipOther))}, model.ScaleUp, "a:2,b:9", "(b)"},
		"both ends of a forward edge":    {nil, job{loaded("a", 2, 600, 800), loaded("b", 2, 600, 200, after("a", model.ShipForward))}, model.ScaleUp, "a:9,b:9", "(b)"},
		"a legacy source stays":          {nil, job{{Vertex: model.Vertex{ID: "a", Parallelism: 2}}, loaded("b", 2, 600, 200, after("a", model.ShipForward))}, model.ScaleUp, "a:2,b:9", ""},

		"the lowest size that relieves the busiest subtask": {nil, job{loaded("a", 4, 500, 400, partitions(12))}, model.ScaleUp, "a:12", ""},
		"no alignment beyond the limit of a step down":      {keys{"scale-down.max-factor": "0.2"}, job{loaded("a", 10, 100, 1000, partitions(12))}, model.ScaleDown, "a:8", ""},

		"too few partitions":                {nil, job{loaded("a", 4, 800, 400, partitions(4))}, model.Limited, "a:4", "partitions"},
		"too few key groups":                {nil, job{loaded("a", 8, 1600, 800, keyGroups(8))}, model.Limited, "a:8", "maximum parallelism of 8"},
		"a hot key":                         {nil, job{loaded("a", 4, 800, 400, keyGroups(128), skewed)}, model.Limited, "a:4", "hot key"},
		"the highest parallelism":           {keys{"vertex.max-parallelism": "4"}, job{loaded("a", 4, 800, 400)}, model.Limited, "a:4", "vertex.max-parallelism"},
		"the lowest parallelism":            {keys{"vertex.min-parallelism": "6"}, job{loaded("a", 8, 100, 800)}, model.ScaleDown, "a:6", ""},
		"no growth behind a limited vertex": {nil, job{loaded("a", 4, 1600, 400, partitions(4)), loaded("b", 8, 1600, 800, after("a", model.ShipOther))}, model.Limited, "a:4,b:8", "partitions"},
	} {
		t.Run(name, func(t *testing.T) { advises(t, factsOf(t, c.keys, c.job...), c.verdict, c.sizes, c.words) })
	}
}

func TestMissingMetricsChangeNothing(t *testing.T) {
	f := factsOf(t, nil, loaded("a", 8, 1, 800))
	f.Load.Missing = "no samples"
	advises(t, f, model.Measuring, "", "no samples")
}

func TestAnExcludedVertexKeepsItsSize(t *testing.T) {
	const id = "0123456789abcdef0123456789abcdef"
	advises(t, factsOf(t, keys{"vertex.exclude.ids": id}, loaded(id, 8, 1, 800), loaded("b", 8, 1, 800, after(id, model.ShipForward))), model.Balanced, id+":8,b:8", "")
	advises(t, factsOf(t, keys{"vertex.exclude.ids": id}, loaded(id, 8, 1600, 800)), model.Limited, id+":8", "vertex.exclude.ids")
}

func TestSlots(t *testing.T) {
	onFourSlots := func(own keys, vertices ...model.VertexLoad) Facts {
		f := factsOf(t, own, vertices...)
		f.Policy.TaskManagers.Slots, f.Policy.TaskManagers.Requests = 4, model.Requests{MilliCPU: 2000, MemoryBytes: 4 << 30}
		return f
	}
	advises(t, onFourSlots(nil, loaded("a", 4, 400, 400)), model.ScaleUp, "a:8", "")
	advises(t, onFourSlots(nil, loaded("a", 8, 400, 800)), model.Balanced, "a:8", "free a TaskManager")

	for _, quota := range []keys{{"quota.cpu": "5"}, {"quota.memory": "11g"}} {
		plan := advises(t, onFourSlots(quota, loaded("a", 4, 1200, 400)), model.ScaleUp, "a:8", "")
		equal(t, "the obstacles", map[string]model.Obstacle{"a": model.QuotaReached}, plan.Obstacles)
		advises(t, onFourSlots(quota, loaded("a", 12, 2400, 1200)), model.Limited, "a:12", "quota")
	}

	f := onFourSlots(nil, loaded("a", 4, 1200, 400))
	f.Load.MostTaskManagers = 3
	advises(t, f, model.ScaleUp, "a:12", "")
	f.Load.MostTaskManagers = 1
	advises(t, f, model.Limited, "a:4", "quota")

	f = onFourSlots(nil, loaded("a", 4, 1140, 400), loaded("b", 2, 300, 200, func(v *model.VertexLoad) { v.SlotSharingGroup = "other" }))
	equal(t, "the slots of two groups", 20, advises(t, f, model.ScaleUp, "a:16,b:4", "").Slots)
	f.Policy.TaskManagers.AddedBy, f.Load.FreeSlots = model.ByNobody, 6
	advises(t, f, model.ScaleUp, "a:8,b:4", "")
	f.Load.FreeSlots = 0
	advises(t, f, model.Limited, "a:4,b:2", "the number of TaskManagers is fixed")
}

func TestASizeFollowsItsVertex(t *testing.T) {
	named := func(name string) func(*model.VertexLoad) { return func(v *model.VertexLoad) { v.NameDigest = name } }
	for name, c := range map[string]struct {
		job  []model.VertexLoad
		want model.Vertices
	}{
		"by its name":             {[]model.VertexLoad{loaded("x", 1, 1, 1, named("count")), loaded("y", 1, 1, 1, named("read"))}, "x:12,y:3"},
		"as the only one changed": {[]model.VertexLoad{loaded("a", 3, 1, 1), loaded("x", 1, 1, 1)}, "a:3,x:12"},
		"up to its key groups":    {[]model.VertexLoad{loaded("a", 3, 1, 1), loaded("x", 1, 1, 1, keyGroups(8))}, "a:3,x:8"},
		"not by a guess":          {[]model.VertexLoad{loaded("x", 1, 1, 1), loaded("y", 1, 1, 1)}, ""},
	} {
		f := factsOf(t, nil, c.job...)
		f.Running.Vertices, f.State.Names, f.Load.Missing = "a:3,b:12", "a=read&b=count", "no samples"
		equal(t, name, c.want, Advise(f).Wanted.Vertices)
	}
}

func TestEachPrematureScaleDownDoublesTheDelay(t *testing.T) {
	f := factsOf(t, nil, loaded("a", 4, 300, 400))
	for _, want := range []time.Duration{10 * time.Minute, 20 * time.Minute} {
		for _, kind := range []model.StepKind{model.StepDown, model.StepUp} {
			f.Now = f.Now.Add(10 * time.Minute)
			Begin(f, Plan{Step: model.ScalingStep{At: f.Now, Kind: kind}})
			f.State.LastStep().Result = model.StepDone
		}
		equal(t, "the delay", want, f.State.ScaleDownDelay(f.Policy))
	}
}

func TestAdoptedSizesAreThoseThatRun(t *testing.T) {
	f := factsOf(t, nil, loaded("a", 3, 240, 300), loaded("new", 1, 80, 100))
	f.Running = model.Autoscaled{Vertices: "a:8,gone:12", Slots: 12}
	f.Running = Adopted(f)
	equal(t, "the sizes", model.Autoscaled{Vertices: "a:3,new:1", Slots: 3}, f.Running)
	advises(t, f, model.Balanced, "a:3,new:1", "")
	f.Running.Vertices = "a:4,new:1"
	equal(t, "sizes of Sluice's own", f.Running, Adopted(f))
}
