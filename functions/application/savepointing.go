package application

import (
	"cmp"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/functions/internal/snapshots"
	"github.com/sluice-operator/sluice/internal/model"
)

var savepointingPhase = engine.Phase{
	Name:   model.Savepointing,
	Handle: savepointing,
	Next:   []model.Phase{model.SubmittingJob, model.ClusterStarting, model.Suspended, model.Recovering, model.Running, model.DeployFailed, model.Updating},
}

// savepointing stops the old job with a savepoint, or cancels it after a last checkpoint. In BlueGreen mode the job takes a savepoint and keeps running.
func savepointing(c *engine.Context) engine.Result {
	old := c.State.Current
	job := old.Job
	switch {
	case job.FinalState != nil:
		return rollout.StopOld(c)
	case job.End == model.EndFinished && inspect.SavepointInProgress(c, old):
		// Flink lists a stopped job as finished a moment before it reports the path.
		return *engine.WaitBriefly("waiting for the savepoint of job %s", job.ID)
	case !job.Live() || inspect.Lost(c, old):
		return engine.Move(model.Recovering, engine.ReasonRecovering, "job %s went down before its savepoint was confirmed", job.ID).AsWarning()
	case job.CancelRequested():
		return engine.Move(model.Recovering, engine.ReasonRecovering, "job %s does not stop, so it is cancelled", job.ID).AsWarning()
	}

	facts := gate.RolloutFacts(c)
	d := restore.Choose(facts)
	// An unanswered request may stop the job at any moment, so changes to the manifest wait for its answer.
	if job.Savepoint.ID == "" || inspect.SavepointUnanswered(c, old) {
		if interrupted := rollout.Interruption(c); interrupted != nil {
			return *interrupted
		}
		retries := inspect.Policy(c).RetrySavepoint && (!c.Spec().Restore.NoSavepoints || !c.State.Target.Suspend)
		switch whyNoSavepoint := facts.Live.NoSavepoint; {
		case d.Next == restore.Cancel && d.Basis == model.Resumed && whyNoSavepoint == "" && !job.StopAsked && inspect.Job(c, old) == inspect.Running:
			if pending := snapshots.TakeLastCheckpoint(c, old); pending != nil {
				return *pending
			}
			return rollout.CancelOld(c)
		case d.Next == restore.Cancel && (whyNoSavepoint != "" || d.Basis == model.Resumed):
			job.RequestCancel(c.Now)
			return engine.Move(model.Recovering, engine.ReasonRecovering, "job %s is cancelled without a savepoint: %s", job.ID, cmp.Or(whyNoSavepoint, "none is needed")).AsWarning()
		case d.Stall == model.StallSavepointFailed && !inspect.JustWentDown(c, old) && !retries:
			c.Warn(engine.ReasonRecoveryFailed, "%s", d.Cause)
			if inspect.Autoscaling(c) {
				return rollout.Fail(c, "%s", d.Cause)
			}
			return rollout.Fail(c, "%s. %s. Unless the manifest changes, only `sluice retry` tries again", d.Cause, d.Remedy)
		case d.Next == restore.Start, d.Next == restore.Check, d.Stall == model.StallModeRequired:
			return rollout.StopOld(c)
		}
	}
	if pending := gate.AwaitTimers(c, old); pending != nil {
		return *pending
	}
	if pending := snapshots.StopForSuccessor(c, old, d); pending != nil {
		return *pending
	}
	return rollout.StopOld(c)
}
