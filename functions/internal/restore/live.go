package restore

import (
	"fmt"

	"github.com/sluice-operator/sluice/internal/model"
)

// Condition is how a job that may be running is doing.
type Condition string

const (
	// Down is a job that has not started, is lost, or is being cancelled.
	Down Condition = ""
	// Unhealthy is a job that keeps restarting, or whose JobManager does not answer.
	Unhealthy Condition = "unhealthy"
	// Healthy is a job that processes records, and so has newer state than any restore point.
	Healthy Condition = "healthy"
)

// Live describes a job that may be running, and that the next job is to replace.
type Live struct {
	Condition Condition
	// RunsBeside is set if the job is to keep running beside its successor.
	RunsBeside bool
	// NeedsSavepoint is set if the successor has another version of Flink or another state backend, and so may not read a checkpoint.
	NeedsSavepoint bool
	// KeptByHA is set if the job's checkpoint survives the removal of its cluster, but not a cancellation.
	KeptByHA bool
	// NoSavepoint says why the job cannot take a savepoint, once its tries are used up. NoCheckpoint says the same of the fallback checkpoint.
	NoSavepoint, NoCheckpoint string
}

// stopRunningJob decides how a job ends, given where its successor is to start.
func (f Facts) stopRunningJob(job *model.Job, d Decision) Decision {
	p, live := f.Policy, f.Live
	d.Job = job
	saved := live.RunsBeside && job.Savepoint.Taken.Exists()
	owesSavepoint := d.Loss != "" && !saved && p.Mode != model.UpgradeStateless && !p.NoSavepoints
	switch requested := d.Basis == model.Requested && live.Condition == Healthy; {
	case requested && d.From.Path != "" && !f.Checked && !live.RunsBeside:
		d.Next = Check
	case requested && owesSavepoint && live.NoSavepoint == "":
		d.Next = Savepoint
	case requested && owesSavepoint && d.From.Kind != model.FromAnnotation && !p.AllowEmpty:
		// Only `sluice restore` may proceed without a savepoint, because it is the remedy for this stall.
		return stall(model.StallSavepointFailed, job, fmt.Sprintf("job %s cannot take a savepoint (%s), so the restore could not be undone", job.ID, live.NoSavepoint),
			"Remove the cause, or choose the state with `sluice restore`")
	case d.Basis != model.Resumed && live.RunsBeside:
		if saved {
			d.Keep = job.Savepoint.Taken
		}
	case d.Basis != model.Resumed, live.Condition == Down, job.Mode == model.Batch:
		d.Next = Cancel
	case p.Mode == model.UpgradeByLastState && job.Retained() && !tooOld(p, job.Counters.Checkpoint.At, f.Now) && !live.NeedsSavepoint && live.NoSavepoint == "":
		d.Next = Cancel
	case saved:
		d.Next, d.From = Start, job.Savepoint.Taken
	case live.NoSavepoint == "":
		d.Next = Savepoint
	default:
		return f.withoutSavepoint(job)
	}
	return d
}

// withoutSavepoint decides how a job ends that cannot take a savepoint: with a fallback checkpoint, with a loss, or not at all.
func (f Facts) withoutSavepoint(job *model.Job) Decision {
	p, live := f.Policy, f.Live
	objection, remedy := f.whyNoFallback(job)
	fresh := job.Fallback.ID != "" && job.Counters.Checkpoint.Number > job.Fallback.After
	if objection == "" && live.Condition == Healthy && !fresh && f.keepsCheckpoints(job) {
		if live.NoCheckpoint == "" {
			return Decision{Next: Checkpoint, Job: job}
		}
		objection = "it cannot take a new checkpoint either: " + live.NoCheckpoint
	}
	usable := job.Retained() && !tooOld(p, job.Counters.Checkpoint.At, f.Now)
	switch {
	case objection != "" && !p.AllowEmpty:
		return stall(model.StallSavepointFailed, job, fmt.Sprintf("job %s cannot take a savepoint (%s), and %s", job.ID, live.NoSavepoint, objection),
			"Remove the cause, or set "+remedy)
	case !live.RunsBeside:
		return Decision{Next: Cancel, Job: job}
	case objection == "" && !job.Counters.Checkpoint.Exists() && job.LastSavepoint != "":
		return Decision{Next: Start, Job: job, From: model.SavepointAt(job.LastSavepoint)}
	case objection == "" || usable:
		return Decision{Next: Start, Job: job, From: job.Newest()}
	default:
		return f.giveUp(model.Dropped, model.RestorePoint{}, "as the job cannot take a savepoint, and the manifest allows that")
	}
}

// keepsCheckpoints reports whether a checkpoint that the job takes now would outlive the job.
func (f Facts) keepsCheckpoints(job *model.Job) bool {
	firstToCome := !job.Counters.Checkpoint.Exists() && job.Checkpointing.Interval > 0 && job.Checkpointing.KeptOnCancel && !f.Policy.NoStorage
	return job.Retained() || f.Live.KeptByHA || firstToCome
}

// whyNoFallback says why no older restore point may replace the job's savepoint, and names the setting that would let the job end.
func (f Facts) whyNoFallback(job *model.Job) (objection, remedy string) {
	p, checkpoint, healthy := f.Policy, job.Counters.Checkpoint, f.Live.Condition == Healthy
	// With no folder for savepoints, a suspension can only mean a checkpoint.
	asked := p.Fallback == model.FallbackAlways || p.Mode == model.UpgradeByLastState || p.AllowEmpty || p.NoSavepoints && f.Occasion == Suspend
	recentSavepoint := job.LastSavepoint != "" && p.MaxCheckpointAge > 0 && !tooOld(p, job.LastSavepointAt, f.Now)
	switch remedy = f.Fields.AllowEmpty; {
	case !checkpoint.Exists() && !healthy && job.Counters.Failures > 0:
		// Nothing is lost, because each restart already takes the job back to the state that it started from.
	case p.OlderSavepoint && recentSavepoint && (asked || !healthy):
	case !checkpoint.Exists() && (!healthy || !f.keepsCheckpoints(job)):
		objection = "it has no checkpoint"
	case job.Checkpointing.InPod:
		objection = "its checkpoints are in the file system of its own pods"
	case !f.keepsCheckpoints(job):
		objection = "its checkpoints are not retained on cancellation"
	case p.Fallback == model.FallbackNever && !asked:
		objection, remedy = f.Fields.SavepointOnly+" does not allow a fallback to a checkpoint", f.Fields.Fallback
	case healthy && !asked:
		objection, remedy = "the manifest does not ask for a fallback to a checkpoint", f.Fields.Fallback
	case !healthy && tooOld(p, checkpoint.At, f.Now) && (p.Mode != model.UpgradeByLastState || p.OlderSavepoint):
		objection = fmt.Sprintf("its last checkpoint is older than %s (%s)", f.Fields.MaxCheckpointAge, p.MaxCheckpointAge)
	}
	return objection, remedy
}
