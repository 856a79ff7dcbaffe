// Package runner builds the jar of a SQL or Python job: Sluice's own main class, with the script.
// To Flink and to the engine, such a job is then a jar like any other.
package runner

import (
	"archive/zip"
	"bytes"
	"embed"
	"encoding/json"
	"io/fs"

	"github.com/sluice-operator/sluice/internal/sql"
)

// Flink's image has no compiler, so the classes are committed. Java 8 is the oldest that an image may have.
//go:generate sh -c "rm -rf classes && javac --release 8 -g:none -proc:none -encoding UTF-8 -classpath '$FLINK_HOME/lib/*' -d classes java/*.java"

//go:embed classes
var classes embed.FS

const (
	// Class is the jar's main class.
	Class = "sluice.Runner"
	// Path is where a pod that runs main() has the jar.
	Path = "/sluice/job/job.jar"
)

// Job is what the main class runs. Either SQL or Python is set.
type Job struct {
	SQL    *sql.Script `json:"sql,omitempty"`
	Python *Python     `json:"python,omitempty"`

	Jars        []Jar `json:"jars,omitempty"`
	MaxJarBytes int64 `json:"maxJarBytes"`
}

// Python has no script if the job's arguments name one.
type Python struct {
	Script string `json:"script,omitempty"`
	// SecretNames is a pattern for the environment variables whose values an error must not quote.
	SecretNames string `json:"secretNames"`
}

// Jar is a connector or a library of functions.
type Jar struct {
	// Name is for messages, and has no credentials.
	Name   string `json:"name"`
	URL    string `json:"url"`
	SHA256 string `json:"sha256,omitempty"`
}

// Args turns the arguments of Flink's PythonDriver into those of [Class]. If Flink saw -py among them, it would run the driver instead.
func Args(driverArgs []string) (args []string) {
	for _, arg := range driverArgs {
		args = append(args, "="+arg)
	}
	return args
}

// Jar returns the content of the job's jar.
func (j Job) Jar() []byte {
	// Nothing here can fail: the files are embedded, and the jar is in memory.
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	manifest, _ := archive.Create("META-INF/MANIFEST.MF")
	_, _ = manifest.Write([]byte("Manifest-Version: 1.0\r\nMain-Class: " + Class + "\r\n\r\n"))
	root, _ := fs.Sub(classes, "classes")
	_ = archive.AddFS(root)
	job, _ := archive.Create("sluice/job.json")
	_ = json.NewEncoder(job).Encode(j)
	_ = archive.Close()
	return jar.Bytes()
}
