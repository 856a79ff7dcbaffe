package triggers

import (
	"slices"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/internal/model"
)

// observeCommand starts the command in the resource's annotation, once the previous command is done.
// It returns the spec as the command changes it.
func observeCommand(c *engine.Context) model.Intent {
	s, request := c.State, c.Spec().Request
	switch last := &s.Command; {
	case s.Attempt == 0, last.ID != "" && !last.Done:
	case request.Command == "":
		last.Acknowledged = last.Done
	case last.ID == "" || last.Acknowledged || last.Command != request.Command:
		*last = model.CommandStatus{Command: request.Command, ID: c.NewID(), At: c.Now}
		if refusal := refusalOf(c, request); refusal != "" {
			finishCommand(c, refusal)
		} else if request.Command == model.CancelCommand {
			s.CommandSuspension = model.CommandSuspension{InPlaceHash: c.Spec().InPlaceHash, Nonces: c.Spec().Nonces}
		}
	}

	if c.Spec().Invalid == "" && s.CommandSuspension != (model.CommandSuspension{InPlaceHash: c.Spec().InPlaceHash, Nonces: c.Spec().Nonces}) {
		s.CommandSuspension = model.CommandSuspension{}
	}
	spec := c.Spec()
	if s.CommandSuspension != (model.CommandSuspension{}) {
		// Unlike an edit, a command has to end. It takes a savepoint if it can, and fails if no checkpoint can be used instead.
		spec.Suspend, spec.Restore.RetrySavepoint, spec.Restore.Mode = true, false, model.UpgradeBySavepoint
	}
	return spec
}

func refusalOf(c *engine.Context, request model.Request) string {
	s := c.State
	switch {
	case request.Refusal != "":
		return request.Refusal
	case s.Machine != model.ApplicationMachine, s.Phase.Settled() && !inspect.CanGoBack(c):
		return "no job is running"
	case request.Command == model.CancelCommand && c.Spec().Invalid != "":
		return "the spec is invalid"
	default:
		return ""
	}
}

// FollowCommand follows a command to its end, and then has its annotation removed.
func FollowCommand(c *engine.Context, next model.Phase) {
	command := &c.State.Command
	switch {
	case command.ID == "" || command.Done:
	case command.Command == model.CancelCommand:
		followCancel(c, next)
	default:
		followSavepoint(c, next)
	}

	if !command.Done || command.Acknowledged || c.Spec().Request.Command != command.Command {
		return
	}
	remove := model.Effect{Action: model.RemoveCommandAnnotation, ID: command.ID}
	if command.Acknowledged = engine.Succeeded(c.KeepOutcome(remove)); !command.Acknowledged {
		c.Do(remove)
	}
}

func followCancel(c *engine.Context, next model.Phase) {
	s := c.State
	if s.Current != nil {
		s.Command.Retries = max(s.Command.Retries, s.Current.Job.Savepoint.Failures)
	}
	switch {
	case next == model.Suspended, next == "" && s.Phase == model.Suspended:
		finishCommand(c, "")
	case s.CommandSuspension == model.CommandSuspension{}:
		finishCommand(c, "a new revision came first")
	case c.Spec().Invalid == "" && inspect.Declined(c):
		s.CommandSuspension = model.CommandSuspension{}
		finishCommand(c, s.Declined.Cause)
	case staysSettled(c, next):
		s.CommandSuspension = model.CommandSuspension{}
		finishCommand(c, "the job could not be cancelled: "+c.Before.Reason)
	}
}

func followSavepoint(c *engine.Context, next model.Phase) {
	s := c.State
	switch i := slices.IndexFunc(s.Snapshots, func(snap model.Snapshot) bool { return snap.Nonce == s.Command.ID }); {
	case i >= 0:
		if s.Command.Retries = s.Snapshots[i].Request.Failures; s.Snapshots[i].Done() {
			finishCommand(c, s.Snapshots[i].Failure)
		}
	case s.Current != nil:
		s.Snapshots = append(s.Snapshots, model.Snapshot{
			Kind: model.FromSavepoint, Trigger: model.Manual, Nonce: s.Command.ID, Native: c.Spec().Snapshots.Native, DueAt: c.Now,
		})
		c.RequeueWithin(engine.ShortestPoll)
	case staysSettled(c, next), c.Elapsed(s.Command.At, c.Spec().Timing.Progress):
		finishCommand(c, "no job is running")
	}
}

func staysSettled(c *engine.Context, next model.Phase) bool {
	return c.State.Phase.Settled() && next == "" && !rollout.Due(c)
}

func finishCommand(c *engine.Context, failure string) {
	command := &c.State.Command
	if command.Done, command.Failure, command.At = true, failure, c.Now; failure != "" {
		c.Warn(engine.ReasonCommandFailed, "the command %.40s has failed: %s", command.Command, failure)
	}
}
