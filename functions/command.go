package functions

import (
	"slices"

	"github.com/sluice-operator/sluice/internal/model"
)

// hearCommand takes up the one that the resource carries, once the last is done.
func (t *turn) hearCommand() {
	s, request := t.state, t.spec.Request
	switch last := &s.Control; {
	case s.Attempt == 0, last.ID != "" && !last.Done:
	case request.Command == "":
		last.Acknowledged = last.Done
	case last.ID == "" || last.Acknowledged || last.Command != request.Command:
		*last = model.Control{Command: request.Command, ID: t.newID(), At: t.now}
		if refusal := t.refusalOf(request); refusal != "" {
			t.finishCommand(refusal)
		} else if request.Command == model.CancelCommand {
			s.Halt = model.Halt{Shape: t.spec.Shape, Nonces: t.spec.Nonces}
		}
	}

	if t.spec.Invalid == "" && s.Halt != (model.Halt{Shape: t.spec.Shape, Nonces: t.spec.Nonces}) {
		s.Halt = model.Halt{}
	}
	if s.Halt != (model.Halt{}) {
		// Unlike an edit, a command ends: it takes a savepoint if it can, and fails if nothing can stand in for that.
		t.spec.Suspend, t.spec.Restore.Patient, t.spec.Restore.PreferCheckpoint = true, false, false
	}
}

func (t *turn) refusalOf(request model.Request) string {
	s := t.state
	switch {
	case request.Refusal != "":
		return request.Refusal
	case s.Machine != model.Application, s.Phase.Settled() && !t.canGoBack():
		return "no job is running"
	case request.Command == model.CancelCommand && t.spec.Invalid != "":
		return "the spec is refused"
	default:
		return ""
	}
}

// obey follows a command to its end, and then has its annotation removed.
func (t *turn) obey(next model.Phase) {
	control := &t.state.Control
	switch {
	case control.ID == "" || control.Done:
	case control.Command == model.CancelCommand:
		t.followCancel(next)
	default:
		t.followSavepoint()
	}

	if !control.Done || control.Acknowledged || t.spec.Request.Command != control.Command {
		return
	}
	acknowledge := model.Effect{Action: model.Acknowledge, ID: control.ID}
	if control.Acknowledged = succeeded(t.outcome(acknowledge)); !control.Acknowledged {
		t.do(acknowledge)
	}
}

func (t *turn) followCancel(next model.Phase) {
	s := t.state
	if s.Current != nil {
		s.Control.Retries = max(s.Control.Retries, s.Current.Job.Savepoint.Failures)
	}
	switch {
	case next == model.Suspended, next == "" && s.Phase == model.Suspended:
		t.finishCommand("")
	case s.Halt == model.Halt{}:
		t.finishCommand("a new revision came first")
	case t.spec.Invalid == "" && t.declined():
		s.Halt = model.Halt{}
		t.finishCommand(s.Declined.Cause)
	case s.Phase.Settled() && next == "" && !t.wanted():
		s.Halt = model.Halt{}
		t.finishCommand("the job could not be cancelled: " + t.before.Reason)
	}
}

func (t *turn) followSavepoint() {
	s := t.state
	switch i := slices.IndexFunc(s.Snapshots, func(snap model.Snapshot) bool { return snap.Nonce == s.Control.ID }); {
	case i >= 0:
		if s.Control.Retries = s.Snapshots[i].Request.Failures; s.Snapshots[i].Done() {
			t.finishCommand(s.Snapshots[i].Failure)
		}
	case s.Current != nil:
		s.Snapshots = append(s.Snapshots, model.Snapshot{
			Kind: model.FromSavepoint, Trigger: model.Manual, Nonce: s.Control.ID, Native: t.spec.Snapshots.Native, DueAt: t.now,
		})
		t.lookAgain(promptly)
	case t.elapsed(s.Control.At, t.spec.Timing.Progress):
		t.finishCommand("no job is running")
	}
}

func (t *turn) finishCommand(failure string) {
	control := &t.state.Control
	if control.Done, control.Failure, control.At = true, failure, t.now; failure != "" {
		t.warn(reasonCommandFailed, "the command %.40s has failed: %s", control.Command, failure)
	}
}
