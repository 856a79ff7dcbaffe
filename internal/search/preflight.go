package search

import (
	_ "embed" // for the class
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/sluice-operator/sluice/internal/model"
)

//go:embed Preflight.class
var preflightClass []byte

// Preflight is one run of the program in a preflight pod. Its command has to be followed by "--" and the job's arguments.
type Preflight struct {
	Kind model.PreflightKind
	// Job is nil if there is none to check.
	Job         *model.PreflightJob
	Parallelism int32
	// From is the state that the job has to fit, or empty. If Flink has deleted that checkpoint, its newest successor counts.
	From                  string
	AllowNonRestoredState bool
}

// Command implements [Program].
func (p Preflight) Command(overrides []string) (args []string, env map[string]string) {
	options, jar := map[string]string{}, ""
	if job := p.Job; job != nil {
		jar = job.Jar
		options = map[string]string{
			"job": "true", "class": job.EntryClass, "jar-source": string(job.Source), "parallelism": strconv.Itoa(int(p.Parallelism)), "from": p.From,
		}
		if job.UserLib {
			options["usrlib"] = "true"
		}
		if p.AllowNonRestoredState {
			options["allow-non-restored-state"] = "true"
		}
		for name, value := range job.Headers {
			options["header."+name] = value
		}
	}
	args, env = command("Preflight", preflightClass, append([]string{string(p.Kind), jar}, overrides...))
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if options[name] != "" {
			args = append(args, "-D", "sluice.preflight."+name+"="+options[name])
		}
	}
	if p.Kind != model.PreflightPod {
		env["SLUICE_HEAP"] = "-XX:MaxRAMPercentage=60.0" // main() gets about what it has in a JobManager.
	}
	return args, env
}

// ParsePreflight reads the container's termination message. It reports whether the program has answered.
func ParsePreflight(message string) (verdict model.PreflightVerdict, cause string, answered bool) {
	var a struct {
		Verdict model.PreflightVerdict `json:"verdict"`
		Cause   string                 `json:"cause"`
	}
	err := json.Unmarshal([]byte(message), &a)
	return a.Verdict, a.Cause, err == nil && a.Verdict != ""
}
