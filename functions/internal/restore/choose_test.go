package restore

import (
	"testing"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// answer is the part of a decision that a row checks.
type answer struct {
	next            Step
	from            string
	stall           model.Stall
	loss, unclaimed bool
}

func resumes(from model.RestorePoint) answer { return answer{next: Start, from: from.Path} }
func loses(from model.RestorePoint) answer   { return answer{next: Start, from: from.Path, loss: true} }
func stalls(why model.Stall) answer          { return answer{next: Stall, stall: why} }
func first(step Step) answer                 { return answer{next: step} }

func (a answer) toLose(from model.RestorePoint) answer {
	a.from, a.loss = from.Path, true
	return a
}

type rule struct {
	name  string
	facts Facts
	want  answer
}

// check runs the rows. The occasion is a deploy unless a row names another.
func check(t *testing.T, rules []rule) {
	t.Helper()
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) {
			if r.facts.Now = now; r.facts.Occasion == "" {
				r.facts.Occasion = Deploy
			}
			d := Choose(r.facts)
			if got := (answer{d.Next, d.From.Path, d.Stall, d.Loss != "", d.AllowUnclaimed}); got != r.want {
				t.Errorf("got %+v, want %+v\n%+v", got, r.want, d)
			}
			if d.Next == Stall && (d.Cause == "" || d.Remedy == "") {
				t.Errorf("the stall lacks its cause or its remedy: %+v", d)
			}
		})
	}
}

func TestAJobResumesFromTheNewestState(t *testing.T) {
	check(t, []rule{
		{"after an upgrade's stop", Facts{Jobs: jobs(job(finalState(savepoint)))}, resumes(savepoint)},
		{"after the loss of its JobManager", Facts{Occasion: Recovery, Jobs: jobs(job(finalState(checkpoint)))}, resumes(checkpoint)},
		{"in a recovery, even if its upgrades are stateless", Facts{Occasion: Recovery, Policy: stateless, Jobs: jobs(job(finalState(checkpoint)))}, resumes(checkpoint)},
		{"from whichever version ran last", Facts{Jobs: jobs(job(finalState(later)), job(finalState(savepoint)))}, resumes(later)},
		{"a lost job's state is searched for, not assumed", Facts{Occasion: Recovery, Jobs: jobs(job(lost))}, first(Search)},
	})
}

func TestThereIsNothingToLose(t *testing.T) {
	noStorage := model.RestorePolicy{NoStorage: true, Mode: model.UpgradeModeUnset}
	check(t, []rule{
		{"no job ever ran", Facts{}, resumes(empty)},
		{"provably no checkpoint was completed", Facts{Policy: unspecified, Jobs: jobs(job(noCheckpoint, finalState(empty)))}, resumes(empty)},
		{"the manifest names no place for state", Facts{Occasion: Recovery, Policy: noStorage, Jobs: jobs(job(checkpointsOff, lost))}, resumes(empty)},
		{"a running job with no place for state needs no savepoint", Facts{Policy: noStorage, Jobs: jobs(job(checkpointsOff)), Live: healthy}, first(Cancel)},
		{"a job that has stored state anyway has something to lose", Facts{Policy: noStorage, Jobs: jobs(job()), Live: healthy}, stalls(model.StallModeRequired)},
		{"a batch job has no state", Facts{Policy: unspecified, Jobs: jobs(job(batch, lost))}, resumes(empty)},
	})
}

func TestNothingFoundIsNotNothingToLose(t *testing.T) {
	check(t, []rule{
		{"the storage lacks the state", Facts{Occasion: Recovery, Jobs: jobs(job(notFound))}, stalls(model.StallStateNotFound)},
		{"the storage cannot be read", Facts{Occasion: Recovery, Jobs: jobs(job(unsearchable))}, stalls(model.StallStateNotFound)},
		{"the record of the job is gone", Facts{Ran: true}, stalls(model.StallStateNotFound)},
		{"a batch job may have finished", Facts{Occasion: Recovery, Policy: stateless, Jobs: jobs(job(batch, notFound))}, stalls(model.StallStateNotFound)},
		{
			"Flink restored other state",
			Facts{Occasion: Recovery, Jobs: jobs(job(finalState(savepoint), func(j *model.Job) { j.WrongRestore = early.Path }))}, stalls(model.StallStateMismatch),
		},
	})
}

func TestAPolicyIsConsentOnlyIfItIsSpeltOut(t *testing.T) {
	older := model.RestorePolicy{OlderSavepoint: true, MaxCheckpointAge: time.Minute}
	check(t, []rule{
		{"stateless is consent", Facts{Policy: stateless, Jobs: jobs(job(finalState(savepoint)))}, loses(empty)},
		{"stateless needs no savepoint", Facts{Policy: stateless, Jobs: jobs(job()), Live: healthy}, first(Cancel).toLose(empty)},
		{"an unset mode is not consent", Facts{Policy: unspecified, Jobs: jobs(job()), Live: healthy}, stalls(model.StallModeRequired)},
		{"an unset mode is not consent for a failed job", Facts{Policy: unspecified, Jobs: jobs(job(finalState(checkpoint)))}, stalls(model.StallModeRequired)},
		{"an unset mode is not consent for a job that was given state and never ran", Facts{Policy: unspecified, Jobs: jobs(job(from(savepoint), notSeenToRun))}, stalls(model.StallModeRequired)},
		{"dropping the state that a batch job passes on is a loss", Facts{Policy: stateless, Jobs: jobs(job(batch, from(savepoint), finalState(savepoint)))}, loses(empty)},
		{"a stateless job's recovery still searches for its savepoint", Facts{Occasion: Recovery, Policy: stateless, Jobs: jobs(job(lost, checkpointsOff, saved(savepoint)))}, first(Search)},
		{"a suspension keeps the state under an unset mode", Facts{Occasion: Suspend, Policy: unspecified, Jobs: jobs(job()), Live: healthy}, first(Savepoint)},
		{"a resume uses the state under an unset mode", Facts{Occasion: Resume, Policy: unspecified, Jobs: jobs(job(finalState(savepoint)))}, resumes(savepoint)},
		{"allow-empty starts empty if the state cannot be found", Facts{Policy: allowEmpty, Jobs: jobs(job(notFound))}, loses(empty)},
		{"allow-empty resumes if the state is found", Facts{Policy: allowEmpty, Jobs: jobs(job(finalState(checkpoint)))}, resumes(checkpoint)},
		{"an older savepoint is used within the stated age", Facts{Policy: older, Jobs: jobs(job(notRetained, notFound, saved(savepoint)))}, loses(savepoint)},
		{"an older savepoint is not used if the storage cannot be read", Facts{Policy: older, Jobs: jobs(job(notRetained, unsearchable, saved(savepoint)))}, stalls(model.StallStateNotFound)},
	})
}

func TestAPendingRestoreRequestIsConsent(t *testing.T) {
	stopped := job(finalState(savepoint))
	check(t, []rule{
		{"a request replaces the newest state", Facts{Request: &early, Jobs: jobs(stopped)}, loses(early)},
		{"a request replaces state that cannot be found", Facts{Request: &early, Jobs: jobs(job(notFound))}, loses(early)},
		{"a request for a first deploy loses nothing", Facts{Request: &early}, resumes(early)},
		{"a request for empty state may lose what Sluice has no record of", Facts{Request: &empty}, loses(empty)},
		{"the path is checked before a healthy job stops", Facts{Request: &early, Jobs: jobs(job()), Live: healthy}, first(Check).toLose(early)},
		{"a healthy job is stopped with a savepoint first", Facts{Request: &early, Checked: true, Jobs: jobs(job()), Live: healthy}, first(Savepoint).toLose(early)},
		{"a healthy job keeps running if it cannot take a savepoint", Facts{Request: &early, Checked: true, Jobs: jobs(job()), Live: noSavepoint}, stalls(model.StallSavepointFailed)},
		{"`sluice restore` proceeds without a savepoint", Facts{Request: &fromCLI, Checked: true, Jobs: jobs(job()), Live: noSavepoint}, first(Cancel).toLose(fromCLI)},
		{"a request is tried again if its job never ran", Facts{Request: &early, Jobs: jobs(job(rewound, finalState(early)), stopped)}, loses(early)},
		{"a search tells whether the request's job ran", Facts{Request: &early, Jobs: jobs(job(rewound, lost), stopped)}, first(Search)},
		{"a request is not repeated if its job stored state unobserved", Facts{Request: &early, Jobs: jobs(job(rewound, finalState(later)), stopped)}, resumes(later)},
		{
			"a request is not repeated if its job restored other state",
			Facts{Occasion: Recovery, Policy: stateless, Request: &early, Jobs: jobs(job(rewound, finalState(early), func(j *model.Job) { j.WrongRestore = later.Path }))},
			stalls(model.StallStateMismatch),
		},
		{"a request whose job finished at once is fulfilled", Facts{Ran: true, Jobs: jobs(job(rewound, finalState(early), finished))}, resumes(early)},
		{"a withdrawn request leaves the previous state", Facts{Jobs: jobs(job(rewound, finalState(early)), stopped)}, resumes(savepoint)},
	})
}

func TestAHealthyJobIsNeverTradedForOlderState(t *testing.T) {
	unhealthy := Live{Condition: Unhealthy, NoSavepoint: "it restarts"}
	fresh := func(j *model.Job) {
		j.Fallback = model.Fallback{Try: model.Try{ID: "trigger"}, After: checkpoint.Number - 1}
	}
	stuck := stalls(model.StallSavepointFailed)
	check(t, []rule{
		{"it is stopped with a savepoint", Facts{Jobs: jobs(job()), Live: healthy}, first(Savepoint)},
		{"it keeps running if it cannot take a savepoint", Facts{Jobs: jobs(job(checkpointsOff)), Live: noSavepoint}, stuck},
		{
			"a recent savepoint is not used if its age limit is only a default",
			Facts{Policy: model.RestorePolicy{OlderSavepoint: true, MaxCheckpointAge: time.Minute}, Jobs: jobs(job(saved(savepoint))), Live: noSavepoint}, stuck,
		},
		{"a checkpoint is not used without consent", Facts{Jobs: jobs(job()), Live: noSavepoint}, stuck},
		{"a fallback takes a new checkpoint", Facts{Policy: fallback, Jobs: jobs(job()), Live: noSavepoint}, first(Checkpoint)},
		{"a fallback cancels the job once the new checkpoint exists", Facts{Policy: fallback, Jobs: jobs(job(fresh)), Live: noSavepoint}, first(Cancel)},
		{"a fallback stalls if no new checkpoint completes", Facts{Policy: fallback, Jobs: jobs(job()), Live: Live{Condition: Healthy, NoSavepoint: "full", NoCheckpoint: "full"}}, stuck},
		{"a fallback stalls if cancelling would delete the checkpoint", Facts{Policy: fallback, Jobs: jobs(job(notRetained, fresh)), Live: noSavepoint}, stuck},
		{
			"a suspension with nowhere to keep state is refused",
			Facts{Occasion: Suspend, Policy: model.RestorePolicy{NoSavepoints: true, NoStorage: true}, Jobs: jobs(job(checkpointsOff)), Live: noSavepoint}, stuck,
		},
		{"last-state uses the checkpoint", Facts{Policy: model.RestorePolicy{Mode: model.UpgradeByLastState}, Jobs: jobs(job()), Live: healthy}, first(Cancel)},
		{"a job that keeps restarting has no newer state to lose", Facts{Jobs: jobs(job()), Live: unhealthy}, first(Cancel)},
		{
			"a restarting job's savepoint is used for a job that starts beside it",
			Facts{Jobs: jobs(job(noCheckpoint, saved(savepoint), func(j *model.Job) { j.Counters.Failures = 3 })), Live: Live{Condition: Unhealthy, NoSavepoint: "it restarts", RunsBeside: true}},
			resumes(savepoint),
		},
		{"the manifest can forbid the fallback for a restarting job", Facts{Policy: model.RestorePolicy{Fallback: model.FallbackNever}, Jobs: jobs(job()), Live: unhealthy}, stuck},
	})
}

func TestARollback(t *testing.T) {
	deployed := job(finalState(savepoint))
	after := func(failed *model.Job, unclaimed bool) Facts {
		return Facts{Occasion: Rollback, Jobs: jobs(failed, deployed), Deployed: deployed, Unclaimed: unclaimed}
	}
	check(t, []rule{
		{"returns to the savepoint if the new version stored nothing", after(job(from(savepoint), finalState(savepoint)), true), resumes(savepoint)},
		{"uses the new version's checkpoint, without the state that it added", after(job(finalState(later)), false), answer{next: Start, from: later.Path, unclaimed: true}},
		{"stalls if the new version may have dropped state", after(job(finalState(later)), true), stalls(model.StallStateNotFound)},
		{"undoes an empty start, and reports the loss", after(job(finalState(later), func(j *model.Job) { j.Basis = model.Dropped }), false), loses(savepoint)},
	})
}

func TestAResourceThatIsCreatedAgain(t *testing.T) {
	record := &model.LastState{Ran: true, Jobs: jobs(job(finalState(savepoint)))}
	recreates := func(policy model.RecreatePolicy) model.RestorePolicy { return model.RestorePolicy{OnRecreate: policy} }
	check(t, []rule{
		{"waits for a restore request", Facts{Predecessor: record}, stalls(model.StallUnknownHistory)},
		{"waits if nothing is known of the earlier state", Facts{Predecessor: &model.LastState{}}, stalls(model.StallUnknownHistory)},
		{"cannot resume from unknown state", Facts{Policy: recreates(model.RecreateResume), Predecessor: &model.LastState{}}, stalls(model.StallUnknownHistory)},
		{"searches for the state, so that it can name it", Facts{Predecessor: &model.LastState{Jobs: jobs(job(lost))}}, first(Search)},
		{"resumes if the manifest says so", Facts{Policy: recreates(model.RecreateResume), Predecessor: record}, resumes(savepoint)},
		{"starts empty if the manifest says so", Facts{Policy: recreates(model.RecreateEmpty), Predecessor: record}, loses(empty)},
		{
			"ignores sluice.on-recreate after a restore from backup",
			Facts{Policy: recreates(model.RecreateResume), Predecessor: &model.LastState{Ran: true, Restored: true, Jobs: record.Jobs}}, stalls(model.StallUnknownHistory),
		},
		{"starts from requested state", Facts{Request: &early, Predecessor: record}, loses(early)},
		{"loses nothing if the requested state is the newest", Facts{Request: &savepoint, Predecessor: record}, resumes(savepoint)},
		{"does not wait if the earlier resource had no state", Facts{Predecessor: &model.LastState{Jobs: jobs(job(finalState(empty)))}}, resumes(empty)},
		{
			"reports a loss for a request, even if nothing is found of a job that ran",
			Facts{Request: &model.RestorePoint{Kind: model.FromAnnotation}, Predecessor: &model.LastState{Ran: true, Jobs: jobs(job(notSeenToRun, finalState(empty)))}}, loses(empty),
		},
		{
			"uses the initial restore path until a job has run from it",
			Facts{Policy: model.RestorePolicy{From: early.Path}, Predecessor: &model.LastState{Jobs: jobs(job(rewound, finalState(early)))}}, resumes(early),
		},
	})
}
