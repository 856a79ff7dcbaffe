package autoscale

import (
	"math"
	"slices"

	"github.com/sluice-operator/sluice/internal/model"
)

// widths returns the highest parallelism in each slot sharing group.
func (g graph) widths(parallelism func(*vertex) int32) map[string]int32 {
	widths := map[string]int32{}
	for _, v := range g.vertices {
		widths[v.SlotSharingGroup] = max(widths[v.SlotSharingGroup], parallelism(v))
	}
	return widths
}

func (g graph) slots(parallelism func(*vertex) int32) (slots int32) {
	for _, width := range g.widths(parallelism) {
		slots += width
	}
	return slots
}

// slotLimit returns how many slots the job may have, and what sets that number.
func (g graph) slotLimit() (limit int32, obstacle model.Obstacle) {
	pool, quota := g.Policy.TaskManagers, g.Policy.Quota
	limit, obstacle = math.MaxInt32, model.QuotaReached
	for _, amount := range [][2]int64{{quota.MilliCPU, pool.Requests.MilliCPU}, {quota.MemoryBytes, pool.Requests.MemoryBytes}} {
		if total, each := amount[0], amount[1]; total > 0 && each > 0 {
			limit = int32(min(int64(limit), min(total/each, math.MaxInt32)*int64(pool.Slots)))
		}
	}
	if most := g.Load.MostTaskManagers; most > 0 {
		limit = min(limit, most*pool.Slots)
	}
	if room := g.State.Room; g.Now.Before(room.Until) {
		limit = min(limit, room.Slots)
	}
	if existing := g.slots(parallelismOf) + g.Load.FreeSlots; pool.AddedBy == model.ByNobody && existing < limit {
		return existing, model.NoFreeSlots
	}
	return limit, obstacle
}

// cutTo takes growth away, from the group that grows most, until the job fits. It shrinks no vertex.
func (g graph) cutTo(limit int32, obstacle model.Obstacle) {
	present := g.widths(parallelismOf)
	for g.slots(sizeOf) > limit {
		widths := g.widths(sizeOf)
		growth := func(v *vertex) int32 { return widths[v.SlotSharingGroup] - present[v.SlotSharingGroup] }
		most := slices.MaxFunc(g.vertices, func(a, b *vertex) int { return int(growth(a) - growth(b)) })
		if growth(most) <= 0 {
			return
		}
		width := widths[most.SlotSharingGroup] - 1
		for _, v := range g.vertices {
			if v.SlotSharingGroup != most.SlotSharingGroup || v.size <= width {
				continue
			}
			for _, joined := range *v.forward {
				joined.size, joined.most, joined.obstacle = width, width, obstacle
			}
		}
	}
}

// fillTaskManagers gives the slots that the last TaskManager has left to the busiest of the widest vertices.
// A manifest that chooses an alignment has said which sizes it wants.
func (g graph) fillTaskManagers() {
	pool, slots, widths := g.Policy.TaskManagers, g.slots(sizeOf), g.widths(sizeOf)
	if pool.Shared || g.Policy.Alignment != model.AlignToBusiest {
		return
	}
	var busiest *vertex
	load := func(v *vertex) float64 { return v.Utilization * float64(v.Parallelism) / float64(v.size) }
	for _, v := range g.vertices {
		if v.size == widths[v.SlotSharingGroup] && v.size != v.Parallelism && (busiest == nil || load(v) > load(busiest)) {
			busiest = v
		}
	}
	if busiest == nil {
		return
	}
	limit, _ := g.slotLimit()
	spare := min(pool.For(slots)*pool.Slots, limit) - slots
	size := min(busiest.size+spare, busiest.most, roundUp((1+g.Policy.MaxScaleUp)*float64(busiest.Parallelism)))
	joined := *busiest.forward
	if size > busiest.size && !slices.ContainsFunc(joined, func(v *vertex) bool { return v.SlotSharingGroup != busiest.SlotSharingGroup }) {
		for _, v := range joined {
			v.size = size
		}
	}
}
