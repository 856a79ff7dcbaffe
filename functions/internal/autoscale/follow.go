package autoscale

import (
	"maps"
	"net/url"
	"slices"

	"github.com/sluice-operator/sluice/internal/model"
)

// follow plans the step that gives vertices with new ids the sizes of those that they replace. It needs no metrics.
// A vertex replaces the one that had its name or, if only one has come and one has gone, that one.
func follow(f Facts) (_ Plan, due bool) {
	if f.Running.Vertices == "" || f.Policy.AdviceOnly || len(f.Load.Vertices) == 0 {
		return Plan{}, false
	}
	gone := f.Running.Vertices.Map()
	come := slices.DeleteFunc(slices.Clone(f.Load.Vertices), func(v model.VertexLoad) bool {
		_, known := gone[v.ID]
		delete(gone, v.ID)
		return known
	})
	if len(come) == 0 || len(gone) == 0 {
		return Plan{}, false
	}
	g, ids, names := newGraph(f), slices.Sorted(maps.Keys(gone)), f.names()
	for _, v := range come {
		i := slices.IndexFunc(ids, func(id string) bool { return names.Get(id) == v.NameDigest || len(come) == 1 && len(gone) == 1 })
		if i >= 0 && !slices.Contains(f.Policy.ExcludedVertices, v.ID) {
			g.byID[v.ID].size = min(gone[ids[i]], v.MaxParallelism)
			ids = slices.Delete(ids, i, i+1)
		}
	}
	g.cutTo(g.slotLimit())
	plan := g.plan(model.StepFollow, model.ScaleUp, "a deploy has given vertices new ids, and they get the sizes that they had before")
	if plan.Step.ToSlots < plan.Step.FromSlots {
		plan.Verdict = model.ScaleDown
	}
	return plan, len(plan.Step.Changes) > 0
}

func (f Facts) names() url.Values {
	names, _ := url.ParseQuery(string(f.State.Names)) // noteNames has encoded them.
	return names
}

// noteNames records the names of the vertices that have a size. Those of vertices that are gone stay with their sizes.
func noteNames(f Facts, sizes model.Vertices) {
	names, sized := f.names(), sizes.Map()
	for _, v := range f.Load.Vertices {
		names.Set(v.ID, v.NameDigest)
	}
	maps.DeleteFunc(names, func(id string, _ []string) bool { return sized[id] == 0 })
	f.State.Names = model.VertexNames(names.Encode())
}

// Adopted returns the sizes that the job has, at the first sight of a graph that another operator has sized.
// That operator's overrides may be for vertices that are gone, and Flink may have ignored them.
func Adopted(f Facts) model.Autoscaled {
	if f.Running.Vertices == "" || f.State.Names != "" || len(f.Load.Vertices) == 0 {
		return f.Running
	}
	actual := newGraph(f).advice("", "")
	noteNames(f, actual.Sizes)
	return model.Autoscaled{Vertices: actual.Sizes, Slots: actual.Slots, Memory: f.Running.Memory}
}
