package flink

import (
	"cmp"
	"maps"
	"net/http"
	"time"

	"github.com/sluice-operator/sluice/flinkclient"
)

type runRequest struct {
	EntryClass            string            `json:"entryClass"`
	Args                  []string          `json:"programArgsList"`
	Parallelism           int               `json:"parallelism"`
	Settings              map[string]string `json:"flinkConfiguration"`
	JobID                 string            `json:"jobId"`
	SavepointPath         string            `json:"savepointPath"`
	AllowNonRestoredState bool              `json:"allowNonRestoredState"`
	RestoreMode           string            `json:"restoreMode"`
}

// initializationPoll is how often a submission looks whether its job is initialised.
const initializationPoll = 250 * time.Millisecond

const invocationException exception = "org.apache.flink.client.program.ProgramInvocationException: "

// runMain serves both /plan and /run, which differ only in the submitting.
func (jm *JobManager) runMain(jar string, body []byte, submit bool) reply {
	request, ok := decode[runRequest](body)
	if !ok || request.JobID != "" && !isID(request.JobID) {
		return malformed()
	}
	class, ok := jm.config.Jars[jar]
	if !ok {
		return internalError(restException + exceptionf("Jar file %s does not exist", jar))
	}
	if wanted := cmp.Or(request.EntryClass, class); wanted != class {
		return internalError((invocationException + "The program's entry point class was not found in the jar file.").
			causedBy(exceptionf("java.lang.ClassNotFoundException: %s", wanted)))
	}

	settings, badSetting := jm.jobSettings(request)
	p := program{
		jobSettings: settings, args: request.Args,
		savepointPath: request.SavepointPath, allowNonRestoredState: request.AllowNonRestoredState,
	}
	switch thrown := cmp.Or(p.parseArgs(), badSetting); {
	case thrown != "" && submit:
		return runFailed(thrown)
	case badSetting != "":
		return internalError(badSetting) // a plan does not blame this on main()
	case thrown != "":
		return internalError(mainThrew(thrown))
	case submit:
		return jm.leader().submit(cmp.Or(request.JobID, jm.world.randomHex(32)), p)
	default:
		return reply{wait: p.mainTime, then: func() reply {
			return respond(http.StatusOK, map[string]plan{"plan": p.plan()})
		}}
	}
}

func (jm *JobManager) jobSettings(request runRequest) (jobSettings, exception) {
	values := map[string]string{}
	maps.Copy(values, jm.config.Settings)
	maps.Copy(values, request.Settings)
	settings, err := readJobSettings(values)
	if err != nil {
		return settings, exception("java.lang.IllegalArgumentException: Could not parse value for a key.").
			causedBy(exceptionf("java.lang.NumberFormatException: %v", err))
	}
	if request.RestoreMode != "" {
		settings.claims = request.RestoreMode == "CLAIM"
	}
	if request.Parallelism > 0 {
		settings.parallelism = request.Parallelism
	}
	settings.parallelism = cmp.Or(override(values), settings.parallelism)
	return settings, ""
}

// submit hands the job over when main() gets that far, whether or not the
// caller is still there.
func (jm *JobManager) submit(id string, p program) reply {
	var j *job
	submitted := false
	jm.world.after(p.mainTime, func() {
		if submitted = true; !jm.dead {
			j = jm.accept(id, p)
		}
	})

	const failed exception = "org.apache.flink.util.FlinkException: Failed to execute job 'ledger'."
	var outcome func() reply
	outcome = func() reply {
		switch {
		case jm.dead: // seen only through a standby
			return leaderless()
		case !submitted || j != nil && j.state == flinkclient.JobInitializing:
			return reply{wait: initializationPoll, then: outcome}
		case j == nil:
			return runFailed(failed.causedBy("org.apache.flink.runtime.client.DuplicateJobSubmissionException: Job has already been submitted."))
		case j.run.Outcome == Rejected && !j.graphless:
			return runFailed(failed.causedBy(j.failures[0]))
		default:
			return respond(http.StatusOK, map[string]string{"jobid": id})
		}
	}
	return reply{wait: p.mainTime, then: outcome}
}

func mainThrew(cause exception) exception {
	return (invocationException + "The main method caused an error.").causedBy(cause)
}

func runFailed(cause exception) reply {
	return failure(http.StatusBadRequest, (restException + "Could not execute application.").causedBy(mainThrew(cause)))
}

func (jm *JobManager) cancel(jobID string) reply {
	j := jm.job(jobID)
	switch {
	case j == nil:
		return failure(http.StatusNotFound, (restException + "Job could not be found.").causedBy(jobNotFound(jobID)))
	case j.state == flinkclient.JobFinished || j.state == flinkclient.JobFailed:
		return failure(http.StatusConflict, restException+
			exceptionf("Job cancellation failed because the job has already reached another terminal state (%s).", j.state))
	default:
		j.cancel()
		return respond(http.StatusAccepted, struct{}{})
	}
}

type savepointRequest struct {
	TriggerID    string `json:"triggerId"`
	StopDir      string `json:"targetDirectory"`
	SavepointDir string `json:"target-directory"`
	Format       string `json:"formatType"`
	Drain        bool   `json:"drain"`
}

func (jm *JobManager) requestSavepoint(jobID string, kind SnapshotKind, body []byte) reply {
	request, ok := decode[savepointRequest](body)
	dir, misspelt := request.SavepointDir, request.StopDir
	if kind == StopSavepoint {
		dir, misspelt = misspelt, dir
	}
	knownFormat := request.Format == "" || request.Format == "CANONICAL" || request.Format == "NATIVE"
	if !ok || misspelt != "" || !knownFormat || request.Drain && kind != StopSavepoint || request.TriggerID != "" && !isID(request.TriggerID) {
		return malformed()
	}
	if dir = cmp.Or(dir, jm.settings.savepointDir); dir == "" {
		return failure(http.StatusBadRequest, restException+"Config key [execution.checkpointing.savepoint-dir] is not set.")
	}
	key := triggerKey{savepointOperation, jobID, cmp.Or(request.TriggerID, jm.world.randomHex(32))}
	jm.leader().startSnapshot(&trigger{key: key, kind: kind, dir: dir, native: request.Format == "NATIVE", drain: request.Drain})
	return triggered(http.StatusAccepted, key)
}

func triggered(status int, key triggerKey) reply {
	return respond(status, map[string]string{"request-id": key.triggerID})
}
