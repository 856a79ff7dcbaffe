package functions

import (
	"fmt"

	"github.com/sluice-operator/sluice/internal/model"
)

// verdict is where a function leaves the application. The steps that functions
// share return a *verdict, which is nil once their work is done.
type verdict struct {
	// next is empty to stay in the phase.
	next    model.Phase
	reason  string
	event   string
	warning bool

	stall  model.Stall
	wayOut string

	// unsettled withholds Ready from a settled phase, and busy also keeps it polling quickly.
	unsettled, busy bool
	// urgent marks a wait during which the stream stands still.
	urgent bool
	// woken marks a wait whose end is announced by an event, so that polling can be slow.
	woken bool
	// calm marks one during which the job is at work, and nothing is gained by looking often.
	calm bool
}

func move(next model.Phase, event, format string, args ...any) verdict {
	return verdict{next: next, event: event, reason: fmt.Sprintf(format, args...)}
}

func (v verdict) asWarning() verdict {
	v.warning = true
	return v
}

func stay(format string, args ...any) verdict {
	return verdict{reason: fmt.Sprintf(format, args...)}
}

func wait(format string, args ...any) *verdict {
	return &verdict{reason: fmt.Sprintf(format, args...), unsettled: true, busy: true}
}

func hurry(format string, args ...any) *verdict {
	v := wait(format, args...)
	v.urgent = true
	return v
}

func stall(kind model.Stall, cause, wayOut string) *verdict {
	return &verdict{stall: kind, reason: cause, wayOut: wayOut}
}

// ReasonOtherOperator is that of the one Event that comes of no decision.
const ReasonOtherOperator = "OtherOperator"

// The reasons of Kubernetes Events. Alerts match on them, so they do not change. Their comments go into docs/event-reference.md.
const (
	reasonPaused                = "Paused"                          // The annotation `sluice/paused` is heard, and Sluice only watches.
	reasonUnpaused              = "Unpaused"                        // The annotation `sluice/paused` is gone, and Sluice acts again.
	reasonAdopted               = "Adopted"                         // What another operator ran is taken over as it stands.
	reasonInvalidSpec           = "InvalidSpec"                     // The spec is refused. What runs is left alone.
	reasonChoiceLapsed          = "ChoiceLapsed"                    // A value of `sluice/restore` cannot be carried out now, and is given up. The job runs on.
	reasonUpdating              = "Updating"                        // A rollout or a suspension begins.
	reasonCreatingCluster       = "CreatingCluster"                 // A cluster, or its TaskManagers, are being created or rebuilt.
	reasonClusterCreationFailed = "ClusterCreationFailed"           // The new cluster did not become ready.
	reasonRescaling             = "Rescaling"                       // The parallelism changes on the cluster that is there. As a warning: it takes an upgrade after all.
	reasonPreflight             = "Preflight"                       // The new version is being tried, or has passed. As a warning: its state was not checked.
	reasonSavepointing          = "Savepointing"                    // A savepoint or checkpoint is being taken, and the job runs on.
	reasonSavepointTaken        = "SavepointTaken"                  // A savepoint or checkpoint is complete. The message has its path.
	reasonSavepointFailed       = "SavepointFailed"                 // A savepoint or checkpoint has failed.
	reasonCancellingJob         = "CancellingJob"                   // A job is being stopped, with or without a savepoint.
	reasonCanceledJob           = "CanceledJob"                     // A job has stopped. The message has the path of any savepoint.
	reasonRecovering            = "Recovering"                      // A job was lost or gave no savepoint, and its newest state is being found; or a session cluster is rebuilt.
	reasonRestoringCheckpoint   = "RestoringExternalizedCheckpoint" // A job resumes from a retained checkpoint.
	reasonRecoveryFailed        = "RecoveryFailed"                  // No state can stand in for the savepoint of an upgrade.
	reasonNoCheckpoint          = "NoCheckpoint"                    // A job completed no checkpoint, so its newest state is what it started from.
	reasonStateDropped          = "StateDropped"                    // A job starts from other than the newest state, as a request or the manifest asks.
	reasonRequestIgnored        = "RequestIgnored"                  // The manifest has gone back to a value that has asked for state before. It does not act again.
	reasonRequestWithdrawn      = "RequestWithdrawn"                // The manifest no longer asks for state that no job has run from yet.
	reasonStartingEmpty         = "StartingWithoutState"            // The newest state cannot be had, and the manifest allows going on without it.
	reasonSubmittingJob         = "SubmittingJob"                   // A job is being started. The message says from which state.
	reasonJobSubmitted          = "JobSubmitted"                    // Flink lists the new job.
	reasonJobSubmissionFailed   = "JobSubmissionFailed"             // Flink refused the job, it ended while starting, or its submitter failed.
	reasonJobAdopted            = "JobAdopted"                      // A job that the cluster already runs takes the place of a submission.
	reasonJobRunning            = "JobRunning"                      // A revision is deployed.
	reasonJobFinished           = "JobFinished"                     // The job has come to its end.
	reasonJobFailed             = "JobFailed"                       // Flink has given up on the job. The message says whether it is run again.
	reasonSuspended             = "Suspended"                       // The job is stopped until it is resumed.
	reasonRollingBack           = "RollingBack"                     // The new version is given up.
	reasonRollbackSucceeded     = "RollbackSucceeded"               // The old version runs again.
	reasonRollbackFailed        = "RollbackFailed"                  // The old version does not start either.
	reasonDeployFailed          = "DeployFailed"                    // A revision has failed, and is not tried again by itself.
	reasonToreDownCluster       = "ToreDownCluster"                 // A cluster is removed.
	reasonJobManagerBroken      = "JobManagerBroken"                // A JobManager's pod cannot run.
	reasonJobUnhealthy          = "JobUnhealthy"                    // The manifest's health check has the job replaced.
	reasonDraining              = "Draining"                        // A session cluster waits for its jobs to make their state safe.
	reasonClusterRunning        = "ClusterRunning"                  // A session cluster's revision is deployed.
	reasonSnapshotCompleted     = "SnapshotCompleted"               // The savepoint or checkpoint of a snapshot resource is complete.
	reasonSavepointDisposed     = "SavepointDisposed"               // A savepoint's files are deleted.
	reasonSavepointKept         = "SavepointKept"                   // A savepoint's files stay, as they are still needed or cannot be reached.
	reasonSideChanged           = "ActiveSideChanged"               // A blue/green pair follows its active side into another phase.
	reasonCommandFailed         = "CommandFailed"                   // What a `user-control` annotation asked for has failed.
	reasonOlderState            = "ResumingFromOlderState"          // The newest state cannot be had, and the manifest allows going on from older state.
	reasonCanary                = "Canary"                          // A canary resource is answered.
	reasonDeleting              = "Deleting"                        // The resource is being deleted.
	reasonDeleted               = "Deleted"                         // The resource's clusters are gone. The message has the last restore point.
)
