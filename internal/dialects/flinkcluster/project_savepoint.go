package flinkcluster

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/model"
)

// savepoint returns the one in flight, or else the last to end. The state forgets a
// request once it is answered, so what the status before said of it is carried on.
func (v view) savepoint() *SavepointStatus {
	before := v.before.Savepoint
	var last *SavepointStatus
	for _, known := range v.savepoints() {
		if known.State == InProgress {
			return &known
		}
		if last == nil || known.RequestTime >= last.RequestTime {
			last = &known
		}
	}

	switch {
	case before == nil:
	case last != nil && last.JobID == before.JobID && last.stops() == before.stops() && (before.State == InProgress || last.RequestTime == before.RequestTime) &&
		last.RequestTime >= before.RequestTime:
		last.TriggerID, last.TriggerTime = cmp.Or(last.TriggerID, before.TriggerID), cmp.Or(last.TriggerTime, before.TriggerTime)
		if last.stops() {
			last.TriggerReason = before.TriggerReason
		}
	case last != nil && last.RequestTime >= before.RequestTime:
	case before.State == InProgress:
		expired := *before
		expired.State, expired.Message, expired.RequestTime = Failed, "Flink reported no result", dialects.FormatTime(v.s.UpdatedAt)
		return &expired
	default:
		return before
	}
	return last
}

func (s *SavepointStatus) stops() bool {
	return s.TriggerReason == ForUpdate || s.TriggerReason == ForCancel
}

// savepoints lists all that the state knows of, apart from those that are not asked for yet.
func (v view) savepoints() []SavepointStatus {
	var all []SavepointStatus
	for _, snap := range v.s.Snapshots {
		if snap.Kind == model.FromSavepoint && (snap.Done() || snap.InFlight() || snap.Request.Failures > 0) {
			all = append(all, v.listedSavepoint(snap))
		}
	}
	for _, version := range v.s.Versions() {
		job := version.Job
		if job == nil {
			continue
		}
		// Flink lists a stopped job as finished a moment before it reports the path.
		awaited := job.Savepoint.ID != "" && (job.Live() || v.s.Phase == model.Savepointing)
		if failed := job.Savepoint.ID == "" && job.Savepoint.Failures > 0; awaited || failed {
			status := requested(job.ID, job.Savepoint.Try, job.Savepoint.Native || v.Job != nil && v.Job.SavepointFormatType == Native)
			if job.Savepoint.Stop {
				status.TriggerReason = v.stopReason()
			}
			all = append(all, status)
		}
	}
	return all
}

// requested describes a request that is in progress, or that has just failed.
func requested(jobID string, try model.Try, native bool) SavepointStatus {
	status := SavepointStatus{
		JobID: jobID, TriggerID: try.ID, TriggerReason: ForUser, RequestTime: dialects.FormatTime(try.At),
		State: Failed, Message: try.Cause, FormatType: string(Canonical),
	}
	if try.ID != "" {
		status.State, status.Message, status.TriggerTime = InProgress, "", status.RequestTime
	}
	if native {
		status.FormatType = string(Native)
	}
	return status
}

func (v view) listedSavepoint(snap model.Snapshot) SavepointStatus {
	status := requested(snap.JobID, snap.Request, snap.Native)
	switch snap.Trigger {
	case model.Periodic:
		status.TriggerReason = ForSchedule
	case model.Upgrade:
		status.TriggerReason = v.stopReason()
	default:
	}
	if !snap.Done() {
		return status
	}
	status.RequestTime, status.Message = dialects.FormatTime(snap.DoneAt), snap.Failure
	switch {
	case snap.Path != "":
		status.State = Succeeded
	case snap.JobID == "":
		status.State = TriggerFailed
	default:
		status.State = Failed
	}
	return status
}

func (v view) stopReason() TriggerReason {
	if v.cancelling() || v.s.Phase == model.Suspended || v.s.Phase == model.Deleting {
		return ForCancel
	}
	return ForUpdate
}

// addSavepoints tells a job's status of the newest savepoint that was taken, and counts those that are new.
func (v view) addSavepoints(job *JobStatus, last *SavepointStatus) {
	before := cmp.Or(v.before.Components.Job, &JobStatus{})
	job.SavepointGeneration, job.SavepointLocation = before.SavepointGeneration, before.SavepointLocation
	job.SavepointTime = cmp.Or(before.SavepointTime, before.LastSavepointTime)

	taken := slices.DeleteFunc(slices.Clone(v.s.Snapshots), func(s model.Snapshot) bool { return s.Kind != model.FromSavepoint || s.Path == "" })
	slices.SortStableFunc(taken, func(a, b model.Snapshot) int { return a.DoneAt.Compare(b.DoneAt) })
	if len(taken) > 0 {
		counted := slices.IndexFunc(taken, func(s model.Snapshot) bool { return s.Path == before.SavepointLocation }) + 1
		newest := taken[len(taken)-1]
		job.SavepointGeneration += int32(len(taken) - counted)
		job.SavepointLocation, job.SavepointTime = newest.Path, dialects.FormatTime(newest.DoneAt)
		job.FinalSavepoint = newest.Trigger == model.Upgrade && newest.JobID == job.ID
	}

	// The status plus one is then always a value that the spec has not had.
	nonce := v.s.Savepoints.Nonce
	if !slices.ContainsFunc(v.s.Snapshots, func(s model.Snapshot) bool { return s.Nonce == nonce && !s.Done() }) {
		honoured, _ := strconv.ParseInt(nonce, 10, 32) // Zero if there is none.
		job.SavepointGeneration = max(job.SavepointGeneration, int32(honoured))
	}

	job.LastSavepointTime = job.SavepointTime
	if last != nil {
		job.LastSavepointTriggerID, job.LastSavepointTriggerTime = last.TriggerID, last.TriggerTime
	}
}
