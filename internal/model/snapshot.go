package model

import (
	"time"

	"github.com/reugn/go-quartz/quartz"
)

// SnapshotPolicy says which snapshots an application takes besides those of its rollouts, and how long all snapshots are kept.
type SnapshotPolicy struct {
	Record      Record   `json:"record,omitempty"`
	Savepoints  Schedule `json:"savepoints,omitzero"`
	Checkpoints Schedule `json:"checkpoints,omitzero"`
	// Native selects Flink's native format for savepoints.
	Native bool `json:"native,omitempty"`
	// NativeForUpgrades lets Sluice choose that format for the savepoint of an upgrade.
	NativeForUpgrades bool `json:"nativeForUpgrades,omitempty"`
	// Incremental allows checkpoints to be incremental.
	Incremental bool `json:"incremental,omitempty"`
	// Overtake lets a rollout begin while a savepoint is in progress.
	Overtake bool `json:"overtake,omitempty"`

	// MaxCount and MaxAge limit the snapshots of each kind. Zero is no limit, and the newest snapshot is always kept.
	MaxCount int           `json:"maxCount,omitempty"`
	MaxAge   time.Duration `json:"maxAge,omitempty"`
	// Dispose deletes the files of a savepoint that drops out of the status.
	Dispose bool `json:"dispose,omitempty"`
}

// Of returns the schedule of savepoints or of checkpoints.
func (p SnapshotPolicy) Of(kind RestoreKind) Schedule {
	if kind == FromCheckpoint {
		return p.Checkpoints
	}
	return p.Savepoints
}

// Record says where an application's snapshots are listed. The zero value lists them nowhere.
type Record string

const (
	// InStatus lists the snapshots in the application's state.
	InStatus Record = "status"
	// InResources gives each snapshot a resource of its own.
	InResources Record = "resources"
)

// Schedule says when snapshots of one kind are due.
type Schedule struct {
	Every time.Duration `json:"every,omitempty"`
	// Cron is an expression in Quartz's syntax, in UTC.
	Cron string `json:"cron,omitempty"`
	// Nonce requests one snapshot for each new value.
	Nonce string `json:"nonce,omitempty"`
	// Grace is how long Flink may leave a request unacknowledged.
	Grace time.Duration `json:"grace,omitempty"`
}

// Next returns when the next snapshot is due, given the time of the last one. The zero time means never.
func (s Schedule) Next(last time.Time) (time.Time, error) {
	if s.Every > 0 {
		return last.Add(s.Every), nil
	}
	if s.Cron == "" {
		return time.Time{}, nil
	}
	trigger, err := quartz.NewCronTrigger(s.Cron)
	if err != nil {
		return time.Time{}, err
	}
	next, err := trigger.NextFireTime(last.UnixNano())
	if err != nil {
		return time.Time{}, err
	}
	return time.Unix(0, next).UTC(), nil
}

// Scheduled records the nonce and the time for which a [Schedule] was last followed.
type Scheduled struct {
	Nonce string    `json:"nonce,omitempty"`
	Last  time.Time `json:"last,omitzero"`
}

// Trigger is why a snapshot was taken.
type Trigger string

// The triggers.
const (
	Manual   Trigger = "manual"
	Periodic Trigger = "periodic"
	Upgrade  Trigger = "upgrade"
)

// SnapshotSpec is what a snapshot resource asks for.
type SnapshotSpec struct {
	Kind    RestoreKind `json:"kind"`
	Trigger Trigger     `json:"trigger"`
	// Path is the folder to write into or, if Exists is set, the savepoint itself.
	Path   string `json:"path,omitempty"`
	Exists bool   `json:"exists,omitempty"`
	// TakenAt is when an existing savepoint was taken, if that is known.
	TakenAt time.Time `json:"takenAt,omitzero"`
	Native  bool      `json:"native,omitempty"`
	// Dispose deletes the savepoint's files with the resource.
	Dispose bool `json:"dispose,omitempty"`
	// Retries limits how often a failed snapshot is tried again. A negative value is no limit.
	Retries int `json:"retries,omitempty"`
}

// Snapshot is one savepoint or checkpoint, from when it is due until it is disposed of.
type Snapshot struct {
	Kind    RestoreKind `json:"kind"`
	Trigger Trigger     `json:"trigger"`
	Nonce   string      `json:"nonce,omitempty"`
	Native  bool        `json:"native,omitempty"`
	// DueAt tells an application's snapshots apart.
	DueAt time.Time `json:"dueAt"`

	// Request is the present or the last trigger that was sent to the job JobID.
	Request Try    `json:"request,omitzero"`
	JobID   string `json:"jobID,omitempty"`

	// DoneAt is set once the snapshot is taken, or has failed for good. A completed checkpoint may have no Path.
	DoneAt  time.Time `json:"doneAt,omitzero"`
	Path    string    `json:"path,omitempty"`
	Failure string    `json:"failure,omitempty"`
	// Abandoned marks a snapshot that failed because no job was running.
	Abandoned bool `json:"abandoned,omitempty"`
	// Expired marks a snapshot whose files are to be deleted.
	Expired bool `json:"expired,omitempty"`
}

// Done reports whether the snapshot is taken, or never will be.
func (s Snapshot) Done() bool { return !s.DoneAt.IsZero() }

// InFlight reports whether the snapshot has been triggered, and is not done yet.
func (s Snapshot) InFlight() bool { return !s.Done() && s.Request.ID != "" }

// ObservedSnapshot is a snapshot resource, as the application that it belongs to observes it.
type ObservedSnapshot struct {
	Name     string `json:"name"`
	Deleting bool   `json:"deleting,omitempty"`
	Snapshot
}

// ObservedApplication is the application whose job a snapshot is taken of.
type ObservedApplication struct {
	Name   string         `json:"name"`
	Exists bool           `json:"exists,omitempty"`
	Policy SnapshotPolicy `json:"policy,omitzero"`
	// JobID is the id of the application's live job, and Cluster is where that job runs.
	JobID   string  `json:"jobID,omitempty"`
	Cluster Cluster `json:"cluster,omitzero"`
	// Answers is set if the application's JobManager has answered.
	Answers bool `json:"answers,omitempty"`
	// Running is set if the application is settled, and all tasks of its job are running.
	Running bool `json:"atWork,omitempty"`
	// Resting is set if no job runs, and none is about to.
	Resting bool `json:"resting,omitempty"`
}

// DescribeApplication returns what a snapshot needs to know of an application.
func DescribeApplication(name string, s *State, seen Observed, policy SnapshotPolicy) ObservedApplication {
	application := ObservedApplication{Name: name, Exists: true, Policy: policy, Resting: s.Phase.Settled() || s.Machine != ApplicationMachine}
	for _, v := range s.Versions() {
		flink := seen.Cluster(v.Cluster).Flink
		if v.Job.Live() || application.JobID == "" && flink != nil {
			application.Cluster, application.Answers = v.Cluster, flink != nil
		}
		if v.Job.Live() {
			listed := flink.Job(v.Job.ID)
			application.JobID, application.Resting = v.Job.ID, false
			application.Running = s.Phase.Settled() && listed != nil && listed.Status == JobRunning && v.Job.TasksRun()
		}
	}
	return application
}
