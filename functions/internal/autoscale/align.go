package autoscale

import (
	"math"

	"github.com/sluice-operator/sluice/internal/model"
)

// busiest returns the number of partitions or key groups of the subtask that has the most.
func busiest(shards, parallelism int32) int32 { return (shards + parallelism - 1) / parallelism }

// align fits a size that is within the vertex's bounds to its partitions or key groups.
func (g graph) align(v *vertex, factor float64, size int32) int32 {
	shards, mode := v.Shards(), g.Policy.Alignment
	switch {
	case shards == 0 || mode == model.AlignOff:
		return size
	case mode == model.AlignToBusiest && g.Policy.Aggregator == model.BusiestSubtask:
		return g.alignToBusiest(v, factor, size)
	case mode == model.AlignToBusiest || size == v.Parallelism:
		return size
	}
	highest := min(shards, v.most)
	if size < v.Parallelism {
		highest = min(highest, v.Parallelism)
	}
	for aligned := size; aligned <= highest; aligned++ {
		if shards%aligned == 0 || (mode == model.AlignBalanced || mode == model.AdjustBalanced) && shards/aligned < shards/size {
			return aligned
		}
	}
	if mode == model.AlignBalanced || mode == model.AlignEvenly {
		return size
	}
	return alignDown(v, size)
}

// alignToBusiest counts on the capacity being that of the subtask with the most shards. Sizes that leave it as many buy nothing.
func (g graph) alignToBusiest(v *vertex, factor float64, size int32) int32 {
	shards := v.Shards()
	each := max(math.Floor(float64(busiest(shards, v.Parallelism))/max(factor, 1e-3)+1e-6), 1)
	aligned := roundUp(float64(shards) / each)
	if factor <= 1 {
		return min(max(aligned, v.least, roundUp((1-g.Policy.MaxScaleDown)*float64(v.Parallelism))), v.Parallelism)
	}
	if aligned > v.most || aligned > roundUp((1+g.Policy.MaxScaleUp)*float64(v.Parallelism)) {
		return size
	}
	if v.wanted <= v.most {
		v.wanted = aligned
	}
	return max(aligned, v.Parallelism)
}

// alignDown is the older key's last resort: the lowest size that spreads the shards as well as the given one.
func alignDown(v *vertex, size int32) int32 {
	shards, aligned := v.Shards(), size
	for aligned > 1 && shards/aligned == shards/size {
		aligned--
	}
	if shards%aligned != 0 {
		aligned++
	}
	aligned = max(aligned, v.least)
	if aligned < v.wanted {
		v.obstacle = model.Unaligned
	}
	if (aligned > v.Parallelism) != (size > v.Parallelism) {
		return v.Parallelism
	}
	return aligned
}
