package model

// Advice is what the autoscaler makes of a [Load], and why it does or does not act.
type Advice struct {
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
	// Bottleneck is the id of the vertex with the highest utilization.
	Bottleneck string `json:"bottleneck,omitempty"`
	// Sizes holds the recommended parallelism of every vertex, and Slots is how many that takes.
	Sizes Vertices `json:"sizes,omitempty"`
	Slots int32    `json:"slots,omitempty"`
	// Obstacles says, by their ids, why some vertices do not get the size that their load asks for.
	Obstacles map[string]Obstacle `json:"obstacles,omitempty"`
}

// Verdict sums an [Advice] up.
type Verdict string

const (
	// Measuring means that the evidence is not enough.
	Measuring Verdict = "Measuring"
	// Balanced means that the job has the right size.
	Balanced Verdict = "Balanced"
	// ScaleUp means that the job is to grow.
	ScaleUp Verdict = "ScaleUp"
	// ScaleDown means that the job is to shrink.
	ScaleDown Verdict = "ScaleDown"
	// ScaleDownDelayed means that the job is too large, but has not been for long enough.
	ScaleDownDelayed Verdict = "ScaleDownDelayed"
	// Limited means that the job needs more capacity, and that more subtasks would not help or cannot be had.
	Limited Verdict = "Limited"
	// Held means that the job should be rescaled, and that the manifest or the job's condition does not allow that now.
	Held Verdict = "Held"
	// InProgress means that the job is being rescaled or deployed.
	InProgress Verdict = "InProgress"
)

// Obstacle keeps a vertex from the size that its load asks for. docs/autoscaler.md has a row for each.
type Obstacle string

// The obstacles.
const (
	HotKey           Obstacle = "HotKey"
	Throttled        Obstacle = "Throttled"
	TooFewPartitions Obstacle = "TooFewPartitions"
	TooFewKeyGroups  Obstacle = "TooFewKeyGroups"
	AtMaxParallelism Obstacle = "MaxParallelism"
	Unaligned        Obstacle = "Unaligned"
	Excluded         Obstacle = "Excluded"
	JobFailedAtSize  Obstacle = "JobFailed"
	QuotaReached     Obstacle = "QuotaReached"
	NoFreeSlots      Obstacle = "NoFreeSlots"
)
