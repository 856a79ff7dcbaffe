package model

// Decisions recognize a cause by these parts of Flink's and Kubernetes' messages.
const (
	StateNotMapped       = "Cannot map checkpoint/savepoint state"
	TaskExecutorShutDown = "The TaskExecutor is shutting down"
	CheckpointTooEarly   = "Not all required tasks are currently running"
	CheckpointsFailed    = "Exceeded checkpoint tolerable failure threshold"
	ClassNotFound        = "ClassNotFoundException"
	// NoPlan is how Flink says that main() has returned. Flink ends a plan with an Error, which some programs catch.
	NoPlan = "The program plan could not be fetched"

	exceededQuota = "exceeded quota"
	unschedulable = "cannot be scheduled"
)

// FileNotFound lists how each of Flink's file systems says that a file is missing.
var FileNotFound = []string{"FileNotFoundException", "NoSuchFileException", "No such file", "NoSuchKey", "Cannot find checkpoint", "Cannot find meta data"}

// Phrases stay whole when a text is redacted. A secret such as "state" would otherwise change a decision, and its gap would give it away.
var Phrases = append([]string{
	StateNotMapped, TaskExecutorShutDown, CheckpointTooEarly, CheckpointsFailed, ClassNotFound, NoPlan, exceededQuota, unschedulable, NoHADataFile,
}, FileNotFound...)
