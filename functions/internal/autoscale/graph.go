package autoscale

import (
	"maps"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// vertex is one vertex while its size is being worked out.
type vertex struct {
	model.VertexLoad
	// least and most bound the size, and always admit the present parallelism. The obstacle is what sets most.
	least, most int32
	obstacle    model.Obstacle
	// wanted is what the load asks for, and size is what the vertex is to get.
	wanted, size            int32
	overloaded, underloaded bool
	// sources holds the ids of those that feed the vertex.
	sources map[string]bool
	// forward is shared by the vertices that forward edges join. Flink turns such an edge into a shuffle if its ends differ in size.
	forward *[]*vertex
}

func parallelismOf(v *vertex) int32 { return v.Parallelism }
func sizeOf(v *vertex) int32        { return v.size }

// graph is a job's vertices, each after its inputs.
type graph struct {
	Facts
	vertices []*vertex
	byID     map[string]*vertex
}

func newGraph(f Facts) graph {
	g := graph{Facts: f, byID: map[string]*vertex{}}
	for _, load := range f.Load.Vertices {
		v := &vertex{VertexLoad: load, size: load.Parallelism, sources: map[string]bool{}}
		v.forward = &[]*vertex{v}
		g.bound(v)
		for _, edge := range v.Inputs {
			sender := g.byID[edge.Sender]
			if sender == nil {
				continue
			}
			if maps.Copy(v.sources, sender.sources); edge.Strategy == model.ShipForward && g.movable(v) && g.movable(sender) && v.Parallelism == sender.Parallelism {
				join(v, sender)
			}
		}
		if len(v.sources) == 0 {
			v.sources[v.ID] = true
		}
		g.vertices, g.byID[v.ID] = append(g.vertices, v), v
	}
	return g
}

func (g graph) movable(v *vertex) bool {
	return v.Measured && !slices.Contains(g.Policy.ExcludedVertices, v.ID)
}

// join makes two vertices, and all that move with either, move together and within the same bounds.
func join(a, b *vertex) {
	if a.forward == b.forward {
		return
	}
	joined := slices.Concat(*a.forward, *b.forward)
	least, most, obstacle := max(a.least, b.least), a.most, a.obstacle
	if b.most < most {
		most, obstacle = b.most, b.obstacle
	}
	for _, v := range joined {
		v.forward, v.least, v.most, v.obstacle = &joined, least, most, obstacle
	}
}

// size gives each vertex the size that its load asks for, within its bounds.
func (g graph) size() {
	for _, v := range g.vertices {
		g.sizeVertex(v, 1)
	}
	// A vertex that cannot keep up holds back all that share a source with it, which would grow in vain.
	passed := map[string]float64{}
	for _, v := range g.vertices {
		if share := float64(v.size) / float64(v.Parallelism) / v.Utilization; v.limited() && share < 1 {
			for source := range v.sources {
				passed[source] = min(share, shareOf(passed, source))
			}
		}
	}
	for _, v := range g.vertices {
		share := 0.0
		for source := range v.sources {
			share = max(share, shareOf(passed, source))
		}
		if share < 1 && v.size > v.Parallelism && !v.limited() {
			g.sizeVertex(v, share)
			v.size, v.underloaded = max(v.size, v.Parallelism), false
		}
	}
	for _, v := range g.vertices {
		for _, other := range *v.forward {
			v.size = max(v.size, other.size)
		}
	}
}

func (v *vertex) limited() bool { return v.overloaded && v.size < v.wanted }

func shareOf(passed map[string]float64, source string) float64 {
	if share, limited := passed[source]; limited {
		return share
	}
	return 1
}

// hasBacklog reports whether a source lags by more than the given time of its input.
func (f Facts) hasBacklog(threshold time.Duration) bool {
	return slices.ContainsFunc(f.Load.Vertices, func(v model.VertexLoad) bool {
		return len(v.Inputs) == 0 && v.Lag > v.Demand*threshold.Seconds() && v.Lag > v.Capacity
	})
}
