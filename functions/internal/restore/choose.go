package restore

import (
	"fmt"
	"slices"

	"github.com/sluice-operator/sluice/internal/model"
)

// Choose decides which state a job starts from, and what has to happen before it may.
func Choose(f Facts) Decision {
	d := f.chooseState()
	if len(f.Jobs) > 0 && f.Jobs[0].Live() && d.Next != Stall {
		return f.stopRunningJob(f.Jobs[0], d)
	}
	return d
}

// chooseState decides where the next job starts, without regard to how a running job has to end.
func (f Facts) chooseState() Decision {
	// A job that was launched for the request may have run unobserved, and stored newer state.
	tried := len(f.Jobs) > 0 && f.Jobs[0].Launched() && f.Jobs[0].Given(f.Request) && (f.Policy.Mode != model.UpgradeStateless || f.Jobs[0].WrongRestore != "")
	switch {
	case f.Request != nil && !tried:
		return f.giveUp(model.Requested, *f.Request, "as requested")
	case f.Policy.Mode == model.UpgradeStateless && f.Occasion != Recovery && f.Occasion != Rollback:
		return f.giveUp(model.Dropped, model.RestorePoint{}, "as the manifest asks for upgrades without state")
	}
	for i, job := range f.Jobs {
		switch {
		case job.WrongRestore != "" && f.Occasion == Recovery:
			return stall(model.StallStateMismatch, job,
				fmt.Sprintf("job %s was given %s, but Flink restored %s, so it was cancelled", job.ID, job.From, job.WrongRestore),
				"Deploy a version whose code sets no restore path of its own")
		case job.AddedNothing() && job.Given(f.Request):
			return f.giveUp(model.Requested, *f.Request, "as requested")
		case !f.skips(job):
			return f.withRollbackLoss(f.Jobs[:i], f.startAfter(job))
		}
	}
	return f.firstStart()
}

// withRollbackLoss adds a loss to the decision if it skips later jobs that started empty and have built up state since.
func (f Facts) withRollbackLoss(later []*model.Job, d Decision) Decision {
	for _, job := range later {
		if d.Next == Start && d.Loss == "" && !job.AddedNothing() && holdsState(f.Policy, job) {
			d.Loss = fmt.Sprintf("the state of job %s, which started empty, is given up for %s, as its deploy is rolled back", job.ID, d.From)
		}
	}
	return d
}

// skips reports whether the next start ignores this job and looks at the job before it.
// That is so if the job was started with a loss, and either never ran or is being rolled back.
func (f Facts) skips(job *model.Job) bool {
	if p := f.Policy; job.Basis == model.Dropped {
		return f.Occasion == Rollback && job != f.Deployed || job.AddedNothing() && p.Mode != model.UpgradeStateless && !p.AllowEmpty && !p.NoStorage
	}
	return job.Basis == model.Requested && job.AddedNothing()
}

// startAfter decides the start that follows a job.
func (f Facts) startAfter(job *model.Job) Decision {
	p, known := f.Policy, job.FinalState != nil || !job.Launched()
	switch {
	case p.Mode == model.UpgradeModeUnset && f.Occasion == Deploy && holdsState(p, job) && (known || job.Ran || job.From.Path != ""):
		return stall(model.StallModeRequired, nil,
			fmt.Sprintf("job %s has state, which the upgrade would drop, as %s is not set", job.ID, f.Fields.UpgradeMode),
			"Set it to savepoint or last-state to carry the state over, or to stateless to drop it")
	case known:
		return f.resume(job)
	case job.Mode == model.Batch && f.Occasion != Recovery:
		return Decision{Next: Start, Job: job, From: job.From}
	case job.Live() && p.Mode != model.UpgradeModeUnset, job.Mode == model.Batch:
	case !holdsState(p, job) && !f.mayHaveFinished(job):
		return Decision{Next: Start, Job: job, Basis: model.Dropped}
	case p.Mode == model.UpgradeStateless && storesNothing(job):
		return Decision{Next: Start, Job: job, From: job.From}
	}
	if !job.NotFound && job.Search.Failures < model.MaxTries {
		return Decision{Next: Search, Job: job}
	}
	return f.startWithoutNewest(job)
}

// mayHaveFinished reports whether a job was lost before Sluice learned its mode. It may have been a batch job that finished.
func (f Facts) mayHaveFinished(job *model.Job) bool {
	return f.Occasion == Recovery && job.End == model.EndLost && job.Mode == "" && job.Crash == "" && !job.NeverRan
}

// resume starts from the newest state of a job.
func (f Facts) resume(job *model.Job) Decision {
	p, from := f.Policy, job.Newest()
	switch {
	case from.Path == "":
		from = model.RestorePoint{}
	case f.Live.RunsBeside && f.Deployed != job && from == job.From && checkpointOf(f.Deployed, from):
		// The job started from a checkpoint of the version that runs beside it. Flink has replaced that checkpoint by now.
		from = f.Deployed.Newest()
	case f.Occasion == Deploy && p.AllowEmpty && job.Savepoint.Failures > 0 && checkpointOf(job, from) && tooOld(p, from.At, job.EndedAt):
		return f.giveUp(model.Dropped, model.RestorePoint{}, "as its checkpoint is too old, and the manifest allows that")
	}
	d := Decision{Next: Start, Job: job, From: from, AllowUnclaimed: job.AllowUnclaimed && from.Path == job.From.Path}
	if f.Occasion != Rollback || f.Deployed == nil || from.Path == f.Deployed.Newest().Path {
		return d
	}
	if f.Unclaimed {
		return stall(model.StallStateNotFound, nil,
			fmt.Sprintf("the version that failed was allowed to drop state, so its %s may lack state that %s still has, but the older of the two would repeat its output",
				from, f.Deployed.Newest()),
			"Choose one of them with `sluice restore`, or deploy a version that can resume from the newer one")
	}
	// The failed version claimed all of the deployed version's state, so any state that is unclaimed now was added by the failed version.
	d.AllowUnclaimed = true
	return d
}

// startWithoutNewest decides the start that follows a job whose newest state cannot be found.
func (f Facts) startWithoutNewest(job *model.Job) Decision {
	p, why := f.Policy, fmt.Sprintf("as it cannot be found (%s), and the manifest allows that", job.Search.Cause)
	older := model.RestorePoint{Kind: model.FromSavepoint, Path: job.LastSavepoint, At: job.LastSavepointAt}
	mayGoBack := p.OlderSavepoint && job.NotFound && !job.Retained()
	restarts := f.Occasion == Recovery && f.RestartFailed
	switch {
	case job.Mode == model.Batch:
		return stall(model.StallStateNotFound, job,
			fmt.Sprintf("batch job %s was lost, and may have finished first: %s", job.ID, job.Search.Cause),
			"Look at its output, and run it again with `sluice restart` if that is incomplete")
	case !holdsState(p, job):
		return Decision{Next: Start, Job: job, Basis: model.Dropped}
	case mayGoBack && older.Path != "" && (restarts || job.EndedAt.Sub(older.At) <= p.MaxCheckpointAge):
		return f.giveUp(model.Dropped, older, why)
	case mayGoBack && restarts && job.From.Path != "", (p.AllowEmpty || p.Mode == model.UpgradeStateless) && job != f.Deployed:
		// A version that is still in its stability window loses only what it has added to the state that it started from.
		return f.giveUp(model.Dropped, job.From, why)
	case p.AllowEmpty || p.Mode == model.UpgradeStateless:
		return f.giveUp(model.Dropped, model.RestorePoint{}, why)
	}
	remedy := "Make the state readable, or choose other state with `sluice restore`"
	if job.End == model.EndFinished {
		remedy = "Choose a savepoint with `sluice restore`, or start over with its flag --empty"
	}
	return stall(model.StallStateNotFound, job,
		fmt.Sprintf("the newest state of job %s, which started from %s, cannot be found: %s", job.ID, job.From, job.Search.Cause), remedy)
}

// firstStart decides a start that follows no job of this resource. A deleted resource of the same name may have left state.
func (f Facts) firstStart() Decision {
	earlier, p := f.Predecessor, f.Policy
	remedy := "Choose the state with `sluice restore`, or set sluice.on-recreate to resume or empty among the Flink settings"
	if earlier != nil && earlier.Restored {
		// The key sluice.on-recreate applies only to a resource that was deleted on purpose.
		p.OnRecreate, remedy = "", "Choose the state with `sluice restore`, as Sluice's record of it may also have come from a backup"
	}
	switch {
	case f.Ran:
		return stall(model.StallStateNotFound, nil, "a job has run, but the record of its state is gone", "Choose the state with `sluice restore`")
	case earlier == nil:
		return Decision{Next: Start}
	case p.OnRecreate == model.RecreateEmpty || p.Mode == model.UpgradeStateless:
		return f.giveUp(model.Dropped, model.RestorePoint{}, "as the manifest asks")
	case len(earlier.Jobs) == 0:
		return stall(model.StallUnknownHistory, nil,
			"a job has run under this name, and Sluice has no record of its state, as after a restore from backup", "Choose the state with `sluice restore`")
	}
	d := Facts{Occasion: Resume, Now: f.Now, Policy: model.RestorePolicy{NoStorage: p.NoStorage}, Jobs: earlier.Jobs, Ran: earlier.Ran}.chooseState()
	neverRan := d.Next == Start && d.From.Path == "" && !earlier.Ran
	if neverRan && p.From != "" {
		// No job has run from the manifest's initial restore path, so that path still applies.
		d.From = model.SavepointAt(p.From)
	}
	if d.Next == Search || neverRan || p.OnRecreate == model.RecreateResume {
		return d
	}
	history := "has left " + d.From.String()
	switch {
	case d.Next == Stall && d.Job != nil && d.Job.End == model.EndFinished:
		history, remedy = "had state; "+d.Cause, d.Remedy
	case d.Next == Stall:
		history = "had state; " + d.Cause
	case d.From.Requested() && d.From.Path != "":
		history = "has left " + d.From.Path
	case d.From.Path == "":
		history = "ran a job whose end Sluice did not see, and none of its state is in the storage"
	}
	return stall(model.StallUnknownHistory, d.Job, "a deleted resource of this name "+history, remedy)
}

// giveUp starts from other than the newest state, and says which state is lost.
func (f Facts) giveUp(basis model.Basis, from model.RestorePoint, why string) Decision {
	d, jobs := Decision{Next: Start, Basis: basis, From: from}, f.Jobs
	// Nobody asks for empty state without a reason, though Sluice may have no record of that reason.
	if f.Predecessor != nil || basis == model.Requested && from.Path == "" && len(jobs) == 0 {
		d.Loss = fmt.Sprintf("any state of an earlier resource of this name is given up for %s, %s", from, why)
	}
	if f.Predecessor != nil {
		jobs = append(jobs[:len(jobs):len(jobs)], f.Predecessor.Jobs...)
	}
	for _, job := range jobs {
		if job.Basis != model.Resumed && job.AddedNothing() {
			continue
		}
		if !slices.Contains(f.Jobs, job) && (job.Ran || f.Predecessor.Ran) && job.FinalState != nil && job.FinalState.Path == "" {
			break // Sluice did not see the predecessor's job end, so an empty search result proves nothing.
		}
		mayHaveNewer := job.Live() || job.FinalState == nil && job.Launched()
		startsElsewhere := from.Path == "" || from.Path != job.Newest().Path
		d.Loss = ""
		if holdsState(f.Policy, job) && (mayHaveNewer || startsElsewhere) {
			d.Loss, d.Keep = fmt.Sprintf("the state of job %s is given up for %s, %s", job.ID, from, why), job.Newest()
		}
		break
	}
	return d
}

func stall(kind model.Stall, job *model.Job, cause, remedy string) Decision {
	return Decision{Next: Stall, Job: job, Stall: kind, Cause: cause, Remedy: remedy}
}
