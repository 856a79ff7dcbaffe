package model

// PodPreflight is the progress of a preflight that runs in a pod of its own.
type PodPreflight struct {
	Kind PreflightKind `json:"kind,omitempty"`
	// Stage is empty once the preflight is over.
	Stage PreflightStage `json:"stage,omitempty"`
	// Try holds the id of the pod, and counts the pods that have not passed.
	Try
	// From is the state that a [PreflightRestore] checks.
	From RestorePoint `json:"from,omitzero"`
	// Unchecked says why the rollout has gone on without the whole check.
	Unchecked string `json:"unchecked,omitempty"`
}

// Passed reports whether a pod of the version has started, and has passed every check.
func (p PodPreflight) Passed() bool { return p.Kind != "" && p.Stage == "" && p.Unchecked == "" }

// Warning describes a preflight that has left something unchecked.
func (p PodPreflight) Warning(revision string) string {
	return "the preflight has not fully checked revision " + revision + ": " + p.Unchecked
}

// PreflightStage says which version a preflight pod is checking.
type PreflightStage string

// The stages. The last two come only after [PreflightInDoubt].
const (
	CheckingTarget      PreflightStage = "target"
	CheckingCurrent     PreflightStage = "current"
	CheckingTargetAgain PreflightStage = "targetAgain"
)

// PreflightVerdict is the result of one preflight pod.
type PreflightVerdict string

const (
	// PreflightPassed means that every check has passed.
	PreflightPassed PreflightVerdict = "passed"
	// PreflightDropsState means the same, and that some state fits no operator, which the manifest allows.
	PreflightDropsState PreflightVerdict = "dropsState"
	// PreflightSkipped means that a check could not be made, and that the others have passed.
	PreflightSkipped PreflightVerdict = "skipped"
	// PreflightInDoubt is a failure that may come from how the pod differs from a JobManager's, as when a network policy passes it over.
	PreflightInDoubt PreflightVerdict = "inDoubt"
	// PreflightErrored is a failure that a JobManager would have too, but that may not last, such as that of a download.
	PreflightErrored PreflightVerdict = "errored"
	// PreflightFailed means that the version cannot run.
	PreflightFailed PreflightVerdict = "failed"
)

// ObservedPreflight is a preflight pod.
type ObservedPreflight struct {
	ID string `json:"id"`
	// Verdict is empty until the pod has ended.
	Verdict PreflightVerdict `json:"verdict,omitempty"`
	// Cause says why the verdict is not [PreflightPassed] or, until there is one, what blocks the pod.
	Cause string `json:"cause,omitempty"`
	// Pending is set until Flink's container has started.
	Pending bool `json:"pending,omitempty"`
	// Broken is set if the pod is blocked by what would block a JobManager too, such as its image.
	Broken bool `json:"broken,omitempty"`
	// NoRoom is set if the pod cannot be scheduled beside the pods that run.
	NoRoom bool `json:"noRoom,omitempty"`
}

// PreflightJob says where a preflight pod finds a job's classes.
type PreflightJob struct {
	// Jar is a path or a URI. It is empty if Flink finds the job on the class path.
	Jar, EntryClass string
	Source          JarSource
	// UserLib puts the jars in Flink's folder usrlib on the class path.
	UserLib bool
	// Headers go with the request for a jar of [JarFromSluice].
	Headers map[string]string
}

// JarSource says how a job's jar gets to Flink. The zero value means that Flink opens or downloads it.
type JarSource string

const (
	// JarInUploadFolder is the name of a file in the JobManager's upload folder.
	JarInUploadFolder JarSource = "upload-folder"
	// JarFromSluice is a URL that Sluice fetches, as it does for a session job.
	JarFromSluice JarSource = "sluice"
)
