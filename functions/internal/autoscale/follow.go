package autoscale

import (
	"maps"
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
	g, ids := newGraph(f), slices.Sorted(maps.Keys(gone))
	for _, v := range come {
		i := slices.IndexFunc(ids, func(id string) bool { return f.State.Names[id] == v.NameDigest || len(come) == 1 && len(gone) == 1 })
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

// NoteNames records the names of the vertices that have a size, if any is missing. Those of vertices that are gone stay with their sizes.
func NoteNames(f Facts, sizes model.Vertices) {
	names := map[string]string{}
	for id := range sizes.Map() {
		if name, known := f.State.Names[id]; known {
			names[id] = name
		} else if i := slices.IndexFunc(f.Load.Vertices, func(v model.VertexLoad) bool { return v.ID == id }); i >= 0 {
			names[id] = f.Load.Vertices[i].NameDigest
		}
	}
	if len(names) > 0 {
		f.State.Names = names
	}
}
