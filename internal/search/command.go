// Package search finds a job's newest checkpoint or savepoint when no JobManager is left to ask.
//
// The looking is done by a small Java program in a pod with the job's own image, volumes, identity
// and settings, so it reaches whatever storage the job could. This package says how to start that
// program, and reads its answer. Two more programs are started in the same way: one for `sluice prune`, and one for the preflight.
package search

import (
	_ "embed" // for the script and the class
	"encoding/base64"
	"strconv"
	"time"
)

// Flink's image has no compiler, so the class is committed. Java 8 is the oldest that an image may have.
//go:generate javac --release 8 -g:none -proc:none -encoding UTF-8 -classpath $FLINK_HOME/lib/*:$FLINK_HOME/bin/bash-java-utils.jar -d . StateSearch.java StatePrune.java Preflight.java

// AnswerVariable names the variable that sends the answer to a file other than /dev/termination-log.
const AnswerVariable = "SLUICE_SEARCH_ANSWER"

// ScratchFolder is where a program keeps its files, if the pod has that folder.
const ScratchFolder = "/sluice/scratch"

var (
	//go:embed run.sh
	script string
	//go:embed StateSearch.class
	class []byte
)

// Request says whose state to look for.
type Request struct {
	JobID string
	// Folder is a further checkpoint folder to look in, and SavepointFolder one for savepoints. Either may be empty.
	Folder, SavepointFolder string
	// NotBefore leaves older files out, unless it is zero. FindEnd also asks how the job ended.
	NotBefore time.Time
	FindEnd   bool
	// FindTimers asks where the job keeps its timers.
	FindTimers bool
	// Check, unless empty, is the one path to look at, whichever job's it is.
	Check string
}

// Program is a [Request], a [Prune] or a [Preflight].
type Program interface {
	// Command is described at [Request.Command].
	Command(overrides []string) (args []string, env map[string]string)
}

// Command returns the container's args, which go to the entrypoint of the Flink image, and the
// variables to add. Overrides are pairs of "-D" and "key=value", and win over the config file.
// Neither result is escaped for Kubernetes' expansion of $(VAR).
func (request Request) Command(overrides []string) (args []string, env map[string]string) {
	args, env = command("", nil, append([]string{request.JobID, request.Folder}, overrides...))
	add := func(key, value string, wanted bool) {
		if wanted {
			args = append(args, "-D", "sluice.search."+key+"="+value)
		}
	}
	add("savepoint-folder", request.SavepointFolder, request.SavepointFolder != "")
	add("not-before", strconv.FormatInt(request.NotBefore.UnixMilli(), 10), !request.NotBefore.IsZero())
	add("end", "true", request.FindEnd)
	add("timers", "true", request.FindTimers)
	add("check", request.Check, request.Check != "")
	return args, env
}

// command runs the search or, given its name, another class that builds on the search's.
func command(main string, mainClass []byte, arguments []string) (args []string, env map[string]string) {
	env = map[string]string{"SLUICE_SEARCH_CLASS": base64.StdEncoding.EncodeToString(class)}
	if main != "" {
		env["SLUICE_MAIN"], env["SLUICE_MAIN_CLASS"] = main, base64.StdEncoding.EncodeToString(mainClass)
	}
	return append([]string{"bash", "-c", script, "sluice-search"}, arguments...), env
}
