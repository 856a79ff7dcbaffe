// Package launcher lets a cluster in application mode start before the state of its job is known.
//
// A small Java class takes the place of the job's main class. It runs main(), holds back the job that main() submits,
// and runs a warm-up job on the TaskManagers. Once it is released, it adds the restore path to the job and lets it go.
package launcher

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"strconv"
)

// Flink's image has no compiler, so the class is committed. Java 8 is the oldest that an image may have.
//go:generate javac --release 8 -g:none -proc:none -encoding UTF-8 -classpath $FLINK_HOME/lib/* -d . SluiceLauncher.java

//go:embed SluiceLauncher.class
var class []byte

const (
	// Class is the name of the launcher's class.
	Class = "SluiceLauncher"
	// PodNameVariable has to give a launcher with [Hold.Annotation] the name of its pod.
	PodNameVariable = "SLUICE_POD_NAME"
)

// EncodedClass returns the class file in base64.
func EncodedClass() string { return base64.StdEncoding.EncodeToString(class) }

// Hold says how the launcher holds a job back.
type Hold struct {
	// EntryClass is empty for the class that the job's jar names.
	EntryClass string
	// BeforeMain keeps main() from running until the release.
	BeforeMain bool
	// WarmUpJob is the name of the warm-up job, and Slots its parallelism.
	WarmUpJob string
	Slots     int32
	// File gets the text of [Release]. If Annotation is set, the launcher also watches that annotation of its pod for the text.
	File, Annotation string
}

// Options returns the options for the JobManager, apart from the one that makes [Class] its main class.
func (h Hold) Options() (options []string) {
	add := func(key, value string, wanted bool) {
		if wanted {
			options = append(options, "-D", "sluice.launcher."+key+"="+value)
		}
	}
	add("class", h.EntryClass, h.EntryClass != "")
	add("hold-main", "true", h.BeforeMain)
	add("warm-up", h.WarmUpJob, true)
	add("slots", strconv.Itoa(int(h.Slots)), true)
	add("file", h.File, true)
	add("annotation", h.Annotation, h.Annotation != "")
	return options
}

// Release returns the text that lets the job start from a path, or empty.
func Release(path string, allowNonRestoredState bool) string {
	return fmt.Sprintf("%t\n%s", allowNonRestoredState, path)
}
